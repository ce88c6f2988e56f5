"""Integer polynomials in unknowns. Numbers and the discrete logarithms of points are held as these."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from math import prod

from curveproof.whole.failures import Unproved

Monomial = frozenset[int]  # the numbers of the unknowns that it multiplies
_MOST_PRODUCTS = 20_000


class Wide(int):
    """The number of an unknown that can be anything from 0 to `high`. Any other unknown is a bit."""

    high: int


class Form:
    """A constant plus multiples of monomials. Forms are equal exactly when all their values are.

    That is because b*b = b for a bit, and a wide unknown is never squared. Unless `wide` is set, it has only bits.
    """

    __slots__ = ("_hash", "_interval", "constant", "terms", "wide")

    def __init__(self, constant: int, terms: Mapping[Monomial, int] | None = None, wide: bool = False) -> None:
        self.constant, self.terms, self.wide = constant, terms or {}, wide and bool(terms)
        self._hash: int | None = None
        self._interval: tuple[int, int] | None = None

    def __add__(self, other: Form | int) -> Form:
        if isinstance(other, int):
            return Form(self.constant + other, self.terms, self.wide)
        long, short = (self, other) if len(self.terms) > len(other.terms) else (other, self)
        return _collected(
            self.constant + other.constant, short.terms.items(), dict(long.terms), self.wide or other.wide
        )

    def __mul__(self, other: Form | int) -> Form:
        if isinstance(other, int):
            terms = {m: c * other for m, c in self.terms.items()} if other else None
            return Form(self.constant * other, terms, self.wide)
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise Unproved("a number is far from linear in the unknown bits")
        if self.wide and other.wide and Wide in map(type, self.unknowns() & other.unknowns()):
            raise Unproved("the prover does not follow the square of an unknown number")
        pairs = product(*([(Monomial(), each.constant), *each.terms.items()] for each in (self, other)))
        return _collected(0, ((m | k, c * d) for (m, c), (k, d) in pairs), {}, self.wide or other.wide)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Form | int) -> Form:
        return self + other * -1

    def __rsub__(self, other: int) -> Form:
        return self * -1 + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.constant == other.constant and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((self.constant, frozenset(self.terms.items())))
        return self._hash

    def given(self, values: Mapping[int, int]) -> Form:
        """With some unknowns replaced by their values."""
        known = values.keys()
        if all(map(known.isdisjoint, self.terms)):
            return self
        terms = (
            (m, c) if known.isdisjoint(m) else (m.difference(values), c * prod([values.get(u, 1) for u in m]))
            for m, c in self.terms.items()
        )
        return _collected(self.constant, terms, {}, self.wide)

    def unknowns(self) -> set[int]:
        return set().union(*self.terms)

    def interval(self) -> tuple[int, int]:
        """No value is outside these."""
        if self._interval is None:
            ends = [c * highest(m) for m, c in self.terms.items()] if self.wide else self.terms.values()
            below = sum([c for c in ends if c < 0])
            self._interval = self.constant + below, self.constant + sum(ends) - below
        return self._interval


Bit = Form | int  # its value is 0 or 1


def highest(monomial: Monomial) -> int:
    return prod([each.high for each in monomial if isinstance(each, Wide)])


def _collected(constant: int, more: Iterable[tuple[Monomial, int]], terms: dict[Monomial, int], wide: bool) -> Form:
    for monomial, coefficient in more:
        if not monomial:
            constant += coefficient
        elif total := terms.get(monomial, 0) + coefficient:
            terms[monomial] = total
        else:
            terms.pop(monomial, None)
    return Form(constant, terms, wide)


def as_form(value: Form | int) -> Form:
    return value if isinstance(value, Form) else Form(value)


def simplest(value: Form | int) -> Form | int:
    """An int, if no unknown is left."""
    return value.constant if isinstance(value, Form) and not value.terms else value


def number_of(bits: Iterable[Bit]) -> Form:
    """The number with these bits, least first."""
    constant, terms = 0, []
    for place, bit in enumerate(bits):
        if isinstance(bit, int):
            constant += bit << place
        else:
            constant += bit.constant << place
            terms += [(monomial, c << place) for monomial, c in bit.terms.items()]
    return _collected(constant, terms, {}, False)


def own_bits(form: Form, size: int) -> tuple[Bit, ...] | None:
    """Its `size` bits, if each is a constant or one of its monomials."""
    if form.wide:
        return None
    by_weight = {c: Form(0, {monomial: 1}) for monomial, c in form.terms.items()}
    bits = tuple(by_weight.get(1 << place, form.constant >> place & 1) for place in range(size))
    return bits if number_of(bits) == form else None
