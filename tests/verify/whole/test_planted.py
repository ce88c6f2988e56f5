"""Toy curves' public functions prove whole, and planted bugs in their C do not."""

import json
from dataclasses import asdict

import pytest

from curveproof.claims import TESTED_FUNCTION
from curveproof.errors import Refusal
from curveproof.formula.statements import is_precondition
from curveproof.whole.failures import Unproved, Wrong
from support.command import copy_of, edit_json, gen
from support.whole import FUNCTIONS, editable, toy_arguments, toy_folder

TESTED = asdict(TESTED_FUNCTION)
TOY = ("toy_wm3", "--isa", "c")
CURVE, ECDH, KEYS, FIELD, POINT = "t_curve.c", "t_ecdh.c", "t_keys.c", "t_field.c", "t_point.c"
IN_ECDH = r"(?=    t_normalize\(&r\);)"  # a place among its statements
IN_WINDOW = r"(?s)(void t_window_sum.*?)"
IN_COMB = r"(?s)(void t_comb_sum.*?)"


@pytest.mark.parametrize(
    "options",
    [
        TOY,
        ("toy_wx0", "--isa", "avr", "--hook", "feed"),
        ("toy_wa", "--isa", "msp430"),
        ("toy_wlong", "--isa", "armv7em"),
        ("toy_sm2", "--isa", "x86-64"),
        ("toy_w0", "--isa", "c", "--limb-bits", "16", "--opt", "size", "--scalar-mul", "window"),
    ],
    ids=" ".join,
)
def test_the_record_calls_them_proved(options):
    claims = json.loads((toy_folder(*options) / "t.json").read_text())["functions"]
    assert [claims[f"t_{name}"]["status"] for name in FUNCTIONS] == ["proved"] * len(FUNCTIONS)
    assert any("random source" in each for each in claims["t_keypair"]["assumptions"])
    assert not any(map(is_precondition, claims["t_ecdh"]["assumptions"])), "the proof has shown those"
    assert any("hook" in each for each in claims["t_ecdh"]["assumptions"]) == ("--hook" in options)


WRONG = {
    "a loop count": ("ecdh", CURVE, IN_WINDOW + "left > 0", r"\1left > 1", "specification"),
    "a mask": ("public_key", CURVE, IN_COMB + r"e\[at\], mask\)", r"\1e[at], mask >> 1)", "specification"),
    "a table index": (
        "ecdh",
        CURVE,
        r"(t_fold_digit_\d\(digit\))(?=\);\n)(?![\s\S]*t_scan)",
        r"\1 ^ 1",
        "specification",
    ),
    "a sign": ("public_key", CURVE, "digit \\^ odd", "digit ^ odd ^ 1", "specification"),
    "no check of the scalar's range": ("ecdh", CURVE, r"t_less_1\(k, limit\)", "1", "PRIVATE_KEY"),
    "no check for zero": ("public_key", CURVE, r" \^ t_is_zero_1\(k\)", "", "PRIVATE_KEY"),
    "no check of a coordinate's range": ("public_key_check", FIELD, "return canonical", "return 1", "PUBLIC_KEY"),
    "no check of the curve": ("public_key_check", CURVE, r" && t_on_curve\(r\)", "", "PUBLIC_KEY"),
    "a write past the output": ("ecdh", ECDH, r"t_fe_to_be\(secret,", "t_fe_to_be(secret + 1,", "out of bounds"),
    "a short table": ("ecdh", CURVE, r"t_affine table\[\d+\]", "t_affine table[1]", "out of bounds"),
    "an unset variable": ("public_key", CURVE, "unsigned at = 0", "unsigned at", "holds no value"),
    "a write to an input": ("ecdh", ECDH, IN_ECDH, "((uint8_t *)priv)[0] = 0;", "which is an input"),
    "an output that is not zeroed": ("ecdh", ECDH, r"memset\(secret.*", "", "byte 0 of secret"),
    "a table that is scanned into itself": ("ecdh", CURVE, r"(t_scan\w+\()&q", r"\1(void *)table", "overlap"),
    "a back door": ("ecdh", ECDH, IN_ECDH, "if (priv[0] == 0x5a) { secret[0] = 1; return 0; }", "scalar 0x5a"),
}
NOT_UNDERSTOOD = {
    "too few draws": ("keypair", KEYS, "tries < 64", "tries < 63", "fewer times"),
    "a source that is not tested for NULL": ("keypair", KEYS, "rng != NULL && ", "", "null"),
    "a key that loses a bit": (
        "keypair",
        KEYS,
        r"(?=        if \(t_do_public_key\(pub)",
        "priv[0] &= 0x7f;",
        "its spec",
    ),
    "no check of the peer": ("ecdh", CURVE, r" && t_on_curve\(r\)", "", "not known to be a point"),
    "the width of int": ("ecdh", ECDH, IN_ECDH, "if (0xffffu + 1u == 0) return 0;", "width of an integer type"),
    "an overflow of a 16-bit int": ("ecdh", ECDH, IN_ECDH, "(void)(200 * 200);", "16 bits"),
    "the order of evaluation": ("ecdh", ECDH, IN_ECDH, "{ unsigned i = 0; (void)(i++ + i); }", "order of evaluation"),
    "one reading of a macro": ("ecdh", ECDH, IN_ECDH, "if (T_OPTIMIZED) return 0;", "differs between builds"),
    "the other reading": ("ecdh", ECDH, r"(?<=if \(!T_OPTIMIZED\) \{)", "status = 0;", "differs between builds"),
    "byte order": ("ecdh", ECDH, IN_ECDH, "(void)*(uint8_t *)k;", "order of bytes"),
    "a failure of one kind": ("keypair", KEYS, r"BYTES\) == 0", "BYTES) <= 0", "does not follow"),
    "an output on its input": ("point_mul", POINT, r"(?=    if \(!t_scalar_load)", "out[0] = 0;", "same buffer"),
    "a comparison of buffers": ("point_mul", POINT, IN_ECDH, "if (out == point) return 0;", "different objects"),
    "a size in the header": ("ecdh", "t.h", "T_SECRET_BYTES 1", "T_SECRET_BYTES 2", "must define SECRET_BYTES"),
}


