"""The lemmas for the functions through which a bundle calls an external hash, and watches it.

A checked context has the user's context in `hash`, the digest before in `last`, and the flag `failed`. While that flag
is set, its functions make no calls.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from curveproof.whole.buffers import same_byte
from curveproof.whole.failures import require
from curveproof.whole.fields.elements import ScalarValues
from curveproof.whole.hashes.digests import Progress
from curveproof.whole.hashes.steps import bytes_at
from curveproof.whole.language.hints import Predicate
from curveproof.whole.language.integers import SIZE, UNSIGNED, Foreign, IntegerType, any_size, known
from curveproof.whole.language.messages import Message, Span
from curveproof.whole.language.objects import Pointer, Storage, new_object, pointer, require_apart
from curveproof.whole.language.run import Run, stored_in
from curveproof.whole.language.types import BYTES, PointerType
from curveproof.whole.numbers.cases import ProofCase
from curveproof.whole.obligations import Lemma
from curveproof.whole.signatures.external import ExternalHash
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.signatures.operands import input_bytes, read_bytes
from curveproof.whole.specifications.octets import Octets

STUCK = "16 aligned bytes of a digest are one repeated 4-byte word, or are those of an earlier digest or of a constant"


def looks_stuck(run: Run, digest: Octets, last: Octets) -> bool:
    return any(
        are_same(run, digest[at : at + 12], digest[at + 4 : at + 16])
        or are_same(run, digest[at : at + 16], last[at : at + 16])
        for at in range(0, len(digest) - 15, 16)
    )


def are_same(run: Run, a: Octets, b: Octets) -> bool:
    """The proof splits, unless the bytes are known or are spelled alike."""
    if list(a) == list(b) or _are_known(*a, *b):
        return list(a) == list(b)
    run.case.is_exact = False
    return bool(run.theory(UnknownScalars).remembered("same", [*a, *b], [], lambda: run.case.choose(2)))


def _are_known(*cells: Any) -> bool:
    return all(type(cell) is int for cell in cells)


def any_message(run: Run, name: str) -> Span:
    length = any_size(run.case, f"the length of {name}")
    return Span(Message(run.case, name, length, const=True), 0, length)


class _Flags:
    def __init__(self, run: Run) -> None:
        self.latest: _Flag | None = None


@dataclass(frozen=True, eq=False)
class _Flag(Foreign):
    """Whether the hash had failed by the end of one call."""

    run: Run

    def plain(self, case: ProofCase) -> int:
        has_failed = self.run.theory(ExternalHash).has_failed
        require(not has_failed or self is self.run.theory(_Flags).latest, "the flag that is read is the latest")
        return int(has_failed)


class Checked:
    """The checked context at an address."""

    def __init__(self, run: Run, at: Any) -> None:
        self.run, self.external, self.size = run, run.theory(ExternalHash), run.theory(UnknownScalars).digest_bytes
        kind = run.pointer_to("checked_hash_ctx").target
        self.hash, self.last, self.failed = (pointer(at).member_of(kind, name) for name in ("hash", "last", "failed"))

    def has_failed(self) -> bool:
        flag = known(self.run.case, read_bytes(self.run, self.failed, 1)[0])
        require(flag in (0, 1), "a checked context's flag is 0 or 1")
        return bool(flag)

    def makes_a_call(self) -> bool:
        """For a stand-in: it must be a context that `make_any` covers."""
        if self.external.is_open and self.failed.read(8, 1) == [self.run.theory(_Flags).latest]:
            require(self._has_good_last(), "a checked context is in order")
            return True  # or else it has failed, and then nothing depends on what the call would have done
        require(self.has_failed() if self.external.has_failed else self.is_ready(), "a checked context is in order")
        return not self.external.has_failed

    def is_ready(self) -> bool:
        return not self.has_failed() and self._has_good_last()

    def _has_good_last(self) -> bool:
        last = read_bytes(self.run, self.last, self.size)
        return _are_known(*last) or last in self.external.earlier[::-1]

    def make_ready(self) -> None:
        last = self.run.theory(UnknownScalars).unknown_bytes(("last", self.run.case.fresh(0, 1)), self.size)
        self.external.earlier.append(last)
        self.last.write(8, last)
        self.failed.write(8, [0])

    def make_any(self, progress: Progress | None) -> None:
        """One that has failed; or else one that is ready, and holds this message if there is one."""
        if self.external.may_fail():
            return self.failed.write(8, [1])
        self.make_ready()
        return self.external.start(self.hash, progress) if progress else None

    def is_any(self, progress: Progress) -> bool:
        """True only if `make_any` covers it."""
        if self.external.has_failed:
            return self.has_failed()
        return self.is_ready() and self.external.digests.are_same(self.external.progress(self.hash), progress)

    def note_a_call(self) -> None:
        """Which may have failed."""
        self.external.leave_open()
        self.run.theory(_Flags).latest = flag = _Flag(self.run)
        self.failed.write(8, [flag])


@dataclass(frozen=True)
class _Step(Lemma):
    def any_context(self, run: Run, progress: Progress | None, *others: Any) -> tuple[Pointer, Checked]:
        kind = run.pointer_to("checked_hash_ctx")
        self.require_prototype(run, None, kind, *others)
        checked = Checked(run, ctx := new_object("ctx", kind.target))
        checked.make_any(progress)
        return ctx, checked

    def call_keeping_last(self, run: Run, checked: Checked, progress: Progress, *arguments: Any) -> None:
        last = list(checked.last.storage.cells)
        run.call(*arguments)
        require(checked.is_any(progress) and last == checked.last.storage.cells, "the context holds the message")


@dataclass(frozen=True)
class CheckedInit(_Step):
    """(ctx): it starts a hash, or notes that the call failed."""

    outline = "v:p"

    def prove(self, run: Run) -> None:
        ctx, checked = self.any_context(run, None)
        self.call_keeping_last(run, checked, checked.external.digests.message(), ctx)

    def stand_in(self, run: Run, *arguments: Any) -> None:
        checked = Checked(run, arguments[0])
        if checked.makes_a_call():
            checked.external.start(checked.hash, checked.external.digests.message())
            checked.note_a_call()


@dataclass(frozen=True)
class CheckedUpdate(_Step):
    """(ctx, msg, len): the message goes on with these bytes, or it notes that the call failed."""

    outline = "v:ppn"

    def prove(self, run: Run) -> None:
        digests, before, piece = run.theory(ExternalHash).digests, any_message(run, "before"), any_message(run, "msg")
        ctx, checked = self.any_context(run, digests.message(before), BYTES, SIZE)
        if run.case.choose(2):
            return self.call_keeping_last(run, checked, digests.message(before), ctx, None, 0)
        self.call_keeping_last(run, checked, digests.message(before, piece), ctx, piece.message.start(), piece.length)

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (msg, length), checked = arguments[1:], Checked(run, arguments[0])
        data = bytes_at(run, msg, length)
        require_apart(checked.failed, msg)
        require_apart(checked.last, msg)
        if checked.makes_a_call():
            checked.external.extend(checked.hash, data)
            checked.note_a_call()


@dataclass(frozen=True)
class CheckedFinal(_Step):
    """(ctx, digest): the digest goes to `last` too. If the call fails or the digest looks stuck, both are zeros."""

    outline = "v:pp"

    def prove(self, run: Run) -> None:
        external = run.theory(ExternalHash)
        progress = external.digests.message(any_message(run, "message"))
        ctx, checked = self.any_context(run, progress, BYTES)
        last, out = list(checked.last.storage.cells), Storage("digest", 8, [None] * checked.size, callers=True).start()
        run.call(ctx, out)
        digest = external.digests.digest(progress)
        fails = external.ends_in_failure() or looks_stuck(run, digest, last)
        run.may_disclose |= fails
        require(checked.has_failed() == fails, "it fails exactly when the call does or the digest looks stuck")
        for at in (out, checked.last):
            pairs = zip(at.read(8, checked.size), [0] * checked.size if fails else digest)
            require(all(same_byte(run, *pair) for pair in pairs), "it gives the digest, or zeros if it fails")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        out, checked = arguments[1], Checked(run, arguments[0])
        require_apart(out, checked.last, checked.failed)
        digest: Octets = [0] * checked.size
        if checked.makes_a_call():
            real, last = checked.external.end(checked.hash), read_bytes(run, checked.last, checked.size)
            is_stuck = looks_stuck(run, real, last) if _are_known(*real, *last) else real == last
            require(not is_stuck, "a hash that works is not taken for one that is stuck")
            checked.external.leave_open()
            checked.failed.write(8, [int(checked.external.has_failed)])
            if not checked.external.has_failed:
                checked.external.earlier.append(digest := real)
        pointer(out).write(8, digest)
        checked.last.write(8, digest)


@dataclass(frozen=True)
class KnownAnswer(Lemma):
    """(): it returns 1 unless a call of the hash fails."""

    outline = "n:"

    def prove(self, run: Run) -> None:
        self.require_prototype(run, UNSIGNED)
        result = known(run.case, run.call())
        require(result == int(not run.theory(ExternalHash).ends_in_failure()), "it returns whether the hash has worked")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        return int(not run.theory(ExternalHash).fails_in_a_lemma())


@dataclass(frozen=True)
class _Compared(Foreign):
    """A byte of one of two strings. Or if `side` is 0, the OR of the two strings' XORs at some places."""

    side: int
    places: frozenset[int]
    size: int
    are_same: bool

    def operate(self, case: ProofCase, op: str, kind: IntegerType, a: Any, b: Any) -> Any:
        other = b if a is self else a
        if op == "^" and self.side and other == replace(self, side=-self.side):
            return replace(self, side=0)
        if op == "|" and not self.side and (other == 0 or (isinstance(other, _Compared) and not other.side)):
            return self if other == 0 else replace(self, places=self.places | other.places)
        return super().operate(case, op, kind, a, b)

    def convert(self, case: ProofCase, kind: IntegerType) -> Any:
        return self

    def plain(self, case: ProofCase) -> Any:
        if self.side:
            return super().plain(case)
        return 0 if self.are_same else case.fresh(int(len(self.places) == self.size), 255)


