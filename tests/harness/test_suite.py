"""`gen test` passes generated bundles, and fails each kind of bug planted in one."""

from dataclasses import replace

import pytest

from curveproof.folder import read_bundle
from curvespec.api import public_functions
from curvetest.calls import Out
from curvetest.subject import Subject
from curvetest.suite import check_bundle
from support.bundles import unproved
from support.toy import TOYS, toy_file

P192 = ("--curve", "p192", "--cpu", "atmega128")
ECDH = "int t_ecdh(uint8_t *out, const uint8_t *key, const uint8_t *peer)"
CALL_ECDH = "int status = real_ecdh(out, key, peer);"
SIGN = "int t_ecdsa_sign(uint8_t *out, const uint8_t *key, const uint8_t *hash, size_t size, const uint8_t *extra)"
VERIFY = "int t_ecdsa_verify(const uint8_t *sig, const uint8_t *key, const uint8_t *hash, size_t size)"


def generated(*arguments):
    return read_bundle(unproved(*arguments, "--prefix", "t"))


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return generated("--spec", toy_file("toy_wm3", tmp_path_factory.mktemp("toy")), "--isa", "avr", "--hook", "feed")


def planted(bundle, name, head, body):
    """The bundle with t_`name` renamed to real_`name`, and a new t_`name` in C."""
    rename = f"#define t_{name} real_{name}\n"
    files = {file: text if file.endswith(".h") else rename + text for file, text in bundle.files.items()}
    files["planted.c"] = f'{rename}#include "t_internal.h"\n#undef t_{name}\n{head} {{ {body} }}\n'
    return replace(bundle, files=files)


def verdict_of(bundle, check, effort=0):
    (verdict,) = check_bundle(bundle, effort=effort, only=[check]).checks
    return verdict


def test_every_public_function_is_checked(toy):
    report = check_bundle(toy, effort=0)
    passed = {f"t_{name}" for check in report.checks if check.status == "passed" for name in check.name.split(", ")}
    assert report.passed, report.text()
    assert passed >= {*public_functions(toy), "t_constant time", "t_clean stack", "t_hook", "t_interrupts"}
    assert report.as_json()["passed"] is True


@pytest.mark.parametrize(
    ("name", "head", "body", "complaint"),
    [
        ("ecdh", ECDH, f"{CALL_ECDH} out[0] ^= !status; return status;", "gave"),
        ("ecdh", ECDH, f"{CALL_ECDH} out[0] |= !!status; return status;", "wanted 00"),
        ("ecdh", ECDH, f"{CALL_ECDH} return status ? T_ERR_POINT : 0;", "wanted PUBLIC_KEY"),
        ("ecdh", ECDH, f"{CALL_ECDH} out[T_SECRET_BYTES] = 0; return status;", "of buffer 1, which has"),
        ("ecdsa_sign", SIGN, "return real_ecdsa_sign(out, key, hash, size, 0);", "gave"),
        ("ecdsa_verify", VERIFY, "return real_ecdsa_verify(sig, key, hash, size) == -3 ? -3 : 0;", "wanted SIGNATURE"),
        (
            "fe_sub",
            "void t_fe_sub(t_fe *r, const t_fe *a, const t_fe *b)",
            "t_fe_neg(r, b); t_fe_add(r, r, a);",  # wrong only when r is a
            "gave",
        ),
    ],
    ids=["result", "zeroing", "status", "overrun", "entropy", "forgery", "aliasing"],
)
def test_a_planted_bug_fails_its_check(toy, name, head, body, complaint):
    verdict = verdict_of(planted(toy, name, head, body), name)
    assert verdict.status == "failed"
    assert complaint in verdict.detail


def test_the_users_flags_may_name_the_part(toy):
    report = check_bundle(toy, cflags=["-mmcu=atmega328p", "-Wall", "-Wextra", "-Werror", "-O0"], only=["ecdh"])
    assert report.passed
    assert "simavr's atmega328p" in report.platform


def test_a_hook_that_is_never_called_fails(toy):
    assert "t_ecdh never calls feed" in verdict_of(planted(toy, "ecdh", ECDH, "return 0;"), "hook").detail


def test_the_hook_is_checked_in_every_scalar_multiplication():
    """Those are keypair, public_key, both forms of ECDH, and EdDSA's key pair, signing and two ways to verify."""
    options = ("--curve", "curve25519", "--isa", "c", "--ops", "ecdh,sign,verify", "--opt", "size", "--hook", "feed")
    assert verdict_of(generated(*options), "hook").detail.endswith("in each of 8 functions")


