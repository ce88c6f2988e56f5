"""The specifications' arithmetic in a prime field, on unknown elements."""

from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.residues import Residues
from curveproof.whole.language.integers import as_number
from curveproof.whole.numbers.cases import Number
from curveproof.whole.octets import big_endian
from curveproof.whole.specifications.octets import Octets


class UnknownField:
    def __init__(self, values: Residues) -> None:
        self.values, self.case, self.modulus = values, values.case, values.prime

    def element(self, number: Number) -> Product:
        return self.values.residue_of(as_number(self.case, number))

    def octets(self, element: Product) -> Octets:
        return big_endian(self.values.digits_of(element), (self.modulus.bit_length() + 7) // 8)

    def is_zero(self, element: Product) -> bool:
        return bool(self.case.decide(self.values.is_zero(element)))

    def is_odd(self, element: Product) -> bool:
        return bool(self.case.decide((*self.values.digits_of(element), 0)[0]))

    def inverse(self, element: Product) -> Product:
        return self.values.inverse(element)

    def sqrt(self, element: Product) -> Product | None:
        return self.values.square_root(element)
