"""ECDSA: RFC 6979's known answers, OpenSSL in both directions, rare inputs, and whole toy curves."""

import hashlib
import random
from itertools import count, product

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature

from curvespec.status import Status
from curvetest.calls import ByteArray
from curvetest.checks.inputs import flip
from curvetest.reference import ecdsa, keys
from curvetest.reference.groups import group_of
from support.protocols import api

OPS = "sign,verify"
LONG = pytest.mark.long

# RFC 6979, A.2.5: P-256 and SHA-256, over "sample".
RFC_KEY = bytes.fromhex("C9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721")
RFC_SIGNATURE = bytes.fromhex(
    "EFD48B2AACB6A8FD1140DD9CD45E81D69D2C877B56AAF991C34D0EA84EAF3716"
    "F7CB1C942D657C41D436C7A1B6E29F65F3E900DBB9AFF4064DC4AB2F843ACDA8"
)
RFC_DIGEST = hashlib.sha256(b"sample").digest()


def sign(t, private, digest, extra=None):
    return t.output("ecdsa_sign", 2 * len(private), private, digest, len(digest), extra)


def verify(t, signature, public, digest):
    return t.status("ecdsa_verify", signature, public, digest, len(digest))


@pytest.mark.parametrize(
    ("cpu", "opt"),
    [
        ("host", "speed"),
        ("atmega128", "size"),
        pytest.param("cortex-m4", "size", marks=LONG),
        *(pytest.param(cpu, "speed", marks=LONG) for cpu in ("atmega128", "cortex-m4", "msp430f1611", "x86-64")),
    ],
)
def test_rfc_6979(cpu, opt):
    t = api("p256", OPS, "--opt", opt, cpu=cpu)
    public = keys.public_key(t.spec, RFC_KEY)
    assert sign(t, RFC_KEY, RFC_DIGEST) == RFC_SIGNATURE
    assert verify(t, RFC_SIGNATURE, public, RFC_DIGEST) == Status.OK
    assert verify(t, RFC_SIGNATURE, public, flip(RFC_DIGEST, 0)) == Status.SIGNATURE


@pytest.mark.parametrize(
    ("name", "curve", "function"),
    [
        ("p256", ec.SECP256R1, hashes.SHA256),
        pytest.param("p192", ec.SECP192R1, hashes.SHA256, marks=LONG),
        pytest.param("p224", ec.SECP224R1, hashes.SHA256, marks=LONG),
        pytest.param("p384", ec.SECP384R1, hashes.SHA384, marks=LONG),
        pytest.param("p521", ec.SECP521R1, hashes.SHA512, marks=LONG),
        pytest.param("secp256k1", ec.SECP256K1, hashes.SHA256, marks=LONG),
        pytest.param("brainpoolP256r1", ec.BrainpoolP256R1, hashes.SHA256, marks=LONG),
        pytest.param("brainpoolP384r1", ec.BrainpoolP384R1, hashes.SHA384, marks=LONG),
    ],
)
def test_openssl_in_both_directions(name, curve, function):
    t, rng = api(name, OPS, "--opt", "speed"), random.Random(1)
    group = group_of(t.spec)
    n, size = group.order, group.scalar_bytes
    for d in 1, n - 2, n - 1, *(rng.randrange(1, n) for _ in range(4)):
        key, message, private = ec.derive_private_key(d, curve()), rng.randbytes(9), d.to_bytes(size)
        digest, numbers = hashlib.new(function.name, message).digest(), key.public_key().public_numbers()
        theirs = key.sign(message, ec.ECDSA(function(), deterministic_signing=True))
        theirs = ecdsa.join(group, *decode_dss_signature(theirs))
        assert sign(t, private, digest) == theirs
        assert verify(t, theirs, group.encode((numbers.x, numbers.y)), digest) == Status.OK

        hedged = sign(t, private, digest, rng.randbytes(32))
        assert hedged != theirs
        key.public_key().verify(encode_dss_signature(*ecdsa.split(group, hedged)), message, ec.ECDSA(function()))


@pytest.fixture
def p256():
    return api("p256", OPS, "--opt", "speed")


def test_hashes_of_any_length_and_value(p256):
    n, public = group_of(p256.spec).order, keys.public_key(p256.spec, RFC_KEY)
    for digest in b"\x01", RFC_DIGEST[:20], RFC_DIGEST * 2, bytes(32), b"\xff" * 32, n.to_bytes(32), b"\xff" * 300:
        signature = sign(p256, RFC_KEY, digest, RFC_DIGEST)
        assert signature == ecdsa.sign(p256.spec, RFC_KEY, digest, RFC_DIGEST)
        assert verify(p256, signature, public, digest) == Status.OK


