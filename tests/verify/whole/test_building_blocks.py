"""Planted bugs in scalars, sums, HKDF, recovery, BIP 340, GLV and SHAKE256 are refused."""

from functools import cache

import pytest

from curveproof.errors import Refusal
from curveproof.folder import read_bundle
from curveproof.verify import verify
from support.bundles import unproved
from support.whole import Editable, editable, toy_folder

TOY = ("toy_wa", "--isa", "c", "--ops", "scalar,group,kdf,recover,encode,ecdh")
SMALL = ("toy_mont", "--isa", "c", "--ops", "ecdh", "--opt", "size")
EDWARDS = ("toy_tedm1", "--isa", "c", "--ops", "group")
GLV = ("toy_w0", "--isa", "c", "--ops", "point", "--scalar-mul", "glv", "--double-mul", "glv")
SCHNORR = ("--curve", "secp256k1", "--ops", "schnorr", "--opt", "size")
SHAKE = ("--curve", "ed448", "--ops", "hash")
ED448 = ("--curve", "ed448", "--ops", "sign,verify,encode", "--opt", "size")
POINT, KDF = "t_point.c", "t_kdf.c"


@cache
def subject(options):
    if options[0] == "--curve":
        return Editable(unproved(*options, "--isa", "c", "--limb-bits", "64", "--prefix", "t"))
    return editable(*options)


PLANTED = {
    "a byte that is not wiped": (TOY, "wipe", "t_wipe.c", r"if \(len\)", "if (len > 1)"),
    "a wipe with ones": (TOY, "wipe", "t_wipe.c", r"target, 0,", "target, 1,"),
    "a loop that stops short": (SMALL, "wipe", "t_wipe.c", r"i < len;", "i + 1 < len;"),
    "a loop that starts late": (SMALL, "wipe", "t_wipe.c", r"i = 0;", "i = 1;"),
    "a loop that writes ones": (SMALL, "wipe", "t_wipe.c", r"\] = 0", "] = 1"),
    "a loop that passes the end": (SMALL, "wipe", "t_wipe.c", r"i < len;", "i <= len;"),
    "a key of 0": (TOY, "private_key_check", None, r"(?s)(do_private_key_check\(.*?)T_ERR_PRIVATE_KEY", r"\1T_OK"),
    "an operand of n": (TOY, "scalar_add", "t_scalar.c", r"= \(unsigned\)t_sc_in_range\(r\)", "= 1"),
    "operands that change places": (TOY, "scalar_sub", "t_scalar.c", r"sub\(&x, &x, &y\)", "sub(&x, &y, &x)"),
    "an inverse in Montgomery form": (TOY, "scalar_inv", "t_scalar.c", r"t_sc_from_montgomery\(&x, &x\);", ""),
    "a number that is not aligned": (TOY, "scalar_reduce", "t_scalar.c", r"wide \+ \(sizeof wide - len\)", "wide"),
    "a random scalar of 0": (TOY, "scalar_random", "t_scalar.c", r"\(&x, r, 1\)", "(&x, r, 0)"),
    "an addition that cannot double": (TOY, "point_add", POINT, "t_add_complete_affine", "t_law_add_jacobian_affine"),
    "a point off the curve": (TOY, "point_neg", None, r"in_range && t_on_curve\(r\)", "in_range"),
    "a point that is not negated": (EDWARDS, "point_neg", POINT, r"t_fe_neg\(&r.x, &r.x\);", ""),
    "an identity that is returned": (EDWARDS, "point_add", None, r"if \(t_is_identity\(r\)\)", "if (0)"),
    "a point of mixed order": (
        EDWARDS,
        "point_check",
        POINT,
        r"t_key_load\(&r, point",
        "t_secret_point_load(&r, point",
    ),
    "the other scalar's parity": (TOY, "point_mul2", None, "at, mask, l_odd", "at, mask, k_odd"),
    "a sum from the identity": (TOY, "point_mul2", None, r"&other, was_identity\)", "&other, 0)"),
    "a key of one block that is hashed": (TOY, "hmac_init", KDF, "len > 64", "len >= 64"),
    "the outer pad": (TOY, "hmac_final", KDF, "0x5c", "0x36"),
    "a key that stays in the context": (TOY, "hmac_final", KDF, r"t_wipe\(ctx->key, sizeof ctx->key\);", ""),
    "a MAC that is compared in part": (TOY, "hmac_verify", KDF, "mac, sizeof ours", "mac, 31"),
    "a 256th block": (TOY, "hkdf", KDF, "out_len > 8160", "out_len > 8192"),
    "a block that is not chained": (TOY, "hkdf", KDF, "counter > 1", "counter > 2"),
    "a last block that is too long": (TOY, "hkdf", KDF, r"left < 32 \? left : 32", "32"),
    "an id that ignores the low s": (TOY, "ecdsa_sign_recoverable", None, r"which \^= t_lower_s", "(void)t_lower_s"),
    "an id that ignores a large x": (TOY, "ecdsa_sign_recoverable", None, r"\(below \^ 1\) << 1 \^ ", ""),
    "an id of 4": (TOY, "ecdsa_recover", None, "id > 3", "id > 4"),
    "an x above p": (TOY, "ecdsa_recover", None, r"if \(!t_less_\d\(number, limit\)\)", "if (0)"),
    "an image that is left out": (GLV, "point_mul", None, r"t_image\(&q\);", ""),
    "the same half twice": (GLV, "point_mul", None, r"table, signs \+ \d+,", "table, signs,"),
    "a table that is not mapped": (GLV, "point_mul2_vartime", None, r"t_image\(entry \+ 1\);", ""),
    "a nonce with an odd y": (SCHNORR, "schnorr_sign", "t_schnorr.c", r"t_sc_cneg\(k, .*;", ""),
    "a nonce without the key": (SCHNORR, "schnorr_sign", "t_schnorr.c", r"masked\[i\] \^=", "masked[i] ="),
    "another tag": (SCHNORR, "schnorr_sign", "t_schnorr.c", "digest, NONCE,", "digest, AUX,"),
    "an R with an odd y": (SCHNORR, "schnorr_verify", "t_schnorr.c", r" && !t_fe_parity\(&point.y\)", ""),
    "an s of n or more": (SCHNORR, "schnorr_verify", "t_schnorr.c", r" \|\| !t_sc_in_range\(&s\)", ""),
    "SHA-3's padding": (SHAKE, "hash_final", "t_hash.c", "= 0x1f", "= 0x06"),
    "a round constant": (SHAKE, "hash_update", "t_hash.c", "808a", "808b"),
    "a block that waits": (SHAKE, "hash_update", "t_hash.c", "ctx->used == 136", "ctx->used == 137"),
    "Ed448's clamping": (ED448, "eddsa_sign", "t_eddsa.c", "&= 0xfc", "&= 0xf8"),
    "an S that is too large": (ED448, "eddsa_verify", "t_eddsa.c", r"!t_sc_in_range\(&s\)", "0"),
}


