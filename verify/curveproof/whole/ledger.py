"""Proves each obligation once, and sees that all that it rests on is proved too, and that none rests on itself."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy

from curveproof.errors import Refusal
from curveproof.spread import Spread
from curveproof.whole.failures import Unproved, doubted
from curveproof.whole.language.run import Premises
from curveproof.whole.obligations import Obligation
from curveproof.whole.prover import Prover


class Ledger:
    def __init__(self, prover: Prover, progress: Callable[[str], None], spread: Spread = map) -> None:
        self.prover, self.progress, self.spread = prover, progress, spread
        self._outcomes: dict[Obligation, Premises | Refusal] = {}

    def prove(self, obligations: Iterable[Obligation]) -> None:
        """Tries these, then the lemmas that they need, and so on."""
        while waiting := [each for each in dict.fromkeys(obligations) if each not in self._outcomes]:
            outcomes, obligations = iter(self.spread(self._outcome, waiting)), []
            for obligation in waiting:
                self.progress(f"proving {obligation.symbol}")
                self._outcomes[obligation] = outcome = next(outcomes)
                obligations += outcome.obligations if isinstance(outcome, Premises) else ()

    def _outcome(self, obligation: Obligation) -> Premises | Refusal:
        try:
            return self.prover.prove(obligation)
        except Refusal as refusal:
            return copy(refusal)  # without its traceback, which would keep the whole proof in memory

    def assumptions(self, obligation: Obligation, callers: Sequence[Obligation] = ()) -> list[str]:
        """Those of its proof, and of all that it rests on. Raises Refusal unless all of these are proved."""
        if obligation in callers:
            raise Unproved(f"the proof of {obligation.symbol} rests on itself")
        self.prove([obligation])
        outcome = self._outcomes[obligation]
        if isinstance(outcome, Refusal):
            raise copy(outcome)
        found = set(outcome.assumptions)
        for lemma in outcome.obligations:
            try:
                found.update(self.assumptions(lemma, (*callers, obligation)))
            except Refusal as refusal:
                if lemma.any_input_may_occur:
                    raise
                raise doubted(refusal) from None  # its callers may never give it the input that it fails on
        return sorted(found)
