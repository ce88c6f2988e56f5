"""One formula, specialised for its coordinate systems, a curve and a target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

from curvesmith.field.base import Field
from curvesmith.formula.bounds import tighten
from curvesmith.formula.costs import MOVES, StepCosts
from curvesmith.formula.entry import FormulaEntry
from curvesmith.formula.fusion import fuse, share_reductions
from curvesmith.formula.graph import Graph, Node, needed
from curvesmith.formula.in_registers import Forwarder
from curvesmith.formula.slots import FormulaStep, schedule
from curvesmith.maths.expression import evaluate
from curvespec.formulas import FormulaId
from curvespec.kernels import Convention, KernelId
from curvespec.systems import COEFFICIENTS, RATIO, SYSTEMS, is_point

# A formula for the system on the left also serves the one on the right, which is the same with z = 1.
_WITH_UNIT_Z = {
    "jacobian": "affine",
    "modified": "affine",
    "projective": "affine",
    "extended": "affine",
    "extendedt": "affinet",
    "xz": "xonly",
}
# What the loops of a scalar multiplication repeat. Only these get fused kernels, or assembly.
_REPEATED = ("double", "triple", "add", "sub", "dedicated", "double_add", "add_update", "add_sub", "ladder")
_MOST_ARGUMENTS = 4  # that a formula in assembly takes


def serves(written: FormulaId, wanted: FormulaId) -> bool:
    """Whether a formula gives one for `wanted` by setting z = 1 in its inputs or by dropping outputs."""
    systems = SYSTEMS[written.model]

    def includes(larger: str, smaller: str) -> bool:
        if larger == smaller or not (is_point(larger) and is_point(smaller)):
            return larger == smaller
        return systems[smaller].scale == systems[larger].scale and (
            systems[smaller].meaning.items() <= systems[larger].meaning.items()
        )

    def accepts(own: str, given: str) -> bool:
        return includes(given, own) or (_WITH_UNIT_Z.get(own) == given and "coz" not in written.inputs)

    outputs = written.outputs[: len(wanted.outputs)] if written.outputs[-1] == RATIO else written.outputs
    return (
        (written.operation, len(outputs)) == (wanted.operation, len(wanted.outputs))
        and all(map(accepts, written.inputs, wanted.inputs))
        and all(map(includes, outputs, wanted.outputs))
    )


def place(operand: str, coordinate: str) -> str:
    """The name of a slot: "p.x", or "k" for an element."""
    return f"{operand}.{coordinate}" if coordinate else operand


class Formula:
    """Reading its costs leaves the bundle as it is. Reading `symbol`, or printing it, adds it to the bundle."""

    def __init__(
        self,
        entry: FormulaEntry,
        formula_id: FormulaId,
        field: Field,
        in_place: bool,
        within: str,
        emit: Callable[[Formula], str],
    ) -> None:
        self.entry, self.id, self.field, self.in_place = entry, formula_id, field, in_place
        self._within, self._emit = within, emit
        self.vartime = False

    def __str__(self) -> str:
        return self.symbol

    @cached_property
    def symbol(self) -> str:
        return self._emit(self)

    @cached_property
    def on_public_points(self) -> Formula:
        """The same steps with the target's faster kernels for public operands; or this formula, if it has none."""
        catalog = self.field.bundle.kernels.catalog
        if not (self.repeats and catalog.has_vartime_kernel(KernelId("mul", field=self.field.name))):
            return self
        twin = copy(self)
        vars(twin).pop("symbol", None)
        twin.vartime = True
        return twin

    def kernel(self, step: FormulaStep) -> KernelId:
        """The kernel that a step calls."""
        kernel = self.field.kernel(step.operation, self.convention, step.tight)
        is_faster = self.vartime and self.field.bundle.kernels.catalog.has_vartime_kernel(kernel)
        return replace(kernel, vartime=True) if is_faster and kernel.convention is not Convention.THUNK else kernel

    @cached_property
    def counts(self) -> Counter[str]:
        """How often it uses each operation of the field."""
        return Counter(node.operation for node in needed(self._results.values()))

    @cached_property
    def cycles(self) -> int:
        """An estimate of its cycles, from `counts`."""
        return sum(self.costs.with_transfer(operation) * times for operation, times in self.counts.items())

    @property
    def scheduled_cycles(self) -> int:
        """Its cycles after its steps are fused and ordered. This is more accurate than `cycles`, and slower to find."""
        moved = sum((None not in step.operands) + (step.target is not None) for step in self.steps)
        return sum(self.costs.cycles(step.operation, step.tight) for step in self.steps) + moved * self.costs.transfer

    @cached_property
    def convention(self) -> Convention:
        """The convention of its calls. It is written in assembly exactly when that is a private one."""
        if not self.repeats or len(self.containers) + self.id.meaning.switched > _MOST_ARGUMENTS:
            return Convention.PLATFORM
        calls_only_kernels = all(map(self.field.is_kernel, set(self.counts) - set(MOVES)))
        return self.field.private_convention if calls_only_kernels else Convention.PLATFORM

    @property
    def in_assembly(self) -> bool:
        return self.convention is not Convention.PLATFORM

    @property
    def tight(self) -> bool:
        """Whether it uses tight kernels. Then p and q must be fully reduced, or as its previous call left them."""
        return (
            self.field.bundle.options.has("fusion")
            and self.id.operation == "ladder"
            and self.field.bundle.kernels.catalog.has_tight_kernels(self.field.name)
        )

    @cached_property
    def costs(self) -> StepCosts:
        return StepCosts(self.field, self.convention)

    @property
    def repeats(self) -> bool:
        builds_table = RATIO in self.id.outputs and not self.field.bundle.options.has("details")
        return self.id.operation in _REPEATED and not builds_table

    @property
    def temporaries(self) -> int:
        return len({step.target for step in self.steps if isinstance(step.target, int)})

    @cached_property
    def containers(self) -> dict[str, str]:
        """For each C parameter, the system whose struct it points to."""
        systems = self.id.writes | self.id.reads
        for output, source in self.id.partners.items():
            for name in (output, source):
                if self._within and self._contains(self._within, systems[name]):
                    systems[name] = self._within
            if self.in_place and not self._contains(systems[source], systems[output]):
                if not self._contains(systems[output], systems[source]):
                    raise self.entry.error(f"{systems[output]} cannot replace {systems[source]} in place")
                systems[source] = systems[output]
        return {name: systems[name] for name in self.id.parameters(self.in_place)}

    @property
    def homes(self) -> Mapping[str, str]:
        """The C parameter that receives each output."""
        return {name: self.id.partners.get(name, name) if self.in_place else name for name in self.id.writes}

    @cached_property
    def steps(self) -> list[FormulaStep]:
        formula_id, containers = self.id, self.containers
        results, writable = {}, {}
        for output, home in self.homes.items():
            source = formula_id.partners.get(output, "")
            overlaps = containers.get(source) == containers[home]
            for coordinate in formula_id.coordinates(containers[home]):
                writable[place(home, coordinate)] = place(source, coordinate) if overlaps else ""
            for coordinate in formula_id.coordinates(formula_id.writes[output]):
                results[place(home, coordinate)] = self._results[place(output, coordinate)]
        options = self.field.bundle.options
        overlapped = options.target.tuning.out_of_order and options.has("formulas")
        is_rare = formula_id.model == "montgomery" and formula_id.operation == "double"  # a few, beside the ladder
        cycles = self.cycles * (self.field.modulus.bit_length() if is_rare else 1)  # against which flash is weighed
        results = fuse(results, self.costs, cycles) if self.repeats and options.has("formulas") else results
        if self.repeats and self.field.bundle.kernels.catalog.has_two_products(self.field.name):
            results = share_reductions(results, self.costs)
        results = tighten(results) if self.tight else results
        forwarder = Forwarder(self.costs, cycles) if self.convention is Convention.IN_REGISTERS else None
        return schedule(results, writable, self.costs.cycles if overlapped else None, forwarder)

    def _contains(self, larger: str, smaller: str) -> bool:
        return set(self.id.coordinates(smaller)) <= set(self.id.coordinates(larger))

    @cached_property
    def _results(self) -> dict[str, Node]:
        """The value of each output coordinate, by slot."""
        entry, formula_id, graph = self.entry, self.id, Graph(self.field)
        curve = formula_id.curve(self.field.bundle.spec)
        coefficients = {name: graph.constant(graph.numbers(getattr(curve, name))) for name in COEFFICIENTS}
        names = coefficients | ({"i": graph.constant(graph.numbers((0, 1)))} if graph.numbers.extension else {})
        for (operand, given), own in zip(formula_id.reads.items(), entry.id.inputs):
            values = {
                coordinate: graph.input(place(operand, coordinate)) for coordinate in formula_id.coordinates(given)
            }
            for coordinate in formula_id.coordinates(own):
                if coordinate not in values:
                    meaning = SYSTEMS[formula_id.model][own].meaning[coordinate]
                    values[coordinate] = evaluate(meaning, coefficients | values | {"z": graph.number(1)}, graph.number)
                names[place(operand, coordinate)] = values[coordinate]
        for target, expression, line in entry.steps:
            try:
                names[target] = evaluate(expression, names, graph.number)
            except (ValueError, ZeroDivisionError) as error:
                raise entry.error(str(error), line) from None
        slots = [
            place(name, each) for name, system in formula_id.writes.items() for each in formula_id.coordinates(system)
        ]
        if missing := [slot for slot in slots if slot not in names]:
            raise entry.error(f"it never sets {', '.join(missing)}")
        return {slot: names[slot] for slot in slots}
