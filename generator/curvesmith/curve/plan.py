"""Chooses each method and the size of its tables: the fewest cycles that fit the target's budgets."""

from dataclasses import dataclass
from functools import cached_property

from curvesmith.curve.glv import Glv, glv_obstacle
from curvesmith.curve.glv2 import NEEDS, Glv2
from curvesmith.curve.joint import JOINT_FORMS, JointForm
from curvesmith.curve.law import Law
from curvesmith.curve.shapes import Comb, Window
from curvesmith.curve.wnaf import Halved, Interleaved, ScalarTerm
from curvesmith.errors import UsageError
from curvesmith.options import FIXED_WIDTHS, Options, Upgrade
from curvesmith.source.builder import BundleBuilder
from curvespec.kernels import KernelId

_MOST_ENTRIES = 256  # of the tables of odd multiples in flash
_WIDEST = 8  # bits of a secret digit, which must fit in the narrowest limb
_ESTIMATE_ERROR = 1.04  # the ratio by which a sum of kernel cycles may differ from the scheduled count


@dataclass(frozen=True)
class TableBudget:
    """The bytes that tables may take."""

    stack: int  # for the multiples of a variable point, and the temporaries that computing them needs
    comb: int  # flash, for kG
    odd: int  # flash, for the odd multiples of G in kG + lQ; EdDSA takes as much again for those of 2^half_bits G


def budget_for(options: Options, element: int) -> TableBudget:
    """The budget that the target and --opt give, for field elements of so many bytes."""
    tuning = options.target.tuning
    tables = {Upgrade.WINDOW: tuning.point_table, Upgrade.COMB: tuning.comb_table, Upgrade.ODD: tuning.odd_table}
    stack, comb, odd = (options.room_for(name, table.bytes_for(element)) for name, table in tables.items())
    return TableBudget(stack, comb, odd if options.opt != "size" else 8 * element)


def fastest(planners: "list[Planner]") -> "Planner":
    """The planner whose coordinates multiply a point in the fewest cycles.

    When estimates are within 4% of the best, their scheduled cycle counts decide, which take longer to work out.
    """
    if len(planners) > 1:
        costs = [planner.window_cycles(planner.window) for planner in planners]
        planners = [planner for planner, cost in zip(planners, costs) if cost <= _ESTIMATE_ERROR * min(costs)]
    return min(planners, key=Planner.scheduled_window_cycles) if len(planners) > 1 else planners[0]


