"""AVR instructions: their effects, their size and their text.

An operand that is a string is printed as it is. Until addressing is done, a `load` or `store` has only its register,
and in `arg` a pointer and an offset.
"""

from collections.abc import Sequence

from curvesmith.machine.instruction import FAR, MARKERS, Effects, Immediate, Indexed, Indirect, Instruction
from curvesmith.machine.printing import Printer, aligned
from curvesmith.target import Target

X, Y, Z = 26, 28, 30
SREG, SPH, SPL, RAMPZ = "0x3f", "0x3e", "0x3d", "0x3b"
_READS_CARRY = {"adc", "sbc", "sbci", "ror"}
_ARITHMETIC = {"add", "sub", "subi", "lsr", "neg", "adiw", "sbiw", *_READS_CARRY}
EFFECTS = Effects(
    reads_carry=_READS_CARRY,
    writes_carry={*_ARITHMETIC, "mul", "loop", "dec", "seek"},  # a base register may slide at the last three
    updates={*_ARITHMETIC, "and", "or", "eor", "dec", "loop", "hold"},
)
_ON_PAIRS = ("movw", "adiw", "sbiw")  # their text names only the lower register of each pair
_BASE_NAMES = {X: "X", Y: "Y", Z: "Z"}


def argument_pair(argument: int) -> int:
    """The lower of the two registers in which an argument arrives."""
    return 24 - 2 * argument


def instruction(name: str, target: int | str, source: int | str | Immediate) -> Instruction:
    return Instruction(name, (target,), (source,))


def push(register: int) -> Instruction:
    return Instruction("push", src=(register,))


def pop(register: int) -> Instruction:
    return Instruction("pop", (register,))


def copy_pair(target: int, source: int) -> Instruction:
    return Instruction("movw", (target, target + 1), (source, source + 1))


def add_constant(pair: int, amount: int) -> list[Instruction]:
    """Move a pointer pair; this destroys the carry."""
    if not amount:
        return []
    if abs(amount) < 64 and pair >= 24:
        return [Instruction("adiw" if amount > 0 else "sbiw", (pair, pair + 1), (Immediate(abs(amount)),))]
    low, high = Immediate(-amount & 255), Immediate(-amount >> 8 & 255)
    return [instruction("subi", pair, low), instruction("sbci", pair + 1, high)]


def read_stack_pointer(pair: int) -> list[Instruction]:
    return [instruction("in", pair, SPL), instruction("in", pair + 1, SPH)]


def write_stack_pointer(target: Target, pair: int, spare: int) -> list[Instruction]:
    """No interrupt may come between the two halves. An XMEGA sees to that by itself."""
    write = [instruction("out", SPL, pair), instruction("out", SPH, pair + 1)]
    if "xmega" in target.features:
        return write
    return [instruction("in", spare, SREG), Instruction("cli"), *write, instruction("out", SREG, spare)]


def return_address_bytes(target: Target) -> int:
    """An XMEGA has a boot section above its flash."""
    has_boot_section = "xmega" in target.features and "avrxt" not in target.features
    return 3 if (target.flash or 0) + has_boot_section > 128 << 10 else 2


def size(code: Sequence[Instruction]) -> int:
    """In bytes."""
    return sum(4 if ins.encoding == FAR or ins.name == "call" else 2 for ins in code if ins.name not in MARKERS)


class AvrPrinter(Printer):
    def register(self, number: int) -> str:
        return f"r{number}"

    def text(self, ins: Instruction) -> str:
        if ins.name == "mul":
            operands = ins.src
        else:
            operands = (ins.dst[0], ins.src[0]) if ins.name in _ON_PAIRS else ins.dst + ins.src
        return f"{ins.name} {', '.join(map(self._operand, operands))}"

    def jump_back(self, end: Instruction, label: int) -> list[str]:
        if end.encoding != FAR:
            return [aligned(f"brne {label}b")]
        done = self.new_label()
        return [aligned(f"breq {done}f"), aligned(f"rjmp {label}b"), f"{done}:"]

    def _operand(self, operand: int | str | Immediate | Indexed | Indirect) -> str:
        if isinstance(operand, int):
            return self.register(operand)
        if isinstance(operand, Indexed):
            return f"{_BASE_NAMES[operand.base]}+{operand.offset}"
        if isinstance(operand, Indirect):
            return _BASE_NAMES[operand.base] + ("+" if operand.step else "")
        return operand if isinstance(operand, str) else str(operand.value)
