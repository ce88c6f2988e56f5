"""EdDSA: RFC 8032's known answer, OpenSSL in both directions, and the acceptance rules."""

import hashlib
import random
from itertools import count

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from curvesmith.resources import SPECS
from curvespec.status import Status
from curvetest.calls import ByteArray, Out
from curvetest.checks.inputs import flip
from curvetest.reference import eddsa
from curvetest.reference.groups import point_group
from support.protocols import api

OPS = "sign,verify"
LONG = pytest.mark.long

# RFC 8032, section 7.1, test 2.
SEED = bytes.fromhex("4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb")
PUBLIC = bytes.fromhex("3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c")
MESSAGE = b"\x72"
SIGNATURE = bytes.fromhex(
    "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
    "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00"
)


def keypair_from_seed(t, seed):
    return t.call("eddsa_keypair_from_seed", Out(64), Out(32), seed).buffers[:2]


def sign(t, keypair, message):
    return t.call("eddsa_sign", Out(64, skew=1), keypair, message, len(message)).out


def verify(t, signature, public, message=MESSAGE):
    return t.status("eddsa_verify", signature, public, message, len(message))


@pytest.fixture
def ed25519():
    return api("curve25519", OPS, "--opt", "speed")


@pytest.mark.parametrize(
    ("cpu", "opt"),
    [
        ("host", "speed"),
        pytest.param("atmega128", "size", marks=LONG),
        ("cortex-m4", "size"),
        *(pytest.param(cpu, "speed", marks=LONG) for cpu in ("atmega128", "cortex-m4", "msp430f1611", "x86-64")),
    ],
)
def test_rfc_8032(cpu, opt):
    t = api("curve25519", OPS, "--opt", opt, cpu=cpu)
    assert list(keypair_from_seed(t, SEED)) == [SEED + PUBLIC, PUBLIC]
    assert sign(t, SEED + PUBLIC, MESSAGE) == SIGNATURE
    assert verify(t, SIGNATURE, PUBLIC) == Status.OK
    assert verify(t, SIGNATURE, PUBLIC, b"\x73") == Status.SIGNATURE


def test_openssl_in_both_directions(ed25519):
    rng = random.Random(1)
    for length in 0, 47, 48, 64, 96, 700:
        seed, message = rng.randbytes(32), rng.randbytes(length)
        key = Ed25519PrivateKey.from_private_bytes(seed)
        keypair, public = keypair_from_seed(ed25519, seed)
        assert public == key.public_key().public_bytes_raw()
        assert sign(ed25519, keypair, message) == key.sign(message)
        assert verify(ed25519, key.sign(message), public, message) == Status.OK


def test_verification_in_pieces(ed25519):
    message = random.Random(2).randbytes(300)
    signature = sign(ed25519, SEED + PUBLIC, message)
    for end, expected in (300, Status.OK), (299, Status.SIGNATURE):
        context = ed25519.call("eddsa_verify_init", Out(304), signature, PUBLIC).out
        for piece in message[:1], b"", message[1:200], message[200:end]:
            context = ed25519.call("eddsa_verify_update", ByteArray(context), piece, len(piece)).out
        assert ed25519.status("eddsa_verify_final", ByteArray(context)) == expected


def test_flipped_bits_are_judged_as_the_model_does(ed25519):
    for bit in range(0, 768, 23):
        changed = flip(SIGNATURE + PUBLIC, bit)
        signature, public = changed[:64], changed[64:]
        assert (
            verify(ed25519, signature, public) == ed25519.model(eddsa.verify, signature, public, MESSAGE) != Status.OK
        )


def small_points(group):
    cleared = (group.mul(group.order, point) for x in count(2) for point in group.lift(x))
    generator = next(point for point in cleared if group.mul(4, point) != group.identity)
    return [group.mul(k, generator) for k in range(8)]


def signature_for(group, commitment, nonce, public, scalar):
    challenge = int.from_bytes(hashlib.sha512(commitment + public + MESSAGE).digest(), "little")
    return commitment + ((nonce + challenge * scalar) % group.order).to_bytes(32, "little")


def test_small_components_are_cleared_but_small_keys_refused(ed25519):
    group = point_group(ed25519.spec)
    for small in small_points(group):
        mixed, bare = (eddsa.encode_point(group, group.add(small, group.mul(k, group.generator))) for k in (7, 0))
        assert verify(ed25519, signature_for(group, mixed, 7, mixed, 7), mixed) == Status.OK
        assert verify(ed25519, signature_for(group, bare, 0, mixed, 7), mixed) == Status.OK
        assert verify(ed25519, signature_for(group, mixed, 7, bare, 0), bare) == Status.PUBLIC_KEY


def test_encodings_must_be_canonical(ed25519):
    """Each of these signatures would hold if its encoding were read loosely."""
    group, p = point_group(ed25519.spec), ed25519.spec.prime
    public = eddsa.encode_point(group, group.generator)
    for y in p + 1, p, 2**255 + 1, 2**255 + p - 1:
        signature = signature_for(group, y.to_bytes(32, "little"), 0, public, 1)
        assert verify(ed25519, signature, public) == Status.SIGNATURE
    s = int.from_bytes(SIGNATURE[32:], "little") + group.order
    assert verify(ed25519, SIGNATURE[:32] + s.to_bytes(32, "little"), PUBLIC) == Status.SIGNATURE
    for y in range(p, 2**255):
        assert verify(ed25519, SIGNATURE, y.to_bytes(32, "little")) == Status.PUBLIC_KEY


@LONG
def test_another_curve_with_a_shorter_prime_and_cofactor_4():
    text = (SPECS / "curves" / "curve1174.yaml").read_text().replace("signature: none\n", "")
    t = api(f"{text}signature: eddsa\n", OPS, "--opt", "size")
    keypair, public = keypair_from_seed(t, SEED)
    signature = sign(t, keypair, MESSAGE)
    assert (public, signature) == (eddsa.public_key(t.spec, SEED), eddsa.sign(t.spec, keypair, MESSAGE))
    assert verify(t, signature, public) == Status.OK
    assert verify(t, flip(signature, 7), public) == Status.SIGNATURE
