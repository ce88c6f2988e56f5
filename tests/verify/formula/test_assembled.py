"""Bugs planted in formulas that are assembly, in their private kernels and in the ladder's selects are refused."""

import re
from dataclasses import replace
from functools import cache

import pytest

from curveproof.errors import Refusal
from curveproof.prove.kernels import programs, prove_function
from curvesmith.curve.layer import add_curve
from curvesmith.formula.fields import Fields
from curvesmith.options import Options
from curvesmith.protocol.layer import add_protocols
from curvesmith.source.builder import BundleBuilder
from curvesmith.spec.load import load_shipped
from curvesmith.targets.catalog import choose_target
from support.fields import Subject, fields_for
from support.kernels import generate
from support.mutants import body
from support.toy import toy_spec

KERNELS, FORMULAS, HEADER = "t_kernels.S", "t_formulas.c", "t_internal.h"
STEP = "t_law_ladder_xz_xz_xonly"


@cache
def on_arm(curve: str = "curve25519") -> Subject:
    """The ladder step, a shared difference and Fermat's inverse. Elements of Curve448 do not fit the registers."""
    return assembled(load_shipped(curve), "cortex-m4", ("sub", "inv"))


@cache
def on_another(cpu: str) -> Subject:
    return assembled(toy_spec("toy_mont"), cpu, ("sub",))


def assembled(spec, cpu: str, operations) -> Subject:
    options = Options(choose_target(None, cpu), "t", frozenset({"ecdh", "field"}), inverse="fermat")
    fields = Fields(BundleBuilder(spec, options))
    symbols = {fields.formulas.named("montgomery", "ladder-step", in_place=True).symbol, *map(fields.fe, operations)}
    group = add_curve(fields.bundle, fields)
    add_protocols(fields.bundle, fields, group)
    if group is not None:
        group.finish()
    subject = Subject.of(fields)
    assert symbols <= set(subject.kernels.sequences) <= set(subject.prove())
    return subject


@cache
def in_c() -> Subject:
    fields = fields_for(toy_spec("toy_mont"))
    str(fields.formulas.named("montgomery", "ladder-step"))
    return Subject.of(fields)


def with_line(subject: Subject, symbol: str, pattern: str, new: str, which: int = 0) -> Subject:
    """With a pattern replaced in one line of a function, of which the prover then reads no sequence but that."""
    lines, span = body(subject.bundle.files[KERNELS], symbol)
    at = [i for i in span if re.search(pattern, lines[i])][which]
    lines[at] = re.sub(pattern, new, lines[at], count=1)
    bundle = subject.with_text(KERNELS, "\n".join(lines)).bundle
    first = sorted(subject.kernels.sequences, key=symbol.__ne__)
    return Subject(bundle, replace(subject.kernels, program=programs(bundle)[0], sequences=first))


def refusal(subject: Subject) -> Refusal:
    with pytest.raises(Refusal) as caught:
        subject.prove()
    return caught.value


@pytest.mark.parametrize(
    ("curve", "symbol", "stride"),
    [
        ("curve25519", STEP, 23),
        ("curve25519", "t_fe_shared_sub", 1),
        ("curve25519", "t_fe_inv", 17),
        pytest.param("curve25519", STEP, 1, marks=pytest.mark.long),
        pytest.param("curve448", STEP, 1, marks=pytest.mark.long),
    ],
)
def test_no_instruction_can_be_left_out(curve, symbol, stride):
    needs_each_instruction(on_arm(curve), symbol, stride)


def needs_each_instruction(subject: Subject, symbol: str, stride: int) -> None:
    lines, span = body(subject.bundle.files[KERNELS], symbol)
    count = sum(lines[i].startswith(" ") for i in span)
    assert count >= 7
    for which in range(0, count, stride):
        error = refusal(with_line(subject, symbol, r"^ .*", "", which))
        assert (error.file, error.function) == (KERNELS, symbol)


@pytest.mark.parametrize("cpu", ["atmega328p", "cortex-m0plus", "rv32imc"])
@pytest.mark.parametrize(("symbol", "stride"), [(STEP, 5), ("t_fe_shared_sub", 1)])
def test_no_instruction_can_be_left_out_on_the_other_cores(cpu, symbol, stride):
    needs_each_instruction(on_another(cpu), symbol, stride)


