"""Linear combinations of up to three elements, such as a - b - 2c or 3a/2, as one kernel."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from curvesmith.arithmetic import folding, halving, rows, single_pass, unrolled
from curvesmith.arithmetic.field import FieldKernels, shape_key
from curvesmith.arithmetic.shape import Plan, small_digits
from curvesmith.arithmetic.sums import term
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Number
from curvesmith.machine.variant import KernelVariant, parameters
from curvespec.kernels import OPERANDS, Factors, combination_name, in_words

MOST_COPIES = 3  # of one operand in a sum; a larger factor is multiplied by
_Operands = Sequence[tuple[Fraction, Number]]
_Parts = Sequence[tuple[Number, int]]


def exists(plan: Plan, factors: Sequence[Fraction]) -> bool:
    """Whether there is a kernel for these factors."""
    if plan.looped or not 0 < len(factors) <= len(OPERANDS) or any(k.denominator > 2 or not k for k in factors):
        return False
    if any(k.denominator == 2 for k in factors):
        return tuple(factors) == (Fraction(3, 2),)
    most = max(map(abs, factors))
    short = most < 1 << 32 and most * most < plan.modulus
    return most <= MOST_COPIES or (plan.folds and short and sorted(factors) == [1, most])


def variant(field: FieldKernels, factors: Factors) -> KernelVariant:
    kind, operation = f"P_{field.name}", combination_name(factors)
    signature = parameters(f"{kind} *r" + "".join(f", const {kind} *{name}" for name in OPERANDS[: len(factors)]))
    contract = f"r = {in_words(operation)}, as {kind} elements. r may be an operand."
    return KernelVariant(
        signature, contract, partial(_write, field.plan, factors), f"{shape_key(field.plan)} {operation}"
    )


def _write(plan: Plan, factors: Factors, b: KernelBuilder) -> None:
    operands = [(k, b.operand(name, plan.limbs, plan.bound)) for k, name in zip(factors, OPERANDS)]
    b.write(b.pointer("r"), combine(b, plan, operands).limbs)


def combine(b: KernelBuilder, plan: Plan, operands: _Operands) -> Number:
    """The whole sum and then one reduction, wherever the modulus allows that."""
    whole = [(x, int(k)) for k, x in operands if k.denominator == 1]
    factors = [k for _, k in whole]
    if len(whole) < len(operands):
        ((_, x),) = operands
        if plan.folds:
            return folding.reduce_sum(b, plan, halving.three_halves(b, plan, x))
        return stepwise(b, plan, [(x, 1), (halving.half_of(b, plan, x), 1)])
    if plan.folds and b.costs.fused_multiply_add and min(factors) > 0:
        return folding.reduce_multiples(b, plan, whole)
    if max(factors) > MOST_COPIES:
        return _scaled(b, plan, *sorted(whole, key=lambda part: -part[1]))
    if single_pass.suits(b, plan):
        return single_pass.reduce_sum(b, plan, _units(whole))
    if not (plan.folds and (min(factors) > 0 or small_digits(plan.fold_constant, plan.bits))):
        return stepwise(b, plan, _units(whole))
    if b.costs.fused_multiply_add and factors[0] == 1:
        return folding.fold(b, plan, _streamed(b, whole))
    return folding.reduce_sum(b, plan, [term(x, sign=sign) for x, sign in _units(whole)])


def _units(parts: _Parts) -> _Parts:
    """Each operand as often as its factor says, with a sign; those that are added come first."""
    return [(x, 1 if k > 0 else -1) for x, k in sorted(parts, key=lambda part: part[1] < 0) for _ in range(abs(k))]


def _scaled(b: KernelBuilder, plan: Plan, *parts: tuple[Number, int]) -> Number:
    """k*x + y, where y is added within the rows of the product."""
    (x, factor), (y, _) = parts
    if single_pass.suits(b, plan, factor):
        return single_pass.multiply_add(b, plan, x, factor, y)
    limbs = rows.by_blocks(b, x.limbs, b.constants(factor).limbs, b.choose("block", b.costs.blocks), y.limbs)
    return folding.fold(b, plan, b.show("p", limbs, x * factor + y))


def _streamed(b: KernelBuilder, parts: _Parts) -> Number:
    """Add each further operand to the first in one pass. With W the capacity, -k*x = k*(not x) + k - k*W."""
    (result, _), *others = parts
    size = len(result)
    for x, k in others:
        value, (*low, top) = result + x * k, b.pad(result.limbs, size + 1)
        if abs(k) == 1:
            limbs = b.chain("add" if k > 0 else "sub", [*low, top], b.pad(x.limbs, size + 1))
        else:
            factor, correction = b.constant(abs(k)), b.constant(max(-k, 0))
            flipped = [b.defer("xor", limb, b.constant(-1)) if k < 0 else limb for limb in x.limbs]
            *limbs, carry = b.row(low, flipped, factor, correction)
            limbs += b.chain("sub", b.chain("add", [carry], [top]), [correction])
        result = b.show("sum", limbs, value)
    return result


def stepwise(b: KernelBuilder, plan: Plan, units: _Parts) -> Number:
    """Add the operands one by one, reducing after each."""
    result, summands = (units[0][0], units[1:]) if units[0][1] > 0 else (b.constants(0), units)
    for x, sign in summands:
        result = unrolled.reduced_sum(b, plan, [term(result), term(x, sign=sign)])
    return result
