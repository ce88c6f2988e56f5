"""Arithmetic in a prime field, as specifications see it, and what the public functions of Fp and Fp² must compute.

For those, an element is the list of its coefficients in Fp, so it has one or two.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from curveproof.whole.specifications.octets import OctetMathematics, Octets, Outcome
from curvespec.status import Status


class FieldMathematics(Protocol):
    """Elements take +, - and * with one another and with ints."""

    modulus: int

    def element(self, number: Any) -> Any:
        """Its residue."""

    def octets(self, element: Any) -> Octets:
        """The least number with this residue, big-endian and as long as the modulus."""

    def is_zero(self, element: Any) -> bool: ...

    def is_odd(self, element: Any) -> bool: ...

    def inverse(self, element: Any) -> Any:
        """It is 0 for 0."""

    def sqrt(self, element: Any) -> Any:
        """The even root, or None if there is no root."""


Coefficients = Sequence[Any]


def from_bytes(m: OctetMathematics, field: FieldMathematics, data: Octets) -> Outcome:
    size = (field.modulus.bit_length() + 7) // 8
    numbers = [m.integer(data[at : at + size]) for at in range(0, len(data), size)]
    if not all(m.below(number, field.modulus) for number in numbers):
        return Status.ENCODING, []
    return Status.OK, [[field.element(number) for number in numbers]]


def to_bytes(m: OctetMathematics, field: FieldMathematics, a: Coefficients) -> Outcome:
    return Status.OK, [[byte for coefficient in a for byte in field.octets(coefficient)]]


def sqrt(m: OctetMathematics, field: FieldMathematics, a: Coefficients) -> Outcome:
    root = field.sqrt(a[0])
    return (Status.ENCODING, []) if root is None else (Status.OK, [[root]])


def select(m: OctetMathematics, field: FieldMathematics, if_0: Coefficients, if_1: Coefficients, bit: int) -> Outcome:
    return Status.OK, [if_1 if bit else if_0]


def cswap(m: OctetMathematics, field: FieldMathematics, a: Coefficients, b: Coefficients, bit: int) -> Outcome:
    return Status.OK, [b, a] if bit else [a, b]


# By the function's name, less that of its field: its specification, and the same in the record's words.
SPECIFICATIONS: dict[str, tuple[Callable[..., Outcome], str]] = {
    "from_bytes": (from_bytes, "r = the element that in encodes, if each number is below p; else an error and zeros"),
    "to_bytes": (to_bytes, "out = the least residue of each coefficient of a, big-endian"),
    "sqrt": (sqrt, "r = the even square root of a, if a is a square; else an error and zeros"),
    "select": (select, "r = if_1 if the lowest bit of bit is set, else if_0"),
    "cswap": (cswap, "a and b change places if the lowest bit of bit is set"),
}
