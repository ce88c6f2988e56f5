"""x86-64 instructions, decoded by Capstone, in a form that is the same for each choice that an assembler has."""

import re
from collections.abc import Sequence

import capstone

from curveproof.errors import Refusal
from curveproof.machine.elf import LinkedImage
from curveproof.machine.encoding import Decoded, Encoding, Locate, Meaning
from curvespec.bundle import Bundle

_SYNONYMS = {"cmovcq": "cmovbq", "cmovncq": "cmovaeq", "jnz": "jne", "retq": "ret", "movabsq": "movq"}
_PREFIXES = bytes.fromhex("26 2e 36 3e 64 65 66 67 f0 f2 f3")
_OWN_PREFIX = {"adcxq": 0x66, "adoxq": 0xF3, "endbr64": 0xF3}
_INVERTED = {0xC4: 14, 0xC5: 15}  # by the first byte of a VEX prefix: the register bit that may go unused
_NUMBER = r"-?(?:0x[0-9a-f]+|\d+)"


class X86Encoding(Encoding):
    machine = "EM_X86_64"
    longest = 15
    alignment = 1

    def __init__(self, flags: int) -> None:
        super().__init__(flags)
        self._decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
        self._decoder.syntax = capstone.CS_OPT_SYNTAX_ATT

    def check_core(self, bundle: Bundle, image: LinkedImage) -> None:
        if image.address_bits != 64:
            raise Refusal("the program is for x32, and the kernels are proved for 64-bit pointers")

    def decode(self, code: bytes, address: int) -> Decoded | None:
        """Capstone does not show every needless prefix, and cores differ in what some do, so all are refused."""
        for _, size, mnemonic, text in self._decoder.disasm_lite(code, address, 1):
            opcode = code[code[0] == _OWN_PREFIX.get(mnemonic) :]
            if opcode[opcode[0] >> 4 == 4] in _PREFIXES or opcode[0] in _PREFIXES:
                return None
            relative = re.fullmatch(rf"({_NUMBER})?\(%rip\)(.*)", text)
            text = f"{address + size + int(relative[1] or '0', 0)}{relative[2]}" if relative else text
            return Decoded(size, _normal(mnemonic, text.split(", ") if text else [], bool(relative)))
        return None

    def expect(self, mnemonic: str, operands: Sequence[str], locate: Locate) -> Meaning:
        if mnemonic.startswith("j"):
            return _normal(mnemonic, [str(locate(operands[0]))])
        if operands and operands[0].endswith("(%rip)"):
            return _normal(mnemonic, [str(locate(operands[0].removesuffix("(%rip)"))), *operands[1:]], True)
        return _normal(mnemonic, operands)

    def idle_bit(self, code: bytes, bit: int) -> int:
        """A VEX prefix holds its register bits inverted."""
        return int(bit == _INVERTED.get(code[0]))


def _normal(mnemonic: str, operands: Sequence[str], relative: bool = False) -> Meaning:
    """`relative` says that the first operand is an address that moves with the code."""
    if mnemonic == "imulq" and len(operands) == 2 and operands[0].startswith("$"):
        operands = [*operands, operands[1]]
    return _SYNONYMS.get(mnemonic, mnemonic), relative, *map(_operand, operands)


def _operand(text: str) -> object:
    parts = re.fullmatch(rf"(\$?)({_NUMBER})?(\(%\w+\))?", text)
    return (parts[1], int(parts[2] or "0", 0) % (1 << 64), parts[3]) if parts else text


ENCODING = X86Encoding
