"""Writes docs/performance.md, docs/comparisons.md and the headlines in the README, from the stored figures."""

import re
import sys
from dataclasses import dataclass
from typing import Any

import jinja2

from benchmarks import cases, store
from benchmarks.cases import FOLDER, Headline
from benchmarks.measure import PAIRS

PAGES = {name: FOLDER.parent / "docs" / f"{name}.md" for name in ("performance", "comparisons")}
README = FOLDER.parent / "README.md"

TIE = 0.03  # a published or raced peer that is closer than this ties; a simulated one ties only if equal
_IN_README = (
    "avr-p256-ecdh",
    "avr-25519-ecdh",
    "msp430-25519-ecdh",
    "msp430-25519-ecdh-mpy32",
    "m0-p256-ecdh",
    "m4-25519-ecdh",
    "m4-p256-ecdh",
    "m4-p256-verify",
    "m4-ted127-point",
    "rv32-p256-ecdh",
    "x86-p256-verify",
)
_README_PART = re.compile(r"(?<=<!-- headlines -->\n).*?(?=<!-- /headlines -->)", re.DOTALL)


@dataclass(frozen=True)
class Row:
    """A headline with its figures: cycles, or nanoseconds if the peer was raced."""

    case: Headline
    ours: int
    theirs: int
    stack: int
    flash: int

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def rival(self) -> tuple[str, float]:
        """The fastest peer that is known for this row, and our time over that peer's."""
        if self.case.peer.aws_lc and self.case.peer.aws_lc < 1:
            return "AWS-LC, from one earlier run", self.ratio / self.case.peer.aws_lc
        return f"{self.case.peer.source}, *{self.case.peer.evidence}*", self.ratio

    @property
    def standing(self) -> str:
        """Against the fastest peer. Only a row with the same core and curve on both sides has one."""
        _, ratio = self.rival
        if self.case.peer.unlike:
            return "not counted"
        if ratio == 1 or (self.case.peer.evidence != "simulated" and abs(ratio - 1) < TIE):
            return "tie"
        return "ahead" if ratio < 1 else "behind"


def verdict(figure: dict[str, Any]) -> str:
    """Whether a run of `gen` is within its limits. Wall time depends on what else runs, so CPU time is judged."""
    faults = {
        "too slow": figure["cpu"] > figure.get("most seconds", figure["cpu"]),
        "too large": figure["megabytes"] > figure.get("most megabytes", figure["megabytes"]),
        "other bytes the second time": figure.get("same bytes") is False,
    }
    within = "within" if "most seconds" in figure else ""
    if "same bytes" in figure:
        within = "within, and the same bytes twice"
    return ", ".join(name for name, found in faults.items() if found) or within


def texts() -> dict[str, str]:
    """The pages and the README's table, by their templates' names."""
    figures, rows = store.load(store.FIGURES), {}
    for case in cases.headlines():
        figure = figures[case.id]
        ours, theirs = (
            (figure["cycles"], case.peer.cycles or 0) if case.simulated else (figure["nanoseconds"], figure["peer"])
        )
        rows[case.id] = Row(case, ours, theirs, figure["stack"], figure["flash"])
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"n": "{:,.0f}".format, "x": "{:.2f}".format, "percent": "{:.1%}".format}
    environment.globals.update(
        cases=cases,
        figures=figures,
        rows=list(rows.values()),
        in_readme=[rows[name] for name in _IN_README],
        generating=store.load(store.GENERATING),
        verdict=verdict,
        pairs=PAIRS,
    )
    return {name: environment.get_template(f"{name}.md.j2").render() for name in (*PAGES, "headlines")}


def readme(text: str, headlines: str) -> str:
    """The README's text, with the headlines between their markers."""
    return _README_PART.sub(lambda _: headlines, text)


def write() -> bool:
    """False, and nothing is written, while some row has never been measured."""
    figures = store.load(store.FIGURES)
    if missing := [case.id for case in (*cases.headlines(), *cases.comparisons()) if case.id not in figures]:
        print(f"the pages are not written until these are measured: {' '.join(missing)}", file=sys.stderr)
        return False
    written = texts()
    for name, path in PAGES.items():
        path.write_text(written[name], encoding="utf-8")
    if README.exists():
        README.write_text(readme(README.read_text(encoding="utf-8"), written["headlines"]), encoding="utf-8")
    return True
