"""Sequences of calls on AVR."""

from collections.abc import Sequence

from curvesmith.machine.backend import Routine
from curvesmith.machine.instruction import Immediate, Indexed, Indirect, Instruction
from curvesmith.machine.private import Call
from curvesmith.machine.sequence import SequenceWriter
from curvesmith.target import Target
from curvesmith.targets.avr import code as avr
from curvesmith.targets.avr import timing
from curvesmith.targets.avr.code import X, Y, Z, argument_pair, instruction
from curvesmith.targets.avr.select import SAVED


class AvrSequence(SequenceWriter):
    """Y is a copy of the stack pointer, which is just below the frame."""

    word = 2

    def __init__(self, parameters: Sequence[str], calls: Sequence[Call], element: int, target: Target) -> None:
        super().__init__(parameters, calls, element)
        self._target = target

    def before_pointing(self) -> list[Instruction]:
        return avr.read_stack_pointer(Y)

    def point(self, argument: int, offset: int) -> list[Instruction]:
        return [avr.copy_pair(argument_pair(argument), Y), *avr.add_constant(argument_pair(argument), offset + 1)]

    def load(self, argument: int, offset: int, amount: int) -> list[Instruction]:
        loads = [Instruction("ldd", (argument_pair(argument) + i,), (Indexed(Y, offset + 1 + i),)) for i in (0, 1)]
        return [*loads, *avr.add_constant(argument_pair(argument), amount)]

    def move(self, argument: int, source: int) -> Instruction:
        return avr.copy_pair(argument_pair(argument), argument_pair(source))

    def constant(self, argument: int, value: int) -> list[Instruction]:
        return [instruction("ldi", argument_pair(argument), Immediate(value))]

    def call(self, symbol: str) -> Instruction:
        return Instruction("call", (symbol,))

    def copy(self) -> list[Instruction]:
        counter = argument_pair(0)
        code = [avr.copy_pair(Z, argument_pair(0)), avr.copy_pair(X, argument_pair(1)), *self.constant(0, self.element)]
        code += [Instruction("loop", arg=self.element), Instruction("ld", (0,), (Indirect(X, True),))]
        return [
            *code,
            Instruction("st", (Indirect(Z, True),), (0,)),
            Instruction("dec", (counter,)),
            Instruction("end"),
        ]

    def finished(self, body: list[Instruction]) -> Routine:
        target, frame = self._target, self.temporaries + 2 * self.kept
        kept = [avr.push(argument_pair(argument) + i) for argument in reversed(range(self.kept)) for i in (1, 0)]
        code = [*self._move_stack_pointer(-self.temporaries), *kept, *body, *self._move_stack_pointer(frame)]
        code = [*map(avr.push, SAVED), *code, *map(avr.pop, reversed(SAVED)), Instruction("ret")]
        cycles, stack = timing.call_cycles(target) + timing.cycles(code, target), avr.return_address_bytes(target)
        return Routine(avr.AvrPrinter().lines(code), cycles, avr.size(code), stack + len(SAVED) + frame)

    def _move_stack_pointer(self, amount: int) -> list[Instruction]:
        write = avr.write_stack_pointer(self._target, Y, spare=31)
        return [*avr.read_stack_pointer(Y), *avr.add_constant(Y, amount), *write] if amount else []
