"""Fused kernels: their names, their proofs, and where formulas take them."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, product
from random import Random

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curveproof.verify import verify
from curvesmith.arithmetic import linear
from curvesmith.formula.fields import Fields
from curvesmith.options import Options
from curvesmith.source.builder import BundleBuilder
from curvesmith.spec.load import load_shipped
from curvesmith.targets.catalog import choose_target
from curvespec.kernels import TWO_PRODUCTS, KernelId, combination_name, factors_of, in_words
from curvetest.calls import ByteArray, Out
from support.bundles import bundle
from support.kernels import TARGETS, edgy, generate
from support.primes import SHAPES, prime_of

COMBINATIONS = ("a_minus_b_minus_2c", "minus_a_plus_b", "2a_plus_b", "2a_minus_b", "a_plus_b_plus_c", "half_of_3a")
WHERE_LIMBS_FOLD = ("121666a_plus_b",)


def test_a_name_spells_its_factors():
    sizes = [Fraction(k) for k in (-12, -1, 1, 2, "3/2", "-1/2")]
    for factors in (each for count in (1, 2, 3) for each in product(sizes, repeat=count)):
        assert factors_of(combination_name(factors)) == factors
    assert [in_words(operation) for operation in ("minus_a_minus_12b", "half_of_3a")] == ["-a - 12*b", "(3*a)/2"]
    assert [factors_of(operation) for operation in ("mul", "b_plus_a", "a_plus_c", "a_times_b")] == [None] * 4


@pytest.mark.parametrize(
    ("target", "curve"),
    [
        ("armv7em", "curve25519"),
        *(
            pytest.param(target, curve, marks=pytest.mark.long)
            for target, curve in zip(TARGETS, cycle(("curve1174", "p256", "secp256k1", "brainpoolP256r1")))
        ),
    ],
)
def test_kernels_are_proved_and_run_right(target, curve, tmp_path):
    arguments = ("--curve", curve, *TARGETS[target])
    operations = COMBINATIONS + WHERE_LIMBS_FOLD * generate(arguments, ()).library.fields["fe"].plan.folds
    kernels, random = generate(arguments, [f"fe_{operation}" for operation in operations]), Random(1)
    assert {f"t_fe_{operation}" for operation in operations} <= {proof.function for proof in kernels.prove().proofs}
    field = kernels.bundle.fields["fe"]
    with kernels.machine(tmp_path) as machine:
        for operation, trial in product(operations, range(24)):
            values = [edgy(random, field.bound, field.modulus) for _ in factors_of(operation)]
            operands = [ByteArray(kernels.pack(value, field.limbs)) for value in values]
            out = [Out(len(kernels.pack(0, field.limbs))), *operands][trial % (1 + len(operands))]
            got = int.from_bytes(machine.call(f"t_fe_{operation}", out, *operands).out, "little")
            assert got < field.bound
            assert 2 * (got - sum(k * x for k, x in zip(factors_of(operation), values))) % field.modulus == 0


@pytest.mark.parametrize(
    "curve", ["p256", "p384", *(pytest.param(c, marks=pytest.mark.long) for c in ("p192", "p224", "sm2", "curve448"))]
)
def test_a_carry_of_one_sign_is_folded_by_each_solinas_prime(curve):
    names = ["fe_add", "fe_sub", "fe_a_minus_2b", "fe_a_plus_2b", "fe_half_of_3a"]
    assert len(generate(("--curve", curve, *TARGETS["armv7em"]), names).prove().proofs) == len(names)


@pytest.mark.parametrize("target", ["aarch64", "x86-64"])
@pytest.mark.parametrize("modulus", [("--curve", "p256"), ("--prime", "2^126 - 137", "--reduce", "montgomery")])
def test_a_difference_of_two_products_is_proved_and_runs_right(target, modulus, tmp_path):
    kernels, random = generate((*modulus, *TARGETS[target]), [f"fe_{each}" for each in TWO_PRODUCTS]), Random(1)
    assert len(kernels.prove().proofs) == len(TWO_PRODUCTS)
    field = kernels.bundle.fields["fe"]
    with kernels.machine(tmp_path) as machine:
        for (operation, factors), trial in product(TWO_PRODUCTS.items(), range(40)):
            values = {name: edgy(random, field.bound, field.modulus) for name in sorted({*factors})}
            operands = [ByteArray(kernels.pack(value, field.limbs)) for value in values.values()]
            out = [Out(len(kernels.pack(0, field.limbs))), *operands][trial % (1 + len(operands))]
            got = int.from_bytes(machine.call(f"t_fe_{operation}", out, *operands).out, "little")
            a, b, c, d = map(values.get, factors)
            assert got < field.bound
            assert (got * field.radix - a * b + c * d) % field.modulus == 0


@pytest.mark.parametrize(
    ("file", "pattern", "change", "refused"),
    [
        ("t_formulas.c", r"(ab_minus_cd\([^,]+), ([^,]+), ([^,]+), ([^,]+),", r"\1, \4, \3, \2,", "t_law_"),
        ("t_formulas.c", r"(ab_minus_cc\([^,]+, [^,]+), ([^,]+), ([^,]+)\)", r"\1, \3, \2)", "t_law_double"),
        ("t_kernels.S", r"(t_fe_ab_minus_cd:\n(?:.*\n)+? +)sbcs", r"\1subs", "t_fe_ab_minus_cd"),
        ("t_kernels.S", r"(t_fe_ab_minus_cc:\n(?:.*\n)+?.*)\[x3\]", r"\1[x2]", "t_fe_ab_minus_cc"),
    ],
)
def test_a_bug_in_a_difference_of_two_products_is_refused(file, pattern, change, refused):
    honest = read_bundle(bundle("--curve", "p256", "--isa", "aarch64", "--ops", "ecdh", "--prefix", "t"))
    text, count = re.subn(pattern, change, honest.files[file], count=1)
    assert count == 1
    with pytest.raises(Refusal, match=refused):
        verify(replace(honest, files={**honest.files, file: text}))


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_combination_that_is_offered_is_proved(target, shape):
    random = Random(f"{target} {shape}")
    arguments = ("--prime", prime_of(shape, random.choice((61, 96, 127, 128)), random), *TARGETS[target])
    library = generate(arguments, ()).library
    offered = [r for r in COMBINATIONS + WHERE_LIMBS_FOLD if linear.exists(library.fields["fe"].plan, factors_of(r))]
    convention = library.catalog.private_convention("fe")
    names = [str(KernelId(operation, field="fe", convention=convention)) for operation in offered]
    assert {f"t_{name}" for name in names} <= {proof.function for proof in generate(arguments, names).prove().proofs}


def test_over_fp2_both_coefficients_are_held_to_the_name():
    kernels = generate(("--curve", "fourq", *TARGETS["armv7em"]), ["fe2_held_2a_minus_b"])
    assert kernels.prove("fe2_held_2a_minus_b").statement == "r = 2*a - b in Fp2"
    for limb in (1, 5):
        with pytest.raises(Refusal):
            kernels.edited(kernels.text.replace("    bx    lr", f"    mvn   r{limb}, r{limb}\n    bx    lr")).prove()


@pytest.mark.parametrize("other", ["a_minus_b_minus_3c", "a_minus_2b_minus_c", "a_minus_b_plus_2c", "a_minus_b"])
def test_the_contract_comes_from_the_name(other):
    kernels = generate(("--curve", "curve25519", *TARGETS["armv7em"]), ["fe_a_minus_b_minus_2c"])
    with pytest.raises(Refusal):
        kernels.edited(kernels.text.replace("a_minus_b_minus_2c", other)).prove()


def ladder_step(cpu, **options):
    fields = Fields(
        BundleBuilder(load_shipped("curve25519"), Options(choose_target(None, cpu), "t", frozenset(), **options))
    )
    return fields.formulas.named("montgomery", "ladder-step", in_place=True)


def test_the_ladder_scales_and_adds_at_once_and_keeps_results_in_registers():
    steps = ladder_step("cortex-m4").steps
    assert any("121666" in step.operation and len(step.operands) == 2 for step in steps)
    assert sum(step.operands[0] is None for step in steps) > len(steps) / 2


@pytest.mark.parametrize("options", [{"opt": "size"}, {"reserve": ("r7",)}], ids=str)
def test_formulas_stay_c_where_assembly_would_not_do(options):
    assert not ladder_step("cortex-m4", **options).in_assembly
