"""Fp² = Fp[i]/(i² + 1), in C over the operations of Fp wherever the target has no fused kernel."""

from collections.abc import Sequence
from fractions import Fraction

from curvesmith.field.base import Field, Helper
from curvesmith.field.prime import PrimeField
from curvespec.kernels import combination_name, factors_of
from curvespec.spec import Value

_PROVED = "_fe2.c"  # the file whose functions the verifier proves
_KARATSUBA = Helper("fe2_arithmetic", ("mul",) * 3 + ("add",) * 2 + ("sub",) * 3, _PROVED)
_TWO_SUBTRACTIONS = "a_minus_b_minus_c"
_FUSED_KARATSUBA = Helper("fe2_arithmetic", ("mul",) * 3 + ("add", "add", "sub", _TWO_SUBTRACTIONS), _PROVED)
_SCHOOLBOOK = Helper("fe2_arithmetic", ("mul",) * 4 + ("add", "sub"), _PROVED)
_HELPERS = {
    "sqr": Helper("fe2_arithmetic", ("add", "sub", "mul", "add", "mul"), _PROVED),
    "inv": Helper("fe2_arithmetic", ("mul", "mul", "add", "inv", "mul", "mul", "neg"), _PROVED),
    "conj": Helper("fe2_arithmetic", ("neg",), _PROVED),
    **{
        operation: Helper("fe2_arithmetic", (operation, operation), _PROVED)
        for operation in ("add", "sub", "neg", "half")
    },
    **{
        operation: Helper("fe2_pairwise", (operation, operation))
        for operation in (
            "freeze",
            "select",
            "cswap",
            "cneg",
            "is_zero",
            "equal",
            "from_be",
            "to_be",
        )
    },
}


class QuadraticField(Field):
    """An element is the struct {c0, c1}, for c0 + c1*i."""

    def __init__(self, fe: PrimeField) -> None:
        super().__init__(fe.bundle, "fe2", fe.modulus, 2 * fe.limbs, 2 * fe.bytes)
        self.fe, self.radix, self.bound = fe, fe.radix, fe.bound

    def encode(self, value: Value) -> int:
        real, imaginary = (value, 0) if isinstance(value, int) else value
        return self.fe.encode(real) | self.fe.encode(imaginary) << 8 * self.fe.size

    def combines(self, factors: Sequence[Fraction]) -> bool:
        return self.fe.combines(factors) and self.bundle.kernels.catalog.offers(combination_name(factors), self.name)

    @property
    def karatsuba(self) -> bool:
        """Whether three products and five sums beat four products and two sums."""
        return sum(map(self.fe.cycles, _KARATSUBA.calls)) < sum(map(self.fe.cycles, _SCHOOLBOOK.calls))

    @property
    def subtracts_two(self) -> bool:
        """Whether Karatsuba's two subtractions from one product are faster as one kernel."""
        fe, speed = self.fe, self.bundle.options.has("formulas")
        return (
            speed
            and fe.combines(factors_of(_TWO_SUBTRACTIONS) or ())
            and fe.cycles(_TWO_SUBTRACTIONS) < 2 * fe.cycles("sub")
        )

    @property
    def _prime_field(self) -> Field:
        return self.fe

    def _helper(self, operation: str) -> Helper | None:
        if self.bundle.kernels.catalog.offers(operation, self.name):
            return None
        if operation == "mul":
            return (_FUSED_KARATSUBA if self.subtracts_two else _KARATSUBA) if self.karatsuba else _SCHOOLBOOK
        return _HELPERS["inv" if operation == "inv_vartime" else operation]

    def _emit(self, operation: str) -> str:
        return self("inv") if operation == "inv_vartime" else super()._emit(operation)
