"""The specifications of the whole proofs, run on known bytes against the reference model."""

from itertools import product
from random import Random

import pytest

from curveproof.whole.specifications import keys as specifications
from curvesmith.spec.load import load_shipped
from curvespec.status import Status
from curvetest.reference import keys, points
from curvetest.reference.groups import group_of
from support.known_fields import modelled
from support.known_groups import KnownGroup
from support.toy import TOYS, toy_spec


@pytest.mark.parametrize("name", ["toy_wm3", "toy_wa", "toy_wlong", "toy_sm2", "toy_wh", "toy_ed", "toy_jq", "p256"])
def test_they_agree_with_the_reference_model(name):
    spec, random = toy_spec(name) if name in TOYS else load_shipped(name), Random(0)
    group, n, p = group_of(spec), spec.curve.order, spec.prime
    scalars = [k.to_bytes((n.bit_length() + 7) // 8) for k in (0, 1, 2, n - 2, n - 1, n, n + 1, random.randrange(n))]
    x, y = group.mul(random.randrange(1, n), group.generator)
    pairs = [(x, y), (x, p - y), (x, y ^ 1), (0, 0), (x + p, y), (x, y + p), (p, p)]
    size = group.field.bytes
    encoded = [a.to_bytes(size) + b.to_bytes(size) for a, b in pairs if max(a, b) < 256**size]
    generator = b"".join(each.to_bytes(size) for each in group.generator)
    calls = [(keys.public_key_check, point) for point in encoded]
    calls += [(function, k) for function in (keys.public_key, points.point_mul_base) for k in scalars]
    calls += [(function, k, point) for function in (keys.ecdh, points.point_mul) for k in scalars for point in encoded]
    calls += [(points.point_mul2_vartime, *each) for each in product(scalars, scalars, [*encoded[:3], generator])]
    for function, *arguments in calls:
        outcome = specifications.specifications_for(spec)[function.__name__][0](KnownGroup(spec), *arguments)
        found = outcome[0], b"".join(map(bytes, outcome[1]))
        assert outcome is specifications.UNSPECIFIED or found == modelled(function, spec, *arguments), arguments


def test_a_key_pair_is_the_first_draw_in_range():
    spec, zero, key = toy_spec("toy_wlong"), bytes(2), b"\x01\x05"
    status, (priv, pub) = specifications.keypair(KnownGroup(spec, [zero] * 62 + [b"\xff\xff", b"\xff\x05"]))
    assert (status, priv, bytes(pub)) == (Status.OK, key, keys.public_key(spec, key))
    for draws in ([], [zero, None, key], [zero] * 64 + [key]):
        assert specifications.keypair(KnownGroup(spec, draws)) == (Status.RNG, [])


@pytest.mark.parametrize(("name", "size"), [("curve25519", 32), ("curve448", 56)])
def test_those_of_rfc_7748_agree_with_it_too(name, size):
    spec, random = load_shipped(name), Random(0)
    strings = [bytes(size), b"\xff" * size, random.randbytes(size)]
    calls = [(keys.public_key, priv) for priv in strings] + [(keys.ecdh, a, b) for a in strings for b in strings]
    for function, *arguments in calls:
        status, outputs = specifications.specifications_for(spec)[function.__name__][0](KnownGroup(spec), *arguments)
        assert (status, b"".join(outputs)) == modelled(function, spec, *arguments), (function, arguments)
