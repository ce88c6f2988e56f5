"""The public C API as data: every function, parameter and size macro.

The headers, the wrappers and the record's list of functions are printed from this table. What each function must
compute is not here: the verifier states that on its own. The table also describes the bundles of earlier releases.
"""

from collections.abc import Collection

from curvespec.api import encodings, fields, hashes, keys, points, signatures
from curvespec.api_types import (
    ApiFunction,
    ApiParameter,
    Direction,
    LengthParameter,
    NamedSize,
    ResultKind,
    SizeMacro,
    SpecKind,
    Topic,
)
from curvespec.bundle import Bundle
from curvespec.spec import Spec
from curvespec.status import Status

_CPU_SUPPORTED = ApiFunction(
    "cpu_supported", Topic.CPU, SpecKind.ANY, (), ResultKind.BOOLEAN, (),
    "1 if this CPU has the instructions that the bundle uses, else 0. Call nothing else in the bundle unless it is 1.",
)  # fmt: skip

_WIPE = ApiFunction(
    "wipe", Topic.WIPE, SpecKind.ANY, (), ResultKind.VOID,
    (
        ApiParameter("buffer", "void", Direction.IN_OUT, pointer=True, size=LengthParameter("len"), secret=True),
        ApiParameter("len", "size_t"),
    ),
    "Sets len bytes to zero, in a way that no compiler removes. Use it on your own copies of secrets.",
    in_first_release=False,
)  # fmt: skip

_SELFTEST = ApiFunction(
    "selftest", Topic.SELFTEST, SpecKind.CURVE, ("selftest",), ResultKind.STATUS, (),
    "Runs a known answer through each operation of this bundle, as your compiler built it and your chip runs it. It"
    " links in all of them, and takes about as long as calling each once.",
    errors={Status.SELFTEST: "an answer is wrong", Status.HASH: "the external hash reports a failure"},
)  # fmt: skip

# In the order of their declarations, within a topic. Of two rows with one name that a bundle has, the later counts.
FUNCTIONS = (
    _CPU_SUPPORTED,
    _WIPE,
    *keys.KEYS,
    *hashes.HASH,
    *hashes.KDF,
    *signatures.ECDSA,
    *signatures.RECOVERY,
    *signatures.SCHNORR,
    *signatures.SM2,
    *signatures.EDDSA,
    *encodings.ENCODINGS,
    _SELFTEST,
    *points.POINTS,
    *points.GROUP,
    *points.SCALARS,
    *fields.field_functions("fe", Topic.FE, SpecKind.ANY, NamedSize.FE),
    *fields.field_functions("fe2", Topic.FE2, SpecKind.FP2, NamedSize.FE2),
)

_WITH_SIGNATURES = ("sign", "verify", "encode", "recover", "schnorr")
SIZE_MACROS = (
    SizeMacro(NamedSize.PRIVATE_KEY, Topic.KEYS, SpecKind.CURVE),
    SizeMacro(NamedSize.PUBLIC_KEY, Topic.KEYS, SpecKind.CURVE),
    SizeMacro(NamedSize.SECRET, Topic.KEYS, SpecKind.CURVE),
    SizeMacro(NamedSize.HASH, Topic.HASH, SpecKind.CURVE, ("hash", "sign", "kdf", "recover", "schnorr")),
    SizeMacro(NamedSize.HASH, Topic.HASH, SpecKind.SM2, ("verify",)),  # ECDSA alone verifies without hashing
    SizeMacro(NamedSize.HASH, Topic.HASH, SpecKind.EDDSA, ("verify",)),
    SizeMacro(NamedSize.SIGNATURE, Topic.SIGNATURES, SpecKind.CURVE, _WITH_SIGNATURES),
    SizeMacro(NamedSize.SCHNORR_PUBLIC_KEY, Topic.SCHNORR, SpecKind.BIP_340, ("schnorr",)),
    SizeMacro(NamedSize.EDDSA_SEED, Topic.EDDSA, SpecKind.EDDSA, ("sign", "verify")),
    SizeMacro(NamedSize.EDDSA_PUBLIC_KEY, Topic.EDDSA, SpecKind.EDDSA, ("sign", "verify", "encode")),
    SizeMacro(NamedSize.EDDSA_KEYPAIR, Topic.EDDSA, SpecKind.EDDSA, ("sign", "verify")),
    SizeMacro(NamedSize.SEC1_MAX, Topic.ENCODINGS, SpecKind.SEC1, ("encode",)),
    SizeMacro(NamedSize.DER_SIGNATURE_MAX, Topic.ENCODINGS, SpecKind.SEC1, ("encode",)),
    SizeMacro(NamedSize.POINT, Topic.POINTS, SpecKind.XY),
    SizeMacro(NamedSize.SCALAR, Topic.POINTS, SpecKind.XY),
    SizeMacro(NamedSize.POINT, Topic.POINTS, SpecKind.X_ONLY, ("point",)),
    SizeMacro(NamedSize.SCALAR, Topic.POINTS, SpecKind.X_ONLY, ("point", "scalar")),
    SizeMacro(NamedSize.FE, Topic.FE, SpecKind.ANY),
    SizeMacro(NamedSize.FE2, Topic.FE2, SpecKind.FP2),
)

