"""The passes for Thumb-2, under the Arm procedure call standard or a private convention."""

from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.liveness import without_idle_advances
from curvesmith.machine.passes import Compilation, Evictions
from curvesmith.options import Options
from curvesmith.targets.thumb import private, timing
from curvesmith.targets.thumb.code import LR, PC, RETURN, ArmPrinter, size
from curvesmith.targets.thumb.encoding import encode, framed, stack
from curvesmith.targets.thumb.lowering import address_frame, lower
from curvesmith.targets.thumb.schedule import schedule
from curvesmith.targets.thumb.select import ArmAllocator


class ArmCompilation(Compilation):
    def __init__(
        self, kernel: KernelBuilder, options: Options, slow: timing.Slow, registers: Sequence[int], spare: int
    ) -> None:
        """The last `spare` of the registers are kept from the allocator, for gathering loads into bursts."""
        super().__init__(kernel, options)
        self._slow = slow
        self._registers, self._allocated = registers, sorted(registers[: len(registers) - spare])
        self._thrift = kernel.choose("thrift", (2, 1, 3, 5))
        self.allocation_rounds = kernel.choose("passes", (2, 3, 1))

    def allocator(self, early: Evictions) -> ArmAllocator:
        return ArmAllocator(self.kernel, self._allocated, early, self._thrift)

    def lower(self) -> None:
        self.code = lower(without_idle_advances(self.code), self.options.fpu)

    def schedule(self) -> None:
        self.code = schedule(self.code, self._registers)

    def address(self) -> None:
        self.code, self.frame_bytes = address_frame(self.code, self.kernel)

    def encode(self) -> None:
        if private.is_private(self.kernel):
            self.code = private.place_results(self.code, self._registers)
        self.code = encode(self.code, self.kernel.small)

    def reserve_frame(self) -> None:
        self.code = framed(self.code, self.frame_bytes)

    def save_registers(self) -> None:
        """If any register is saved, so is lr: popping it into pc then returns."""
        written = [] if private.is_private(self.kernel) else self.written([*range(4, 12), LR])
        saved = [register for register in written if register != LR]
        if written:
            self.code = [stack("push", [*saved, LR]), *self.code, stack("pop", [*saved, PC])]
            self.stack = self.frame_bytes + 4 * (len(saved) + 1)
        else:
            self.code.append(RETURN)
            self.stack = self.frame_bytes

    def choose_sizes(self) -> None:
        self.code = timing.choose_widths(self.code, self.kernel.small, self._slow)

    def cycles(self) -> int:
        return timing.cycles(self.code, self._slow) + timing.CALL_AND_RETURN

    def size(self, code: Sequence[Instruction]) -> int:
        return size(code)

    def printer(self) -> ArmPrinter:
        return ArmPrinter(self.kernel.names.tags)
