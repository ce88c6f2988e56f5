"""Ed448 and SHAKE256, both ways with OpenSSL."""

import hashlib
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed448 import Ed448PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from curvespec.status import Status
from curvetest.calls import ByteArray, Out
from curvetest.checks.inputs import flip
from support.protocols import api

OPS = "sign,verify,hash,encode"
LONG = pytest.mark.long


@pytest.mark.parametrize(
    ("cpu", "opt"),
    [("host", "speed"), *(pytest.param(cpu, "speed", marks=LONG) for cpu in ("cortex-m4", "atmega2560", "x86-64"))],
)
def test_openssl_in_both_directions(cpu, opt):
    t, random = api("ed448", OPS, "--opt", opt, cpu=cpu), Random(1)
    for length in (0, 11, 12, 68, 69, 300) if cpu in ("host", "x86-64") else (12,):
        seed, message = random.randbytes(57), random.randbytes(length)
        key = Ed448PrivateKey.from_private_bytes(seed)
        keypair, public = t.call("eddsa_keypair_from_seed", Out(114), Out(57), seed).buffers[:2]
        spki = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        assert t.output("eddsa_public_key_from_spki", 57, spki, len(spki)) == public
        key.public_key().verify(t.call("eddsa_sign", Out(114), keypair, message, length).out, message)
        theirs = key.sign(message)
        assert t.status("eddsa_verify", theirs, public, message, length) == Status.OK
        assert t.status("eddsa_verify", flip(theirs, 100), public, message, length) == Status.SIGNATURE


@pytest.mark.parametrize(("cpu", "opt"), [("host", "size"), ("atmega2560", "speed"), ("cortex-m4", "speed")])
def test_shake256_at_the_ends_of_a_block(cpu, opt):
    t, data = api("ed448", "hash", "--opt", opt, cpu=cpu), Random(0).randbytes(420)
    for first, total in (0, 0), (1, 135), (135, 136), (136, 137), (3, 420):
        state = t.call("hash_init", Out(352)).out
        for piece in data[:first], data[first:total]:
            state = t.call("hash_update", ByteArray(state), piece, len(piece)).out
        assert t.call("hash_final", ByteArray(state), Out(114)).buffers[1] == hashlib.shake_256(data[:total]).digest(
            114
        )
