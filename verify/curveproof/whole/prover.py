"""Proves one obligation: runs it in every case, with proved functions and lemmas standing for their calls."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, Protocol

from curveproof.errors import Refusal
from curveproof.formula.statements import is_precondition
from curveproof.prove.execution import Buffer
from curveproof.whole.disclosure import Disclosures
from curveproof.whole.failures import Unproved, doubted
from curveproof.whole.kernels import plain
from curveproof.whole.kernels.calls import KernelCall
from curveproof.whole.language.induction import PassEnds
from curveproof.whole.language.interpreter import Effect, Machine
from curveproof.whole.language.run import Context, Premises, Run
from curveproof.whole.numbers.cases import CaseEnds, Unknowns, every_case
from curveproof.whole.obligations import Lemma, Obligation, OneCase, Subject

HOOK = "the hook returns, and changes nothing that the call uses"


class Runs(Protocol):
    """Runs the bundle's functions: from their C, or from a linked image."""

    run: Run
    steps_left: int

    def call(self, file: str, name: str, /, *arguments: Any) -> Any: ...


class Prover:
    def __init__(self, context: Context, subjects: Sequence[Subject]) -> None:
        self.context, self.subjects = context, subjects
        hint_functions = {name: each for subject in subjects for name, each in subject.hints.items()}
        self.machine: Runs = Machine(context, cache(self._effect_of), self._only_reads, hint_functions)

    def prove(self, obligation: Obligation) -> Premises:
        """Raises Refusal. The proof holds only if the obligations among its premises are proved too."""
        premises = Premises()
        obligation.check(partial(self._in_every_case, obligation, premises))
        return premises

    def _in_every_case(self, obligation: Obligation, premises: Premises, one_case: OneCase) -> None:
        file, symbol, machine = obligation.file, obligation.symbol, self.machine
        line, finished = self.context.definitions.function(file, symbol).coord.line, 0
        machine.steps_left, disclosures = obligation.most_steps, Disclosures()
        try:
            for case in every_case(Unknowns(), obligation.most_cases):
                machine.run = run = Run(self.context, case, premises, partial(machine.call, file, symbol))
                run.place = file, line
                try:
                    with suppress(PassEnds):
                        one_case(run)
                        finished += 1
                    disclosures.add(run)
                except CaseEnds:
                    pass
                except Refusal as refusal:
                    if machine.steps_left >= 0 and case.is_empty():
                        continue
                    refusal.at(file=run.place[0], line=run.place[1])
                    raise (refusal if case.is_exact else doubted(refusal)) from None
            if not finished:
                raise Unproved("no case of the proof comes to the function's end")
        except Refusal as refusal:
            raise refusal.at(file=file, line=line) from None

    def _effect_of(self, file: str, symbol: str) -> Effect | None:
        context, subjects = self.context, self.subjects
        if symbol in context.definitions.wipes:
            return lambda run: None
        if symbol == context.bundle.options.get("hook"):
            return lambda run: run.assumes(HOOK)
        effect = next(filter(None, (subject.effect(context, symbol) for subject in subjects)), None)
        if symbol in context.proofs:
            inherited = [each for each in context.proofs[symbol].assumptions if not (effect and is_precondition(each))]
            return partial(_assuming, inherited, effect or self._kernel(symbol))
        if effect:
            return effect
        name = symbol.removeprefix(f"{context.bundle.prefix}_")
        named = [kind for each in subjects for pattern, kind in each.lemmas.items() if re.fullmatch(pattern, name)]
        lemmas = [kind for kind in named if kind.fits(context.definitions.prototype(file, symbol))]
        if not lemmas:
            return None
        return partial(self._by_lemma, [kind(context.definitions.home(symbol, file), symbol) for kind in lemmas])

    def _kernel(self, symbol: str) -> Effect:
        call = KernelCall(self.context, symbol)
        for meaning_of in (*(subject.meaning for subject in self.subjects), plain.meaning):
            if meaning := meaning_of(call):
                return partial(call, meaning)
        raise Unproved(f"the prover does not know what {symbol} does")

    def _by_lemma(self, lemmas: Sequence[Lemma], run: Run, *arguments: Any) -> Any:
        for lemma in lemmas:
            if lemma.applies(run, *arguments):
                run.needs(instance := lemma.instance(run, *arguments))
                run.in_stand_in = True
                result, run.in_stand_in = instance.stand_in(run, *arguments), False
                return result
        return self.machine.call(lemmas[0].file, lemmas[0].symbol, *arguments)

    def _only_reads(self, symbol: str) -> bool:
        contract = self.context.kernels.contracts.get(symbol)
        return contract is not None and not any(isinstance(p, Buffer) and "w" in p.access for p in contract.parameters)


def _assuming(assumptions: Sequence[str], effect: Effect, run: Run, *arguments: Any) -> Any:
    run.assumes(*assumptions)
    return effect(run, *arguments)
