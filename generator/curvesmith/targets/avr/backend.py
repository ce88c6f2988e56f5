"""The back end for AVR."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise, permutations, product

from curvesmith.machine.backend import Backend, Routine
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.ir import Parameter, Pointer
from curvesmith.machine.private import Call, without_saves
from curvesmith.machine.sequence import MOST_ELEMENT_BYTES
from curvesmith.targets.avr import wiping
from curvesmith.targets.avr.code import X, Y, Z
from curvesmith.targets.avr.passes import Allocations, AvrCompilation, BaseAssignment
from curvesmith.targets.avr.rounds import AvrWordWriter
from curvesmith.targets.avr.select import AvrBuilder
from curvesmith.targets.avr.sequence import AvrSequence
from curvespec.kernels import Convention

_MOST_WITHOUT_CALL = 8192  # bytes of flash
_SHORT = 800  # operations; a longer kernel always spills
_LONG_PASS = 200  # and a loop of this many may


class AvrBackend(Backend):
    word_writer = AvrWordWriter
    product_bytes = 11

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        return {
            "wipe_stack": partial(wiping.wipe_stack, self.target, f"{self.options.prefix}_wipe_registers"),
            "wipe_registers": partial(wiping.wipe_registers, self.target),
        }

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        return AvrBuilder(8, parameters, choose)

    def square_by(self, multiply: str) -> Routine:
        return Routine(["    movw  r20, r22", f"    rjmp  {multiply}"], 3, 4, 0)

    def convention(self, limbs: int, looped: bool) -> Convention:
        """A sequence needs CALL, which the smallest parts lack."""
        suits = self.options.has("assembly") and limbs <= MOST_ELEMENT_BYTES
        return Convention.NO_SAVES if suits and (self.target.flash or 0) > _MOST_WITHOUT_CALL else Convention.PLATFORM

    def sequence(self, parameters: Sequence[str], calls: Sequence[Call], limbs: int, convention: Convention) -> Routine:
        return AvrSequence(parameters, calls, limbs, self.target).routine()

    def rewrite(self, kernel: KernelBuilder) -> None:
        without_saves(kernel)

    def attempts(self, kernel: KernelBuilder) -> Iterator[AvrCompilation]:
        """One for each way to give the pointers base registers."""
        pointers = _pointers(kernel)
        all_in_frame = _is_long(kernel) and len(pointers) > 1 and all(p.kind == "argument" for p in pointers)
        allocations: Allocations = {}
        for condition, far in self._builds(pointers):
            for bases, has_frame in _assignments(kernel, pointers):
                assignment = BaseAssignment(bases, has_frame, lends_z=all_in_frame, far=far)
                yield AvrCompilation(kernel, self.options, assignment, allocations, condition)

    def _builds(self, pointers: Sequence[Pointer]) -> list[tuple[str, bool]]:
        """For each form of the kernel: its preprocessor condition, and whether it reads tables above 64 KB."""
        if not any(pointer.kind == "table" for pointer in pointers):
            return [("", False)]
        if "any" in self.target.features:
            return [("defined(__AVR_HAVE_ELPMX__)", True), ("", False)]
        return [("", "elpm" in self.target.features)]


BACKEND = AvrBackend


def _pointers(kernel: KernelBuilder) -> list[Pointer]:
    used = (op.arg.pointer for op in kernel.ops if op.name in ("bind", "store"))
    return [pointer for pointer in dict.fromkeys(used) if pointer.kind != "scratch"]


def _assignments(kernel: KernelBuilder, pointers: Sequence[Pointer]) -> Iterator[tuple[dict[Pointer, int], bool]]:
    """Ways to give each pointer a base register, each with whether Y is kept for a frame."""
    if kernel.area and _longest_loop(kernel) >= _LONG_PASS:  # it may spill, so Y cannot walk over the scratch array
        yield from (({**dict.fromkeys(pointers, base), kernel.area: Z}, True) for base in (X, Z))
        return
    options = []
    if len(kernel.ops) < _SHORT and kernel.area is None:
        options += [(order, False) for order in permutations((Z, X, Y), len(pointers))]
    if _is_long(kernel):
        options.append(((Z,) * len(pointers), True))
    else:
        options += [(order[::-1], True) for order in product((Z, X), repeat=len(pointers))]
    for order, has_frame in options:
        if all(base == Z for pointer, base in zip(pointers, order) if pointer.kind == "table"):
            yield dict(zip(pointers, order)), has_frame


def _longest_loop(kernel: KernelBuilder) -> int:
    """The operations of the longest loop that has no other within it."""
    marks = [(i, op.name) for i, op in enumerate(kernel.ops) if op.name in ("loop", "end")]
    return max((j - i for (i, first), (j, second) in pairwise(marks) if (first, second) == ("loop", "end")), default=0)


def _is_long(kernel: KernelBuilder) -> bool:
    return len(kernel.ops) >= _SHORT and not any(op.name == "loop" for op in kernel.ops)
