"""A formula as a function: its contract, its signature, and its body in C or as calls from assembly."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from curvesmith.formula.formula import Formula, place
from curvesmith.formula.slots import FormulaStep
from curvesmith.machine.private import Call, Place
from curvesmith.options import DOUBLE_MUL_OPS
from curvespec.systems import ELEMENTS, SYSTEMS, is_point

_COST_LETTERS = {"mul": "M", "sqr": "S", "inv": "I"}


@dataclass(frozen=True, eq=False)
class FormulaFunction:
    """`types` has the C type of each parameter, in order."""

    symbol: str
    formula: Formula
    types: Mapping[str, str]

    @property
    def parameters(self) -> list[str]:
        written = self.formula.homes.values()
        pointers = [f"{'' if name in written else 'const '}{type} *{name}" for name, type in self.types.items()]
        return pointers + (["unsigned bit"] if self.formula.id.meaning.switched else [])

    @property
    def signature(self) -> str:
        parameters = self.parameters
        line = f"void {self.symbol}({', '.join(parameters)})"
        return line if len(line) < 120 else f"void {self.symbol}(\n    {', '.join(parameters)})"

    @property
    def contract(self) -> list[str]:
        """The lines of the comment above the function."""
        formula, formula_id, entry = self.formula, self.formula.id, self.formula.entry
        reads = [
            f"{name} = {self._operand(formula_id.meaning.inputs[name], system)}"
            for name, system in formula_id.reads.items()
        ]
        writes = [
            f"{formula.homes[name]} = {self._operand(point, formula_id.writes[name])}"
            for name, point in formula_id.meaning.outputs.items()
            if point
        ]
        costly = [f"{formula.counts[name]}{letter}" for name, letter in _COST_LETTERS.items() if formula.counts[name]]
        sentences = [
            f"Out: {'; '.join([*writes, *formula_id.element_claims])}.",
            f"In: {'; '.join(reads) or 'nothing'}.",
        ]
        if formula_id.meaning.switched:
            sentences.append("If the lowest bit of `bit` is set, the inputs p and q are swapped.")
        if formula.vartime:
            sentences.append("Its time depends on its operands, which must be public.")
        if formula.tight:
            sentences.append(
                "The coordinates of p and q must be fully reduced, or as a call of this function left them."
            )
        sentences += [
            " ".join(self._memory_rules()),
            f"Exceptions: {entry.exceptions.rstrip('.')}.",
            f"Formula {entry.name}, {' + '.join(costly) or '0M'}. Source: {entry.source.rstrip('.')}.",
        ]
        return [line for sentence in sentences for line in textwrap.wrap(sentence, 112, subsequent_indent="  ")]

    def calls(self) -> list[str]:
        """The body as a flat list of calls."""
        temporaries = self.formula.temporaries
        lines = [f"{self.formula.field.type} t[{temporaries}];", ""] if temporaries else []
        used = {str(slot).partition(".")[0] for step in self.formula.steps for slot in (step.target, *step.operands)}
        lines += [f"(void){name};" for name in self.types if name not in used]
        return lines + [self._statement(step) for step in self.formula.steps]

    def sequence(self) -> list[Call]:
        """The body as calls of private kernels."""
        return [self._call(step) for step in self.formula.steps]

    def _call(self, step: FormulaStep) -> Call:
        formula, field = self.formula, self.formula.field
        target, *operands = (self.place_of(slot) for slot in (step.target, *step.operands))
        if step.value is not None:
            getter, index = field.constant(field.encode(step.value))
            return Call(getter, target, index=index)
        if step.operation == "copy":
            return Call("", target, operands)
        if step.operation == "select":
            operands.append(("bit", 0))
        inline = formula.costs.inline(step.operation, formula.cycles) if self._inlines and not step.tight else None
        return Call(self._callee(step), target, operands, inline=inline)

    @property
    def _inlines(self) -> bool:
        """Whether it is most of its loop, and has so many sums that their calls count."""
        formula_id, options = self.formula.id, self.formula.field.bundle.options
        if (formula_id.model, formula_id.operation) == ("weierstrass", "double"):
            return options.has("details") and not options.ops.isdisjoint(("ecdh", *DOUBLE_MUL_OPS))
        return formula_id.operation == "ladder" and options.has("fusion")

    def place_of(self, slot: str | int | None) -> Place | None:
        if not isinstance(slot, str):
            return slot
        name, _, coordinate = slot.partition(".")
        return name, self.formula.id.coordinates(self.formula.containers[name]).index(coordinate)

    def _memory_rules(self) -> Iterator[str]:
        formula, formula_id = self.formula, self.formula.id
        overlaps = [f"{r} may be {p}" for r, p in formula_id.partners.items() if self.types.get(r) == self.types[p]]
        if overlaps:
            yield f"{' and '.join(overlaps)}; nothing else may overlap an output."
        elif len(self.types) > 1:
            yield "Parameters must not overlap, unless both are only read."
        outputs = {
            place(formula.homes[r], each)
            for r, system in formula_id.writes.items()
            for each in formula_id.coordinates(system)
        }
        if scratch := {step.target for step in formula.steps if isinstance(step.target, str)} - outputs:
            yield f"Also overwritten: {', '.join(map(_object, sorted(scratch)))}."

    def _operand(self, point: str | None, system: str) -> str:
        if not is_point(system):
            return "any element" if system == "element" else f"{ELEMENTS[system]} of p"
        meaning = SYSTEMS[self.formula.id.model][system].meaning
        return f"{point} as ({', '.join(meaning.values())})"

    def _statement(self, step: FormulaStep) -> str:
        field = self.formula.field
        if step.value is not None:
            return field.load(_address(step.target), step.value)
        if step.operation == "copy":
            return f"{_object(step.target)} = {_object(step.operands[0])};"
        arguments = [_address(slot) for slot in (step.target, *step.operands)]
        if step.operation == "select":
            arguments.append("bit")
        return f"{self._callee(step)}({', '.join(arguments)});"

    def _callee(self, step: FormulaStep) -> str:
        """Add the function that a step calls to the bundle, and return its symbol."""
        field = self.formula.field
        if not field.is_kernel(step.operation):
            return field(step.operation)
        return field.bundle.kernels.include(self.formula.kernel(step))


def _object(slot: str | int | None) -> str:
    assert slot is not None
    if isinstance(slot, int):
        return f"t[{slot}]"
    return slot.replace(".", "->") if "." in slot else f"*{slot}"


def _address(slot: str | int | None) -> str:
    return f"&{_object(slot)}".removeprefix("&*")
