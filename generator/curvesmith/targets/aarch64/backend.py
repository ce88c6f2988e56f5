"""The back end for AArch64. Its figure of cost is executed instructions, not cycles."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.instruction import Indexed, Instruction
from curvesmith.machine.ir import Parameter
from curvesmith.targets.aarch64 import code as a64
from curvesmith.targets.aarch64.code import LANDING_PAD, SAVED, SCRATCH, SP, ZERO
from curvesmith.targets.aarch64.passes import CALL, A64Compilation, move_stack
from curvesmith.targets.aarch64.peephole import simplify
from curvesmith.targets.aarch64.select import A64Builder

_SHORT = 400  # operations; a longer kernel always wants every register
_STORES = 4  # pairs in each pass of a wipe


class A64Backend(Backend):
    product_bytes = 18
    cycles_per_byte = 2
    tight_products = True
    shares_reductions = True
    unit = "instructions"

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        return {"wipe_stack": _wipe_stack, "wipe_neon": _wipe_neon}

    @property
    def vector_wipes(self) -> Mapping[str, str]:
        return {"__ARM_FP": "wipe_neon"}

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        return A64Builder(64, parameters, choose)

    def square_by(self, multiply: str) -> Routine:
        return _routine([Instruction("mov", (2,), (1,)), Instruction("b", modifier=multiply)])

    def rewrite(self, kernel: KernelBuilder) -> None:
        simplify(kernel)

    def attempts(self, kernel: KernelBuilder) -> Iterator[A64Compilation]:
        for saved in (0, 2, len(SAVED)) if len(kernel.ops) < _SHORT else [len(SAVED)]:
            yield A64Compilation(kernel, self.options, (*SCRATCH, *SAVED[:saved]))


def _wipe_stack(size: int) -> Routine:
    """SP moves down first, since a signal may overwrite whatever lies below it. The last SUBS sets all the flags."""
    passes = -(-size // (16 * _STORES))
    depth = 16 * _STORES * passes
    code = [*move_stack(depth), *a64.step(1, SP, 0), *a64.load_constant(0, passes), Instruction("loop", arg=passes)]
    code += [Instruction("stp", (Indexed(1, 16 * i),), (ZERO, ZERO)) for i in range(_STORES)]
    code += [*a64.step(1, 1, 16 * _STORES), *a64.step(0, 0, -1), Instruction("end", (0,)), *move_stack(-depth)]
    code += [Instruction("mov", (register,), (ZERO,)) for register in SCRATCH[1:]]
    return _routine([*code, Instruction("sub", (ZERO,), (ZERO, ZERO)), Instruction("ret")], depth)


def _wipe_neon() -> Routine:
    clears = [Instruction("movi", (f"v{number}.2d",), modifier=0) for number in (*range(8), *range(16, 32))]
    return _routine([*clears, Instruction("ret")])


def _routine(body: Sequence[Instruction], depth: int = 0) -> Routine:
    code = [LANDING_PAD, *body]
    return Routine(a64.A64Printer().lines(code), CALL + a64.count(code), a64.size(code), depth)


BACKEND = A64Backend
