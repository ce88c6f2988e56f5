"""Secrets are followed through conditional moves and through the MSP430's multiplier."""

import pytest

from support.auditing import PARTS, audited, linked
from support.whole import unproved_toy

# By the part: a is replaced by b if priv[0] is odd. Both are public, and neither is known.
CHOICES = {
    "host": '__asm__("testb $1, %2; cmovne %1, %0" : "+r"(a) : "r"(b), "m"(priv[0]) : "cc");',
    "aarch64": '__asm__("tst %w2, #1; csel %w0, %w1, %w0, ne" : "+r"(a) : "r"(b), "r"(priv[0]) : "cc");',
    "cortex-m4": '__asm__("tst %2, #1; it ne; movne %0, %1" : "+r"(a) : "r"(b), "r"(priv[0]) : "cc");',
}
# Between two public products, that of priv[0] is read through a register. The last two are in one block.
PRODUCT = r"""
    __asm__ volatile("mov #1, &0x4d0\n mov #0, &0x4d2\n mov #1, &0x4e0\n mov #0, &0x4e2\n jmp 1f\n nop\n 1:");
    __asm__ volatile("mov %1, &0x4d0\n mov #0, &0x4e2\n mov @%2, %0\n mov #1, &0x4d0\n mov #0, &0x4e2"
                     : "=&r"(a) : "r"((unsigned)priv[0]), "r"(0x4e4) : "memory");
"""


@pytest.mark.parametrize(("cpu", "statement"), [*CHOICES.items(), ("msp430fr5994", PRODUCT)], ids=[*CHOICES, "product"])
def test_a_branch_on_what_a_secret_chose_or_multiplied_is_refused(cpu, statement, tmp_path):
    folder = unproved_toy("toy_wm3", *PARTS[cpu], "--ops", "ecdh,sign,encode")
    planted = f"{{ unsigned a = peer[0], b = peer[1]; {statement} if (a & 1) {{ volatile unsigned slow = b; }} }}\n"
    edit = "t_ecdh.c", r"(?=    t_normalize\(&r\);)", lambda _: planted
    (fault,) = audited(folder, linked(folder, cpu, tmp_path, edits=[edit]), ["ecdh"]).faults
    assert "a branch depends on the secret `priv`" in fault.cause
