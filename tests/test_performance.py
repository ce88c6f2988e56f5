"""Each simulated figure of docs/performance.md is pinned, so that a slower generator fails."""

from fnmatch import fnmatch

import pytest

from benchmarks import cases, page, store
from benchmarks.measure import measure

MOST_LOSS, MOST_GAIN = 0.002, 0.02
AUTO_WITHIN = 1.01
# P-256 stands for these back ends, and X25519 on the Cortex-M4 for --opt fit.
ONLY_WHEN_LONG = ("m0-25519*", "m3-25519*", "rv32-25519*", "a64-25519*", "*p256*-fit", "avr*-fit")
PINNED = store.load(store.FIGURES)


def bundles(rows, **marks):
    return [pytest.param(group, id=group[0].id, **marks) for group in cases.by_bundle(rows) if group[0].simulated]


def drift(name, pinned, measured):
    """What to tell a maintainer about each figure that has moved too far."""
    changes = {key: measured[key] / pinned[key] - 1 for key in ("cycles", "stack", "flash")}
    return [
        f"{name}: {key} went from {pinned[key]:,} to {measured[key]:,}"
        for key, change in changes.items()
        if not -MOST_GAIN <= change <= MOST_LOSS
    ]


LONG = [row for row in cases.headlines() if any(fnmatch(row.id, each) for each in ONLY_WHEN_LONG)]
LONG += cases.comparisons()
QUICK = [row for row in cases.headlines() if row not in LONG]


@pytest.mark.parametrize("group", [*bundles(QUICK), *bundles(LONG, marks=pytest.mark.long)])
def test_the_figures_are_the_pinned_ones(group):
    moved = [line for name, figure in measure(group).items() for line in drift(name, PINNED[name], figure)]
    names, compilers = " ".join(case.id for case in group), "; ".join(PINNED["_setting"]["compilers"])
    advice = f"If that is meant, run: make performance ROWS='{names}'. The figures were pinned with {compilers}."
    assert not moved, "\n".join([*moved, advice])


@pytest.mark.parametrize(("cycles", "noticed"), [(1000, False), (1003, True), (990, False), (970, True)])
def test_a_loss_or_a_large_gain_is_noticed(cycles, noticed):
    pinned = {"cycles": 1000, "stack": 40, "flash": 700}
    assert bool(drift("row", pinned, {**pinned, "cycles": cycles})) == noticed


@pytest.mark.parametrize(
    "prefix",
    [*(f"coords-{curve}-" for curve in cases.COORDINATES), *(f"double-m4-{curve}-" for curve in cases.DOUBLE_CURVES)],
)
def test_auto_follows_the_measurement(prefix):
    fastest = min(figure["cycles"] for name, figure in PINNED.items() if name.startswith(prefix))
    assert PINNED[f"{prefix}auto"]["cycles"] <= AUTO_WITHIN * fastest


def test_only_like_against_like_is_counted():
    known = {case.id: case for case in cases.headlines()}

    def standing(name, ours, theirs):
        return page.Row(known[name], ours, theirs, 0, 0).standing

    assert standing("m4-e521-point", 1, 100) == standing("avr-fourq-point", 1, 100) == "not counted"
    assert standing("msp430-25519-ecdh-mpy32", 6_500_000, 5_301_792) == "behind"
    assert standing("x86-25519-ecdh", 90, 100) == "behind"  # ahead of libsodium, but not of AWS-LC
    assert standing("x86-25519-ecdh", 70, 100) == "ahead"


def test_the_page_and_the_readme_show_the_pinned_figures():
    texts, readme = page.texts(), page.README.read_text(encoding="utf-8")
    assert all(path.read_text(encoding="utf-8") == texts[name] for name, path in page.PAGES.items())
    assert page.readme(readme, texts["headlines"]) == readme


def test_sums_and_recovery_cost_little_more_than_what_they_extend():
    options = "--curve p256 --cpu cortex-m4 --ops sign,group,recover"
    names = ("point_mul", "point_mul2", "ecdsa_sign", "ecdsa_sign_recoverable")
    cycles = {name: row["cycles"] for name, row in measure([cases.Case(name, options, name) for name in names]).items()}
    assert cycles["point_mul2"] <= 1.8 * cycles["point_mul"]
    assert cycles["ecdsa_sign_recoverable"] <= 1.03 * cycles["ecdsa_sign"]
