"""A bundle gets the kernels that it asks for, what those call and read, and nothing else."""

import re

import pytest

from curvespec.kernels import KernelId
from support.kernels import TARGETS, generate

ARM = (*TARGETS["armv7em"], "--prime", "2^61 - 1")


def labels(kernels):
    return re.findall(r"^t_(\w+):", kernels.text, re.MULTILINE)


def test_a_thunk_brings_its_private_kernel_which_c_cannot_call():
    kernels = generate(ARM, ["fe_shared_add"])
    assert labels(kernels) == ["fe_held_add", "fe_shared_add"]
    assert re.findall(r"t_(\w+)\(", kernels.library.prototypes()) == ["fe_shared_add"]


def test_a_squaring_comes_just_before_the_product_that_it_jumps_to():
    assert labels(generate([*ARM, "--sqr", "mul"], ["fe_sub", "fe_sqr", "fe_neg"])) == [
        "fe_neg",
        "fe_sqr",
        "fe_mul",
        "fe_sub",
    ]


def test_only_tables_that_are_read_are_printed():
    assert labels(generate(ARM, ["get_read"], {"read": (2, [1]), "unread": (2, [2])})) == ["get_read", "table_read"]


def test_asking_for_a_cost_adds_nothing():
    library, kernel = generate(ARM, []).library, KernelId("select", (4,))
    added = library.added_bytes(kernel)
    assert library.cycles(kernel) > 0 and library.size == 0
    assert library.need("select", 4) == "t_select_4"
    assert library.size == added + -added % 4 > 0 and library.added_bytes(kernel) == 0


@pytest.mark.parametrize("name", ["select_4", "fe_scale_5", "fe_a_minus_2b", "fe_held_mul"])
def test_a_kernel_is_found_by_its_symbol(name):
    kernels = generate(ARM, [name])
    assert kernels.library.named(f"t_{name}") is kernels.compiled(name)
