"""The coordinate systems of each model, and what scalar multiplication has to know about them."""

from dataclasses import dataclass

from curvesmith.errors import UsageError
from curvesmith.maths.group import CurveGroup


@dataclass(frozen=True)
class Coordinates:
    """One choice of --coords. `working`, `addend` and `fixed` name systems of the formula library."""

    name: str
    working: str  # the running sum
    addend: str  # a table point that is computed at run time
    fixed: str  # a table point in flash
    infinite_identity: bool = False  # the identity is z = 0, and the addition law does not accept it
    chord: bool = False  # addition is the chord rule, which cannot double; tables are made affine with co-Z formulas
    divides: bool = False  # every operation ends by dividing by z


_JACOBIAN = Coordinates("jacobian", "jacobian", "affine", "affine", infinite_identity=True, chord=True)
_EXTENDED_TWISTED = Coordinates("extended", "extensible", "cached", "halfniels")
_EXTENDED = Coordinates("extended", "extensible", "extendedt", "affinet")
_PROJECTIVE = Coordinates("projective", "projective", "projective", "affine")
_INVERTED = Coordinates("inverted", "inverted", "inverted", "inverted", infinite_identity=True)
_AFFINE = Coordinates("affine", "projective", "affine", "affine", divides=True)


def choices(group: CurveGroup) -> list[Coordinates]:
    """The systems that work on this curve. Of two with the same cost, `auto` takes the earlier."""
    if group.curve.model == "weierstrass":
        return [_JACOBIAN]
    if group.curve.model == "jacobi-quartic":
        return [_PROJECTIVE, _AFFINE]
    twisted = group.field(group.curve.a) == -1
    return [_EXTENDED_TWISTED if twisted else _EXTENDED, _PROJECTIVE, _INVERTED, _AFFINE]


def candidates(group: CurveGroup, asked: str, meets_identity: str) -> list[Coordinates]:
    """The one system that --coords names, or all that `auto` may take.

    `meets_identity` names a part of the bundle that needs coordinates for the identity, if there is one.
    """
    known = choices(group)
    usable = [each for each in known if not (meets_identity and each.infinite_identity)]
    if asked == "auto":
        return [each for each in usable if not each.divides]
    if named := [each for each in usable if each.name == asked]:
        return named
    fix = f"use --coords auto, {', '.join(each.name for each in usable)}"
    if any(each.name == asked for each in known):
        raise UsageError(f"{meets_identity} meets points of small order, which {asked} coordinates cannot hold", fix)
    raise UsageError(f"there are no {asked} coordinates for the {group.curve.model} model", fix)
