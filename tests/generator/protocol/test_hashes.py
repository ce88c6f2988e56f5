"""The generated hashes against hashlib, on every kind of core."""

import hashlib
import random
import re

import pytest

from curvesmith.protocol.hashes import named_hash
from curvesmith.protocol.rounds.steps import routines
from curvesmith.targets.avr.rounds import AvrWordWriter
from curvesmith.targets.msp430.rounds import Msp430WordWriter
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from support.protocols import STRICT, api, sources

CURVES = {"sha256": "p256", "sha384": "p384", "sha512": "curve25519", "sm3": "sm2"}
CONTEXT_BYTES = 208
LONG = pytest.mark.long
CPUS = [
    "host",
    "atmega128",
    "msp430f1611",
    pytest.param("cortex-m4", marks=LONG),
    pytest.param("atmega2560", marks=LONG),
]


def hasher(name, cpu):
    """On narrow cores the small bundle, which is quicker to generate. Its length counter is not --opt speed's."""
    return api(CURVES[name], "hash", "--opt", "speed" if cpu in ("host", "cortex-m4") else "size", cpu=cpu)


def digest(t, size, pieces):
    context = t.call("hash_init", ByteArray(b"\xa5" * CONTEXT_BYTES)).out
    for piece in pieces:
        context = t.call("hash_update", ByteArray(context), ByteArray(piece, skew=1), len(piece)).out
    return t.call("hash_final", ByteArray(context), Out(size, skew=1)).buffers


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("name", ["sha256", pytest.param("sha384", marks=LONG), "sha512", "sm3"])
def test_every_padding_boundary_in_any_pieces(name, cpu):
    function, rng = named_hash(name), random.Random(1)
    t, block = hasher(name, cpu), function.block_bytes
    for length in 0, 3, block * 7 // 8 - 1, block * 7 // 8, block - 1, block, 2 * block + 5:
        message = bytes(rng.choice((0, 0xFF, rng.randrange(256))) for _ in range(length))
        cut = rng.randint(0, length)
        context, result = digest(t, function.digest_bytes, (message[:cut], b"", message[cut:]))
        assert result == hashlib.new(name, message).digest()
        assert not any(context[: 24 * function.word_bytes])


@LONG
@pytest.mark.parametrize("name", ["sha256", "sha512", "sm3"])
def test_the_small_code_agrees(name):
    t, message = api(CURVES[name], "hash", "--opt", "size"), random.Random(4).randbytes(300)
    assert digest(t, named_hash(name).digest_bytes, [message])[1] == hashlib.new(name, message).digest()


@pytest.mark.parametrize("opt", ["size", "speed"])
def test_lengths_count_past_a_16_bit_size_t(opt):
    t, piece = api("p256", "hash", "--opt", opt, cpu="atmega128"), random.Random(2).randbytes(1000)
    assert digest(t, 32, [piece] * 67)[1] == hashlib.sha256(piece * 67).digest()


@pytest.mark.parametrize("writer", [AvrWordWriter, Msp430WordWriter])
@pytest.mark.parametrize("name", CURVES)
def test_assembly_rounds_branch_only_on_their_counter(name, writer):
    arithmetic = set(
        "push pop mov movw ldd std add adc addc and andi eor xor lsl lsr rol ror rla rlc rrc bst bld bit clrc "  # noqa: SIM905
        "adiw sbiw subi sbci".split()
    )
    for routine in routines(writer, named_hash(name)):
        text = "; ".join(routine.lines)
        body, counter = re.fullmatch(
            r".*; 1:; (.*); dec (r\d+); (?:jne 1b|breq 2f; rjmp 1b; 2:)(?:; pop r\d+)*; ret", text
        ).groups()
        assert {line.split()[0] for line in routine.lines if f"; {line};" in f"; {body};"} <= {"/*", *arithmetic}
        assert not re.search(rf"\b{counter}\b", body)


@pytest.mark.parametrize("cpu", ["atmega128", "msp430f1611"])
def test_time_does_not_depend_on_the_message(cpu):
    with build(sources("curve25519", "hash", "--opt", "size", cpu=cpu), cpu, cflags=STRICT) as machine:
        context = machine.call("t_hash_init", Out(CONTEXT_BYTES)).out
        messages = bytes(128), b"\xff" * 128, random.Random(3).randbytes(128)
        (cycles,) = {machine.call("t_hash_update", ByteArray(context), message, 128).cycles for message in messages}
        assert cycles


def test_verifying_ecdsa_needs_no_hash():
    folder = sources("p256", "verify,encode,selftest")
    assert not any(re.search("t_hash_(init|ctx)", path.read_text()) for path in folder.glob("*.[ch]"))
