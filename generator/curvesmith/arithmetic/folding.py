"""Reduction by folding: with W the capacity of the limbs and c = W mod p, replace h*W + l by h*c + l.

c is the fold constant. The result is not fully reduced: it is any congruent value that fits the limbs.
"""

from collections.abc import Sequence
from functools import cache

from curvesmith.arithmetic import columns, rows
from curvesmith.arithmetic.shape import Plan, small_digits
from curvesmith.arithmetic.sums import Term, add_up, signed_term, term, total, value_of
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Number, limbs_for

_SMALL_CARRY = 24  # beyond this a carry's multiples might not fit a signed byte


def reduce_sum(b: KernelBuilder, plan: Plan, terms: Sequence[Term]) -> Number:
    """A number congruent to the sum, in exactly the field's limbs."""
    if b.costs.fused_multiply_add:
        parts = columns.gathered(terms, b.bits)
        if parts and (len(terms) > 2 or plan.fold_constant % 2 == 0):
            return reduce_multiples(b, plan, parts)
        return fold(b, plan, total(b, terms, "sum", "sum"))
    column = _estimate_column(plan)
    if column is not None and len(terms) <= 3 and all(isinstance(t.value, Number) for t in terms):
        numbers = [(t, t.value) for t in terms if isinstance(t.value, Number)]
        upper = [term(x[column:], sign=t.sign) for t, x in numbers]
        lower = [term(x[:column], sign=t.sign) for t, x in numbers]
        bias = _bias(plan, column, value_of(b, upper).interval(), value_of(b, lower).interval())
        if bias is not None and not any(t.at for t in terms) and b.choose("top first", (1, 0)):
            b.begin("top limbs", "Compute the top limbs first: they give the quotient by the modulus")
            return _by_estimate(b, plan, column, total(b, upper, "top", "top"), lower, bias)
    return fold(b, plan, total(b, terms, "sum", "sum"))


def reduce_multiples(b: KernelBuilder, plan: Plan, parts: Sequence[tuple[Number, int]]) -> Number:
    """As `reduce_sum`, for unsigned numbers, each times a constant, on a target with a fused multiply-add."""
    return columns.top_first(b, plan, parts) or fold(b, plan, columns.combination(b, parts, "sum"))


def fold(b: KernelBuilder, plan: Plan, number: Number) -> Number:
    """A number congruent to `number`, in exactly the field's limbs."""
    size, fold_constant, column = plan.limbs, plan.fold_constant, _estimate_column(plan)
    reach = None  # how far the last fold can have moved the number out of range
    while number.low < 0 or number.high >= plan.capacity:
        if b.costs.out_of_order and (folded := _fold_at_width(b, plan, number)):
            return folded
        rest, carry = number[:size], number[size:]
        if (
            b.costs.fused_multiply_add
            and len(carry) > 1
            and (folded := columns.top_first(b, plan, [(rest, 1), (carry, fold_constant)]))
        ):
            return folded
        near = column == size - 2 and fold_constant < plan.capacity >> b.bits
        if b.costs.fused_multiply_add and near and max(carry.high, -carry.low) <= _SMALL_CARRY:
            return _by_top_limb(b, plan, number)
        if column is not None:
            upper, lower = number[column:], number[:column]
            bias = _bias(plan, column, (upper.low, upper.high), (lower.low, lower.high))
            if bias is not None:
                return _by_estimate(b, plan, column, upper, [term(lower)], bias)
        short = size + 1 if reach is None else limbs_for(0, reach + fold_constant, b.bits)
        if short <= size:
            b.begin("fold last carry", "Fold the last carry into the lowest limbs; this cannot overflow")
            terms = [term(rest[:short]), _multiple(b, carry, fold_constant, short)]
            low = b.show("r", add_up(b, terms, short, "last"), value_of(b, terms), (0, (1 << b.bits * short) - 1))
            return b.number(low.limbs + rest.limbs[short:])
        b.begin(
            "fold upper limbs", f"Fold: replace the overflow h by adding h*(2^{b.bits * plan.limbs} mod the modulus)"
        )
        reach = max(carry.high, -carry.low) * fold_constant
        number = _add_multiple(b, rest, carry, fold_constant, f"fold {len(number)}")
    return b.number(b.pad(number.limbs[:size], size))


