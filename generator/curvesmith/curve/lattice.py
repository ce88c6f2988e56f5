"""Derives the constants that split a scalar into parts, by rounding in a reduced lattice (Babai 1986).

`curvesmith.maths.split` says what the constants mean. The verifier proves their bounds from the table that ships.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, count, product
from math import floor

from curvesmith.maths.split import Recoding, Split, Vector

_SHORTEST = 16  # lattice vectors among which the basis is chosen
_MOST_GUARD_WORDS = 1


@cache
def derive(order: int, recoding: Recoding, limb_bits: int, step: int = 1, least: int = 0) -> Split:
    """The split with the fewest columns, and then with the shortest multipliers.

    The columns are a multiple of `step`, and at least `least`.
    """
    weight, parts = [each % order for each in recoding.weights], range(len(recoding.weights))
    pivot = next(j for j in parts if weight[j])
    unit = [pow(weight[pivot], -1, order) if j == pivot else 0 for j in parts]
    rows = [[int(i == j) - weight[i] * unit[j] % order for j in parts] for i in parts]
    rows[pivot] = [order if j == pivot else 0 for j in parts]
    basis = _narrowest(_reduced(rows))
    least = max(least, _width(basis).bit_length())
    for columns in count(least + -least % step, step):
        word = -(-columns // limb_bits) * limb_bits
        for guard in range(_MOST_GUARD_WORDS + 1):
            split = _centred(recoding, basis, unit, columns, word, -(-order.bit_length() // word) + guard)
            if split.fits(order):
                return split
    raise AssertionError("unreachable")


def _centred(recoding: Recoding, basis: list[Vector], unit: Vector, columns: int, word: int, words: int) -> Split:
    """The split in this basis whose biases put the parts in the middle of their range.

    `unit` is a vector that stands for the scalar 1. Its coordinates in the basis give the multipliers.
    """
    scale = 1 << word * words
    rates = _coordinates(basis, unit)
    start = [-recoding.at_zero * ((1 << columns) - 1) * x for x in unit]
    middle = Fraction((1 << columns) - 1, 2)
    shifts = [x + Fraction(1, 2) for x in _coordinates(basis, [x - middle for x in start])]
    return Split(
        columns,
        word,
        words,
        multipliers=[round(x % 1 * scale) % scale for x in rates],
        biases=[floor(x % 1 * scale) for x in shifts],
        basis=basis,
        unit=_minus_rows(unit, basis, [floor(x) for x in rates]),
        offset=_minus_rows(start, basis, [floor(x) for x in shifts]),
    )


def _minus_rows(vector: Vector, basis: Sequence[Vector], times: Sequence[int]) -> Vector:
    """vector - sum(times[i] * basis[i])."""
    return [x - sum(t * row[j] for t, row in zip(times, basis)) for j, x in enumerate(vector)]


def _dot(x: Sequence[int | Fraction], y: Sequence[int | Fraction]) -> Fraction:
    return Fraction(sum(a * b for a, b in zip(x, y)))


def _orthogonal(rows: Sequence[Vector]) -> list[list[Fraction]]:
    """Gram-Schmidt orthogonalisation. A row that depends on earlier ones gives zero, and ends the list."""
    result: list[list[Fraction]] = []
    for row in rows:
        rest = [Fraction(x) for x in row]
        for axis in result:
            share = _dot(rest, axis) / _dot(axis, axis)
            rest = [x - share * y for x, y in zip(rest, axis)]
        result.append(rest)
        if not any(rest):
            break
    return result


def _coordinates(basis: Sequence[Vector], vector: Sequence[int | Fraction]) -> list[Fraction]:
    rest, result = [Fraction(x) for x in vector], []
    for row, axis in reversed(list(zip(basis, _orthogonal(basis)))):
        result.append(_dot(rest, axis) / _dot(axis, axis))
        rest = [x - result[-1] * y for x, y in zip(rest, row)]
    return result[::-1]


def _reduced(rows: Sequence[Vector]) -> list[Vector]:
    """LLL reduction (Lenstra, Lenstra and Lovász 1982)."""
    basis, at = list(rows), 1
    while at < len(basis):
        axes = _orthogonal(basis[: at + 1])
        for j in reversed(range(at)):
            basis[at] = _minus_rows(basis[at], [basis[j]], [round(_dot(basis[at], axes[j]) / _dot(axes[j], axes[j]))])
        below = _dot(axes[at - 1], axes[at - 1])
        if _dot(axes[at], axes[at]) + _dot(basis[at], axes[at - 1]) ** 2 / below >= Fraction(3, 4) * below:
            at += 1
        else:
            basis[at - 1], basis[at], at = basis[at], basis[at - 1], max(1, at - 1)
    return basis


def _width(basis: Sequence[Vector]) -> int:
    """The longest side of the box around the basis's parallelepiped, in which rounding leaves the parts."""
    return max(sum(abs(row[j]) for row in basis) for j in range(len(basis)))


def _narrowest(basis: list[Vector]) -> list[Vector]:
    """Independent short vectors with the least width. They need not generate the whole lattice."""
    parts = len(basis)
    up_to_sign = [times for times in product((-1, 0, 1), repeat=parts) if times > (0,) * parts]
    sums = [_minus_rows([0] * parts, basis, times) for times in up_to_sign]
    short = sorted(sums, key=lambda vector: sum(map(abs, vector)))[:_SHORTEST]
    choices = sorted([basis, *map(list, combinations(short, parts))], key=_width)
    return next(choice for choice in choices if any(_orthogonal(choice)[-1]))
