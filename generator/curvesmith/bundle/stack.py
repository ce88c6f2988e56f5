"""How deep each function goes: the sum of the frames on its longest chain of calls.

A kernel in assembly has a known stack. A C function's frame is the compiler's choice, so it is bounded from what the
function declares. The tests check these bounds with gcc and clang, and `gen test` with the user's own build.
"""

from dataclasses import dataclass

from curvesmith.bundle.outline import Function, Outline, parameters_of
from curvesmith.source.builder import BundleBuilder
from curvesmith.target import FrameSizes, Target


@dataclass(frozen=True)
class Build:
    """A kind of build: those in which the C expression `condition` is true, and no earlier kind's condition is."""

    condition: str
    optimised: bool
    frames: tuple[FrameSizes, ...]


_LINKAGE_WORDS = 3  # the return address, and two of a frame pointer, padding, a stack canary and an outgoing argument
# The words that one round of a hash spills. Portable C may run on a core with eight registers. Without optimisation,
# gcc gives a slot of its own to each intermediate value that is wider than a register.
_ROUND_SPILLS, _PORTABLE_ROUND_SPILLS, _UNOPTIMISED_WIDE_ROUND_SPILLS = 3, 6, 32
_LOOP_SPILLS = 448  # bytes of double limbs that gcc spills in a portable kernel's loop, on a core with eight registers
_WIPE_STEP = 16  # depths are rounded up to this, so that functions share kernels
_SHARED_WITHIN = 16  # and to save flash, by up to this part of themselves


def builds(target: Target, prefix: str) -> list[Build]:
    """The kinds of build that need wipes of their own. The last is the usual one, and has no condition."""
    unoptimised = f"!{prefix.upper()}_OPTIMIZED"
    frames = target.abi.frames
    *narrower, widest = frames
    if not narrower:
        return [Build(unoptimised, False, frames), Build("", True, frames)]
    return [
        Build(unoptimised, False, frames),
        Build(f"sizeof(void *) > {narrower[-1].word}", True, (widest,)),
        Build("", True, tuple(narrower)),
    ]


class Stack:
    """Depths in bytes, for one kind of build."""

    def __init__(self, builder: BundleBuilder, outline: Outline, build: Build) -> None:
        self._builder, self._outline, self._build = builder, outline, build
        self._abi = builder.options.target.abi
        self._known: dict[tuple[str, str, FrameSizes], int] = {}

    def depth(self, symbol: str) -> int:
        """The stack that a call of a function takes."""
        return max(self._call(None, symbol, sizes) + sizes.margin for sizes in self._build.frames)

    def wipe(self, symbol: str) -> int:
        """How much the wrapper of this name wipes. To save flash, it shares the kernel of a slightly deeper one."""
        if self._builder.options.has("details"):
            return self._least_wipe(symbol)
        depths = sorted(
            self._least_wipe(name) for name, each in self._builder.api.wrappers.items() if each.function.wipes
        )
        shared = depths[-1]
        if self._builder.options.opt == "fit":  # its budgets are on the whole bundle, so only the deepest counts
            return shared
        for depth in reversed(depths[depths.index(self._least_wipe(symbol)) :]):
            shared = shared if depth + depth // _SHARED_WITHIN >= shared else depth
        return shared

    def _least_wipe(self, symbol: str) -> int:
        depth = self.depth(self._builder.api.wrappers[symbol].inner)
        return depth + -depth % _WIPE_STEP

    def _call(self, caller: Function | None, name: str, sizes: FrameSizes) -> int:
        builder, outline = self._builder, self._outline
        if function := outline.callee(caller, name) if caller else outline.named(name):
            key = function.file, name, sizes
            if key not in self._known:
                below = max([sizes.leaf, *(self._call(function, callee, sizes) for callee in function.calls)])
                self._known[key] = self._frame(function, sizes) + below
            return self._known[key]
        if wrapper := builder.api.wrappers.get(name):
            own = sizes.word * (_LINKAGE_WORDS + len(parameters_of(outline.prototypes[name])) + 1)
            if wrapper.function.wipes:
                return own + self.wipe(name) + sizes.leaf
            return own + self._call(None, wrapper.inner, sizes)
        if name in builder.foreign_stack:
            return builder.foreign_stack[name] + sizes.leaf
        has_prefix = name.startswith(f"{builder.options.prefix}_")
        if has_prefix and name in outline.prototypes and name != builder.options.hook:
            return self._kernel(name, sizes)
        return sizes.leaf

    def _frame(self, function: Function, sizes: FrameSizes) -> int:
        """The buffers, and a saved register or a spill slot for each value that can outlive a call."""
        optimised = self._build.optimised
        buffers = [self._outline.size(function, each, sizes.word) for each in function.buffers]
        scalars = [max(sizes.word, self._outline.size(function, each, sizes.word)) for each in function.scalars]
        size = sum(each + -each % sizes.alignment for each in buffers) + sum(scalars) + _LINKAGE_WORDS * sizes.word
        pointers = sizes.word * (function.parameters + function.addresses)
        size += min(pointers, sizes.most_pointers) if optimised and sizes.most_pointers else pointers
        if not optimised:
            size += sizes.word * len(function.calls)  # clang spills round each call
        elif function.loops:
            # Once a loop is unrolled, the address of each struct stays live, and so does that of a table for it.
            size += 2 * sizes.word * self._outline.structs(function)
        widest = max(scalars, default=0)
        spills = _PORTABLE_ROUND_SPILLS if self._abi.kernels_in_c else _ROUND_SPILLS
        if not optimised and widest > sizes.word:
            spills = _UNOPTIMISED_WIDE_ROUND_SPILLS
        size += spills * widest * function.macro_calls
        callees = (self._outline.callee(function, name) for name in function.calls)
        size += sum(self._frame(callee, sizes) for callee in callees if callee and callee.inlinable)
        return size + -size % sizes.frame_alignment

    def _kernel(self, symbol: str, sizes: FrameSizes) -> int:
        routine = self._builder.kernels.named(symbol).routine
        field = self._builder.kernels.field_of(symbol)
        if not self._abi.kernels_in_c:
            return routine.stack
        spills = 0
        if self._abi.spills_double_limbs:  # gcc's slots for double limbs grow with the length of the code
            if not self._build.optimised:
                spills = routine.size * 3 // 2
            elif sizes.word < 8 and field and field.plan.looped:
                spills = min(routine.size // 3, _LOOP_SPILLS)
        return routine.stack + spills + sizes.leaf