@pytest.mark.parametrize(
    ("cpu", "pattern", "new", "cause"),
    [
        ("atmega328p", r"bare_mul", "bare_add", "is not"),
        ("atmega328p", r"call +t_fe_bare_mul", r"ldi r16, 1\n    mov r1, r16\n    \g<0>", "r1 and RAMPZ must be zero"),
        ("atmega328p", r"call +t_fe_bare_mul", r"in r0, 0x3f\n    cli\n    \g<0>", "the interrupt flag"),
        ("atmega328p", r"call +t_fe_bare_mul", r"\g<0>\n    \g<0>", "not a known address"),  # nothing survives a call
        ("cortex-m0plus", r"bare_mul", "bare_add", "is not"),
        ("cortex-m0plus", r"bl +t_fe_bare_mul", r"\g<0>\n    \g<0>", "not a known address"),
        ("rv32imc", r"bare_mul", "bare_add", "is not"),
        ("rv32imc", r"jal +t_fe_bare_mul", r"\g<0>\n    \g<0>", "not a known address"),
        ("rv32imc", r"lw +ra,", "lw t0,", "ra must be preserved"),
    ],
)
def test_a_wrong_sequence_is_refused_on_the_other_cores(cpu, pattern, new, cause):
    error = refusal(with_line(on_another(cpu), STEP, pattern, new))
    assert error.function == STEP and cause in error.cause


@pytest.mark.parametrize(
    ("cpu", "end", "planted"),
    [
        ("atmega328p", "ret", "call t_fe_bare_add"),
        ("atmega328p", "ret", "push r0"),
        ("atmega328p", "ret", "com r1"),
        ("cortex-m0plus", r"bx +lr|pop +\{.*pc\}", "bl t_fe_bare_add"),
        ("rv32imc", "ret", "jal t_fe_bare_add"),
        ("rv32imc", "ret", "lw ra, 0(sp)"),
        ("rv32imc", "ret", "addi sp, sp, -16"),
    ],
)
def test_a_private_kernel_makes_no_call_and_keeps_what_its_caller_needs(cpu, end, planted):
    subject, symbol = on_another(cpu), "t_fe_bare_sub"
    prove_function(subject.kernels.program, symbol)
    with pytest.raises(Refusal):
        prove_function(with_line(subject, symbol, rf"^ +({end})", rf"    {planted}\n\g<0>", -1).kernels.program, symbol)


@pytest.mark.parametrize(
    ("symbol", "pattern", "new", "cause"),
    [
        (STEP, r"held_mul", "held_sqr", "is not"),
        (STEP, r"held_sqr", "held_cube", "no function t_fe_held_cube"),
        (STEP, r"inline t_fe_held_sub", "inline t_fe_held_add", "not the straight-line code"),
        (STEP, r"sbcs", "subs", "not the straight-line code"),
        (STEP, r"//@ inline t_fe_held_sub", "", "not the limbs of one element"),
        (STEP, r"bl +t_fe_held_sqr", r"adds r3, r3, #1\n\g<0>", "not the limbs of one element"),
        (STEP, r"bl +t_fe_held_sqr", r"mov r3, r4\n\g<0>", "not the limbs of one element"),
        (STEP, r"bl +t_fe_held_sqr", r"subs r12, r0, #1\n    bne 1f\n1:\n\g<0>", "may depend on a secret"),
        (STEP, r"bl +t_fe_held_sqr", r"b 1f\n    mov r0, r1\n1:\n\g<0>", "no path reaches"),
        (STEP, r"bl +t_fe_held_mul", r"mov r8, r0\n\g<0>", "not a known address"),
        (STEP, r"bl +t_fe_held_mul", r"\g<0>\n\g<0>", "not a known address"),  # r8 does not survive a call
        (STEP, r"//@ inline t_fe_held_select", r"mov r11, #1\n\g<0>", "own secret bit"),
        (STEP, r"//@ inline t_fe_held_select", r"ldr r8, [r11]\n\g<0>", "may be secret"),
        (STEP, r"pop.*", r"mov r1, #0\n    str r1, [sp]\n\g<0>", "r4 must be preserved"),
        ("t_fe_shared_sub", r"held_sub", "held_add", "it gives add(a, b), not sub(a, b)"),
        ("t_fe_inv", r"subs +r12, r12, #1", r"\g<0>\n    subs r12, r12, r12", "raises to the power"),
    ],
)
def test_a_wrong_sequence_is_refused(symbol, pattern, new, cause):
    with pytest.raises(Refusal) as caught:
        with_line(on_arm(), symbol, pattern, new).prove()
    error = caught.value
    assert (error.file, error.function) == (KERNELS, symbol)
    assert cause in error.cause


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("t_fe x, z;", "t_fe z, x;", "t_xz must be defined as"),
        (f"void {STEP}(t_xz *p, t_xz *q,", f"void {STEP}(t_xz *q, t_xz *p,", "its parameters must be"),
        ("unsigned bit);\n\n", f"unsigned bit);\nvoid {STEP}(void);\n", "its contract gives the prototype"),
    ],
)
def test_the_header_must_agree_with_the_assembly(old, new, cause):
    assert cause in refusal(on_arm().edited(HEADER, old, new)).cause


