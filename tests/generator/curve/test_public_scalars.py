"""The variable-time routines on scalars that only verification reaches, called directly."""

import ctypes
import random
from itertools import product

import pytest

from curvesmith.curve.layer import add_curve
from curvetest.reference.groups import group_of
from support.fields import fields_for, finished
from support.groups import shared_library
from support.toy import all_points, spec_named, toy_spec

LONG = pytest.mark.long


class Internals:
    """A portable bundle with one routine of templates/curve/, loaded into this process."""

    def __init__(self, spec, limb_bits, folder, routine, **options):
        self.fields = fields_for(spec, limb_bits, **options)
        self.group = add_curve(self.fields.bundle, self.fields)
        self.group.need(routine)
        self.library = shared_library(finished(self.fields).files, folder)

    def scalar(self, value):
        return value.to_bytes(self.group.scalar_limbs * self.group.limb_bits // 8, "little")

    def element(self, value):
        return self.fields.fe.encode(value).to_bytes(self.fields.fe.size, "little")


def hard_scalars(n):
    """Every scalar of a small order. Else those with huge quotients, with none but 1, or that end at once."""
    if n < 5000:
        return range(n)
    rng, bits = random.Random(n), n.bit_length()
    near = [(2**i + d) % n for i in (0, 1, bits // 2 - 1, bits // 2, bits // 2 + 1, bits - 1) for d in (-1, 0, 1)]
    fractions = [a * pow(b, -1, n) % n for a in near for b in near if b]
    golden = n * 61803398874989484820458683436563811772 // 10**38
    return [*near, *fractions, *(-k % n for k in fractions), golden, *(rng.randrange(n) for _ in range(300))]


@pytest.mark.parametrize(
    ("name", "limb_bits"),
    [
        ("toy_fp2", 16),
        ("curve25519", 32),
        *(pytest.param(*case, marks=LONG) for case in product(("curve25519", "curve1174", "p256"), (16, 64))),
    ],
)
def test_a_scalar_is_a_ratio_of_two_short_ones(name, limb_bits, tmp_path):
    code = Internals(spec_named(name), limb_bits, tmp_path, "shorten_vartime")
    n, span = code.group.maths.order, code.group.plan.half_bits
    size = code.group.limbs_for(span + 1) * limb_bits // 8
    for k in hard_scalars(n):
        out = ctypes.create_string_buffer(2 * size)
        negative = code.library.t_shorten_vartime(out, code.scalar(k))
        u, v = (int.from_bytes(out.raw[at : at + size], "little") for at in (0, size))
        assert u < 2**span and 0 < v < 2**span, k
        assert (u - (-v if negative else v) * k) % n == 0, k


@pytest.mark.parametrize(
    ("toy", "options"),
    [
        ("toy_tedm1", {}),
        pytest.param("toy_tedm1", {"opt": "size"}, marks=LONG),
        pytest.param("toy_tedm1", {"double_mul": "wnaf4"}, marks=LONG),
        *(pytest.param("toy_ed", {"coords": each}, marks=LONG) for each in ("extended", "projective", "affine")),
    ],
)
def test_half_size_scalars_judge_as_the_cofactored_equation_does(toy, options, tmp_path):
    """Every pair of scalars, while q and the error run through the whole curve, outside the subgroup too."""
    spec = toy_spec(toy)
    code = Internals(spec, 16, tmp_path, "mul2_matches_vartime", ops="verify", **options)
    group, points, rng, held = group_of(spec), all_points(spec), random.Random(1), 0
    small = [point for point in points if group.mul(group.cofactor, point) == group.identity]
    for k, m in product(range(group.order), repeat=2):
        q, error = rng.choice(points), rng.choice(rng.choice((points, small)))
        x, y = group.add(group.add(group.mul(k, group.generator), group.mul(m, q)), error)
        point = ctypes.create_string_buffer(code.element(q[0]) + code.element(q[1]), code.group.point_bytes)
        result = code.library.t_mul2_matches_vartime(point, *map(code.scalar, (k, m)), *map(code.element, (x, y)))
        assert result == (error in small), (k, m, q, error)
        held += result
    assert 0.4 < held / group.order**2 < 0.6


@pytest.mark.parametrize(
    ("name", "limb_bits"),
    [("toy_wlong", 16), ("p256", 32), *(pytest.param("p521", bits, marks=LONG) for bits in (16, 64))],
)
def test_binary_division(name, limb_bits, tmp_path):
    code = Internals(spec_named(name), limb_bits, tmp_path, "divide_vartime", opt="size")
    n = code.group.maths.order
    divisors, top = [s for s in hard_scalars(n) if s], 2 ** n.bit_length() - 1
    for a, s in product(range(top + 1) if n < 5000 else (0, 1, n // 3, n - 1, n, top), divisors):
        out = ctypes.create_string_buffer(code.scalar(a), len(code.scalar(a)))
        code.library.t_divide_vartime(out, out, code.scalar(s))
        assert out.raw == code.scalar(a * pow(s, -1, n) % n), (a, s)