def cases(names, options_of):
    return [pytest.param(name, marks=[pytest.mark.long] * (options_of(name) is ED448)) for name in names]


@pytest.mark.parametrize("bug", cases(PLANTED, lambda bug: PLANTED[bug][0]))
def test_a_planted_bug_is_refused(bug):
    options, function, file, pattern, new = PLANTED[bug]
    toy = subject(options)
    with pytest.raises(Refusal) as raised:
        toy.prove(toy.edited(file, pattern, new), function)
    assert raised.value.line > 0


@pytest.mark.parametrize(
    "options", cases([TOY, SMALL, EDWARDS, GLV, SCHNORR, SHAKE, ED448], lambda each: each), ids=" ".join
)
def test_without_a_bug_they_prove(options):
    functions = sorted({function for each, function, *_ in PLANTED.values() if each is options})
    assert len(subject(options).prove(subject(options).bundle.files, *functions)) == len(functions)


def test_a_conditional_negation_that_never_negates_is_refused():
    planted = read_bundle(toy_folder("toy_wm3", "--isa", "armv7em"))
    head, name, rest = planted.files["t_kernels.S"].partition("\nt_fe_negate_if:\n")
    assert name
    planted.files["t_kernels.S"] = f"{head}{name}    movs  r2, #0\n{rest}"
    with pytest.raises(Refusal, match="t_fe_negate_if"):
        verify(planted)
