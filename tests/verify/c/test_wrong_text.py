"""Edits that change what a compiler makes of the proved C, or what its callers get, are refused with their place."""

import json
import re
from dataclasses import replace
from functools import cache

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curveproof.prove.kernels import prove_kernels
from curveproof.verify import verify
from support.bundles import bundle
from support.command import copy_of, edit_json, gen
from support.toy import toy_file

MAIN, FIELD, INTERNAL, CURVE, KERNELS = "t.h", "t_field.h", "t_internal.h", "t_curve.c", "t_kernels.c"
HOOK = "(?=#define T_HOOK)"  # a place among the internal header's macros
END = r"\Z"
OPTIONS = ("--isa", "c", "--limb-bits", 64, "--prefix", "t", "--ops", "field,point", "--hook", "feed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return bundle("--spec", toy_file("toy_tedm1", tmp_path_factory.mktemp("spec")), *OPTIONS)


@pytest.fixture
def check(folder, monkeypatch):
    """Verifies the bundle with (file, pattern, new) edits, each of one place. Unedited kernels are proved once."""
    honest = read_bundle(folder)

    def kernels(edited, progress, spread):
        return _kernels(folder) if edited.files[KERNELS] == honest.files[KERNELS] else prove_kernels(edited)

    def run(*edits, everywhere=("", "")):
        files = {name: re.sub(*everywhere, text) for name, text in honest.files.items()}
        for file, pattern, new in edits:
            files[file], count = re.subn(pattern, new, files.get(file, ""), count=1)
            assert count, pattern
        return verify(replace(honest, files=files))

    monkeypatch.setattr("curveproof.verify.prove_kernels", kernels)
    return run


@cache
def _kernels(folder):
    return prove_kernels(read_bundle(folder))


def refused(check, file, pattern, new, cause):
    with pytest.raises(Refusal, match=cause) as caught:
        check((file, pattern, new))
    return caught.value


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("// \\\\\n", "spliced"),
        ("/* *\\\\ \n/ /* */\n", "spliced"),
        ("// ??/\n", "trigraph"),
        ("// \r\n", "control character"),
        ("/* \f */\n", "control character"),
        ("/* \u202e */\n", "control character"),
        ("%:define T_X\n", "outside the C"),
        ("/**/ #define T_X\n", "outside the C"),
        ("# define T_X\n", "outside the C"),
        ("#define T_X a ## b\n", "outside the C"),
        ("#define T_X 1 /*\n*/ + 1\n", "must end on its line"),
        ("#define T_X 010\n", "canonical"),
        ("#define T_X 0XFF\n", "canonical"),
        ("#define T_X 0xe+1\n", "canonical"),
        ("#define T_X 1'0'\n", "outside the C"),
        ('#define T_X R"(")"\n', "outside the C"),
        ("#define T_X \u0441\n", "outside the C"),
        ("#if __has_include(</*>)\n*/\n#endif\n", "only a #define may have a comment"),
        ("#undef T_OK\n", "does not read"),
        ("#pragma pack(1)\n", "does not read"),
        ("#line 7\n", "does not read"),
        ('#include "more.h"\n', "does not read"),
        ('_Pragma("pack(1)")\n', "belongs to the compiler"),
        ("#define T_X __attribute__((const))\n", "belongs to the compiler"),
        ("#define T_X(used) __attribute__((used))\n", "no arguments"),
        ("#define memset(a, b, c)\n", "could rename"),
        ("#define T_OK 1\n", "defined twice"),
        ("#define T_FIELD_H_INCLUDED\n", "defined twice"),
        ("#if 0\n#define T_X 1\n#endif\n", "every arm"),
        ("#if 0\nvoid t_f(void);\n#endif\n", "under an #if"),
        ("static const int t_x = 1;\n", "only types and prototypes"),
        ("typedef int size_t;\n", "defined twice"),
        ("typedef int count;\n", "must start with t_"),
        ("void *memset(void *to, int byte, uint8_t len);\n", "not the bundle's own"),
        ("void t_fe_mul();\n", "listed with their types"),
        ("void t_fe_mul(void *r, const void *a, const void *b);\n", "its contract gives"),
        ("typedef struct t_tag { int x; } t_tagged;\n", "name types with typedef"),
        ("void t_f(int x;\n", "can parse"),
    ],
)
def test_a_line_of_a_header(check, folder, new, cause):
    error = refused(check, INTERNAL, HOOK, new, cause)
    before = (folder / INTERNAL).read_text().partition("#define T_HOOK")[0].count("\n")
    assert error.file == INTERNAL and before < error.line <= before + 2