@pytest.mark.parametrize("bug", [*WRONG, *NOT_UNDERSTOOD])
def test_a_planted_bug_is_refused(bug):
    function, file, pattern, new, cause = {**WRONG, **NOT_UNDERSTOOD}[bug]
    toy = editable(*TOY)
    with pytest.raises(Wrong if bug in WRONG else Unproved, match=cause) as raised:
        toy.prove(toy.edited(file, pattern, new), function)
    assert raised.value.function == f"t_{function}"
    assert raised.value.file == "t.h" or raised.value.line > 0


def test_an_incomplete_last_addition_is_refused_with_its_line_and_scalar():
    toy = editable(*TOY)
    files = toy.edited(CURVE, IN_WINDOW + r"t_add_\w+_affine\(r, &q\)", r"\1t_law_add_jacobian_affine(r, &q)")
    with pytest.raises(Wrong, match="equal or opposite points") as raised:
        toy.prove(files, "ecdh")
    assert files[CURVE].split("\n")[raised.value.line - 1] != toy.bundle.files[CURVE].split("\n")[raised.value.line - 1]
    # The last digit d is then equal to the rest of the sum: n - 6 = 217 = (n - 3) - 3.
    assert raised.value.failing_input in ("the scalar 0x6", "the scalar 0xd9")


@pytest.mark.parametrize(
    ("file", "pattern", "new"),
    [
        (ECDH, IN_ECDH, "{ unsigned spare = 3; while (spare--) {} }"),
        (CURVE, r"(?s)t_limb odd = (t_push_bit.*?)k, odd\);\s*return odd", r"t_limb low = \1k, low); return low"),
        (ECDH, IN_ECDH, "t_fe_neg(&r.y, &r.y);"),
    ],
)
def test_a_harmless_edit_still_proves(file, pattern, new):
    toy = editable(*TOY)
    assert [proof.function for proof in toy.prove(toy.edited(file, pattern, new), "ecdh")] == ["t_ecdh"]


def test_a_refusal_names_the_return_and_the_status():
    toy = editable("toy_wm3", "--isa", "c", "--ops", "ecdh")
    assert toy.prove(toy.bundle.files, "ecdh")
    files = toy.edited("t_ecdh.c", r"(memset\(secret, 0, \w+)", r"\1 - 1")
    with pytest.raises(Refusal, match=r"for inputs that get ERR_\w+ \(it returned at t_ecdh.c:\d+\)"):
        toy.prove(files, "ecdh")


def test_generating_leaves_out_what_it_does_not_understand_and_refuses_what_is_wrong():
    toy = editable(*TOY)
    proved = toy.generate(toy.edited(ECDH, IN_ECDH, "switch (0) { default: break; }"))
    others = ("wipe", "private_key_check", "point_mul2_vartime")
    assert {*proved} == {f"t_{name}" for name in (*FUNCTIONS, *others) if name != "ecdh"}
    with pytest.raises(Refusal, match="t_ecdh"):
        toy.generate(toy.edited(ECDH, r"&r\.x", "&r.y"))


