"""Square roots: `any_sqrt` and `sqrt_ratio` return 1 and a root of u/v if there is one, and else 0 and some element.

Write p - 1 = 2^s * t. If u/v is a square other than 0, then w = (uv)^((t - 1)/2) is not 0, and b = w^2 * uv has
b^(2^(s - 1)) = 1 by Euler's criterion. So the proof takes any such w, b and v, and u = b/(w^2 * v). The loops of
Tonelli and Shanks have invariants, which makes its cost the same for every s. It adds one atom:

    ("squared", atom, N)   the atom, squared N times
"""

from dataclasses import dataclass
from typing import Any

from curveproof.model.primes import split_twos
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.algebra import Atom, Product
from curveproof.whole.fields.arguments import new_input, new_output, read, require_apart, write
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.language.hints import HintFunctions, Predicate
from curveproof.whole.language.integers import as_number, fixed, known
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import CaseEnds, Number
from curveproof.whole.obligations import Lemma


class Squarings:
    def __init__(self, run: Run) -> None:
        self.case, self.values = run.case, run.theory(FieldValues)
        self._powers: dict[Atom, list[tuple[Number, Product]]] = {}  # squared so many times, the atom is this
        self.square: Product | None = None  # u/v, in the proof of a root that exists

    def _with_level(self, times: Number, sign: int) -> Product:
        if self.case.are_equal(times, 0):
            return self.values.one * sign
        element = self.values.fresh("unit")
        self._powers[element.lone_atom] = [(times, self.values.one * sign)]
        return element

    def root_of_minus_one(self, times: Number) -> Product:
        """Any element that is -1 when it is squared so many times."""
        return self._with_level(times, -1)

    def root_of_one(self, times: Number) -> Product:
        """The same for 1, which has no square roots but 1 and -1."""
        if self.case.is_within(times, 0, 0):
            return self.values.one
        return self._with_level(times - 1, (1, -1)[self.case.choose(2)])

    def squared(self, element: Product, times: Number) -> Product:
        """element^(2^times)."""
        values, times = self.values, self.case.now(times)
        if not self.case.holds(times, 0, values.prime.bit_length()):
            raise Unproved("a number of squarings may be out of range")
        if element.factor > 1 and times.terms:
            return values.fresh("any")
        result = (values.one * element.factor) ** (1 if times.terms else 1 << times.constant)
        for atom, power in element.powers:
            odd, twos = split_twos(abs(power))
            atom, before = atom[1:] if atom[0] == "squared" else (atom, 0)
            result *= self._squared_atom(atom, times + twos + before) ** (odd if power > 0 else -odd)
        return result

    def _squared_atom(self, atom: Atom, times: Number) -> Product:
        powers = self._powers.setdefault(atom, [])
        for count, power in powers:
            if self.case.are_equal(count, times):
                return power
            if not power.powers and self.case.holds(times - count, 1, None):
                return self.values.one
        powers.append((times, self.values.atom("squared", atom, times)))
        return powers[-1][1]


def some_root(values: FieldValues, element: Product) -> Product | None:
    root = values.square_root(element) if element.factor else element
    return root and root * (1, -1)[values.case.choose(2)]


@dataclass(frozen=True)
class SquareRoot(Lemma):
    """With no v, r may be u. Otherwise v is not 0, and r is apart from both."""

    outline = "n:ppp?"

    def prove(self, run: Run) -> None:
        values, squarings, is_ratio = run.theory(FieldValues), run.theory(Squarings), self.symbol.endswith("ratio")
        self.require_prototype(run, fixed(values.width), *[run.pointer_to("fe")] * (2 + is_ratio))
        v, kind = values.fresh("unit") if is_ratio else values.one, ("zero", "square", "no square")[run.case.choose(3)]
        u = values.zero if kind == "zero" else values.fresh("unit")
        if kind == "square":
            w = values.fresh("unit")
            u = squarings.root_of_one(split_twos(values.prime - 1)[1] - 1) * (w * w * v).inverse()
            values.root_powers[u * v] = w
        squarings.square = None if kind == "no square" else u * v.inverse()
        in_place = not is_ratio and run.case.choose(2)
        operands = [new_input(values, "u", u, const=not in_place), new_input(values, "v", v)][: 1 + is_ratio]
        r = operands[0] if in_place else new_output(values, "r")
        found, x = known(run.case, run.call(r, *operands)), read(values, r)
        if not (values.are_equal(x * x * v, u) if found == 1 else (found, kind) == (0, "no square")):
            raise Unproved("it is not shown to find a square root exactly when there is one")

    def stand_in(self, run: Run, *arguments: Any) -> Any:
        values, (r, *operands) = run.theory(FieldValues), arguments
        u, v = [*(read(values, each) for each in operands), values.one][:2]
        for each in operands:
            require_apart(values, r, each, may_be_same=len(operands) == 1)
        if run.case.decide(values.is_zero(v)):
            raise Unproved(f"v of {self.symbol} may be 0")
        root = some_root(values, u * v**-1)
        x = root or values.fresh("element")
        if not root:
            values.assume_zero(x * x * v - u, False)
        write(values, r, x)
        return int(root is not None)


def _is_squared(run: Run, w: Any, b: Any, times: Any) -> bool:
    """`squared(w, b, n)`: w = b^(2^n)."""
    squarings, values = run.theory(Squarings), run.theory(FieldValues)
    return squarings.squared(read(values, w), 0) == squarings.squared(read(values, b), as_number(run.case, times))


def _assume_squared(run: Run, w: Any, b: Any, times: Any) -> None:
    values = run.theory(FieldValues)
    write(values, w, run.theory(Squarings).squared(read(values, b), as_number(run.case, times)))


def _has_order(run: Run, c: Any, order: Any) -> bool:
    """`has_order(c, n)`: c^(2^(n - 1)) = -1."""
    values = run.theory(FieldValues)
    return run.theory(Squarings).squared(read(values, c), as_number(run.case, order) - 1) == -values.one


def _assume_order(run: Run, c: Any, order: Any) -> None:
    write(run.theory(FieldValues), c, run.theory(Squarings).root_of_minus_one(as_number(run.case, order) - 1))


def _is_near_root(run: Run, x: Any, b: Any, times: Any) -> bool:
    """`near_root(x, b, n)`: if u/v is a square, then x^2 = b*u/v, and b^(2^n) = 1 unless u = 0."""
    squarings, values = run.theory(Squarings), run.theory(FieldValues)
    root, error, square = read(values, x), read(values, b), squarings.square
    if square is None or not values.are_equal(root * root, error * square):
        return square is None
    return not square.factor or squarings.squared(error, as_number(run.case, times)) == values.one


def _assume_near_root(run: Run, x: Any, b: Any, times: Any) -> None:
    squarings, values = run.theory(Squarings), run.theory(FieldValues)
    square = squarings.square
    error = squarings.root_of_one(as_number(run.case, times)) if square and square.factor else values.fresh("element")
    root = values.fresh("element") if square is None else some_root(values, error * square)
    if root is None:
        raise CaseEnds
    write(values, b, error)
    write(values, x, root)


HINTS: HintFunctions = {
    "squared": Predicate(_is_squared, _assume_squared),
    "has_order": Predicate(_has_order, _assume_order),
    "near_root": Predicate(_is_near_root, _assume_near_root),
}
