"""The back end for RV32."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import without_unused
from curvesmith.machine.choices import Choices
from curvesmith.machine.instruction import Indexed, Instruction
from curvesmith.machine.ir import Parameter
from curvesmith.machine.private import Call, without_saves
from curvesmith.machine.sequence import MOST_ELEMENT_BYTES
from curvesmith.targets.rv32 import code as rv
from curvesmith.targets.rv32.code import ARGUMENTS, SAVED, SP, TEMPORARIES, ZERO
from curvesmith.targets.rv32.passes import Rv32Compilation
from curvesmith.targets.rv32.select import Rv32Builder
from curvesmith.targets.rv32.sequence import Rv32Sequence
from curvespec.kernels import Convention

_PURE = ("add", "sub", "less", "and", "or", "xor", "mullo", "mulhi", "shl", "shr", "sar")
_SHORT = 200  # operations; a longer kernel is given every register, unless the search finds better
_STORES = 8  # in each pass of a wipe


class Rv32Backend(Backend):
    product_bytes = 26
    cycles_per_byte = 2

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        return {"wipe_stack": self._wipe_stack}

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        return Rv32Builder(32, parameters, choose)

    def square_by(self, multiply: str) -> Routine:
        return Routine(["    mv    a2, a1", f"    j     {multiply}"], 3, 6, 0)

    def convention(self, limbs: int, looped: bool) -> Convention:
        suits = self.options.has("assembly") and 4 * limbs <= MOST_ELEMENT_BYTES
        return Convention.NO_SAVES if suits else Convention.PLATFORM

    def sequence(self, parameters: Sequence[str], calls: Sequence[Call], limbs: int, convention: Convention) -> Routine:
        return Rv32Sequence(parameters, calls, 4 * limbs, "without-c" not in self.target.features).routine()

    def rewrite(self, kernel: KernelBuilder) -> None:
        without_saves(kernel)
        kernel.ops = without_unused(kernel.ops, kernel.names.tags, _PURE)

    def attempts(self, kernel: KernelBuilder) -> Iterator[Rv32Compilation]:
        """Each of the registers s0 to s11 costs a store and a load, unless the kernel is private."""
        counts = (0, 2, 4, 12) if len(kernel.ops) < _SHORT else [kernel.choose("saved", (12, 10, 8, 6, 4, 2, 0))]
        for count in counts if kernel.saves else [len(SAVED)]:
            yield Rv32Compilation(kernel, self.options, (*ARGUMENTS, *TEMPORARIES, *SAVED[:count]))

    def _wipe_stack(self, size: int) -> Routine:
        """SP moves down ahead of the stores, since an interrupt may overwrite whatever lies below it."""
        stores = _STORES if self.options.has("details") else 4
        counter, others = ARGUMENTS[0], (*ARGUMENTS[1:], *TEMPORARIES)
        passes = -(-size // (4 * stores))
        code = [*rv.load_constant(counter, passes), Instruction("loop", arg=passes), *rv.step(SP, SP, -4 * stores)]
        code += [Instruction("sw", (Indexed(SP, 4 * i),), (ZERO,)) for i in range(stores)]
        code += [*rv.step(counter, counter, -1), Instruction("end", (counter,)), *rv.step(SP, SP, 4 * stores * passes)]
        code += [*(ins for register in others for ins in rv.load_constant(register, 0)), Instruction("ret")]
        length = rv.size(code, compressed="without-c" not in self.target.features)
        return Routine(rv.Rv32Printer().lines(code), rv.CALL + rv.cycles(code), length, 4 * stores * passes)


BACKEND = Rv32Backend
