"""The opcodes of Armv6-M, Armv7-M, RV32 and AArch64, and the generator's cost models, against Unicorn."""

from dataclasses import dataclass
from functools import cache
from random import Random

import pytest

from curveproof.errors import Refusal
from curveproof.isa import syntax_for
from curveproof.isa.aarch64.syntax import MACRO
from curveproof.isa.armv6m.syntax import MACROS
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from support.assembly import buffer_after, loose_listing, without_grammar
from support.kernels import TARGETS, generate
from support.mutants import insert

WORDS, TABLE = 5, [0x12345678, 0x9ABCDEF0, 7]


@dataclass(frozen=True)
class Cases:
    """Each runs between `start`, which loads registers and any carry from a buffer, and `end`, which stores them."""

    head: str
    start: str
    end: str
    data: tuple[str, ...]
    branches: tuple[str, ...]  # these run on known values only
    elsewhere: str  # the mnemonics that other tests compare


UNKNOWN_CARRY = "; adds r5, r4, r4"
THUMB = ".syntax unified\n.thumb\n"
THUMB_START = "push {r4, r5}; ldr r5, [r0, #16]; ldm r0!, {r1, r2, r3, r4}; subs r0, #16; adds r5, r5, r5"
THUMB_END = "LOAD_WORD (r5, 0); adcs r5, r5; stm r0!, {r1, r2, r3, r4, r5}; pop {r4, r5}; bx lr"
A64_SECOND = ("x3", "x1", "xzr", "x3, lsl #1", "x3, lsr #63", "x3, asr #9")
CASES = {
    "armv6m": Cases(
        head=THUMB + "\n".join(MACROS),
        start=THUMB_START,
        end=THUMB_END,
        data=(
            *(f"{op} r1, {rest}" for op in ("adds", "subs") for rest in ("r2, r3", "r2, #7", "#200", "r1, r1")),
            *(f"{op} r1, r2" for op in ("adcs", "sbcs", "ands", "orrs", "eors", "mvns", "uxth", "add", "mov")),
            *(f"{op} r1, r2, #{k}{UNKNOWN_CARRY}" for op in ("lsls", "lsrs", "asrs") for k in (1, 16, 31)),
            "rsbs r1, r2, #0; muls r3, r4, r3; sbcs r2, r2",
            "movs r1, #255; mov r12, r2; add r3, r12; LOAD_WORD (r4, 0xfedc1234)",
            "LOAD_ADDRESS (r5, table); ldr r1, [r5, #8]; movs r3, #4; ldr r2, [r5, r3]; ldm r5!, {r3, r4}",
            "movs r5, #12; str r1, [r0, r5]; str r2, [r0, #4]; ldr r2, [r0, #12]; ldr r1, [r0, #4]",
            "sub sp, #8; str r1, [sp, #4]; add r5, sp, #0; str r2, [r5]; ldr r3, [sp]; add sp, #4; pop {r4}",
            "movs r5, #0; msr APSR_nzcvq, r5",
        ),
        branches=tuple(f"subs r1, #1; {branch} 1f; mvns r4, r4; 1:" for branch in ("beq", "bne", "b")),
        elsewhere="JUMP .inst.w bl",
    ),
    "rv32": Cases(
        head="",
        start="; ".join(f"lw a{i + 1}, {4 * i}(a0)" for i in range(WORDS)),
        end="; ".join([*(f"sw a{i + 1}, {4 * i}(a0)" for i in range(WORDS)), "ret"]),
        data=(
            *(
                f"{op} a1, a2, a3; {op} a4, a4, a4; {op} a5, zero, a5; {op} a3, a3, zero"
                for op in ("add", "sub", "and", "or", "xor", "sltu", "mul", "mulhu")
            ),
            *(
                f"{op} a1, a2, -1; {op} a3, a3, 2047; {op} a4, a4, -2048; {op} a5, a5, 1"
                for op in ("addi", "andi", "ori", "xori", "sltiu")
            ),
            *(f"{op} a1, a1, 1; {op} a2, a2, 13; {op} a3, a3, 31" for op in ("slli", "srli", "srai")),
            "add t0, a1, a2; sltu a3, t0, a1; sltu a4, t0, a2; sub t1, a1, a2; sltu a5, a1, t1",
            "mv a1, a2; li a3, -2048; lui a4, 0xfedcb; sw zero, 0(a0); lw a5, 0(a0)",
            "lla t0, table; addi t0, t0, 8; lw a1, 0(t0); lw a2, -4(t0)",
            "addi sp, sp, -16; sw a1, 12(sp); addi t0, sp, 4; lw a2, 8(t0); addi sp, sp, 16",
        ),
        branches=tuple(f"{branch} 1f; xori a4, a4, -1; 1:" for branch in ("beqz a1,", "bnez a1,", "j")),
        elsewhere="jal",
    ),
    "aarch64": Cases(
        head=MACRO,
        start="ldp x1, x2, [x0]; ldp x3, x4, [x0, #16]; ldr x5, [x0, #32]; adds x5, x5, x5",
        end="adc x5, xzr, xzr; stp x1, x2, [x0]; stp x3, x4, [x0, #16]; str x5, [x0, #32]; ret",
        data=(
            *(f"{op} x1, x2, {y}" for op in ("add", "adds", "sub", "subs", "and", "orr", "eor") for y in A64_SECOND),
            *(f"{op} x1, x2, {y}" for op in ("adc", "adcs", "sbc", "sbcs", "mul", "umulh") for y in A64_SECOND[:3]),
            *(f"{op} x1, x2, #{k}" for op in ("add", "adds", "sub", "subs") for k in (0, 4095)),
            *(f"{op} x1, x2, #0xffffffff00000001" for op in ("and", "orr", "eor")),
            *(f"{op} x1, x1, #1; {op} x2, x2, #13; {op} x3, x3, #63" for op in ("lsl", "lsr", "asr")),
            *(f"{op} x1, x2, x3, {condition}" for op in ("csel", "csneg") for condition in ("cs", "cc")),
            "subs xzr, x1, x2; sbc x3, xzr, xzr; extr x1, x1, x2, #1; extr x2, x2, x4, #63; sbfx x4, x4, #0, #1",
            "madd x1, x2, x3, x4; msub x4, x2, x3, x4; mov x2, x3; mov x3, xzr; hint #34",
            "movz x1, #0x1234, lsl #16; movn x2, #7; movk x3, #0xfedc, lsl #48; movk x4, #1",
            "LOAD_ADDRESS (x6, table); add x6, x6, #8; ldp x1, x2, [x6, #-8]; ldr x3, [x6, #8]",
            "stp x1, x2, [sp, #-16]!; sub sp, sp, #16; str x3, [sp, #8]; add x6, sp, #8; ldp x1, x2, [x6];"
            " add sp, sp, #16; ldp x4, x3, [sp], #16",
        ),
        branches=("cbnz x1, 1f; eor x4, x4, #1; 1:",),
        elsewhere="b movi",
    ),
}


