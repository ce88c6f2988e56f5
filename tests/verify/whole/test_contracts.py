"""A name alone gives a function no contract, and a proof checks all that its statement says."""

from dataclasses import replace

import pytest

from curveproof.prove.contracts import contract_for
from curveproof.whole.check import SUBJECTS, context_of
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.kernels import meaning
from curveproof.whole.kernels.calls import KernelCall
from curvespec.kernels import KernelId
from support.whole import editable


@pytest.fixture(scope="module")
def keys():
    return editable("toy_wm3", "--isa", "c", "--ops", "ecdh")


def test_every_lemma_has_an_outline():
    assert all(":" in lemma.outline for subject in SUBJECTS for lemma in subject.lemmas.values())


@pytest.mark.parametrize(
    ("helper", "call"),
    [
        ("void image(void) {}", "image()"),
        ("void decode(void) {}", "decode()"),
        ("void pad_key(void) {}", "pad_key()"),
        ("void hash_to_scalar(void) {}", "hash_to_scalar()"),
        ("void nonce(void) {}", "nonce()"),
        ("void halve(unsigned a, unsigned b) { (void)a; (void)b; }", "halve(1, 2)"),
        ("int image(const uint8_t *a) { (void)a; return 0; }", "if (image(priv)) { return 5; }"),
    ],
)
def test_a_helper_that_has_only_the_name_of_a_lemma_is_run(keys, helper, call):
    files = keys.edited("t_keys.c", r"return t_scalar_load\(k, priv\) \? T_OK", rf"{call};\n\g<0>")
    include = '#include "t_internal.h"\n'
    files["t_keys.c"] = files["t_keys.c"].replace(include, f"{include}static {helper}\n")
    assert keys.prove(files, "private_key_check")


@pytest.mark.parametrize("name", ["add", "sub", "neg", "half", "scale_5", "a_minus_2b", "half_of_3a", "mul"])
def test_a_kernel_has_a_meaning_only_under_its_own_statement(keys, name):
    call = KernelCall(context_of(keys.bundle, keys.kernels, keys.proofs), "t_fe_mul")
    call.kernel = KernelId.parse(f"fe_{name}")
    call.contract = contract_for(call.kernel, keys.bundle, {})
    assert meaning(call)
    call.contract = replace(call.contract, statement="r = a - 7*b in the field")
    assert meaning(call) is None


def test_hmac_must_zero_its_copy_of_an_external_digest():
    kdf = editable("toy_wm3", "--isa", "c", "--ops", "kdf", "--external-hash", "my_hash.h")
    (proof,) = kdf.prove(kdf.bundle.files, "hmac_final")
    assert "zeroed, except any in the external hash's own context" in proof.statement
    files = kdf.edited("t_kdf.c", r"t_wipe\(ctx->hash\.last.*", "")
    for function in ("hmac_final", "hmac_verify"):
        with pytest.raises(Unproved, match="last digest is zeroed"):
            kdf.prove(files, function)
