"""Checks a call of a proved kernel, thunk or inversion against its contract.

Sizes, bounds and allowed overlaps are read from the very contract that the kernel was proved against. A subject
restates the result, and chooses it by that contract's statement, so a contract that comes to say something else has
none. Only the kernel for a joint form's columns is chosen by its goal, which holds the largest digit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from curveproof.formula import powers, quadratic
from curveproof.prove.contracts import contract_for
from curveproof.prove.execution import Buffer, Word
from curveproof.prove.goals import Contract
from curveproof.whole.failures import Unproved, Wrong
from curveproof.whole.language.integers import as_number, observed
from curveproof.whole.language.objects import Pointer, pointer
from curveproof.whole.language.run import Context, Run
from curvespec.kernels import Convention, KernelId, arity

Cells = list[Any]
# It takes the run and then each input, as cells or as a word. It gives the cells of each output, and then the result.
# The bound of a signed input is the meaning's to check.
Meaning = Callable[..., Sequence[Any]]
_INVERSIONS = ("inv", "inv_vartime")


def own_object(value: Any) -> Pointer:
    """An argument of a kernel or a formula. The caller's buffers of bytes need not be aligned."""
    if pointer(value).storage.callers:
        raise Unproved("one of the caller's buffers is passed to a kernel or a formula")
    return pointer(value)


class KernelCall:
    def __init__(self, context: Context, symbol: str) -> None:
        self.context, self.symbol, bundle = context, symbol, context.bundle
        self.kernel = kernel = KernelId.of_symbol(symbol, bundle.prefix) or KernelId("")
        self.contract: Contract
        if symbol in context.kernels.contracts:
            self.contract = context.kernels.contracts[symbol]
        elif kernel.convention is Convention.THUNK:
            self.contract = contract_for(replace(kernel, convention=Convention.PLATFORM), bundle, {})
        elif kernel.operation in _INVERSIONS:  # it has the operands of any routine on one element
            self.contract = replace(contract_for(KernelId("sqr", field=kernel.field), bundle, {}), statement="r = 1/a")
        elif kernel in powers.ROUTINES | quadratic.ROUTINES:  # it has a product's operands, bounds and overlaps
            like = KernelId("mul" if arity(kernel.operation) == 2 else "sqr", field=kernel.field)
            self.contract = replace(contract_for(like, bundle, {}), statement=context.proofs[symbol].statement)
        else:
            raise Unproved(f"the prover does not know what {symbol} does")

    def __call__(self, meaning: Meaning, run: Run, *arguments: Any, checks_bounds: bool = True) -> Any:
        """Without `checks_bounds`, the caller must know from another proof that the inputs are within them."""
        width = run.bundle.limb_bits
        pairs = list(zip(self.contract.parameters, arguments, strict=True))
        buffers = [(each, own_object(at).typed(width)) for each, at in pairs if isinstance(each, Buffer)]
        for (a, first), (b, second) in combinations(buffers, 2):
            if "w" in a.access + b.access and first.overlaps(width, a.limbs, second, b.limbs):
                may_alias = {(a.name, b.name), (b.name, a.name)} & set(self.contract.aliases)
                if first.at != second.at or not may_alias:
                    raise Wrong(f"{a.name} and {b.name} of {self.symbol} overlap, which its contract does not allow")
        inputs = [
            self._word(run, each, given) if isinstance(each, Word) else self._buffer(run, each, given)
            for each, given in (pairs if checks_bounds else [(replace(each, bound=0), given) for each, given in pairs])
            if isinstance(each, Word) or "r" in each.access
        ]
        results = list(meaning(run, *inputs))
        result = results.pop() if self.contract.returns else None
        for (each, at), cells in zip([each for each in buffers if "w" in each[0].access], results, strict=True):
            assert len(cells) == each.limbs
            at.write(width, cells)
        return result

    def _buffer(self, run: Run, parameter: Buffer, at: Pointer) -> Cells:
        cells = at.read(run.bundle.limb_bits, parameter.limbs)
        if parameter.bound and not parameter.signed:
            for name, part in parameter.split(cells).items():
                if not run.is_below(part, parameter.bound):
                    raise Unproved(f"{name} of {self.symbol} may not be below the bound that its contract sets")
        return cells

    def _word(self, run: Run, parameter: Word, given: Any) -> Any:
        """That a word is public is left to the audit of the linked code. A meaning may split the proof on its value."""
        word = observed(run.case, given)
        is_short = isinstance(word, tuple) and 1 << len(word) <= parameter.bound
        if parameter.bound and not (is_short or run.case.holds(as_number(run.case, word), 0, parameter.bound - 1)):
            failure = Wrong if isinstance(word, int) else Unproved
            raise failure(f"{parameter.name} of {self.symbol} must be below {parameter.bound}")
        return word