class Planner:
    """The methods for one curve in one coordinate system. A cost is a sum of kernel cycles, without the C between."""

    def __init__(self, builder: BundleBuilder, law: Law) -> None:
        self.options, self.law = builder.options, law
        self.kernels, self.coordinates = builder.kernels, law.coordinates
        self.order, self.bits = law.group.order, law.group.order.bit_length()
        self.budget = budget_for(builder.options, law.field.size)
        self.glv = Glv(builder, law)
        self.glv2 = Glv2.of(law)
        verifies_eddsa = law.model == "edwards" and "verify" in builder.options.ops
        if builder.options.double_mul == "full" and not verifies_eddsa:
            cause = "--double-mul full does not apply: only EdDSA verification uses half-size scalars"
            raise UsageError(cause, "leave it out")
        self.shortens_scalars = verifies_eddsa and builder.options.double_mul != "full"

    @property
    def stored_bases(self) -> int:
        """With scalars of half the length, the odd multiples of 2^half_bits G are stored as well as those of G."""
        return 2 if self.shortens_scalars or isinstance(self.double_mul, Halved) else 1

    @property
    def half_bits(self) -> int:
        return self.glv2.halves.columns if self.glv2 else self.bits // 2 + 1

    @property
    def half_limbs(self) -> int:
        """With room for a sign."""
        return self.half_bits // self.law.field.limb_bits + 1

    @cached_property
    def method(self) -> str:
        """How to multiply a variable point: the name of a template in templates/curve/methods/."""
        asked = self.options.scalar_mul
        if asked == "glv" and self.glv2:
            return "glv2"
        if asked == "glv" and (error := glv_obstacle(self.law)):
            raise error
        if asked == "ladder" and self.order < 5:
            raise UsageError(f"the ladder cannot work in a group of order {self.order}", "use --scalar-mul window")
        if asked != "auto":
            return asked
        if not glv_obstacle(self.law) and self._table_bytes(Glv.entries) <= self.budget.stack:
            lookup = self._lookup_cycles(Glv.entries, self.coordinates.addend)
            if self.glv.cycles(lookup) < self.window_cycles(self.window):
                return "glv"
        costs = {"window": self.window_cycles(self.window)}
        if self.options.has("window") and self.order >= 5:
            costs["ladder"] = self._ladder_cycles()
        if self.options.has("details") and self.glv2:
            costs["glv2"] = self._glv2_cycles(self.glv2_width)
        return min(costs, key=costs.__getitem__)

    @cached_property
    def glv2_width(self) -> int:
        """Of the signed windows on the two halves of a secret scalar."""
        return min(self._widths(), key=self._glv2_cycles)

    @cached_property
    def window(self) -> Window:
        """The signed window for a variable point."""
        return min((Window(self.order, width) for width in self._widths()), key=self.window_cycles)

    @cached_property
    def comb(self) -> Comb | None:
        """The smallest comb for G that is nearly the fastest. None if no table fits: G is then like any other point."""
        most = self.options.target.tuning.comb_entries
        room = min(most, self.budget.comb // self.law.size(self.coordinates.fixed))
        shapes = [
            Comb(self.order, teeth, blocks)
            for teeth in range(2, _WIDEST + 1)
            for blocks in range(1, (room >> teeth - 1) + 1)
        ]
        costs = {comb: self._comb_cycles(comb) for comb in shapes if not comb.has_identity()}
        tolerance = self.options.target.tuning.comb_gain
        fast_enough = [comb for comb, cost in costs.items() if cost <= tolerance * min(costs.values())]
        return min(fast_enough, key=lambda comb: (comb.blocks * comb.entries, costs[comb]), default=None)

    @cached_property
    def double_mul(self) -> Interleaved | JointForm:
        """How to compute kG + lQ."""
        asked = self.options.double_mul
        if asked in JOINT_FORMS:
            if not self.coordinates.chord:
                raise UsageError(f"--double-mul {asked} is for Weierstrass curves", "use --double-mul wnaf or auto")
            if self.order <= JOINT_FORMS[asked].largest:
                raise UsageError(f"{asked} cannot work in a group of order {self.order}", "use --double-mul wnaf")
            return JOINT_FORMS[asked]
        if asked == "glv":
            if not self.glv2:
                raise UsageError(f"--double-mul glv needs {NEEDS}", "use --double-mul wnaf or auto")
            return self._halved()
        if asked in FIXED_WIDTHS:
            width = int(asked.removeprefix("wnaf"))
            if 1 << width - 1 >= self.order:
                raise UsageError(f"{asked} is too wide for a group of order {self.order}", "use --double-mul wnaf")
            return Interleaved(width, width)
        plans: list[Interleaved | JointForm] = [self._interleaved(1)]
        if asked == "auto" and self.coordinates.chord and self.order > 3:
            plans += [form for form in JOINT_FORMS.values() if self._joint_bytes(form) <= self.budget.stack]
        if asked == "auto" and self.options.has("details") and self.glv2:
            plans.append(self._halved())
        return min(plans, key=self._double_mul_cycles)

    @cached_property
    def half_size_widths(self) -> Interleaved:
        """The widths for two points on the stack, two in flash, and scalars of `half_bits` bits."""
        chosen = self.double_mul
        assert isinstance(chosen, Interleaved)
        is_settled = isinstance(chosen, Halved) or self.options.double_mul in FIXED_WIDTHS
        return chosen if is_settled else self._interleaved(2)

    def terms(self, points: int) -> list[ScalarTerm]:
        """The scalars of an interleaved sum with one variable point, or with two and scalars of half the size."""
        if points == 2:
            stride = self.half_limbs * self.law.field.limb_bits
            return self.half_size_widths.half_terms(self.bits, self.half_bits, stride)
        assert isinstance(self.double_mul, Interleaved)
        return self.double_mul.terms(self.bits)

    @property
    def fuses_double_add(self) -> bool:
        """Whether to use the formula for 2r + q."""
        return self.options.has("fusion") and self.law.fusing_gain > 0

    def window_cycles(self, window: Window) -> int:
        """The cost of one multiplication by this window."""
        addend = self.coordinates.addend
        column = window.width * self.law.double_cycles + self.law.add_cycles(addend)
        lookup = self._lookup_cycles(window.entries, addend)
        return self._table_cycles(window.entries) + (window.columns - 1) * column + window.columns * lookup

    def scheduled_window_cycles(self) -> int:
        """The cost of one multiplication by the best window, with its formulas as scheduled, and every negation."""
        law, window, addend = self.law, self.window, self.coordinates.addend
        double, add = (each.scheduled_cycles - each.cycles for each in (law.double(), law.add(addend)))
        signs = (len(law.negated(addend)) - 1) * (law.field.cycles("select") + law.field.cycles("sub"))
        return self.window_cycles(window) + window.columns * (window.width * double + add + signs)

    def _widths(self, tables: int = 1) -> list[int]:
        """Each w for which so many tables of the odd multiples below 2^w fit on the stack, and stay below n."""
        fitting = (w for w in range(2, _WIDEST + 1) if tables * self._table_bytes(1 << w - 1) <= self.budget.stack)
        return [1, *(w for w in fitting if 1 << w < self.order)]

    def _table_bytes(self, entries: int) -> int:
        ratios = (entries - 1) * self.law.field.size if self.coordinates.chord else 0
        return entries * self.law.size(self.coordinates.addend) + ratios

    def _table_cycles(self, entries: int) -> int:
        law = self.law
        if entries == 1:
            return 0
        if not self.coordinates.chord:
            return law.double_cycles + (entries - 1) * law.add_cycles(self.coordinates.addend)
        each = law.coz("add-update-tracked").cycles + law.coz("normalize").cycles + law.field.cycles("mul")
        return entries * each + law.field.cycles("inv")

    def _lookup_cycles(self, entries: int, system: str) -> int:
        """The cost of gathering a digit, scanning the table for its entry, and negating that conditionally."""
        field = self.law.field
        scan = self.kernels.cycles(KernelId("scan", (entries, self.law.limbs(system)))) if entries > 1 else 0
        return scan + 3 * field.cycles("select") + field.cycles("sub")

    def _ladder_cycles(self) -> int:
        law = self.law
        if self.coordinates.chord:
            step = law.coz_step("add_sub").cycles + law.coz_step("add_update").cycles
        else:
            step = law.double_cycles + law.add_cycles(self.coordinates.addend) + law.field.cycles("mul")
        return self.bits * (step + self._lookup_cycles(2, self.coordinates.addend))

    def _glv2_cycles(self, width: int) -> int:
        assert self.glv2
        entries = 1 << width - 1
        return self._table_cycles(entries) + self.glv2.cycles(width, self._lookup_cycles(entries, "affine"))

    def _comb_cycles(self, comb: Comb) -> int:
        fixed, double = self.coordinates.fixed, self.law.double_cycles
        addition = self.law.add_cycles(fixed) + self._lookup_cycles(comb.entries, fixed)
        exceptions = comb.exceptional_additions * double if self.coordinates.chord else 0
        return (comb.spacing - 1) * double + comb.blocks * comb.spacing * addition + exceptions

    def _base_width(self, bases: int, budget: int) -> int:
        """For so many tables in flash, each within the budget."""
        room = min(_MOST_ENTRIES // bases, budget // self.law.size(self.coordinates.fixed))
        return min(max(1, room).bit_length() + 1, self.bits)

    def _interleaved(self, tables: int) -> Interleaved:
        base_width = self._base_width(2 if self.shortens_scalars else 1, self.budget.odd)
        plans = (Interleaved(base_width, width + 1) for width in self._widths(tables))
        return min(plans, key=lambda plan: self._double_mul_cycles(plan, tables))

    def _halved(self) -> Halved:
        """The images take the room that the temporaries of the first table have left."""
        widths = [w for w in self._widths() if w == 1 or self.law.size("affine") << w <= 3 * self.budget.stack // 2]
        plans = (Halved(self._base_width(2, self.budget.odd // 2), width + 1) for width in widths)
        return min(plans, key=self._double_mul_cycles)

    def _joint_bytes(self, form: JointForm) -> int:
        return self._table_bytes(len(form.points)) + self.bits

    def _double_mul_cycles(self, plan: Interleaved | JointForm, tables: int = 1) -> float:
        """The mean cost besides one doubling a bit, which is less for `Halved`."""
        fixed, addend = (self.law.add_cycles(each) for each in (self.coordinates.fixed, self.coordinates.addend))
        if isinstance(plan, JointForm):
            return self._table_cycles(len(plan.points)) + self.bits * plan.density * addend
        additions = fixed / (plan.base_width + 1) + addend / (plan.point_width + 1)
        cycles = tables * self._table_cycles(plan.point_entries) + self.bits * additions
        if isinstance(plan, Halved):
            assert self.glv2
            return cycles + self.glv2.extra_cycles(plan.point_entries)
        return cycles
