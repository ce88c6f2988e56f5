"""The lemmas for shorten_vartime, which is Euclid's algorithm stopped half way, and for its helper."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.gcds.multiples import Multiples, Powers
from curveproof.whole.gcds.operands import cells_for, limb_type, new_limbs, number_at, require_apart, write
from curveproof.whole.language.integers import UNSIGNED, as_number, known
from curveproof.whole.language.limbs import limbs_for, order_of, scalar_limbs
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import PointerType
from curveproof.whole.obligations import Lemma


def _sizes(run: Run) -> tuple[int, int, int]:
    """The limbs in a scalar and in a short one, which has room for a sign, and the bits in a short one."""
    bits = order_of(run).bit_length()
    return scalar_limbs(run), limbs_for(run, bits // 2 + 2), bits // 2 + 1


@dataclass(frozen=True)
class Shorten(Lemma):
    """(out, k), for k below n: out = u, then v, both short, with v in [1, n - 1].

    It returns 0 if u = vk mod n, or 1 if u = -vk mod n.
    """

    outline = "n:pp"

    def _check_prototype(self, run: Run) -> None:
        self.require_prototype(run, UNSIGNED, *[PointerType(limb_type(run))] * 2)

    def prove(self, run: Run) -> None:
        self._check_prototype(run)
        (limbs, half, bits), n, case = _sizes(run), order_of(run), run.case
        k, out = case.fresh(0, n - 1), new_limbs(run, "out", [None] * 2 * half)
        negative = known(case, run.call(out, new_limbs(run, "k", cells_for(run, k, limbs), const=True)))
        u, v = (number_at(run, out.moved(run.bundle.limb_bits, at), half) for at in (0, half))
        require(case.holds(u, 0, (1 << bits) - 1) and case.holds(v, 1, min(1 << bits, n) - 1), "u and v are short")
        is_right = negative in (0, 1) and run.theory(Multiples).holds(u - v * k * (1 - 2 * negative), n)
        require(is_right, "u = vk mod n, with the sign that is returned")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        self._check_prototype(run)
        (out, at), (limbs, half, bits), n, case = arguments, _sizes(run), order_of(run), run.case
        require_apart(run, (out, 2 * half), (at, limbs))
        k = number_at(run, at, limbs)
        require(case.holds(k, 0, n - 1), "k is below n")
        u, v, negative = case.fresh(0, (1 << bits) - 1), case.fresh(1, min(1 << bits, n) - 1), case.choose(2)
        run.theory(Multiples).assume(u - v * k * (1 - 2 * negative), n)
        write(run, out, cells_for(run, u, half) + cells_for(run, v, half))
        case.is_exact = False
        return negative


@dataclass(frozen=True)
class IsAtLeast(Lemma):
    """(a, b, top): whether a >= b, for rows of Euclid's algorithm that have no limb above limb `top`."""

    outline = "n:ppn"

    def _limbs(self, run: Run) -> int:
        self.require_prototype(run, UNSIGNED, *[PointerType(limb_type(run))] * 2, UNSIGNED)
        return sum(_sizes(run)[:2])

    def prove(self, run: Run) -> None:
        limbs, case, base = self._limbs(run), run.case, 1 << run.bundle.limb_bits
        a, b, top = case.fresh(0, base**limbs - 1), case.fresh(0, base**limbs - 1), case.fresh(0, limbs - 1)
        for number in (a, b):
            case.assume(run.theory(Powers).power(base, top + 1) - number, 1, None)
        rows = [new_limbs(run, name, cells_for(run, x, limbs), const=True) for name, x in (("a", a), ("b", b))]
        answer = known(case, run.call(*rows, top))
        require(answer in (0, 1) and case.holds(a - b if answer else b - a - 1, 0, None), "it returns a >= b")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        limbs, case = self._limbs(run), run.case
        (a, b), top = (number_at(run, at, limbs) for at in arguments[:2]), as_number(case, arguments[2])
        require(case.holds(top, 0, limbs - 1), "top is the place of a limb")
        limit = run.theory(Powers).power(1 << run.bundle.limb_bits, top + 1)
        require(case.holds(limit - a, 1, None) and case.holds(limit - b, 1, None), "no limb is above limb top")
        return int(case.is_within(a - b, 0, None))
