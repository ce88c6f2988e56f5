"""HMAC of a message that comes in pieces.

A context holds a key and a message if its member `key` is the key's block, and its hash holds that block XOR ipad and
then the message. With an external hash, it may instead be marked as failed.
"""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.buffers import bytes_difference, same_byte
from curveproof.whole.failures import require
from curveproof.whole.hashes.contexts import layout_of
from curveproof.whole.kdf.mathematics import UnknownKeys
from curveproof.whole.language.integers import INT, SIZE, known
from curveproof.whole.language.messages import Span
from curveproof.whole.language.objects import Storage, new_object
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.obligations import PublicFunction
from curveproof.whole.signatures.checked_hash import Checked, any_message, are_same
from curveproof.whole.signatures.external import ExternalHash
from curveproof.whole.signatures.functions import unless_the_hash_fails
from curveproof.whole.signatures.operands import input_bytes, read_bytes
from curveproof.whole.signatures.streaming import UNCHANGED, Step, any_piece, hash_holds, hold_in_hash
from curveproof.whole.specifications import kdf, nonces
from curveproof.whole.specifications.octets import Octets
from curvespec.status import Status


class _Mac:
    """A context in which nothing is set."""

    def __init__(self, run: Run) -> None:
        run.assumes(UNCHANGED)
        self.run, self.m, self.kind = run, run.theory(UnknownKeys), run.pointer_to("hmac_ctx")
        self.ctx = new_object("ctx", self.kind.target)
        self.hash, self.key = (self.ctx.member_of(self.kind.target, name) for name in ("hash", "key"))

    def _progress(self, block: Octets, *pieces: Span) -> Any:
        return self.m.digests.message(nonces.padded(self.m, block, nonces.INNER_PAD), *pieces)

    def hold_any(self) -> tuple[Octets, Span]:
        """Makes it any context that holds a key and a message, and gives the key's block and the message."""
        block, message = self.m.unknown_bytes("key", self.m.block_bytes), any_message(self.run, "the message so far")
        self.key.write(8, block)
        hold_in_hash(self.run, self.hash, self._progress(block, message))
        return block, message

    def check_holds(self, block: Octets, *pieces: Span) -> None:
        pairs = zip(read_bytes(self.run, self.key, len(block)), block)
        has_key = self.run.theory(ExternalHash).has_failed or all(same_byte(self.run, *pair) for pair in pairs)
        require(has_key, "the context has the key")
        require(hash_holds(self.run, self.hash, self._progress(block, *pieces)), "its hash has the key and the message")

    def check_wiped(self) -> None:
        require(set(self.key.read(8, self.m.block_bytes)) == {0}, "the context's key is zeroed")
        if self.m.hash_is_external:
            checked = Checked(self.run, self.hash)
            require(set(checked.last.read(8, checked.size)) == {0}, "its copy of the last digest is zeroed")
        else:
            require(self.run.context.once(layout_of).is_wiped(self.hash), "its hash is zeroed")


@dataclass(frozen=True)
class Init(Step):
    words = "ctx holds the key and the empty message"
    most_cases = 2000

    def prove(self, run: Run) -> None:
        mac, (key, arguments) = _Mac(run), any_piece(run, "key")
        self.require_prototype(run, None, mac.kind, BYTES, SIZE)
        run.call(mac.ctx, *arguments)
        mac.check_holds(kdf.key_block(mac.m, key))


@dataclass(frozen=True)
class Update(Step):
    words = "msg is added to the message that ctx holds"

    def prove(self, run: Run) -> None:
        mac = _Mac(run)
        self.require_prototype(run, None, mac.kind, BYTES, SIZE)
        (block, before), (piece, arguments) = mac.hold_any(), any_piece(run, "msg")
        run.call(mac.ctx, *arguments)
        mac.check_holds(block, before, piece)


@dataclass(frozen=True)
class _LastStep(Step):
    def statement(self, context: Context) -> str:
        spared = (
            ", except any in the external hash's own context" if context.bundle.options.get("external-hash") else ""
        )
        words = f"{self.words}, and the secrets in ctx are zeroed{spared}"
        return unless_the_hash_fails(context, "", words, self.on_failure)


@dataclass(frozen=True)
class Final(_LastStep):
    words = "mac = RFC 2104's HMAC of the key and the message that ctx holds"
    on_failure = "it gives ERR_HASH and zeros if ctx is marked as failed, and else"

    def prove(self, run: Run) -> None:
        mac = _Mac(run)
        self.require_prototype(run, INT, mac.kind, BYTES)
        (block, message), out = mac.hold_any(), Storage("mac", 8, [None] * mac.m.digest_bytes, callers=True)
        status, fails = known(run.case, run.call(mac.ctx, out.start())), run.theory(ExternalHash).ends_in_failure()
        require(status == (Status.HASH if fails else Status.OK), "it returns whether the hash has worked")
        wanted = [0] * len(out.cells) if fails else nonces.hmac(mac.m, block, message)  # type: ignore[arg-type]
        require(not bytes_difference(run, out, wanted), "mac is the HMAC, or zeros if the hash fails")
        mac.check_wiped()


@dataclass(frozen=True)
class Verify(_LastStep):
    words = "returns OK exactly when mac is RFC 2104's HMAC of what ctx holds"
    on_failure = "it gives ERR_HASH if ctx is marked as failed, and else"

    def prove(self, run: Run) -> None:
        mac = _Mac(run)
        self.require_prototype(run, INT, mac.kind, BYTES)
        (block, message), given = mac.hold_any(), mac.m.unknown_bytes("mac", mac.m.digest_bytes)
        status, wanted = known(run.case, run.call(mac.ctx, input_bytes("mac", given))), Status.HASH
        if not run.theory(ExternalHash).ends_in_failure():
            is_right = are_same(run, nonces.hmac(mac.m, block, message), given)  # type: ignore[arg-type]
            wanted = Status.OK if is_right else Status.SIGNATURE
        require(run.reveal("status", status) == wanted, f"it returns {wanted.macro} where its specification does")
        mac.check_wiped()


STEPS: dict[str, type[PublicFunction]] = {
    "hmac_init": Init,
    "hmac_update": Update,
    "hmac_final": Final,
    "hmac_verify": Verify,
}
