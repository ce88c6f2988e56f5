"""Says why a proof about a multiplication failed, and looks for a scalar that shows it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from curveproof.errors import Refusal
from curveproof.whole.failures import Unproved, Wrong, doubted
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import Obligation, OneCase
from curveproof.whole.points.exceptional import SetAside
from curveproof.whole.points.group import Group


class Troubles:
    """Each is a cause and its place."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.exception: tuple[str, tuple[str, int]] | None = None  # the last formula to meet one
        self.lost: tuple[str, tuple[str, int]] | None = None  # the first call that was given what may be no point

    def lose(self, cause: str) -> None:
        self.lost = self.lost or (cause, self.run.place)

    def failure(self, cause: str) -> Wrong | Unproved:
        run = self.run
        if trouble := self.exception or self.lost:
            run.place = trouble[1]
            return (Wrong if self.exception else Unproved)(f"{trouble[0]}, and {cause}")
        values = run.theory(FieldValues)
        tested = [run.case.unknowns.names[bit] for bit in run.case.values]
        return (Unproved if _has_lost_track((*tested, *values.digits)) else Wrong)(cause)


def _has_lost_track(part: object) -> bool:
    """Whether there is an element in it that may not be able to have every value."""
    if isinstance(part, tuple | frozenset):
        return any(map(_has_lost_track, part))
    return part == "any" or (hasattr(part, "powers") and _has_lost_track(part.powers))


@dataclass(frozen=True)
class OnAScalar(Obligation):
    """A failure counts as wrong code only if it also happens for one known scalar, which is then named."""

    scalar: int | None = None  # the only one that is tried, because it is exceptional or to confirm a failure
    sets_scalars_aside: ClassVar[bool] = False  # only where `scalar` stands in for nothing but `unknown_scalar`

    def unknown_scalar(self, run: Run) -> Form | None:
        """The argument that `scalar` stands in for, if there is one."""
        raise NotImplementedError

    def check(self, in_every_case: Callable[[OneCase], None]) -> None:
        suspects: dict[int, str] = {}
        exceptional: set[int] = set()

        def noting_suspects(run: Run) -> None:
            try:
                if self.sets_scalars_aside and (k := self.unknown_scalar(run)):
                    run.theory(Group).aside = SetAside(k, exceptional)
                self.prove(run)
            except Refusal:
                curve, k = run.bundle.spec.curve, self.unknown_scalar(run)
                if curve and k:
                    what = "key, read big-endian," if curve.model == "montgomery" else "scalar"
                    suspects.update({each: f"the {what} {each:#x}" for each in _suspects(run, k, curve.order)})
                raise

        try:
            in_every_case(noting_suspects)
            for scalar in sorted(exceptional):
                suspects = {scalar: f"the scalar {scalar:#x}"}
                in_every_case(replace(self, scalar=scalar).prove)
        except Refusal as refusal:
            for scalar, words in suspects.items():
                try:
                    in_every_case(replace(self, scalar=scalar).prove)
                except Wrong as confirmed:
                    confirmed.failing_input = words
                    raise confirmed from None
                except Unproved:
                    continue
            if suspects:
                raise doubted(refusal) from None
            raise


def _suspects(run: Run, k: Form, order: int) -> Iterator[int]:
    """Scalars that may fall in this case, and those at the ends of the range."""
    spellings = run.case.spellings(k)
    pinned = [form.constant for form in sorted(spellings, key=lambda form: len(form.terms))]
    mixed = pinned[0] | sum(spellings[0].terms.values()) & order // 3
    return (each for each in (*pinned, mixed, 0, 1, 2, order - 2, order - 1, order) if 0 <= each <= k.interval()[1])
