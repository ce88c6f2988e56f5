"""Each planted fault is refused, at its place and with its secret."""

import re
import subprocess

import pytest

from support.auditing import CLANG, PARTS, audited, each_part, linked
from support.images import sources_of
from support.whole import unproved_toy

ECDH, CURVE = "t_ecdh.c", "t_curve.c"
IN_ECDH = r"(?=    t_normalize\(&r\);)"
IN_SIGN = r"(?=        t_nonce_point_x)"
ON_ONE_VALUE = "if ((uint8_t){} == 0x5a) {{ volatile int slow = 0; slow++; }}\n"


def toy(cpu="cortex-m4", *options):
    return unproved_toy("toy_wm3", *PARTS[cpu], "--ops", "ecdh,sign,encode", *options)


def fault_of(cpu, work, function, *edits, flags=(), results=False, **others):
    found = audited(toy(cpu), linked(toy(cpu), cpu, work, *flags, edits=edits, **others), [function], results)
    (fault,) = found.faults
    assert fault.function == f"t_{function}" and fault.symbol and fault.address
    return fault, found.functions[0]


@pytest.mark.parametrize("cpu", each_part("cortex-m3", "atmega4809"))
def test_without_a_fault_all_is_proved(cpu, tmp_path):
    found = audited(toy(cpu), linked(toy(cpu), cpu, tmp_path), ["keypair", "ecdh", "ecdsa_sign"], results=True)
    assert found.faults == []
    assert [(each.constant_time, each.wiped) for each in found.functions] == [("proved", "proved")] * 3
    assert [each.result for each in found.functions] == ["proved", "proved", "source only"]


def test_an_element_survives_a_copy_by_signed_bytes(tmp_path):
    """Under -Os, picolibc's memcpy loads with LB."""
    found = audited(toy("rv32imc"), linked(toy("rv32imc"), "rv32imc", tmp_path, "-Os"), ["ecdh"], results=True)
    assert [each.result for each in found.functions] == ["proved"]


def test_a_bootloader_above_128_kb_jumps_through_eind(tmp_path):
    folder, elf = toy("atmega2560"), tmp_path / "boot.elf"
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\n")
    flags = ["-mmcu=atmega2560", "-Os", "-mcall-prologues", "-Wl,--section-start=.text=0x30000"]
    subprocess.run(["avr-gcc", *flags, tmp_path / "main.c", *sources_of(folder), "-o", elf], check=True)
    found = audited(folder, elf, ["keypair"])
    assert found.faults == [] and "EIND is 1" in found.assumptions


def test_the_jumps_of_armv6m_and_of_rv32s_memset_are_followed(tmp_path):
    for cpu, function in (("cortex-m0plus", "ecdh"), ("rv32imc", "signature_to_der")):
        folder = unproved_toy("toy_wm3", *PARTS[cpu], "--ops", "ecdh,verify,encode", "--opt", "size")
        found = audited(folder, linked(folder, cpu, tmp_path / cpu), [function, "ecdsa_verify"])
        assert found.faults == []
    assert any("memset's computed jumps" in each for each in found.assumptions)


def test_the_loop_that_wipes_is_run_for_a_known_length_and_rests_on_its_source_otherwise(tmp_path):
    folder = unproved_toy("toy_mont", *PARTS["cortex-m4"], "--ops", "ecdh", "--opt", "size")
    found = audited(folder, linked(folder, "cortex-m4", tmp_path / "right"), ["wipe", "ecdh"])
    assert found.faults == []
    assert {each.function: each.memory for each in found.functions} == {"t_wipe": "source only", "t_ecdh": "proved"}
    edit = ("t_wipe.c", r"bytes\[i\] = 0", "bytes[i + 1] = 0")
    (fault,) = audited(folder, linked(folder, "cortex-m4", tmp_path / "wrong", edits=[edit]), ["ecdh"]).faults
    assert fault.symbol == "t_zero_bytes"


def test_a_secret_that_compiled_c_leaves_in_x18(tmp_path):
    leaves = ECDH, IN_ECDH, '__asm__ volatile("mov x18, %0" : : "r"((size_t)priv[0]) : "x18");\n'
    assert audited(toy("aarch64"), linked(toy("aarch64"), "aarch64", tmp_path, edits=[leaves]), ["ecdh"]).faults == []
    uncleared = "t_internal.h", r"__has_attribute\(zero_call_used_regs\)", "0"
    assert "in x18" in fault_of("aarch64", tmp_path / "uncleared", "ecdh", leaves, uncleared)[0].cause


