"""RV32 instructions in a form that is the same whether or not the assembler compressed them."""

from collections.abc import Sequence

from curveproof.errors import Refusal
from curveproof.isa.rv32.decoding import BRANCHES, NAMES, RA, ZERO, Rv32Instruction, decode, size_of
from curveproof.machine.elf import LinkedImage
from curveproof.machine.encoding import Decoded, Encoding, Locate, Meaning
from curvespec.bundle import Bundle

_ONES = 0xFFFFFFFF
_COMMUTING = ("add", "and", "or", "xor", "mul")
_EMBEDDED = 8  # the ELF flag of the ABI that has 16 registers


class Rv32Encoding(Encoding):
    machine = "EM_RISCV"
    longest = 8  # `lla` is an AUIPC and an ADDI

    def check_core(self, bundle: Bundle, image: LinkedImage) -> None:
        if image.address_bits != 32 or image.flags & _EMBEDDED:
            raise Refusal("the program is for RV64 or RV32E, and the kernels are proved for RV32I")

    def decode(self, code: bytes, address: int) -> Decoded | None:
        if (found := decode(code)) is None:
            return None
        if found.name == "auipc":
            low = decode(code[4:]) if size_of(code[4:]) == 4 else None
            if low is None or low[:3] != ("addi", found.target, found.target):
                return None
            return Decoded(8, Rv32Instruction("lla", found.target, number=address + found.number + low.number & _ONES))
        if found.name in (*BRANCHES, "jal"):
            found = found._replace(number=address + found.number & _ONES)
        return Decoded(size_of(code), _normal(found))

    def expect(self, mnemonic: str, operands: Sequence[str], locate: Locate) -> Meaning:
        registers = [NAMES.index(operand) for operand in operands if operand in NAMES]
        match mnemonic, *operands:
            case ("ret",):
                found = Rv32Instruction("jalr", ZERO, RA)
            case "j" | "jal", target:
                found = Rv32Instruction("jal", RA if mnemonic == "jal" else ZERO, number=locate(target))
            case "beqz" | "bnez", _, target:
                found = Rv32Instruction(mnemonic[:3], first=registers[0], number=locate(target))
            case "lla", _, table:
                found = Rv32Instruction(mnemonic, registers[0], number=locate(table))
            case "lw" | "sw", _, place:
                offset, _, base = place.removesuffix(")").partition("(")
                loaded, stored = (registers[0], 0) if mnemonic == "lw" else (0, registers[0])
                found = Rv32Instruction(mnemonic, loaded, NAMES.index(base), stored, int(offset, 0))
            case "lui", _, number:
                found = Rv32Instruction(mnemonic, registers[0], number=int(number, 0) << 12)
            case _:
                written, first, second = (*registers, 0, 0)[:3]
                immediate = 0 if operands[-1] in NAMES else int(operands[-1], 0)
                name = "addi" if mnemonic in ("mv", "li") else mnemonic
                found = Rv32Instruction(name, written, first, second, immediate)
        return _normal(found)


def _normal(found: Rv32Instruction) -> Meaning:
    """To compress an instruction, an assembler may swap its sources, or copy a register by adding it to zero."""
    if found.name in _COMMUTING:
        found = found._replace(first=max(found.first, found.second), second=min(found.first, found.second))
    return found._replace(name="addi") if found.name == "add" and found.second == ZERO else found


ENCODING = Rv32Encoding
