"""The front end's meaning of each x86-64 opcode against the host CPU or Unicorn, and what the front end refuses."""

import struct
from pathlib import Path

import pytest
import unicorn
from hypothesis import given, settings
from hypothesis import strategies as st
from unicorn import x86_const

from curveproof.errors import Refusal
from curveproof.isa.x86_64 import semantics as x86
from curvetest.calls import ByteArray
from curvetest.program import build
from curvetest.tools import execute, find
from support.assembly import buffer_after, loose_listing, without_grammar
from support.kernels import generate
from support.mutants import insert

STACK_NOTE = '.section .note.GNU-stack,"",@progbits'
SOURCES = ("%rcx", "%rax", "8(%rdi)")
IMMEDIATES = ("$0", "$1", "$-1", "$2147483647", "$-2147483648")
NEW_CARRY = "; addq %r9, %r9"  # after an instruction that leaves CF unknown to the front end
# Each case runs between a prologue that loads rax, rcx, rdx, rsi, CF and OF from the buffer, and an epilogue that
# stores them back. OF is stored only by the cases in CHAINS, and those that branch run on known values only.
CHAINS = [
    *(f"{op} {source}, %rax" for op in ("adcxq", "adoxq", "cmovcq", "cmovncq") for source in SOURCES),
    *(f"{op} {source}, %rax" for op in ("andq", "orq", "xorq", "movq") for source in (*SOURCES, *IMMEDIATES)),
    *(f"mulxq {source}, {results}" for source in SOURCES for results in ("%rax, %rsi", "%rdx, %rcx", "%rsi, %rsi")),
    "adcxq %rcx, %rax; adoxq %rdx, %rax; adcxq %rdx, %rsi; adoxq %rcx, %rsi",
    *(f"shrxq %rdx, {source}, %rsi" for source in SOURCES),
    "movabsq $0xfedcba9876543210, %rax",
    "movq %rcx, (%rdi); movq $-7, 8(%rdi); movq (%rdi), %rdx; movq 8(%rdi), %rsi",
    "leaq 24(%rdi), %r9; movq -16(%r9), %rax; leaq table(%rip), %r9; movq 8(%r9), %rcx",
    "pushq %rax; pushq %rcx; movq 8(%rsp), %rdx; popq %rax; popq %rcx",
]
DATA = [
    *(f"{op} {source}, %rax" for op in ("addq", "adcq", "subq", "sbbq") for source in (*SOURCES, *IMMEDIATES)),
    *(f"{op} ${k}, %rax{NEW_CARRY}" for op in ("shlq", "shrq", "sarq") for k in (1, 29, 63)),
    *(f"shrdq ${k}, %rcx, %rax{NEW_CARRY}" for k in (1, 29, 63)),
    *(f"imulq {source}, %rax; imulq $-19, {source}, %rdx{NEW_CARRY}" for source in SOURCES),
    *(f"btq ${k}, %rax" for k in (0, 31, 63)),
    "negq %rax",
    "decq %rax",
    f"movq %rdi, %r10; addq $16, %r10; movq (%r10), %rax{NEW_CARRY}",
    f"subq $16, %rsp; leaq (%rsp), %r10; movq %rax, 8(%r10); movq 8(%rsp), %rcx; addq $16, %rsp{NEW_CARRY}",
]
BRANCHES = [
    f"{setup}; {branch} 1f; movq $5, %rsi; 1:"
    for setup in ("decq %rax", "sbbq %rcx, %rax", "andq %rcx, %rax", "negq %rax; adcxq %rcx, %rax")
    for branch in ("jnz", "jmp")
]
CASES = CHAINS + DATA + BRANCHES
TABLE = [0x0123456789ABCDEF, 0xFEDCBA9876543210]
BUNDLE = generate(["--isa", "x86-64", "--prime", "251"], []).bundle
SPACING = 256


def function(name, case):
    places = {register: f"{8 * i}(%rdi)" for i, register in enumerate(("%rax", "%rcx", "%rdx", "%rsi", "%r8", "%r9"))}
    steps = [f"movq {place}, {register}" for register, place in places.items()]
    steps += ["xorq %r10, %r10", "adcxq %r8, %r8", "adoxq %r9, %r9", *case.split("; ")]
    steps += ["movq $0, %r8", "movq $0, %r9", "adcxq %r8, %r8", *["adoxq %r9, %r9"] * (case in CHAINS)]
    steps += [f"movq {register}, {place}" for register, place in places.items()]
    head = f'.section .text.{name},"ax",@progbits\n.global {name}\n.type {name}, @function\n'
    return "\n".join([f"{head}{name}:", *steps, "ret", f".size {name}, . - {name}\n"])