def test_bad_inputs_get_their_codes(p256):
    n, public = group_of(p256.spec).order, keys.public_key(p256.spec, RFC_KEY)
    assert sign(p256, RFC_KEY, b"") == verify(p256, RFC_SIGNATURE, public, b"") == Status.BUFFER
    for key in flip(public, 0), bytes(64), b"\xff" * 64:
        assert verify(p256, RFC_SIGNATURE, key, RFC_DIGEST) == Status.PUBLIC_KEY
    for bad in bytes(32), n.to_bytes(32), b"\xff" * 32:
        assert sign(p256, bad, RFC_DIGEST) == Status.PRIVATE_KEY
        for signature in bad + RFC_SIGNATURE[32:], RFC_SIGNATURE[:32] + bad:
            assert verify(p256, signature, public, RFC_DIGEST) == Status.SIGNATURE
            result = p256.call("ecdsa_normalize", ByteArray(signature))
            assert (result.value, result.out) == (Status.SIGNATURE, bytes(64))


def test_low_s(p256):
    group = group_of(p256.spec)
    n = group.order
    for s in 1, n // 2, n // 2 + 1, n - 1:
        result = p256.call("ecdsa_normalize", ByteArray(ecdsa.join(group, 5, s)))
        assert (result.value, result.out) == (Status.OK, ecdsa.join(group, 5, min(s, n - s)))


def test_sums_that_double_or_vanish(p256):
    """With e = r and Q = ±G, verification adds a point to itself or to its negative."""
    group = group_of(p256.spec)
    n, k = group.order, 0x1234567
    r = group.mul(k, group.generator)[0] % n
    signature = ecdsa.join(group, r, 2 * r * pow(k, -1, n) % n)
    assert verify(p256, signature, group.encode(group.generator), r.to_bytes(32)) == Status.OK
    assert verify(p256, signature, group.encode(group.neg(group.generator)), r.to_bytes(32)) == Status.SIGNATURE


def test_an_x_above_the_order_and_one_that_only_wraps_round(p256):
    group = group_of(p256.spec)
    n, p = group.order, p256.spec.prime

    def status(first_x, to_r):
        """Of a signature with s = 1 and e = 0, under the key that makes its sum a chosen point."""
        point = next(points[0] for x in count(first_x) if (points := group.lift(x)))
        r = to_r(point[0])
        return verify(p256, ecdsa.join(group, r, 1), group.encode(group.mul(pow(r, -1, n), point)), bytes(32))

    assert status(n + 1, lambda x: x - n) == Status.OK
    assert status(1, lambda x: x + p - n) == Status.SIGNATURE


def test_a_key_with_x_zero(p256):
    group = group_of(p256.spec)
    key = group.lift(0)[0]
    r = group.add(group.generator, key)[0] % group.order
    assert verify(p256, ecdsa.join(group, r, r), group.encode(key), r.to_bytes(32)) == Status.OK


@pytest.mark.parametrize(
    "toy",
    ["toy_wh", "toy_wlong", *(pytest.param(toy, marks=LONG) for toy in ("toy_wm3", "toy_w0", "toy_wa", "toy_wx0"))],
)
@pytest.mark.parametrize("opt", ["speed", pytest.param("size", marks=LONG)])
def test_every_key_and_every_r_of_a_toy_curve(toy, opt):
    """Here nonces are rejected, r or s is 0, and x exceeds n, all the time."""
    t, rng = api(toy, OPS, "--opt", opt), random.Random(2)
    group = group_of(t.spec)
    size = group.scalar_bytes
    for d in range(group.order + 2):
        digest, private = rng.randbytes(rng.randint(1, 3)), d.to_bytes(size)
        assert sign(t, private, digest) == t.model(ecdsa.sign, private, digest)
    public, seen = keys.public_key(t.spec, (3).to_bytes(size)), set()
    for r, s in product(range(group.order + 2), rng.sample(range(1, group.order), 6)):
        signature, digest = ecdsa.join(group, r, s), rng.randbytes(2)
        expected = t.model(ecdsa.verify, signature, public, digest)
        assert verify(t, signature, public, digest) == expected
        seen.add(expected)
    assert seen == {Status.OK, Status.SIGNATURE}
