"""Armv6-M instructions: their time on a Cortex-M0+, their size and their text.

An instruction is named as it is written. Its operands are registers, and its `modifier` is what follows them.
"""

from collections.abc import Sequence

from curvesmith.machine.instruction import FAR, MARKERS, Indexed, Instruction
from curvesmith.machine.loops import total_cost
from curvesmith.machine.printing import Printer, aligned
from curvesmith.targets.thumb.code import LR, ONES, PC, SP, register_list, register_name

CALL = 3  # cycles of BL, which count in the callee's
_LISTS = ("ldm", "stm", "push", "pop")
_TIED = ("adcs", "sbcs", "ands", "orrs", "eors", "add")  # their first source is their destination, and is not written
_CYCLES = {"bl": 0, "ldr": 2, "str": 2, "bx": 2, "end": 2, "msr": 3, "LOAD_WORD": 4, "LOAD_ADDRESS": 5, "JUMP": 6}
# A macro's padding is included.
_BYTES = {"bl": 4, "msr": 4, ".inst.w": 4, "LOAD_WORD": 10, "LOAD_ADDRESS": 12, "JUMP": 12}
_LONGEST_STACK_STEP = 508


def signed(value: int) -> int:
    return value - (value >> 31 << 32)


def is_short(value: int) -> bool:
    """Whether a constant takes at most two instructions."""
    return -256 <= signed(value) < 256


def load_constant(register: int, value: int) -> list[Instruction]:
    """This keeps the carry."""
    if not is_short(value):
        return [Instruction("LOAD_WORD", (register,), modifier=f"{value:#x}")]
    byte = Instruction("movs", (register,), modifier=min(value, value ^ ONES))
    return [byte] if value < 256 else [byte, Instruction("mvns", (register,), (register,))]


def step(register: int, amount: int) -> list[Instruction]:
    """Add a constant to a pointer. This destroys the carry, unless the pointer is SP."""
    most, name = _LONGEST_STACK_STEP if register == SP else 255, "add" if amount > 0 else "sub"
    parts = [min(most, abs(amount) - done) for done in range(0, abs(amount), most)]
    return [Instruction(name if register == SP else f"{name}s", (register,), modifier=part) for part in parts]


def saving(code: Sequence[Instruction], low: Sequence[int], high: Sequence[int]) -> list[Instruction]:
    """A function that saves these registers and lr. PUSH and POP reach r8 to r11 only through the low ones."""
    down = [Instruction("mov", (via,), (register,)) for via, register in zip(low, high)]
    up = [Instruction("mov", (register,), (via,)) for via, register in zip(low, high)]
    if passing := tuple(low[: len(high)]):
        code = [*down, Instruction("push", src=passing), *code, Instruction("pop", passing), *up]
    return [Instruction("push", src=(*low, LR)), *code, Instruction("pop", (*low, PC))]


def _listed(ins: Instruction) -> tuple[int, ...]:
    """The registers that a multiple transfer moves. LDM and STM have their base in `arg`."""
    return ins.dst if ins.name in ("ldm", "pop") else ins.src


def _cycles(ins: Instruction) -> int:
    if ins.name in _LISTS:
        return (3 if PC in ins.dst else 1) + len(_listed(ins))
    return 0 if ins.name in MARKERS else _CYCLES.get(ins.name, 1) + (1 if ins.encoding == FAR else 0)


def cycles(code: Sequence[Instruction]) -> int:
    """By table 3-1 of the Cortex-M0+'s manual, with the single-cycle multiplier."""
    return total_cost(code, _cycles, lambda end: 1)


def size(code: Sequence[Instruction]) -> int:
    return sum(4 if ins.encoding == FAR else _BYTES.get(ins.name, 2) for ins in code if ins.name not in MARKERS)


class Armv6mPrinter(Printer):
    def register(self, number: int) -> str:
        return register_name(number)

    def text(self, ins: Instruction) -> str:
        if ins.name in _LISTS:
            base = "" if ins.arg is None else f"{register_name(ins.arg)}!, "
            return f"{ins.name} {base}{register_list(_listed(ins))}"
        operands = [*ins.src, *ins.dst] if ins.name == "str" else [*ins.dst, *ins.src]
        if ins.name == "muls":
            operands = [operands[0], operands[2], operands[0]]
        elif ins.name in _TIED and len(operands) == 3:
            del operands[1]
        text = ", ".join(map(self._operand, operands))
        if ins.modifier is not None:
            text += f", {ins.modifier}" if isinstance(ins.modifier, str) else f", #{ins.modifier}"
        return f"{ins.name} ({text})" if ins.name.isupper() else f"{ins.name} {text}"

    def jump_back(self, end: Instruction, label: int) -> list[str]:
        if end.encoding != FAR:
            return [aligned(f"bne {label}b")]
        exit_label = self.new_label()
        return [aligned(f"beq {exit_label}f"), aligned(f"b {label}b"), f"{exit_label}:"]

    def _operand(self, operand: int | str | Indexed) -> str:
        if not isinstance(operand, Indexed):
            return operand if isinstance(operand, str) else register_name(operand)
        offset = f"#{operand.offset}" if operand.offset_in is None else register_name(operand.offset_in)
        return f"[{register_name(operand.base)}{'' if offset == '#0' else f', {offset}'}]"
