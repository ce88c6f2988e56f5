"""The integers modulo a prime: the field of the coordinates, or that of the scalars."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

from curvesmith.arithmetic import linear
from curvesmith.field.base import Field, Helper, scale_factor
from curvesmith.field.power import POWERS_SOURCE, Power, UnaryFunction, choose_inverse
from curvesmith.source.builder import BundleBuilder
from curvespec.kernels import Convention, KernelId, factors_of
from curvespec.spec import Value

_SMALL_FLASH = 1 << 16
_BASIC_FACTORS = [factors_of(operation) for operation in ("add", "sub", "neg", "half")]  # always kernels
_HELPERS = {
    "chain_step": Helper("chain_step", source=POWERS_SOURCE),
    "cneg": Helper("cneg", ("neg", "select")),
    "is_zero": Helper("is_zero", ("freeze",)),
    "equal": Helper("equal", ("sub", "is_zero")),
    "parity": Helper("parity", ("from_montgomery",)),
    "in_range": Helper("in_range", ("freeze",)),
    "to_montgomery": Helper("to_montgomery", ("freeze", "mul")),
    "from_montgomery": Helper("from_montgomery", ("mul", "freeze")),
    "from_be": Helper("from_bytes", ("in_range", "to_montgomery")),
    "from_le": Helper("from_bytes", ("in_range", "to_montgomery")),
    "to_be": Helper("to_bytes", ("from_montgomery",)),
    "to_le": Helper("to_bytes", ("from_montgomery",)),
    "reduce_be": Helper("reduce", ("add", "mul", "add", "to_montgomery")),
    "reduce_le": Helper("reduce", ("add", "mul", "add", "to_montgomery")),
}


class PrimeField(Field):
    """`bytes_routine` gives the symbols of the functions that convert between bytes and limbs."""

    def __init__(
        self,
        bundle: BundleBuilder,
        name: str,
        modulus: int,
        bytes_routine: Callable[[str], str],
        *,
        compact: bool = False,
    ) -> None:
        self._kernels = bundle.kernels.field(name, modulus, compact=compact)
        self.radix: int = self._kernels.radix
        self.bound: int = self._kernels.bound
        self.bits = modulus.bit_length()
        self.bytes_routine = bytes_routine
        self.two_adicity = ((modulus - 1) & (1 - modulus)).bit_length() - 1
        super().__init__(bundle, name, modulus, self._kernels.limbs, (self.bits + 7) // 8)

    def encode(self, value: Value) -> int:
        assert isinstance(value, int)
        return self._kernels.encode(value % self.modulus)

    @property
    def negates_by_mask(self) -> bool:
        return self._kernels.negates_by_mask

    def scales(self, factor: int) -> bool:
        return self._kernels.scales(factor)

    def combines(self, factors: Sequence[Fraction]) -> bool:
        if tuple(factors) in _BASIC_FACTORS:
            return True
        if factor := scale_factor(factors):
            return self.scales(factor)
        # A scaling takes the place of a kernel for that factor alone.
        is_scaling = max(factors, default=0) > linear.MOST_COPIES
        return (is_scaling or self.bundle.options.has("fusion")) and linear.exists(self._kernels.plan, factors)

    def kernel(self, operation: str, convention: Convention = Convention.PLATFORM, tight: bool = False) -> KernelId:
        if operation in ("select", "cswap") and self.name != "fe":  # only fe's are public, and need names of their own
            return KernelId(operation, (self.limbs,))
        return super().kernel(operation, convention, tight)

    def is_kernel(self, operation: str) -> bool:
        return operation not in ("inv", "inv_vartime", "root") and super().is_kernel(operation)

    def cycles(self, operation: str) -> int:
        function = self._function(operation)
        return function.cycles if function else super().cycles(operation)

    @cached_property
    def root_of_unity(self) -> int:
        """An element of order 2^two_adicity."""
        nonsquare = next(x for x in range(2, self.modulus) if pow(x, self.modulus // 2, self.modulus) != 1)
        return pow(nonsquare, self.modulus >> self.two_adicity, self.modulus)

    @cached_property
    def _inverses(self) -> tuple[UnaryFunction, UnaryFunction]:
        return choose_inverse(self)

    @cached_property
    def _root(self) -> Power:
        meaning = f"a^((t - 1)/2), where p - 1 = 2^{self.two_adicity} * t: the start of every square root"
        return Power(self, "root", self.modulus >> self.two_adicity + 1, meaning)

    @property
    def saves_flash(self) -> bool:
        """Whether to invert with the least code: on a small part under Fp², where inversions are rare."""
        flash = self.bundle.options.target.flash
        return self.bundle.spec.extension and flash is not None and flash <= _SMALL_FLASH

    @cached_property
    def square_operation(self) -> str:
        return "mul" if self.saves_flash or self._kernels.squares_by_product else super().square_operation

    def _function(self, operation: str) -> UnaryFunction | None:
        """The inversions and the power for square roots, whose method depends on the modulus."""
        if operation in ("inv", "inv_vartime"):
            constant_time, variable_time = self._inverses
            return constant_time if operation == "inv" else variable_time
        return self._root if operation == "root" else None

    def _helper(self, operation: str) -> Helper | None:
        if operation in ("sqrt", "sqrt_ratio"):
            calls = ("root", "mul", "mul", "mul", "equal")
            return Helper("sqrt", calls, name="any_sqrt" if operation == "sqrt" else operation)
        return _HELPERS.get(operation)

    def _emit(self, operation: str) -> str:
        function = self._function(operation)
        return function.symbol if function else super()._emit(operation)