def test_the_header_must_give_a_limb_its_width():
    assert "t_limb must be" in refusal(on_arm().edited("t_field.h", "uint32_t t_limb;", "uint16_t t_limb;")).cause


def test_c_may_not_call_a_private_kernel():
    subject = on_arm()
    text = subject.bundle.files["t_field.c"] + "void t_square(t_fe *r) { t_fe_held_sqr(r, r); }\n"
    error = refusal(subject.with_text("t_field.c", text))
    assert (error.file, error.line, error.function) == ("t_field.c", text.count("\n"), "t_fe_held_sqr")


def test_a_veneer_may_overwrite_r12_before_any_call():
    """The procedure call standard lets a linker do so between two sections."""
    subject = with_line(on_arm(), STEP, r"bl +t_fe_held_mul", r"mov r12, r8\n    mov r8, #0\n\g<0>")
    assert "not a known address" in refusal(subject).cause
    program = with_line(on_arm(), "t_fe_held_mul", r"^ ", "    mov r8, r12\n ").kernels.program
    with pytest.raises(Refusal, match="not a known offset"):
        prove_function(program, "t_fe_held_mul")


def test_a_veneer_may_overwrite_r12_before_a_jump_to_another_kernel():
    kernels = generate(["--prime", "2^31 - 1", "--cpu", "cortex-m4", "--sqr", "mul"], ["fe_sqr"])

    def through(register: str) -> None:
        text = kernels.text.replace("mov   r2, r1\n    b.w", f"mov {register}, r1\n    b.w")
        kernels.edited(text.replace("t_fe_mul:\n", f"t_fe_mul:\n    mov r2, {register}\n")).prove("fe_sqr")

    through("r3")
    with pytest.raises(Refusal, match="not a known offset"):
        through("r12")


@pytest.mark.parametrize(
    ("symbol", "pattern", "new"),
    [
        ("t_fe_held_sub", r"sbcs", "subs"),
        ("t_fe_held_sqr", r"bx +lr", r"mov r7, r6\n\g<0>"),
        ("t_fe_held_mul", r"bx +lr", r"sub sp, #4\n\g<0>"),
        ("t_fe_held_add", r"bx +lr", r"str r0, [r8]\n\g<0>"),
        ("t_fe_held_add", r"bx +lr", r"mov lr, r0\n\g<0>"),
        ("t_fe_held_121666a_plus_b", r"#0xdb42", "#0xdb41"),
        ("t_fe_held_select", r"sel +(\w+), (\w+), (\w+)", r"sel \1, \3, \2"),
    ],
)
def test_a_wrong_private_kernel_is_refused(symbol, pattern, new):
    program = with_line(on_arm(), symbol, pattern, new).kernels.program
    with pytest.raises(Refusal) as caught:
        prove_function(program, symbol)
    assert caught.value.function == symbol


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", bit);", ", 1);", "own secret bit"),
        (", bit);", ", bit & 1);", "only counters"),
        ("    t_fe_select(", "    if (bit) { return; }\n    t_fe_select(", "only counters"),
    ],
)
def test_in_c_too_the_bit_reaches_nothing_but_a_select(old, new, cause):
    assert cause in refusal(in_c().edited(FORMULAS, old, new)).cause


def test_a_step_that_ignores_its_bit_is_refused():
    text = re.sub(r"t_fe_select\((\S+), (\S+), \S+,", r"t_fe_select(\1, \2, \2,", in_c().bundle.files[FORMULAS])
    assert "when the bit is set" in refusal(in_c().with_text(FORMULAS, text)).cause
