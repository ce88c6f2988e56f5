"""The running sum of a variable-time loop: what hints can say of it, and the lemma for adding a point to it.

The sum is a working point r and a flag r_is_set. If the flag is 0, r stands for the identity. It must still
hold elements, since a loop may negate it: on a Weierstrass curve x and y, and on others every coordinate.

Each lemma of this package is proved for an `order`, which every point's order must divide. That is n, or h*n. It may
also be ELEMENTS: the operands are then any elements, and so are the results. Hints see every point as 0 in that proof.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.hints import HintFunctions, Predicate
from curveproof.whole.language.integers import UNSIGNED, is_true, known
from curveproof.whole.language.objects import Storage, new_object, require_apart
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import PointerType
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.group import G, Point
from curveproof.whole.points.storage import PointStore
from curveproof.whole.vartime.sums import Equations, Sum, multiples

ELEMENTS = 0


class RunningSums:
    """In place of a point, None stands for any elements."""

    def __init__(self, run: Run) -> None:
        self.run, self.case, self.store = run, run.case, run.theory(PointStore)
        self.group, self.working = self.store.group, self.store.working
        self.order = self.group.order  # that of the lemma which is being proved
        self.holds_identity = self.store.model != "weierstrass" and self.working != "inverted"
        self._unset_system = "affine" if self.store.model == "weierstrass" else self.working
        self.zero = Point()  # the identity, spelled as the last sum that came to it

    def new_point(self) -> Point | None:
        return self.group.new_base(self.order, None if self.holds_identity else False) if self.order else None

    def order_for(self, points: Iterable[Point | None]) -> int:
        points, group = list(points), self.group
        if None in points:
            return ELEMENTS
        return group.order * (1 if all(map(group.in_subgroup_known, filter(None, points))) else group.cofactor)

    def cells(self, system: str, point: Point | None) -> Cells:
        if point is None:
            return self.store.any_cells(system)
        return self.store.cells(system, point, system == self.working and self.store.working_z_is_one)

    def read(self, at: Any, system: str) -> Point | None:
        return self.store.read(at, system, system == self.working and self.store.working_z_is_one)

    def write(self, r: Any, point: Point | None) -> None:
        own_object(r).write(self.store.width, self.cells(self.working, point))

    def write_sum(self, r: Any, is_set: bool, point: Point | None = None) -> None:
        self.store.unset(r, self.working)
        return self.write(r, point) if is_set else self.store.write_any(r, self._unset_system)

    def sum_in(self, r: Any, is_set: bool) -> Point | None:
        if is_set:
            return self.read(r, self.working)
        self.store.elements(r, self._unset_system)
        return self.zero

    def leave(self, r: Any, total: Point | None) -> int:
        """Makes r any running sum of this value that an addition may leave. Gives r_is_set."""
        is_set = self.holds_identity or not (self.group.is_identity(total) if total else self.case.choose(2))
        self.write_sum(r, is_set, total)
        self.zero = total if total and not is_set else self.zero
        return int(is_set)

    def are_same(self, a: Point | None, b: Point) -> bool:
        """By what the invariants say, or by the group law."""
        if a is None:
            return False
        return self.run.theory(Equations).same(self.as_sum(a), self.as_sum(b)) or self.group.same(a, b)

    def as_sum(self, point: Point | None) -> Sum:
        if self.order == ELEMENTS:
            return Sum()
        require(point, "these elements are a point of the curve")
        assert point
        return multiples(point.terms.items())


@dataclass(frozen=True)
class OnPoints(Lemma):
    order: int = ELEMENTS

    def sums(self, run: Run) -> RunningSums:
        """For `prove`."""
        sums = run.theory(RunningSums)
        sums.order, run.case.is_exact = self.order, False
        return sums


@dataclass(frozen=True)
class Add(OnPoints):
    """(r, q, r_is_set): the sum becomes r + q, or 2r + q. It returns 0 just for an identity that r cannot hold."""

    outline = "n:ppn"

    def _system(self) -> str:
        return self.symbol.rpartition("_vartime_")[2]

    def _total(self, run: Run, r: Any, q: Any, r_is_set: Any) -> Point | None:
        sums, factor = run.theory(RunningSums), 2 if self.symbol.endswith(f"double_add_vartime_{self._system()}") else 1
        before, addend = sums.sum_in(r, is_true(run.case, r_is_set)), sums.read(q, self._system())
        return before * factor + addend if before and addend else None

    def prove(self, run: Run) -> None:
        sums, system = self.sums(run), self._system()
        kind = sums.store.type(sums.working)
        self.require_prototype(run, UNSIGNED, PointerType(kind), PointerType(sums.store.type(system)), UNSIGNED)
        r, r_is_set = new_object("r", kind), run.case.choose(2)
        sums.write_sum(r, bool(r_is_set), sums.new_point())
        q = Storage("q", sums.store.width, sums.cells(system, sums.new_point()), const=True).start()
        total = self._total(run, r, q, r_is_set)
        result = known(run.case, run.call(r, q, r_is_set))
        require(result == 1 or (result == 0 and not sums.holds_identity), "it returns whether r is set")
        found = sums.sum_in(r, bool(result))
        if self.order:
            assert total
            require(result == (sums.holds_identity or not sums.group.is_identity(total)), "it notices the identity")
            require(not result or (found and sums.group.same(found, total)), "r is the sum")

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        (r, q, r_is_set), sums = arguments, run.theory(RunningSums)
        before = sums.sum_in(r, is_true(run.case, r_is_set))
        return replace(self, order=sums.order_for([before, sums.read(q, self._system())]))

    def stand_in(self, run: Run, *arguments: Any) -> int:
        r, q, r_is_set = arguments
        require_apart(r, q)
        require(known(run.case, r_is_set) in (0, 1), "r_is_set is 0 or 1")
        return run.theory(RunningSums).leave(r, self._total(run, *arguments))


def _is_sum(run: Run, r: Any, r_is_set: Any) -> bool:
    sums = run.theory(RunningSums)
    order = sums.order_for([sums.sum_in(r, is_true(run.case, r_is_set))])
    return sums.order == ELEMENTS or order in (sums.order, sums.group.order)


def _any_sum(run: Run, r: Any, r_is_set: Any) -> None:
    sums = run.theory(RunningSums)
    sums.write_sum(r, is_true(run.case, r_is_set), sums.new_point())


def _sum_in(run: Run, r: Any, r_is_set: Any) -> Sum:
    sums = run.theory(RunningSums)
    return sums.as_sum(sums.sum_in(r, is_true(run.case, r_is_set)))


def _entry_in(run: Run, at: Any) -> Sum:
    sums = run.theory(RunningSums)
    return sums.as_sum(sums.read(at, sums.store.addend))


def _has_z_zero(run: Run, r: Any) -> bool:
    store = run.theory(PointStore)
    require("z" in store.names(store.working), "a working point has a z")
    return bool(run.case.decide(store.values.is_zero(store.elements(r, store.working)["z"])))


def _any_with_z_zero(run: Run, r: Any) -> None:
    store = run.theory(PointStore)
    own_object(r).write(store.width, store.any_cells(store.working, z=store.values.zero))


HINTS: HintFunctions = {
    "is_sum": Predicate(_is_sum, _any_sum),
    "sum_in": _sum_in,
    "entry_in": _entry_in,
    "generator_point": lambda run: run.theory(RunningSums).as_sum(G),
    "has_z_zero": lambda run, r: int(_has_z_zero(run, r)),
    "is_failed_sum": Predicate(_has_z_zero, _any_with_z_zero),
}
