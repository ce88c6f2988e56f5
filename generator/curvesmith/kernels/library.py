"""The kernels and tables that one bundle needs."""

import importlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from curvesmith.arithmetic.field import FieldKernels
from curvesmith.kernels.compiler import Kernel, KernelCompiler, interface_only
from curvesmith.kernels.printing import print_kernels, print_prototypes
from curvesmith.kernels.variants import VariantCatalog
from curvesmith.machine.backend import Backend
from curvesmith.machine.ir import Parameter
from curvesmith.machine.private import Call
from curvesmith.machine.variant import Table
from curvesmith.options import Options
from curvespec.bundle import Representation
from curvespec.kernels import KernelId


def backend_for(options: Options) -> Backend:
    """Each folder of `curvesmith.targets` has a module `backend` with a class `BACKEND`."""
    module = importlib.import_module(f"{options.target.package}.backend")
    backend: Backend = module.BACKEND(options)
    return backend


class Library:
    """The bundle gets each kernel that was asked for, with the kernels that it calls and the tables that they read.

    A sequence is a function in assembly that only calls kernels: a formula or an addition chain. Sequences go into the
    same file.
    """

    def __init__(self, options: Options, progress: Callable[[str], None] = lambda _: None) -> None:
        self.options, self.backend = options, backend_for(options)
        self.catalog = VariantCatalog(self.backend)
        self.compiler = KernelCompiler(self.catalog, progress)
        self.fields = self.catalog.fields
        self._needed: dict[str, KernelId] = {}  # by symbol
        self._sequences: dict[str, Kernel] = {}  # by symbol

    def field(self, name: str, modulus: int, compact: bool = False) -> FieldKernels:
        """The prime field `name`. Its representation is chosen when it is first asked for."""
        return self.fields.get(name) or self.compiler.choose_field(name, modulus, compact)

    def table(self, name: str, limbs: int) -> Table:
        """The table `name`, to fill. It is in the bundle only if a kernel reads it."""
        return self.catalog.table(name, limbs)

    def include(self, kernel: KernelId) -> str:
        """Add a kernel to the bundle, and return its symbol."""
        symbol = self.compiler.symbol(kernel)
        self._needed[symbol] = kernel
        return symbol

    @property
    def included(self) -> Collection[KernelId]:
        """The kernels that have been asked for."""
        return self._needed.values()

    def need(self, operation: str, *sizes: int, table: str = "") -> str:
        """`include`, in short, for a kernel on plain limbs: need("select", 8), or need("get", table="odd")."""
        return self.include(KernelId(operation, sizes, table=table))

    def add_sequence(
        self, symbol: str, field: str, signature: Sequence[Parameter], contract: str, calls: Sequence[Call]
    ) -> None:
        """Add a sequence over kernels that are already included. The caller declares it, after its types."""
        callees = [self._needed[call.symbol] for call in calls if call.symbol]
        variant = interface_only(signature, contract, declared=False)
        self._sequences[symbol] = self.compiler.sequence(field, variant, calls, callees)

    def vector_wipes(self) -> list[tuple[str, str]]:
        """(macro, symbol) pairs. C must call the symbol of the first macro that is defined, before `wipe_stack`.

        Only the C's own flags say which vector registers it may have used, and whether they may be touched at all.
        """
        return [(macro, self.need(operation)) for macro, operation in self.backend.vector_wipes.items()]

    def cycles(self, kernel: KernelId) -> int:
        return self.compiler.kernel(kernel).routine.cycles

    def added_bytes(self, kernel: KernelId) -> int:
        """The flash that a kernel would add to the bundle: none if it is included already."""
        return 0 if self.compiler.symbol(kernel) in self._needed else self.compiler.kernel(kernel).routine.size

    def named(self, symbol: str) -> Kernel:
        """The included kernel or sequence that has this symbol."""
        return self._sequences.get(symbol) or self.compiler.kernel(self._needed[symbol])

    def field_of(self, symbol: str) -> FieldKernels | None:
        """The prime field of the included kernel that has this symbol, if it has one."""
        return self.fields.get(self._needed[symbol].field) if symbol in self._needed else None

    @property
    def size(self) -> int:
        """The bytes of all kernels, sequences and tables."""
        return self.bytes_reached(self._closure())

    def bytes_reached(self, symbols: Collection[str]) -> int:
        """The bytes that a program links if it calls those of these functions that are kernels or sequences."""
        kernels = self._closure()
        reached = [symbol for symbol in kernels if symbol in symbols]
        for symbol in reached:  # the list grows as it is read
            reached += [each for each in {*map(self.compiler.symbol, kernels[symbol].callees)} if each not in reached]
        limbs = sum(len(each.entries) * each.limbs for each in self._tables_of({s: kernels[s] for s in reached}))
        sizes, bits = (kernels[symbol].routine.size for symbol in reached), self.options.target.limb_bits
        return limbs * bits // 8 + sum(size + -size % min(4, max(2, bits // 8)) for size in sizes)

    @property
    def representations(self) -> dict[str, Representation]:
        return {name: Representation(f.modulus, f.limbs, f.radix, f.bound) for name, f in self.fields.items()}

    @property
    def strategies(self) -> dict[str, str]:
        """The methods that were chosen, for the record."""
        methods = {op: self.compiler.kernel(KernelId(op, field="fe")).variant.method for op in ("mul", "sqr")}
        return {**methods, "reduce": self.fields["fe"].plan.reduction}

    def prototypes(self) -> str:
        """C declarations of the kernels that C may call."""
        return print_prototypes(self.options.prefix, self._closure())

    def files(self) -> dict[str, str]:
        """The kernels' file, by its name without the prefix."""
        kernels = self._closure()
        text = print_kernels(self.backend, self.fields.values(), kernels, self._tables_of(kernels))
        return {f"_kernels{self.backend.suffix}": text}

    def _closure(self) -> dict[str, Kernel]:
        """Every kernel and sequence of the bundle, by symbol, in the order of the file."""
        reached = list(self._needed.values())
        for kernel in reached:  # the list grows as it is read
            reached += [callee for callee in self.compiler.kernel(kernel).callees if callee not in reached]
        kernels = {self.compiler.symbol(kernel): self.compiler.kernel(kernel) for kernel in reached} | self._sequences
        places = {self.compiler.symbol(kernel): self._place(kernel) for kernel in reached}
        return {symbol: kernels[symbol] for symbol in sorted(kernels, key=lambda symbol: places.get(symbol, symbol))}

    def _place(self, kernel: KernelId) -> str:
        """The file is in the order of its symbols, but a product follows its squaring, which may need a short jump."""
        if kernel.operation == "mul":
            return self.compiler.symbol(replace(kernel, operation="sqr")) + "_"
        return self.compiler.symbol(kernel)

    def _tables_of(self, kernels: dict[str, Kernel]) -> list[Table]:
        names = {name for kernel in kernels.values() for name in kernel.tables}
        return [self.catalog.tables[name] for name in sorted(names)]
