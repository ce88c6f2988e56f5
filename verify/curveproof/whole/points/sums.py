"""Sums in constant time that may come to the identity, and the lemmas for the functions that make them.

On a Weierstrass curve the identity is any three elements with z = 0. If the proof split on that at each addition, a
loop would have too many cases. So `shift_add` leaves limbs that only say which point they stand for.
"""

from dataclasses import dataclass, replace
from typing import Any

from curveproof.whole.failures import Unproved, require
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.integers import UNSIGNED, fixed, known
from curveproof.whole.language.limbs import limbs_of_bits, scalar_limbs
from curveproof.whole.language.objects import Pointer, Storage, new_object, require_apart
from curveproof.whole.language.run import Run, Stored, stored_in
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.forms import Form, number_of
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.blame import Troubles
from curveproof.whole.points.group import Point
from curveproof.whole.points.storage import PointStore

_MOST_DOUBLINGS = 8


@dataclass(frozen=True, eq=False)
class _PointOrIdentity(Stored):
    """The working coordinates of a point whose order divides n, or any elements with z = 0 if it is the identity."""

    point: Point
    limbs: int

    def number(self, run: Run) -> Form:
        raise Unproved("this uses the coordinates of a sum that may be the identity")


def sum_in(store: PointStore, at: Any) -> Point | None:
    """The point that is known to be there. It may be the identity only if `shift_add` has left it."""
    stored = stored_in(own_object(at).read(store.width, store.size(store.working)))
    if isinstance(stored, _PointOrIdentity):
        return stored.point
    return store.read(at, store.working, store.working_z_is_one)


def _write_sum(store: PointStore, at: Any, point: Point) -> None:
    """The proof splits, on a Weierstrass curve, on whether it is the identity."""
    if store.model == "weierstrass" and store.group.is_identity(point):
        return own_object(at).write(store.width, store.any_cells(store.working, z=store.values.zero))
    return store.write(at, store.working, point, store.working_z_is_one)


def _require_sum(run: Run, found: Point | None, wanted: Point) -> None:
    if found is None or not run.theory(PointStore).group.same(found, wanted):
        raise run.theory(Troubles).failure("its result is not the sum that its specification gives")


@dataclass(frozen=True)
class ShiftAdd(Lemma):
    """(r, doublings, q), on a Weierstrass curve: r = [2^doublings]r + q, for q of order n and r of order n or 1.

    Without `on_points`, the operands are any elements, and so are the results.
    """

    outline = "v:pnp"
    doublings: int = 0
    on_points: bool = True

    def applies(self, run: Run, *arguments: Any) -> bool:
        return run.theory(PointStore).model == "weierstrass"

    def prove(self, run: Run) -> None:
        store = run.theory(PointStore)
        group, kind = store.group, store.type(store.working)
        self.require_prototype(run, None, PointerType(kind), UNSIGNED, PointerType(store.type(store.addend)))
        r, run.case.is_exact = new_object("r", kind), False
        if not self.on_points:
            store.write_any(r, store.working)
            run.call(r, self.doublings, Storage("q", store.width, store.any_cells(store.addend), const=True).start())
            store.elements(r, store.working)
            return
        before, addend = (group.new_base(group.order, is_identity) for is_identity in (bool(run.case.choose(2)), False))
        _write_sum(store, r, before)
        run.call(r, self.doublings, Storage("q", store.width, store.cells(store.addend, addend), const=True).start())
        if group.is_identity(total := before * (1 << self.doublings) + addend):
            require(store.values.are_equal(store.elements(r, store.working)["z"], store.values.zero), "z is 0")
        else:
            _require_sum(run, store.read(r, store.working), total)

    def _total(self, run: Run, r: Any, doublings: Any, q: Any) -> Point | None:
        store = run.theory(PointStore)
        before, addend = sum_in(store, r), store.read(q, store.addend)
        if before and addend and store.group.in_subgroup_known(before) and store.group.in_subgroup_known(addend):
            return before * (1 << known(run.case, doublings)) + addend
        return None

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        require((doublings := known(run.case, arguments[1])) <= _MOST_DOUBLINGS, "there are few doublings")
        return replace(self, doublings=doublings, on_points=self._total(run, *arguments) is not None)

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (r, _, q), store = arguments, run.theory(PointStore)
        require_apart(r, q)
        if total := self._total(run, *arguments):
            return own_object(r).write(store.width, _PointOrIdentity(total, store.size(store.working)).cells())
        run.theory(Troubles).lose(f"an operand of {self.symbol} is not known to be a point of order n")
        return store.write_any(r, store.working)


@dataclass(frozen=True)
class Mul2(Lemma):
    """(r, k, other, l): r = [k]r + [l]other, for k and l below n, and points whose order divides n. It destroys other.

    Without `on_points`, the operands are any elements, and so are the results.
    """

    outline = "v:pppp"
    on_points: bool = True

    def _new_scalar(self, run: Run, name: str) -> tuple[Pointer, Form]:
        order, width = run.theory(PointStore).group.order, run.bundle.limb_bits
        bits = run.case.unknowns.bits(name, order.bit_length())
        run.case.assume(number_of(bits), 0, order - 1)
        cells = limbs_of_bits(bits, width, scalar_limbs(run))
        return Storage(name, width, cells, const=True).start(), number_of(bits)

    def prove(self, run: Run) -> None:
        store, total, arguments = run.theory(PointStore), Point(), list[Pointer]()
        kind = store.type(store.working)
        self.require_prototype(run, None, *[PointerType(kind), PointerType(fixed(store.width))] * 2)
        for name, scalar in (("r", "k"), ("other", "l")):
            point = store.group.new_base(store.group.order, False if store.model == "weierstrass" else None)
            at, (limbs, number) = new_object(name, kind), self._new_scalar(run, scalar)
            if self.on_points:
                store.write(at, store.working, point, store.starts_with_z_one)
            else:
                store.write_any(at, store.working)
            total, arguments = total + point * number, [*arguments, at, limbs]
        run.case.is_exact = False
        run.call(*arguments)
        if self.on_points:
            _require_sum(run, sum_in(store, arguments[0]), total)
        else:
            store.elements(arguments[0], store.working)

    def _total(self, run: Run, *arguments: Any) -> Point | None:
        store, total = run.theory(PointStore), list[Point | None]()
        for at, limbs in (arguments[:2], arguments[2:]):
            cells = own_object(limbs).read(store.width, scalar_limbs(run))
            require(run.is_below(cells, store.group.order), "a scalar is below n")
            point = store.read(at, store.working, store.starts_with_z_one)
            is_operand = point and store.group.is_identity(point * store.group.order)
            total.append(point * run.number_in(cells) if point and is_operand else None)
        return total[0] and total[1] and total[0] + total[1]

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        return replace(self, on_points=self._total(run, *arguments) is not None)

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (r, k, other, second), store, total = arguments, run.theory(PointStore), self._total(run, *arguments)
        require_apart(r, k, other, second)
        require_apart(other, k, second)
        store.unset(other, store.working)
        if total:
            return _write_sum(store, r, total)
        run.theory(Troubles).lose(f"an operand of {self.symbol} is not known to be a point of order n")
        return store.write_any(r, store.working)
