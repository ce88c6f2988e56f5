"""One interface to ECDSA and SM2, for choosing test inputs.

In a tiny group many nonces are rejected, and for some keys and digests all are. Tests avoid those inputs.
"""

from itertools import islice

from curvetest.reference import ecdsa, sm2
from curvetest.reference.groups import ByteGroup
from curvetest.reference.nonces import candidates, draws

_FEW_NONCES = 4


def private_limit(group: ByteGroup) -> int:
    """Private keys are below this."""
    return group.order - (group.curve.signature == "sm2")


def sign_with(group: ByteGroup, private: bytes, digest: bytes, nonce: int) -> bytes | None:
    """The signature with this nonce, or None if it is rejected."""
    scheme = sm2.sign_with if group.curve.signature == "sm2" else ecdsa.sign_with
    return scheme(group, int.from_bytes(private), digest, nonce) if 0 < nonce < group.order else None


def signs_at_once(group: ByteGroup, private: bytes, digest: bytes, extra: bytes | None = None) -> bool:
    """Whether the first value drawn is the nonce. A rejection is public, and makes the trace longer."""
    first = next(draws(group.order, group.curve.hash, int.from_bytes(private), digest, extra))
    return sign_with(group, private, digest, first) is not None


def early_signature(group: ByteGroup, private: bytes, digest: bytes, extra: bytes | None = None) -> bytes | None:
    """The deterministic signature, if one of the first few nonces gives it.

    A bundle's work grows with the square of the nonces that it tries, and giving up would take a simulator minutes.
    """
    nonces = candidates(group.order, group.curve.hash, int.from_bytes(private), digest, extra)
    return next(filter(None, (sign_with(group, private, digest, k) for k in islice(nonces, _FEW_NONCES))), None)