@pytest.mark.parametrize("cpu", ["atmega128", "host"])
@pytest.mark.parametrize("byte", ["extra ? extra[0] : 0", "hash[0]"])
def test_a_branch_on_the_digest_or_the_extra_entropy_is_caught(byte, cpu, tmp_path):
    target = ("--isa", "c") if cpu == "host" else ("--cpu", cpu)
    bundle = generated("--spec", toy_file("toy_wm3", tmp_path), *target, "--ops", "sign", "--opt", "size")
    body = f"volatile uint8_t left = {byte}; while (left) left--; return real_ecdsa_sign(out, key, hash, size, extra);"
    verdict = verdict_of(planted(bundle, "ecdsa_sign", SIGN, body), "constant time")
    assert verdict.status == "failed" and verdict.detail.startswith("t_ecdsa_sign: a branch")


@pytest.mark.parametrize(("when", "secret"), [("!status", "out"), ("status", "key")])
def test_a_secret_left_on_the_stack_is_caught(when, secret):
    copy = f"volatile uint8_t copy[8]; for (int i = 0; i < 8; i++) copy[i] = {when} ? (uint8_t)~{secret}[i] : 0;"
    bundle = planted(generated(*P192, "--ops", "ecdh"), "ecdh", ECDH, f"{CALL_ECDH} {copy} return status;")
    verdict = verdict_of(bundle, "clean stack")
    assert verdict.status == "failed"
    assert verdict.detail.startswith("t_ecdh: leaves 8 bytes")


def test_disagreement_with_openssl_is_caught():
    bundle = generated(*P192, "--ops", "ecdh")
    assert verdict_of(bundle, "OpenSSL").detail == "public_key, ecdh"
    assert verdict_of(planted(bundle, "ecdh", ECDH, f"{CALL_ECDH} *out ^= 1; return 0;"), "OpenSSL").status == "failed"


@pytest.mark.long
def test_without_the_users_hash_signing_is_not_run(tmp_path):
    spec = toy_file("toy_wm3", tmp_path)
    bundle = generated("--spec", spec, "--isa", "avr", "--ops", "sign,verify", "--external-hash", "mine.h")
    statuses = {check.name: check.status for check in check_bundle(bundle, effort=0).checks}
    assert (statuses["ecdsa_sign"], statuses["ecdsa_verify"]) == ("not run", "passed")
    with Subject(bundle) as subject:  # so that `gen bench` measures all of signing, and not an early error
        assert subject.call("ecdsa_sign", Out(2), b"\7", b"hash", 4, None).value == 0


@pytest.mark.long
@pytest.mark.parametrize("name", TOYS)
def test_toy_curves_pass(tmp_path, name):
    report = check_bundle(generated("--spec", toy_file(name, tmp_path), "--isa", "avr"))
    assert report.passed, report.text()


@pytest.fixture(scope="module")
def toy_for_protocols(tmp_path_factory):
    spec = toy_file("toy_wa", tmp_path_factory.mktemp("toy"))
    return generated("--spec", spec, "--isa", "armv7em", "--ops", "scalar,group,kdf,recover,ecdh,encode")


def test_every_function_for_protocols_is_checked_and_audited(toy_for_protocols):
    report = check_bundle(toy_for_protocols, effort=0)
    passed = {f"t_{name}" for check in report.checks if check.status == "passed" for name in check.name.split(", ")}
    assert report.passed, report.text()
    assert passed >= {*public_functions(toy_for_protocols), "t_constant time", "t_clean stack", "t_audit"}


@pytest.mark.parametrize(
    ("check", "file", "right", "wrong"),
    [
        ("wipe", "t_wipe.c", "if (len)", "if (len > 1 && len--)"),
        ("scalar_sub", "t_scalar.c", "t_sc_sub(&x, &x, &y)", "t_sc_sub(&x, &y, &x)"),
        ("scalar_random", "t_scalar.c", "(&x, r, 1)", "(&x, r, 0)"),
        ("point_add", "t_point.c", "t_add_complete_affine", "t_law_add_jacobian_affine"),
        ("point_mul2", "t_curve.c", "&other, was_identity", "&other, 0"),
        ("hmac_init, hmac_update, hmac_final, hmac_verify", "t_kdf.c", "mac, sizeof ours", "mac, 31"),
        ("hkdf", "t_kdf.c", "out_len > 8160", "out_len > 8192"),
        ("ecdsa_recover", "t_ecdsa.c", "id > 3", "(id &= 1) > 3"),
        ("ecdsa_sign_recoverable", "t_ecdsa.c", "which ^= t_lower_s", "(void)t_lower_s"),
    ],
)
def test_a_bug_in_a_function_for_protocols_fails_its_check(toy_for_protocols, check, file, right, wrong):
    files = toy_for_protocols.files
    assert right in files[file]
    edited = replace(toy_for_protocols, files={**files, file: files[file].replace(right, wrong)})
    assert verdict_of(edited, check, effort=1).status == "failed"
