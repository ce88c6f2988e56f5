"""The back end for x86-64."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.ir import Parameter
from curvesmith.targets.x86_64 import wiping
from curvesmith.targets.x86_64.joint import joint
from curvesmith.targets.x86_64.passes import X86Compilation
from curvesmith.targets.x86_64.peephole import drop_carry_copies
from curvesmith.targets.x86_64.printing import whole_function
from curvesmith.targets.x86_64.registers import SAVED
from curvesmith.targets.x86_64.select import X86Builder

_SHORT = 400  # operations; a longer kernel always wants every register
_WIPES: Sequence[Callable[..., Routine]] = (wiping.wipe_stack, wiping.wipe_sse, wiping.wipe_avx, wiping.wipe_avx512)


class X86Backend(Backend):
    product_bytes = 20
    tight_products = True
    shares_reductions = True
    ranks_allocations = True
    variants: ClassVar = {"joint": joint}

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        return {wipe.__name__: wipe for wipe in _WIPES}

    @property
    def vector_wipes(self) -> Mapping[str, str]:
        return {"__AVX512F__": "wipe_avx512", "__AVX__": "wipe_avx", "__SSE__": "wipe_sse"}

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        return X86Builder(64, parameters, choose)

    def square_by(self, multiply: str) -> Routine:
        return Routine(whole_function(["movq %rsi, %rdx", f"jmp {multiply}"]), 1, 12, 0)

    def rewrite(self, kernel: KernelBuilder) -> None:
        drop_carry_copies(kernel)

    def attempts(self, kernel: KernelBuilder) -> Iterator[X86Compilation]:
        for most_saved in range(len(SAVED) + 1) if len(kernel.ops) < _SHORT else [len(SAVED)]:
            yield X86Compilation(kernel, self.options, most_saved)


BACKEND = X86Backend
