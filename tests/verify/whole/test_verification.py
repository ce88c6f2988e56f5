"""Planted bugs in double multiplication, signatures, hashes and inversions are refused, and so are hints that lie."""

from functools import cache

import pytest

from curveproof.errors import Refusal
from support.bundles import unproved
from support.whole import Editable, editable

ALL = ("--isa", "c", "--ops", "sign,verify,point,hash")
WNAF = ("toy_wm3", *ALL)
JSF = ("toy_wh", *ALL, "--double-mul", "jsf5", "--inverse", "safegcd")
SMALL = ("toy_wx0", *ALL, "--opt", "size")
SM2 = ("toy_sm2", *ALL)
EDWARDS = ("toy_tedm1", "--isa", "c", "--ops", "point")
EDDSA = ("curve25519",)
CURVE, MUL2, VERIFY, SIGN = "t_curve.c", "point_mul2_vartime", "ecdsa_verify", "ecdsa_sign"
IN_ADD = r"(?s)(unsigned t_add_vartime.*?)"


@cache
def subject(options):
    if options is EDDSA:
        return Editable(unproved("--curve", "curve25519", "--isa", "c", "--limb-bits", "64", "--prefix", "t"))
    return editable(*options)


PLANTED = {
    "equal points that are not doubled": (WNAF, MUL2, CURVE, IN_ADD + r"t_law_double\w+\(r\);", r"\1"),
    "opposite points that are not noticed": (WNAF, MUL2, CURVE, IN_ADD + "return 0;", r"\1return 1;"),
    "no second try, with checks": (WNAF, MUL2, CURVE, r" \|\| t_interleave_vartime_1\(.*;", ";"),
    "a failed sum that is returned": (WNAF, MUL2, CURVE, r"r_is_set && !t_fe_is_zero\(&r->z\)", "r_is_set"),
    "a sign that is not undone": (WNAF, MUL2, CURVE, r"negated \^= 1;", ""),
    "a bit that is not read": (WNAF, MUL2, CURVE, r"terms\[0\].left = 8", "terms[0].left = 7"),
    "a digit that is rounded down": (WNAF, MUL2, CURVE, r"\(size >> 1\) \+ \(size & 1\)", "size >> 1"),
    "an invariant that says too little": (WNAF, MUL2, CURVE, r" && same\(total.*", ""),
    "an invariant that is false": (WNAF, MUL2, CURVE, r"same\(total, ", "same(2 * total, "),
    "an identity that is returned": (
        EDWARDS,
        MUL2,
        CURVE,
        r"return !t_fe_is_zero\(&r->x\);\n}\n(?=\n/\* r = \[k\]G \+ \[l\]r)",
        "return 1;}",
    ),
    "a table with the identity": (JSF, MUL2, CURVE, r"if \(t_fe_is_zero\(&before\[\d\]\)\)", "if (0)"),
    "a column's sign": (JSF, MUL2, CURVE, r"if \(digit < 0\)", "if (digit > 0)"),
    "a lost carry in the joint form": (JSF, MUL2, CURVE, r"a \+ 3 - ", "a + 2 - "),
    "the slow way's second scalar": (JSF, MUL2, CURVE, r"if \(l\[at\] & mask\)", "if (k[at] & mask)"),
    "too few division steps": (JSF, "keypair", "t_gcd.c", r"for \(i = 0; i < (\d+)", r"for (i = 1; i < \1"),
    "no comparison with r": (WNAF, VERIFY, "t_ecdsa.c", r" \|\| !t_x_matches_vartime\(&point, &r\)", ""),
    "an x that is never r + n": (WNAF, VERIFY, None, r"while \(!t_add_1\(&x, &x, &t\) &&", "while (0 &&"),
    "an empty hash": (WNAF, VERIFY, "t_ecdsa.c", r"(?s)(_verify\(.*?)hash_len == 0", r"\g<1>0"),
    "a quotient the wrong way round": (SMALL, VERIFY, "t_ecdsa.c", r"\(&s, &r, &s\)", "(&s, &s, &r)"),
    "a nonce without the hash": (WNAF, SIGN, "t_nonce.c", r"t_store_be\(data \+ 1, 1, e->v\)", "data[1] = 0"),
    "the same nonce again": (WNAF, SIGN, "t_ecdsa.c", r"extra, skip\)", "extra, 0)"),
    "a t of 0": (SM2, "dsa_verify", None, r"t_is_zero_1\(&t\) \|\| ", ""),
    "the padding": (WNAF, "hash_final", "t_hash.c", "used >= 56", "used > 56"),
    "the rest of a message": (WNAF, "hash_update", "t_hash.c", "part = len & 63", "part = len & 31"),
    "a rotation": (WNAF, "hash_update", "t_hash.c", r"\b(13|19)\b", "14"),
    "an S that is too large": (EDDSA, "eddsa_verify", "t_eddsa.c", r"!t_sc_in_range\(&s\) \|\| ", ""),
    "a key of small order": (EDDSA, "eddsa_verify", "t_eddsa.c", r" \|\| t_is_small_vartime\(&point\)", ""),
    "a half-size scalar's sign": (EDDSA, "eddsa_verify", CURVE, r"if \(t_shorten", "if (!t_shorten"),
    "a v that is left out": (EDDSA, "eddsa_verify", CURVE, r"\(q, product.v,", "(q, k,"),
    "the clamping": (EDDSA, "eddsa_sign", "t_eddsa.c", "&= 0xf8", "&= 0xfc"),
}


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_refused(bug):
    options, function, file, pattern, new = PLANTED[bug]
    toy = subject(options)
    with pytest.raises(Refusal) as raised:
        toy.prove(toy.edited(file, pattern, new), function)
    assert raised.value.line > 0