@cache
def bundle_of(isa):
    return generate([*TARGETS[isa], "--prime", "251"], []).bundle


def function(name, cases, case):
    body = "\n".join(f"{cases.start}; {case}; {cases.end}".split("; "))
    return f".text\n.balign 4\n.global {name}\n.type {name}, %function\n{name}:\n{body}\n.size {name}, . - {name}\n"


def modelled(isa, case, words, symbolic):
    parsed = loose_listing(function("f", CASES[isa], case)).functions["f"]
    return buffer_after(bundle_of(isa), parsed, TABLE, words, symbolic)


@pytest.mark.parametrize("isa", CASES)
def test_meanings(isa, tmp_path):
    cases, random, bits = CASES[isa], Random(isa), bundle_of(isa).limb_bits
    everything, size = (*cases.data, *cases.branches), bits // 8
    text = "".join(function(f"case{i}", cases, case) for i, case in enumerate(everything))
    (tmp_path / "cases.S").write_text(f"{cases.head}\n{text}.balign 8\ntable: .{size}byte {str(TABLE)[1:-1]}\n")
    edges = [0, 1, 2 ** (bits - 1) - 1, 2 ** (bits - 1), 2**bits - 1]
    with build(tmp_path, bundle_of(isa).cpu, timed=False) as machine:
        for i, case in enumerate(everything):
            for _ in range(24):
                words = [random.choice([*edges, *[random.getrandbits(bits)] * 3]) for _ in range(WORDS)]
                out = machine.call(f"case{i}", ByteArray(b"".join(x.to_bytes(size, "little") for x in words))).out
                simulated = [int.from_bytes(out[at : at + size], "little") for at in range(0, len(out), size)]
                assert modelled(isa, case, words, symbolic=False) == simulated, case
                assert case in cases.branches or modelled(isa, case, words, symbolic=True) == simulated, case


