"""The passes for Armv6-M, under the Arm procedure call standard."""

from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.frame import lay_out
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.ir import Unschedulable
from curvesmith.machine.liveness import without_idle_advances
from curvesmith.machine.passes import Compilation, Evictions
from curvesmith.options import Options
from curvesmith.targets.armv6m import code as thumb
from curvesmith.targets.armv6m.lowering import lower, park, step_through
from curvesmith.targets.armv6m.select import Armv6mAllocator
from curvesmith.targets.thumb.code import LR, SP

_FURTHEST = 1020  # bytes from SP
Allocations = dict[int, list[Instruction]]  # of one kernel, by the number of low registers


class Armv6mCompilation(Compilation):
    stack_pointer = SP
    branch_reach = 250

    def __init__(self, kernel: KernelBuilder, options: Options, low: int, high: Sequence[int], known: Allocations):
        """It may use the first `low` registers, and those in `high`. Attempts share allocations through `known`."""
        super().__init__(kernel, options)
        self._low, self._high, self._known = low, high, known
        self._thrift = kernel.choose("thrift", (1, 2, 3))
        self.allocation_rounds = kernel.choose("passes", (2, 3, 1))

    def allocator(self, early: Evictions) -> Armv6mAllocator:
        return Armv6mAllocator(self.kernel, range(self._low), early, self._thrift)

    def allocation_cost(self, code: list[Instruction]) -> float:
        return thumb.cycles(lower(code, park(code, self._high)))

    def allocate(self) -> None:
        if self._low not in self._known:
            super().allocate()
            self._known[self._low] = without_idle_advances(self.code)
        self.code = self._known[self._low]

    def lower(self) -> None:
        self.code = lower(self.code, park(self.code, self._high))

    def address(self) -> None:
        scratch = lay_out(self.code, self.kernel).scratch
        if scratch > _FURTHEST:
            raise Unschedulable("the frame is too large for a load's offset")
        super().address()
        pointing = Instruction("add", src=(SP,), modifier=scratch)
        self.code = [pointing._replace(dst=ins.dst) if ins.name == "address" else ins for ins in self.code]

    def encode(self) -> None:
        self.code = [
            part
            for ins in step_through(self.code)
            for part in (thumb.step(ins.dst[0], 4 * ins.arg[1]) if ins.name == "advance" else [ins])
        ]

    def reserve_frame(self) -> None:
        self.code = [*thumb.step(SP, -self.frame_bytes), *self.code, *thumb.step(SP, self.frame_bytes)]

    def save_registers(self) -> None:
        high = self.to_save(range(8, 12))
        low = sorted({*self.to_save(range(4, 8)), *range(4, 4 + len(high))})
        if low or self.written([LR]):
            self.code = thumb.saving(self.code, low, high)
            self.stack = 4 * (len(low) + len(high) + 1)
        else:
            self.code.append(Instruction("bx", src=(LR,)))
        self.stack += self.frame_bytes

    def cycles(self) -> int:
        return thumb.CALL + thumb.cycles(self.code)

    def size(self, code: Sequence[Instruction]) -> int:
        return thumb.size(code)

    def printer(self) -> thumb.Armv6mPrinter:
        return thumb.Armv6mPrinter(self.kernel.names.tags)
