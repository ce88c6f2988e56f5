"""Reduction in a single pass, for a modulus 2^k - gap whose top limb has spare bits above bit k.

The top limbs are added first. Their bits from k upward enter the lowest limbs as a multiple of the gap. The spare bits
then absorb whatever the other limbs carry, so each limb is final as soon as it is made.
"""

from collections.abc import Sequence

from curvesmith.arithmetic import rows
from curvesmith.arithmetic.shape import Plan
from curvesmith.arithmetic.sums import Term, add_up, signed_term, term, total, value_of
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Number, limbs_for

_MOST_TERMS = 16


def suits(b: KernelBuilder, plan: Plan, constant: int = 1) -> bool:
    """Whether a single pass pays: for sums, or for multiplying by a constant of this size."""
    long = plan.limbs - 2 * limbs_for(0, constant * plan.fold_constant, b.bits) >= b.costs.single_pass_from
    pays = (
        not b.costs.fused_multiply_add and not b.costs.out_of_order and not (b.costs.memory_operands and constant == 1)
    )
    return pays and plan.folds and plan.capacity >= 2 * plan.modulus and long


def reduce_sum(b: KernelBuilder, plan: Plan, terms: Sequence[tuple[Number, int]]) -> Number:
    """A number congruent to the sum of a few elements, each with its sign."""
    assert len(terms) <= _MOST_TERMS
    column, unit = plan.limbs - 1, 1 << (plan.modulus.bit_length() - 1) % b.bits + 1
    subtracted = sum(sign < 0 for _, sign in terms)
    if subtracted and len(terms) - subtracted <= 1:
        return _difference(b, plan, terms)
    bias = (
        subtracted + 1 if subtracted else 0
    )  # left in the top limb, so that borrows from below cannot make it negative
    offset = -(-(subtracted * b.ones + bias) // unit)  # multiples of the modulus that keep the top limbs' sum positive
    b.begin("top limbs", "Compute the top limbs first: they give the quotient by the modulus")
    upper = [term(b.constants(offset * unit - bias)), *(term(x[column:], sign=sign) for x, sign in terms)]
    top, multiple = _split(b, plan, total(b, upper, "top", "top"), column)
    if subtracted:
        top = total(b, [term(top), term(b.constants(bias))], "top", "bias")
        multiple = total(b, [term(multiple), term(b.constants(offset * _gap(plan)), sign=-1)], "m", "offset")
    b.begin("lower limbs", "Add up the lower limbs, minus the quotient times the modulus")
    lower = [*(term(x[:column], sign=sign) for x, sign in terms), term(top, column), signed_term(b, multiple)]
    return _whole(b, plan, lower)


def _difference(b: KernelBuilder, plan: Plan, terms: Sequence[tuple[Number, int]]) -> Number:
    """For a sum that adds at most one element: add as many times the modulus as fit.

    That sets all the spare bits, and the lower limbs can only borrow. The top limb is reduced as its complement.
    """
    column, ones = plan.limbs - 1, term(b.constants(b.ones))
    b.begin("top limbs", "Compute the top limbs first: they give the multiple of the modulus to add")
    upper = total(b, [ones, *(term(x[column:], sign=-sign) for x, sign in terms)], "top", "top")
    complement, multiple = _split(b, plan, upper, column)
    top = total(b, [ones, term(complement, sign=-1)], "top", "complement")
    b.begin("lower limbs", "Subtract the lower limbs, and add that multiple")
    lower = [term(x[:column], sign=sign) for x, sign in terms]
    return _whole(b, plan, [*lower, term(top, column), term(multiple, sign=-1)])


def multiply_add(b: KernelBuilder, plan: Plan, factor: Number, constant: int, base: Number | None = None) -> Number:
    """A number congruent to factor*constant + base, for numbers no longer than an element."""
    digits = b.constants(constant).limbs
    column = plan.limbs - len(digits)
    if (constant + 2) * 2 > 1 << b.bits * len(digits):
        column -= 1
    width = b.choose("fold block", b.costs.blocks)

    def part(start: int, stop: int, beside: Number | None = None) -> Number:
        x, y = factor[start:stop], (base or b.number([]))[start:stop]
        if len(digits) > 1 and not base:
            limbs = rows.by_blocks(b, digits, x.limbs, len(digits), beside.limbs if beside else ())
        else:
            limbs = rows.by_blocks(b, x.limbs, digits, width, y.limbs, beside.limbs if beside else ())
        return b.show("f", limbs, x * constant + y + (beside or 0))

    b.begin("top limbs", "Compute the top limbs first: they give the quotient by the modulus")
    top, multiple = _split(b, plan, _trimmed(part(column, plan.limbs)), column)
    b.begin("lower limbs", "Multiply the lower limbs, and subtract the quotient times the modulus")
    if len(multiple) == 1:
        return _whole(b, plan, [term(part(0, column, multiple)), term(top, column)])
    first = min(column, max(width, len(multiple) + 1))
    head = total(b, [term(part(0, first)), term(multiple)], "f", "head")
    rest = part(first, column, head[first:]) if first < column else head[first:]
    return _whole(b, plan, [term(head[:first]), term(rest, first), term(top, column)])


def _whole(b: KernelBuilder, plan: Plan, terms: Sequence[Term]) -> Number:
    return b.show("r", add_up(b, terms, plan.limbs, "finish"), value_of(b, terms), (0, plan.capacity - 1))


def _gap(plan: Plan) -> int:
    return (1 << plan.modulus.bit_length()) - plan.modulus


def _trimmed(number: Number) -> Number:
    size = limbs_for(0, number.high, number.bits)
    return Number(number.limbs[:size], number.bits, number.low, number.high)


def _split(b: KernelBuilder, plan: Plan, upper: Number, column: int) -> tuple[Number, Number]:
    """For a number that starts at `column`: its bits below the modulus's width, and the others times the gap."""
    kept = plan.modulus.bit_length() - b.bits * column
    at, spare, most = plan.limbs - 1 - column, -kept % b.bits, upper.high >> kept
    limbs = b.pad(upper.limbs[at:], 1 + limbs_for(0, most, b.bits))
    for _ in range(spare):
        limbs = b.chain("add", limbs, limbs)
    top = Number([*upper.limbs[:at], b.shift(limbs[0], -spare)], b.bits, 0, (1 << kept) - 1)
    quotient, gap = Number(limbs[1:], b.bits, 0, most), b.constants(_gap(plan))
    if b.costs.quick_low_product and most * _gap(plan) <= b.ones:
        product = [b.multiply_low(quotient.limbs[0], gap.limbs[0])]
    else:
        product = rows.by_blocks(b, gap.limbs, quotient.limbs, b.costs.blocks[0])
    return top, _trimmed(b.show("m", product, quotient * _gap(plan)))
