"""Sequences of calls on Armv6-M."""

from collections.abc import Sequence

from curvesmith.machine.backend import Routine
from curvesmith.machine.instruction import Indexed, Instruction
from curvesmith.machine.private import Call
from curvesmith.machine.sequence import SequenceWriter
from curvesmith.targets.armv6m import code as thumb
from curvesmith.targets.thumb.code import SP


class Armv6mSequence(SequenceWriter):
    word = 4

    def __init__(self, parameters: Sequence[str], calls: Sequence[Call], element: int, high: Sequence[int]) -> None:
        """`high` has those of r8 to r11 that the kernels may use."""
        super().__init__(parameters, calls, element)
        self._high = high

    def point(self, argument: int, offset: int) -> list[Instruction]:
        return [Instruction("add", (argument,), (SP,), modifier=offset)]

    def load(self, argument: int, offset: int, amount: int) -> list[Instruction]:
        return [Instruction("ldr", (argument,), (Indexed(SP, offset),)), *thumb.step(argument, amount)]

    def move(self, argument: int, source: int) -> Instruction:
        return Instruction("mov", (argument,), (source,))

    def constant(self, argument: int, value: int) -> list[Instruction]:
        return thumb.load_constant(argument, value)

    def call(self, symbol: str) -> Instruction:
        return Instruction("bl", (symbol,))

    def copy(self) -> list[Instruction]:
        bursts = (tuple(range(2, 2 + min(6, left))) for left in range(self.element // 4, 0, -6))
        return [ins for each in bursts for ins in (Instruction("ldm", each, arg=1), Instruction("stm", (), each, 0))]

    def finished(self, body: list[Instruction]) -> Routine:
        kept, frame = [Instruction("push", src=tuple(range(self.kept)))] * bool(self.kept), 4 * self.kept
        code = [*thumb.step(SP, -self.temporaries), *kept, *body, *thumb.step(SP, self.temporaries + frame)]
        code = thumb.saving(code, range(4, 8), self._high)
        stack = self.temporaries + frame + 4 * (5 + len(self._high))
        return Routine(thumb.Armv6mPrinter().lines(code), thumb.CALL + thumb.cycles(code), thumb.size(code), stack)
