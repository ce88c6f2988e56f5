"""The specifications of the signature schemes, run on known bytes against OpenSSL, the standards and the model."""

import hashlib
from random import Random

import coincurve
import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, utils

from curveproof.whole.specifications import eddsa, kdf, nonces, recovery, schnorr, signatures
from curvesmith.spec.load import load_shipped
from curvespec.status import Status
from curvetest.reference import ecdsa as ecdsa_model
from curvetest.reference import eddsa as eddsa_model
from curvetest.reference import encoding, keys, sm2
from curvetest.reference.groups import point_group
from curvetest.reference.hashes import DIGEST_BYTES, hkdf
from curvetest.reference.hashes import digest as digest_of
from curvetest.tools import execute
from support.known_fields import KnownField, KnownOctets, modelled
from support.toy import toy_spec


class Known(KnownOctets):
    hash_is_external = False

    def __init__(self, spec):
        self.spec, self.prime, self.curve = spec, spec.prime, spec.curve
        self.group, self.n = point_group(spec), spec.curve.order
        self.digest_bytes = DIGEST_BYTES[spec.curve.hash]
        self.block_bytes = 64 if self.digest_bytes == 32 else 128

    def digest(self, *parts):
        return digest_of(self.curve.hash, b"".join(map(bytes, parts)))

    def xor(self, byte, constant):
        return byte ^ constant

    def leftmost(self, data, bits):
        return int.from_bytes(data) >> 8 * len(data) - bits

    def repeat(self, step, *state):
        while isinstance(outcome := step(*state), nonces.Again):
            state = outcome
        return outcome

    def scalar(self, number):
        return number % self.n

    least = scalar

    def encode(self, scalar):
        return (scalar % self.n).to_bytes(self.group.scalar_bytes)

    def is_zero(self, scalar):
        return scalar % self.n == 0

    def inverse(self, scalar):
        return pow(scalar, -1, self.n)

    def octets(self, number, size):
        return number.to_bytes(size)

    def public_point(self, pub):
        status, point = modelled(keys.public_point, self.group, pub)
        return point if status is Status.OK else None

    def times(self, k, point=None):
        return self.group.mul(k, point or self.group.generator)

    def x_of(self, k, other=0, point=None):
        total = self.group.add(self.times(k % self.n), self.times(other % self.n, point))
        return total and total[0]

    bits2int, nonce, decode = nonces.bits2int, nonces.nonce, eddsa.decode

    def point_with(self, y):
        field, curve = self.group.field, self.group.curve
        x = ((field(y) * y - 1) / (field(curve.d) * y * y - curve.a)).sqrt()
        return None if x is None else (x.value, y)

    def x_is_zero(self, point):
        return point[0] == 0

    def x_is_odd(self, point):
        return point[0] % 2 == 1

    def negative(self, point):
        return self.group.neg(point)

    def encode_multiple(self, k):
        return eddsa_model.encode_point(self.group, self.times(k))

    def is_small(self, point):
        return self.times(self.curve.cofactor, point) == self.group.identity

    def is_solution(self, s, r, k, a):
        h = self.curve.cofactor
        return self.times(h * s) == self.group.add(self.times(h, r), self.times(h * k, a))


def specified(function, spec, *arguments):
    status, outputs = function(Known(spec), *arguments)
    return status, b"".join(map(bytes, outputs))


ACCEPTED, FORGED = (Status.OK, b""), (Status.SIGNATURE, b"")


def test_rfc_6979_a_2_5():
    priv = bytes.fromhex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721")
    _, sig = specified(signatures.ecdsa_sign, load_shipped("p256"), priv, hashlib.sha256(b"sample").digest(), None)
    assert sig.hex() == (
        "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716"
        "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"
    )


@pytest.mark.parametrize(
    ("name", "curve", "own"),
    [
        ("p224", ec.SECP224R1(), hashes.SHA256()),
        ("brainpoolP256r1", ec.BrainpoolP256R1(), hashes.SHA256()),  # one candidate in three is rejected
        ("p521", ec.SECP521R1(), hashes.SHA512()),
    ],
)
def test_ecdsa_agrees_with_openssl(name, curve, own):
    spec, random = load_shipped(name), Random(1)
    size = (spec.curve.order.bit_length() + 7) // 8
    for algorithm in (own, own, own, hashes.SHA224(), hashes.SHA512()):
        d, digest = random.randrange(1, spec.curve.order), random.randbytes(algorithm.digest_size)
        key = ec.derive_private_key(d, curve)
        der = key.sign(digest, ec.ECDSA(utils.Prehashed(algorithm), deterministic_signing=True))
        sig = b"".join(each.to_bytes(size) for each in utils.decode_dss_signature(der))
        numbers = key.public_key().public_numbers()
        assert (
            specified(signatures.ecdsa_verify, spec, sig, numbers.x.to_bytes(size) + numbers.y.to_bytes(size), digest)
            == ACCEPTED
        )
        if algorithm is own:
            assert specified(signatures.ecdsa_sign, spec, d.to_bytes(size), digest, None) == (Status.OK, sig)


