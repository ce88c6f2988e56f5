"""What prime fields and Fp² share: functions that are emitted on demand, and stored constants."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from curvesmith.source.builder import BundleBuilder
from curvespec.kernels import Convention, KernelId, factors_of
from curvespec.spec import Value

_THUNKED = ("mul", "sqr", "add", "sub")  # the operations that C may reach through a thunk


@dataclass(frozen=True)
class Helper:
    """An operation that is written in C, by a template of templates/field/."""

    template: str
    calls: tuple[str, ...] = ()  # the operations that it calls, from which its cost is estimated
    source: str = "_field.c"
    name: str = ""  # the end of its symbol, if that is not the operation's name


def scale_factor(factors: Sequence[Fraction]) -> int | None:
    """k, if the linear combination with these factors is k*a for a whole k above 1."""
    return int(factors[0]) if len(factors) == 1 and factors[0].denominator == 1 and factors[0] > 1 else None


class Field(ABC):
    """A field as C sees it. Each operation is a kernel or a helper.

    Calling the field with an operation, as in F("mul"), adds its function to the bundle and gives the symbol.
    """

    def __init__(self, bundle: BundleBuilder, name: str, modulus: int, limbs: int, length: int) -> None:
        self.bundle, self.name, self.modulus, self.limbs = bundle, name, modulus, limbs
        self.type = f"{bundle.options.prefix}_{name}"
        self.limb_bits = bundle.options.target.limb_bits
        self.bytes = length  # of an element's encoding
        self.size = limbs * self.limb_bits // 8  # of an element in memory
        self._symbols: dict[str, str] = {}
        self._constants: dict[int, int] = {}  # the index of each in the table

    def __call__(self, operation: str) -> str:
        if operation not in self._symbols:
            self._symbols[operation] = self._emit(operation)
        return self._symbols[operation]

    def export(self, operation: str) -> None:
        """Add a function of the public API. It has the plain name, even where the bundle's own C calls a thunk."""
        if operation in _THUNKED and self.uses_thunks:
            self.bundle.kernels.include(KernelId(operation, field=self.name))
        else:
            self(operation)

    def kernel(self, operation: str, convention: Convention = Convention.PLATFORM, tight: bool = False) -> KernelId:
        """The kernel that serves an operation, for a caller with this convention."""
        if factor := scale_factor(factors_of(operation) or ()):
            return KernelId("scale", (factor,), self.name, convention)
        if convention is Convention.PLATFORM and not tight and operation in _THUNKED and self.uses_thunks:
            convention = Convention.THUNK
        return KernelId(operation, field=self.name, convention=convention, tight=tight)

    def is_kernel(self, operation: str) -> bool:
        """Whether an operation is a kernel. Only kernels also come under the private convention."""
        return self._helper(operation) is None

    def cycles(self, operation: str) -> int:
        """The cycles of a call from C. They are exact for a kernel; for a helper they are the sum of its calls."""
        if helper := self._helper(operation):
            return sum(self._prime_field.cycles(call) for call in helper.calls)
        return self.bundle.kernels.cycles(self.kernel(operation))

    def constant(self, stored: int) -> tuple[str, int]:
        """The symbol of the kernel, and the index to pass it, that fetch these limbs from flash."""
        table = f"{self.name}_constants"
        if stored not in self._constants:
            self._constants[stored] = self.bundle.kernels.table(table, self.limbs).add(stored)
        return self.bundle.kernels.need("get", table=table), self._constants[stored]

    def load(self, target: str, value: Value) -> str:
        """A C statement that sets the element at `target` to a constant."""
        return self.load_raw(target, self.encode(value))

    def load_raw(self, target: str, stored: int) -> str:
        """A C statement that sets the limbs at `target` to a plain integer."""
        getter, index = self.constant(stored)
        return f"{getter}({target}, {index});"

    @cached_property
    def square_operation(self) -> str:
        """How to square: "sqr", or "mul" where a squaring kernel would be no faster and would only take flash."""
        return "sqr" if self.cycles("sqr") < self.cycles("mul") else "mul"

    @property
    def negates_by_mask(self) -> bool:
        """Whether it has the kernel `negate_if`."""
        return False

    def scales(self, factor: int) -> bool:
        """Whether a kernel multiplies by this small constant faster than a product does."""
        return False

    @cached_property
    def private_convention(self) -> Convention:
        """How formulas in assembly call the kernels. PLATFORM means that the formulas are written in C."""
        return self.bundle.kernels.catalog.private_convention(self.name)

    @cached_property
    def uses_thunks(self) -> bool:
        """Whether C calls the formulas' private kernels through thunks, so that a program links one copy of each."""
        spec, options = self.bundle.spec, self.bundle.options
        has_coordinates = self.name == ("fe2" if spec.extension else "fe")
        has_formulas = bool(spec.curve and options.ops - {"field", "hash", "kdf", "scalar", "selftest"})
        return self.private_convention is not Convention.PLATFORM and has_coordinates and has_formulas

    @abstractmethod
    def combines(self, factors: Sequence[Fraction]) -> bool:
        """Whether there is a kernel for the linear combination with these factors."""

    @abstractmethod
    def encode(self, value: Value) -> int:
        """The limbs that represent a constant, as one number."""

    @abstractmethod
    def _helper(self, operation: str) -> Helper | None:
        """The operation's helper, if it has one."""

    @property
    def _prime_field(self) -> "Field":
        """The field whose operations the helpers call."""
        return self

    def _emit(self, operation: str) -> str:
        helper = self._helper(operation)
        if helper is None:
            return self.bundle.kernels.include(self.kernel(operation))
        symbol = f"{self.type}_{helper.name or operation}"
        text = self.bundle.render(f"field/{helper.template}.c.j2", F=self, operation=operation, symbol=symbol)
        self.bundle.define(helper.source, text)
        return symbol