@pytest.mark.parametrize(
    ("file", "pattern", "new", "cause"),
    [
        (
            FIELD,
            r"void (t_fe_sqr\(.*\));",
            r"static inline void \1 { t_fe_add(r, a, a); }",
            "only types and prototypes",
        ),
        (FIELD, r"void t_fe_sqr\(t_fe \*r, const", "void t_fe_sqr(t_fe *r,", "its contract gives"),
        (FIELD, r"(t_fe_sub.*)\*a(.*)\*b", r"\1*b\2*a", "its contract gives"),
        (FIELD, r"(t_fe_cswap.*)unsigned", r"\1uint8_t", "its contract gives"),
        (FIELD, r"void t_fe_inv\(t_fe \*r,", "void t_fe_inv(void *r,", "its contract gives"),
        (FIELD, r"(void t_fe_mul.*);", r'\1 __asm__("t_fe_add");', "belongs to the compiler"),
        (FIELD, r"uint64_t t_limb", "int64_t t_limb", "t_limb must be"),
        (FIELD, r"t_limb v\[1\];", "t_limb pad, v[1];", "t_fe must be"),
        (FIELD, r"#ifndef T_FIELD_H_INCLUDED", "#ifndef __GNUC__", "expected the line"),
        (FIELD, r"(typedef struct.*t_fe;)", r"/* \1 */ typedef struct { t_limb v[2]; } t_fe;", "t_fe must be"),
        (INTERNAL, r"t_limb (t_is_zero_|t_less_)", r"uint8_t \1", "its contract gives"),
        (INTERNAL, r"t_fe sum, diff, td", "t_fe diff, sum, td", "t_halfniels must be"),
        (INTERNAL, r"t_fe x, y;", "t_fe y, x;", "t_affine must be"),
        (
            INTERNAL,
            r"typedef t_halfniels t_table_point;",
            r"/*\n\g<0>\n*/ typedef t_cached t_table_point;",
            "type|one of",
        ),
        (INTERNAL, r"#define T_COMB_SPACING (\d+)", r"/*\n\g<0>\n*/\n#define  T_COMB_SPACING 9", "table comb"),
        (
            INTERNAL,
            r"#define T_COMB_SPACING \d+",
            r"#if 0\n\g<0>\n#else\n#define T_COMB_SPACING 9\n#endif",
            "one number",
        ),
        (INTERNAL, r"#define T_COMB_SPACING \d+", r"\g<0> + 1", "one number"),
        (INTERNAL, r"#define T_HOOK\(\).*", r"#if 1\n#define T_HOOK() return\n#else\n\g<0>\n#endif", "between builds"),
        (INTERNAL, r"#define T_HOOK\(\).*", r"#ifndef T_HOOK\n\g<0>\n#endif", "every arm"),
        (MAIN, r"#include <stdint.h>", '#include "stdint.h"', "expected the line"),
        ("t_more.h", END, "\n", "headers are exactly"),
    ],
)
def test_a_changed_declaration(check, file, pattern, new, cause):
    refused(check, file, pattern, new, cause)


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("void t_fe_mul(t_fe *r, const t_fe *a, const t_fe *b) { }", "also defined"),
        ("void t_fe_inv(t_fe *r, const t_fe *a) { }", "also defined"),
        ("void t_fe_mul(t_fe *r, const t_fe *a, const t_fe *b);", "declared in a header"),
        ("static void t_add_7(void *r) { }", "proof is missing"),
        ("void *memcpy(void *to, const void *from, size_t len) { return to; }", "not the bundle's own"),
        ("void feed(void) { }", "not the bundle's own"),
        ("void *memmove(void *to, const void *from, size_t len) { return to; }", "must start with t_"),
        ("int t_cpu_supported(void) { return 0; }", "also defined in"),
        ("int t_counter;", "static constant"),
        ("static const int t_fe_sqr = 0;", "only in a call"),
        ("void t_f(void (*t_fe_mul)(void)) { }", "only in a call"),
        ("void t_f(void) { ((void (*)(void))t_fe_mul)(); }", "called by name"),
        ("void t_f(void) { (void)&t_fe_mul; }", "only in a call"),
        ("void t_f(void) { extern void t_fe_mul(int x); }", "outside any function"),
        ("void t_f(void) { typedef struct { t_fe y, x; } t_affine; }", "defined twice"),
        ("void t_f(t_affine *p) { t_fe_sqr(p, &p->x); }", "not given the type"),
        ("void t_f(void) { t_unknown(); }", "undeclared"),
        ('void t_f(void) { __asm__(".set t_fe_mul, 0"); }', "belongs to the compiler"),
        ("#define T_COMB_TEETH 9", "defined twice"),
        ("#define LOOP LOOP\nvoid t_f(void) { LOOP; }", "within itself"),
        ("void t_f(void) { LATER; }\n#define LATER", "before its definition"),
    ],
)
def test_what_a_tested_file_may_not_do(check, folder, new, cause):
    error = refused(check, CURVE, END, f"{new}\n", cause)
    assert error.file == CURVE and error.line > (folder / CURVE).read_text().count("\n")


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        (": nop", ": ret", "outside the C"),
        ("t_declassified", "u_declassified", "holds a compiler's extension"),
        (r'"0"\(\(size_t\)', '"0"(!(size_t)', "holds a compiler's extension"),
        ('"0"', '"r"', "holds a compiler's extension"),
    ],
)
def test_the_marker_of_a_public_value_has_one_form(check, pattern, new, cause):
    refused(check, INTERNAL, pattern, new, cause)