_DIGEST_BYTES = {"sha256": 32, "sha384": 48, "sha512": 64, "sm3": 32, "shake256": 114}
# The prime, a, b, the generator's x, the parity of its y, and the hash: those of secp256k1 with SHA-256.
_BIP_340 = 2**256 - 2**32 - 977, 0, 7, 0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798, 0, "sha256"


def kind_of(spec: Spec) -> SpecKind:
    """Every property that the spec has."""
    kind, curve = SpecKind.FP2 if spec.extension else SpecKind.ANY, spec.curve
    if curve is None:
        return kind
    x, y = curve.generator
    is_sec1 = curve.model == "weierstrass" and isinstance(y, int)
    properties = {
        SpecKind.CURVE: True,
        SpecKind.X_ONLY: curve.model == "montgomery",
        SpecKind.XY: curve.model != "montgomery",
        SpecKind.COFACTOR: curve.cofactor > 1,
        SpecKind.POINTS: curve.model != "montgomery" or curve.edwards is not None,
        SpecKind.SEC1: is_sec1,
        SpecKind.OID: bool(curve.oid),
        SpecKind.ECDSA: curve.signature == "ecdsa",
        SpecKind.RECOVERABLE: curve.signature == "ecdsa" and curve.cofactor == 1,
        SpecKind.BIP_340: is_sec1 and (spec.prime, curve.a, curve.b, x, y % 2, curve.hash) == _BIP_340,  # type: ignore[operator]
        SpecKind.EDDSA: curve.signature == "eddsa",
        SpecKind.SM2: curve.signature == "sm2",
    }
    for each, holds in properties.items():
        if holds:
            kind |= each
    return kind


def functions_for(spec: Spec, ops: Collection[str], external_hash: bool = False) -> list[ApiFunction]:
    """The public functions of a bundle, in the order of their declarations."""
    present = {function.name: function for function in FUNCTIONS if _is_present(function, spec, ops)}.values()
    return [function for function in present if not (external_hash and function.topic is Topic.HASH)]


def functions_of(bundle: Bundle) -> list[ApiFunction]:
    """The same, for the spec and the options in a bundle's record."""
    ops = bundle.options.get("ops", ())
    assert isinstance(ops, tuple)
    functions = functions_for(bundle.spec, ops, bool(bundle.options.get("external-hash")))
    return [function for function in functions if function.in_first_release or bundle.version != "0.1.0"]


def public_functions(bundle: Bundle) -> list[str]:
    """Their symbols."""
    return [f"{bundle.prefix}_{function.name}" for function in functions_of(bundle)]


def size_macros_for(spec: Spec, ops: Collection[str]) -> dict[NamedSize, Topic]:
    """The sizes that a bundle's headers define, and where."""
    return {macro.size: macro.topic for macro in SIZE_MACROS if _is_present(macro, spec, ops)}


def sizes_of(spec: Spec) -> dict[NamedSize, int]:
    """The value of each named size. Only those that `size_macros_for` can give for this spec mean anything."""
    coordinate = _bytes_for(spec.prime.bit_length())
    sizes = {NamedSize.FE: coordinate, NamedSize.FE2: 2 * coordinate}
    if (curve := spec.curve) is None:
        return sizes
    element, scalar = 2 * coordinate if spec.extension else coordinate, _bytes_for(curve.order.bit_length())
    x_only = curve.model == "montgomery"
    eddsa = _bytes_for(spec.prime.bit_length() + 1)  # y, and one bit of x
    return sizes | {
        NamedSize.PRIVATE_KEY: element if x_only else scalar,
        NamedSize.PUBLIC_KEY: element if x_only else 2 * element,
        NamedSize.SECRET: element,
        NamedSize.HASH: _DIGEST_BYTES[curve.hash],
        NamedSize.SIGNATURE: 2 * (eddsa if curve.signature == "eddsa" else scalar),
        NamedSize.SCHNORR_PUBLIC_KEY: element,
        NamedSize.EDDSA_SEED: eddsa,
        NamedSize.EDDSA_PUBLIC_KEY: eddsa,
        NamedSize.EDDSA_KEYPAIR: 2 * eddsa,
        NamedSize.SEC1_MAX: 1 + 2 * element,
        NamedSize.DER_SIGNATURE_MAX: _der_bytes(2 * _der_bytes(1 + scalar)),  # an INTEGER may need a leading zero
        NamedSize.POINT: 2 * element,
        NamedSize.SCALAR: scalar,
    }


def _is_present(row: ApiFunction | SizeMacro, spec: Spec, ops: Collection[str]) -> bool:
    return row.kind in kind_of(spec) and (not row.ops or any(op in ops for op in row.ops))


def _bytes_for(bits: int) -> int:
    return (bits + 7) // 8


def _der_bytes(content: int) -> int:
    """A tag, a length and so many bytes of content."""
    return 2 + content + (_bytes_for(content.bit_length()) if content >= 0x80 else 0)
