"""Formulas as data, to save flash: four bytes a step in a table, and one interpreter that runs them.

A step is (target, first operand, second operand, operation). The low three bits of a slot's byte pick a struct: 0 for
the temporaries, then the function's parameters. The high five give the element's index in that struct. If every offset
fits, they give the offset in bytes instead, which saves a multiplication for each operand.

Operations count from 1, and 0 ends a formula. The numbers after the last operation load the field's constants.
"""

from collections.abc import Sequence

from curvesmith.field.base import Field
from curvesmith.formula.printing import FormulaFunction
from curvesmith.formula.slots import FormulaStep

_TABLE = "formula_steps"
_TABLE_ENTRIES = 256
_STEP_BYTES = 4
_MOST_PARAMETERS = 4
_MOST_TEMPORARIES = 32


class Interpreter:
    """`functions` are those that are interpreted: none, unless that saves flash."""

    def __init__(self, field: Field, functions: Sequence[FormulaFunction]) -> None:
        self.field, self.bundle = field, field.bundle
        self.functions = self._choose(functions)
        self.operations = sorted(
            {step.operation for function in self.functions for step in function.formula.steps} - {"constant"}
        )
        self.parameters = max((len(function.types) for function in self.functions), default=0)
        self.limbs = max(8 * _STEP_BYTES // field.limb_bits, 1)
        places = (
            self._slot(slot, f)[0] for f in self.functions for s in f.formula.steps for slot in (s.target, *s.operands)
        )
        self.in_bytes = field.size % 8 == 0 and max(places, default=0) * field.size < 256
        self._starts: dict[FormulaFunction, int] = {}
        self._getter = ""
        if self.functions:
            table = self.bundle.kernels.table(_TABLE, self.limbs)
            for function in self.functions:
                words = [self._encode(step, function) for step in function.formula.steps]
                self._starts[function], *_ = [table.add(word) for word in (*words, 0)]

    def source(self) -> str:
        """The interpreter in C."""
        return self.bundle.render(
            "field/interpreter.c.j2", F=self.field, interpreter=self, table=_TABLE, get_constant=self._getter
        )

    def body(self, function: FormulaFunction) -> list[str]:
        """The C that runs one formula."""
        temporaries = function.formula.temporaries
        structs = ["t" if temporaries else "0", *function.types, *["0"] * (self.parameters - len(function.types))]
        call = f"{self.bundle.options.prefix}_interpret({self._starts[function]}, {', '.join(structs)});"
        return [f"{self.field.type} t[{temporaries}];", "", call] if temporaries else [call]

    def _choose(self, functions: Sequence[FormulaFunction]) -> list[FormulaFunction]:
        options, size = self.bundle.options, self.field.size
        if options.has("details") or (size & size - 1 and not options.target.abi.multiplies_inline):
            return []
        call, own_bytes = options.target.tuning.call_bytes, options.target.tuning.interpreter_bytes
        entry = max(_STEP_BYTES, self.field.limb_bits // 8)
        chosen, room, saved = [], _TABLE_ENTRIES, 0
        for function in functions:
            steps = len(function.formula.steps)
            saving = steps * (call - entry) - entry - call
            fits = len(function.types) <= _MOST_PARAMETERS and function.formula.temporaries <= _MOST_TEMPORARIES
            fits &= not function.formula.id.meaning.switched and not (function.formula.repeats and options.has("calls"))
            # Later parameters are passed as const, and gcc warns of one that is not yet initialised.
            fits &= all(name in function.formula.id.reads for name in [*function.types][1:])
            # An inversion in the interpreter would be linked into every program, and count toward every stack.
            if fits and saving > 0 and steps < room and not function.formula.counts["inv"]:
                chosen.append(function)
                room, saved = room - steps - 1, saved + saving
        return chosen if saved > own_bytes else []

    def _encode(self, step: FormulaStep, function: FormulaFunction) -> int:
        slots = (self._slot(slot, function) for slot in (step.target, *step.operands))
        codes = [place * (self.field.size if self.in_bytes else 8) + struct for place, struct in slots]
        codes += [codes[0]] * (3 - len(codes))
        if step.value is None:
            operation = self.operations.index(step.operation)
        else:
            self._getter, index = self.field.constant(self.field.encode(step.value))
            operation = len(self.operations) + index
        return int.from_bytes(bytes([*codes, operation + 1]), "little")

    @staticmethod
    def _slot(slot: str | int | None, function: FormulaFunction) -> tuple[int, int]:
        """A slot's index within its struct, and the number of that struct."""
        place = function.place_of(slot)
        assert place is not None
        return (place, 0) if isinstance(place, int) else (place[1], [*function.types].index(place[0]) + 1)
