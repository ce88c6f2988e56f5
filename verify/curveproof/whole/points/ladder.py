"""What the doubling and the ladder step do on a Montgomery curve, in terms of RFC 7748's own ladder.

After reading the bits of k, that ladder holds two pairs (x, z): side 0, which gives its result, and side 1. To read a
bit t, it doubles side t and puts the sum on the other side. The polynomials are homogeneous and the sum is symmetric,
so a pair matters only up to a factor other than 0. No fact about the curve is used.

For k = 0 the sides are (1, 0) and (u, 1). Code may instead start at k = 1, with (u, 1) and its double. The RFC's side 0
is then u times that. If u is 0 the two ladders still agree, since in both every z is 0 from the next bit on.
"""

from collections.abc import Mapping
from itertools import count
from typing import Any

from curveproof.formula.contracts import FormulaContract
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.elements import Atom, FieldValues, Product
from curveproof.whole.language.integers import BITWISE, as_bits, bits_of
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.forms import Form

_TWICE = ("(p.x^2 - p.z^2)^2", "4*p.x*p.z*(p.x^2 + a*p.x*p.z + p.z^2)")
_SUM = ("(p.x*q.x - p.z*q.z)^2", "d.x*(p.x*q.z - p.z*q.x)^2")
_POLYNOMIALS = {"double": {"r": _TWICE}, "ladder": {"r": _TWICE, "s": _SUM}}
Pair = Mapping[str, Product]


def is_rfc_7748(operation: str, contract: FormulaContract) -> bool:
    """Whether the contract gives the RFC's polynomials, for any elements."""
    anything = {"p": ("u1", "z1")} | ({"q": ("u2", "z2"), "d": ("u3",)} if operation == "ladder" else {})
    wanted = (_POLYNOMIALS.get(operation), anything, ())
    return any((case.values, case.coordinates, case.given) == wanted for case in contract.cases)


class Ladder:
    """Its atoms are (letter, u, k, call, side), where `call` stands for each side's factor.

    The letter is X or Z, or 1/Z for the inverse of Z, which is 0 if Z is.
    """

    def __init__(self, run: Run) -> None:
        self.case, self.values = run.case, run.theory(FieldValues)
        self._calls = count()
        self._inverted: list[Atom] = []
        self.values.choosers.append(self._chosen)
        self.values.inverters.append(self._inverse)

    def pairs(self, u: Product, k: Form, *sides: Form) -> list[Pair]:
        call = next(self._calls)
        return [{key: self.values.atom(key.upper(), u, k, call, side) for key in "xz"} for side in sides]

    def side(self, pair: Pair) -> tuple[Product, Form, Form]:
        """u, k and the side."""
        (x, factor), (z, other) = pair["x"].split("X"), pair["z"].split("Z")
        if x and x[1:] == z[1:] and factor == other and factor.is_unit:
            return x[1], self.case.now(x[2]), self.case.now(x[4])
        if self.values.is_zero(pair["z"]) == 0:
            return pair["x"] * pair["z"] ** -1, Form(1), Form(0)
        raise Unproved("an operand is not known to be a side of RFC 7748's ladder")

    def step(self, inputs: Mapping[str, Pair], word: Any) -> dict[str, Pair]:
        """The outputs of a ladder step, or of a doubling if there is only p."""
        u, k, side = self.side(inputs["p"])
        if "q" in inputs:
            is_identity = inputs["q"]["z"] == self.values.zero and self.values.is_zero(inputs["q"]["x"]) == 0
            starts = is_identity and (k, side) == (Form(1), Form(0))  # then p is (u, 1), which is side 1 for k = 0
            k, side = (Form(0), Form(1)) if starts else (k, side)
            is_paired = starts or self.side(inputs["q"]) == (u, k, 1 - side)
            if not (is_paired and self.values.are_equal(inputs["d"]["x"], u)):
                raise Unproved("the operands of a ladder step are not known to be the two sides of one ladder")
            side = self.case.now(BITWISE["^"](side, bits_of(as_bits(self.case, word), 1)[0]))
        elif (k, side) == (Form(1), Form(0)):
            return {"r": self.pairs(u, k, Form(1))[0]}
        return dict(zip("rs", self.pairs(u, k * 2 + side, side, 1 - side)))

    def result(self, k: Form, u: Product) -> Product:
        """RFC 7748's x/z, with 1/0 = 0: as the code has it, if the code has inverted that z."""
        for _, *parts in self._inverted:
            if self.values.are_equal(parts[0], u) and self.case.now(parts[1] - k) == self.case.now(parts[3]) == Form(0):
                return self.values.atom("X", *parts) * self.values.atom("1/Z", *parts)
        return self.values.atom("ladder", u, k)

    def _chosen(self, a: Product, b: Product, bit: Form) -> Product | None:
        for letter in "XZ":
            (first, u), (second, v) = a.split(letter), b.split(letter)
            if first and first[:-1] == second[:-1] and u == v:
                return u * self.values.atom(*first[:-1], first[-1] + bit * (second[-1] - first[-1]))
        return None

    def _inverse(self, element: Product) -> Product | None:
        z, rest = element.split("Z")
        if not z or not rest.is_unit:
            return None
        self._inverted.append(z)
        return self.values.atom("1/Z", *z[1:]) * rest.inverse()
