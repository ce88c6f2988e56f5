"""Inversion by division steps: proved, run on every back end, and refused when it is tampered with."""

import re
from dataclasses import replace
from random import Random

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curveproof.formula.safegcd import steps_needed
from curveproof.verify import verify
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from support.bundles import bundle
from support.kernels import EACH, TARGETS, edgy, generate
from support.mutants import RULES, mutate

PRIMES = [
    "251",
    "2^127 - 5997",
    *(pytest.param(p, marks=pytest.mark.long) for p in ("2^64 - 59", "2^255 - 19", "2^521 - 1")),
]


def generated(target, prime):
    return bundle(*TARGETS[target], "--prime", prime, "--inverse", "safegcd", "--prefix", "t")


@pytest.mark.parametrize("prime", PRIMES)
@pytest.mark.parametrize("target", EACH)
def test_it_inverts_in_constant_time(target, prime):
    folder = generated(target, prime)
    read = read_bundle(folder)
    field, random = read.fields["fe"], Random(0)
    p, size = field.modulus, field.limbs * read.limb_bits // 8
    cycles = set()
    with build(folder, read.cpu) as machine:
        for x in (0, 1, 2, p - 1, p % field.bound, field.bound - 1, *(edgy(random, field.bound, p) for _ in range(6))):
            element = ByteArray(x.to_bytes(size, "little"))
            result = machine.call("t_fe_inv", element, element)
            assert int.from_bytes(result.out, "little") == (pow(x, -1, p) * field.radix**2 % p if x % p else 0)
            cycles.add(result.cycles)
    if machine.board.family.native:  # which counts no cycles; Valgrind stops at a branch or an address that is secret
        with build(folder, read.cpu, simulator="valgrind") as watched:
            watched.call("t_fe_inv", Out(size), ByteArray((2).to_bytes(size, "little"), secret=True))
    else:
        assert len(cycles) == 1 and None not in cycles


@pytest.mark.parametrize("bits", [8, 9, 10])
def test_the_bound_is_enough_for_every_small_pair(bits):
    def steps(f, g):
        twice_delta = count = 1
        while g:
            twice_delta, f, g = (
                (2 - twice_delta, g, (g - f) // 2)
                if twice_delta > 0 and g & 1
                else (2 + twice_delta, f, (g + (g & 1) * f) // 2)
            )
            count += 1
        return count - 1

    assert max(steps(f, g) for f in range((1 << bits - 1) + 1, 1 << bits, 2) for g in range(f)) <= steps_needed(
        (1 << bits) - 1
    )


@pytest.mark.parametrize(
    ("file", "pattern", "change", "cause"),
    [
        ("t_gcd.c", r"i < 14;", "i < 13;", "t_fe_inv: "),
        ("t_gcd.c", r"i < 14;", "i < 15;", "t_fe_inv: "),
        ("t_gcd.c", r"\(s, d, e, m\)", "(s, e, d, m)", "t_fe_inv: "),
        ("t_gcd.c", r"i < 3;", "i < 2;", "t_fe_inv: "),
        ("t_gcd.c", r"t_fe_inv\(", "t_fe_inv_vartime(", "t_fe_inv"),
        ("t_gcd.c", r"\Z", "static const int stray = 0;\n", "only the inversions"),
        ("t_internal.h", "(?=#define T_HOOK)", "#define memcpy(r, a, n)\n", "macro memcpy"),
        ("t_kernels.S", r"(t_table_fe_gcd:\n.*\n +\.byte 0x)..", r"\g<1>5a", "t_fe_divide_3"),
    ],
)
def test_a_changed_loop_is_refused(file, pattern, change, cause):
    honest = read_bundle(generated("avr", "2^127 - 5997"))
    text, count = re.subn(pattern, change, honest.files[file], count=1)
    assert count == 1
    with pytest.raises(Refusal, match=cause):
        verify(replace(honest, files={**honest.files, file: text}))


@pytest.mark.parametrize("kernel", ["divsteps_1", "combine_4_1", "shift_4_1"])
@pytest.mark.parametrize("target", EACH)
def test_wrong_kernels_are_refused(target, kernel):
    kernels = generate([*TARGETS[target], "--prime", "251"], [kernel])
    kernels.prove()
    random, refused = Random(kernel), 0
    for _ in range(10):
        text, _ = mutate(kernels.text, f"t_{kernel}", RULES[kernels.bundle.isa], "swapped register", random)
        try:
            kernels.edited(text).prove()
        except Refusal:
            refused += 1
    assert refused >= 8


@pytest.mark.parametrize(
    ("pattern", "change", "cause"),
    [
        (r"#0xffff\b", "#0x7fff", "words are not f and g"),
        (r"#0x400000000\b", "#0x200000000", "words are not f and g"),
        (r"csneg", "csel", "step 1 is not"),
        (r"asr( +\w+, \w+, #1)\b", r"lsr\1", "step 1 is not"),
        (r"#46\b", "#45", "entries are not those"),
        (r"asr( +\w+, \w+, #36)\b", r"lsr\1", "entries are not those"),
        (r"madd", "msub", "applied wrongly"),
        (r"lsr( +\w+, \w+), #16\b", r"lsr\1, #15", "applied wrongly"),
        (r"(movz +\w+), #2\b", r"\1, #3", "must be logged in parts"),
        (r"(stp +)(\w+), (\w+), \[x0\]", r"\1\3, \2, [x0]", "results are not those"),
    ],
)
def test_a_bug_in_packed_steps_is_refused(pattern, change, cause):
    kernels = generate([*TARGETS["aarch64"], "--prime", "251"], ["divsteps_1"])
    text, count = re.subn(pattern, change, kernels.text, count=1)
    assert count == 1
    with pytest.raises(Refusal, match=cause):
        kernels.edited(text).prove()


@pytest.mark.parametrize("target", ["aarch64", "armv7em"])
def test_a_batch_gives_the_matrix_of_single_steps(target, tmp_path):
    kernels, random = generate([*TARGETS[target], "--prime", "251"], ["divsteps_1"]), Random(0)
    bits = kernels.bundle.limb_bits

    def limbs(*values):
        return b"".join(kernels.pack(value % (1 << bits), 1) for value in values)

    with kernels.machine(tmp_path) as machine:
        for _ in range(300):
            f, g, zeta = edgy(random, 1 << bits) | 1, edgy(random, 1 << bits), random.choice((-1, 0, -70, 70, 5, -9))
            got = machine.call("t_divsteps_1", Out(bits // 2), *(ByteArray(limbs(each)) for each in (f, g, zeta)))
            u, v, q, r = 1, 0, 0, 1
            for _ in range(bits - 2):
                if zeta < 0 and g & 1:
                    zeta, f, g, u, v, q, r = -zeta - 1, g, -f, q, r, -u, -v
                odd = g & 1
                zeta, g, u, v, q, r = zeta - 1, (g + odd * f) // 2, 2 * u, 2 * v, q + odd * u, r + odd * v
            assert got.out == limbs(u, v, q, r)
