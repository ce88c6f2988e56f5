"""Multiples of the generator, computed when generating and stored in flash."""

from curvesmith.curve.law import Law
from curvesmith.curve.shapes import Comb
from curvesmith.maths.field import Element
from curvesmith.maths.group import CurveGroup, Point


def odd_multiples(group: CurveGroup, base: Point, count: int) -> list[Point]:
    """P, 3P, 5P and so on."""
    step = group.to_projective(group.mul(2, base))
    points = [group.to_projective(base)]
    while len(points) < count:
        points.append(group.add_projective(points[-1], step))
    return [group.to_affine(point) for point in points]


def comb_points(group: CurveGroup, comb: Comb) -> list[Point]:
    """The comb's entries, block after block. The teeth are G, 2^spacing G, 2^(2 * spacing) G and so on.

    An entry is its block's top tooth, plus each lower tooth whose bit is set in the entry's index, minus the others.
    """
    teeth: list[Point] = [group.generator]
    while len(teeth) < comb.blocks * comb.teeth:
        teeth.append(group.mul(1 << comb.spacing, teeth[-1]))
    points: list[Point] = []
    for start in range(0, len(teeth), comb.teeth):
        *lower_teeth, top_tooth = teeth[start : start + comb.teeth]
        block = [group.to_projective(top_tooth)]
        for tooth in lower_teeth:
            terms = group.to_projective(group.neg(tooth)), group.to_projective(tooth)
            block = [group.add_projective(point, term) for term in terms for point in block]
        points += map(group.to_affine, block)
    return points


def stored(law: Law, point: Point, system: str) -> int:
    """The limbs of a point in this coordinate system, as its C struct holds them, joined into one number."""
    assert point is not None
    field = law.group.field
    members = _members(system, field(point[0]), field(point[1]), field(law.group.curve.d))
    return sum(law.field.encode(member.value) << 8 * law.field.size * at for at, member in enumerate(members))


def _members(system: str, x: Element, y: Element, d: Element) -> tuple[Element, ...]:
    return {
        "affine": (x, y),
        "inverted": (y, x, x * y),
        "halfniels": ((y + x) / 2, (y - x) / 2, d * x * y),
        "affinet": (x, y, d * x * y),
    }[system]
