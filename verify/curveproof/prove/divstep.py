"""One division step (Bernstein and Yang 2019), for Z3. zeta is -(delta + 1/2), so its sign is not delta's."""

import z3

from curveproof.prove.bitvectors import Vector


def divstep(positive: Vector, odd: Vector, x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """What a step makes of (f, g), or of a column of the matrix, before anything is halved or doubled."""
    swap = z3.And(positive, odd)
    return z3.If(swap, y, x), z3.If(swap, y - x, z3.If(odd, y + x, y))


def next_zeta(zeta: Vector, odd: Vector) -> Vector:
    return z3.If(z3.And(zeta < 0, odd), -zeta - 2, zeta - 1)
