"""A difference of two products, a*b - c*d or a*b - c*c, as one kernel with one reduction."""

from functools import partial

from curvesmith.arithmetic import division
from curvesmith.arithmetic.field import FieldKernels, shape_key
from curvesmith.arithmetic.products import product
from curvesmith.arithmetic.shape import Plan
from curvesmith.arithmetic.sums import term
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.variant import KernelVariant, parameters
from curvespec.kernels import TWO_PRODUCTS

_MOST_LIMBS = 6  # beyond this, spilling the first product costs what the reduction would


def suits(plan: Plan) -> bool:
    """Montgomery's reduction is the one that costs enough to be worth sharing."""
    return plan.reduction == "montgomery" and not (plan.folds or plan.has_loops) and plan.limbs <= _MOST_LIMBS


def variant(field: FieldKernels, operation: str) -> KernelVariant:
    kind, factors = f"P_{field.name}", TWO_PRODUCTS[operation]
    signature = parameters(f"{kind} *r" + "".join(f", const {kind} *{name}" for name in sorted({*factors})))
    contract = "r = ({}*{} - {}*{})/R".format(*factors) + f", as {kind} elements. r may be an operand."
    return KernelVariant(
        signature, contract, partial(_write, field.plan, factors), f"{shape_key(field.plan)} {operation}"
    )


def _write(plan: Plan, factors: str, b: KernelBuilder) -> None:
    operands = {name: b.operand(name, plan.limbs, plan.bound) for name in sorted({*factors})}
    x, y, u, v = (operands[name] for name in factors)
    b.begin("second", "The product that is subtracted")
    second = product(b, u, v, "sliding-block-doubling" if u is v else "operand-scanning", "Second")
    b.begin("first", "The other product, and their difference, plus R times the modulus if that is negative")
    terms = [term(product(b, x, y, "operand-scanning", "First")), term(second, sign=-1)]
    whole = division.add_modulus_if_negative(b, terms, plan.modulus * plan.radix, 2 * plan.limbs)
    b.write(b.pointer("r"), division.montgomery(b, plan, whole).limbs)
