"""The MSP430 front end against mspdebug, what it refuses, and the generator's cost models against the simulator's."""

import re
from dataclasses import replace
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curveproof.errors import Refusal
from curveproof.isa.msp430 import syntax
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from curvetest.tools import RunFailure
from support.assembly import buffer_after, loose_function, without_grammar
from support.kernels import field_fault, generate

BINARY = ["mov", "add", "addc", "sub", "subc", "cmp", "bit", "bic", "bis", "xor", "and"]
MASKED = "push r2; dint; nop; {}; pop r2"

# Each case runs between a prologue that loads r13..r15 and the carry from the buffer at r12, and an epilogue that
# stores them back. The cases that branch run on known values only.
DATA = [
    *(f"{op} {operands}" for op in BINARY for operands in ("r14, r13", "r13, r13", "2(r12), 8(r12)", "#0x5a3c, r13")),
    *(f"{op} #{k}, r13" for op in ("addc", "subc") for k in (0, 1, 2, 4, 8, -1)),
    *(f"{op} r13" for op in ("rrc", "rra", "swpb")),
    "clrc",
    "push r13; push r14; pop r13; pop r15",
    "sub #4, r1; mov r13, 2(r1); mov r14, 0(r1); mov @r1, r15; mov 2(r1), r14; add #4, r1; clrc",
    "mov r12, r11; add #4, r11; sub #2, r11; clrc; addc @r11+, r13; addc @r11, r14; subc -4(r11), r15",
    "mov #table, r11; mov @r11+, r13; mov 2(r11), r14",
    MASKED.format("add r13, r14"),
    MASKED.format("mov r13, &0x130; mov r14, &0x138; mov &0x13a, r13; mov &0x13c, r14; mov &0x13e, r15"),
    MASKED.format("mov r13, &0x130; mov r14, &0x138; mov &0x13c, r14; mov r15, &0x138; add &0x13a, r13"),
    MASKED.format(
        "mov r15, &0x13a; mov 8(r12), &0x13c; mov r13, &0x134; mov r14, &0x138; mov #0x13a, r11;"
        " mov @r11+, r13; mov @r11+, r14; mov @r11, r15"
    ),
    MASKED.format(
        "mov r13, &0x130; mov r14, &0x138; mov r15, &0x134; mov r14, &0x138; mov r13, &0x134; mov &0x13e, r15;"
        " mov r13, &0x138; add &0x13e, r15; mov &0x13a, r13; mov &0x13c, r14"
    ),
    MASKED.format("mov r12, r11; .word 0x4bb2, 0x0130; .word 0x4bb2, 0x0138; mov &0x13c, r13; mov @r11, r14"),
    "mov r12, r11; add #2, r11; .word 0x4b1d, 0xfffe; .word 0x4bbc, 0x0008; clrc",
    *(f".word {opcode:#x}e0d" for opcode in (4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15)),
    *(f".word 0x5{source}d" for source in ("22", "23", "30", "31", "32", "33", "c2")),
    ".word 0x50bc, 0x1234, 0x0008",
]
BRANCHES = [
    f"{setup}; {branch} 1f; xor #-1, r15; 1:"
    for setup in (
        "sub r14, r13",
        "addc r14, r13",
        "and r14, r13",
        "xor r14, r13",
        "rrc r13",
        "sub r13, r13; bis r14, r13",
    )
    for branch in ("jeq", "jne", "jc", "jnc", "jmp")
] + ["br #1f; xor #-1, r15; 1:"]
CASES = DATA + BRANCHES
TABLE = [0x1234, 0x5678, 0x9ABC]
# Of the version that may also write to the multiplier's results.
BUNDLE = replace(generate(["--cpu", "msp430f1611", "--prime", "251"], []).bundle, version="0.1.0")


def lines(case):
    loads = [f"mov {2 * i}(r12), r{13 + i}" for i in range(3)]
    stores = [f"mov r{r}, {2 * i}(r12)" for i, r in enumerate((13, 14, 15, 11))]
    return [*loads, "mov 6(r12), r11", "rrc r11", *case.split("; "), "mov #0, r11", "addc #0, r11", *stores, "ret"]


