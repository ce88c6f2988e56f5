"""The points of the signature specifications, and the lemma that compares a point's x with r."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.fields.mathematics import UnknownField
from curveproof.whole.language.integers import UNSIGNED, from_bits, known
from curveproof.whole.language.objects import Storage, require_apart
from curveproof.whole.language.run import Run, StoredNumber
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.group import G, Point
from curveproof.whole.points.mathematics import UnknownPoints
from curveproof.whole.points.storage import PointStore
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.signatures.operands import new_scalar, reduced_scalar_cells
from curveproof.whole.specifications.keys import valid_key
from curveproof.whole.specifications.octets import Octets

Pair = tuple[Product, Product]  # x and y of a point of the curve


class UnknownSignatures(UnknownScalars):
    """Bytes, hashes, scalars and points. Only a function that uses a point comes to assume the group law."""

    @property
    def store(self) -> PointStore:
        return self.run.theory(PointStore)

    def public_point(self, pub: Octets) -> Any:
        return valid_key(self.run.theory(UnknownPoints), pub)

    def x_of(self, k: Product, l: Product | None = None, point: Any = None) -> Form | None:  # noqa: E741
        total = self._sum(k, l, point)
        return None if total is None else self.store.values.number(total[0])

    @property
    def field(self) -> UnknownField:
        return UnknownField(self.run.theory(FieldValues))

    def multiple(self, k: Product, l: Product | None = None, pair: Pair | None = None) -> Pair | None:  # noqa: E741
        return self._sum(k, l, pair and self.store.point_at(*pair))

    def _sum(self, k: Product, factor: Product | None, point: Any) -> Pair | None:
        total = G * self.least(k) + (Point() if factor is None else point * self.least(factor))
        return None if self.store.group.is_identity(total) else self.store.coordinates.affine(total)

    def encode_multiple(self, k: Product) -> Octets:
        x, y = map(self.store.values.digits_of, self.store.coordinates.affine(G * self.least(k)))
        bits = (*y, *[0] * (4 * self.digest_bytes - 1 - len(y)), (*x, 0)[0])
        return [from_bits(bits[at : at + 8]) for at in range(0, len(bits), 8)]

    def decode(self, data: Octets) -> Pair | None:
        def any_point() -> Pair | None:
            if self.case.choose(2):
                return None
            values = self.run.theory(FieldValues)
            self.store.point_at(*(pair := (values.fresh("element"), values.fresh("element"))))
            return pair

        pair: Pair | None = self.remembered("decode", data, [], any_point)
        return pair

    def is_small(self, pair: Pair) -> bool:
        return self.store.group.is_identity(self.store.point_at(*pair) * self.curve.cofactor)

    def is_solution(self, s: Product, r: Pair, k: Product, a: Pair) -> bool:
        error = G * self.least(s) - self.store.point_at(*r) - self.store.point_at(*a) * self.least(k)
        return self.store.group.is_identity(error * self.curve.cofactor)


@dataclass(frozen=True)
class XMatches(Lemma):
    """(point, r): it returns whether the x of a working point is r modulo n, where r is below n.

    The curve is a Weierstrass one, so such a point is not the identity. Nothing may be read from it afterwards.
    """

    outline = "n:pp"

    def prove(self, run: Run) -> None:
        m, store = run.theory(UnknownSignatures), run.theory(PointStore)
        self.require_prototype(run, UNSIGNED, run.pointer_to("point"), run.pointer_to("sc"))
        require(store.model == "weierstrass", "the curve is a Weierstrass one")
        point, r = store.group.new_base(m.curve.order, is_identity=False), run.case.fresh(0, m.curve.order - 1)
        x = store.values.number(store.coordinates.affine(point)[0])
        cells = store.cells(store.working, point, store.working_z_is_one)
        at = Storage("point", store.width, cells).start()
        result = known(run.case, run.call(at, new_scalar(run, "r", StoredNumber(r, m.scalars.limbs).cells())))
        require(result == m.is_zero(m.scalar(x) - m.scalar(r)), "it returns whether x is r modulo n")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (at, r), m, store = arguments, run.theory(UnknownSignatures), run.theory(PointStore)
        require_apart(at, r)
        point = store.read(at, store.working, store.working_z_is_one)
        require(point and store.group.in_subgroup_known(point), "x is taken of a point of order n")
        assert point
        x = store.values.number(store.coordinates.affine(point)[0])
        store.unset(at, store.working)
        return int(m.is_zero(m.scalar(x) - m.scalars.residue_in(reduced_scalar_cells(run, r))))
