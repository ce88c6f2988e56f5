"""The instructions of Armv6-M, and three macros that keep a word in the code, since no instruction can hold one."""

from curveproof.isa.thumb.syntax import LOW, SP, R, ThumbSyntax, rising
from curveproof.machine.lexer import Lines
from curveproof.machine.syntax import FUNCTION, LABEL, OperandKind, between, forms

# No label of a kernel has five digits. The word lies four bytes before the ADD, which reads PC as its own address + 4.
MACROS = (
    "#define LOAD_WORD(r, word) ldr r, 10001f; b 10002f; .balign 4; 10001: .long word; 10002:",
    "#define LOAD_ADDRESS(r, table) LOAD_WORD(r, table - . - 8) add r, pc",
    "#define JUMP(r, kernel) LOAD_WORD(r, kernel - . - 8) add pc, r",
)


def _words_up_to(most: int) -> OperandKind:
    return OperandKind(f"#4N up to {most}", "#<number>", range(0, most + 1, 4))


def _list(words: str, last: str = "") -> OperandKind:
    return OperandKind(f"{{low registers in rising order{words}}}", rf"\{{(?!\}}){rising(8)}{last}\}}")


_OPENED = OperandKind("(r0 to (r7", r"\(r[0-7]")
_PLACES = (
    OperandKind("[low register, #4N] up to 124", r"\[r[0-7](?:, #<number>)?\]", range(0, 125, 4)),
    OperandKind("[sp, #4N] up to 1020", r"\[sp(?:, #<number>)?\]", range(0, 1021, 4)),
    OperandKind("[low register, low register]", r"\[r[0-7], r[0-7]\]"),
)


class Armv6mSyntax(ThumbSyntax):
    instructions = forms(
        ("adds subs", [(LOW, LOW, LOW), (LOW, LOW, between(0, 7, "#")), (LOW, between(0, 255, "#"))]),
        ("adcs sbcs ands orrs eors mvns uxth", [(LOW, LOW)]),
        ("rsbs", [(LOW, LOW, between(0, 0, "#"))]),
        ("lsls lsrs asrs", [(LOW, LOW, between(1, 31, "#"))]),
        ("muls", [(LOW, LOW, LOW)]),
        ("add mov", [(R, R)]),
        ("movs", [(LOW, between(0, 255, "#"))]),
        ("add sub", [(SP, _words_up_to(508))]),
        ("add", [(LOW, SP, _words_up_to(1020))]),
        ("ldr str", [(LOW, place) for place in _PLACES]),
        ("ldm stm", [(OperandKind("r0! to r7!", "r[0-7]!"), _list(""))]),
        ("push", [(_list(", perhaps lr", "(?:lr)?"),)]),
        ("pop", [(_list(", perhaps pc", "(?:pc)?"),)]),
        ("msr", [(OperandKind("APSR_nzcvq", "APSR_nzcvq"), LOW)]),
        (".inst.w", [(OperandKind("the word of vpop {s0-s15}", "0xecbd0a10"),)]),
        ("b beq bne", [(LABEL,)]),
        ("bl", [(FUNCTION,)]),
        ("bx", [(R,)]),
        ("LOAD_WORD", [(_OPENED, OperandKind("N) of 32 bits", r"<number>\)", range(1 << 32)))]),
        ("LOAD_ADDRESS", [(_OPENED, OperandKind("TABLE)", r"<table>\)"))]),
        ("JUMP", [(_OPENED, OperandKind("KERNEL)", r"<function>\)"))]),
    )
    wrong_core = "__ARM_ARCH_PROFILE != 'M'"
    plainest_core = "cortex-m0"

    def read_head(self, lines: Lines) -> None:
        super().read_head(lines)
        lines.expect(*MACROS)
