"""The curve's group, as one case of a proof knows it. A point is a sum of multiples of bases.

The group has h*n points, where n is a prime that does not divide h. So a point is the identity exactly when both its
part of order n and its part of order dividing h are.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from math import gcd

from curveproof.model.automorphism import ASSUMPTION, automorphism_of
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import CaseEnds, Number, ProofCase
from curveproof.whole.numbers.forms import Bit, Form, Monomial, as_form
from curveproof.whole.points.exceptional import SetAside, vanishes

GROUP = "the affine group law makes the curve's points a group of order h*n, and n is prime"
Row = dict[tuple[int, Monomial], int]  # a point's part of order n: a factor modulo n for each base and monomial


class Point:
    """`terms` has the multiplier of each base, by the base's number. With none, it is the identity."""

    def __init__(self, terms: Mapping[int, Form] | None = None) -> None:
        self.terms = {base: k for base, k in (terms or {}).items() if k.terms or k.constant}

    def __add__(self, other: Point) -> Point:
        terms = dict(self.terms)
        for base, k in other.terms.items():
            terms[base] = terms[base] + k if base in terms else k
        return Point(terms)

    def __mul__(self, factor: Number) -> Point:
        return self if factor == 1 else Point({base: k * factor for base, k in self.terms.items()})

    def __neg__(self) -> Point:
        return self * -1

    def __sub__(self, other: Point) -> Point:
        return self + -other

    def __eq__(self, other: object) -> bool:
        """Of the spellings. `Group.same` compares the points."""
        return self is other or (isinstance(other, Point) and self.terms == other.terms)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(
            frozenset((base, k.constant, len(k.terms), sum(k.terms.values())) for base, k in self.terms.items())
        )

    def now(self, case: ProofCase) -> Point:
        terms = {base: case.now(k) for base, k in self.terms.items()}
        return self if all(k is self.terms[base] for base, k in terms.items()) else Point(terms)

    def chosen(self, other: Point, bit: Bit) -> Point:
        """The other one if the bit is set, else this one."""
        return self if self == other else self + (other - self) * bit


G = Point({0: Form(1)})


