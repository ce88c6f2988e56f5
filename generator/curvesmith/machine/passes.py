"""The passes that take a kernel from its operations to a finished function, for every target."""

from collections.abc import Callable, Iterable, Sequence

from curvesmith.machine.allocator import Allocator
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.frame import lay_out
from curvesmith.machine.instruction import FAR, Address, Indexed, Instruction, Slot
from curvesmith.machine.ir import Unschedulable, Value
from curvesmith.machine.loops import loops
from curvesmith.machine.printing import Printer
from curvesmith.options import Options

Evictions = frozenset[tuple[Value, int]]  # what earlier rounds of allocation evicted, and when each was last used


class Compilation:
    """One attempt at a kernel, within one budget of registers. Each pass rewrites `code`, or raises Unschedulable.

    A target's subclass supplies the methods that raise NotImplementedError, and any other pass that it needs.
    """

    allocation_rounds = 2
    stack_pointer: int  # for `address`
    branch_reach: int | None = None  # for `choose_sizes`: the most bytes that a conditional branch can go back over
    condition = ""  # a preprocessor condition, if this attempt is only for some builds

    def __init__(self, kernel: KernelBuilder, options: Options) -> None:
        self.kernel, self.options = kernel, options
        self.code: list[Instruction] = []
        self.frame_bytes = 0  # spilled values and the scratch array
        self.stack = 0  # all the bytes that a call takes: the frame, the saved registers and the return address

    def passes(self) -> Sequence[Callable[[], None]]:
        return (
            self.allocate,
            self.lower,
            self.peephole,
            self.schedule,
            self.address,
            self.encode,
            self.reserve_frame,
            self.save_registers,
            self.choose_sizes,
        )

    # The passes, in their order.

    def allocate(self) -> None:
        """Give the values registers. Each round knows what those before it evicted, and the cheapest is kept."""
        early: Evictions = frozenset()
        results: list[list[Instruction]] = []
        for _ in range(self.allocation_rounds):
            allocator = self.allocator(early)
            if (code := allocator.run()) not in results:
                results.append(code)
            if allocator.evicted <= early:
                break
            early |= allocator.evicted
        self.code = min(results, key=self.allocation_cost) if len(results) > 1 else results[0]

    def lower(self) -> None:
        """Turn the allocator's instructions into the target's."""
        raise NotImplementedError

    def peephole(self) -> None:
        """Merge neighbouring instructions."""

    def schedule(self) -> None:
        """Reorder instructions so that fewer of them wait."""

    def address(self) -> None:
        """Lay out the frame, and give each operand in memory an addressing mode: here, a base and an offset."""
        limb_bytes = self.kernel.bits // 8
        layout = lay_out(self.code, self.kernel)

        def indexed(operand: object) -> object:
            if isinstance(operand, Slot):
                return Indexed(self.stack_pointer, layout.spills[operand])
            if not isinstance(operand, Address):
                return operand
            if operand.base is None:  # only the scratch array can be reached without a pointer
                return Indexed(self.stack_pointer, layout.scratch + limb_bytes * operand.cell.offset)
            return Indexed(operand.base, limb_bytes * operand.cell.offset, operand.offset_in)

        self.frame_bytes = layout.size
        self.code = [
            ins._replace(dst=tuple(map(indexed, ins.dst)), src=tuple(map(indexed, ins.src))) for ins in self.code
        ]

    def encode(self) -> None:
        """Replace what is not yet one machine instruction, and find the forms that each can take."""

    def reserve_frame(self) -> None:
        """Move the stack pointer down by `frame_bytes` on entry, and back at the end."""
        raise NotImplementedError

    def save_registers(self) -> None:
        """Save and restore the registers that the caller expects to keep, add the return, and set `stack`."""
        raise NotImplementedError

    def choose_sizes(self) -> None:
        """Choose between short and long forms: here, mark the loops that a conditional branch cannot close."""
        if self.branch_reach is not None:
            for head, end in loops(self.code):
                if (size := self.size(self.code[head:end])) > self.kernel.costs.longest_loop:
                    raise Unschedulable("a loop is too long for a jump")
                if size > self.branch_reach:
                    self.code[end] = self.code[end]._replace(encoding=FAR)

    # What the passes and the back end ask of a target.

    def allocator(self, early: Evictions) -> Allocator:
        """A new allocator, for one round."""
        raise NotImplementedError

    def allocation_cost(self, code: list[Instruction]) -> float:
        """What ranks the rounds of allocation."""
        return len(code)

    def cycles(self) -> int:
        """The cycles of one call of the finished code, with the call and the return."""
        raise NotImplementedError

    def size(self, code: Sequence[Instruction]) -> int:
        """The size of the code, in bytes."""
        raise NotImplementedError

    def printer(self) -> Printer:
        raise NotImplementedError

    def lines(self) -> list[str]:
        return self.printer().lines(self.code)

    def to_save(self, preserved: Iterable[int]) -> list[int]:
        """Of the registers that the platform's convention preserves, those that the kernel has to save."""
        return self.written(preserved) if self.kernel.saves else []

    def written(self, registers: Iterable[int]) -> list[int]:
        """Those of the registers that the code writes."""
        outputs = {operand for ins in self.code for operand in ins.dst}
        return [register for register in registers if register in outputs]
