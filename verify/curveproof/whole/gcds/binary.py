"""The lemmas for divide_vartime, which divides by the binary gcd, and for its helper."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.fields.elements import ScalarValues
from curveproof.whole.gcds.multiples import CoprimePairs, Multiples
from curveproof.whole.gcds.operands import cells_at, cells_for, limb_type, new_limbs, number_at, require_apart, write
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.integers import as_number, from_bits
from curveproof.whole.language.limbs import limbs_of_bits, order_of, scalar_limbs
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.forms import number_of
from curveproof.whole.obligations import Lemma


@dataclass(frozen=True)
class Divide(Lemma):
    """(r, a, s): r = a/s mod n, below n, for a below 2n and s in [1, n - 1]. r may be a or s."""

    outline = "v:ppp"

    def _sizes(self, run: Run) -> tuple[int, int]:
        self.require_prototype(run, None, *[run.pointer_to("sc")] * 3)
        return order_of(run), scalar_limbs(run)

    def prove(self, run: Run) -> None:
        (n, limbs), case = self._sizes(run), run.case
        a, s = case.fresh(0, min(2 * n, 1 << run.bundle.limb_bits * limbs) - 1), case.fresh(1, n - 1)
        run.theory(CoprimePairs).assume(s, n)  # as n is prime
        output = "ras"[case.choose(3)]
        contents = {"r": [None] * limbs, "a": cells_for(run, a, limbs), "s": cells_for(run, s, limbs)}
        at = {name: new_limbs(run, name, cells, const=name != output) for name, cells in contents.items()}
        run.call(at[output], at["a"], at["s"])
        r = number_at(run, at[output], limbs)
        require(case.holds(r, 0, n - 1) and run.theory(Multiples).holds(r * s - a, n), "r = a/s mod n")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (n, limbs), values = self._sizes(run), run.theory(ScalarValues)
        r, a, s = (own_object(each).typed(run.bundle.limb_bits) for each in arguments)
        require_apart(run, *((each, limbs) for each in (a, s, *([] if r[:2] in (a[:2], s[:2]) else [r]))))
        dividend, divisor = (values.operand(cells_at(run, at, limbs), bound) for at, bound in ((a, 2 * n), (s, n)))
        require(not run.case.decide(values.is_zero(divisor)), "s is not 0")
        write(run, r, values.cells_of(dividend * values.inverse(divisor), reduced=True))


@dataclass(frozen=True)
class Halve(Lemma):
    """(a, carry): a = (a + carry * 2^w)/2, rounded down, where a has w bits and the carry is 0 or 1."""

    outline = "v:pn"

    def _bits(self, run: Run) -> int:
        self.require_prototype(run, None, run.pointer_to("sc"), limb_type(run))
        return scalar_limbs(run) * run.bundle.limb_bits

    def prove(self, run: Run) -> None:
        size, width = self._bits(run), run.bundle.limb_bits
        bits = run.case.unknowns.bits("a, then the carry", size + 1)
        a = new_limbs(run, "a", limbs_of_bits(bits, width, size // width))
        run.call(a, from_bits(bits[size:]))
        require(run.case.are_equal(number_at(run, a, size // width), number_of(bits[1:])), "a is halved")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        size, case = self._bits(run), run.case
        a, carry, limbs = arguments[0], as_number(case, arguments[1]), scalar_limbs(run)
        require(case.holds(carry, 0, 1), "the carry is 0 or 1")
        half, lowest = case.divide(number_at(run, a, limbs) + carry * (1 << size), 2)
        case.assume(lowest - case.is_within(lowest, 1, 1), 0, 0)  # congruences can use only equations
        write(run, a, cells_for(run, half, limbs))