@pytest.mark.parametrize("options", [WNAF, JSF, SMALL, SM2, EDWARDS, EDDSA], ids=" ".join)
def test_without_a_bug_they_prove(options):
    functions = sorted({function for each, function, *_ in PLANTED.values() if each is options})
    assert len(subject(options).prove(subject(options).bundle.files, *functions)) == len(functions)


MARK = "{{ unsigned bit = {} & 1u; T_DECLASSIFY(&bit, sizeof bit); }}"


def test_without_a_mark_the_keys_prove():
    assert len(subject(WNAF).prove(subject(WNAF).bundle.files, "public_key", "keypair")) == 2


@pytest.mark.parametrize(
    ("function", "file", "pattern", "new"),
    [
        ("public_key", "t_keys.c", r"(?=    t_mul_base)", MARK.format("priv[0]")),
        ("public_key", CURVE, r"(?=    t_normalize\(r\))", MARK.format("(unsigned)k[0]")),
        ("keypair", "t_keys.c", r"(?=        if \(t_do_public_key\(pub)", MARK.format("priv[0]")),
        (SIGN, "t_ecdsa.c", r"(?=        t_nonce_point_x)", "(void)t_declassify(priv[0] & 1u);"),
        (SIGN, "t_nonce.c", r"(?=        if \(t_declassify)", "(void)t_declassify(priv[0] >> 7);"),
    ],
)
def test_a_secret_bit_that_is_marked_as_public_is_refused(function, file, pattern, new):
    toy = subject(WNAF)
    with pytest.raises(Refusal, match="makes a value public"):
        toy.prove(toy.edited(file, pattern, new), function)


def test_eddsa_verifies_with_full_size_scalars_when_asked():
    options = ("--curve", "curve25519", "--isa", "c", "--ops", "verify", "--double-mul", "full", "--prefix", "t")
    full = Editable(unproved(*options, "--limb-bits", "64"))
    assert "t_shorten" in subject(EDDSA).bundle.files[CURVE] and "t_shorten" not in full.bundle.files[CURVE]
    assert full.bundle.strategies["double-mul"] == "full"
    assert full.prove(full.bundle.files, "eddsa_verify")
