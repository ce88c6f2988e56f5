"""The specifications of hashes, scalars and the group, run on known bytes against hashlib and the reference model."""

from itertools import product
from random import Random

import pytest

from curveproof.whole.specifications import group, scalars
from curveproof.whole.specifications.hashes import KnownWords, hash_named
from curveproof.whole.specifications.keys import UNSPECIFIED
from curvespec.spec import HASHES
from curvespec.status import Status
from curvetest.reference import hashes, points
from curvetest.reference import scalars as model
from curvetest.reference.groups import group_of
from support.known_fields import KnownField, modelled
from support.known_groups import KnownGroup
from support.toy import toy_spec


def joined(outcome):
    return outcome[0], b"".join(map(bytes, outcome[1]))


def some_scalars(spec):
    n = spec.curve.order
    return [k.to_bytes(group_of(spec).scalar_bytes) for k in (0, 1, n // 3, n - 1, n)]


@pytest.mark.parametrize("name", HASHES)
def test_each_hash_gives_the_digests_of_the_model(name):
    function = hash_named(name)
    block = function.block_bytes
    longest = block - 2 * function.word_bytes - 1  # that leaves room for the padding of SHA-2
    for size in (0, 3, longest, longest + 1, block - 1, block, 2 * block + 1):
        message = Random(size).randbytes(size)
        assert bytes(function.digest(KnownWords(function), message)) == hashes.digest(name, message), size


@pytest.mark.parametrize("name", ["toy_wlong", "toy_ed"])
def test_those_of_scalars_agree_with_the_model(name):
    spec = toy_spec(name)
    m, size = KnownGroup(spec), group_of(spec).scalar_bytes
    m.field = KnownField(spec.curve.order)
    for operation, count in {"add": 2, "sub": 2, "mul": 2, "neg": 1, "inv": 1}.items():
        for operands in product(some_scalars(spec), repeat=count):
            found = scalars.SPECIFICATIONS[f"scalar_{operation}"][0](m, *operands)
            assert joined(found) == modelled(model.calculate, spec, operation, *operands), (operation, operands)
    for data in (b"\xfe" * length for length in (0, size, 2 * size, 2 * size + 1)):
        assert joined(scalars.scalar_reduce(m, data)) == modelled(model.reduce, spec, data)


@pytest.mark.parametrize("name", ["toy_wm3", "toy_wlong", "toy_wh", "toy_ed", "toy_jq"])
def test_those_of_the_group_agree_with_the_model(name):
    spec = toy_spec(name)
    curve, specifications = group_of(spec), group.specifications_for(spec)
    valid = [curve.encode(curve.mul(k, curve.generator)) for k in (1, 5, spec.curve.order - 1)]
    encoded = [*valid, bytes(len(valid[0])), b"\xff" * len(valid[0])]
    calls = [("point_generator",), *product(["point_check", "point_neg"], encoded)]
    calls += product(["point_add"], encoded, encoded)
    calls += product(["point_mul2"], some_scalars(spec), encoded[:4], some_scalars(spec), encoded[2:])
    for function, *arguments in calls:
        outcome = specifications[function][0](KnownGroup(spec), *arguments)
        wanted = modelled(getattr(points, function), spec, *arguments)
        if outcome is UNSPECIFIED:
            assert wanted[0] is Status.POINT, (function, arguments)
        else:
            assert joined(outcome) == wanted, (function, arguments)


def test_a_random_scalar_is_the_first_draw_that_is_in_range_once_cut():
    spec, zero = toy_spec("toy_wlong"), bytes(2)
    draws = [zero] * 62 + [b"\xff\xff", b"\xff\x05"]
    assert group.scalar_random(KnownGroup(spec, draws)) == (Status.OK, [b"\x01\x05"])
    for failing in ([], [zero, *draws]):
        assert group.scalar_random(KnownGroup(spec, failing)) == (Status.RNG, [])