def test_verify_proves_what_the_record_calls_proved(tmp_path):
    folder = copy_of(tmp_path / "bundle", *toy_arguments(*TOY))
    (folder / ECDH).write_text((folder / ECDH).read_text().replace("&r.x", "&r.y"))
    result = gen("verify", folder)
    assert result.status == 1 and "t_ecdh.c:" in result.err and "t_ecdh: byte 0 of secret" in result.err

    edit_json(folder / "t.json", lambda record: record["functions"].update(t_ecdh=TESTED))
    assert "t_ecdh" in json.loads(gen("verify", folder, "--json").out)["not_proved"]

    result = gen("verify", folder, "--strict")
    assert result.status == 1 and "t_ecdh" in result.err


def test_strict_needs_every_public_function(tmp_path):
    folder = copy_of(tmp_path / "bundle", *toy_arguments(*TOY))
    assert gen("verify", folder, "--strict").status == 0
    (folder / ECDH).write_text(editable(*TOY).edited(ECDH, IN_ECDH, "switch (0) { default: break; }")[ECDH])
    edit_json(folder / "t.json", lambda record: record["functions"].update(t_ecdh=TESTED))
    assert gen("verify", folder).status == 0
    result = gen("verify", folder, "--strict")
    assert result.status == 1 and "there is none of t_ecdh" in result.err


LADDER = ("toy_mont", "--isa", "c", "--ops", "ecdh")


@pytest.mark.parametrize("options", [LADDER, ("toy_mont", "--isa", "avr", "--ops", "ecdh")], ids=" ".join)
def test_a_montgomery_curve_proves(options):
    claims = json.loads((toy_folder(*options) / "t.json").read_text())["functions"]
    assert [claims[f"t_{name}"]["status"] for name in ("public_key", "ecdh", "keypair")] == ["proved"] * 3


@pytest.mark.parametrize(
    ("pattern", "new"),
    [
        ("left = 6", "left = 5"),
        ("left = 3", "left = 2"),
        ("0x3ffu", "0x1ffu"),
        (r"bit \^ previous", "bit"),
        (r"t_fe_select\(&p->z.*", ""),
        (r"t_law_double_xz\(&q\);", ""),
        (r"t_fe_inv\(.*", ""),
        (r"\* T_ERR_PUBLIC_KEY", "* T_OK"),
        (r"(?=    priv \+= 1)", "t_fe_mul(&u.x, &u.x, &u.x);"),
    ],
)
def test_a_wrong_ladder_is_refused(pattern, new):
    toy = editable(*LADDER)
    with pytest.raises(Refusal, match=r"t_ecdh: .*(specification|ladder)"):
        toy.prove(toy.edited(CURVE, pattern, new), "ecdh")


@pytest.mark.parametrize(
    ("pattern", "new"),
    [
        ("bit = 1, previous = 1", "bit = 0, previous = 1"),
        ("bit = 1, previous = 1", "bit = 1, previous = 0"),
        ("left = 10", "left = 9"),
        ("left > 4", "left > 3"),
        (r"t_fe_sub\(&q.z", "t_fe_add(&q.z"),
        (r"t_x_load\(&q.x, z\)", "t_x_load(&q.x, peer)"),  # which may be 0
    ],
)
def test_a_wrong_ladder_that_starts_from_the_identity_is_refused(pattern, new):
    toy = editable(*LADDER, "--opt", "size")
    toy.prove(toy.bundle.files, "ecdh")
    with pytest.raises(Refusal, match=r"t_ecdh: .*(specification|ladder)"):
        toy.prove(toy.edited(CURVE, pattern, new), "ecdh")


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_back_door_in_a_wrapper_is_refused(function):
    byte = {"public_key_check": "pub[1]", "point_mul": "k[0]", "point_mul_base": "k[0]"}.get(function, "priv[0]")
    file = {"ecdh": ECDH, "point_mul": POINT, "point_mul_base": POINT}.get(function, KEYS)
    toy = editable(*TOY)
    files = toy.edited(file, rf"(?s)(int t_{function}\(.*?;)", rf"\1 if (status == 0 && {byte} == 0x5a) status = -1;")
    with pytest.raises(Refusal, match=f"t_{function}: "):
        toy.prove(files, function)


@pytest.mark.parametrize(
    ("pattern", "new"),
    [(r"t_select_3\(r, r, &other, is_one\);", ""), (r"bit \^ previous", "bit"), (r"t_fe_cneg\(&r->y, flipped\);", "")],
)
def test_a_wrong_co_z_ladder_is_refused(pattern, new):
    toy = editable(*TOY, "--scalar-mul", "ladder")
    assert toy.prove(toy.bundle.files, "point_mul")
    with pytest.raises(Refusal, match="t_point_mul"):
        toy.prove(toy.edited(CURVE, pattern, new), "point_mul")
