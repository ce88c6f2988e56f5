"""The specifications' mathematics on known bytes and elements."""

from sympy import sqrt_mod

from curvespec.status import Status
from curvetest.reference.status import Rejected


def modelled(function, *arguments):
    """The status and the output of a function of the reference model, to compare with a specification's."""
    try:
        return Status.OK, function(*arguments) or b""
    except Rejected as rejected:
        return rejected.status, b""


class KnownOctets:
    length = staticmethod(len)

    def integer(self, data):
        return int.from_bytes(data)

    def below(self, number, limit):
        return number < limit

    def equal(self, a, b):
        return a == b

    def little_endian(self, data, low, high):
        return int.from_bytes(data, "little") % (1 << high) >> low << low

    def reveal(self, name, fact):
        return fact


class KnownField:
    """An element is any int with its residue."""

    def __init__(self, modulus):
        self.modulus = modulus

    def element(self, number):
        return number % self.modulus

    integer = element

    def octets(self, element):
        return self.integer(element).to_bytes((self.modulus.bit_length() + 7) // 8)

    def is_zero(self, element):
        return self.integer(element) == 0

    def is_odd(self, element):
        return self.integer(element) % 2 == 1

    def inverse(self, element):
        return pow(element, self.modulus - 2, self.modulus)

    def sqrt(self, element):
        root = sqrt_mod(element, self.modulus)
        return root and (self.modulus - root if root % 2 else root)
