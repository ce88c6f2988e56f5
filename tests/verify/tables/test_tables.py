"""A wrong precomputed point, or a false claim about a table, is refused."""

import re
from dataclasses import replace
from functools import cache

import pytest

from curveproof.errors import Refusal
from curveproof.tables import check_tables
from curvesmith.bundle.build import assemble
from curvesmith.curve.layer import add_curve
from curvesmith.formula.fields import Fields
from curvesmith.options import Options
from curvesmith.source.builder import BundleBuilder
from curvesmith.targets.catalog import choose_target
from support.toy import toy_spec

CASES = [
    ("toy_wm3", "auto", "speed"),
    ("toy_wm3", "auto", "size"),
    ("toy_ed", "extended", "speed"),
    ("toy_ed", "inverted", "speed"),
    ("toy_fp2", "extended", "speed"),
    ("toy_tedm1", "extended", "speed"),
]


@cache
def generated(toy, coords, opt):
    ops = {"point", "verify"} if toy == "toy_tedm1" else {"point"}  # as for EdDSA, with two runs of odd multiples
    options = Options(choose_target("avr"), "t", frozenset(ops), coords=coords, opt=opt)
    builder = BundleBuilder(toy_spec(toy), options)
    fields = Fields(builder)
    add_curve(builder, fields)
    fields.finish()
    names = ("odd", "comb") if opt == "speed" else ("generator", "odd")
    return assemble(builder).bundle, {name: builder.kernels.table(name, 0).entries for name in names}


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_one_changed_bit_in_an_entry_is_refused(case):
    bundle, tables = generated(*case)
    check_tables(bundle, tables)
    for name, entries in tables.items():
        for index in {*range(0, len(entries), 1 + len(entries) // 6), len(entries) - 1}:
            planted = list(entries)
            planted[index] ^= 1 << 5 * index % entries[index].bit_length()
            with pytest.raises(Refusal, match=f"entry {index} of the table {name} "):
                check_tables(bundle, {name: planted})


def test_entries_out_of_order_or_missing_are_refused():
    bundle, tables = generated(*CASES[0])
    for name, planted in (("comb", tables["comb"][::-1]), ("comb", tables["comb"][:-1]), ("odd", tables["odd"][1:])):
        with pytest.raises(Refusal):
            check_tables(bundle, {name: planted})


def test_a_right_residue_above_the_bound_is_refused():
    bundle, tables = generated(*CASES[0])
    tight = replace(bundle, fields={"fe": replace(bundle.fields["fe"], bound=2)})
    with pytest.raises(Refusal):
        check_tables(tight, tables)


@pytest.mark.parametrize(
    ("line", "planted"),
    [
        (r"COMB_SPACING \d+", "COMB_SPACING 9"),
        (r"COMB_TEETH \d+", "COMB_TEETH 999"),
        (r"#define T_COMB_BLOCKS \d+", ""),
        (r"t_affinet t_table_point", "t_halfniels t_table_point"),
    ],
)
def test_a_false_or_missing_claim_is_refused(line, planted):
    bundle, tables = generated(*CASES[2])
    header, changes = re.subn(line, planted, bundle.files["t_internal.h"])
    assert changes == 1
    with pytest.raises(Refusal):
        check_tables(replace(bundle, files={**bundle.files, "t_internal.h": header}), tables)


@pytest.mark.parametrize("planted", ["#define T_ODD_SHIFT 5", ""])
def test_a_false_or_missing_shift_is_refused(planted):
    bundle, tables = generated(*CASES[-1])
    header = bundle.files["t_internal.h"].replace("#define T_ODD_SHIFT 4", planted)
    with pytest.raises(Refusal, match="of the table odd"):
        check_tables(replace(bundle, files={**bundle.files, "t_internal.h": header}), tables)
