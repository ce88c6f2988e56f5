"""The specifications' mathematics on unknown bytes, in one case of a proof."""

from typing import Any

from curveproof.whole.fields.elements import FieldValues, Product
from curveproof.whole.fields.quadratic import QuadraticValues
from curveproof.whole.language.integers import bits_of, from_bits
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form
from curveproof.whole.octets import UnknownOctets, big_endian
from curveproof.whole.points.coordinates import Coordinates
from curveproof.whole.points.draws import Draws
from curveproof.whole.points.group import G, Group, Point
from curveproof.whole.points.ladder import Ladder
from curveproof.whole.specifications.octets import Octets


class UnknownPoints(UnknownOctets):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.bundle.spec.curve
        self.values, self.curve, self.generator = run.theory(FieldValues), run.bundle.spec.curve, G
        self.prime, self.degree = self.values.prime, 2 if run.bundle.spec.extension else 1

    def element(self, value: Any) -> Product:
        """Of a number, or over Fp² of two."""
        if self.degree == 1:
            return self.values.residue_of(value)
        return self.run.theory(QuadraticValues).joined(*map(self.values.residue_of, value))

    def point(self, x: Any, y: Any) -> Point | None:
        coordinates, pair = self.run.theory(Coordinates), (self.element(x), self.element(y))
        return coordinates.point_at(*pair) if self.is_zero(coordinates.off_curve(*pair)) else None

    def times(self, k: Number, point: Point) -> Point:
        return point * k

    def plus(self, a: Point, b: Point) -> Point:
        return a + b

    def is_identity(self, point: Point) -> bool:
        return self.run.theory(Group).is_identity(point)

    def affine(self, point: Point) -> tuple[Product, Product]:
        return self.run.theory(Coordinates).affine(point)

    def coordinates(self, point: Point) -> tuple[Octets, Octets]:
        x, y = map(self._big_endian, self.affine(point))
        return x, y

    def _big_endian(self, element: Product) -> Octets:
        parts = (element,) if self.degree == 1 else self.run.theory(QuadraticValues).parts(element)
        size = (self.prime.bit_length() + 7) // 8
        return [byte for part in parts for byte in big_endian(self.values.digits_of(part), size)]

    def low_bits(self, data: Octets, bits: int) -> Octets:
        return [from_bits(bits_of(data[0])[: (bits - 1) % 8 + 1]), *data[1:]]

    def are_congruent(self, a: Number, b: int) -> bool:
        return self.is_zero(self.element(a) - self.element(b))

    def ladder(self, k: Form, u: Number) -> Product:
        return self.run.theory(Ladder).result(k, self.element(u))

    def is_zero(self, element: Product) -> bool:
        return bool(self.case.decide(self.values.is_zero(element)))

    def encode(self, element: Product) -> Octets:
        return self._big_endian(element)[::-1]

    def skip_unusable_draws(self) -> Number:
        return self.run.theory(Draws).state()[0]

    def draw(self) -> Octets | None:
        return self.run.theory(Draws).next_for_the_specification()