@pytest.fixture(scope="module")
def mspdebug(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opcodes")
    text = "".join(f".global case{i}\ncase{i}:\n" + "\n".join(lines(case)) + "\n" for i, case in enumerate(CASES))
    (folder / "cases.S").write_text(f".text\n{text}table: .short {str(TABLE)[1:-1]}\n")
    with build(folder, "msp430f1611", simulator="mspdebug") as built:
        yield built


def modelled(case, data, symbolic):
    return buffer_after(BUNDLE, loose_function(lines(case)), TABLE, data, symbolic)


def packed(words):
    return b"".join(word.to_bytes(2, "little") for word in words)


edge_words = st.sampled_from([0, 1, 0x7FFF, 0x8000, 0xFFFF]) | st.integers(0, 0xFFFF)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(data=st.lists(edge_words, min_size=5, max_size=5))
def test_meaning(mspdebug, case, data):
    simulated = mspdebug.call(f"case{CASES.index(case)}", ByteArray(packed(data))).out
    assert packed(modelled(case, data, symbolic=False)) == simulated
    assert case in BRANCHES or packed(modelled(case, data, symbolic=True)) == simulated


@pytest.mark.parametrize("case", [case for case in DATA if "0x13e" in case])
def test_the_multiplier_carries(mspdebug, case):
    data = [0xFFFF] * 5
    simulated = mspdebug.call(f"case{CASES.index(case)}", ByteArray(packed(data))).out
    assert packed(modelled(case, data, symbolic=True)) == simulated
    assert ("0x134" in case) == any(simulated[4:6])


def test_every_known_opcode_has_a_case():
    known = {
        *syntax._BINARY.values(),
        *syntax._UNARY,
        *syntax._JUMPS,
        *syntax._NO_OPERANDS,
        "push",
        "pop",
        "br",
        ".word",
    }
    assert {line.split()[0] for case in CASES for line in lines(case)} - {"1:"} == known


@cache
def product(cpu="msp430f1611", method="operand-scanning"):
    return generate(["--cpu", cpu, "--prime", "2^61 - 1", "--mul", method], ["fe_mul"])


def preceded_by(extra, cpu="msp430f1611"):
    kernels = product(cpu)
    return kernels.edited(kernels.text.replace("t_fe_mul:\n", "t_fe_mul:\n" + extra.replace("; ", "\n") + "\n"))


MULTIPLY = "mov r4, &0x130; mov r5, &0x138"


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (MULTIPLY, "interrupts masked"),
        (f"push r2; dint; {MULTIPLY}; pop r2", "from the second instruction on"),
        (f"push r2; dint; nop; {MULTIPLY}; pop r2; mov &0x13a, r11", "interrupts masked"),
        (MASKED.format(MULTIPLY) + "; " + MASKED.format("mov &0x13a, r11"), "has not set"),
        (MASKED.format(MULTIPLY) + "; " + MASKED.format("mov r5, &0x138"), "has not set"),
        (MASKED.format("mov r4, &0x134; mov r5, &0x138"), "has not set"),
        (MASKED.format(f"{MULTIPLY}; mov r4, &0x134; mov &0x13e, r11"), "has not set"),
        (MASKED.format(f"mov #0x13a, r11; {MULTIPLY}; mov @r11, r15"), "not ready"),
        (MASKED.format(f"mov #0x13a, r11; {MULTIPLY}; mov @r11+, r15"), "not ready"),
        (MASKED.format("mov r4, &0x132"), "not a register of this part's multiplier"),
        (MASKED.format("mov r4, &0x4c0"), "not a register of this part's multiplier"),
        (MASKED.format("mov r4, &0x1200"), "not a register of this part's multiplier"),
        ("dint", "interrupt flag"),
        ("eint", "unknown instruction"),
        ("bis #8, r2", "SR may only"),
        ("mov #8, r2", "saved copy"),
        ("push r2; pop r11; add r11, r15", "as if it were data"),
        ("mov r13, r1", "SP takes only"),
        ("push r4", "stack pointer"),
        ("push r1", "cores differ"),
        ("mov r4, 0(r1)", "outside this function's frame"),
        ("mov r4, -2(r1)", "outside this function's frame"),
        ("mov r4, 8(r12)", "outside r"),
        ("mov r4, 0(r13)", "which is an input"),
        ("mov 1(r13), r11", "misaligned"),
        ("mov @r13, r11; mov @r11, r11", "may be secret"),
        ("add @r13, r14", "as if it were data"),
        ("mov @r13+, r13", "incremented"),
        ("mov r11, r0", "not a register"),
        ("mov table, r11", "not a register"),
        ("mov.b r4, r11", "unknown instruction"),
        ("dadd r4, r11", "unknown instruction"),
        ("call #t_fe_mul", "unknown instruction"),
        ("br r11", "unknown instruction"),
        ("nop { add #1, r7", "unknown instruction|cannot read"),
        (".word 0x4db2", "exactly one instruction"),
        (".word 0x4d0b, 0x5317", "exactly one instruction"),
        (".word 0x4d4b", "exactly one instruction"),
        (".word 0x4d00", "exactly one instruction"),
        (".word 0x1800, 0x4d0b", "exactly one instruction"),
        (".word 0xa40b", "exactly one instruction"),
    ],
)
def test_what_is_refused(extra, cause):
    with without_grammar(), pytest.raises(Refusal, match=cause):
        preceded_by(extra).prove()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (MULTIPLY, "not a register of this part's multiplier"),
        ("mov #0x4ca, r11; mov r4, &0x4c0; mov r5, &0x4c8; mov @r11, r15", "not ready"),
        ("mov r4, &0x4d4", "not a register of this part's multiplier"),
    ],
)
def test_what_is_refused_at_the_other_address(body, cause):
    with pytest.raises(Refusal, match=cause):
        preceded_by(MASKED.format(body), "msp430fr5969").prove()


