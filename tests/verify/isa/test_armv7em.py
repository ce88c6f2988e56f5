"""The front end's meaning of each Thumb-2 opcode, and the generator's cost model, against Unicorn."""

import re
import struct
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curveproof.errors import Refusal
from curveproof.isa.thumb import semantics as arm
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from curvetest.tools import RunFailure
from support.assembly import buffer_after, loose_listing, without_grammar
from support.kernels import FIELD, field_fault, generate
from support.mutants import insert

HARD_FLOAT = ["-O2", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
SECOND = (
    "r2, r3",
    "r1, r1",
    "r2, #0",
    "r2, #1",
    "r2, #0xff000000",
    "r2, r3, lsl #1",
    "r2, r3, lsr #31",
    "r2, r3, asr #9",
)
UNKNOWN_CARRY = "; adds r5, r4, r4"
# Each case runs between a prologue that loads r1 to r4 and the carry from the buffer, and an epilogue that stores them
# back. The cases that branch run on known values only.
DATA = [
    *(f"{op}{s} r1, {rest}" for op in ["add", "adc", "sub", "sbc", "rsb"] for s in ("", "s") for rest in SECOND),
    *(f"{op} r1, {rest}" for op in ["and", "orr", "eor", "bic", "orn"] for rest in SECOND),
    *(f"{op} r1, r2" for op in ["add", "adds", "adcs", "subs", "sbcs", "ands", "orrs", "eors", "mov", "movs", "mvn"]),
    *(f"{op} r1, #200" for op in ["adds", "subs", "mov", "movs", "mvn"]),
    *(f"{op} r1, r2, #{k}" for op in ("lsl", "lsr", "asr") for k in (1, 13, 31)),
    *(f"{op} r1, r2, #5{UNKNOWN_CARRY}" for op in ("lsls", "lsrs", "asrs")),
    *(f"{op} r1, r2, r3, r4; {op} r3, r4, r3, r4" for op in ("umull", "umaal")),
    "sbcs r1, r1; adds r2, r3, #0xffffffff",
    "addw r1, r2, #4095; subw r3, r4, #259",
    "mul r1, r2, r3; muls r4, r2, r4",
    "mla r1, r2, r3, r4; mls r4, r2, r3, r4; sbfx r2, r3, #0, #1",
    "uadd8 r1, r2, r2; sel r3, r3, r4",
    "movw r1, #0x1234; movt r2, #0xfedc",
    "vmov s0, r1; vmov s15, r2; vmov r3, s15; vmov r4, s0",
    "movw r5, #:lower16:table; movt r5, #:upper16:table; ldr r1, [r5], #8; ldr r2, [r5, #-4]; ldr r3, [r5]",
    "movw r5, #:lower16:(table - . - 12); movt r5, #:upper16:(table - . - 8); add r5, pc; ldm r5, {r1, r2, r3}",
    "mov r5, r0; str r4, [r5], #4; stm r5!, {r1, r2}; subw r5, r5, #12; ldm r5!, {r2, r3, r4}",
    "add r5, r0, #4; stm r5, {r3, r4}; ldm r5, {r1, r5}; mov r3, r5; ldrd r4, r2, [r0, #4]",
    "strd r2, r1, [r0, #8]; ldr r3, [r0, #8]; ldr r4, [r0, #12]",
    "sub sp, #8; str r1, [sp, #4]; add r5, sp, #0; str r2, [r5]; pop {r3, r4}",
    "str r1, [sp, #-12]!; str r2, [sp, #8]; ldr r3, [sp, #8]; ldr r4, [sp], #12",
    "uadd8 r5, r2, r2; movs r5, #0; msr APSR_nzcvqg, r5; sel r1, r3, r4",
    "vmov s0, r1; vmov s15, r2; movs r5, #0; " + "push {r5}; " * 16 + ".inst.w 0xecbd0a10; vmov r3, s0; vmov r4, s15",
    "push {r1, r2, r3}; ldr r4, [sp, #8]; add sp, #4; pop {r1, r2}",
]
BRANCHES = [
    f"{setup}; {branch} 1f; mvn r4, r4; 1:"
    for setup in ("subs r1, #1", "sbcs r1, r2", "ands r1, r2", "muls r1, r2, r1", "movs r1, r2; add r1, r2, r3")
    for branch in ("bne", "b")
]
CASES = DATA + BRANCHES
TABLE = [0x12345678, 0x9ABCDEF0, 7]
# Of the version that may also have absolute addresses.
BUNDLE = replace(generate(["--cpu", "cortex-m4", "--prime", "251", "--fpu"], []).bundle, version="0.1.0")


def function(name, case):
    start = "push {r4, r5}; ldr r5, [r0, #16]; ldm r0, {r1, r2, r3, r4}; adds r5, r5, r5"
    end = "movs r5, #0; adc r5, r5, #0; stm r0, {r1, r2, r3, r4, r5}; pop {r4, r5}; bx lr"
    body = "\n".join(f"{start}; {case}; {end}".split("; "))
    head = f'.section .text.{name},"ax",%progbits\n.global {name}\n.type {name}, %function\n'
    return f"{head}{name}:\n{body}\n.size {name}, . - {name}\n"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder, text = tmp_path_factory.mktemp("opcodes"), "".join(function(f"case{i}", c) for i, c in enumerate(CASES))
    (folder / "cases.S").write_text(f".syntax unified\n.thumb\n{text}.balign 4\ntable: .long {str(TABLE)[1:-1]}\n")
    with build(folder, "cortex-m4", cflags=HARD_FLOAT, timed=False) as built:
        yield built


def statements(case):
    return loose_listing(function("f", case)).functions["f"]


def modelled(case, words, symbolic):
    return tuple(buffer_after(BUNDLE, statements(case), TABLE, words, symbolic))


edge_words = st.sampled_from([0, 1, 2**31 - 1, 2**31, 2**32 - 1]) | st.binary(min_size=4, max_size=4).map(
    int.from_bytes
)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(words=st.lists(edge_words, min_size=5, max_size=5))
def test_meaning(machine, case, words):
    simulated = struct.unpack(
        "<5I", machine.call(f"case{CASES.index(case)}", ByteArray(struct.pack("<5I", *words))).out
    )
    assert modelled(case, words, symbolic=False) == simulated
    assert case in BRANCHES or modelled(case, words, symbolic=True) == simulated


def test_every_known_opcode_has_a_case():
    tried = {s.mnemonic.removesuffix(".w") for case in CASES for s in statements(case).statements}
    in_test_opcodes = {"LOAD_WORD", "LOAD_ADDRESS", "JUMP", "uxth", "mvns", "beq"}
    assert tried | in_test_opcodes == set(arm._INSTRUCTIONS)


@pytest.mark.parametrize(
    ("options", "line", "cause"),
    [
        ([], "udiv  r1, r2, r3", "unknown instruction"),
        ([], "it    eq", "unknown instruction"),
        ([], "ldr   r1, =7", "unknown addressing"),
        ([], "ldr   r1, [sp, r2]", "public amount"),
        ([], "umaal r1, r1, r2, r3", "unpredictable"),
        ([], "ldm   sp, {r2, r1}", "rising order"),
        ([], "sel   r1, r2, r3", "has not set"),
        ([], "sbfx  r1, r2, #1, #1", "only for the lowest bit"),
        ([], "str   r1, [sp, #4]!", "from -255 to -1"),
        ([], "str   r1, [r0, #-4]!", "unknown addressing"),
        ([], "movs  r1, #0x80000000", "from 0 to 255"),
        ([], "mov   pc, r1", "not a register"),
        ([], "bx    r1", "does not return"),
        ([], "vmov  s0, r1", "only with --fpu"),
        (["--fpu"], "vmov  s16, r1", "only s0 to s15"),
        (["--reserve", "r9"], "mov   r1, r9", "reserved"),
    ],
)
def test_refused(options, line, cause):
    kernels = generate(["--cpu", "cortex-m4", "--prime", "2^127-1", *options], ["fe_add"])
    text, number = insert(kernels.text, "t_fe_add", f"    {line}", r"^ +(pop|bx) ")
    with without_grammar(), pytest.raises(Refusal, match=cause) as caught:
        kernels.edited(text).prove()
    assert caught.value.line == number


def test_the_older_syntax_is_refused():
    kernels = generate(["--cpu", "cortex-m4", "--prime", "251"], ["fe_add"])
    with pytest.raises(Refusal, match="syntax unified"):
        kernels.edited(kernels.text.replace(".syntax unified", "")).prove()


@pytest.mark.parametrize(
    ("options", "cc"),
    [([], None), ([], "clang-19"), (["--fpu", "--reserve", "r9"], None), (["--opt", "size"], "clang-19")],
)
def test_the_cost_model_is_exact(options, cc, tmp_path):
    operations = {"fe_mul": 3, "fe_sqr": 2, "fe_add": 3, "fe_cswap": 2, "sc_mul": 3, "sc_sqr": 2, "sc_add": 3}
    operations |= {
        "scan_4_16": 2,
        "get_k": 1,
        "pick_k_2": 1,
        "wipe_stack_300": 0,
        "wipe_stack_5000": 0,
        "less_40": 2,
        "push_bit": 0,
    }
    kernels = generate(["--cpu", "cortex-m4", "--curve", "p256", *options], operations, {"k": (24, [1, 2])})
    kernels.prove()
    assert bool(re.search(r"\bvmov\b", kernels.text)) == ("--fpu" in options)
    with kernels.machine(tmp_path, cc=cc, cflags=HARD_FLOAT if "--fpu" in options else None) as built:
        for operation, pointers in operations.items():
            operands = [Out(160), *(ByteArray(Random(i).randbytes(31) + bytes(225)) for i in range(2))][:pointers]
            result, routine = built.call(f"t_{operation}", *operands, 0, 0), kernels.compiled(operation).routine
            assert (operation, result.stack) == (operation, routine.stack)
            assert "size" in options or (operation, result.cycles + 2) == (
                operation,
                routine.cycles,
            )  # else alignment is free


@pytest.mark.parametrize("cpu", ["cortex-m7", "cortex-m33", "cortex-a7", "cortex-a8", "cortex-a15"])
def test_other_cores(cpu, tmp_path):
    kernels = generate(["--cpu", cpu, "--prime", "2^130-5"], FIELD)
    with kernels.machine(tmp_path) as built:
        assert [field_fault(kernels, built, operation, Random(1), 6) for operation in FIELD] == [None] * len(FIELD)


@pytest.mark.parametrize(
    ("options", "cpu", "message"),
    [([], "cortex-m3", "need Thumb-2 with UMAAL"), ([], "cortex-m0", "your --cpu"), (["--fpu"], "cortex-m4", "FPU")],
)
def test_the_wrong_core_stops_the_build(options, cpu, message, tmp_path):
    (tmp_path / "k.S").write_text(generate(["--cpu", "cortex-m4", "--prime", "251", *options], ["fe_mul"]).text)
    with pytest.raises(RunFailure, match=message):
        build(tmp_path, cpu)