@pytest.mark.parametrize("arguments", ["p++, sizeof *p", "p, sizeof p", "&p[1], sizeof p", "&p, 4"])
def test_only_a_variable_is_declassified(check, arguments):
    refused(check, CURVE, END, f"void t_f(unsigned *p) {{ T_DECLASSIFY({arguments}); }}\n", "x is a variable")


def test_a_formula_may_not_take_another_struct_than_its_callers_pass(check):
    with pytest.raises(Refusal, match="not given the type"):
        check(everywhere=(r"(t_law_on_curve\w+\(t_fe \*r, const) t_affine", r"\1 t_extensible"))


def test_harmless_edits_are_still_proved(check):
    findings = check(
        (CURVE, END, "/* C:\\\\work, café */ static int twice(int x) { return 2 * x; } // done\n"),
        ("t_formulas.c", r"\n\{\n", "\n{ // reviewed\n"),
    )
    assert findings == check()


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        (r"\(0u - x\d+\)", "(0u - 0x1u)", "unknown statement"),
        (r"(?= +hidden = \(limb\))", "x0 = (limb)((0x1u + 0u) << 40);\n", "unknown statement"),
        (r"(NOINLINE .*)t_limb (index|bit)\)", r"\1unsigned \2)", "its contract gives"),
        (r"NOINLINE t_limb ", "NOINLINE void ", "its contract gives"),
        (r"(?s)(NOINLINE t_limb t_is_zero_1\(.*?\n).*?\n\}", r"\1t_is_zero_1(a);\n}", "may not end in a call"),
        (r"(?=\nstatic const limb)", "\n#define limb char", "expected a table"),
    ],
)
def test_kernels_in_c(check, pattern, new, cause):
    assert refused(check, KERNELS, pattern, new, cause).file == KERNELS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("comb", "base", "knows no table t_table_base"),
        ("comb", "known_sign", "knows no table"),
        ("comb", "numbers3", "only one block of the comb"),
        ("odd", "sc_constants", "knows no table"),
        ("odd", "fe_gcd2", "knows no table"),
        ("odd", "fe_gcd_2", "no contract"),  # a number at the end of a kernel's name is a size
        ("odd", "formula_steps", "knows no table"),
    ],
)
def test_a_table_under_another_name(check, old, new, cause):
    with pytest.raises(Refusal, match=cause):
        check(everywhere=(rf"\b(t_(?:table|pick|get)_){old}", rf"\1{new}"))


def test_every_table_has_a_status(folder):
    tables = re.findall(r"static const limb (\w+)", (folder / KERNELS).read_text())
    record = json.loads((folder / "t.json").read_text())["tables"]
    report = {each.pop("table"): each for each in json.loads(gen("verify", folder, "--json").out)["tables"]}
    assert report == record and set(record) == set(tables)
    assert (record["t_table_comb"]["status"], record["t_table_fe_constants"]["status"]) == ("checked", "tested")


@pytest.mark.parametrize(
    ("section", "name", "change", "cause"),
    [
        ("functions", "t_fe_mul", {"statement": "r = a + b in the field"}, "has the statement"),
        ("functions", "t_fe_mul", {"assumptions": []}, "has the assumptions"),
        ("functions", "t_point_mul", {"statement": "Proved for all inputs."}, "has the statement"),
        ("internal_functions", "t_fe_mul", {"status": "proved", "statement": "", "assumptions": []}, "statement"),
        ("tables", "t_table_fe_constants", {"status": "checked"}, "has the status"),
        ("tables", "t_table_split", {"status": "checked", "statement": "", "assumptions": []}, "there is none"),
    ],
)
def test_the_record_must_say_what_the_verifier_finds(check, folder, tmp_path, section, name, change, cause):
    out = copy_of(tmp_path / "out", "--spec", toy_file("toy_tedm1", tmp_path), *OPTIONS)
    edit_json(out / "t.json", lambda record: record[section].setdefault(name, {}).update(change))
    result = gen("verify", out)
    assert result.status == 1 and cause in result.err and name in result.err
