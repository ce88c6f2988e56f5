"""Which identities have a contract, and which names only a proved kernel may have."""

from dataclasses import replace

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curveproof.prove.contracts import contract_for, is_kernel_name
from curveproof.prove.prototypes import prototype
from curvespec.kernels import KernelId
from support.bundles import ROOT

TABLES = {"comb": (2, [0] * 16), "fe_gcd": (2, [0] * 4)}


@pytest.fixture(scope="module")
def bundle():
    """It has the fields fe and sc, and no Fp²."""
    return read_bundle(ROOT / "tests/releases/0.1.0/avr")


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("fe_mul", "r = a*b in the field"),
        ("fe_held_mul", "r = a*b in the field"),
        ("fe_ab_minus_cc", "r = a*b - c*c in the field"),
        ("sc_scale_5", "r = 5*a in the field"),
        ("fe_half_of_a_minus_2b", "r = (a - 2*b)/2 in the field"),
        ("fe_divide_1", "r = t/2^8 in the field, from -m to below 2m"),
        ("add_4", "r = a + b, returning the carry"),
        ("get_fe_gcd", "r = fe_gcd[index], for a public index"),
        ("pick_comb_4", "r = comb[4*block + index], for a public block"),
        ("wipe_registers", "clears the scratch registers and flags"),
    ],
)
def test_a_kernel_has_a_contract_and_a_reserved_name(bundle, name, statement):
    assert contract_for(KernelId.parse(name), bundle, TABLES).statement == statement
    assert is_kernel_name(f"t_{name}", bundle)
    assert not is_kernel_name(name, bundle)


def test_tight_kernels_and_those_that_only_fused_fp2_has_are_reserved(bundle):
    over_fp2 = replace(bundle, spec=replace(bundle.spec, extension=True))
    assert is_kernel_name("t_fe_tight_add", bundle)
    for name in ("t_fe2_a_minus_2b", "t_fe2_scale_5", "t_fe2_held_mul"):
        assert is_kernel_name(name, over_fp2) and not is_kernel_name(name, bundle)
    assert not is_kernel_name("t_fe2_mul", over_fp2)


@pytest.mark.parametrize(("name", "last"), [("fe_negate_if", "t_limb bit)"), ("fe_select", "unsigned bit)")])
def test_a_word_that_counts_whole_is_a_limb_since_an_unsigned_may_not_fill_its_register(bundle, name, last):
    kernel = KernelId.parse(name)
    assert prototype("t", kernel, contract_for(kernel, bundle, TABLES)).endswith(last)


RESERVED = "add_0 add_04 add_4_4 wipe_65537 fe_scale_0 fe_shared_mul sc_held_mul sc_divide_1 get_odd get_Comb pick_comb"
RESERVED += " fe_divide_3"  # by more limbs than the number has
FREE = "add fe_mul_2 fe_tight_neg sc_tight_mul fe2_mul held_add_4 wipe_registers_1 wipe_sse fe_inv ecdh"


@pytest.mark.parametrize("name", [*RESERVED.split(), *FREE.split()])
def test_a_name_that_is_nearly_a_kernels_has_no_contract(bundle, name):
    with pytest.raises(Refusal, match="no contract"):
        contract_for(KernelId.parse(name), bundle, TABLES)
    assert is_kernel_name(f"t_{name}", bundle) == (name in RESERVED.split())
