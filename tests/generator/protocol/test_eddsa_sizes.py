"""EdDSA's templates work at sizes other than Ed25519's, against RFC 8032's algorithm on integers.

Spec files cannot ask for these curves, so the specs are made here.
"""

import hashlib
import re
from itertools import count

import pytest
from sympy import isprime

from curvesmith.bundle.build import render
from curvesmith.maths.field import FiniteField
from curvesmith.maths.group import CurveGroup, group_of
from curvesmith.options import Options
from curvesmith.protocol.eddsa import EddsaLayout
from curvesmith.targets.catalog import choose_target
from curvespec.spec import Curve, Spec
from curvespec.status import Status
from curvetest.calls import Out
from curvetest.checks.inputs import flip
from curvetest.program import build
from support.bundles import ROOT
from support.protocols import STRICT


def supersingular(bits, hash_name):
    """x² + y² = 1 - x²y² has p + 1 points if p = 3 mod 4."""
    order = next(n for n in count(3 << bits - 4) if isprime(n) and isprime(4 * n - 1))
    p = 4 * order - 1
    equation = {"a": 1, "d": p - 1}
    group = CurveGroup.of(FiniteField(p), Curve("edwards", order, 4, (0, 1), **equation))
    generator = group.mul(4, next(point for x in count(2) for point in group.lift(x)))
    return Spec("t", p, curve=Curve("edwards", order, 4, generator, signature="eddsa", hash=hash_name, **equation))


def sign(spec, size, seed, message):
    """The public key and the signature."""
    group, bits = group_of(spec), spec.prime.bit_length()

    def digest(data):
        return int.from_bytes(hashlib.new(spec.curve.hash, data).digest(), "little")

    def encoded_multiple(k):
        x, y = group.mul(k, group.generator)
        return (y | x % 2 << 8 * size - 1).to_bytes(size, "little")

    prefix, secret = divmod(digest(seed), 256**size)
    secret = secret % 2**bits // 4 * 4 | 1 << bits - 1
    nonce = digest(prefix.to_bytes(size, "little") + message) % group.order
    public, r = encoded_multiple(secret), encoded_multiple(nonce)
    return public, r + ((nonce + digest(r + public + message) * secret) % group.order).to_bytes(size, "little")


# With 120 bits the sign has a byte of its own and S is shorter than its half of the signature, as in Ed448.
@pytest.mark.parametrize(("bits", "hash_name", "size"), [(120, "sha256", 16), (187, "sha384", 24)])
def test_it_signs_and_verifies(bits, hash_name, size, tmp_path):
    spec = supersingular(bits, hash_name)
    options = Options(choose_target("c", None), "t", frozenset({"sign", "verify"}), opt="size")
    for name, text in render(spec, options).files.items():
        (tmp_path / name).write_text(text)
    signs_seen = set()
    with build(tmp_path, "host", cflags=STRICT, timed=False) as program:

        def verify(signature, public, message):
            return program.call("t_eddsa_verify", signature, public, message, len(message)).value

        for length in range(8):
            seed, message = hashlib.shake_128(bytes([length])).digest(size), bytes(length)
            public, signature = sign(spec, size, seed, message)
            signs_seen.add(public[-1] >> 7)
            assert program.call("t_eddsa_keypair_from_seed", Out(2 * size), Out(size), seed).out == seed + public
            assert program.call("t_eddsa_sign", Out(2 * size), seed + public, message, length).out == signature
            assert verify(signature, public, message) == Status.OK
        assert signs_seen == {0, 1}
        assert {verify(flip(signature, bit), public, message) for bit in range(16 * size)} == {Status.SIGNATURE}
        # `flip` counts from the last byte, which has the sign and, below it, a bit that no y reaches.
        assert verify(signature, flip(public, 6), message) == Status.PUBLIC_KEY


def test_the_layout_of_ed448_is_that_of_rfc_8032():
    layout = EddsaLayout(prime_bits=448, cofactor=4, encoding_bytes=57, digest_bytes=114)
    assert (layout.clamp_low_mask, layout.clamp_top_byte, layout.clamp_top_bit) == (0xFC, 55, 0x80)
    assert (layout.sign_byte, layout.sign_has_own_byte) == (56, True)


@pytest.mark.parametrize("name", ["eddsa.c.j2", "eddsa.h.j2"])
def test_the_templates_name_none_of_ed25519s_sizes(name):
    assert not re.findall(r"\b(?:31|32|64)\b", (ROOT / "templates" / "protocol" / name).read_text())
