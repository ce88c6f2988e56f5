"""What a target's back end supplies, and how any of them compiles a kernel."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.choices import Choices
from curvesmith.machine.ir import Parameter, Unschedulable
from curvesmith.machine.passes import Compilation
from curvesmith.machine.private import Call
from curvesmith.machine.variant import KernelVariant
from curvesmith.machine.words import WordWriter
from curvesmith.options import Options
from curvespec.kernels import Convention


@dataclass(frozen=True)
class Routine:
    """The body of a finished function, with its figures."""

    lines: Sequence[str]
    cycles: int  # of one call
    size: int  # bytes of code
    stack: int  # bytes, with the return address


class Backend:
    """Makes the kernels for one instruction set. The template `kernels{suffix}.j2`, in its folder, puts them in a file.

    A subclass supplies `product_bytes`, `builder`, `attempts` and `square_by`, and for curves also `wipes`.
    """

    suffix = ".S"
    unit = "cycles by the cost model"  # what a `Routine`'s `cycles` count
    product_bytes: int  # about how much code one limb product takes, for judging what can be unrolled
    repeats_calls = False  # whether a sequence can hold loops, as an addition chain needs
    tight_products = False  # whether a product ends by folding its spare bits, and sums gain from knowing that
    shares_reductions = False  # whether a kernel for a*b - c*d gains enough to pay for its two products of code
    has_vartime_products = False  # whether products of public operands can be faster, through `vartime_builder`
    cycles_per_byte = 16  # in a small kernel, how many cycles a byte of code has to save
    ranks_allocations = False  # whether `allocation_cost` already shows which attempt is best, so only that is finished
    variants: ClassVar[dict[str, Callable[..., KernelVariant]]] = {}  # by operation: kernels that only this ISA has
    word_writer: ClassVar[type[WordWriter] | None] = None  # writes the rounds of hashes, where C is too slow

    def __init__(self, options: Options) -> None:
        self.options, self.target = options, options.target

    @property
    def schedule_name(self) -> str:
        """Names the file of stored schedules. Targets whose best schedules differ need different names."""
        return self.target.isa

    @property
    def wipes(self) -> Mapping[str, Callable[..., Routine]]:
        """By operation, the kernels that wipe. They are written by hand, since the kernel language has no registers."""
        return {}

    @property
    def vector_wipes(self) -> Mapping[str, str]:
        """For each macro that lets compiled C use vector registers, widest first: the operation that wipes them."""
        return {}

    def cost(self, routine: Routine, small: bool) -> int:
        """What `auto` and the search minimise."""
        return routine.cycles + (self.cycles_per_byte * routine.size if small else 0)

    def builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        raise NotImplementedError

    def vartime_builder(self, parameters: Sequence[Parameter], choose: Choices) -> KernelBuilder:
        raise NotImplementedError

    def rewrite(self, kernel: KernelBuilder) -> None:
        """Improve the kernel's operations, before they are given registers."""

    def attempts(self, kernel: KernelBuilder) -> Iterable[Compilation]:
        """One for each budget of registers that is worth trying. Of two that cost the same, the earlier is kept.

        If the code depends on how it is built, those with a `condition` come first, and the last have none.
        """
        raise NotImplementedError

    def compile(self, kernel: KernelBuilder) -> Routine:
        """Raises Unschedulable. Where there is code for several builds, the figures are those of the first."""
        self.rewrite(kernel)
        builds = [self._best(group) for _, group in groupby(self.attempts(kernel), lambda attempt: attempt.condition)]
        if not builds:
            raise Unschedulable("there are too few registers")
        lines = builds[-1].lines()
        for build in reversed(builds[:-1]):
            lines = [f"#if {build.condition}", *build.lines(), "#else", *lines, "#endif"]
        return replace(_measured(builds[0]), lines=lines)

    def _best(self, attempts: Iterable[Compilation]) -> Compilation:
        """Runs the passes, of which the first is always `allocate`."""
        allocated = _run(attempts, slice(0, 1))
        if self.ranks_allocations and len(allocated) > 1:
            allocated = [min(allocated, key=lambda attempt: attempt.allocation_cost(attempt.code))]
        finished = _run(allocated, slice(1, None))
        if len(finished) == 1:
            return finished[0]
        return min(finished, key=lambda attempt: self.cost(_measured(attempt), attempt.kernel.small))

    def square_by(self, multiply: str) -> Routine:
        """A squaring that passes its operand twice to the kernel `multiply`, which follows it in the file."""
        raise NotImplementedError

    def convention(self, limbs: int, looped: bool) -> Convention:
        """The private convention for the kernels of elements of this size, or PLATFORM to leave formulas to C."""
        return Convention.PLATFORM

    def sequence(self, parameters: Sequence[str], calls: Sequence[Call], limbs: int, convention: Convention) -> Routine:
        """A function that makes these calls. Its cycles and stack are its own, without its callees'."""
        raise NotImplementedError


def _run(attempts: Iterable[Compilation], which: slice) -> list[Compilation]:
    """Those of the attempts that get through these of their passes. Raises Unschedulable if none does."""
    survivors, failure = [], ""
    for attempt in attempts:
        try:
            for run_pass in attempt.passes()[which]:
                run_pass()
            survivors.append(attempt)
        except Unschedulable as error:
            failure = str(error)
    if not survivors:
        raise Unschedulable(failure)
    return survivors


def _measured(finished: Compilation) -> Routine:
    """Its figures, without its text."""
    return Routine((), finished.cycles(), finished.size(finished.code), finished.stack)
