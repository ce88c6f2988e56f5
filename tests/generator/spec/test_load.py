"""Whole specs: the shipped ones, the ways to write one, and those that are refused or warned about."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from curvesmith.errors import UsageError
from curvesmith.resources import SPECS
from curvesmith.spec.load import from_prime, load_file, load_shipped, load_text, shipped, warnings
from curvesmith.spec.names import fold
from curvetest.reference import eddsa
from support.toy import TOYS, toy_spec

TOY = TOYS["toy_wa"]
GENERATOR = "generator:\n  x: 3\n  y: 180\n"


def shipped_text(name):
    return (SPECS / "curves" / f"{name}.yaml").read_text()


@pytest.mark.parametrize("name", shipped())
def test_shipped_specs_are_sound_and_not_weak(name):
    spec = load_shipped(name)
    assert spec == load_file(SPECS / "curves" / f"{name}.yaml")
    assert warnings(spec) == []


def test_no_two_shipped_specs_share_a_name():
    names = [fold(each) for name, aliases in shipped().items() for each in (name, *aliases)]
    assert len(names) == len(set(names))


def test_names_are_matched_loosely():
    assert {load_shipped(name).name for name in ("P-256", "p 256", "SECP256R1", "prime_256v1")} == {"p256"}
    with pytest.raises(UsageError, match="did you mean 'curve25519'"):
        load_shipped("curve2551")


@pytest.mark.parametrize(
    "name",
    [
        "secp160r1",
        "bn254",
        "bn256",
        "p255",
        "secp192k1",
        "secp224k1",
        "brainpoolP256t1",
        "brainpoolP512r1",
        "prime192v2",
        "m521",
        "sr25519",
        "bls12-377",
        "curve41417",
        "jq255",
        "sm9",
    ],
)
def test_another_curve_is_not_taken_for_a_misspelling(name):
    with pytest.raises(UsageError) as caught:
        load_shipped(name)
    assert caught.value.fix.startswith("give its parameters with --spec")


@pytest.mark.parametrize(
    "line",
    [
        "hash: SHA-224",
        "hash: SHA-1",
        "hash: sha3-256",
        "hash: SHA-512/256",
        "hash: shake128",
        "hash: sm4",
        "signature: ecgdsa",
        "signature: xeddsa",
        "signature: ecdh",
        "seed: 1",
        "e: 1",
        "j: 0",
        "embedding: 2",
    ],
)
def test_another_hash_scheme_or_key_is_not_taken_for_a_misspelling(line):
    with pytest.raises(UsageError) as caught:
        load_text(f"{TOY}{line}\n")
    assert caught.value.fix.startswith(("choose from", "remove it"))


def test_a_coefficient_that_must_be_one_may_be_given():
    assert load_text(TOYS["toy_ed"] + "c: 0x01\n") == toy_spec("toy_ed")
    assert load_text(TOYS["toy_mont"] + "b: 1\n") == toy_spec("toy_mont")


def test_the_advice_for_another_c_gives_the_same_curve():
    spec = toy_spec("toy_ed")
    p, curve, (x, y) = spec.prime, spec.curve, spec.curve.generator
    d, c = curve.d * pow(3, -4, p) % p, 3
    assert (curve.a * (c * x) ** 2 + (c * y) ** 2 - c**2 * (1 + d * (c * x * c * y) ** 2)) % p == 0
    advised = f"a: {curve.a}, d: {d}*3^4, G: [{c * x}/3, {c * y}/3], n: {curve.order}, h: {curve.cofactor}"
    assert load_text(f"{{name: toy_ed, p: {p}, model: edwards, {advised}}}").curve == curve


def test_loading_does_not_import_sympy():
    code = "import sys, curvesmith.spec.load as l; l.load_shipped('p256'); print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_from_prime():
    spec = from_prime("2^130 - 5")
    assert (spec.name, spec.prime, spec.curve) == ("fp", 2**130 - 5, None)
    assert from_prime("2^1024 - 105").prime.bit_length() == 1024
    for text, words in [
        ("2^130 - 7", "composite"),
        ("127", "7 bits"),
        ("2^1279 - 1", "1279 bits"),
        ("-251", "negative"),
    ]:
        with pytest.raises(UsageError, match=f"--prime .*{words}"):
            from_prime(text)


@pytest.mark.parametrize("name", ["secp224r1", "secp521r1", "secp256k1", "brainpoolP256r1", "SM2"])
@pytest.mark.parametrize("form", ["compressed", "uncompressed"])
def test_parameters_pasted_from_openssl_equal_the_shipped_curve(name, form):
    command = f"openssl ecparam -name {name} -param_enc explicit -conv_form {form} -text -noout"
    printed = subprocess.check_output(command.split(), text=True)
    pasted = re.sub(r"(?m)^(\S.*:) *$", r"\1 |", printed[printed.index("Prime:") :].partition("Seed:")[0])
    curve = load_shipped(name).curve
    text = f"name: mine\nmodel: weierstrass\nsignature: {curve.signature}\n{pasted}"
    assert load_text(text).curve == replace(curve, oid=None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("prime:", "P:"),
        ("order:", "n:"),
        ("cofactor: 1", "H: '1'"),
        ("cofactor: 1\n", ""),
        ("cofactor: 1\n", "cofactor:\nhash: SHA-256\nsignature: ECDSA\n"),
        ("model", "\uff4d\uff4f\uff44\uff45\uff4c"),
        pytest.param(TOY, f"```yaml\n{TOY}```\n", id="fenced"),
        ("weierstrass", "Short Weierstrass"),
        ("a: 77", "A:\u00a0\u201c\u2212180\u201d"),
        ("b: 17", "b: >\n  00:\n  11"),
        (GENERATOR, "Gx: 3\nG_y: 180\n"),
        (GENERATOR, "G: (3, 180)\n"),
        (GENERATOR, "generator: [3, 0xB4]\n"),
        (GENERATOR, "generator: {X: 3, Y: -77}\n"),
        (GENERATOR, "generator: 04 0003 00B4\n"),
        (GENERATOR, "generator: 02:00:03\n"),
    ],
)
def test_other_ways_to_write_the_same_spec(old, new):
    assert old in TOY
    assert load_text(TOY.replace(old, new)) == load_text(TOY)


def test_an_empty_spec_is_called_empty():
    with pytest.raises(UsageError, match="is empty"):
        load_text("# to do\n")


def test_the_example_in_the_docs_is_secp256k1():
    page = (Path(__file__).parents[3] / "docs" / "specs.md").read_text(encoding="utf-8")
    example = load_text(page.split("```yaml")[1].partition("```")[0])
    assert example.curve == replace(load_shipped("secp256k1").curve, oid=None)


def test_a_montgomery_generator_needs_no_y():
    assert load_text(TOYS["toy_mont"].replace("  y: 850\n", "")) == toy_spec("toy_mont")


def test_eddsa_on_a_plain_edwards_curve():
    spec, seed = load_text(shipped_text("curve1174") + "signature: eddsa\n"), bytes(32)
    public = eddsa.public_key(spec, seed)
    assert spec.curve.hash == "sha512"
    eddsa.verify(spec, eddsa.sign(spec, seed + public, b"m"), public, b"m")


@pytest.mark.parametrize(
    ("text", "old", "new", "blamed", "words"),
    [
        (TOY, "toy_wa", "../x", "name", "not an identifier"),
        (TOY, "toy_wa", "25519", "name", "not an identifier"),
        (TOY, "257", "259", "prime", "composite"),
        (TOY, "239", "237", "order", "composite"),
        (TOY, "239", "2^900", "order", "more than a curve"),
        (TOY, "239", "241", "generator", "given order"),
        (TOY, "180", "181", "generator", "not on the curve"),
        (TOY, "a: 77\nb: 17", "a: -3\nb: 2", "model", "singular"),
        (TOY, "cofactor: 1", "cofactor: 2", "cofactor", "write cofactor: 1"),
        (TOY, "cofactor", "cofacter", "cofacter", "did you mean 'cofactor'"),
        (TOY, "b: 17", "b: 17\np: 257", "p", "repeats line 2"),
        (TOY, "b: 17", "b: 17\nd: 2", "d", "keys are a and b"),
        (TOY, "b: 17\n", "", "name", "has no b"),
        (TOY, "b: 17", "b:", "b", "no value"),
        (TOY, "b: 17", "b: [17]", "b", "single value"),
        (TOY, "b: 17", "b: 9^9^9^9", "b", "too large"),
        (TOY, "model: weierstrass\n", "", "a", "add `model:`"),
        (TOY, "weierstrass", "weierstras", "model", "did you mean"),
        (TOY, "  ", "", "x", "indent it"),
        (TOY, GENERATOR, GENERATOR + "Gx: 3\n", "Gx", "once"),
        (TOY, GENERATOR, "generator: 04:00:03\n", "generator", "not a point"),
        (TOY, GENERATOR, "Gx: 3\nGy: 4\n", "Gx", "not on the curve"),
        (TOY + "oid: 1.40.3\n", "", "", "oid", "object identifier"),
        (TOY + "hash: sha265\n", "", "", "hash", "did you mean 'sha256'"),
        (TOY + "c: 1\n", "", "", "c", "keys are a and b"),
        (TOYS["toy_ed"] + "c: 2\n", "", "", "c", "multiply d by c\\^4"),
        (TOYS["toy_mont"] + "b: 4\n", "", "", "b", "only with b = 1"),
        (TOY + "hash: md5\n", "", "", "hash", "sha256"),
        (TOY + "signature: eddsa\n", "", "", "signature", "needs model"),
        (TOY + "signature: sm2\nhash: sha256\n", "", "", "hash", "sm3"),
        (TOY + "extension: i^2 + 1\n", "", "", "extension", "-1 is a square"),
        (TOY + "extension: i^2 + 5\n", "", "", "extension", "not supported"),
        (TOYS["toy_ed"] + "signature: eddsa\n", "", "", "signature", "249 to 255 bits"),
        (TOYS["toy_ed"], "x: 6\n  y: 48", "x: 0\n  y: 1", "generator", "given order"),
        (TOYS["toy_tedm1"], "cofactor: 8", "cofactor: 7", "cofactor", "not the number of points"),
        (shipped_text("curve25519"), "y: 4/5", "y: -4/5", "  generator", "another generator"),
        (shipped_text("curve25519"), "signature: eddsa", "signature: none", "edwards", "belongs only"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_line_the_cause_and_a_fix(text, old, new, blamed, words):
    text = text.replace(old, new)
    with pytest.raises(UsageError, match=words) as caught:
        load_text(text, "mine.yaml")
    assert caught.value.file == "mine.yaml" and caught.value.fix
    assert text.split("\n")[caught.value.line - 1].startswith(f"{blamed}:")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("p: 251, model: weierstrass, a: 1, b: 48, n: 251, h: 1, G: [2, 178]", "anomalous"),
        ("p: 283, model: weierstrass, a: 1, b: 0, n: 71, h: 4, G: [10, 132]", "embedding degree, 2"),
        ("p: 1021, model: montgomery, a: 8, n: 83, h: 12, G: [9, 190]", "clamping does not clear"),
        ("p: 1021, model: montgomery, a: 22, n: 131, h: 8, G: [12, 944]", "weak twist"),
    ],
)
def test_weak_curves_get_a_warning(body, words):
    found = warnings(load_text(f"{{name: weak, {body}}}"))
    assert any(words in warning for warning in found)
    assert any("is small" in warning for warning in found)
