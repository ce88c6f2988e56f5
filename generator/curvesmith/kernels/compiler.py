"""Compiles kernels on demand, each in its cheapest variant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from curvesmith.arithmetic.field import FieldKernels, plans
from curvesmith.errors import UsageError
from curvesmith.kernels import schedules
from curvesmith.kernels.compiled import compiled
from curvesmith.kernels.variants import VariantCatalog
from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.ir import Parameter, Unschedulable
from curvesmith.machine.private import Call
from curvesmith.machine.variant import KernelVariant, Table
from curvespec.kernels import Convention, KernelId, arity

_WIPE_REGISTERS = KernelId("wipe_registers")
_WIPE_CONTRACTS = {
    "wipe_stack": "Zeroes at least {} bytes below the caller's frame, and clears the scratch registers and flags.",
    "wipe_registers": "Clears the scratch registers and flags.",
    "wipe_fpu": "Zeroes s0 to s15. Only for a core with an FPU.",
    "wipe_neon": "Zeroes the NEON registers that a callee may overwrite whole. Only for a core with NEON.",
    "wipe_sse": "Zeroes xmm0 to xmm15.",
    "wipe_avx": "Zeroes ymm0 to ymm15. Only for a CPU with AVX.",
    "wipe_avx512": "Zeroes zmm0 to zmm31 and k0 to k7. Only for a CPU with AVX-512.",
}


@dataclass(frozen=True)
class Kernel:
    """A compiled variant, with the kernels that its code calls and the names of the tables that it reads."""

    variant: KernelVariant
    routine: Routine
    returns: bool = False
    callees: tuple[KernelId, ...] = ()
    tables: tuple[str, ...] = ()


def write(backend: Backend, variant: KernelVariant, choose: Choices) -> KernelBuilder:
    """The variant's operations under these answers, ready to compile."""
    builder = (backend.vartime_builder if variant.vartime else backend.builder)(variant.parameters, choose)
    if variant.small:
        builder.shrink()
    variant.write(builder)
    builder.lower_carries()
    return builder


def interface_only(parameters: Sequence[Parameter], contract: str, declared: bool) -> KernelVariant:
    """The variant of a routine that the back end writes itself, not from the kernel language."""
    return KernelVariant(parameters, contract, lambda _: None, declared=declared)