def test_constants_in_mapped_flash_are_read(tmp_path):
    table = "{ static const uint8_t k[] = {0, 9}; volatile uint8_t i = %d; secret[k[i]] = 0; }\n"
    elf = linked(toy("atmega4809"), "atmega4809", tmp_path, edits=[(ECDH, IN_ECDH, table % 0)])
    assert audited(toy("atmega4809"), elf, ["ecdh"]).faults == []
    assert "offset 9 is outside" in fault_of("atmega4809", tmp_path / "9", "ecdh", (ECDH, IN_ECDH, table % 1))[0].cause


@pytest.mark.parametrize("cpu", each_part("cortex-m3", "atmega4809", "msp430fr5994"))
def test_a_branch_on_one_value_of_a_key_byte(cpu, tmp_path):
    fault, verdict = fault_of(cpu, tmp_path, "ecdh", (ECDH, IN_ECDH, ON_ONE_VALUE.format("priv[0]")))
    assert "depends on the secret `priv`" in fault.cause and fault.symbol.startswith("t_do_ecdh")
    assert verdict.constant_time == "refused"
    if not cpu.startswith("atmega"):  # avr-gcc's debug information is stabs
        assert "0x5a" in (tmp_path / "sources" / fault.file).read_text().split("\n")[fault.line - 1]


@pytest.mark.parametrize(
    "cpu", each_part("cortex-m0plus", "cortex-m3", "rv32imc", "aarch64", "atmega4809", "msp430fr5994")
)
def test_a_branch_on_one_value_of_a_nonce_byte(cpu, tmp_path):
    fault, _ = fault_of(cpu, tmp_path, "ecdsa_sign", ("t_ecdsa.c", IN_SIGN, ON_ONE_VALUE.format("k.v[0]")))
    assert "a branch depends on the secret" in fault.cause


IN_THE_C = {
    "a secret index": ("{ volatile uint8_t x = peer[priv[0] & 1]; }", "an address depends on the secret `priv`"),
    "a division": ("{ volatile unsigned x = 77; x = x / (priv[0] | 1u); }", "time that this instruction takes"),
    "a write past the output": ("secret[T_SECRET_BYTES] = 0;", "offset 1 is outside `secret`"),
    "a read past an input": ("{ volatile uint8_t x = peer[2]; }", "offset 2 is outside `peer`"),
    "a write to an input": ("((uint8_t *)peer)[0] = 0;", "`peer`, which is an input"),
    "a variable of the program": ("{ static volatile uint8_t kept; kept = priv[0]; }", "kept.* is outside the stack"),
    "a secret length": ("memset(secret, 0, priv[0] & 1); t_fe_to_be(secret, &r.x);", "depends on the secret `priv`"),
    "a secret status": ("{ volatile int status = priv[0] & 1; return status; }", "depends on the secret `priv`"),
}


@pytest.mark.parametrize("cpu", ["cortex-m4", "host"])
@pytest.mark.parametrize("name", IN_THE_C)
def test_a_fault_in_the_c(name, cpu, tmp_path):
    statement, cause = IN_THE_C[name]
    assert re.search(cause, fault_of(cpu, tmp_path, "ecdh", (ECDH, IN_ECDH, statement), flags=["-O0"])[0].cause)


def test_a_branch_on_the_random_source(tmp_path):
    edit = "t_keys.c", r"(?=        if \(t_do_public_key\(pub)", ON_ONE_VALUE.format("priv[0]")
    assert "output of `rng`" in fault_of("cortex-m4", tmp_path, "keypair", edit)[0].cause


def test_a_branch_on_a_message_of_any_length(tmp_path):
    edit = "t_hash.c", r"(?=        part = len & 63)", "if (len > 1000) " + ON_ONE_VALUE.format("msg[len - 1]")
    folder = unproved_toy("toy_wm3", *PARTS["cortex-m4"], "--ops", "hash")
    (fault,) = audited(folder, linked(folder, "cortex-m4", tmp_path, edits=[edit]), ["hash_update"]).faults
    assert "a branch depends on" in fault.cause and "`msg`" in fault.cause


@pytest.mark.parametrize(
    "edits", [[], [("t_hash.c", r"msg, part\);\n(?= +ctx->used = \(uint8_t\)part)", "msg, part + 2);\n")]]
)
def test_a_copy_of_any_length_by_one_instruction(edits, tmp_path):
    """At -Os, gcc makes `rep movsb` of memcpy."""
    folder = toy("host", "--ops", "hash")
    found = audited(folder, linked(folder, "host", tmp_path, "-Os", edits=edits), ["hash_update"])
    assert bool(found.faults) == bool(edits), found.faults


