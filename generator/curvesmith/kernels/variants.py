"""Which variants exist for a kernel, given a bundle's fields and tables."""

from collections.abc import Callable
from dataclasses import replace

from curvesmith.arithmetic import linear, logic, quadratic, safegcd, tight, two_products
from curvesmith.arithmetic.field import FieldKernels
from curvesmith.machine.backend import Backend
from curvesmith.machine.private import privately
from curvesmith.machine.variant import KernelVariant, Table
from curvesmith.options import Upgrade
from curvespec.kernels import TWO_PRODUCTS, Convention, KernelId, factors_of

# By operation: the upgrade without which a kernel is kept small. The others wait for Upgrade.DETAILS.
_ON_COORDINATES = dict.fromkeys(("add", "sub", "half", "scale", "select", "cswap", "negate_if"), Upgrade.SUMS)
_ON_LIMBS = dict.fromkeys(("scan", "pick"), Upgrade.SCANS)
_ON_LIMBS |= dict.fromkeys(("add", "sub", "less", "divsteps", "combine", "shift", "divide"), Upgrade.LIMBS)


class VariantCatalog:
    """`fields` has the prime fields, fe and sc. Kernels of Fp² are written from those of fe."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.fields: dict[str, FieldKernels] = {}
        self.tables: dict[str, Table] = {}

    def table(self, name: str, limbs: int) -> Table:
        """The table of this name, which is empty when first asked for."""
        return self.tables.setdefault(name, Table(f"{self.backend.options.prefix}_table_{name}", limbs))

    def variants(self, kernel: KernelId, cheapest: Callable[[KernelId], KernelVariant]) -> list[KernelVariant]:
        """A private or tight kernel has one variant, which is derived from the `cheapest` of the plain kernel."""
        if kernel.convention is not Convention.PLATFORM:
            return [privately(cheapest(replace(kernel, convention=Convention.PLATFORM)), kernel.convention)]
        if kernel.tight:
            plain = cheapest(replace(kernel, tight=False))
            return [tight.variant(self.fields[kernel.field], kernel.operation, plain)]
        return self.sized(kernel, self._plain(kernel))

    def sized(self, kernel: KernelId, variants: list[KernelVariant]) -> list[KernelVariant]:
        """The variants, marked as small unless the options spend flash on this kernel."""
        if kernel.field in ("", "sc") or kernel.operation == "divide":
            is_shared = kernel.field != "sc" or kernel.operation == "divide"
            upgrades = [_ON_LIMBS.get(kernel.operation, Upgrade.DETAILS) if is_shared else Upgrade.DETAILS]
        elif kernel.operation in ("mul", "sqr"):
            upgrades = [Upgrade.PRODUCT, Upgrade.HALF_PRODUCT]
        else:
            upgrades = [_ON_COORDINATES.get("add" if kernel.is_combination else kernel.operation, Upgrade.DETAILS)]
        return [replace(each, small=not any(map(self.backend.options.has, upgrades))) for each in variants]

    def _plain(self, kernel: KernelId) -> list[KernelVariant]:
        if kernel.vartime:
            return [_for_public_operands(each) for each in self._in_prime_field(kernel)]
        if kernel.field == "fe2":
            return quadratic.variants(self.fields["fe"], kernel.sized_operation)
        if kernel.field:
            return self._in_prime_field(kernel)
        if kernel.operation == "get":
            return [logic.get(self.tables[kernel.table])]
        if kernel.operation == "pick":
            return [logic.pick(self.tables[kernel.table], kernel.sizes[0], self.backend.options.has("details"))]
        if kernel.operation == "scan":  # points over Fp² are longer, and there the fused kernels have spent the flash
            count, size = kernel.sizes
            return [logic.scan(count, size, self.backend.options.has("details") and size <= 4 * self.limbs("fe"))]
        if kernel.operation == "select":  # point sums and ladders choose between points at every step
            options = self.backend.options
            return [
                logic.select(kernel.sizes[0], is_rare="group" not in options.ops and options.scalar_mul != "ladder")
            ]
        on_limbs = logic.PLAIN | safegcd.PLAIN | self.backend.variants
        return [on_limbs[kernel.operation](*kernel.sizes)]

    def _in_prime_field(self, kernel: KernelId) -> list[KernelVariant]:
        field, operation = self.fields[kernel.field], kernel.operation
        if operation == "divide":
            return [safegcd.divide(field.modulus, self.tables[gcd_table(field.name)], *kernel.sizes)]
        if operation in TWO_PRODUCTS:
            return [two_products.variant(field, operation)]
        if kernel.is_combination and (factors := factors_of(operation)):
            return [linear.variant(field, factors)]
        return field.variants(operation, *kernel.sizes)

    def offers(self, operation: str, field: str = "") -> bool:
        """Whether there is a kernel for an operation that C could also put together from other kernels."""
        if field == "fe2":
            return quadratic.fuses(self.fields["fe"].plan, self.backend, operation)
        return not field and operation in self.backend.variants

    def limbs(self, field: str) -> int:
        """The size of one element."""
        return 2 * self.fields["fe"].limbs if field == "fe2" else self.fields[field].limbs

    def private_convention(self, field: str) -> Convention:
        """How formulas in assembly call this field's kernels. PLATFORM means that the formulas are written in C."""
        if field == "fe2":
            fused = self.offers("mul", field)
            return self.backend.convention(self.limbs(field), looped=False) if fused else Convention.PLATFORM
        plan = self.fields[field].plan
        return Convention.PLATFORM if plan.compact else self.backend.convention(plan.limbs, plan.has_loops)

    def has_tight_kernels(self, field: str) -> bool:
        """Whether a field has products whose results are below the tight bound, and sums that rely on that."""
        return self.backend.tight_products and field in self.fields and tight.suits(self.fields[field].plan)

    def has_two_products(self, field: str) -> bool:
        """Whether a field has kernels for a*b - c*d."""
        wanted = self.backend.shares_reductions and self.backend.options.has("fusion")
        return wanted and field in self.fields and two_products.suits(self.fields[field].plan)

    def has_vartime_kernel(self, kernel: KernelId) -> bool:
        """Whether this kernel has a twin that is faster, but only for public operands."""
        field = self.fields.get(kernel.field)
        is_product = kernel.operation in ("mul", "sqr") and field is not None and not field.squares_by_product
        return self.backend.has_vartime_products and is_product and self.backend.options.has("details")

    def squares_by_product(self, kernel: KernelId) -> bool:
        """Whether this is a squaring that only jumps to the product kernel, to save flash."""
        field = self.fields.get(kernel.field)
        return field is not None and kernel == KernelId("sqr", field=field.name) and field.squares_by_product


def _for_public_operands(variant: KernelVariant) -> KernelVariant:
    contract = f"{variant.contract} Its time depends on its operands, which must be public."
    return replace(variant, contract=contract, key=f"{variant.key} vartime", vartime=True)


def gcd_table(field: str) -> str:
    """The name of the table of constants for a field's inversion by division steps."""
    return f"{field}_gcd"
