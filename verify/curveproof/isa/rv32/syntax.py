"""How RV32 assembly is written: each instruction's operands, the guard, and the lines before a symbol."""

from curveproof.machine.lexer import Lines
from curveproof.machine.syntax import FUNCTION, LABEL, OperandKind, Syntax, between, forms

_NAME = "(?:a[0-7]|t[0-6]|s[0-9]|s1[01])"  # gp and tp are left alone, and ra is only saved and restored
_R, _SP = OperandKind("a register", _NAME), OperandKind("sp", "sp")
_SOURCE = OperandKind("a register or zero", f"{_NAME}|zero")
_SMALL = between(-2048, 2047)
_PLACE = OperandKind("N(register) from -2048 to 2047", rf"<number>\((?:{_NAME}|sp)\)", range(-2048, 2048))


class Rv32Syntax(Syntax):
    instructions = forms(
        ("add sub and or xor sltu mul mulhu", [(_R, _SOURCE, _SOURCE)]),
        ("addi andi ori xori sltiu", [(_R, _SOURCE, _SMALL)]),
        ("addi", [(_R, _SP, _SMALL), (_SP, _SP, _SMALL)]),
        ("slli srli srai", [(_R, _SOURCE, between(1, 31))]),
        ("mv", [(_R, _R)]),
        ("li", [(_R, _SMALL)]),
        ("lui", [(_R, between(0, 0xFFFFF))]),
        ("lla", [(_R, OperandKind("a table", "<table>"))]),
        ("lw", [(_R, _PLACE)]),
        ("sw", [(_SOURCE, _PLACE)]),
        ("lw sw", [(OperandKind("ra", "ra"), _PLACE)]),
        ("jal", [(FUNCTION,)]),
        ("beqz bnez", [(_R, LABEL)]),
        ("j", [(LABEL,), (FUNCTION,)]),
        ("ret", [()]),
    )

    def read_head(self, lines: Lines) -> None:
        """With relaxation, a linker could reach a table through gp, or by its absolute address."""
        lines.guard("__riscv_xlen != 32 || !(defined(__riscv_mul) || defined(__riscv_zmmul)) || defined(__riscv_32e)")
        lines.expect(".option norelax")

    def function_preamble(self, name: str) -> list[str]:
        alignment = 2 if self.bundle.options.get("opt") == "size" else 4
        return [f".balign {alignment}", *self.exported(name), f".type {name}, @function"]

    def table_preamble(self, name: str) -> list[str]:
        return [".balign 4", f".type {name}, @object"]

    def trailer(self) -> list[str]:
        """Without this note a linker for Linux makes the stack executable. On bare metal, GNU ld objects to it."""
        return ["#if defined(__linux__)", '.section .note.GNU-stack,"",@progbits', "#endif"]
