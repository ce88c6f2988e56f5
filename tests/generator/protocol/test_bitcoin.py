"""Recoverable ECDSA and BIP 340 on secp256k1, byte for byte with libsecp256k1."""

from random import Random

import pytest
from coincurve import PrivateKey, PublicKey, PublicKeyXOnly

from curvespec.status import Status
from curvetest.calls import Out
from curvetest.checks.inputs import flip
from support.protocols import api

OPS = "recover,schnorr,ecdh"
CPUS = ["host", "x86-64", *(pytest.param(cpu, marks=pytest.mark.long) for cpu in ("cortex-m4", "cortex-m0", "rv32imc"))]


def keys(count):
    random = Random(count)
    return [(PrivateKey(random.randbytes(32)), random) for _ in range(count)]


@pytest.mark.parametrize("cpu", CPUS)
def test_recoverable_signatures(cpu):
    t, seen = api("secp256k1", OPS, cpu=cpu), set()
    for key, random in keys(12):
        digest = random.randbytes(32)
        result = t.call("ecdsa_sign_recoverable", Out(64), Out(1), key.secret, digest, 32, None)
        signature, identifier = result.buffers[:2]
        assert (result.value, signature + identifier) == (Status.OK, key.sign_recoverable(digest, hasher=None))
        seen.add(identifier)
        for each in (0, 1):
            theirs = PublicKey.from_signature_and_message(signature + bytes([each]), digest, hasher=None)
            assert t.output("ecdsa_recover", 64, signature, each, digest, 32) == theirs.format(compressed=False)[1:]
        assert t.output("ecdsa_recover", 64, signature, 4, digest, 32) == Status.SIGNATURE
    assert seen == {b"\0", b"\1"}


def test_recovery_where_x_is_above_the_order():
    t, digest, found = api("secp256k1", OPS), bytes(range(32)), set()
    for r, identifier in ((r, identifier) for r in range(1, 9) for identifier in (2, 3)):
        signature = r.to_bytes(32) + (7).to_bytes(32)
        try:
            key = PublicKey.from_signature_and_message(signature + bytes([identifier]), digest, hasher=None)
            wanted = key.format(compressed=False)[1:]
        except ValueError:
            wanted = Status.SIGNATURE
        assert t.output("ecdsa_recover", 64, signature, identifier, digest, 32) == wanted
        found.add(wanted == Status.SIGNATURE)
    assert found == {False, True}


@pytest.mark.parametrize("cpu", CPUS)
def test_schnorr_signatures(cpu):
    t = api("secp256k1", OPS, cpu=cpu)
    for key, random in keys(8):
        public, message, aux = PublicKeyXOnly.from_secret(key.secret), random.randbytes(32), random.randbytes(32)
        assert t.output("schnorr_public_key", 32, key.secret) == public.format()
        assert t.output("schnorr_sign", 64, key.secret, message, 32, aux) == key.sign_schnorr(message, aux)
        assert t.output("schnorr_sign", 64, key.secret, message, 32, None) == key.sign_schnorr(message, bytes(32))
        longer = random.randbytes(random.randrange(1, 200))
        signature = t.output("schnorr_sign", 64, key.secret, longer, len(longer), aux)
        for each in (signature, flip(signature, random.randrange(512))):
            is_valid = t.status("schnorr_verify", each, public.format(), longer, len(longer)) == Status.OK
            assert is_valid == public.verify(each, longer) == (each is signature)


def test_ecdh_by_glv():
    t = api("secp256k1", OPS)
    assert "t_image" in (t.folder / "t_curve.c").read_text()
    for (ours, _), (theirs, _) in zip(keys(20), keys(21)):
        peer = theirs.public_key.format(compressed=False)[1:]
        assert t.output("ecdh", 32, ours.secret, peer) == theirs.public_key.multiply(ours.secret).format()[1:]
