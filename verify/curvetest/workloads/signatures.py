"""Calls that sign and verify."""

from collections.abc import Iterator
from functools import partial

from curvespec.api_types import NamedSize
from curvetest.calls import ByteArray, Out
from curvetest.reference import ecdsa, eddsa, keys, schnorr
from curvetest.signing import early_signature, private_limit, signs_at_once
from curvetest.workloads.draws import Call, Draws, Maker, Workload, replaced, secret

MESSAGE_BYTES = 32
_EXTRA_BYTES = 32
_DIGESTS = 100  # digests to try; a toy curve may have few that suit


def _out(draws: Draws, size: NamedSize = NamedSize.SIGNATURE) -> Out:
    return Out(draws.subject.sizes[size])


def _digest(draws: Draws) -> bytes:
    return draws.random.randbytes(draws.subject.sizes[NamedSize.HASH])


def _message(draws: Draws) -> ByteArray:
    return secret(draws.random.randbytes(MESSAGE_BYTES))


def _seeds(draws: Draws) -> list[bytes]:
    size = draws.subject.sizes[NamedSize.EDDSA_SEED]
    return draws.take(number.to_bytes(size) for number in draws.numbers(1 << 8 * size))


def _eddsa_keypair(draws: Draws) -> Workload:
    sizes = NamedSize.EDDSA_KEYPAIR, NamedSize.EDDSA_PUBLIC_KEY
    return Workload([[*(_out(draws, size) for size in sizes), secret(seed)] for seed in _seeds(draws)])


def _eddsa_sign(draws: Draws) -> Workload:
    first = _message(draws)
    pairs = [secret(seed + eddsa.public_key(draws.spec, seed)) for seed in _seeds(draws)]
    messages = [first, *(_message(draws) for _ in pairs[1:])]
    return Workload([[_out(draws), pair, message, MESSAGE_BYTES] for pair, message in zip(pairs, messages)])


def _signers(draws: Draws) -> tuple[bytes, list[bytes]]:
    """A digest, and keys that each sign it with their first nonce: two or more, if the group allows."""
    group, found = draws.subject.group, []
    for _ in range(_DIGESTS):
        digest = _digest(draws)
        privates = draws.take(draws.privates(), partial(signs_at_once, group, digest=digest))
        found.append((digest, privates))
        if len(set(privates)) >= min(2, draws.calls, private_limit(group) - 1):
            break
    return max(found, key=lambda each: len(set(each[1])))


def _hedged(draws: Draws, privates: list[bytes]) -> Iterator[tuple[ByteArray, ByteArray, ByteArray]]:
    """Each key, with a digest and extra entropy of its own with which it signs with its first nonce."""
    for key in privates:
        for _ in range(_DIGESTS):
            digest, extra = _digest(draws), draws.random.randbytes(_EXTRA_BYTES)
            if signs_at_once(draws.subject.group, key, digest, extra):
                yield secret(key), secret(digest), secret(extra)
                break


def _sm2_sign(draws: Draws) -> Workload:
    digest, privates = _signers(draws)
    calls: list[Call] = [[_out(draws), secret(key), secret(digest), None] for key in privates]
    hedged: list[Call] = [[_out(draws), *secrets] for secrets in _hedged(draws, privates)]
    return Workload(calls, other_paths=[draws.with_bad_secret(calls), hedged])


def _ecdsa_sign(ids: int, draws: Draws) -> Workload:
    """`ids` is 1 for the function that also writes an id, and otherwise 0."""

    def call(key: ByteArray, digest: ByteArray, extra: ByteArray | None) -> Call:
        return [_out(draws), *[Out(1)] * ids, key, digest, len(digest.data), extra]

    digest, privates = _signers(draws)
    calls = [call(secret(key), secret(digest), None) for key in privates]
    hedged = [call(*secrets) for secrets in _hedged(draws, privates)]
    return Workload(calls, other_paths=[draws.with_bad_secret(calls, 1 + ids), replaced(calls, 3 + ids, [0]), hedged])


