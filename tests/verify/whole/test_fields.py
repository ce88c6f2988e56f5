"""The fields' public functions and lemmas prove, and planted bugs in their C or their hints do not."""

import json
from dataclasses import replace

import pytest

from curveproof.errors import Refusal
from curveproof.whole.check import SUBJECTS, context_of
from curveproof.whole.fields.conversions import QuadraticEqual, Reduce
from curveproof.whole.fields.roots import SquareRoot
from curveproof.whole.prover import Prover
from curveproof.whole.specifications import fields
from curvespec.status import Status
from support.bundles import bundle, unproved
from support.known_fields import KnownField, KnownOctets
from support.whole import Editable, editable

FIELD = "t_field.c"


def prime(p, isa="c"):
    return "--prime", p, "--isa", isa, "--prefix", "t"


@pytest.mark.parametrize(
    "arguments",
    [
        prime(251, "avr"),
        prime(509, "msp430"),
        prime(257),
        prime(2**40 - 2**32 + 1, "armv7em"),
        prime(2**61 - 1, "x86-64"),
    ],
    ids=str,
)
def test_every_function_of_a_field_is_proved(arguments):
    claims = json.loads((bundle(*arguments) / "t.json").read_text())["functions"]
    assert {claim["status"] for name, claim in claims.items() if "_fe_" in name} == {"proved"}
    assert "even square root" in claims["t_fe_sqrt"]["statement"]


@pytest.fixture(scope="module")
def toys():
    """By the number of twos in p - 1, or by the field's name."""
    found = {
        twos: Editable(bundle(*prime(p, isa))) for twos, p, isa in [(1, 251, "avr"), (2, 509, "msp430"), (8, 257, "c")]
    }
    return found | {"fe2": editable("toy_fp2", "--isa", "c", "--ops", "field,ecdh")}


def test_without_a_bug_the_functions_over_fp2_prove(toys):
    functions = {function for field, function, *_ in WRONG.values() if field == "fe2"}
    proved = {proof.function for proof in toys["fe2"].prove(toys["fe2"].bundle.files, *functions)}
    assert functions and {f"t_{function}" for function in functions} <= proved


