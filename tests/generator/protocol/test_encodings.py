"""SEC 1, SPKI and DER: OpenSSL's bytes, and seeded mutations of them under AddressSanitizer."""

import random
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from curvespec.status import Status
from curvetest.calls import ByteArray, Out
from curvetest.checks.inputs import flip
from curvetest.reference import encoding
from curvetest.reference.groups import group_of
from support.protocols import api

# P-224 has p = 1 mod 4, and P-521 needs DER's long lengths.
CURVES = {"p256": ec.SECP256R1, "p521": ec.SECP521R1, "p224": ec.SECP224R1}
NAMES = ["p256", "p521", pytest.param("p224", marks=pytest.mark.long)]


def encoder(name):
    return api(name, "encode", "--opt", "size", sanitize=True)


def read(t, function, data):
    group = group_of(t.spec)
    size = 2 * (group.scalar_bytes if function == "signature_from_der" else group.field.bytes)
    return t.output(function, size, data, len(data))


def write(t, function, room, *arguments):
    result = t.call(function, Out(room), ByteArray(room.to_bytes(8, sys.byteorder)), *arguments)
    length = int.from_bytes(result.buffers[1], sys.byteorder)
    if result.value == Status.OK:
        return result.out[:length]
    assert (result.out, length) == (bytes(room), 0)
    return Status(result.value)


def integer(rng, size):
    """Of any length, and often with a top byte that changes its DER form."""
    length = rng.choice((1, size - 1, size, size, rng.randint(1, size)))
    return int.from_bytes(bytes([rng.choice((0, 1, 0x7F, 0x80, 0xFF))]) + rng.randbytes(length - 1))


def mutate(rng, data):
    """Changes are aimed at the start, where the framing is, and at DER's special bytes."""
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 3))):
        at = rng.randint(0, min(len(data), rng.choice((5, 30, len(data)))))
        byte = bytes([rng.choice((0, 1, 2, 3, 4, 6, 0x30, 0x7F, 0x80, 0x81, 0x82, 0xFF, rng.randrange(256)))])
        removed, inserted = rng.choice(((1, byte), (0, byte), (1, b""), (len(data), b"")))
        data[at : at + removed] = inserted
    if len(data) > 3 and data[0] == 0x30 and rng.random() < 0.5:  # mend the outer length, to get further in
        header = 3 if data[1] == 0x81 else 2
        data[header - 1] = (len(data) - header) % 256
    return bytes(data)


@pytest.mark.parametrize("name", NAMES)
def test_keys_as_openssl_writes_them(name):
    t = encoder(name)
    for d in range(1, 7):
        key = ec.derive_private_key(d, CURVES[name]()).public_key()
        full = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        public = full[1:]
        for compressed, data in enumerate((full, key.public_bytes(Encoding.X962, PublicFormat.CompressedPoint))):
            assert read(t, "public_key_from_sec1", data) == public
            assert write(t, "public_key_to_sec1", len(data), public, compressed) == data
            assert write(t, "public_key_to_sec1", len(data) - 1, public, compressed) == Status.BUFFER
        assert (
            read(t, "public_key_from_spki", key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)) == public
        )
        assert write(t, "public_key_to_sec1", 200, flip(public, 0), 0) == Status.PUBLIC_KEY


@pytest.mark.parametrize("name", NAMES)
def test_signatures_as_openssl_writes_them(name):
    t, rng = encoder(name), random.Random(1)
    size = group_of(t.spec).scalar_bytes
    for _ in range(150):
        r, s = integer(rng, size), integer(rng, size)
        raw, der = r.to_bytes(size) + s.to_bytes(size), encode_dss_signature(r, s)
        assert read(t, "signature_from_der", der) == raw
        assert write(t, "signature_to_der", len(der), raw) == der
        assert write(t, "signature_to_der", len(der) - 1, raw) == Status.BUFFER


@pytest.mark.parametrize(
    "der",
    [
        "",
        "3000",
        "3003020101",  # no s
        "300602010102010100",  # a byte after the end
        "300702010102010100",  # a byte after s
        "308106020101020101",  # a long length that could be short
        "30800201010201010000",  # an indefinite length
        "300702810101020101",
        "300702020001020101",  # a needless zero
        "3006020181020101",  # negative
        "30050200020101",  # an empty integer
        "3006020101020201",  # s passes the end
    ],
)
@pytest.mark.parametrize("name", ["p256", "p521"])
def test_only_strict_der(name, der):
    assert read(encoder(name), "signature_from_der", bytes.fromhex(der)) == Status.ENCODING


@pytest.mark.parametrize("function", ["public_key_from_sec1", "public_key_from_spki", "signature_from_der"])
@pytest.mark.parametrize("name", NAMES)
def test_mutated_input_is_judged_as_the_model_does(name, function):
    t, rng = encoder(name), random.Random(2)
    group, errors = group_of(t.spec), set()
    public = group.encode(group.generator)
    for _ in range(400):
        if function == "signature_from_der":
            valid = encode_dss_signature(*(integer(rng, group.scalar_bytes + 1) for _ in "rs"))
        else:
            valid = getattr(encoding, function.replace("from", "to"))(t.spec, public, rng.random() < 0.5)
        data = mutate(rng, valid)
        expected = t.model(getattr(encoding, function), data)
        assert read(t, function, data) == expected, data.hex()
        errors.add(expected if isinstance(expected, Status) else Status.OK)
    assert errors >= {Status.OK, Status.ENCODING}


def test_every_compressed_key_of_a_curve_with_a_cofactor():
    t = encoder("toy_wh")
    size = group_of(t.spec).field.bytes
    for form in 2, 3:
        for x in range(min(t.spec.prime + 3, 256**size)):
            data = bytes([form]) + x.to_bytes(size)
            assert read(t, "public_key_from_sec1", data) == t.model(encoding.public_key_from_sec1, data)