def emulated(source):
    """Each case starts SPACING bytes after the one before."""
    flat, data, top = source.with_suffix(".bin"), 1 << 20, 2 << 20
    execute([find("cc"), "-nostdlib", "-static", "-Wl,--oformat=binary,-Ttext=0,--build-id=none", source, "-o", flat])
    cpu = unicorn.Uc(unicorn.UC_ARCH_X86, unicorn.UC_MODE_64)
    cpu.ctl_set_cpu_model(x86_const.UC_CPU_X86_BROADWELL)
    cpu.mem_map(0, top)
    cpu.mem_write(0, flat.read_bytes())

    def run(index, packed):
        cpu.mem_write(data, packed)
        cpu.mem_write(top - 8, struct.pack("<Q", data))
        cpu.reg_write(x86_const.UC_X86_REG_RDI, data)
        cpu.reg_write(x86_const.UC_X86_REG_RSP, top - 8)
        cpu.emu_start(SPACING * index, data)
        return bytes(cpu.mem_read(data, len(packed)))

    return run


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("opcodes") / "cases.S"
    text = [f"{function(f'case{i}', case)}.balign {SPACING}\n" for i, case in enumerate(CASES)]
    path.write_text(f"{''.join(text)}.balign 8\ntable: .quad {str(TABLE)[1:-1]}\n{STACK_NOTE}\n")
    return path


@pytest.fixture(scope="module")
def run(source):
    """The host's own CPU, or Unicorn where that lacks the instructions."""
    if {"bmi2", "adx"} <= set(Path("/proc/cpuinfo").read_text().split()):
        with build([source], "x86-64") as machine:
            yield lambda index, packed: machine.call(f"case{index}", ByteArray(packed)).out
    else:
        yield emulated(source)


def statements(case):
    return loose_listing(function("f", case)).functions["f"]


def modelled(case, words, symbolic):
    return struct.pack("<6Q", *buffer_after(BUNDLE, statements(case), TABLE, words, symbolic))


edge_words = st.sampled_from([0, 1, 2**31, 2**32 - 1, 2**63 - 1, 2**63, 2**64 - 1]) | st.binary(
    min_size=8, max_size=8
).map(int.from_bytes)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(words=st.lists(edge_words, min_size=6, max_size=6))
def test_meanings(run, words):
    for index, case in enumerate(CASES):
        real = run(index, struct.pack("<6Q", *words))
        assert modelled(case, words, symbolic=False) == real, case
        assert case in BRANCHES or modelled(case, words, symbolic=True) == real, case


def test_unicorn_can_stand_in_for_the_cpu(source):
    run = emulated(source)
    for flags in ((0, 0), (2**63, 0), (0, 2**63), (2**63, 2**63)):
        words = [2**64 - 1, 2**63 + 1, 2**64 - 3, 0, *flags]
        for index, case in enumerate(CASES):
            assert modelled(case, words, symbolic=False) == run(index, struct.pack("<6Q", *words)), case


def test_every_known_opcode_has_a_case():
    tried = {(s.mnemonic, len(s.operands)) for c in CASES for s in statements(c).statements}
    in_test_wiping = {("xorps", 2), ("vzeroall", 0), ("vpxord", 3), ("kxorw", 3), ("endbr64", 0)}
    assert tried | in_test_wiping == set(x86._INSTRUCTIONS)


@pytest.fixture(scope="module")
def kernels():
    return generate(["--isa", "x86-64", "--prime", "2^255 - 19"], ["fe_mul", "fe_neg"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("divq  %rcx", "unknown instruction"),
        ("addl  %eax, %ecx", "unknown instruction"),
        ("add   %rax, %rcx", "unknown instruction"),
        ("movq  %eax, %rcx", "not a register"),
        ("movq  %rax, %rsp", "not a register"),
        ("movq  (%rsi), (%rdi)", "unknown instruction"),
        ("addq  %rax, (%rdi)", "not a register"),
        ("addq  $2147483648, %rax", "2147483647"),
        ("shlq  %cl, %rax", "must be a constant"),
        ("shlq  $64, %rax", "from 1 to 63"),
        ("movq  %rax, -8(%rsp)", "outside this function's frame"),
        ("movq  %rax, (%rsp)", "outside this function's frame"),
        ("movq  4(%rsi), %rax", "align"),
        ("movq  32(%rsi), %rax", "outside a"),
        ("movq  (%rax), %rax", "may be secret"),
        ("cmovcq (%rax), %rcx", "may be secret"),
        ("movq  %rax, (%rsi)", "which is an input"),
        ("leaq  t_fe_mul(%rip), %rax", "not in an argument, a table or the stack"),
        ("movq  %fs:0, %rax", "not a register"),
    ],
)
def test_refused(kernels, line, cause):
    with without_grammar(), pytest.raises(Refusal, match=cause):
        kernels.edited(kernels.text.replace("t_fe_neg:\n", f"t_fe_neg:\n    {line}\n")).prove("fe_neg")


@pytest.mark.parametrize("line", ["incq  %r11", "addq  $0, %r11", "shrq  $1, %r11", "btq   $0, %r11"])
def test_a_chain_through_a_disturbed_overflow_flag_is_refused(kernels, line):
    text, _ = insert(kernels.text, "t_fe_mul", f"    {line}", r"^ +adoxq")
    with pytest.raises(Refusal, match="t_fe_mul"):
        kernels.edited(text).prove("fe_mul")


def test_an_executable_stack_is_refused(kernels):
    with pytest.raises(Refusal, match="GNU-stack"):
        kernels.edited(kernels.text.replace(STACK_NOTE, "")).prove()
