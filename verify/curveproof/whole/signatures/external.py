"""A hash that the user supplies: what is assumed of its three functions, and which calls of them are allowed.

There is one hash under way at a time, its context is neither copied nor changed, and no call follows a failure.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.hashes.digests import Digests, Progress
from curveproof.whole.hashes.steps import bytes_at
from curveproof.whole.language.definitions import OPAQUE, OPAQUE_MEMBER
from curveproof.whole.language.integers import INT, NOT_ZERO, Foreign
from curveproof.whole.language.interpreter import Effect
from curveproof.whole.language.objects import Pointer, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.specifications.octets import Octets

ASSUMPTION = (
    "the external hash's functions return, change only their context and digest, and compute the spec's hash unless"
    " one of them reports a failure"
)


@dataclass(frozen=True)
class _Holding:
    progress: Progress


class ExternalHash:
    """Its state in one case of a proof. A change of that state is an event, which no invariant describes."""

    def __init__(self, run: Run) -> None:
        self.run, self.digests = run, run.theory(Digests)
        self.earlier: list[Octets] = []  # digests, and constants, with which a later digest may be compared
        self._under_way: Pointer | None = None
        self._has_failed: bool | None = False  # None while the case covers both

    @property
    def has_failed(self) -> bool:
        """Whether a call has reported a failure, or a digest has looked stuck. The proof splits if that is open."""
        if self._has_failed is None:
            self._set(bool(self.run.case.choose(2)))
        return bool(self._has_failed)

    @property
    def is_open(self) -> bool:
        return self._has_failed is None

    def _set(self, has_failed: bool | None) -> None:
        self.run.events += 2 * ((has_failed is not False) - (self._has_failed is not False))
        self._has_failed = has_failed
        self.run.may_disclose |= bool(has_failed)

    def leave_open(self) -> None:
        """It may have failed. The proof splits on that only when it matters, and so just once for several calls."""
        self._set(None)

    def require_working(self) -> None:
        self.run.assumes(ASSUMPTION)
        require(not self.has_failed, "the external hash is called no more after it has failed")

    def may_fail(self) -> bool:
        """Stands for one call, and says whether it fails."""
        self.require_working()
        self.leave_open()
        return self.has_failed

    def fails_in_a_lemma(self) -> bool:
        """For a function that starts and ends its own hashes."""
        self.require_idle()
        return self.may_fail()

    def ends_in_failure(self) -> bool:
        """At the end of such a function."""
        if not self.has_failed:
            self.require_idle()
        return self.has_failed

    def require_idle(self) -> None:
        require(self._under_way is None, "each external hash is ended, and before the next one starts")

    def start(self, ctx: Any, progress: Progress) -> None:
        self.require_idle()
        self._under_way = _state(ctx)
        self._under_way.write(INT, [_Holding(progress)])
        self.run.events += 1

    def progress(self, ctx: Any) -> Progress:
        (cell,) = _state(ctx).read(INT, 1)
        require(_state(ctx) == self._under_way and isinstance(cell, _Holding), "the context holds the hash under way")
        progress: Progress = cell.progress
        return progress

    def extend(self, ctx: Any, data: Any) -> None:
        _state(ctx).write(INT, [_Holding(self.digests.extended(self.progress(ctx), data))])

    def end(self, ctx: Any) -> Octets:
        digest = self.digests.digest(self.progress(ctx))
        _state(ctx).write(INT, [None])
        self._under_way = None
        self.run.events -= 1
        return digest


def _state(ctx: Any) -> Pointer:
    return pointer(ctx).member_of(OPAQUE, OPAQUE_MEMBER)


def _init(run: Run, ctx: Any) -> None:
    external = run.theory(ExternalHash)
    external.start(ctx, external.digests.message())


def _update(run: Run, ctx: Any, msg: Any, length: Any) -> None:
    run.theory(ExternalHash).extend(ctx, bytes_at(run, msg, length))


def _final(run: Run, ctx: Any, out: Any) -> None:
    external = run.theory(ExternalHash)
    digest = external.end(ctx)
    pointer(out).write(8, [None] * len(digest) if external.has_failed else digest)


def effect(context: Context, symbol: str) -> Effect | None:
    if symbol not in context.definitions.outside:
        return None
    steps: dict[str, Callable[..., None]] = {"init": _init, "update": _update, "final": _final}

    def call(run: Run, *arguments: Any) -> Any:
        external = run.theory(ExternalHash)
        external.require_working()
        fails = run.hash_returns_status() and external.may_fail()
        steps[symbol.rpartition("_")[2]](run, *arguments)
        return NOT_ZERO if fails else 0 if run.hash_returns_status() else Foreign()

    return call
