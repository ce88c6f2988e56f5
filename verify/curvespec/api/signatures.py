"""The signature schemes."""

from dataclasses import replace

from curvespec.api.parameters import (
    BAD_PRIVATE_KEY,
    BAD_PUBLIC_KEY,
    BAD_SIGNATURE,
    EXTRA,
    HASH_FAILS,
    MESSAGE,
    NO_NONCE,
    PRIV,
    PUB,
    PUB_OUT,
    SECRET_MESSAGE,
    SIG,
    SIG_OUT,
    SIGN_OR_VERIFY,
    VARIABLE_TIME,
    VERIFIES,
    reads,
    reads_any_length,
    single,
    writes,
)
from curvespec.api_types import ApiFunction, ApiParameter, Direction, NamedSize, ResultKind, SpecKind, Topic
from curvespec.status import Status

_EMPTY_HASH = {Status.BUFFER: "hash_len is 0"}
_NONCE = "The nonce is RFC 6979's, over the curve's hash. extra is NULL, or 32 bytes of entropy to mix into it."
ECDSA = (
    ApiFunction(
        "ecdsa_sign", Topic.SIGNATURES, SpecKind.ECDSA, ("sign",), ResultKind.STATUS,
        (SIG_OUT, PRIV, *reads_any_length("hash", "hash_len", secret=True), EXTRA),
        f"Signs the hash of a message, in constant time. {_NONCE}",
        errors={**_EMPTY_HASH, **BAD_PRIVATE_KEY, **HASH_FAILS, **NO_NONCE}, zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "ecdsa_verify", Topic.SIGNATURES, SpecKind.ECDSA, ("verify",), ResultKind.STATUS,
        (SIG, PUB, *reads_any_length("hash", "hash_len")),
        f"{VERIFIES} It accepts a high s as well as a low one. {VARIABLE_TIME}",
        errors={**_EMPTY_HASH, **BAD_PUBLIC_KEY, **BAD_SIGNATURE},
    ),
    ApiFunction(
        "ecdsa_normalize", Topic.SIGNATURES, SpecKind.ECDSA, SIGN_OR_VERIFY, ResultKind.STATUS,
        (replace(SIG, direction=Direction.IN_OUT),),
        "Replaces s by n - s if that is lower.",
        errors={Status.SIGNATURE: "r or s is outside [1, n - 1]"}, zeroes_on_failure=True,
    ),
)  # fmt: skip

RECOVERY = (
    replace(
        ECDSA[0],
        name="ecdsa_sign_recoverable", kind=SpecKind.RECOVERABLE, ops=("recover",),
        parameters=(SIG_OUT, writes("id", 1), *ECDSA[0].parameters[1:]),
        doc="Signs a hash with the low s, in constant time, and sets *id for {P}_ecdsa_recover. Bit 0 of that is the"
        f" parity of R's y, for this s, and bit 1 says that R's x is r + n. {_NONCE}",
    ),
    ApiFunction(
        "ecdsa_recover", Topic.SIGNATURES, SpecKind.RECOVERABLE, ("recover",), ResultKind.STATUS,
        (PUB_OUT, SIG, ApiParameter("id", "unsigned"), *reads_any_length("hash", "hash_len")),
        "pub = the key under which the signature is valid for this hash and id. Most signatures give some key, so"
        f" success proves nothing until you compare pub with the key that you expect. {VARIABLE_TIME}",
        errors={**_EMPTY_HASH, Status.SIGNATURE: "id is above 3, r or s is outside [1, n - 1], or they give no key"},
        zeroes_on_failure=True,
    ),
)  # fmt: skip

_X_ONLY_PUB = reads("pub", NamedSize.SCHNORR_PUBLIC_KEY)
SCHNORR = (
    ApiFunction(
        "schnorr_public_key", Topic.SCHNORR, SpecKind.BIP_340, ("schnorr",), ResultKind.STATUS,
        (replace(_X_ONLY_PUB, direction=Direction.OUT), PRIV),
        "pub = the x of the public key of priv, in constant time.",
        errors=BAD_PRIVATE_KEY, zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "schnorr_sign", Topic.SCHNORR, SpecKind.BIP_340, ("schnorr",), ResultKind.STATUS,
        (SIG_OUT, PRIV, *SECRET_MESSAGE, replace(EXTRA, name="aux")),
        "Signs a message of any length. Time depends only on len. aux is 32 bytes of entropy, or NULL for zeros."
        " Changing msg during the call, which reads it more than once, reveals the private key.",
        errors={**BAD_PRIVATE_KEY, **HASH_FAILS, Status.SIGNATURE: "the nonce is 0, which has a chance of 2^-256"},
        zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "schnorr_verify", Topic.SCHNORR, SpecKind.BIP_340, ("schnorr",), ResultKind.STATUS,
        (SIG, _X_ONLY_PUB, *MESSAGE),
        f"{VERIFIES} {VARIABLE_TIME}",
        errors={Status.PUBLIC_KEY: "pub is not the x of a point", **BAD_SIGNATURE, **HASH_FAILS},
    ),
)  # fmt: skip

