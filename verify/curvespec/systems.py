"""What each coordinate system means, in terms of the affine point (x, y) and a free z that is not 0."""

from collections.abc import Mapping
from dataclasses import dataclass

COEFFICIENTS = ("a", "b", "d", "epsilon", "delta")


@dataclass(frozen=True)
class System:
    """`meaning` gives each coordinate; a key "u*v" gives only the product of two.

    `scale` gives z back from the coordinates. It is "1" where there is no z, and None where z is not stored: it is
    then that of the first operand on the same side of the formula that has one, or else shared with the like operands.
    `nonzero` lists what must not vanish for a point to have these coordinates.
    """

    meaning: Mapping[str, str]
    scale: str | None = "z"
    nonzero: tuple[str, ...] = ()

    @property
    def coordinates(self) -> tuple[str, ...]:
        return tuple(name for key in self.meaning for name in key.split("*"))


_AFFINE = System({"x": "x", "y": "y"}, "1")
_X_ONLY = System({"x": "x"}, "1")
_PROJECTIVE = {"x": "x*z", "y": "y*z", "z": "z"}
_CO_Z = {"x": "x*z^2", "y": "y*z^3"}

SYSTEMS: dict[str, dict[str, System]] = {
    "weierstrass": {
        "affine": _AFFINE,
        "xonly": _X_ONLY,
        "projective": System(_PROJECTIVE),
        "jacobian": System({**_CO_Z, "z": "z"}),
        "modified": System({**_CO_Z, "z": "z", "t": "a*z^4"}),
        "coz": System(_CO_Z, None),
    },
    "montgomery": {
        "affine": _AFFINE,
        "xonly": _X_ONLY,
        "xz": System({"x": "x*z", "z": "z"}),
    },
    "edwards": {
        "affine": _AFFINE,
        "projective": System(_PROJECTIVE),
        "inverted": System({"x": "z/x", "y": "z/y", "z": "z"}, nonzero=("x", "y")),
        "extended": System({**_PROJECTIVE, "t": "x*y*z"}),
        "extensible": System({**_PROJECTIVE, "ta*tb": "x*y*z"}),
        "niels": System({"sum": "y+x", "diff": "y-x", "t2d": "2*d*x*y"}, "1"),  # in bundles of release 0.1
        "halfniels": System({"sum": "y/2+x/2", "diff": "y/2-x/2", "td": "d*x*y"}, "1"),
        "cached": System({"sum": "(y+x)*z", "diff": "(y-x)*z", "z2": "2*z", "t2d": "2*d*x*y*z"}, "z2/2"),
        "affinet": System({"x": "x", "y": "y", "td": "d*x*y"}, "1"),
        "extendedt": System({**_PROJECTIVE, "td": "d*x*y*z"}),
    },
    "jacobi-quartic": {
        "affine": _AFFINE,
        "projective": System({"x": "x*z", "y": "y*z^2", "z": "z"}),
    },
}

# Operands that are one field element. As inputs: k is free, and z is that of the first point.
ELEMENTS = {"element": "k", "zinverse": "1/z"}
# An optional last output: the z of the first point that comes out, over that of the first point that went in.
RATIO = "ratio"


def is_point(system: str) -> bool:
    """Whether an operand in this system is a point and not one element."""
    return system not in ELEMENTS and system != RATIO