class Group:
    """The methods whose names end in `_known`, and `same`, never split the proof."""

    def __init__(self, run: Run) -> None:
        spec = run.bundle.spec.curve
        assert spec
        run.assumes(GROUP)
        self.case, self.curve = run.case, spec.edwards or spec
        self.order, self.cofactor = self.curve.order, self.curve.cofactor
        self.identities: list[Point] = []  # the sums that have been taken to be the identity
        self.others: list[Point] = []  # and those that have been taken not to be
        self.before_split: dict[int, Callable[[], None]] = {}  # may tell more about a base's order, when it matters
        self.aside: SetAside | None = None
        self._killers = [self.order]  # for each base, a multiple of its order
        self._survivors = [[1]]  # and numbers that are not
        self._answers: dict[Hashable, bool] = {}
        self._run = run
        self._sources: dict[int, int] = {}  # for a base that is the image of another, that other
        self._eigenvalue = 1

    def new_base(self, order: int, is_identity: bool | None = None) -> Point:
        """Any point whose order divides `order`, which must divide h*n."""
        self._killers.append(1 if is_identity else order)
        self._survivors.append([1] if is_identity is False else [])
        return Point({len(self._killers) - 1: Form(1)})

    def image(self, point: Point) -> Point | None:
        """Under the curve's automorphism of order 3, of a multiple of one base of order n. Else None."""
        automorphism, base = automorphism_of(self._run.bundle.spec), min(point.terms, default=0)
        has_order_n = self._killers[base] == self.order and 1 in self._survivors[base]
        if not automorphism or list(point.terms) != [base] or base in self._sources or not has_order_n:
            return None
        self._run.assumes(ASSUMPTION)
        self._eigenvalue = automorphism.eigenvalue
        if base not in self._sources.values():
            self._sources[min(self.new_base(self.order, is_identity=False).terms)] = base
        return Point({image: point.terms[base] for image, source in self._sources.items() if source == base})

    def reduced(self, point: Point) -> Point:
        """The same point, less the multiples that are plainly the identity."""
        terms = {}
        for base, form in point.terms.items():
            k, order = self.case.now(form), self._killers[base]
            if not _is_multiple(k, order):
                terms[base] = k if k.terms else Form(k.constant % order)
        return Point(terms)

    def either(self, question: Hashable) -> bool:
        """Any answer, but the same one whenever the same question is asked."""
        if question not in self._answers:
            self._answers[question] = bool(self.case.choose(2))
        return self._answers[question]

    # What is known. Each is true only if it holds for every input of the case.

    def same(self, a: Point, b: Point) -> bool:
        return a == b or self.is_identity_known(a - b)

    def in_subgroup_known(self, point: Point) -> bool:
        """Whether its order is n or 1."""
        orders = ((k, gcd(self._killers[base], self.cofactor)) for base, k in point.terms.items())
        return all(order == 1 or _is_multiple(self.case.now(k), order) for k, order in orders)

    def is_identity_known(self, point: Point) -> bool:
        point = self.reduced(point)
        if not self.in_subgroup_known(point):
            return self._is_among(point, self.identities)
        if not point.terms or not self._residues([point])[0]:
            return True
        return all(k.wide and self.case.holds(k, 0, 0) for k in point.terms.values())

    def _is_among(self, point: Point, points: Iterable[Point]) -> bool:
        return any(not self.reduced(point + each * sign).terms for each in points for sign in (1, -1))

    def _residues(self, points: list[Point]) -> list[Row]:
        """Their parts of order n, less all that is known to be 0, by Gaussian elimination."""
        n, bases = self.order, {base for point in points for base in point.terms}
        zeros = [*self.identities, *(Point({base: zero}) for zero in self.case.equations for base in bases)]
        rows = [self._row(each) for each in (*points, *zeros)]
        while len(rows) > len(points):
            if pivot := rows.pop():
                key = next(reversed(pivot))
                rows = [_less(row, pivot, key, n) for row in rows]
        return rows

    def _row(self, point: Point) -> Row:
        for image in self._sources.keys() & point.terms.keys():
            k = point.terms[image]
            point += Point({image: k * -1, self._sources[image]: k * self._eigenvalue})
        n, forms = self.order, ((base, self.case.now(k)) for base, k in point.terms.items())
        return {
            (base, monomial): c % n
            for base, k in forms
            for monomial, c in ((Monomial(), k.constant), *k.terms.items())
            if c % n and self._killers[base] % n == 0
        }

    def _is_other_known(self, point: Point) -> bool:
        """Whether it is known not to be the identity."""
        if self._is_among(point, self.others):
            return True
        row, *rows = self._residues([point, *filter(self.in_subgroup_known, self._all_others())])
        return any(key in row and not _less(row, each, key, self.order) for each in rows for key in [*each][:1])

    def _is_short_known(self, point: Point) -> bool:
        """Whether it is aP + bQ, for the image Q of P, with a and b so small that it is not the identity.

        The eigenvalue is a root of t^2 + t + 1. So for the identity n divides a^2 - ab + b^2, which is positive unless
        a and b are both 0. A common factor of a and b can be left out, since n does not divide it in a reduced point.
        """
        if len(point.terms) != 2 or self._sources.get(max(point.terms)) != min(point.terms):
            return False
        forms = point.terms.values()
        common = gcd(*(c for k in forms for c in (k.constant, *k.terms.values())))
        is_odd = (k.constant // common % 2 and not any(c // common % 2 for c in k.terms.values()) for k in forms)
        a, b = (max(map(abs, k.interval())) // common for k in forms)
        return any(is_odd) and a * a + a * b + b * b < self.order

    def _all_others(self) -> list[Point]:
        return [*self.others, *(Point({base: Form(k)}) for base, each in enumerate(self._survivors) for k in each)]

    # Questions. The proof splits if both answers may be right.

    def has_order_n(self, point: Point) -> bool:
        return self.is_identity(point * self.order) and not self.is_identity(point)

    def is_identity(self, point: Point) -> bool:
        point = self.reduced(point)
        if self._is_short_known(point):
            return False
        if not point.terms or (self.identities and self.is_identity_known(point)):
            return True
        if len(point.terms) == 1:
            ((base, k),) = point.terms.items()
            if not k.terms:
                return self._kills(k.constant, base)
            if self.in_subgroup_known(point):
                return self._kills(self.cofactor, base) or self._is_zero(k, point)
        elif self.is_identity_known(point):
            return True
        if self._is_other_known(point):
            return False
        if not self.case.choose(2):
            self.others.append(point)
            return False
        self.identities.append(point)
        return self._is_consistent()

    def _is_consistent(self) -> bool:
        if any(map(self.is_identity_known, self._all_others())):
            raise CaseEnds
        return True

    def _kills(self, k: int, base: int) -> bool:
        """Whether [k]base is the identity."""
        k = gcd(k, self._killers[base])
        if k == self._killers[base] or any(each % k == 0 for each in self._survivors[base]):
            return k == self._killers[base]
        if base in self.before_split:
            self.before_split.pop(base)()
            return self._kills(k, base)
        if not self.case.choose(2):
            self._survivors[base].append(k)
            return False
        self._killers[base] = k
        return self._is_consistent()

    def _is_zero(self, k: Form, point: Point) -> bool:
        """Whether the point's multiplier k is 0 modulo n."""
        if k.wide:
            divisor = gcd(k.constant, *k.terms.values())  # n does not divide it, or the point would be reduced away
            k = Form(k.constant // divisor, {m: c // divisor for m, c in k.terms.items()}, wide=True)
            low, high = self.case.bounds(k)
            rest = k if -self.order < low and high < self.order else self.case.divide(k, self.order)[1]
            answer = self.case.is_within(rest, 0, 0)
            self.identities += [point] * answer
            return answer
        found = vanishes(self.case, as_form(k), self.order, self.aside)
        if found is False:
            self.others.append(point)
        return bool(found) and self._is_consistent()


def _is_multiple(form: Form, modulus: int) -> bool:
    return form.constant % modulus == 0 and all(c % modulus == 0 for c in form.terms.values())


def _less(row: Row, pivot: Row, key: tuple[int, Monomial], n: int) -> Row:
    """The row, less the multiple of the pivot that clears this key."""
    if key not in row:
        return row
    factor = row[key] * pow(pivot[key], -1, n)
    return {each: c for each in row | pivot if (c := (row.get(each, 0) - factor * pivot.get(each, 0)) % n)}