def _fold_at_width(b: KernelBuilder, plan: Plan, number: Number) -> Number | None:
    """Where the limbs have bits to spare, fold those together with the carry, so that no second fold is needed."""
    size, width = plan.limbs, plan.modulus.bit_length()
    spare, gap, most = b.bits * size - width, (1 << width) - plan.modulus, number.high >> width
    if not spare or number.low < 0 or len(number) != size + 1 or most * gap > min(b.ones, plan.modulus):
        return None
    b.begin("fold upper bits", "With the modulus 2^k - c: replace the bits h from bit k upward by adding h*c")
    *low, top, carry = number.limbs
    if spare == 1 and not b.costs.fused_operands:
        top, carry = b.chain("add", [top, carry], [top, carry])
    else:
        top, carry = b.shift(top, spare), b.op("or", b.shift(carry, spare), b.shift(top, spare - b.bits))
    rest = Number([*low, b.shift(top, -spare)], b.bits, 0, (1 << width) - 1)
    return _add_multiple(b, rest, Number([carry], b.bits, 0, most), gap, "bits")


def fold_bits(b: KernelBuilder, plan: Plan, number: Number) -> Number:
    """A congruent number below twice the modulus, by folding the top limb's spare bits."""
    width = plan.modulus.bit_length()
    used = width - b.bits * (plan.limbs - 1)
    while number.high >= 2 * plan.modulus and used < b.bits:
        b.begin("fold upper bits", "With the modulus 2^k - c: replace the bits h from bit k upward by adding h*c")
        *low, top = number.limbs
        spare = Number([b.shift(top, -used)], b.bits, 0, number.high >> width)
        rest = Number([*low, b.op("and", top, b.constant((1 << used) - 1))], b.bits, 0, (1 << width) - 1)
        number = _add_multiple(b, rest, spare, (1 << width) - plan.modulus, "bits")
    return number


