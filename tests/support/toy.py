"""Curves of every model that are small enough to try every scalar and every point."""

from itertools import product
from pathlib import Path

from curveproof.model.group import Affine
from curvesmith.spec.load import load_shipped, load_text
from curvespec.spec import Spec
from curvetest.reference.groups import group_of


def _toy(prime: int, model: str, order: int, cofactor: int, x: int | str, y: int | str, **keys: int | str) -> str:
    entries = {"prime": prime, "model": model, **keys, "order": order, "cofactor": cofactor}
    return "".join(f"{key}: {value}\n" for key, value in entries.items()) + f"generator:\n  x: {x}\n  y: {y}\n"


_BODIES = {
    "toy_wm3": _toy(251, "weierstrass", 223, 1, 2, 84, a=-3, b=26, oid="2.999.1"),
    "toy_w0": _toy(241, "weierstrass", 211, 1, 3, 194, a=0, b=13),
    "toy_wa": _toy(257, "weierstrass", 239, 1, 3, 180, a=77, b=17),  # the order is a byte shorter than the prime
    "toy_wx0": _toy(239, "weierstrass", 241, 1, 2, 160, a=-3, b=25),  # (0, 5) is a valid key
    "toy_wh": _toy(509, "weierstrass", 131, 4, 3, 96, a=5, b=12),
    "toy_wlong": _toy(251, "weierstrass", 277, 1, 2, 124, a=-3, b=63),  # the order is a byte longer than the prime
    "toy_sm2": _toy(263, "weierstrass", 271, 1, 3, 174, a=-3, b=13, signature="sm2"),
    "toy_mont": _toy(1021, "montgomery", 127, 8, 14, 850, a=182),
    "toy_ed": _toy(503, "edwards", 137, 4, 6, 48, d=-36),
    "toy_tedm1": _toy(509, "edwards", 67, 8, 2, 238, a=-1, d=88),
    "toy_teda": _toy(499, "edwards", 127, 4, 2, 81, a=5, d=2),
    "toy_edinc": _toy(491, "edwards", 127, 4, 2, 430, a=-1, d=5),  # incomplete: a is not a square
    "toy_jq": _toy(503, "jacobi-quartic", 131, 4, 4, 56, epsilon=-36, delta=7),
    "toy_jqinc": _toy(487, "jacobi-quartic", 127, 4, 3, 402, epsilon=1, delta=9),  # incomplete: epsilon is a square
    "toy_fp2": _toy(131, "edwards", 2137, 8, "36 + i", "71 + 86*i", extension="i^2 + 1", a=-1, d="9 + i"),
}
TOYS = {name: f"name: {name}\n{body}" for name, body in _BODIES.items()}


def toy_spec(name: str) -> Spec:
    """The toy, loaded."""
    return load_text(TOYS[name], name)


def spec_named(name: str) -> Spec:
    """A toy or a shipped spec."""
    return toy_spec(name) if name in TOYS else load_shipped(name)


def toy_file(name: str, folder: Path) -> Path:
    """The toy, written into `folder` for `--spec`."""
    path = folder / f"{name}.yaml"
    path.write_text(TOYS[name])
    return path


def all_points(spec: Spec) -> list[Affine]:
    """Every affine point of the curve, in the subgroup or not."""
    group, residues = group_of(spec), range(spec.prime)
    return [point for x in (product(residues, residues) if spec.extension else residues) for point in group.lift(x)]
