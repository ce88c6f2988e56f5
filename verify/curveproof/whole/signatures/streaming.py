"""EdDSA's verification of a message that comes in pieces.

A context holds a signature, a key and a message if it has copies of the first two, and its hash holds R || A || the
message. With an external hash, it may instead be marked as failed.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from curveproof.whole.buffers import same_byte
from curveproof.whole.failures import require
from curveproof.whole.hashes.contexts import Contexts
from curveproof.whole.hashes.digests import Progress
from curveproof.whole.language.integers import INT, SIZE, known
from curveproof.whole.language.messages import Span
from curveproof.whole.language.objects import new_object
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.obligations import PublicFunction
from curveproof.whole.signatures.checked_hash import Checked, any_message
from curveproof.whole.signatures.external import ExternalHash
from curveproof.whole.signatures.functions import unless_the_hash_fails
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.signatures.operands import input_bytes
from curveproof.whole.signatures.points import UnknownSignatures
from curveproof.whole.specifications import eddsa
from curvespec.status import Status

UNCHANGED = "a context is changed only by its own functions, which are called in the order init, update, final"


def hold_in_hash(run: Run, at: Any, progress: Progress) -> None:
    """Makes it any context of the hash that holds this message, or for an external hash one that has failed."""
    if run.theory(UnknownScalars).hash_is_external:
        Checked(run, at).make_any(progress)
    else:
        run.theory(Contexts).store(at, progress)


def hash_holds(run: Run, at: Any, progress: Progress) -> bool:
    """True only if `hold_in_hash` covers it."""
    if (m := run.theory(UnknownScalars)).hash_is_external:
        return Checked(run, at).is_any(progress)
    return m.digests.are_same(run.theory(Contexts).load(at), progress)


def any_piece(run: Run, name: str) -> tuple[Any, tuple[Any, Any]]:
    """Any bytes, and the pointer and the length that give them. The pointer may be NULL if there are none."""
    if run.case.choose(2):
        return [], (None, 0)
    piece = any_message(run, name)
    return piece, (piece.message.start(), piece.length)


class _Stream:
    """A context in which nothing is set, and any signature and key."""

    def __init__(self, run: Run) -> None:
        run.assumes(UNCHANGED)
        self.run, self.m, self.kind = run, run.theory(UnknownSignatures), run.pointer_to("eddsa_verify_ctx")
        self.ctx, self.size = new_object("ctx", self.kind.target), self.m.digest_bytes // 2
        self.sig, self.pub = self.m.unknown_bytes("sig", 2 * self.size), self.m.unknown_bytes("pub", self.size)
        self.hash = self.ctx.member_of(self.kind.target, "hash")
        self.copies = [(self.ctx.member_of(self.kind.target, name), getattr(self, name)) for name in ("sig", "pub")]

    def _progress(self, *pieces: Span) -> Any:
        return self.m.digests.message(eddsa.domain(self.m), self.sig[: self.size], self.pub, *pieces)

    def hold(self, message: Span) -> None:
        """Makes it any context that holds this message."""
        for at, data in self.copies:
            at.write(8, data)
        hold_in_hash(self.run, self.hash, self._progress(message))

    def check_holds(self, *pieces: Span) -> None:
        run, progress = self.run, self._progress(*pieces)
        pairs = (pair for at, data in self.copies for pair in zip(at.read(8, len(data)), data))
        require(all(same_byte(run, *pair) for pair in pairs), "the context has copies of sig and pub")
        require(hash_holds(run, self.hash, progress), "the context's hash holds R, A and the message")


@dataclass(frozen=True)
class Step(PublicFunction):
    words: ClassVar[str]
    on_failure: ClassVar[str] = "it leaves ctx marked as failed"

    def statement(self, context: Context) -> str:
        return unless_the_hash_fails(context, "", self.words, self.on_failure)


@dataclass(frozen=True)
class Init(Step):
    words = "ctx holds sig, pub and the empty message"

    def prove(self, run: Run) -> None:
        stream = _Stream(run)
        self.require_prototype(run, None, stream.kind, BYTES, BYTES)
        run.call(stream.ctx, input_bytes("sig", stream.sig), input_bytes("pub", stream.pub))
        stream.check_holds()


@dataclass(frozen=True)
class Update(Step):
    words = "msg is added to the message that ctx holds"

    def prove(self, run: Run) -> None:
        stream, before = _Stream(run), any_message(run, "the message so far")
        self.require_prototype(run, None, stream.kind, BYTES, SIZE)
        stream.hold(before)
        piece, arguments = any_piece(run, "msg")
        run.call(stream.ctx, *arguments)
        stream.check_holds(before, piece)


@dataclass(frozen=True)
class Final(Step):
    words = f"for the sig, pub and message that ctx holds, it {eddsa.VERIFIES}"
    on_failure = "it gives ERR_HASH if ctx is marked as failed, and else"

    def prove(self, run: Run) -> None:
        stream, message = _Stream(run), any_message(run, "the message")
        self.require_prototype(run, INT, stream.kind)
        stream.hold(message)
        status, wanted = known(run.case, run.call(stream.ctx)), Status.HASH
        if not run.theory(ExternalHash).ends_in_failure():
            wanted = eddsa.verify(stream.m, stream.sig, stream.pub, message)[0]  # type: ignore[arg-type]
        require(status == wanted, f"it returns {wanted.macro} where its specification does")


STEPS: dict[str, type[PublicFunction]] = {
    "eddsa_verify_init": Init,
    "eddsa_verify_update": Update,
    "eddsa_verify_final": Final,
}