SM2 = (
    ApiFunction(
        "dsa_digest", Topic.SIGNATURES, SpecKind.SM2, SIGN_OR_VERIFY, ResultKind.STATUS,
        (writes("digest", NamedSize.HASH), PUB, *reads_any_length("id", "id_len"), *MESSAGE),
        "digest = SM3(Z || msg), where Z binds the signer's identity, the curve and the key. The standard's default"
        " identity is the 16 characters 1234567812345678. The key is not checked here.",
        errors={Status.BUFFER: "id_len is above 8191", **HASH_FAILS}, zeroes_on_failure=True,
    ),
    ApiFunction(
        "dsa_sign", Topic.SIGNATURES, SpecKind.SM2, ("sign",), ResultKind.STATUS,
        (SIG_OUT, PRIV, reads("digest", NamedSize.HASH, secret=True), EXTRA),
        f"Signs a digest from {{P}}_dsa_digest, in constant time. {_NONCE}",
        errors={**BAD_PRIVATE_KEY, **HASH_FAILS, **NO_NONCE}, zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "dsa_verify", Topic.SIGNATURES, SpecKind.SM2, ("verify",), ResultKind.STATUS,
        (SIG, PUB, reads("digest", NamedSize.HASH)),
        f"{VERIFIES} {VARIABLE_TIME}",
        errors={**BAD_PUBLIC_KEY, **BAD_SIGNATURE},
    ),
)  # fmt: skip

_EDDSA_PUB = reads("pub", NamedSize.EDDSA_PUBLIC_KEY)
_EDDSA_ERRORS = {
    Status.PUBLIC_KEY: "A is off the curve, not canonical or of small order",
    Status.SIGNATURE: "R is off the curve or not canonical, S >= n, or the equation fails",
    **HASH_FAILS,
}
_EDDSA_CONTEXT = single("ctx", "{P}_eddsa_verify_ctx", Direction.IN_OUT)
# Those that return nothing can fail only through an external hash.
EDDSA = (
    ApiFunction(
        "eddsa_keypair_from_seed", Topic.EDDSA, SpecKind.EDDSA, ("sign",), ResultKind.VOID,
        (
            writes("keypair", NamedSize.EDDSA_KEYPAIR, secret=True),
            writes("pub", NamedSize.EDDSA_PUBLIC_KEY),
            reads("seed", NamedSize.EDDSA_SEED, secret=True),
        ),
        "Derives the public key of a secret, random seed, in constant time. keypair = seed || pub, and is secret too.",
        zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "eddsa_sign", Topic.EDDSA, SpecKind.EDDSA, ("sign",), ResultKind.VOID,
        (SIG_OUT, reads("keypair", NamedSize.EDDSA_KEYPAIR, secret=True), *SECRET_MESSAGE),
        "Signs a message. Time depends only on len. Two mistakes reveal the private key: changing msg during the call,"
        " which reads it more than once, and passing a keypair that holds the pub of another key.",
        zeroes_on_failure=True, wipes=True,
    ),
    ApiFunction(
        "eddsa_verify", Topic.EDDSA, SpecKind.EDDSA, ("verify",), ResultKind.STATUS,
        (SIG, _EDDSA_PUB, *MESSAGE),
        f"{VERIFIES} For sig = R || S and pub = A, it checks that [h][S]B = [h]R + [h][k]A, where h is the"
        f" cofactor. {VARIABLE_TIME}",
        errors=_EDDSA_ERRORS,
    ),
    ApiFunction(
        "eddsa_verify_init", Topic.EDDSA_STREAMING, SpecKind.EDDSA, ("verify",), ResultKind.VOID,
        (replace(_EDDSA_CONTEXT, direction=Direction.OUT), SIG, _EDDSA_PUB),
        "Starts to verify a message that comes in pieces. It copies sig and pub, and does not check them yet.",
    ),
    ApiFunction(
        "eddsa_verify_update", Topic.EDDSA_STREAMING, SpecKind.EDDSA, ("verify",), ResultKind.VOID,
        (_EDDSA_CONTEXT, *MESSAGE),
        "Takes the next piece of the message.",
    ),
    ApiFunction(
        "eddsa_verify_final", Topic.EDDSA_STREAMING, SpecKind.EDDSA, ("verify",), ResultKind.STATUS,
        (_EDDSA_CONTEXT,),
        f"{VERIFIES} The rules are those of {{P}}_eddsa_verify. The context then needs {{P}}_eddsa_verify_init again.",
        errors=_EDDSA_ERRORS,
    ),
)  # fmt: skip
