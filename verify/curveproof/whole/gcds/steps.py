"""Division steps on whole integers (Bernstein and Yang 2019), and what their four kernels give.

The state after some steps from (1/2, p, x) is a pair of unknowns, f and g. A batch of N steps has a matrix of unknowns.
`step_flaw` proves the facts that are used about these, for one step, and so for any number of them.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import z3

from curveproof.formula import safegcd
from curveproof.prove.divstep import divstep
from curveproof.whole.failures import Unproved, require
from curveproof.whole.gcds.multiples import Multiples
from curveproof.whole.gcds.operands import SignedNumber, cells_at, cells_for, number_in, signed_in, write
from curveproof.whole.kernels.calls import Cells, KernelCall, Meaning
from curveproof.whole.language.hints import HintFunctions, Predicate
from curveproof.whole.language.integers import as_number
from curveproof.whole.language.run import LimbOf, Run, Stored, stored_in
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form, as_form, simplest

_ZETA_BITS = 16
_MOST_STEPS = 1 << 14  # a step adds at most 1 to the magnitude of zeta, so it never wraps


@cache
def step_flaw(bits: int) -> bool:
    """False only if a step keeps each of these, on integers and on words of this many bits.

    f is odd. With M the matrix of the i steps so far, 2^i (f, g) = M (f0, g0), and no row of M sums to more than 2^i in
    absolute value. |f| and |g| do not grow. Once g = 0, a step only doubles the first row. Words that agree with f and
    g in their k lowest bits take the same step if k > 0, and then agree in k - 1.
    """
    positive, odd = z3.Bools("positive odd")
    f, g, u, v, q, r, f0, g0, scale, most = z3.Reals("f g u v q r f0 g0 scale most")
    (f1, g1), (u1, q1), (v1, r1) = (divstep(positive, odd, x, y) for x, y in ((f, g), (u, q), (v, r)))
    before, after = (f, g, u, v, q, r, scale), (f1, g1 / 2, 2 * u1, 2 * v1, q1, r1, 2 * scale)

    def is_bounded(f: Any, g: Any, u: Any, v: Any, q: Any, r: Any, scale: Any) -> Any:
        rows = [z3.Abs(x) + z3.Abs(y) <= scale for x, y in ((u, v), (q, r))]
        return z3.And(z3.Abs(f) <= most, z3.Abs(g) <= most, *rows)

    def errors(f: Any, g: Any, u: Any, v: Any, q: Any, r: Any, scale: Any) -> tuple[Any, Any]:
        return scale * f - u * f0 - v * g0, scale * g - q * f0 - r * g0

    claims = [
        z3.Implies(is_bounded(*before), is_bounded(*after)),
        z3.Implies(z3.And(g == 0, z3.Not(odd)), z3.And(f1 == f, g1 == 0, u1 == u, v1 == v, q1 == q, r1 == r)),
    ]
    for flags in ((True, True), (False, True), (True, False), (False, False)):  # errors take a step as a column does
        values = list(zip((positive, odd), map(z3.BoolVal, flags)))
        first, second = divstep(positive, odd, *errors(*before))
        for gap in (errors(*after)[0] - 2 * first, errors(*after)[1] - second):
            claims.append(z3.simplify(z3.simplify(z3.substitute(gap, *values)), som=True) == 0)
    x, y, word_x, word_y, mask = z3.BitVecs("x y word_x word_y mask", bits)
    (x1, y1), (word_x1, word_y1) = (divstep(positive, b & 1 == 1, a, b) for a, b in ((x, y), (word_x, word_y)))
    agree = z3.And(mask & mask + 1 == 0, mask & 1 == 1, (x ^ word_x) & mask == 0, (y ^ word_y) & mask == 0)
    claims.append(z3.Implies(agree, z3.And((x1 ^ word_x1) & mask == 0, (y1 ^ word_y1) & mask == 0)))
    claims.append(z3.Implies(x & 1 == 1, z3.And(x1 & 1 == 1, y1 & 1 == 0)))
    return not all(map(_is_valid, claims))


def _is_valid(claim: Any) -> bool:
    solver = z3.Solver()
    solver.set("rlimit", 0)  # these queries are fixed. The limit of the linear ones is global, and is too low for them
    return bool(solver.check(z3.Not(claim)) == z3.unsat)


@dataclass(frozen=True, eq=False)
class _Zeta(Stored):
    """Limbs that hold -(delta + 1/2), as it is after this many steps."""

    steps: Form
    limbs: int

    def number(self, run: Run) -> Form:
        raise Unproved("the prover does not follow this use of zeta")


class Steps:
    """Only the proof of an inversion starts them."""

    def __init__(self, run: Run) -> None:
        self.run, self.case, self.prime = run, run.case, 0
        self._states: dict[Form, tuple[Form, Form]] = {}  # by the count of steps
        self.products: dict[Form, Form] = {}  # for a row of a matrix times (f, g): 2^N times what comes next

    def start(self, prime: int, x: Number) -> None:
        """The prime is odd, and x is below it. The case has decided whether x is 0."""
        self.prime, self._states[Form(0)] = prime, (Form(prime), as_form(x))

    def after(self, steps: Number) -> tuple[Form, Form]:
        case, p, steps = self.case, self.prime, self.case.now(steps)
        require(p > 0 and case.holds(steps, 0, _MOST_STEPS), "these are the division steps of an inversion")
        for earlier, state in reversed(self._states.items()):
            f, g = state
            if case.now(earlier) == steps or (case.now(g) == Form(0) and case.holds(steps - earlier, 0, None)):
                break
        else:
            f, g = self._states[steps] = (case.fresh(-p, p), case.fresh(-p, p))
        if not steps.terms and steps.constant >= safegcd.steps_needed(p) and case.now(f).terms:
            case.assume(g, 0, 0)  # by the published theorem. As f is not known, x is not 0, so the gcd is 1
            case.assume(f - (1 - 2 * case.choose(2)), 0, 0)
        return case.now(f), case.now(g)

    def batch(self, steps: Form, count: int) -> list[Form]:
        """The matrix of the next `count` steps, by rows."""
        case, scale, (f, g) = self.case, 1 << count, self.after(steps)
        if case.is_within(g, 0, 0):
            case.assume(g, 0, 0)
            return [Form(scale), Form(0), Form(0), Form(1)]
        matrix = [case.fresh(-scale, scale) for _ in range(4)]
        for (u, v), following in zip((matrix[:2], matrix[2:]), self.after(steps + count)):
            case.assume(u + v, -scale, scale)
            case.assume(u - v, -scale, scale)
            self.products[u * f + v * g] = following * scale
            self.run.theory(Multiples).assume(u * f + v * g - following * scale, self.prime)
        return matrix


def _steps_in(run: Run, zeta: Cells) -> Form:
    if isinstance(stored := stored_in(zeta), _Zeta):
        return stored.steps
    require(all(cell == (1 << run.bundle.limb_bits) - 1 for cell in zeta), "zeta starts from delta = 1/2")
    return Form(0)


def _zeta_limbs(run: Run) -> int:
    return -(-_ZETA_BITS // run.bundle.limb_bits)


def _divsteps(run: Run, f: Cells, g: Cells, zeta: Cells) -> list[Cells]:
    width, steps, theory = len(f), _steps_in(run, zeta), run.theory(Steps)
    bits = width * run.bundle.limb_bits
    require(not step_flaw(bits), "a division step keeps its invariants")
    require(run.case.holds(steps + bits, 0, _MOST_STEPS), "zeta fits its limbs")
    for cells, wanted in zip((f, g), theory.after(steps)):
        stored = cells[0].stored if isinstance(cells[0], LimbOf) else None
        is_low_part = isinstance(stored, SignedNumber) and cells == stored.cells()[:width]
        found = signed_in(run, stored.cells()) if stored and is_low_part else number_in(run, cells)
        require(run.case.congruent(found, wanted, 1 << bits), "f and g are those that the steps so far have left")
    matrix = [cell for entry in theory.batch(steps, bits - 2) for cell in cells_for(run, entry, width, signed=True)]
    return [matrix, list(_Zeta(steps + bits - 2, len(zeta)).cells())]


def _within(run: Run, value: Form, bound: int) -> bool:
    return run.case.holds(value, 1 - bound, bound - 1)


def _combine(bound: int, run: Run, *operands: Cells) -> list[Cells]:
    case, row, width = run.case, operands[2], len(operands[2]) // 2
    x, y, u, v = (signed_in(run, cells) for cells in (*operands[:2], row[:width], row[width:]))
    require(_within(run, u + v, bound) and _within(run, u - v, bound), "the row of the matrix is within its bound")
    total = u * x + v * y
    total = run.theory(Steps).products.get(total, total)
    most = (bound - 1) * max(abs(end) for each in (x, y) for end in case.bounds(each))
    case.assume(total, -most, most)
    return [cells_for(run, total, len(operands[0]) + width, signed=True)]


def _operand(call: KernelCall, run: Run, cells: Cells) -> tuple[Form, int, int]:
    """The value of t, which must be within its bound; the limbs of the result; and the bits that t has more."""
    result, operand = call.contract.parameters
    assert hasattr(result, "limbs")
    t = signed_in(run, cells)
    require(_within(run, t, operand.bound), f"t of {call.symbol} is within the bound that its contract sets")
    return t, result.limbs, (len(cells) - result.limbs) * run.bundle.limb_bits


def _shift(call: KernelCall, run: Run, cells: Cells) -> list[Cells]:
    t, limbs, bits = _operand(call, run, cells)
    return [cells_for(run, run.case.divide(t, 1 << bits - 2)[0], limbs, signed=True)]


def _divide(call: KernelCall, run: Run, cells: Cells) -> list[Cells]:
    (t, limbs, bits), p = _operand(call, run, cells), run.bundle.fields[call.kernel.field].modulus
    size = limbs * run.bundle.limb_bits
    require(bits <= size and 4 * p <= 1 << size, "the numbers have enough limbs for a batch, twice p and a sign")
    r = run.case.fresh(-p, 2 * p - 1)
    run.theory(Multiples).assume(r * (1 << bits) - t, p)
    return [cells_for(run, r, limbs, signed=True)]


def meaning(call: KernelCall) -> Meaning | None:
    bits = call.kernel.sizes[-1] * call.context.bundle.limb_bits if call.kernel.sizes else 2
    meanings: dict[str, Meaning] = {
        f"{bits - 2} half-delta division steps, and their matrix": _divsteps,
        "t = u*x + v*y, signed": lambda *arguments: _combine(call.contract.parameters[-1].bound, *arguments),
        f"r = t >> {bits - 2}, signed": partial(_shift, call),
        f"r = t/2^{bits} in the field, from -m to below 2m": partial(_divide, call),
    }
    return meanings.get(call.contract.statement)


def _after(which: int, run: Run, steps: Any) -> Number:
    return simplest(run.theory(Steps).after(as_number(run.case, steps))[which])


def _is_zeta_after(run: Run, at: Any, steps: Any) -> bool:
    return run.case.are_equal(_steps_in(run, cells_at(run, at, _zeta_limbs(run))), as_number(run.case, steps))


def _assume_zeta_after(run: Run, at: Any, steps: Any) -> None:
    write(run, at, _Zeta(as_form(as_number(run.case, steps)), _zeta_limbs(run)).cells())


FUNCTIONS: HintFunctions = {
    "f_after": partial(_after, 0),
    "g_after": partial(_after, 1),
    "zeta_after": Predicate(_is_zeta_after, _assume_zeta_after),
}