@pytest.mark.parametrize("name", ["toy_wm3", "toy_wa", "toy_wh", "toy_wlong", "toy_sm2"])
def test_on_toy_curves_they_agree_with_the_model(name):
    """Here nonces are often rejected, r and s are sometimes 0, and a random signature is sometimes valid."""
    spec, random = toy_spec(name), Random(2)
    n, is_sm2 = spec.curve.order, name == "toy_sm2"
    size, model = (n.bit_length() + 7) // 8, sm2 if is_sm2 else ecdsa_model
    sign, verify = (getattr(signatures, ("dsa_" if is_sm2 else "ecdsa_") + each) for each in ("sign", "verify"))
    statuses = set()
    for d in range(n + 1):
        priv, extra = d.to_bytes(size), random.choice([None, random.randbytes(32)])
        digest = random.randbytes(32 if is_sm2 else random.choice([0, 1, 1, 2, 3, 32]))
        status, good = specified(sign, spec, priv, digest, extra)
        assert (status, good) == modelled(model.sign, spec, priv, digest, extra)
        pub = modelled(keys.public_key, spec, priv)[1] or bytes(len(keys.public_key(spec, (1).to_bytes(size))))
        for sig in (good, *(b"".join(random.randrange(n + 2).to_bytes(size) for _ in "rs") for _ in range(3))):
            if sig:
                statuses.add((outcome := specified(verify, spec, sig, pub, digest))[0])
                assert outcome == modelled(model.verify, spec, sig, pub, digest)
                assert specified(signatures.ecdsa_normalize, spec, sig) == modelled(ecdsa_model.normalize, spec, sig)
    assert statuses >= {Status.OK, Status.SIGNATURE, Status.PUBLIC_KEY}


def test_an_external_hash_that_gives_no_candidate_is_given_up():
    m = Known(load_shipped("p256"))
    m.hash_is_external, m.digest = True, lambda *parts: b"\xff" * 32
    assert signatures.ecdsa_sign(m, (1).to_bytes(32), b"h", None) == (Status.HASH, [])


def test_sm2_agrees_with_openssl(tmp_path):
    spec, priv, identity, message = (
        load_shipped("sm2"),
        Random(3).randbytes(31).rjust(32, b"\1"),
        b"Alice",
        b"a message",
    )
    key, spki, text, der = (tmp_path / name for name in ("key", "spki", "message", "signature"))
    text.write_bytes(message)
    command = ["openssl", "pkeyutl", "-rawin", "-digest", "sm3", "-in", text, "-pkeyopt", "distid:Alice"]

    execute(["openssl", "genpkey", "-algorithm", "SM2", "-out", key])
    execute(["openssl", "pkey", "-in", key, "-pubout", "-outform", "DER", "-out", spki])
    execute([*command, "-sign", "-inkey", key, "-out", der])
    pub, sig = (
        encoding.public_key_from_spki(spec, spki.read_bytes()),
        encoding.signature_from_der(spec, der.read_bytes()),
    )
    for signed, outcome in ((message, ACCEPTED), (message + b".", FORGED)):
        digest = specified(signatures.dsa_digest, spec, pub, identity, signed)[1]
        assert specified(signatures.dsa_verify, spec, sig, pub, digest) == outcome

    pub = keys.public_key(spec, priv)
    digest = specified(signatures.dsa_digest, spec, pub, identity, message)[1]
    der.write_bytes(encoding.signature_to_der(spec, specified(signatures.dsa_sign, spec, priv, digest, None)[1]))
    spki.write_bytes(encoding.public_key_to_spki(spec, pub))
    execute([*command, "-verify", "-pubin", "-keyform", "DER", "-inkey", spki, "-sigfile", der])


@pytest.mark.parametrize("length", [0, 8191, 8192])
def test_an_sm2_identity_has_a_longest_length(length):
    spec, arguments = load_shipped("sm2"), (bytes(range(64)), b"i" * length, b"m")
    assert specified(signatures.dsa_digest, spec, *arguments) == modelled(sm2.identity_digest, spec, *arguments)


