"""The two ways in which a whole proof fails. Neither ever ends in "proved"."""

from curveproof.errors import Refusal


class Unproved(Refusal):
    """The prover does not understand the code, which may well be right."""


class Wrong(Refusal):
    """The code breaks a rule of C, a contract or its specification."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise Unproved(f"it is not shown that {what}")


def doubted(refusal: Refusal) -> Refusal:
    """The same refusal, which no longer says that the code is wrong."""
    if not isinstance(refusal, Wrong):
        return refusal
    unproved = Unproved(refusal.cause, file=refusal.file, line=refusal.line, function=refusal.function)
    unproved.failing_input = refusal.failing_input
    return unproved
