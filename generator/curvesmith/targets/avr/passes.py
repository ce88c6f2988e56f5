"""The passes for AVR, under avr-gcc's calling convention."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.ir import Pointer, Unschedulable
from curvesmith.machine.passes import Compilation, Evictions
from curvesmith.options import Options
from curvesmith.targets.avr import code as avr
from curvesmith.targets.avr import timing
from curvesmith.targets.avr.addressing import FAR_SPARE, BaseRegister
from curvesmith.targets.avr.code import RAMPZ, AvrPrinter, X, Y, Z
from curvesmith.targets.avr.lowering import AvrFrame, lower
from curvesmith.targets.avr.peephole import pair_moves, post_increment
from curvesmith.targets.avr.select import SAVED, AvrAllocator

_REGISTERS = (*range(18, 28), 30, 31, 16, 17, *range(2, 16), 28, 29)  # in the order in which they are taken
_ALLOCATION_COSTS = {"load": 2, "store": 2, "hint": 0, "note": 0, "reclaim": 2}

Allocations = dict[frozenset[int], list[Instruction]]  # of one kernel, by the registers that were kept from them


class BaseAssignment(NamedTuple):
    """How one attempt uses X, Y and Z."""

    bases: Mapping[Pointer, int]  # the base register of each pointer
    has_frame: bool  # whether Y points into a frame
    lends_z: bool  # whether Z may hold data while no pointer needs it
    far: bool  # whether tables may lie above 64 KB


class AvrCompilation(Compilation):
    branch_reach = 126

    def __init__(
        self, kernel: KernelBuilder, options: Options, assignment: BaseAssignment, known: Allocations, condition: str
    ) -> None:
        """Attempts that leave the allocator the same registers share its work through `known`."""
        super().__init__(kernel, options)
        self._bases, self._has_frame, self._lends_z, self._far = assignment
        self._known, self.condition = known, condition
        self.allocation_rounds = kernel.choose("last: passes", (2, 3))
        pairs = [*self._bases.values(), *([Y] if self._has_frame else []), *([FAR_SPARE - 1] if self._far else [])]
        self._taken = frozenset(low + i for low in pairs for i in (0, 1))
        self._y_position = 0  # how far into the frame Y points at the end

    def allocator(self, early: Evictions) -> AvrAllocator:
        return AvrAllocator(self.kernel, [r for r in _REGISTERS if r not in self._taken], early, self._lends_z)

    def allocation_cost(self, code: list[Instruction]) -> float:
        return sum(_ALLOCATION_COSTS.get(ins.name, 1) for ins in code)

    def allocate(self) -> None:
        if self._taken not in self._known:
            super().allocate()
            self._known[self._taken] = self.code
        self.code = self._known[self._taken]

    def lower(self) -> None:
        waiting = [p for p, base in self._bases.items() if p.kind == "argument" and len(self._served_by(base)) > 1]
        self._frame = AvrFrame(self.kernel, self.code, waiting, self.kernel.area in self._bases)
        self.frame_bytes = self._frame.size
        if bool(self.frame_bytes) != self._has_frame:
            raise Unschedulable("the frame needs Y")
        self.code = lower(self.code, self._frame)

    def peephole(self) -> None:
        self.code = pair_moves(self.code)

    def address(self) -> None:
        """X and Z come first, since they may load their pointers from the frame, through Y."""
        frame, entry = self._frame, []
        for register in (X, Z):
            base = BaseRegister(register, self._served_by(register), frame.parked, self._far)
            self.code = base.rewrite(self.code)
            entry += self._set_on_entry(base)
        self.code = frame.arrange([*frame.park(self.code, self._argument_register), *entry, *self.code])
        if self._has_frame:
            base = BaseRegister(Y, [frame.pointer], {}, self._far)
            base.position = -1  # the stack pointer is just below the frame
            self.code = base.rewrite(self.code, frame.pointer)
            self._y_position = base.position
        else:
            base = BaseRegister(Y, self._served_by(Y), {}, self._far)
            body = base.rewrite(self.code)
            self.code = self._set_on_entry(base) + body

    def encode(self) -> None:
        """Addressing has done what these asked for."""
        self.code = [ins for ins in self.code if ins.name not in ("seek", "reclaim")]

    def reserve_frame(self) -> None:
        """Post-increments are chosen only now, because they can also take Y back to the top of the frame."""
        if self._has_frame:
            write = avr.write_stack_pointer(self.options.target, Y, spare=31)
            down = [*avr.read_stack_pointer(Y), *avr.add_constant(Y, -self.frame_bytes), *write]
            self.code = [*down, *self.code, *avr.add_constant(Y, self.frame_bytes - 1 - self._y_position), *write]
        self.code = post_increment(self.code)

    def save_registers(self) -> None:
        """The caller also expects r1 and RAMPZ to be zero."""
        written, saved = self.written([1]), self.to_save(SAVED)
        pushed = len(saved) + any(ins.name == "push" for ins in self.code)  # addressing may push one register
        self.stack = avr.return_address_bytes(self.options.target) + pushed + self.frame_bytes
        self.code = [*map(avr.push, saved), *self.code, *map(avr.pop, reversed(saved))]
        if written:
            self.code.append(Instruction("clr", (1,)))
        if self._far:
            self.code.append(avr.instruction("out", RAMPZ, 1))
        self.code.append(Instruction("ret"))

    def cycles(self) -> int:
        return timing.call_cycles(self.options.target) + timing.cycles(self.code, self.options.target)

    def size(self, code: Sequence[Instruction]) -> int:
        return avr.size(code)

    def printer(self) -> AvrPrinter:
        return AvrPrinter(self.kernel.names.tags)

    def _served_by(self, register: int) -> list[Pointer]:
        return [pointer for pointer, base in self._bases.items() if base == register]

    def _argument_register(self, pointer: Pointer) -> int:
        return avr.argument_pair(self.kernel.arguments.index(pointer))

    def _set_on_entry(self, base: BaseRegister) -> list[Instruction]:
        return [] if base.first is None else [avr.copy_pair(base.register, self._argument_register(base.first))]
