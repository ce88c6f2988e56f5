"""The lemmas for `interleave_vartime`, which adds up width-w NAFs, and for EdDSA's equation, which is one such sum."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from curveproof.tables import odd_shape
from curveproof.whole.failures import require
from curveproof.whole.fields.elements import ScalarValues
from curveproof.whole.gcds.multiples import Multiples
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.integers import UNSIGNED, fixed, known
from curveproof.whole.language.limbs import order_of, scalar_limbs
from curveproof.whole.language.objects import Pointer, Row, Storage, new_object, require_apart
from curveproof.whole.language.run import Run, StoredNumber
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import Lemma
from curveproof.whole.points.group import G, Point
from curveproof.whole.vartime.running import OnPoints, RunningSums
from curveproof.whole.vartime.scalars import number_at


class _OddMultiples(Row):
    """P, 3P, 5P and so on, for each of some points in turn."""

    def __init__(self, sums: RunningSums, points: list[Point | None], entries: int) -> None:
        super().__init__(sums.case)
        self.sums, self.points, self.entries, self.size = sums, points, entries, sums.store.size(sums.store.addend)
        self._cells: dict[Form, Cells] = {}

    def load(self, at: Number, count: int) -> list[Any]:
        first, rest = self.case.divide(at, self.size)
        skipped = self.case.value_of(rest)
        cells = [cell for i in range(-(-(skipped + count) // self.size)) for cell in self._entry(first + i)]
        return cells[skipped:][:count]

    def _entry(self, index: Form) -> Cells:
        if index not in self._cells:
            second = not self.case.is_within(index, None, self.entries - 1)
            point, factor = self.points[second], (index - second * self.entries) * 2 + 1
            self._cells[index] = self.sums.cells(self.sums.store.addend, point and point * factor)
        return self._cells[index]


def _new_limbs(run: Run, name: str, limbs: int, *numbers: Number) -> Pointer:
    cells = [cell for each in numbers for cell in StoredNumber(each, limbs).cells()]
    return Storage(name, run.bundle.limb_bits, cells, const=True).start()


class _Sums(list[Point]):
    """What each call of `interleave_vartime` has left."""

    def __init__(self, run: Run) -> None:
        super().__init__()


@dataclass(frozen=True)
class Interleave(OnPoints):
    """(r, k, l, table): r = [k]G + [l]P, for a table of the odd multiples of P, and k and l below n.

    With two points, l is two short numbers and the table has the multiples of each. It returns 0 if r cannot hold the
    sum, or if the sum's x is 0 where r can hold the identity. If a fifth argument is 0, it may return 0 for any sum.
    """

    outline = "n:ppppn?"
    entries: int = 0  # for each point
    checks: int | None = None  # the fifth argument

    def _points(self) -> int:
        return int(self.symbol[-1])

    def _scalars(self, run: Run) -> tuple[int, int]:
        """The limbs in each number of l, and a bound on it. Short ones are as long as the lower half of k."""
        bits = odd_shape(run.bundle)[0] or 0
        return (
            (scalar_limbs(run), order_of(run)) if self._points() == 1 else (bits // run.bundle.limb_bits + 1, 1 << bits)
        )

    def _is_zero(self, sums: RunningSums, total: Point) -> bool:
        return sums.group.is_identity(total * 2 if sums.holds_identity else total)

    def prove(self, run: Run) -> None:
        sums, case, (limbs, bound) = self.sums(run), run.case, self._scalars(run)
        store, flag, limb = sums.store, [] if self.checks is None else [self.checks], fixed(run.bundle.limb_bits)
        kinds = PointerType(store.type(sums.working)), *[PointerType(limb)] * 2, PointerType(store.type(store.addend))
        self.require_prototype(run, UNSIGNED, *kinds, *[UNSIGNED] * len(flag))
        points = [sums.new_point() for _ in range(self._points())]
        k, *factors = case.fresh(0, order_of(run) - 1), *(case.fresh(0, bound - 1) for _ in points)
        r, row = new_object("r", store.type(sums.working)), _OddMultiples(sums, points, self.entries)
        sums.write_sum(r, is_set=False)
        table = Storage("table", store.width, [row] * (row.size * self.entries * len(points)), const=True).start()
        scalars = _new_limbs(run, "k", scalar_limbs(run), k), _new_limbs(run, "l", limbs, *factors)
        result = known(case, run.call(r, *scalars, table, *flag))
        require(result in (0, 1), "it returns 0 or 1")
        found = sums.sum_in(r, bool(result) or sums.holds_identity)
        if self.order and (result or self.checks != 0):
            total = sum((point * factor for point, factor in zip(points, factors) if point), G * k)
            require(found and sums.are_same(found, total), "r is the sum of the multiples")
            require(not (found and sums.holds_identity) or result != self._is_zero(sums, found), "it returns x != 0")

    def _bases(self, run: Run, table: Any) -> list[Point | None]:
        sums = run.theory(RunningSums)
        system, bases = sums.store.addend, list[Point | None]()
        for first in range(0, self.entries * self._points(), self.entries):
            places = (table.moved(sums.store.width, (first + i) * sums.store.size(system)) for i in range(self.entries))
            base, *others = (sums.read(each, system) for each in places)
            is_right = base and all(each and sums.group.same(each, base * (2 * i + 3)) for i, each in enumerate(others))
            bases.append(base if is_right else None)
        return bases

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        sums, table = run.theory(RunningSums), own_object(arguments[3]).typed(run.bundle.limb_bits)
        entries = (table.high - table.at) // sums.store.size(sums.store.addend) // self._points()
        require(isinstance(entries, int) and entries > 0, "there is a table")
        sized = replace(self, entries=entries, checks=next((known(run.case, each) for each in arguments[4:]), None))
        return replace(sized, order=sums.order_for(sized._bases(run, table)))

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (r, k, second, table), sums, (limbs, bound) = arguments[:4], run.theory(RunningSums), self._scalars(run)
        require_apart(r, k, second, table)
        sums.sum_in(r, is_set=False)
        total = G * number_at(run, k, order_of(run))
        for i, base in enumerate(self._bases(run, table)):
            factor = number_at(run, own_object(second).moved(run.bundle.limb_bits, i * limbs), bound, limbs)
            total += base * factor if base else Point()
        if not self.order:
            return sums.leave(r, None) and run.case.choose(2)
        if self.checks == 0 and run.case.choose(2):
            sums.write_sum(r, is_set=False)
            return 0
        run.theory(_Sums).append(total)
        return sums.leave(r, total) and int(not self._is_zero(sums, total))


@dataclass(frozen=True)
class Matches(Lemma):
    """(q, k, l, x, y): it returns whether [h]([k]G + [l]q - (x, y)) is the identity, for any points. It destroys q.

    The code tests this sum, or one that is v times it modulo n, where v is not 0 modulo n. The answer is the same.
    """

    outline = "n:ppppp"

    def _error(self, run: Run, q: Any, k: Any, second: Any, x: Any, y: Any) -> Point:
        store = run.theory(RunningSums).store
        pair = (store.field.value_in(own_object(each).read(store.width, store.field.limbs)) for each in (x, y))
        point, other = store.read(q, "affine"), store.coordinates.point_in(dict(zip("xy", pair)), "affine")
        require(point and other, "the operands are points of the curve")
        assert point and other
        return G * number_at(run, k, order_of(run)) + point * number_at(run, second, order_of(run)) - other[0]

    def prove(self, run: Run) -> None:
        store, case, scalars = run.theory(RunningSums).store, run.case, run.theory(ScalarValues)
        group, limb, element = store.group, fixed(store.width), run.context.definitions.named(f"{run.bundle.prefix}_fe")
        self.require_prototype(
            run, UNSIGNED, *map(PointerType, (store.type(store.working), limb, limb, element, element))
        )
        n, point, other = group.order, *(group.new_base(group.order * group.cofactor) for _ in range(2))
        q, numbers = new_object("q", store.type(store.working)), [case.fresh(0, n - 1) for _ in range(2)]
        store.write(q, "affine", point)
        pair = (store.field.cells_for(each) for each in store.coordinates.affine(other))
        arguments = [q, *(_new_limbs(run, name, scalar_limbs(run), each) for name, each in zip("kl", numbers))]
        arguments += [Storage(name, store.width, cells, const=True).start() for name, cells in zip("xy", pair)]
        error, result = self._error(run, *arguments), known(case, run.call(*arguments))
        tested = next((total for total in reversed(run.theory(_Sums)) if min(other.terms) in total.terms), error)
        v = tested.terms.get(min(other.terms), Form(0)) * -1
        require(case.holds(v, 1, n - 1), "the sum is multiplied by a number that is not 0 modulo n")
        for base in tested.terms.keys() | error.terms.keys():
            found, wanted = (each.terms.get(base, Form(0)) for each in (tested, error))
            is_product = scalars.are_equal(
                scalars.residue_of(found), scalars.residue_of(v) * scalars.residue_of(wanted)
            )
            require(is_product or run.theory(Multiples).holds(found - v * wanted, n), "the sum is that of the equation")
        require(result == group.is_identity(tested * group.cofactor), "it returns whether the equation holds")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        store = run.theory(RunningSums).store
        require_apart(*arguments)
        error = self._error(run, *arguments)
        store.unset(arguments[0], store.working)
        return int(store.group.is_identity(error * store.group.cofactor))
