"""The contracts of the functions with long loops, so that each loop is followed once for the bundle."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.integers import UNSIGNED, known
from curveproof.whole.language.limbs import limbs_of_bits, scalar_limbs
from curveproof.whole.language.objects import Pointer, Storage, new_object, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES, PointerType
from curveproof.whole.numbers.forms import Form, number_of
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.blame import OnAScalar, Troubles
from curveproof.whole.points.group import G, Point
from curveproof.whole.points.mathematics import UnknownPoints
from curveproof.whole.points.storage import PointStore
from curveproof.whole.points.sums import sum_in
from curveproof.whole.specifications.keys import valid_key, valid_point
from curvespec.api import sizes_of
from curvespec.api_types import NamedSize


@dataclass(frozen=True)
class _Multiplication(OnAScalar, Lemma):
    """Of (r, k), for k from 1 to n - 1. EdDSA also needs k = 0. It changes nothing but r."""

    outline = "v:pp"
    any_input_may_occur = sets_scalars_aside = True

    def _range(self, run: Run) -> tuple[int, int]:
        store, curve = run.theory(PointStore), run.bundle.spec.curve
        return int(not curve or curve.signature != "eddsa" or store.working == "inverted"), store.group.order - 1

    def _bits(self, run: Run) -> tuple[Form, ...]:
        return run.case.unknowns.bits("k", run.theory(PointStore).group.order.bit_length())

    def unknown_scalar(self, run: Run) -> Form:
        return number_of(self._bits(run))

    def _arguments(self, run: Run) -> tuple[Pointer, Pointer, Form]:
        store, width = run.theory(PointStore), run.bundle.limb_bits
        kind = store.type(store.working)
        self.require_prototype(run, None, PointerType(kind), run.pointer_to("limb"))
        bits = [bit if self.scalar is None else self.scalar >> i & 1 for i, bit in enumerate(self._bits(run))]
        run.case.assume(number_of(bits), *self._range(run))
        cells = limbs_of_bits(bits, width, scalar_limbs(run))
        return new_object("r", kind), Storage("k", width, cells, const=True).start(), number_of(bits)

    def _scalar(self, run: Run, at: Any) -> Form:
        return run.number_in(own_object(at).read(run.bundle.limb_bits, scalar_limbs(run)))

    def applies(self, run: Run, *arguments: Any) -> bool:
        (r, k), store = map(own_object, arguments), run.theory(PointStore)
        is_apart = not r.overlaps(store.width, store.size(store.working), k, scalar_limbs(run))
        return is_apart and run.case.holds(self._scalar(run, k), *self._range(run))

    def _require(self, run: Run, found: Point | None, wanted: Point) -> None:
        group = run.theory(PointStore).group
        for factor in found.terms.values() if found and not group.same(found, wanted) else ():
            run.case.settle(factor)
        if found is None or not group.same(found, wanted):
            raise run.theory(Troubles).failure("its result is not the multiple that its specification gives")


@dataclass(frozen=True)
class MulBase(_Multiplication):
    """It leaves x and y of [k]G in r."""

    def prove(self, run: Run) -> None:
        r, at, k = self._arguments(run)
        run.call(r, at)
        self._require(run, run.theory(PointStore).read(r, "affine"), G * k)

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (r, at), store = arguments, run.theory(PointStore)
        store.unset(r, store.working)
        store.write(r, "affine", G * self._scalar(run, at))


@dataclass(frozen=True)
class ScalarMul(_Multiplication):
    """It takes a point of order n in r to its multiple. Where there is a cofactor, it takes any elements to some."""

    def prove(self, run: Run) -> None:
        (r, at, k), store = self._arguments(run), run.theory(PointStore)
        if store.group.cofactor > 1 and run.case.choose(2):
            store.write_any(r, store.working)
            run.case.is_exact = False
            run.call(r, at)
            store.elements(r, store.working)
            return
        point = store.group.new_base(store.group.order, is_identity=False)
        store.write(r, store.working, point, store.starts_with_z_one)
        run.call(r, at)
        self._require(run, sum_in(store, r), point * k)  # on a Weierstrass curve k is not 0, so that is no identity

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (r, at), store = arguments, run.theory(PointStore)
        point = store.read(r, store.working, store.starts_with_z_one)
        if point and store.group.has_order_n(point):
            return store.write(r, store.working, point * self._scalar(run, at), store.working_z_is_one)
        cause = f"the operand of {self.symbol} is not known to be a point of order n, in the form that it needs"
        if store.group.cofactor == 1:
            raise Unproved(cause)
        run.theory(Troubles).lose(cause)
        return store.write_any(r, store.working)


@dataclass(frozen=True)
class KeyLoad(Lemma):
    """Of (r, in). For a valid public key it returns 1 and leaves x and y in r, and otherwise it returns 0."""

    outline = "n:pp"
    any_input_may_occur = True

    def prove(self, run: Run) -> None:
        m, store = run.theory(UnknownPoints), run.theory(PointStore)
        self.require_prototype(run, UNSIGNED, PointerType(store.type(store.working)), BYTES)
        data = m.unknown_bytes("in", sizes_of(run.bundle.spec)[NamedSize.POINT])
        r = new_object("r", store.type(store.working))
        valid_point(m, data)  # which says what is public, before the code's own tests respell x and y
        result = known(run.case, run.call(r, Storage("in", 8, data, callers=True, const=True).start()))
        point = valid_key(m, data)
        if result != (point is not None):
            raise Unproved(f"it returns {result} for a public key that is {'valid' if point else 'not valid'}")
        if point and not ((found := store.read(r, "affine")) and store.group.same(found, point)):
            raise Unproved("it does not leave the public key in r")

    def applies(self, run: Run, *arguments: Any) -> bool:
        return pointer(arguments[0]).storage.whole is not pointer(arguments[1]).storage.whole

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (r, at), store = arguments, run.theory(PointStore)
        point = valid_key(run.theory(UnknownPoints), at.read(8, sizes_of(run.bundle.spec)[NamedSize.POINT]))
        store.unset(r, store.working)
        if point:
            store.write(r, "affine", point)
        return int(point is not None)
