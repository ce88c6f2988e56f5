"""The front end's meaning of each AVR opcode, and the generator's cost model, against simavr."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curveproof.isa.avr import semantics as avr
from curvetest.calls import ByteArray, Out
from curvetest.program import build
from support.assembly import buffer_after, loose_function
from support.kernels import generate

# Each case runs between a prologue that loads r18..r21 and the carry from the buffer, and an epilogue that stores them,
# r0, r1 and the carry back. The cases that branch run on known values only.
DATA = [
    *(
        f"{op} r18, {source}"
        for op in ["add", "adc", "sub", "sbc", "cp", "cpc", "and", "or", "eor", "mul", "mov"]
        for source in ("r19", "r18")
    ),
    *(f"{op} r18, {k}" for op in ["subi", "sbci", "cpi", "andi", "ori", "ldi"] for k in (0, 0x5A, 255)),
    *(f"{op} r18" for op in ["clr", "neg", "com", "inc", "dec", "lsl", "rol", "lsr", "ror", "asr", "swap"]),
    *(f"bst r19, {source}; bld r18, {target}" for source, target in ((0, 7), (7, 0), (3, 3))),
    "movw r18, r20",
    "sec",
    "clc",
    "clt",
    "nop",
    "push r18; push r19; pop r18; pop r21",
    "in r0, 0x3f; cli; add r18, r19; out 0x3f, r0; clr r0",
    "movw r26, r30; ld r19, X+; ld r18, X; st X+, r20; st X, r19",
    "adiw r30, 3; ld r18, Z; sbiw r30, 2; ldd r19, Z+2; sbiw r30, 1; clc",
    "subi r30, 0xfe; sbci r31, 0xfe; subi r30, 0; sbci r31, 1; ld r18, Z+; sbiw r30, 3; clc",
    "ldi r22, 2; add r30, r22; adc r31, r1; ld r18, Z; sbiw r30, 2; clc",
    "ldi r30, lo8(table); ldi r31, hi8(table); lpm r18, Z+; lpm r19, Z+; lpm r20, Z; movw r30, r24",
    "in r22, 0x3f; cli; in r26, 0x3d; in r27, 0x3e; sbiw r26, 2; out 0x3d, r26; out 0x3e, r27; out 0x3f, r22;"
    " adiw r26, 1; st X+, r20; st X, r21; pop r18; pop r19; clc",
]
BRANCHES = [
    f"{setup}; {branch} 1f; com r21; 1:"
    for setup in ("sub r18, r19", "cp r18, r19; cpc r20, r21", "dec r18", "and r18, r19", "add r18, r19", "lsr r18")
    for branch in ("breq", "brne", "brcs", "brcc", "rjmp")
]
CASES = DATA + BRANCHES
FAR = (
    "ldi r30, lo8(table); ldi r31, hi8(table); ldi r22, hh8(table); out 0x3b, r22; "
    "elpm r18, Z+; elpm r19, Z; out 0x3b, r1; movw r30, r24"
)
TABLE = [0x12, 0x34, 0x56]
BUNDLE = generate(["--cpu", "atmega328p", "--prime", "251"], []).bundle


def lines(case):
    loads = [f"ldd r{18 + i}, Z+{i}" for i in range(4)]
    stores = [f"std Z+{i}, r{r}" for i, r in enumerate((18, 19, 20, 21, 22, 0, 1))]
    start = ["movw r30, r24", *loads, "ldd r0, Z+4", "lsr r0", "ldi r22, 0", "mov r0, r22"]
    return [*start, *case.split("; "), "ldi r22, 0", "rol r22", *stores, "clr r1", "ret"]


def machine_for(folder, cpu, cases, padding=0):
    text = "".join(f".global case{i}\ncase{i}:\n" + "\n".join(lines(case)) + "\n" for i, case in enumerate(cases))
    (folder / "cases.S").write_text(f".text\n{text}.fill {padding}\ntable: .byte {str(TABLE)[1:-1]}\n.balign 2\n")
    return build(folder, cpu)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with machine_for(tmp_path_factory.mktemp("opcodes"), "atmega328p", CASES) as built:
        yield built


def modelled(case, data, symbolic, bundle=BUNDLE):
    return bytes(buffer_after(bundle, loose_function(lines(case)), TABLE, data, symbolic))


edge_bytes = st.sampled_from([0, 1, 0x7F, 0x80, 0xFF]) | st.integers(0, 255)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(data=st.lists(edge_bytes, min_size=7, max_size=7).map(bytes))
def test_meaning(machine, case, data):
    simulated = machine.call(f"case{CASES.index(case)}", ByteArray(data)).out
    assert modelled(case, data, symbolic=False) == simulated
    assert case in BRANCHES or modelled(case, data, symbolic=True) == simulated


def test_elpm_reads_above_64_kb(tmp_path):
    large = generate(["--cpu", "atmega2560", "--prime", "251"], []).bundle
    with machine_for(tmp_path, "atmega2560", [FAR], padding=70_000) as far:
        assert far.call("case0", ByteArray(bytes(7))).out == modelled(FAR, bytes(7), True, large)


def test_every_known_opcode_has_a_case():
    assert {line.split()[0] for case in (*CASES, FAR) for line in lines(case)} - {"1:"} == set(avr._INSTRUCTIONS)


@pytest.mark.parametrize(
    ("cpu", "call"), [("atmega328p", 4), ("atmega2560", 5), ("atxmega128a1", 4), ("atmega4809", 3)]
)
def test_the_cost_model_is_exact(cpu, call, tmp_path):
    operations = {"fe_mul": 3, "fe_add": 3, "sc_mul": 3, "sc_sqr": 2, "scan_2_24": 2, "get_k": 1, "wipe_stack_300": 0}
    operations |= {"wipe_stack_1024": 0, "wipe_stack_1028": 0}
    kernels = generate(["--cpu", cpu, "--curve", "p192"], operations, {"k": (24, [1, 2])})
    with kernels.machine(tmp_path) as built:
        for operation, pointers in operations.items():
            operands = [Out(24), *(Random(i).randbytes(23) + bytes(25) for i in range(2))][:pointers]
            result = built.call(f"t_{operation}", *operands, *[1] * (operation[:3] in ("sca", "get")))
            routine = kernels.compiled(operation).routine
            assert (result.cycles + call, result.stack) == (routine.cycles, routine.stack)
