"""Sequences of calls on RV32."""

from collections.abc import Sequence

from curvesmith.machine.backend import Routine
from curvesmith.machine.instruction import Indexed, Instruction
from curvesmith.machine.private import Call
from curvesmith.machine.sequence import SequenceWriter
from curvesmith.targets.rv32 import code as rv
from curvesmith.targets.rv32.code import ARGUMENTS, RA, SAVED, SP


class Rv32Sequence(SequenceWriter):
    word = 4

    def __init__(self, parameters: Sequence[str], calls: Sequence[Call], element: int, compressed: bool) -> None:
        super().__init__(parameters, calls, element)
        self._compressed = compressed

    def point(self, argument: int, offset: int) -> list[Instruction]:
        return rv.step(ARGUMENTS[argument], SP, offset)

    def load(self, argument: int, offset: int, amount: int) -> list[Instruction]:
        register = ARGUMENTS[argument]
        return [Instruction("lw", (register,), (Indexed(SP, offset),)), *rv.step(register, register, amount)]

    def move(self, argument: int, source: int) -> Instruction:
        return Instruction("mv", (ARGUMENTS[argument],), (ARGUMENTS[source],))

    def constant(self, argument: int, value: int) -> list[Instruction]:
        return rv.load_constant(ARGUMENTS[argument], value)

    def call(self, symbol: str) -> Instruction:
        return Instruction("jal", modifier=symbol)

    def copy(self) -> list[Instruction]:
        target, source, limb = ARGUMENTS[:3]
        pairs = (
            (Instruction("lw", (limb,), (Indexed(source, at),)), Instruction("sw", (Indexed(target, at),), (limb,)))
            for at in range(0, self.element, 4)
        )
        return [ins for pair in pairs for ins in pair]

    def finished(self, body: list[Instruction]) -> Routine:
        start = 4 * self.kept + self.temporaries
        saved = {register: Indexed(SP, start + 4 * i) for i, register in enumerate((RA, *SAVED))}
        kept = {register: Indexed(SP, 4 * i) for i, register in enumerate(ARGUMENTS[: self.kept])}
        stack = rv.aligned_frame(start + 4 * len(saved))
        stores = [Instruction("sw", (place,), (register,)) for register, place in (saved | kept).items()]
        loads = [Instruction("lw", (register,), (place,)) for register, place in saved.items()]
        code = [*rv.step(SP, SP, -stack), *stores, *body, *loads, *rv.step(SP, SP, stack), Instruction("ret")]
        return Routine(rv.Rv32Printer().lines(code), rv.CALL + rv.cycles(code), rv.size(code, self._compressed), stack)
