"""The SM2 signature: the openssl command in both directions, and a whole toy curve."""

import random
import subprocess
from itertools import product

import pytest

from curvespec.status import Status
from curvetest.checks.inputs import flip
from curvetest.reference import ecdsa, encoding, keys, sm2
from curvetest.reference.groups import group_of
from support.protocols import api

OPS = "sign,verify"
IDENTITY, MESSAGE = b"device-17@example.org", b"firmware 1.2" * 9


def openssl(*arguments, data=b""):
    return subprocess.run(["openssl", *map(str, arguments)], input=data, capture_output=True, check=True).stdout


def digest_of(t, public, identity=IDENTITY):
    return t.output("dsa_digest", 32, public, identity, len(identity), MESSAGE, len(MESSAGE))


@pytest.mark.parametrize(
    "cpu",
    [
        "host",
        *(pytest.param(cpu, marks=pytest.mark.long) for cpu in ("atmega128", "cortex-m4", "msp430f1611", "x86-64")),
    ],
)
def test_openssl_in_both_directions(cpu, tmp_path):
    t, key, file = api("sm2", OPS, cpu=cpu), tmp_path / "key.der", tmp_path / "signature.der"
    private = random.Random(1).randbytes(32)
    # RFC 5915's ECPrivateKey: version 1, the key, and the curve's name.
    key.write_bytes(b"\x30\x31\x02\x01\x01\x04\x20" + private + b"\xa0\x0a" + encoding.oid_to_der(t.spec.curve.oid))
    public = openssl("pkey", "-inform", "DER", "-in", key, "-pubout", "-outform", "DER")[-64:]
    options = "-rawin", "-digest", "sm3", "-pkeyopt", f"distid:{IDENTITY.decode()}", "-keyform", "DER", "-inkey", key
    digest = digest_of(t, public)

    theirs = encoding.signature_from_der(t.spec, openssl("pkeyutl", "-sign", *options, data=MESSAGE))
    assert t.status("dsa_verify", theirs, public, digest) == Status.OK
    assert t.status("dsa_verify", theirs, public, digest_of(t, public, b"another")) == Status.SIGNATURE

    for extra in None, bytes(range(32)):
        ours = t.output("dsa_sign", 64, private, digest, extra)
        assert ours == sm2.sign(t.spec, private, digest, extra)
        file.write_bytes(encoding.signature_to_der(t.spec, ours))
        assert b"Successfully" in openssl("pkeyutl", "-verify", "-sigfile", file, *options, data=MESSAGE)


def test_limits_of_identities_and_keys():
    t = api("sm2", OPS, cpu="host")
    group = group_of(t.spec)
    public = group.encode(group.generator)
    for size in 0, 32, 8191:
        assert digest_of(t, public, bytes(size)) == sm2.identity_digest(t.spec, public, bytes(size), MESSAGE)
    assert digest_of(t, public, bytes(8192)) == Status.BUFFER
    assert t.output("dsa_sign", 64, (group.order - 1).to_bytes(32), bytes(32), None) == Status.PRIVATE_KEY
    assert t.status("dsa_verify", b"\x01" * 64, flip(public, 0), bytes(32)) == Status.PUBLIC_KEY


def test_every_key_and_every_r_of_a_toy_curve():
    t, rng = api("toy_sm2", OPS), random.Random(2)
    group = group_of(t.spec)
    size = group.scalar_bytes
    for d, _ in product(range(group.order + 1), range(3)):
        digest, private = rng.randbytes(32), d.to_bytes(size)
        assert t.output("dsa_sign", 2 * size, private, digest, None) == t.model(sm2.sign, private, digest)
    public, seen = keys.public_key(t.spec, (3).to_bytes(size)), set()
    for r, s in product(range(group.order + 1), rng.sample(range(1, group.order), 6)):
        signature, digest = ecdsa.join(group, r, s), rng.randbytes(32)
        expected = t.model(sm2.verify, signature, public, digest)
        assert t.status("dsa_verify", signature, public, digest) == expected
        seen.add(expected)
    assert seen == {Status.OK, Status.SIGNATURE}