@pytest.mark.parametrize("isa", CASES)
def test_every_opcode_of_the_grammar_has_a_case(isa):
    cases = CASES[isa]
    text = function("f", cases, "; ".join((*cases.data, *cases.branches)))
    tried = {each.mnemonic for each in loose_listing(text).functions["f"].statements}
    assert tried | set(cases.elsewhere.split()) == set(syntax_for(bundle_of(isa)).instructions)


def test_armv7m_has_no_opcode_of_its_own():
    mine, *others = (set(syntax_for(bundle_of(isa)).instructions) for isa in ("armv7m", "armv6m", "armv7em"))
    assert mine - set().union(*others) == {"uxth.w"}
    assert mine.isdisjoint({"umaal", "uadd8", "sel", "vmov"})


@pytest.mark.parametrize(
    ("isa", "line", "cause"),
    [
        ("armv6m", "ldr   r3, [r1]; ldr r3, [r1, r3]", "public amount"),
        ("armv7m", "umull r3, r12, r3, r3", "time"),
        ("rv32", "divu  a3, a3, a3", "unknown instruction"),
        ("rv32", "mv    ra, a1", "may not be given"),
        ("rv32", "mv    a3, gp", "not a register that kernels may use"),
        ("rv32", "addi  sp, sp, -8", "multiple of 16"),
        ("rv32", "lw    a3, 0(a1); add a3, a1, a3", "computes with an address"),
        ("aarch64", "udiv  x3, x3, x3", "unknown instruction"),
        ("aarch64", "mov   x18, x3", "may not be given"),
        ("aarch64", "mov   x3, x18", "not a register that kernels may use"),
        ("aarch64", "mov   x30, x3", "may not be given"),
        ("aarch64", "ldp   x3, x3, [x1]", "unpredictable"),
        ("aarch64", "sub   sp, sp, #8", "multiple of 16"),
        ("aarch64", "hint  #25", "unknown instruction"),
        ("aarch64", "movi  v0.2d, #0", "only in wipe_neon"),
    ],
)
def test_refused(isa, line, cause):
    kernels = generate([*TARGETS[isa], "--prime", "2^127-1"], ["fe_add"])
    text = kernels.text.replace("t_fe_add:\n", "t_fe_add:\n" + " ".join(line.split()).replace("; ", "\n") + "\n")
    with without_grammar(), pytest.raises(Refusal, match=cause):
        kernels.edited(text).prove()


@pytest.mark.parametrize(("isa", "pad"), [("aarch64", "hint"), ("x86-64", "endbr64")])
def test_a_kernel_must_start_with_its_landing_pad(isa, pad):
    kernels = generate([*TARGETS[isa], "--prime", "251"], ["push_bit"])
    text, _ = insert(kernels.text, "t_push_bit", "    mov   x9, x0" if isa == "aarch64" else "    movq  %rdi, %r9", pad)
    with pytest.raises(Refusal, match="where an indirect call may land"):
        kernels.edited(text).prove()


@pytest.mark.parametrize(
    ("isa", "call", "slack"), [("armv6m", 3, 0), ("armv7m", 2, 0), ("rv32", 2, 0.05), ("aarch64", 1, 0)]
)
def test_the_cost_model_agrees_with_the_simulator(isa, call, slack, tmp_path):
    """On RV32 a jump to an instruction that straddles two words takes a cycle more, and the assembler places those."""
    pointers = {"fe_mul": 3, "fe_sqr": 2, "fe_add": 3, "sc_mul": 3, "scan_4_8": 2, "get_k": 1, "wipe_stack_300": 0}
    kernels = generate([*TARGETS[isa], "--curve", "p256"], pointers, {"k": (8, [1, 2])})
    with kernels.machine(tmp_path) as built:
        for operation, count in pointers.items():
            operands = [Out(64), *(ByteArray(Random(i).randbytes(31) + bytes(225)) for i in range(2))][:count]
            result, routine = built.call(f"t_{operation}", *operands, 0), kernels.compiled(operation).routine
            assert result.stack == routine.stack, operation
            assert result.cycles + call == pytest.approx(routine.cycles, rel=slack), operation
