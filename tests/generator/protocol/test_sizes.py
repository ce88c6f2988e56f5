"""Signatures and encodings on curves whose shapes no standard has."""

import random
from itertools import count

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from curveproof.model.field import Field
from curveproof.model.group import Group
from curvespec.spec import Curve
from curvespec.status import Status
from curvetest.checks.inputs import flip
from curvetest.reference import ecdsa, keys
from support.protocols import api


def supersingular(order, cofactor):
    """The spec of y² = x³ + x, which has p + 1 points where p = 3 mod 4."""
    p = order * cofactor - 1
    group = Group.of(Field(p), Curve("weierstrass", order, cofactor, (0, 0), a=1))
    x, y = next(filter(None, (group.mul(cofactor, point) for x in count(2) for point in group.lift(x))))
    numbers = f"prime: {p:#x}\na: 1\nb: 0\norder: {order:#x}\ncofactor: {cofactor:#x}\n"
    return f"name: odd\nmodel: weierstrass\n{numbers}generator:\n  x: {x:#x}\n  y: {y:#x}\n"


@pytest.mark.parametrize(
    ("order", "cofactor"),
    [
        pytest.param(2**127 - 1, 2**40 + 88, id="too-many-x-for-one-r", marks=pytest.mark.long),
        pytest.param(2**1021 + 28869, 4, id="1024-bits", marks=pytest.mark.long),
    ],
)
def test_signatures_agree_with_the_model(order, cofactor):
    t = api(supersingular(order, cofactor), "sign,verify,encode,selftest", "--opt", "size", sanitize=True)
    rng, size = random.Random(1), (order.bit_length() + 7) // 8
    private = rng.randrange(1, order).to_bytes(size)
    public = keys.public_key(t.spec, private)
    for length in size - 1, size, size + 1:
        digest = rng.randbytes(length)
        signature = t.output("ecdsa_sign", 2 * size, private, digest, length, None)
        assert signature == ecdsa.sign(t.spec, private, digest)
        assert t.status("ecdsa_verify", signature, public, digest, length) == Status.OK
        assert t.status("ecdsa_verify", flip(signature, 3), public, digest, length) == Status.SIGNATURE
        der = encode_dss_signature(int.from_bytes(signature[:size]), int.from_bytes(signature[size:]))
        assert t.output("signature_from_der", 2 * size, der, len(der)) == signature
    assert t.status("selftest") == Status.OK


def test_signing_ends_where_no_nonce_works():
    """A group of order 3 has one r, so for each key some hash makes every s zero."""
    t = api(supersingular(3, 44), "sign,verify,selftest")
    digests = [bytes([e << 6]) for e in range(3)]
    results = [t.output("ecdsa_sign", 2, b"\x01", digest, 1, None) for digest in digests]
    assert results == [t.model(ecdsa.sign, b"\x01", digest) for digest in digests]
    assert Status.SIGNATURE in results
    assert t.status("selftest") == Status.OK