def _add_multiple(b: KernelBuilder, base: Number, factor: Number, constant: int, label: str) -> Number:
    """base + factor*constant, in at least as many limbs as base."""
    value = base + factor * constant
    size = max(len(base), limbs_for(*value.interval(), b.bits))
    digits, multiplier = small_digits(constant, b.bits), b.constants(constant).limbs
    factor = factor[: limbs_for(factor.low, factor.high, b.bits)] if factor.low >= 0 else factor
    signed = digits and factor.high <= _SMALL_CARRY and min(digits.values()) < 0
    if b.costs.fused_multiply_add and factor.low >= 0 and factor.high > 1 and not signed:
        return columns.combination(b, [(base, 1), (factor, constant)], "f", len(base))
    if factor.high <= 1 or (digits and factor.high <= _SMALL_CARRY):
        limbs = add_up(b, [term(base), _multiple(b, factor, constant, size)], size, label)
    elif digits and sum(map(abs, digits.values())) <= 2 * len(multiplier):
        copies = [term(factor, at, d // abs(d)) for at, d in digits.items() for _ in range(abs(d))]
        limbs = add_up(b, [term(base), *copies], size, label)
    elif factor.low >= 0 and factor.high * constant <= b.ones:
        part = b.show("t", [b.multiply_low(factor.limbs[0], multiplier[0])], factor * constant)
        limbs = add_up(b, [term(base), term(part)], size, label)
    elif len(factor) >= len(base):
        limbs = rows.by_blocks(b, factor.limbs, multiplier, b.choose(f"{label} block", b.costs.blocks), base.limbs)
    else:
        part = b.show("t", rows.by_blocks(b, multiplier, factor.limbs, b.costs.blocks[0]), factor * constant)
        limbs = add_up(b, [term(base), term(part)], size, label)
    return b.show("f", b.pad(limbs, size)[:size], value)


def _multiple(b: KernelBuilder, factor: Number, constant: int, size: int) -> Term:
    """A small factor times a constant, as one term of a sum of `size` limbs."""
    (limb,) = factor.limbs[:1]
    if factor.high - factor.low == 1 and factor.low in (-1, 0):
        mask, sign = (limb, -1) if factor.low else (b.negate(limb), 1)
        masked = [b.defer("and", digit, mask) for digit in b.constants(constant).limbs]
        return Term(masked, factor * (sign * constant), sign=sign)
    digits = small_digits(constant, b.bits)
    if digits is None:  # a carry of -1, 0 or 1 reaches here only with small digits
        assert factor.low >= 0
        return term(
            b.show("t", rows.by_blocks(b, b.constants(constant).limbs, [limb], b.costs.blocks[0]), factor * constant)
        )
    if b.costs.fused_multiply_add and 0 in (factor.low, factor.high):
        return _multiple_of_one_sign(b, factor, constant, digits, size)
    limbs, fill, least = [], b.zero, 0
    for position in range(min(size, max(digits) + 1)):
        digit, limb_here = digits.get(position, 0), fill
        if digit:
            for _ in range(abs(digit)):
                (limb_here,) = b.chain("add" if digit > 0 else "sub", [limb_here], [limb])
            least = min(factor.low * digit, factor.high * digit) - (1 if least < 0 else 0)
            fill = b.sign(limb_here) if least < 0 and position + 1 < size else b.zero
        limbs.append(limb_here)
    return Term(limbs, factor * constant, fill=None if fill is b.zero else fill)


def _multiple_of_one_sign(b: KernelBuilder, factor: Number, constant: int, digits: dict[int, int], size: int) -> Term:
    """As `_multiple`, for a factor that is never positive or never negative. Then a positive digit ends every borrow.

    The term has the sign that makes its top digit negative, since that digit's borrow often lies beyond the limbs.
    """
    (limb,), is_negative = factor.limbs[:1], factor.low < 0
    plus, minus = (b.negate(limb), limb) if is_negative else (limb, b.negate(limb))
    magnitude, most = factor * (-1 if is_negative else 1), max(factor.high, -factor.low)
    sign, borrow_of = -1 if digits[max(digits)] > 0 else 1, cache(b.sign)
    limbs, fill = [], b.zero
    for position in range(min(size, max(digits) + 1)):
        digit, here = sign * digits.get(position, 0), fill
        for _ in range(abs(digit)):
            (here,) = b.chain("add", [here], [plus if digit > 0 else minus])
        if digit > 0 and fill is not b.zero:
            b.show("t", [here], magnitude * digit + Number([fill], b.bits, -1, 0), (0, most * digit - 1))
        if digit:
            fill = borrow_of(here) if digit < 0 and position + 1 < size else b.zero
        limbs.append(here)
    value = magnitude * (sign * constant)
    return Term(limbs, value, sign=-sign if is_negative else sign, fill=None if fill is b.zero else fill)


def _estimate_column(plan: Plan) -> int | None:
    """If the fold constant is close to one unit of a high limb: the column just below that limb."""
    digits = small_digits(plan.fold_constant, plan.bits)
    position = max(digits) if digits else 0
    return position - 1 if digits and digits[position] == 1 and plan.limbs < 2 * position < 2 * plan.limbs else None


def _bias(plan: Plan, column: int, upper: tuple[int, int], lower: tuple[int, int]) -> int | None:
    """The least that `_by_estimate` must subtract from its estimate for the remainder to fit, or None."""
    unit, span = 1 << plan.bits * column, 1 << plan.bits * (plan.limbs - column)
    step, multiple = span >> plan.bits, plan.capacity - plan.fold_constant
    if max(upper[1], -upper[0]) >= (_SMALL_CARRY - 1) * span:
        return None

    def first(estimate: int) -> int:
        """The least upper part whose estimate, before the bias, is at least this."""
        head, rest = divmod(estimate, step + 1)
        return head * step + rest

    for bias in range(2 * _SMALL_CARRY):
        quotients = range(
            (upper[0] + upper[0] // step - bias) // span, (upper[1] + upper[1] // step - bias) // span + 1
        )
        least = min(max(upper[0], first(q * span + bias)) * unit - q * multiple for q in quotients)
        most = max(min(upper[1], first((q + 1) * span + bias) - 1) * unit - q * multiple for q in quotients)
        if least + lower[0] >= 0 and most + lower[1] < plan.capacity:
            return bias
    return None


def _by_top_limb(b: KernelBuilder, plan: Plan, number: Number) -> Number:
    """For a fold constant just under one unit of the top limb: that limb plus the carry gives the quotient."""
    size = plan.limbs
    b.begin("subtract multiple", "Take the quotient from the top limb and the carry, and subtract it times the modulus")
    quotient = total(b, [term(number[size - 1 :]), signed_term(b, number[size:])], "y", "estimate")[1:]
    limbs = add_up(b, [term(number[:size]), _multiple(b, quotient, plan.fold_constant, size)], size, "finish")
    return b.show("r", limbs, number - quotient * plan.modulus, (0, plan.capacity - 1))


def _by_estimate(b: KernelBuilder, plan: Plan, column: int, upper: Number, lower: Sequence[Term], bias: int) -> Number:
    """Estimate the quotient from the upper limbs of the sum S, and subtract that multiple of the modulus in one pass.

    With W the capacity and c the fold constant, the quotient is about (S + S*c/W) / W. As c is about one unit of the
    limb above `column`, S*c/W is the sum's top limb and carry, added at `column`.
    """
    size = plan.limbs
    b.begin("estimate", "Estimate the quotient by the modulus")
    head = upper[size - 1 - column :]
    if bias:
        head = total(b, [term(head), term(b.constants(bias), sign=-1)], "head", "head")
    quotient = total(b, [term(upper), signed_term(b, head)], "y", "estimate")[size - column :]
    b.begin("subtract multiple", "Subtract the quotient times the modulus")
    terms = [*lower, term(upper, column)]
    value = value_of(b, terms) - quotient * (plan.capacity - plan.fold_constant)
    limbs = add_up(b, [*terms, _multiple(b, quotient, plan.fold_constant, size)], size, "finish")
    return b.show("r", limbs, value, (0, plan.capacity - 1))