def test_one_instruction_is_enough_of_a_wait():
    assert preceded_by(MASKED.format(f"mov #0x13a, r11; {MULTIPLY}; nop; mov @r11, r15")).prove().proofs


def test_words_are_proved_from_their_bits_and_not_their_comment():
    kernels = product()
    assert kernels.edited(kernels.text.replace("// mov @", "// add @")).prove().proofs
    with pytest.raises(Refusal, match="t_fe_mul"):
        kernels.edited(re.sub(r"(\.word 0x4.)b2", r"\1a2", kernels.text, count=1)).prove()


def test_a_product_that_leaves_interrupts_on_is_refused_and_goes_wrong(tmp_path):
    kernels = product()
    careless = kernels.edited(kernels.text.replace("dint", "nop"))
    with pytest.raises(Refusal, match="interrupts masked"):
        careless.prove()
    for subject in (kernels, careless):
        with subject.machine(tmp_path, interrupts=True) as machine:
            assert (field_fault(subject, machine, "fe_mul", Random(0), 9) is None) == (subject is kernels)


@pytest.mark.parametrize("method", ["operand-scanning", "product-scanning", "operand-caching", "karatsuba"])
def test_products_are_right_on_mspdebug(method, tmp_path):
    kernels = product(method=method)
    assert ("&0x134" in kernels.text) == (method in ("product-scanning", "operand-caching"))
    with kernels.machine(tmp_path, simulator="mspdebug") as machine:
        assert field_fault(kernels, machine, "fe_mul", Random(0), 12) is None


@pytest.mark.parametrize(
    ("flag", "cause"), [("-D__MSP430X_LARGE__", "small memory model"), ("-D__MSP430FR5969__", "multiplier at 0x130")]
)
def test_the_wrong_memory_model_or_part_stops_the_build(flag, cause, tmp_path):
    with pytest.raises(RunFailure, match=cause), product().machine(tmp_path, cflags=[flag]):
        pass


@pytest.mark.parametrize(("cpu", "call"), [("msp430f1611", 5), ("msp430fr5969", 4)])
def test_the_cost_model_and_the_masked_time_are_exact(cpu, call, tmp_path):
    operations = {"fe_mul": 3, "fe_add": 3, "sc_mul": 3, "sc_sqr": 2, "scan_2_12": 2, "get_k": 1, "wipe_stack_300": 0}
    kernels = generate(["--cpu", cpu, "--curve", "p192"], operations, {"k": (12, [1, 2])})
    with kernels.machine(tmp_path) as built:
        for operation, pointers in operations.items():
            operands = [Out(24), *(Random(i).randbytes(23) + bytes(25) for i in range(2))][:pointers]
            result = built.call(f"t_{operation}", *operands, *[1] * (operation[:3] in ("sca", "get")))
            routine = kernels.compiled(operation).routine
            assert (result.cycles + call, result.stack) == (routine.cycles, routine.stack)
            masking = kernels.compiled("wipe_registers").routine if "wipe" in operation else routine
            stated = re.search(r"masked, for (\d+) cycles", "".join(masking.lines))
            assert operation == "sc_sqr" or result.masked == (int(stated[1]) if stated else 0)


def test_a_loop_too_long_for_a_jump(tmp_path, monkeypatch):
    monkeypatch.setattr("curvesmith.targets.msp430.passes.Msp430Compilation.branch_reach", 0)
    kernels = generate(["--cpu", "msp430f1611", "--curve", "p192"], ["sc_mul"])
    assert kernels.prove().proofs and "jne" not in kernels.text
    with kernels.machine(tmp_path) as machine:
        assert field_fault(kernels, machine, "sc_mul", Random(0), 6) is None
        cycles = machine.call("t_sc_mul", Out(24), bytes(24), bytes(24)).cycles
    assert cycles + 5 == kernels.compiled("sc_mul").routine.cycles


def test_a_scan_of_long_entries_has_one_loop(tmp_path):
    kernels = generate(["--cpu", "msp430f1611", "--prime", "251"], ["scan_3_48"])
    assert kernels.prove().proofs and kernels.text.count("jne") == 1
    table = Random(0).randbytes(3 * 96)
    with kernels.machine(tmp_path) as machine:
        assert b"".join(machine.call("t_scan_3_48", Out(96), table, i).out for i in range(3)) == table


def test_a_doubled_negative_carry_keeps_its_sign():
    assert generate(["--cpu", "msp430f1611", "--prime", "2^127 - 1"], ["fe_a_minus_b_minus_c"]).prove().proofs


@pytest.mark.parametrize(("operation", "before", "after"), [("fe_add", "bic ", "and "), ("fe_mul", "@r9", "@r10")])
def test_a_wrong_mask_or_result_pointer_is_refused(operation, before, after):
    kernels = generate(["--cpu", "msp430f1611", "--curve", "ted127-glv4", "--mul", "operand-scanning"], [operation])
    assert kernels.prove().proofs
    with pytest.raises(Refusal, match=f"t_{operation}: the code does not compute"):
        kernels.edited(kernels.text.replace(before, after, 1)).prove()