STATUS, OUTPUT, HINT, ROOT = "it returns", "is not what its specification", "in the hint", "exactly when there is one"
WRONG = {
    "no check of the range": (1, "fe_from_bytes", "return canonical", "return 1", STATUS),
    "a result that is not zeroed": (1, "fe_from_bytes", r"memset\(r, 0, sizeof \*r\);", "", OUTPUT),
    "too few bits": (2, "fe_from_bytes", "&= 0x1ffu", "&= 0xffu", OUTPUT),
    "a back door": (2, "fe_from_bytes", "return canonical", "return in[1] == 0x5a ? 1 : canonical", STATUS),
    "the wrong byte order": (2, "fe_to_bytes", r"out\[len - 1 - i\]", "out[i]", OUTPUT),
    "the odd root": (1, "fe_sqrt", r"t_fe_parity\(r\)", "t_fe_parity(r) ^ 1", OUTPUT),
    "either root": (1, "fe_sqrt", r"t_fe_cneg\(r, t_fe_parity\(r\)\);", "", OUTPUT),
    "an input that is read after the output is written": (
        1, "fe_sqrt", r"(found = t_fe_equal\(&w, u\);)\s*(\*r = x;)", r"\2 \1", ROOT,
    ),
    "a root that is not checked": (1, "fe_sqrt", "return found", "return 1", ROOT),
    "no root of 0": (1, "fe_sqrt", "return found", "return found & !t_fe_is_zero(r)", ROOT),
    "no root of -1": (2, "fe_sqrt", r"t_fe_mul\(&c, &c, &x\);", "c = x;", ROOT),
    "a round too few": (8, "fe_sqrt", "order > 1;", "order > 2;", ROOT),
    "a first round that is skipped": (8, "fe_sqrt", "order = 8", "order = 7", HINT),
    "a square too few": (8, "fe_sqrt", "i < order;", "i + 1 < order;", HINT),
    "a square too many": (8, "fe_sqrt", r"w = b;", "t_fe_mul(&w, &b, &b);", HINT),
    "c of a lower order": (8, "fe_sqrt", r"(t_get_fe_constants\(&c, \d\);)", r"\1 t_fe_mul(&c, &c, &c);", HINT),
    "a choice the wrong way": (8, "fe_sqrt", r"\(&b, &w, &b,", "(&b, &b, &w,", HINT),
    "a root that is not corrected": (8, "fe_sqrt", r"t_fe_select\(&x, .*", "", HINT),
    "a bug in one round": (8, "fe_sqrt", r"(t_fe_select\(&x, )", r"if (order != 5) \1", HINT),
    "a false invariant": (8, "fe_sqrt", "&b, order - 1", "&b, order - 2", HINT),
    "a weak invariant": (8, "fe_sqrt", "&b, order - 1", "&b, order", HINT),
    "a false count of squares": (8, "fe_sqrt", "&b, i - 2", "&b, i - 1", HINT),
    "no invariant of c": (8, "fe_sqrt", r"has_order\(&c, order\) && ", "", "holds no value"),
    "no check of c0": ("fe2", "fe2_from_bytes", r"first & (t_fe_from_be)", r"\1", STATUS),
    "c0 twice": ("fe2", "fe2_to_bytes", r"(out \+ 1, &a->c)1", r"\g<1>0", OUTPUT),
    "half a swap": ("fe2", "fe2_cswap", r"t_fe_cswap\(&a->c1.*", "", OUTPUT),
    "a choice by another bit": ("fe2", "fe2_select", r"(if_1->c1, )bit", r"\1(bit & 2) >> 1", OUTPUT),
    "a choice that fails in place": (
        "fe2", "fe2_select", r"(t_fe_select\(&r->c0)", r"r->c1 = if_0->c1; \1", OUTPUT,
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", WRONG)
def test_a_planted_bug_is_refused(toys, case):
    toy, function, pattern, new, message = WRONG[case]
    with pytest.raises(Refusal, match=message):
        toys[toy].prove(toys[toy].edited(FIELD, pattern, new), function)


@pytest.mark.parametrize(
    ("toy", "pattern", "new"),
    [
        (1, r"(t_fe_mul\(&x, )&w, u\);", r"\1u, &w); t_fe_neg(&x, &x);"),
        (8, r"w = b;", "t_fe_add(&w, &b, &c); t_fe_sub(&w, &w, &c);"),
    ],
)
def test_a_harmless_edit_proves(toys, toy, pattern, new):
    assert toys[toy].prove(toys[toy].edited(FIELD, pattern, new), "fe_sqrt")


@pytest.fixture(scope="module")
def eddsa():
    return Editable(unproved("--curve", "curve25519", "--isa", "x86-64", "--ops", "verify", "--prefix", "t"))


def prove_lemma(toy, files, lemma):
    Prover(context_of(replace(toy.bundle, files=files), toy.kernels, toy.proofs), SUBJECTS).prove(lemma)


RATIO, REDUCE = SquareRoot(FIELD, "t_fe_sqrt_ratio"), Reduce(FIELD, "t_sc_reduce_le", 64)


@pytest.mark.parametrize(
    ("lemma", "pattern", "new", "message"),
    [
        (RATIO, r"t_fe_mul\(&w, u, v\);", "w = *u;", ROOT),
        (RATIO, r"t_fe_mul\(&w, &w, v\);(?=\s*found = t_fe_equal\(&w, u\);\s*return)", "", ROOT),
        (REDUCE, "in \\+ len, taken", "in, taken", "reduce a number of 64 bytes"),
        (REDUCE, r"(?s)(t_sc_reduce_le.*?)len == 0", r"\1len < 32", "reduce a number of 64 bytes"),
    ],
)
def test_a_planted_bug_in_a_lemma_of_eddsa_is_refused(eddsa, lemma, pattern, new, message):
    prove_lemma(eddsa, eddsa.bundle.files, lemma)
    with pytest.raises(Refusal, match=message):
        prove_lemma(eddsa, eddsa.edited(FIELD, pattern, new), lemma)


def test_both_coefficients_are_compared(toys):
    toy, lemma = toys["fe2"], QuadraticEqual(FIELD, "t_fe2_equal")
    prove_lemma(toy, toy.bundle.files, lemma)
    with pytest.raises(Refusal, match="both coefficients"):
        prove_lemma(toy, toy.edited(FIELD, r"first & (t_fe_equal)", r"first | \1"), lemma)


@pytest.mark.parametrize("p", [251, 257])
def test_the_specifications_on_every_element(p):
    m, field, size = KnownOctets(), KnownField(p), 1 if p < 256 else 2
    even_roots = {x * x % p: x for x in range(0, p, 2)}
    for a in range(p):
        assert fields.to_bytes(m, field, [a - p]) == (Status.OK, [[*a.to_bytes(size)]])
        assert fields.from_bytes(m, field, a.to_bytes(size) + bytes(size)) == (Status.OK, [[a, 0]])
        wanted = (Status.OK, [[even_roots[a]]]) if a in even_roots else (Status.ENCODING, [])
        assert fields.sqrt(m, field, [a]) == wanted
    for data in (p.to_bytes(size), bytes(size) + p.to_bytes(size)):
        assert fields.from_bytes(m, field, data) == (Status.ENCODING, [])