@dataclass(frozen=True)
class SameBytes(Lemma):
    """(a, b, len): it returns whether the two strings are equal. Each length has a proof of its own."""

    outline = "n:ppn"
    size: int = 0

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        require(size := known(run.case, arguments[2]), "the strings are not empty")
        return replace(self, size=size)

    def prove(self, run: Run) -> None:
        self.require_prototype(run, UNSIGNED, PointerType(None), PointerType(None), SIZE)
        same = run.reveal("result", not run.case.choose(2))
        a, b = ([_Compared(side, frozenset([at]), self.size, same) for at in range(self.size)] for side in (1, -1))
        result = run.call(input_bytes("a", a), input_bytes("b", b), self.size)
        require(known(run.case, result) == same, "it returns whether the strings are equal")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (a, b), size, scalars = map(pointer, arguments[:2]), self.size, run.theory(ScalarValues)
        if 8 * size == scalars.width * scalars.limbs and a.storage.width == b.storage.width == scalars.width:
            first, second = (each.read(scalars.width, scalars.limbs) for each in (a, b))
            if stored_in(first) and stored_in(second):  # numbers below n have the same bytes if they are congruent
                difference = scalars.operand(first, scalars.prime) - scalars.operand(second, scalars.prime)
                return run.reveal("result", run.case.decide(scalars.is_zero(difference)))
        return run.reveal("result", int(are_same(run, read_bytes(run, a, size), read_bytes(run, b, size))))


LEMMAS: dict[str, type[Lemma]] = {
    "checked_hash_init": CheckedInit,
    "checked_hash_update": CheckedUpdate,
    "checked_hash_final": CheckedFinal,
    "checked_hash_test": KnownAnswer,
    "same_bytes": SameBytes,
}
HINTS = {
    "is_ready": Predicate(lambda run, at: Checked(run, at).is_ready(), lambda run, at: Checked(run, at).make_ready())
}
