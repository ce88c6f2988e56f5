"""What the back ends for Thumb-2 share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.private import Call
from curvesmith.targets.thumb import private, timing, wiping
from curvesmith.targets.thumb.code import LR, register_name
from curvesmith.targets.thumb.passes import ArmCompilation
from curvesmith.targets.thumb.peephole import simplify
from curvesmith.targets.thumb.sequence import sequence
from curvespec.kernels import Convention

_FREE = (0, 1, 2, 3, 12)
_SAVED = (LR, *range(4, 12))  # in the order in which they are taken
_AROUND_R8 = (0, 1, 2, 3, 8, LR, 4, 5, 6, 7, 9, 10, 11, 12)  # loads through r8 get rising registers, as LDM needs
_SHORT = 90  # operations; a longer kernel gains from every register


class Thumb2Backend(Backend):
    flags: str  # the name under which MSR writes them all
    slow: timing.Slow
    repeats_calls = True

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        stack = partial(wiping.wipe_stack, self.options.fpu, self.flags)
        return {"wipe_stack": stack, "wipe_fpu": wiping.wipe_fpu, "wipe_neon": wiping.wipe_neon}

    @property
    def vector_wipes(self) -> Mapping[str, str]:
        neon = {"__ARM_NEON": "wipe_neon"} if "cortex-a" in self.target.features else {}
        helium = {"__ARM_FEATURE_MVE": "wipe_fpu"} if "mve" in self.target.features else {}  # in the FPU's registers
        return neon if self.options.fpu else neon | {"__ARM_FP": "wipe_fpu"} | helium

    def square_by(self, multiply: str) -> Routine:
        return Routine(["    mov   r2, r1", f"    b.w   {multiply}"], 3, 6, 0)

    def convention(self, limbs: int, looped: bool) -> Convention:
        if not self.options.has("assembly") or set(self.options.reserve) - {"r9"}:
            return Convention.PLATFORM
        return Convention.IN_REGISTERS if limbs <= private.MOST_IN_REGISTERS and not looped else Convention.NO_SAVES

    def sequence(self, parameters: Sequence[str], calls: Sequence[Call], limbs: int, convention: Convention) -> Routine:
        reserved = [int(name[1:]) for name in self.options.reserve]
        in_registers, small = convention is Convention.IN_REGISTERS, not self.options.has("fusion")
        return sequence(parameters, calls, limbs, in_registers, reserved, small)

    def rewrite(self, kernel: KernelBuilder) -> None:
        simplify(kernel)
        private.place_arguments(kernel)

    def attempts(self, kernel: KernelBuilder) -> Iterator[ArmCompilation]:
        """Each register beyond the first five has to be saved, unless the kernel is private."""
        order = _AROUND_R8 if private.has_operand_in_memory(kernel) else (*_FREE, *_SAVED)
        registers = [r for r in order if register_name(r) not in self.options.reserve]
        if len(kernel.ops) > _SHORT or private.is_private(kernel):
            yield ArmCompilation(kernel, self.options, self.slow, registers, kernel.choose("spare", (0, 1, 2)))
        else:
            for count in range(len(_FREE), len(registers) + 1):
                yield ArmCompilation(kernel, self.options, self.slow, registers[:count], 0)