class KernelCompiler:
    """Compiling a kernel, to learn its cost, does not add it to the bundle."""

    def __init__(self, catalog: VariantCatalog, progress: Callable[[str], None]) -> None:
        self.catalog, self.backend, self._progress = catalog, catalog.backend, progress
        self._kernels: dict[KernelId, Kernel] = {}
        self._built: dict[str, Kernel] = {}

    def symbol(self, kernel: KernelId) -> str:
        return f"{self.backend.options.prefix}_{kernel}"

    def choose_field(self, name: str, modulus: int, compact: bool) -> FieldKernels:
        """Add a prime field to the catalog, in the representation whose product is cheapest."""
        fields, table = self.catalog.fields, partial(self._constant_table, name)
        representations = plans(modulus, self.backend, compact)
        candidates = [FieldKernels(name, plan, self.backend.options, table) for plan in representations]
        fields[name] = candidates[0]  # while the candidates are compiled, this gives their tables a size
        if len(candidates) > 1:
            fields[name] = min(candidates, key=self._product_cost)
        return fields[name]

    def _product_cost(self, field: FieldKernels) -> int:
        """Only the two likeliest methods are compiled. The others count if a stored schedule gives their cost."""
        variants = self.catalog.sized(KernelId("mul", field=field.name), field.variants("mul"))
        return min(self.cost(each) for each in variants if each in variants[:2] or self.stored(each))

    def _constant_table(self, field: str, name: str, value: int) -> Table:
        table = self.catalog.table(f"{field}_{name}", self.catalog.limbs(field))
        table.entries[:] = [value]
        return table

    def variants(self, kernel: KernelId) -> list[KernelVariant]:
        return self.catalog.variants(kernel, self.cheapest)

    def cheapest(self, kernel: KernelId) -> KernelVariant:
        variants = self.variants(kernel)
        if len(variants) == 1 or self.catalog.squares_by_product(kernel):
            return variants[0]
        return min(variants, key=self.cost)

    def cost(self, variant: KernelVariant) -> int:
        """What `auto` minimises. A variant is compiled to find it, unless its stored schedule says."""
        stored = self.stored(variant)
        return stored.cycles if stored else self.backend.cost(self._build(variant).routine, variant.small)

    def kernel(self, kernel: KernelId) -> Kernel:
        if kernel not in self._kernels:
            self._progress(f"scheduling {kernel}")
            self._kernels[kernel] = self._compile(kernel)
        return self._kernels[kernel]

    def sequence(
        self, field: str, variant: KernelVariant, calls: Sequence[Call], callees: Sequence[KernelId]
    ) -> Kernel:
        """A function in assembly that makes these calls. `callees` has the kernel of each call that is no copy."""
        names = [parameter.name for parameter in variant.parameters]
        own = self.backend.sequence(names, calls, self.catalog.limbs(field), self.catalog.private_convention(field))
        routines = [self.kernel(callee).routine for callee in callees]
        repeats = [call.times for call in calls if call.symbol]
        cycles = own.cycles + sum(times * routine.cycles for times, routine in zip(repeats, routines, strict=True))
        stack = own.stack + max((routine.stack for routine in routines), default=0)
        return Kernel(variant, replace(own, cycles=cycles, stack=stack), callees=tuple(callees))

    def _compile(self, kernel: KernelId) -> Kernel:
        if kernel.convention is Convention.THUNK:
            return self._thunk(kernel)
        if kernel.operation in self.backend.wipes:
            return self._wipe(kernel)
        if self.catalog.squares_by_product(kernel):
            return self._square_by_product(kernel)
        return self._build(self.cheapest(kernel))

    def _thunk(self, kernel: KernelId) -> Kernel:
        private = replace(kernel, convention=self.catalog.private_convention(kernel.field))
        call = Call(self.symbol(private), ("r", 0), [(name, 0) for name in "ab"[: arity(kernel.operation)]])
        plain = self.cheapest(replace(kernel, convention=Convention.PLATFORM))
        return self.sequence(kernel.field, plain, [call], [private])

    def _wipe(self, kernel: KernelId) -> Kernel:
        """Where the back end has wipe_registers, every size of wipe_stack ends by jumping to it. C never calls it."""
        wipes, operation = self.backend.wipes, kernel.operation
        jumps = operation == "wipe_stack" and _WIPE_REGISTERS.operation in wipes
        contract = _WIPE_CONTRACTS[operation].format(*kernel.sizes)
        variant = interface_only([], contract, declared=kernel != _WIPE_REGISTERS)
        return Kernel(variant, wipes[operation](*kernel.sizes), callees=(_WIPE_REGISTERS,) if jumps else ())

    def _square_by_product(self, square: KernelId) -> Kernel:
        product = replace(square, operation="mul")
        body, entry = self.kernel(product).routine, self.backend.square_by(self.symbol(product))
        lines = [f"    //@ log b a[0:{self.catalog.limbs(square.field)}]", *entry.lines]
        routine = Routine(lines, entry.cycles + body.cycles, entry.size, entry.stack + body.stack)
        return Kernel(replace(self.cheapest(square), method="mul"), routine, callees=(product,))

    def schedule_file(self, variant: KernelVariant) -> str:
        """The name of the file of stored schedules that applies."""
        return self.backend.schedule_name + ("-size" if variant.small else "")

    def stored(self, variant: KernelVariant) -> schedules.Schedule | None:
        return schedules.load(self.schedule_file(variant)).get(variant.key)

    def _build(self, variant: KernelVariant) -> Kernel:
        identity = f"{variant.key} {variant.contract} {variant.parameters}"
        if identity not in self._built:
            stored = self.stored(variant) or self.stored(replace(variant, key=variant.like))
            builder = write(self.backend, variant, Choices(stored.answers if stored else None))
            try:
                routine = compiled(self.backend, builder)
            except Unschedulable as error:
                fix = "try without --reserve, or with other strategies"
                raise UsageError(f"cannot schedule the kernel for: {variant.contract} ({error})", fix) from None
            read = {op.arg.pointer.name for op in builder.ops if op.name == "bind"}
            tables = tuple(name for name, table in self.catalog.tables.items() if table.symbol in read)
            self._built[identity] = Kernel(variant, routine, builder.returns, tables=tables)
        return self._built[identity]
