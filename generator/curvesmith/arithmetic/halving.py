"""Halves of elements. x/2 is x halved and rounded down, plus (modulus + 1)/2 if x is odd."""

from collections.abc import Sequence

from curvesmith.arithmetic.shape import Plan
from curvesmith.arithmetic.sums import Term, add_up, term
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number
from curvesmith.machine.ir import Value


def half_of(b: KernelBuilder, plan: Plan, x: Number) -> Number:
    """x/2, as an element."""
    correction = _if_odd(b, plan, x)
    if b.costs.fused_multiply_add:
        limbs, halved = _halved_plus(b, x, correction.limbs)
        limbs[-1:] = b.chain("add", limbs[-1:], b.pad(correction.limbs, plan.limbs)[-1:])
    else:
        halved = b.number(b.halve(x.limbs))
        limbs = add_up(b, [term(halved), correction], plan.limbs, "half")
    return b.show("r", limbs, halved + correction.value, (0, plan.bound - 1))


def three_halves(b: KernelBuilder, plan: Plan, x: Number) -> list[Term]:
    """Terms whose sum is congruent to x + x/2."""
    correction = _if_odd(b, plan, x)
    if not b.costs.fused_multiply_add:
        return [term(x), term(Number(b.halve(x.limbs), b.bits, 0, x.high // 2)), correction]
    (*limbs, carry), halved = _halved_plus(b, x, x.limbs)
    top = b.multiply_add(b.zero, b.zero, carry, x.limbs[-1])
    return [term(b.show("t", [*limbs, *top], x + halved)), correction]


def _if_odd(b: KernelBuilder, plan: Plan, x: Number) -> Term:
    addend, odd = (plan.modulus + 1) // 2, Number([b.negate(b.op("and", x.limbs[0], b.constant(1)))], b.bits, -1, 0)
    return Term([b.defer("and", limb, odd.limbs[0]) for limb in b.constants(addend).limbs], odd * -addend)


def _halved_plus(b: KernelBuilder, x: Number, z: Sequence[Value]) -> tuple[list[Value], Expr]:
    """The limbs of x/2 rounded down plus z, without z's limb in the top column; and the value of that half.

    Halving is a row of products by half the limb base, so a fused multiply-add needs no shifts for it.
    """
    lowest, half_base = Number([b.shift(x.limbs[0], -1)], b.bits, 0, b.ones >> 1), 1 << b.bits - 1
    limbs = b.row(z[: len(x) - 1], x.limbs[1:], b.constant(half_base), lowest.limbs[0])
    return limbs, lowest + x[1:] * half_base