def test_a_write_past_the_output_of_a_function_with_no_secret(tmp_path):
    edit = "t_encode.c", r"if \(\*len <= size\)", "if (*len < size)"
    assert "can pass the end of `out`" in fault_of("cortex-m4", tmp_path, "public_key_to_sec1", edit)[0].cause


def test_an_instruction_with_no_meaning(tmp_path):
    fault, _ = fault_of("cortex-m4", tmp_path, "ecdh", (ECDH, IN_ECDH, '__asm__ volatile("svc 0");'))
    assert "no meaning for `svc" in fault.cause and fault.is_undecided


def own_wipe(size):
    """The edit and the C for a wipe of just so many bytes."""
    lines = [*(f"movs r{n}, #0" for n in range(4)), "mov r12, r0", *["push {r0}"] * (size // 4), f"add sp, #{size}"]
    code = "\\n".join([*lines, "msr APSR_nzcvqg, r0", "bx lr"])
    edit = ECDH, r"(?s)if \(!T_OPTIMIZED\).*?\n    }\n(?=    return)", "{ void wipe(void); wipe(); }"
    return edit, f'__attribute__((naked)) void wipe(void) {{ __asm__("{code}"); }}'


def test_a_wipe_that_is_one_word_short(tmp_path):
    def faults(size):
        (work := tmp_path / str(size)).mkdir()
        edit, more = own_wipe(size)
        return audited(toy(), linked(toy(), "cortex-m4", work, edits=[edit], more=more), ["ecdh"]).faults

    size = int(re.search(r"to (\d+) below", faults(0)[0].cause)[1]) + 3 & -4
    assert faults(size) == []
    while not (left := faults(size := size - 4)):  # the wrapper's own frame lies above the wipe
        pass
    assert re.search(r"secret `priv` in [1-4] bytes? of the stack", left[0].cause)


def test_a_secret_that_is_left_in_a_register(tmp_path):
    edit = ECDH, r"(?=    return status;)", '__asm__ volatile("mov r12, %0" : : "r"(priv[0]) : "r12");\n'
    fault, verdict = fault_of("cortex-m4", tmp_path, "ecdh", edit)
    assert re.search("secret `priv` in .*r12", fault.cause)
    assert (verdict.constant_time, verdict.wiped) == ("proved", "refused")


@pytest.mark.parametrize(
    ("bits", "cpu", "cause"), [(32, "cortex-m0", "a branch"), (32, "cortex-m3", "the time"), (16, "cortex-m0", "")]
)
def test_portable_c_where_long_products_leak(bits, cpu, cause, tmp_path):
    folder = unproved_toy("toy_wm3", "--isa", "c", "--limb-bits", str(bits), "--ops", "ecdh")
    found = audited(folder, linked(folder, cpu, tmp_path), ["ecdh"], results=True)
    assert [fault.cause[: len(cause)] for fault in found.faults] == [cause] * bool(cause)
    assert found.functions[0].result == "source only"


MISCOMPILED = {
    "a loop count": ("ecdh", CURVE, r"(?s)(void t_window_sum.*?)left > 0", r"\1left > 1"),
    "a coordinate": ("ecdh", ECDH, r"&r\.x", "&r.y"),
    "a range check": ("public_key", CURVE, r" \^ t_is_zero_\d\(k\)", ""),
}


@pytest.mark.parametrize("cpu", ["cortex-m4", "atmega2560"])
@pytest.mark.parametrize("name", MISCOMPILED)
def test_code_that_computes_something_else(name, cpu, tmp_path):
    function, *edit = MISCOMPILED[name]
    fault, verdict = fault_of(cpu, tmp_path, function, edit, results=True)
    assert "does not compute its specification" in fault.cause and "the scalar 0x" in fault.failing_input
    assert verdict.result == "source only"


@pytest.mark.parametrize(
    ("function", "edit"),
    [
        ("ecdh", ("t_formulas.c", r"t_fe_sub\(", "t_fe_add(")),
        ("ecdh", ("t_powers.c", r"t_fe_mul\(", "t_fe_add(")),
        ("keypair", ("t_keys.c", "tries < 64", "tries < 63")),
        ("keypair", ("t_keys.c", "tries < 64", "tries < 65")),
        ("keypair", ("t_keys.c", r"(?=        if \(t_do_public_key\(pub)", "if (tries == 40) priv[0] |= 1;")),
        ("keypair", ("t_keys.c", r"BYTES\) == 0", "BYTES) <= 0")),
    ],
)
def test_a_miscompiled_formula_or_draw_is_not_proved(function, edit, tmp_path):
    folder = toy("msp430f1611")
    found = audited(folder, linked(folder, "msp430f1611", tmp_path, cc=CLANG, edits=[edit]), [function], results=True)
    assert found.functions[0].result == "source only"
