"""The field's operations as straight-line kernels. Each reads the arguments a and b, and writes r."""

from curvesmith.arithmetic import division, folding, halving, looped, rows, single_pass, solinas
from curvesmith.arithmetic.products import KARATSUBAS, product
from curvesmith.arithmetic.shape import Plan
from curvesmith.arithmetic.sums import Term, term, total
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Number


def _operand(b: KernelBuilder, plan: Plan, name: str) -> Number:
    return b.operand(name, plan.limbs, plan.bound)


def _result(b: KernelBuilder, number: Number) -> None:
    b.write(b.pointer("r"), number.limbs)


def multiply(b: KernelBuilder, plan: Plan, method: str, square: bool) -> None:
    if plan.looped:
        whole = b.number(b.read(looped.product(b, plan.limbs), 2 * plan.limbs))
    else:
        x = _operand(b, plan, "a")
        y = x if square else _operand(b, plan, "b")
        if method in KARATSUBAS and plan.reduction == "rsr" and plan.limbs % 2 == 0:
            terms = solinas.merged_terms(b, plan, KARATSUBAS[method](b, x, y, "Product"))
            b.begin(
                "merged sum", "Add up Karatsuba's three products, reducing their lowest and highest quarters on the way"
            )
            return _result(b, folding.reduce_sum(b, plan, terms))
        whole = product(b, x, y, method, "Product")
    return _result(b, reduce(b, plan, whole))


def reduce(b: KernelBuilder, plan: Plan, whole: Number) -> Number:
    """An element congruent to the double-length product `whole`, divided by the radix."""
    if (
        plan.reduction == "pseudo-mersenne"
        and single_pass.suits(b, plan, plan.fold_constant)
        and b.choose("one pass", (1, 0))
    ):
        low, high = whole[: plan.limbs], whole[plan.limbs :]
        if plan.fold_constant <= 3:
            return single_pass.reduce_sum(b, plan, [(low, 1), *[(high, 1)] * plan.fold_constant])
        return single_pass.multiply_add(b, plan, high, plan.fold_constant, low)
    if plan.reduction == "pseudo-mersenne":
        return folding.fold(b, plan, whole)
    if plan.folds and not plan.montgomery_folds:
        b.begin("fold product", "Reduce the product by additions and subtractions of its limbs (Solinas)")
        return folding.reduce_sum(b, plan, solinas.folded_terms(plan, whole))
    return (division.montgomery if plan.reduction == "montgomery" else division.barrett)(b, plan, whole)


def combine(b: KernelBuilder, plan: Plan, signs: dict[str, int]) -> None:
    """a + b, a - b or -a: `signs` has the sign of each operand."""
    operands = [(_operand(b, plan, name), sign) for name, sign in signs.items()]
    if single_pass.suits(b, plan):
        return _result(b, single_pass.reduce_sum(b, plan, operands))
    return _result(b, reduced_sum(b, plan, [term(x, sign=sign) for x, sign in operands]))


def reduced_sum(b: KernelBuilder, plan: Plan, terms: list[Term]) -> Number:
    """An element congruent to the sum of one or two elements, each with its sign."""
    if plan.folds:
        return folding.reduce_sum(b, plan, terms)
    if all(each.sign > 0 for each in terms):
        if b.costs.conditional_move:
            return division.reduce_below(b, total(b, terms, "sum", "sum"), plan.bound, plan.limbs)
        terms = [*terms, term(b.constants(plan.bound), sign=-1)]
    return division.add_modulus_if_negative(b, terms, plan.bound, plan.limbs)


def negate_if(b: KernelBuilder, plan: Plan) -> None:
    """a times 1 - 2*bit, for a bit that is 0 or 1."""
    a, mask = _operand(b, plan, "a"), Number([b.negate(b.argument("bit"))], b.bits, -1, 0)
    b.begin("negate", "-a is ~a + 1")
    masks = [mask.limbs[0]] * (plan.limbs + 1)
    flipped = [b.defer("xor", limb, masks[0]) for limb in a.limbs]
    signed = b.show("s", b.chain("sub", [*flipped, masks[0]], masks), a * (mask * 2 + 1), (-a.high, a.high))
    if plan.folds:
        return _result(b, folding.fold(b, plan, signed))
    return _result(b, division.add_modulus_if_negative(b, [term(signed)], plan.bound, plan.limbs))


def scale(b: KernelBuilder, plan: Plan, factor: int) -> None:
    """a times a small constant, in a field that folds."""
    a = _operand(b, plan, "a")
    if factor <= 3:
        return _result(b, folding.reduce_sum(b, plan, [term(a)] * factor))
    if single_pass.suits(b, plan, factor):
        return _result(b, single_pass.multiply_add(b, plan, a, factor))
    if b.costs.fused_multiply_add:
        return _result(b, folding.reduce_multiples(b, plan, [(a, factor)]))
    limbs = rows.by_blocks(b, a.limbs, b.constants(factor).limbs, b.choose("block", b.costs.blocks))
    return _result(b, folding.fold(b, plan, b.show("p", limbs, a * factor)))


def half(b: KernelBuilder, plan: Plan) -> None:
    _result(b, halving.half_of(b, plan, _operand(b, plan, "a")))


def freeze(b: KernelBuilder, plan: Plan) -> None:
    """The canonical value, below the modulus."""
    a = b.operand("a", plan.limbs, max(plan.bound, 1 << plan.modulus.bit_length()))
    _result(b, division.reduce_below(b, folding.fold_bits(b, plan, a) if plan.folds else a, plan.modulus, plan.limbs))
