"""The specification of DER agrees with OpenSSL, and planted bugs in the C are refused."""

from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature

from curveproof.errors import Refusal
from curveproof.whole.specifications import der
from curvespec.status import Status
from support.known_fields import KnownOctets
from support.whole import editable

TOY = ("toy_wlong", "--isa", "c", "--ops", "encode")


class Known(KnownOctets):
    def __init__(self, size):
        self.size = size

    def last(self, data, count):
        return data[-count:]

    def byte(self, number, place):
        return number >> 8 * place & 255

    read_integer, content_size = der.read_integer, der.content_size


def by_openssl(data, size):
    try:
        return Status.OK, [list(b"".join(half.to_bytes(size) for half in decode_dss_signature(data)))]
    except (ValueError, OverflowError):
        return Status.ENCODING, []


@pytest.mark.parametrize("size", [1, 32, 66, 128])
def test_the_specification_agrees_with_openssl(size):
    m, random = Known(size), Random(size)
    for _ in range(200):
        r, s = (random.getrandbits(random.choice([8 * size, random.randrange(8 * size + 1)])) for _ in "rs")
        sig, encoding = r.to_bytes(size) + s.to_bytes(size), encode_dss_signature(r, s)
        assert der.signature_to_der(m, len(encoding), sig) == (Status.OK, [list(encoding)])
        assert der.signature_to_der(m, len(encoding) - 1, sig) == (Status.BUFFER, [])
        at, byte = random.randrange(min(len(encoding), 9)), random.choice([0, 1, 2, 0x7F, 0x80, 0x81, 0x82, 0xFF])
        changed = encoding[:at] + bytes([byte]) + encoding[at + random.randrange(2) :]
        for data in (encoding, changed, encoding[:-1], encoding + b"\0", encode_dss_signature(r + 256**size, s)):
            assert der.signature_from_der(m, data) == by_openssl(data, size)


@pytest.mark.parametrize(
    ("function", "pattern", "new"),
    [
        ("from", r" && rest.left == 0", ""),
        ("from", r"size == rest.left && ", ""),
        ("from", r" \|\| digits\[0\] >= 0x80", ""),
        ("from", r"\*\+\+digits < 0x80", "*++digits < 0x7f"),
        ("from", r"in->left < 3", "in->left < 1"),
        ("from", r"size <= in->left \? size : 0", "size"),
        ("from", r"if \(size > (\d+)\) \{\n        return 0", r"if (size > \1 + 1) {\n        return 0"),
        ("from", r"return fail\(sig, \w+,", "return fail(sig, 1,"),
        ("to", r"\*len < whole", "*len < size"),
        ("to", r"\*len = whole", "*len = size"),
        ("to", r"\*number >> 7", "*number >> 6"),
        ("to", r"size > 1 && \*number", "size > 2 && *number"),
        ("to", r"\*out\+\+ = 0;", "*out++ = 1;"),
        ("to", r"sig, r_size", "sig, s_size"),
        ("to", r"out = write_integer\(out, sig,", "(void)write_integer(out, sig,"),
    ],
)
def test_a_planted_bug_is_refused(function, pattern, new):
    toy, name = editable(*TOY), f"signature_{function}_der"
    assert toy.prove(toy.bundle.files, name)
    with pytest.raises(Refusal, match=name):
        toy.prove(toy.edited("t_encode.c", pattern, new), name)
