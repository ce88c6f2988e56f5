"""What there is to prove: public functions, and lemmas about the functions that they call."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from curveproof.whole.failures import Unproved
from curveproof.whole.kernels.calls import KernelCall, Meaning
from curveproof.whole.language.hints import HintFunctions
from curveproof.whole.language.integers import IntegerType
from curveproof.whole.language.interpreter import Effect
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import CType, FunctionType, PointerType
from curvespec.api import functions_of
from curvespec.api_types import ApiFunction

OneCase = Callable[[Run], None]
_LETTERS: dict[type, str] = {type(None): "v", IntegerType: "n", PointerType: "p"}


@dataclass(frozen=True)
class Obligation:
    """A claim about the function `symbol`, which `file` defines. Each is proved once, apart from all others."""

    file: str
    symbol: str
    most_cases: ClassVar[int] = 600
    any_input_may_occur: ClassVar[bool] = False  # of a lemma: so an input that it fails on shows wrong code
    most_steps: ClassVar[int] = 500_000  # statements, in all its cases

    def prove(self, run: Run) -> None:
        """One case: makes arguments that stand for all that the claim allows, calls `run.call`, and checks the end."""
        raise NotImplementedError

    def check(self, in_every_case: Callable[[OneCase], None]) -> None:
        """The whole proof. A subclass may go on after a failure, to look for an input that shows it."""
        in_every_case(self.prove)

    def require_prototype(self, run: Run, result: CType, *parameters: CType) -> None:
        kind = run.context.definitions.prototype(self.file, self.symbol)
        if [kind.result, *(each for _, each in kind.parameters)] != [result, *parameters]:
            raise Unproved("it does not have the prototype that its contract gives")


@dataclass(frozen=True)
class Lemma(Obligation):
    """The contract of a function, which stands for it in its callers' proofs. Those hold only if this one does.

    `outline` is a pattern for the function's result, a colon and its parameters: v is void, n a number and p a pointer.
    A function that has only the lemma's name is run in its caller's proof, so the methods can unpack their arguments.
    """

    outline: ClassVar[str]

    @classmethod
    def fits(cls, function: FunctionType) -> bool:
        kinds = function.result, *(kind for _, kind in function.parameters)
        result, *parameters = (_LETTERS.get(type(kind), "?") for kind in kinds)
        return re.fullmatch(cls.outline, f"{result}:{''.join(parameters)}") is not None

    def stand_in(self, run: Run, *arguments: Any) -> Any:
        """Checks that a call is one of those that `prove` covers, overlaps included, and has its effect."""
        raise NotImplementedError

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        """The lemma that covers this call, where a proof is for one size of argument and a field says which."""
        return self

    def applies(self, run: Run, *arguments: Any) -> bool:
        """If not, the function's body is run in its caller's proof."""
        return True


@dataclass(frozen=True)
class PublicFunction(Obligation):
    """A function of the API. If it is proved, the record says so."""

    def function(self, context: Context) -> ApiFunction:
        name = self.symbol.removeprefix(f"{context.bundle.prefix}_")
        return next(each for each in functions_of(context.bundle) if each.name == name)

    def statement(self, context: Context) -> str:
        """The claim, in the record's words."""
        raise NotImplementedError


@dataclass(frozen=True)
class Subject:
    """What one part of the prover knows. Functions are matched by their names, less the prefix."""

    # For a function of the API: its kind of obligation, if this subject has one.
    public: Callable[[Context, ApiFunction], type[PublicFunction] | None] = lambda context, function: None
    # By a pattern that the whole name must match.
    lemmas: Mapping[str, type[Lemma]] = field(default_factory=dict)
    # For a symbol: what stands for a call of it, if it is a proved formula or is outside the bundle.
    effect: Callable[[Context, str], Effect | None] = lambda context, symbol: None
    meaning: Callable[[KernelCall], Meaning | None] = lambda call: None
    hints: HintFunctions = field(default_factory=dict)
    # Obligations on which the proofs of formulas rest, so that the bundle is refused if one fails.
    required: Callable[[Context], Sequence[Obligation]] = lambda context: ()
