"""How AVR assembly is written: each instruction's operands, the guards, and the lines before a symbol."""

from collections.abc import Container, Sequence

from curveproof.machine.lexer import Lines
from curveproof.machine.syntax import FUNCTION, LABEL, OperandKind, Syntax, between, forms

_FAR = "__AVR_HAVE_ELPMX__"


def _registers(words: str, numbers: range) -> OperandKind:
    return OperandKind(words, "|".join(f"r{number}" for number in numbers))


_ANY = _registers("a register", range(32))
_HIGH = _registers("r16 to r31", range(16, 32))
_EVEN = _registers("an even register", range(0, 32, 2))
_PAIR = _registers("r24, r26, r28 or r30", range(24, 32, 2))
_BYTE, _SIX_BITS = between(0, 255), between(0, 63)
_POINTER = OperandKind("X, Y or Z with or without +", r"[XYZ]\+?")
_DISPLACED = OperandKind("Y+N or Z+N from 0 to 63", r"[YZ]\+(?!0x)<number>", range(64))


class AvrSyntax(Syntax):
    instructions = forms(
        ("add adc sub sbc cp cpc and or eor mul mov", [(_ANY, _ANY)]),
        ("subi sbci cpi andi ori ldi", [(_HIGH, _BYTE)]),
        ("ldi", [(_HIGH, OperandKind("lo8, hi8 or hh8 of a table", r"(?:lo8|hi8|hh8)\(<table>\)"))]),
        ("clr neg com inc dec lsl rol lsr ror asr swap push pop", [(_ANY,)]),
        ("adiw sbiw", [(_PAIR, _SIX_BITS)]),
        ("movw", [(_EVEN, _EVEN)]),
        ("ld", [(_ANY, _POINTER)]),
        ("st", [(_POINTER, _ANY)]),
        ("ldd", [(_ANY, _DISPLACED)]),
        ("std", [(_DISPLACED, _ANY)]),
        ("lpm elpm", [(_ANY, OperandKind("Z or Z+", r"Z\+?"))]),
        ("in", [(_ANY, _SIX_BITS)]),
        ("out", [(_SIX_BITS, _ANY)]),
        ("rjmp breq brne brcs brcc", [(LABEL,)]),
        ("rjmp call", [(FUNCTION,)]),
        ("ret cli nop sec clc clt", [()]),
    )
    hash_instructions = forms(("bst bld", [(_ANY, between(0, 7))]))
    table_section = ".progmem.data"  # LPM reads flash, and .rodata is linked at an address in RAM

    @property
    def macros(self) -> Sequence[str]:
        return (_FAR,) if "any" in self.bundle.features else ()

    def depends_on_macros(self, mnemonics: Container[str]) -> bool:
        return "lpm" in mnemonics or "elpm" in mnemonics

    def read_head(self, lines: Lines) -> None:
        features = self.bundle.features
        lines.guard("!defined(__AVR_HAVE_MUL__) || !defined(__AVR_HAVE_MOVW__)")
        if "xmega" in features:
            lines.guard("!defined(__AVR_XMEGA__)")
        if "any" not in features:
            lines.guard(f"!defined({_FAR})" if "elpm" in features else f"defined({_FAR})")

    def function_preamble(self, name: str) -> list[str]:
        return [".balign 2", f".global {name}", f".type {name}, @function"]

    def table_preamble(self, name: str) -> list[str]:
        return [f".type {name}, @object"]
