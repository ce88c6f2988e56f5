"""What is measured: the headline rows, and the comparisons of coordinates and of double multiplications."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from curvesmith.cli.comparison.peers import Peer, peers

FOLDER = Path(__file__).resolve().parent

COORDINATES = {
    **dict.fromkeys(("curve1174", "e382", "e521"), ("affine", "projective", "inverted", "extended")),
    **dict.fromkeys(("jq251", "jq382", "jq521"), ("affine", "projective")),
}
DOUBLE_CURVES = ("p256", "sm2")
DOUBLE_TARGETS = {"m4": "--cpu cortex-m4", "x86": "--isa x86-64"}
DOUBLE_METHODS = {
    "wnaf2": "NAF",
    "wnaf3": "3-NAF",
    "wnaf4": "4-NAF",
    "wnaf5": "5-NAF",
    "jsf": "JSF",
    "jsf5": "JSF-5",
    "wnaf": "w-NAF",
}
DOUBLE_FUNCTION = "point_mul2_vartime"


@dataclass(frozen=True)
class Case:
    """One function, without its prefix, of the bundle that `gen OPTIONS` writes."""

    id: str
    options: str
    function: str

    @property
    def simulated(self) -> bool:
        return "x86-64" not in self.options


@dataclass(frozen=True)
class Headline(Case):
    """A case that has a peer."""

    peer: Peer


def headlines() -> list[Headline]:
    return [Headline(peer.id, peer.options, peer.function, peer) for peer in peers()]


def comparisons() -> list[Case]:
    coordinates = [
        Case(f"coords-{curve}-{each}", f"--curve {curve} --cpu cortex-m4 --ops point --coords {each}", "point_mul")
        for curve, systems in COORDINATES.items()
        for each in (*systems, "auto")
    ]
    doubles = [
        Case(
            f"double-{name}-{curve}-{each}",
            f"--curve {curve} {target} --ops point --double-mul {each}",
            DOUBLE_FUNCTION,
        )
        for name, target in DOUBLE_TARGETS.items()
        for curve in DOUBLE_CURVES
        for each in (*DOUBLE_METHODS, "auto")
    ]
    return [*coordinates, *doubles]


def by_bundle(cases: Iterable[Case]) -> list[list[Case]]:
    """The cases in groups that share their options."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.options].append(case)
    return list(groups.values())