def _schnorr_secret(signs: bool, draws: Draws) -> Workload:
    size = NamedSize.SIGNATURE if signs else NamedSize.SCHNORR_PUBLIC_KEY
    rest: Call = [_message(draws), MESSAGE_BYTES, None] if signs else []
    calls: list[Call] = [[_out(draws, size), secret(key), *rest] for key in draws.take(draws.privates())]
    others = [draws.with_bad_secret(calls)]
    if signs:
        hedged = replaced(calls, 4, [secret(draws.random.randbytes(_EXTRA_BYTES)) for _ in calls])
        others.append(replaced(hedged, 2, [_message(draws) for _ in calls]))
    return Workload(calls, other_paths=others)


def _schnorr_verify(draws: Draws) -> Workload:
    def call() -> Call:
        private, message = draws.private(), draws.random.randbytes(MESSAGE_BYTES)
        signature = schnorr.sign(draws.spec, private, message)
        return [signature, schnorr.public_key(draws.spec, private), message, len(message)]

    return Workload(draws.each(call))


def _signed(draws: Draws) -> tuple[bytes, bytes, bytes]:
    """A signature, its public key, and the message or digest."""
    group = draws.subject.group
    if group.curve.signature == "eddsa":
        seed = draws.random.randbytes(draws.subject.sizes[NamedSize.EDDSA_SEED])
        message, public = draws.random.randbytes(MESSAGE_BYTES), eddsa.public_key(draws.spec, seed)
        return eddsa.sign(draws.spec, seed + public, message), public, message
    for _ in range(_DIGESTS):
        private, digest = draws.private(), _digest(draws)
        if signature := early_signature(group, private, digest):
            break
    # A toy curve may have no signatures at all. Verification then refuses this one, after the same work.
    return signature or private + private, keys.public_key(draws.spec, private), digest


def _with_signature(name: str, draws: Draws) -> Workload:
    subject = draws.subject

    def call(signature: bytes, public: bytes, message: bytes) -> Call:
        if name == "ecdsa_normalize":
            return [ByteArray(signature)]
        if name == "ecdsa_recover":
            found = ecdsa.recovery_id(draws.spec, signature, public, message)
            return [Out(len(public)), signature, found or 0, message, len(message)]
        if name == "dsa_digest":
            return [Out(32), public, b"1234567812345678", 16, message, len(message)]
        if name.endswith("_verify"):
            return [signature, public, message, *([] if name == "dsa_verify" else [len(message)])]
        start: Call = [Out(subject.sizeof("eddsa_verify_ctx")), signature, public]
        if name.endswith("_init"):
            return start
        update: Call = [ByteArray(subject.call("eddsa_verify_init", *start).out), message, len(message)]
        return update if name.endswith("_update") else [ByteArray(subject.call("eddsa_verify_update", *update).out)]

    return Workload(draws.each(lambda: call(*_signed(draws))))


_TAKE_A_SIGNATURE = (
    *("ecdsa_verify", "ecdsa_normalize", "ecdsa_recover", "dsa_verify", "dsa_digest"),
    *(f"eddsa_verify{step}" for step in ("", "_init", "_update", "_final")),
)
MAKERS: dict[str, Maker] = {
    "eddsa_keypair_from_seed": _eddsa_keypair,
    "eddsa_sign": _eddsa_sign,
    "dsa_sign": _sm2_sign,
    "ecdsa_sign": partial(_ecdsa_sign, 0),
    "ecdsa_sign_recoverable": partial(_ecdsa_sign, 1),
    "schnorr_public_key": partial(_schnorr_secret, False),
    "schnorr_sign": partial(_schnorr_secret, True),
    "schnorr_verify": _schnorr_verify,
    **{name: partial(_with_signature, name) for name in _TAKE_A_SIGNATURE},
}
