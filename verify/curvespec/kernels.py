"""A kernel's identity, and the one place where its name is printed and parsed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction

OPERANDS = "abc"
_COMBINATION = r"(?:half_of_)?(?:minus_)?\d*a(?:_(?:plus|minus)_\d*b(?:_(?:plus|minus)_\d*c)?)?"

# The kernels that subtract one product from another, each with the operands of its first product and then its second.
TWO_PRODUCTS = {"ab_minus_cd": "abcd", "ab_minus_cc": "abcc"}

Factors = tuple[Fraction, ...]

_SHORT: dict[str, Factors] = {
    "add": (Fraction(1), Fraction(1)),
    "sub": (Fraction(1), Fraction(-1)),
    "neg": (Fraction(-1),),
    "half": (Fraction(1, 2),),
}


class Convention(Enum):
    """How a kernel is called. The value is the word in its name."""

    PLATFORM = ""  # the platform's ABI
    IN_REGISTERS = "held"  # the first operand and the result are in registers, and no register is saved
    NO_SAVES = "bare"  # the platform's arguments, but no register is saved
    THUNK = "shared"  # the platform's ABI, around a call of one of the two above


_NAME = re.compile(
    r"(?:(?P<field>fe|fe2|sc)_(?:(?P<convention>held|bare|shared)_)?(?P<tight>tight_)?(?P<vartime>vartime_)?)?"
    r"(?P<operation>\w+?)(?P<sizes>(?:_[0-9]{1,99})*)"
)
_TABLE_READERS = ("get", "pick")
_SIZES = range(1, 10**10)


@dataclass(frozen=True)
class KernelId:
    """A kernel's identity. Printed, it is the symbol without the bundle's prefix.

    For example select_8, fe_scale_5, fe_held_mul, fe_tight_add, fe2_a_minus_2b, get_odd and pick_comb_16.
    """

    operation: str
    sizes: tuple[int, ...] = ()
    field: str = ""  # fe, fe2 or sc; none for a kernel on plain limbs
    convention: Convention = Convention.PLATFORM
    tight: bool = False  # a product's result, or a sum's operands, are below the tight bound
    table: str = ""  # what `get` and `pick` read
    vartime: bool = False  # its time may depend on its operands, so they must be public

    def __str__(self) -> str:
        marks = ("tight" if self.tight else "", "vartime" if self.vartime else "")
        words = (self.field, self.convention.value, *marks, self.operation, self.table)
        return "_".join([*filter(None, words), *map(str, self.sizes)])

    @staticmethod
    def parse(name: str, strict: bool = True) -> KernelId | None:
        """The inverse of printing. It does not say whether such a kernel exists.

        Without `strict`, it also reads a name that only looks like a kernel's, such as add_04 or add_0.
        """
        match = _NAME.fullmatch(name)
        if not match:
            return None
        operation, table = match["operation"], ""
        if not match["field"] and operation.partition("_")[0] in _TABLE_READERS:
            operation, _, table = operation.partition("_")
        sizes = tuple(map(int, match["sizes"].split("_")[1:]))
        convention = Convention(match["convention"] or "")
        field, tight, vartime = match["field"] or "", bool(match["tight"]), bool(match["vartime"])
        kernel = KernelId(operation, sizes, field, convention, tight, table, vartime)
        is_exact = str(kernel) == name and all(size in _SIZES for size in sizes)
        return kernel if is_exact or not strict else None

    @staticmethod
    def of_symbol(symbol: str, prefix: str, strict: bool = True) -> KernelId | None:
        """As `parse`, for a name that has the bundle's prefix."""
        name = symbol.removeprefix(f"{prefix}_")
        return KernelId.parse(name, strict) if name != symbol else None

    @property
    def sized_operation(self) -> str:
        """The operation with its sizes, such as mul or scale_5."""
        return str(KernelId(self.operation, self.sizes))

    @property
    def is_combination(self) -> bool:
        """Whether the operation spells out a linear combination, as a_minus_2b does."""
        return not self.sizes and re.fullmatch(_COMBINATION, self.operation) is not None


def factors_of(operation: str) -> Factors | None:
    """What a linear routine, such as sub, scale_5 or a_minus_b_minus_2c, multiplies its operands by."""
    if re.fullmatch(r"scale_[1-9]\d{0,9}", operation):
        return (Fraction(operation.removeprefix("scale_")),)
    if not re.fullmatch(_COMBINATION, operation) or len(operation) > 80:
        return _SHORT.get(operation)
    terms = re.findall(r"(?:^|_)(minus_)?(\d*)[abc](?=_|$)", operation)
    divisor = 2 if operation.startswith("half_of_") else 1
    return tuple(Fraction(int(digits or 1) * (-1 if minus else 1), divisor) for minus, digits in terms)


def combination_name(factors: Sequence[Fraction]) -> str:
    """The inverse of `factors_of`, for up to three whole or half factors."""
    if short := next((operation for operation, own in _SHORT.items() if own == tuple(factors)), ""):
        return short
    divisor = max(factor.denominator for factor in factors)
    if len(factors) == divisor == 1 and factors[0] > 1:
        return f"scale_{factors[0]}"
    words = ["half_of"] if divisor == 2 else []
    for factor, operand in zip(factors, OPERANDS):
        size = abs(factor * divisor)
        if factor < 0 or operand != "a":
            words.append("minus" if factor < 0 else "plus")
        words.append(f"{'' if size == 1 else size}{operand}")
    return "_".join(words)


def in_words(operation: str) -> str:
    """A combination as mathematics: (3*a)/2 for half_of_3a."""
    if operation.startswith("scale_"):
        return f"{operation.removeprefix('scale_')}*a"
    text = re.sub(r"(\d)([abc])", r"\1*\2", operation.removeprefix("half_of_"))
    text = text.replace("_plus_", " + ").replace("_minus_", " - ").replace("minus_", "-")
    return f"({text})/2" if operation.startswith("half_of_") else text


def arity(operation: str) -> int:
    """How many elements a routine reads."""
    factors = factors_of(operation) or set(TWO_PRODUCTS.get(operation, ""))
    return len(factors) if factors else 2 if operation in ("mul", "select") else 1
