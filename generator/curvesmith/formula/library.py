"""The formulas of one bundle: choosing among the entries, and emitting what was used."""

from collections.abc import Sequence

from curvesmith.field.base import Field
from curvesmith.formula.entry import FormulaEntry, shipped
from curvesmith.formula.formula import Formula, serves
from curvesmith.formula.interpreter import Interpreter
from curvesmith.formula.printing import FormulaFunction
from curvesmith.machine.variant import parameters
from curvesmith.maths.field import FiniteField
from curvespec.formulas import FormulaId
from curvespec.systems import SYSTEMS, is_point

_SOURCE = "_formulas.c"


class Formulas:
    """Formulas over one field.

    With `in_place`, a formula's outputs replace its inputs. With `within`, the outputs and the inputs that they replace
    are passed in the struct of that larger system, provided that it has their coordinates.
    """

    def __init__(self, field: Field) -> None:
        self.field, self.bundle = field, field.bundle
        self._made: dict[tuple[str, FormulaId, bool, str], Formula] = {}
        self._functions: dict[str, FormulaFunction] = {}
        self._types: set[str] = set()

    def entries(self, model: str) -> list[FormulaEntry]:
        """The shipped entries whose conditions the curve meets."""
        spec = self.bundle.spec
        numbers = FiniteField(spec.prime, spec.extension)
        return [
            entry
            for entry in shipped(model)
            if all(numbers(getattr(entry.id.curve(spec), key)) == value for key, value in entry.when.items())
        ]

    def best(
        self,
        model: str,
        operation: str,
        inputs: Sequence[str],
        outputs: Sequence[str],
        *,
        in_place: bool = False,
        within: str = "",
    ) -> Formula:
        """The fastest such formula, or to save flash the shortest of those with the fewest products."""
        formula_id = FormulaId(model, operation, tuple(inputs), tuple(outputs))
        candidates = [self.specialise(entry, formula_id, in_place, within) for entry in self._serving(formula_id)]
        if not candidates:
            raise LookupError(f"specs/formulas has nothing for {formula_id}")
        return min(candidates, key=(lambda each: (each.cycles,)) if self.bundle.options.has("formulas") else _length)

    def named(self, model: str, name: str, *, in_place: bool = False, within: str = "") -> Formula:
        """One entry, with the coordinate systems that it is written for."""
        entry = {entry.name: entry for entry in self.entries(model)}[name]
        return self.specialise(entry, entry.id, in_place, within)

    def specialise(self, entry: FormulaEntry, formula_id: FormulaId, in_place: bool, within: str = "") -> Formula:
        """An entry as the formula `formula_id`, which it must serve."""
        key = (entry.name, formula_id, in_place, within)
        if key not in self._made:
            self._made[key] = Formula(entry, formula_id, self.field, in_place, within, self._emit)
        return self._made[key]

    def coordinates(self, system: str) -> tuple[str, ...]:
        """The members of a system's struct. They are the same in every model that has the system."""
        return next(systems[system] for systems in SYSTEMS.values() if system in systems).coordinates

    def type(self, system: str) -> str:
        """The C type of an operand in this system, declared on first use."""
        if not is_point(system):
            return self.field.type
        name = f"{self.bundle.options.prefix}_{system}"
        if system not in self._types:
            self._types.add(system)
            members = ", ".join(self.coordinates(system))
            self.bundle.declare("_internal.h", f"typedef struct {{ {self.field.type} {members}; }} {name};\n")
        return name

    def finish(self) -> None:
        """Write the formulas that are in C. Without the upgrade `details` some may be interpreted, to save flash."""
        functions = [function for function in self._functions.values() if not function.formula.in_assembly]
        interpreter = Interpreter(self.field, functions)
        if interpreter.functions:
            self.bundle.define(_SOURCE, interpreter.source())
        for function in functions:
            body = interpreter.body(function) if function in interpreter.functions else function.calls()
            self.bundle.define(_SOURCE, self.bundle.render("field/formula.c.j2", function=function, body=body))

    def _serving(self, formula_id: FormulaId) -> list[FormulaEntry]:
        return [entry for entry in self.entries(formula_id.model) if serves(entry.id, formula_id)]

    def _emit(self, formula: Formula) -> str:
        types = {name: self.type(system) for name, system in formula.containers.items()}
        stem = f"{self.bundle.options.prefix}_{formula.id.name(self.bundle.spec)}"
        ending = "_tight" if formula.tight else "_vartime" if formula.vartime else ""
        symbol, number = stem + ending, 1
        while (other := self._functions.get(symbol)) and (other.types, other.formula.steps) != (types, formula.steps):
            number += 1
            symbol = f"{stem}_{number}{ending}"
        if other is None:
            self._functions[symbol] = function = FormulaFunction(symbol, formula, types)
            if formula.in_assembly:
                self._assemble(function)
            else:
                function.calls()  # asks for the kernels now, so that their size counts when tables are chosen
            self.bundle.declare("_internal.h", f"{function.signature};\n")
        return symbol

    def _assemble(self, function: FormulaFunction) -> None:
        signature, contract = parameters(", ".join(function.parameters)), "\n// ".join(function.contract)
        self.bundle.kernels.add_sequence(function.symbol, self.field.name, signature, contract, function.sequence())


def _length(formula: Formula) -> tuple[int, ...]:
    """The rank without the upgrade `formulas`: inversions, then products, and last the steps, of a few bytes each."""
    counts = formula.counts
    return counts["inv"], counts["mul"] + counts["sqr"], counts.total()
