"""The back end for Armv6-M."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import without_unused
from curvesmith.machine.choices import Choices
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.ir import Op, Parameter
from curvesmith.machine.private import Call, without_saves
from curvesmith.machine.sequence import MOST_ELEMENT_BYTES
from curvesmith.targets.armv6m import code as thumb
from curvesmith.targets.armv6m import wiping
from curvesmith.targets.armv6m.passes import Allocations, Armv6mCompilation
from curvesmith.targets.armv6m.select import Armv6mBuilder
from curvesmith.targets.armv6m.sequence import Armv6mSequence
from curvesmith.targets.thumb.code import LR, register_name
from curvespec.kernels import Convention

_HIGH = (12, LR, 8, 9, 10, 11)  # in the order in which they are taken
_HIGH_IF_PRIVATE = (12, 8, 9, 10, 11, LR)
_SHORT = 40  # operations; a longer kernel gains from every low register
_LONG = 400  # and a kernel longer than this, from every high one


class Armv6mBackend(Backend):
    product_bytes = 40
    cycles_per_byte = 5

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        return {"wipe_stack": wiping.wipe_stack, "wipe_fpu": wiping.wipe_fpu}

    @property
    def vector_wipes(self) -> Mapping[str, str]:
        return {"__ARM_FP": "wipe_fpu"}

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        return Armv6mBuilder(32, parameters, choose)

    def square_by(self, multiply: str) -> Routine:
        """B reaches only 2 KB."""
        code = [Instruction("mov", (2,), (1,)), Instruction("JUMP", (3,), modifier=multiply)]
        return Routine(thumb.Armv6mPrinter().lines(code), thumb.cycles(code), thumb.size(code), 0)

    def convention(self, limbs: int, looped: bool) -> Convention:
        suits = self.options.has("assembly") and 4 * limbs <= MOST_ELEMENT_BYTES
        return Convention.NO_SAVES if suits else Convention.PLATFORM

    def sequence(self, parameters: Sequence[str], calls: Sequence[Call], limbs: int, convention: Convention) -> Routine:
        return Armv6mSequence(parameters, calls, 4 * limbs, self._usable(range(8, 12))).routine()

    def _usable(self, registers: Sequence[int]) -> list[int]:
        return [register for register in registers if register_name(register) not in self.options.reserve]

    def rewrite(self, kernel: KernelBuilder) -> None:
        without_saves(kernel)
        ones = kernel.constant(-1)
        ops = [Op("not", op.dst, op.src[:1]) if op.name == "xor" and op.src[1] is ones else op for op in kernel.ops]
        kernel.ops = without_unused(ops, kernel.names.tags, ("uxth", "shr"))

    def attempts(self, kernel: KernelBuilder) -> Iterator[Armv6mCompilation]:
        """Each low register from r4 on has to be saved, and each from r8 on costs twice as much."""
        high = self._usable(_HIGH if kernel.saves else _HIGH_IF_PRIVATE)
        known: Allocations = {}
        for low in range(4 if len(kernel.ops) < _SHORT else 8, 9):
            for count in range(len(high), 0, -1) if len(kernel.ops) < _LONG else [len(high)]:
                yield Armv6mCompilation(kernel, self.options, low, high[:count], known)


BACKEND = Armv6mBackend
