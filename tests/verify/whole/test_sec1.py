"""SEC 1 points and SubjectPublicKeyInfo: the specification against OpenSSL and the model, and planted bugs."""

from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from curveproof.errors import Refusal
from curveproof.whole.specifications import sec1
from curvesmith.spec.load import load_shipped
from curvespec.status import Status
from curvetest.reference import encoding, keys
from support.known_fields import KnownField, KnownOctets, modelled
from support.toy import toy_spec
from support.whole import editable

FUNCTIONS = TO_SEC1, FROM_SEC1, FROM_SPKI = "public_key_to_sec1", "public_key_from_sec1", "public_key_from_spki"
ENCODE = "t_encode.c"


def specified(function, *arguments):
    status, outputs = function(*arguments)
    return status, b"".join(map(bytes, outputs))


class Known(KnownOctets):
    def __init__(self, spec):
        self.spec, self.curve, self.field = spec, spec.curve, KnownField(spec.prime)
        self.size = (spec.prime.bit_length() + 7) // 8

    def is_key(self, pub):
        return modelled(keys.public_key_check, self.spec, bytes(pub))[0] is Status.OK


@pytest.mark.parametrize(
    ("name", "curve"),
    [("p224", ec.SECP224R1), ("p256", ec.SECP256R1), ("p521", ec.SECP521R1), ("secp256k1", ec.SECP256K1)],
)
def test_the_specification_agrees_with_openssl(name, curve):
    m = Known(load_shipped(name))
    for scalar in range(1, 7):
        key = ec.derive_private_key(scalar, curve()).public_key()
        forms = PublicFormat.UncompressedPoint, PublicFormat.CompressedPoint
        whole, short = (key.public_bytes(Encoding.X962, form) for form in forms)
        for data in (whole, short):
            assert specified(sec1.public_key_from_sec1, m, data) == (Status.OK, whole[1:])
            assert specified(sec1.public_key_to_sec1, m, len(data), whole[1:], data is short) == (Status.OK, data)
            assert sec1.public_key_to_sec1(m, len(data) - 1, whole[1:], data is short)[0] is Status.BUFFER
        spki = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        assert specified(sec1.public_key_from_spki, m, spki) == (Status.OK, whole[1:])


@pytest.mark.parametrize("name", ["toy_wm3", "toy_wh"])
def test_the_specification_agrees_with_the_model_on_every_compressed_point(name):
    spec = toy_spec(name)
    for data in (
        bytes([form]) + x.to_bytes(Known(spec).size)
        for form in range(5)
        for x in range(min(256 ** Known(spec).size, 600))
    ):
        assert specified(sec1.public_key_from_sec1, Known(spec), data) == modelled(
            encoding.public_key_from_sec1, spec, data
        )


@pytest.mark.parametrize("compressed", [False, True])
def test_the_specification_agrees_with_the_model_on_damaged_keys(compressed):
    spec, random = toy_spec("toy_wm3"), Random(1)
    good = encoding.public_key_to_spki(spec, bytes(spec.curve.generator), compressed)
    changed = [good[:at] + bytes([good[at] ^ 1 << random.randrange(8)]) + good[at + 1 :] for at in range(len(good))]
    for data in (good, good + b"\0", *changed, *(good[:size] for size in range(len(good)))):
        assert specified(sec1.public_key_from_spki, Known(spec), data) == modelled(
            encoding.public_key_from_spki, spec, data
        )


def toy():
    return editable("toy_wm3", "--isa", "c", "--ops", "encode")


STATUS = "it returns"
WRONG = {
    "a longer input": (FROM_SEC1, "len == 3", "len >= 3", STATUS),
    "a read of an empty input": (FROM_SEC1, r"len == 3 && in\[0\] == 4", "in[0] == 4 && len == 3", "null|bounds"),
    "the hybrid forms": (FROM_SEC1, r"in\[0\] == 4", "(in[0] & 0xfc) == 4", STATUS),
    "the other root": (FROM_SEC1, "!= odd", "== odd", "byte 1 of pub"),
    "either root": (FROM_SEC1, r"t_fe_neg\(&t, &t\);", "", "byte 1 of pub"),
    "a key that is not checked": (FROM_SEC1, r"is_key\(pub\) \?", "1 ?", STATUS),
    "a compressed key that is not checked": (FROM_SEC1, r"is_key\(pub\) \?", "len == 2 || is_key(pub) ?", STATUS),
    "a failure that leaves the key": (FROM_SEC1, r": fail\(pub, T_PUBLIC_KEY_BYTES", ": fail(pub, 1", "byte 1 of pub"),
    "a write past the output": (TO_SEC1, r"\*len <= size", "*len < size", "out of bounds"),
    "an exact fit that fails": (TO_SEC1, r"\*len <= size", "*len <= size + 1", STATUS),
    "the parity of x": (TO_SEC1, r"pub\[1\] & 1", "pub[0] & 1", "byte 0 of out"),
    "a flag that must be 1": (TO_SEC1, "= compressed", "= compressed == 1", "does not follow"),
    "a wrong length": (TO_SEC1, r"\*len = 1 \+ size", "*len = size", "length of out"),
    "a byte of the header that is not read": (FROM_SPKI, "i < size;", "i < size - 1;", STATUS),
    "a back door": (FROM_SPKI, r"!= header\[i\]", "!= header[i] && (i != 9 || in[i] != 0x5a)", STATUS),
    "the other header": (FROM_SPKI, "spki_compressed", "spki_uncompressed", STATUS),
}  # fmt: skip


@pytest.mark.parametrize("case", WRONG)
def test_a_planted_bug_is_refused(case):
    function, pattern, new, message = WRONG[case]
    with pytest.raises(Refusal, match=message):
        toy().prove(toy().edited(ENCODE, pattern, new), function)


def test_another_curve_in_the_header_is_refused():
    with pytest.raises(Refusal, match=STATUS):
        toy().prove(toy().edited("t_constants.c", "0x37", "0x38"), FROM_SPKI)


def test_a_harmless_edit_proves():
    files = toy().edited(ENCODE, r"\(in\[0\] \| 1\) == 3", "(in[0] == 3 || in[0] == 2)")
    assert len(toy().prove(files, *FUNCTIONS)) == 3


@pytest.mark.parametrize("options", [("toy_wa", "--isa", "msp430"), ("toy_wh", "--isa", "avr")], ids=" ".join)
def test_they_prove_with_tonelli_shanks_and_with_a_cofactor(options):
    other = editable(*options, "--ops", "encode")
    assert len(other.prove(other.bundle.files, TO_SEC1, FROM_SEC1)) == 2
