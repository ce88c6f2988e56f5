"""The lemmas for `mul2_vartime`, by any method, for the table of its joint sparse form, and for halving a scalar."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.gcds.split import SplitScalar
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.integers import UNSIGNED, fixed, known
from curveproof.whole.language.limbs import order_of, scalar_limbs
from curveproof.whole.language.objects import Pointer, Storage, new_object, require_apart
from curveproof.whole.language.run import Run, StoredNumber
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.blame import Troubles
from curveproof.whole.points.group import G, Point
from curveproof.whole.vartime.recoding import digits_of
from curveproof.whole.vartime.running import ELEMENTS, OnPoints, RunningSums
from curveproof.whole.vartime.scalars import Scalar, number_at


@dataclass(frozen=True)
class _OfAnAffinePoint(OnPoints):
    """Its argument r has the x and y of a point Q of order n, or else any two elements."""

    def new_r(self, run: Run) -> tuple[Pointer, Point | None]:
        store = self.sums(run).store
        r, point = (
            new_object("r", store.type(store.working)),
            store.group.new_base(store.group.order, is_identity=False),
        )
        if not self.order:
            store.write_any(r, "affine")
            return r, None
        store.write(r, "affine", point)
        return r, point

    def point_in(self, run: Run, r: Any) -> Point | None:
        store = run.theory(RunningSums).store
        point = store.read(r, "affine")
        return point if point and store.group.has_order_n(point) else None

    def instance_for(self, run: Run, r: Any) -> Lemma:
        if self.point_in(run, r):
            return replace(self, order=order_of(run))
        run.theory(Troubles).lose(f"the operand of {self.symbol} is not known to be a point of order n")
        return replace(self, order=ELEMENTS)


@dataclass(frozen=True)
class DoubleMultiplication(_OfAnAffinePoint):
    """(r, k, l), for k and l below n: it returns 0 if [k]G + [l]Q is the identity, and else 1 with that sum in r."""

    outline = "n:ppp"

    def prove(self, run: Run) -> None:
        (r, point), sums, limb = self.new_r(run), run.theory(RunningSums), fixed(run.bundle.limb_bits)
        self.require_prototype(run, UNSIGNED, PointerType(sums.store.type(sums.working)), *[PointerType(limb)] * 2)
        first, second = (Scalar(run, name, scalar_limbs(run), order_of(run) - 1) for name in "kl")
        result = known(run.case, run.call(r, first.start(), second.start()))
        require(result in (0, 1), "it returns 0 or 1")
        found = sums.read(r, sums.working) if result else sums.zero
        if point:
            total = G * first.shifted(0) + point * second.shifted(0)
            is_right = sums.are_same(found, total) or (not result and sums.group.is_identity(total))
            require(is_right, "r is [k]G + [l]Q" if result else "it returns 0 only for the identity")
            require(not (result and sums.holds_identity and sums.group.is_identity(total)), "it notices the identity")

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        return self.instance_for(run, arguments[0])

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (r, *scalars), sums = arguments, run.theory(RunningSums)
        require_apart(*arguments)
        (first, second), point = (number_at(run, each, order_of(run)) for each in scalars), self.point_in(run, r)
        total = point and G * first + point * second
        if sums.group.is_identity(total) if total else run.case.choose(2):
            sums.store.unset(r, sums.working)
            return 0
        sums.write(r, total)
        return 1


@dataclass(frozen=True)
class Halves(SplitScalar):
    """Its caller may hold the scalar as a `Scalar`, and passes the parts on as whole numbers."""

    table = "halves"

    def scalar_at(self, run: Run, at: Any, limbs: int) -> Number:
        return number_at(run, at, order_of(run))

    def any_part(self, run: Run, name: Any, columns: int, limbs: int) -> tuple[Form, Cells]:
        number = run.case.unknowns.number(name, 0, (1 << columns) - 1)
        return number, StoredNumber(number, limbs).cells()


@dataclass(frozen=True)
class JointTable(_OfAnAffinePoint):
    """(table, r): it returns 1 with the affine point of each code above that of (0, 0), or 0 with only G and Q.

    It leaves r as a running sum that is not set.
    """

    outline = "n:pp"

    def _points(self, run: Run, point: Point | None, result: int = 1) -> list[Point | bool | None]:
        """False for an entry that may not be read."""
        pairs = [pair for pair in product(run.context.once(digits_of), repeat=2) if pair > (0, 0)]
        return [(point and G * u + point * v) if result or {u, v} == {0, 1} else False for u, v in pairs]

    def prove(self, run: Run) -> None:
        (r, point), store = self.new_r(run), run.theory(RunningSums).store
        self.require_prototype(run, UNSIGNED, PointerType(store.type("affine")), PointerType(store.type(store.working)))
        table = Storage("table", store.width, [None] * (store.size("affine") * len(self._points(run, point)))).start()
        result = known(run.case, run.call(table, r))
        require(result in (0, 1), "it returns 0 or 1")
        run.theory(RunningSums).sum_in(r, is_set=False)
        for index, wanted in enumerate(self._points(run, point, result)):
            if wanted is not False:
                found = store.read(table.moved(store.width, index * store.size("affine")), "affine")
                require(
                    not isinstance(wanted, Point) or (found and store.group.same(found, wanted)), "the table is right"
                )

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        return self.instance_for(run, arguments[1])

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (table, r), sums = arguments, run.theory(RunningSums)
        require_apart(r, table)
        result, size = run.case.choose(2), sums.store.size("affine")
        entries = self._points(run, self.point_in(run, r), result)
        cells = ([None] * size if isinstance(each, bool) else sums.cells("affine", each) for each in entries)
        own_object(table).write(sums.store.width, [cell for each in cells for cell in each])
        sums.write_sum(r, is_set=False)
        return result
