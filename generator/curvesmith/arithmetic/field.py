"""A field as the C layers see it, and the ways to write each of its kernels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from curvesmith.arithmetic import logic, looped, looped_folding, orders, shape, unrolled
from curvesmith.arithmetic.products import MULTIPLICATIONS, SQUARINGS
from curvesmith.arithmetic.shape import Plan
from curvesmith.errors import UsageError
from curvesmith.machine.backend import Backend
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.variant import KernelVariant, Table, parameters
from curvesmith.options import Options

_SIGNS = {"add": {"a": 1, "b": 1}, "sub": {"a": 1, "b": -1}, "neg": {"a": -1}}
_RESULTS = {"mul": "a*b/R", "sqr": "a*a/R", "add": "a + b", "sub": "a - b", "neg": "-a", "half": "a/2"}
_TRY_EVERYTHING = 1100  # limb products; for larger fields only the likely methods are costed
_MOST_FOLD_LIMBS = 5  # limbs of a fold constant that a loop can keep in registers
_LONG = 24  # limbs from which an operation that is seldom called is not worth unrolling
_MOST_UNROLLED = 40_000  # bytes for one product, where the part's flash does not say less


@dataclass(frozen=True)
class FieldKernels:
    """x is stored as any value below `bound` that is congruent to x*radix. The product of a and b is a*b/radix."""

    name: str
    plan: Plan
    options: Options
    constant_table: Callable[[str, int], Table]  # by a name and the one entry

    @property
    def modulus(self) -> int:
        return self.plan.modulus

    @property
    def limbs(self) -> int:
        return self.plan.limbs

    @property
    def radix(self) -> int:
        return self.plan.radix

    @property
    def bound(self) -> int:
        return self.plan.bound

    def encode(self, value: int) -> int:
        """The canonical stored form."""
        return value * self.radix % self.modulus

    def scales(self, factor: int) -> bool:
        """Whether a kernel for this small constant exists and beats a product."""
        short = 2 * factor.bit_length() <= self.modulus.bit_length() and factor < 1 << 32
        return self.plan.folds and not self.plan.looped and factor >= 2 and short

    @property
    def negates_by_mask(self) -> bool:
        """Whether a conditional negation is one kernel, which is faster than a negation and a choice."""
        suits = self.name == "fe" and self.plan.fused_multiply_add and not self.plan.looped and self.limbs < _LONG
        return suits and self.options.has("fusion")

    @property
    def squares_by_product(self) -> bool:
        return self.plan.looped or self.plan.no_room_to_square or (self.name == "fe" and self.options.sqr == "mul")

    def variants(self, operation: str, *numbers: int) -> list[KernelVariant]:
        """The candidates for one kernel."""
        plan, kind = self.plan, f"P_{self.name}"
        if operation in ("select", "cswap"):
            return [logic.PLAIN[operation](plan.limbs, kind, "unsigned")]
        if operation == "negate_if":
            signature = parameters(f"{kind} *r, const {kind} *a, P_limb bit")
            contract = f"r = -a if bit is 1, and a if it is 0, as {kind} elements. r may be a."
            return [KernelVariant(signature, contract, partial(unrolled.negate_if, plan=plan))]
        binary = operation in ("mul", "add", "sub")
        signature = parameters(f"{kind} *r, const {kind} *a" + (f", const {kind} *b" if binary else ""))
        if operation == "freeze":
            contract = f"r = a mod the modulus, for any {kind} or any number with no more bits than the modulus."
        else:
            result = f"{numbers[0]}*a" if operation == "scale" else _RESULTS[operation]
            contract = f"r = {result}, as {kind} elements. r may be an operand."
        key = " ".join(map(str, (shape_key(plan), operation, *numbers)))
        return [
            KernelVariant(signature, contract, write, f"{key} {method}".strip(), method.partition(" ")[0])
            for method, write in self._writers(operation, *numbers).items()
        ]

    def _writers(self, operation: str, *numbers: int) -> dict[str, Callable[[KernelBuilder], None]]:
        plan = self.plan
        rare = operation in ("neg", "freeze") or any(factor >> plan.bits for factor in numbers[:1])
        seldom = rare and plan.limbs >= _LONG
        is_short = operation not in ("mul", "sqr") and not self.options.has("details" if rare else "sums")
        loops = self._looped_writer(operation, *numbers) if plan.looped or seldom or is_short else None
        if loops and operation in ("mul", "sqr"):
            return {"operand-scanning": loops}
        if operation in plan.half_unrolled:
            write = partial(unrolled.multiply, plan=plan, method="karatsuba-loop", square=operation == "sqr")
            return {"karatsuba looped": write}
        if operation in ("mul", "sqr"):
            return {
                variant: partial(unrolled.multiply, plan=plan, method=variant, square=operation == "sqr")
                for method in self._methods(operation)
                for variant in (orders.variants(method) if plan.fused_multiply_add else [method])
            }
        writers = {"looped": loops} if loops else {}
        quick_sum = operation == "add" and plan.fused_multiply_add and self.limbs < _LONG
        is_brief = operation == "half" or (quick_sum and self.options.has("details"))
        if (plan.compact and not is_brief) or (seldom and loops):
            return writers
        if operation in _SIGNS:
            return writers | {"": partial(unrolled.combine, plan=plan, signs=_SIGNS[operation])}
        if operation == "scale":
            return writers | {"": partial(unrolled.scale, plan=plan, factor=numbers[0])}
        return writers | {"": partial(unrolled.half if operation == "half" else unrolled.freeze, plan=plan)}

    def _looped_writer(self, operation: str, *numbers: int) -> Callable[[KernelBuilder], None] | None:
        """The kernel as loops alone, where the plan allows it."""
        plan = self.plan

        def with_table(write: Callable[..., None], **more: object) -> Callable[[KernelBuilder], None]:
            return lambda b: write(b, plan, self.constant_table("modulus", plan.modulus).pointer(), **more)

        nearly_full = plan.folds and plan.capacity < 2 * plan.modulus
        if operation == "half":
            return lambda b: looped.half(b, plan, self.constant_table("one_half", (plan.modulus + 1) // 2).pointer())
        if operation == "freeze":
            if plan.compact or nearly_full:
                return with_table(looped.freeze, bound=1 << plan.modulus.bit_length())
            return partial(looped_folding.freeze, plan=plan) if looped_folding.is_short(plan) else None
        if operation in _SIGNS:
            if looped_folding.is_short(plan):
                return partial(looped_folding.combine, plan=plan, signs=_SIGNS[operation])
            combine = looped_folding.combine_by_modulus if nearly_full else looped.combine
            return with_table(combine, signs=_SIGNS[operation]) if plan.compact or nearly_full else None
        if operation == "scale":
            return (
                partial(looped_folding.scale, plan=plan, factor=numbers[0])
                if looped_folding.is_short(plan, *numbers)
                else None
            )
        if plan.compact:
            return with_table(looped.multiply)
        few = plan.reduction == "pseudo-mersenne" and plan.fold_constant >> plan.bits * _MOST_FOLD_LIMBS == 0
        return (
            partial(looped_folding.multiply, plan=plan)
            if few and looped_folding.is_short(plan, plan.fold_constant)
            else None
        )

    def _methods(self, operation: str) -> tuple[str, ...]:
        asked = self.options.mul if operation == "mul" else self.options.sqr
        if self.plan.looped:
            return ("operand-scanning",)
        if asked != "auto":
            return (asked,)
        methods = MULTIPLICATIONS if operation == "mul" else SQUARINGS[:-1]
        return methods if self.limbs**2 <= _TRY_EVERYTHING else methods[:1]


def shape_key(plan: Plan) -> str:
    """The start of a key in specs/schedules. Moduli of one shape share their schedules."""
    digits = shape.small_digits(plan.fold_constant, plan.bits)
    form = ",".join(f"{at}:{digit}" for at, digit in digits.items()) if digits else ""
    if not digits and plan.folds:
        form = f"{-(-plan.fold_constant.bit_length() // plan.bits)}-limb"
    return " ".join(part for part in (plan.reduction, "looped" if plan.looped else "", str(plan.limbs), form) if part)


def plans(modulus: int, backend: Backend, compact: bool) -> list[Plan]:
    """The representations that are worth comparing by cost."""
    options, bits = backend.options, backend.target.limb_bits
    fused = backend.builder((), Choices()).costs.fused_multiply_add
    if compact:
        return [Plan(modulus, bits, "montgomery", looped=True, compact=True, fused_multiply_add=fused)]
    possible = shape.reductions(modulus, bits)
    if options.reduce not in ("auto", *possible):
        raise UsageError(
            f"--reduce {options.reduce} does not suit this prime ({shape.describe(modulus)}) with {bits}-bit limbs",
            f"use one of: auto, {', '.join(possible)}",
        )
    names = possible if options.reduce == "auto" else [options.reduce]
    products = Plan(modulus, bits, names[0]).limbs ** 2
    if options.reduce == "auto":
        names = names[:-1] if products <= _TRY_EVERYTHING // 4 or len(names) == 2 else names[:-2]
    flash = None if options.opt == "fit" else backend.target.flash  # --opt fit judges that for itself
    room = (flash or 1 << 20) // (2 if {"sign", "verify"}.isdisjoint(options.ops) else 3)
    forced = options.mul != "auto" or options.sqr not in ("auto", "mul")
    unrolls, squares = (options.has(each) or options.has(f"half-{each}") for each in ("product", "square"))
    kernels = {"mul": "product", "sqr": "square"}
    half_unrolled = tuple(name for name, each in kernels.items() if options.has(f"half-{each}") > options.has(each))
    result = []
    for name in names:
        with_reduction = 1 if Plan(modulus, bits, name).folds else 3 if name == "barrett" else 2
        size = products * backend.product_bytes * with_reduction
        short = not forced and (not unrolls or size > min(room, _MOST_UNROLLED))
        halves = () if short or forced else half_unrolled
        plan = Plan(modulus, bits, name, looped=short, half_unrolled=halves, fused_multiply_add=fused)
        crowded = options.sqr == "auto" and (3 * size > 2 * room or (options.opt == "fit" and not squares))
        result.append(
            replace(
                plan, compact=short and name == "montgomery" and not plan.montgomery_folds, no_room_to_square=crowded
            )
        )
    return result