def test_rfc_8032_test_1():
    spec, seed = (
        load_shipped("curve25519"),
        bytes.fromhex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"),
    )
    keypair = specified(eddsa.keypair_from_seed, spec, seed)[1][:64]
    assert keypair.hex() == seed.hex() + "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
    assert specified(eddsa.sign, spec, keypair, b"")[1].hex() == (
        "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
        "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b"
    )


@pytest.mark.parametrize("length", [0, 1, 47, 200])
def test_eddsa_agrees_with_openssl(length):
    spec, random = load_shipped("curve25519"), Random(length)
    seed, message = random.randbytes(32), random.randbytes(length)
    key = ed25519.Ed25519PrivateKey.from_private_bytes(seed)
    pub, sig = key.public_key().public_bytes_raw(), key.sign(message)
    assert specified(eddsa.keypair_from_seed, spec, seed) == (Status.OK, seed + pub + pub)
    assert specified(eddsa.sign, spec, seed + pub, message) == (Status.OK, sig)
    assert specified(eddsa.verify, spec, sig, pub, message) == ACCEPTED
    assert specified(eddsa.verify, spec, sig, pub, message + b".") == FORGED


def test_eddsa_treats_unusual_signatures_as_the_model_does():
    """Each is by the scalar 1 with the nonce 0, so the equation holds for any commitment of small order."""
    spec, statuses = load_shipped("curve25519"), []
    group, p = point_group(spec), spec.prime
    base = eddsa_model.encode_point(group, group.generator)
    unusual = [y.to_bytes(32, "little") for y in (0, 1, 2, p - 1, p, p + 3, 2**255, 2**255 + 1)]
    for commitment, pub, excess in (
        *((each, base, 0) for each in unusual),
        *((base, each, 0) for each in unusual),
        (unusual[0], base, group.order),
    ):
        k = int.from_bytes(hashlib.sha512(commitment + pub).digest(), "little")
        sig = commitment + (k % group.order + excess).to_bytes(32, "little")
        statuses.append((outcome := specified(eddsa.verify, spec, sig, pub, b""))[0])
        assert outcome == modelled(eddsa_model.verify, spec, sig, pub, b"")
    assert set(statuses) == {Status.OK, Status.SIGNATURE, Status.PUBLIC_KEY}


class KnownWithCoordinates(Known):
    @property
    def field(self):
        return KnownField(self.prime)

    def multiple(self, k, other=0, point=None):
        point = point and tuple(map(self.field.element, point))
        return self.group.add(self.times(k % self.n), self.times(other % self.n, point))

    def zero_extended(self, key):
        return bytes(key).ljust(self.block_bytes, b"\0")

    def first(self, data, count):
        return data[:count]


def joined(function, spec, *arguments):
    status, outputs = function(KnownWithCoordinates(spec), *arguments)
    return status, b"".join(map(bytes, outputs))


def test_recovery_and_bip_340_agree_with_libsecp256k1():
    spec, random = load_shipped("secp256k1"), Random(0)
    for _ in range(4):
        key, digest, aux = coincurve.PrivateKey(random.randbytes(32)), random.randbytes(32), random.randbytes(32)
        signature, public = key.sign_recoverable(digest, hasher=None), key.public_key.format(compressed=False)[1:]
        assert joined(recovery.sign_recoverable, spec, key.secret, digest, None) == (Status.OK, signature)
        assert joined(recovery.recover, spec, signature[:64], signature[64], digest) == (Status.OK, public)
        signature = key.sign_schnorr(digest, aux)
        assert joined(schnorr.sign, spec, key.secret, digest, aux) == (Status.OK, signature)
        verdicts = [joined(schnorr.verify, spec, signature, public[:32], each)[0] for each in (digest, aux)]
        assert verdicts == [Status.OK, Status.SIGNATURE]


@pytest.mark.parametrize(("curve", "length", "salt"), [("p256", 0, 0), ("p256", 65, 65), ("p384", 96, 128)])
def test_hkdf_agrees_with_openssl(curve, length, salt):
    spec, inputs = load_shipped(curve), (bytes(range(salt)), b"secret", b"info")
    wanted = hkdf(spec.curve.hash, length, *inputs) if length else b""
    assert joined(kdf.hkdf, spec, length, *inputs) == (Status.OK, wanted)


def test_ed448_agrees_with_openssl():
    spec, seed = load_shipped("ed448"), bytes(range(57))
    key = ed448.Ed448PrivateKey.from_private_bytes(seed)
    public, signature = key.public_key().public_bytes_raw(), key.sign(b"text")
    assert joined(eddsa.sign, spec, seed + public, b"text") == (Status.OK, signature)
    verdicts = [joined(eddsa.verify, spec, signature, public, each)[0] for each in (b"text", b"test")]
    assert verdicts == [Status.OK, Status.SIGNATURE]
