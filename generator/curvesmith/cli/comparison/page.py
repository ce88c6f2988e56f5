"""The page that `gen compare --html` writes: one file, with no script and nothing to fetch."""

from collections.abc import Callable, Sequence

import jinja2

from curvesmith import __version__
from curvesmith.cli.comparison import figures
from curvesmith.cli.comparison.peers import Peer
from curvesmith.cli.comparison.schedule import limb_products
from curvesmith.cli.comparison.tradeoff import FitPoint
from curvesmith.cli.comparison.trials import Outcome, by_option, time_unit
from curvesmith.resources import TEMPLATES


def render_page(
    title: str, outcomes: list[Outcome], points: Sequence[FitPoint], peers_for: Callable[[str], Sequence[Peer]]
) -> str:
    """`peers_for` gives the peers of a function."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["figure"] = lambda number: "–" if number is None else f"{number:,}"
    sections = by_option(outcomes)
    return environment.get_template("compare/page.html.j2").render(
        title=title,
        unit=time_unit(outcomes),
        version=__version__,
        points=points,
        tradeoffs={name: _tradeoff(name, points, peers_for(name)) for name in (points[0].cycles if points else ())},
        sections=[(option, rows, _plot(rows)) for option, rows in sections.items()],
        schedules=_schedules(sections.get("mul", [])),
        figures=figures,
    )


def _tradeoff(function: str, points: Sequence[FitPoint], peers: Sequence[Peer]) -> tuple[figures.Plot, Sequence[Peer]]:
    others = [(peer.source, peer.flash or 0, peer.cycles or 0) for peer in peers]
    return figures.staircase([(point.flash, point.cycles[function]) for point in points], others), peers


def _schedules(rows: list[Outcome]) -> list[tuple[Outcome, figures.Rhombus]]:
    """A looped multiplication has no schedule to draw."""
    named = [row for row in rows if not row.refused and row.trial.value != "auto"]
    products = [(row, limb_products(row.trial.options, row.trial.spec.prime)) for row in named]
    return [(row, figures.rhombus(order)) for row, order in products if order]


def _plot(rows: list[Outcome]) -> figures.Plot | None:
    """Strategies with the same figures share a dot, and one dot makes no plot."""
    names: dict[tuple[int, int], list[str]] = {}
    for row in reversed(rows):
        if row.flash is not None and row.time is not None:
            names.setdefault((row.flash, row.time), []).append(row.trial.value)
    return figures.scatter([(" = ".join(each), *place) for place, each in names.items()]) if len(names) > 1 else None
