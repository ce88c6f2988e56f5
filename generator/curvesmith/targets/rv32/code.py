"""RV32 instructions: their size, their text, and their time on Hazard3, the RISC-V core of the RP2350."""

from collections.abc import Sequence
from itertools import pairwise

from curvesmith.machine.instruction import FAR, MARKERS, Effects, Indexed, Instruction
from curvesmith.machine.loops import repetitions
from curvesmith.machine.printing import Printer, aligned

ZERO, RA, SP = 0, 1, 2
STACK_ALIGNMENT = 16
ARGUMENTS = tuple(range(10, 18))
TEMPORARIES = (5, 6, 7, 28, 29, 30, 31)
SAVED = (8, 9, *range(18, 28))
NEAR = range(8, 16)  # the registers that every compressed instruction can name
EFFECTS = Effects(updates={"loop", "end", "hold"})
CALL = 2  # cycles of JAL, which count in the callee's
_NAMES = {ZERO: "zero", RA: "ra", SP: "sp"} | {
    register: f"{letter}{index}"
    for letter, registers in (("a", ARGUMENTS), ("t", TEMPORARIES), ("s", SAVED))
    for index, register in enumerate(registers)
}
_CYCLES = {**dict.fromkeys(MARKERS, 0), "jal": 0, "lla": 2, "j": 2, "ret": 2}
_MISPREDICTIONS = 2  # of a loop's branch: the first time, and the last


def signed(value: int) -> int:
    return value - (value >> 31 << 32)


def fits(number: int) -> bool:
    """Whether an instruction can hold this signed number."""
    return -2048 <= number < 2048


def load_constant(register: int, value: int) -> list[Instruction]:
    upper, lower = divmod(value + 2048, 4096)
    if fits(signed(value)):
        return [Instruction("li", (register,), modifier=signed(value))]
    return [Instruction("lui", (register,), modifier=hex(upper & 0xFFFFF)), *step(register, register, lower - 2048)]


def step(target: int, source: int, amount: int) -> list[Instruction]:
    """target = source + amount, in steps that keep the stack aligned."""
    out = []
    while amount or source != target:
        part = amount if fits(amount) else 2032 if amount > 0 else -2048
        out.append(Instruction("addi", (target,), (source,), modifier=part))
        source, amount = target, amount - part
    return out


def aligned_frame(size: int) -> int:
    return size + -size % STACK_ALIGNMENT


def waits(load: Instruction, ins: Instruction) -> bool:
    """Whether an instruction stalls for a cycle after this one. The data of a store comes in time."""
    needed = {ins.dst[0].base} if ins.name == "sw" else EFFECTS.registers_read(ins)
    return load.name == "lw" and load.dst[0] in needed


def cycles(code: Sequence[Instruction]) -> int:
    """Where an instruction lies across two words after a jump, that takes a cycle more than this counts."""
    timed = [(ins, times) for ins, times in zip(code, repetitions(code)) if ins.name not in MARKERS]
    total = sum(times * (_CYCLES.get(ins.name, 1) + 2 * (ins.encoding == FAR)) for ins, times in timed)
    total += sum(_MISPREDICTIONS * times for ins, times in zip(code, repetitions(code)) if ins.name == "loop")
    return total + sum(min(first, second) for (load, first), (ins, second) in pairwise(timed) if waits(load, ins))


def _compresses(ins: Instruction) -> bool:
    name, number = ins.name, ins.modifier if isinstance(ins.modifier, int) else 0
    if name in ("lw", "sw"):
        register, place = (*ins.dst, *ins.src) if name == "lw" else (*ins.src, *ins.dst)
        return (
            place.offset < 256 if place.base == SP else register in NEAR and place.base in NEAR and place.offset < 128
        )
    if name in ("mv", "li", "ret"):
        return -32 <= number < 32
    is_tied = bool(ins.dst) and ins.dst[0] in (ins.src[:1] if name == "sub" else ins.src)
    is_near = all(register in NEAR for register in (*ins.dst, *ins.src))
    if name in ("addi", "andi"):
        return is_tied and (name == "addi" or is_near) and abs(number) < (512 if ins.dst == (SP,) else 32)
    return is_tied and (name in ("add", "slli") or (is_near and name in ("sub", "and", "or", "xor", "srli", "srai")))


def size(code: Sequence[Instruction], compressed: bool) -> int:
    """In bytes. A branch is counted at its full length."""
    return sum(
        8 if ins.name == "lla" or ins.encoding == FAR else 2 if compressed and _compresses(ins) else 4
        for ins in code
        if ins.name not in MARKERS
    )


class Rv32Printer(Printer):
    def register(self, number: int) -> str:
        return _NAMES[number]

    def text(self, ins: Instruction) -> str:
        operands = (*ins.src, *ins.dst) if ins.name == "sw" else (*ins.dst, *ins.src)
        words = [f"{x.offset}({_NAMES[x.base]})" if isinstance(x, Indexed) else _NAMES[x] for x in operands]
        return f"{ins.name} {', '.join(words if ins.modifier is None else [*words, str(ins.modifier)])}"

    def jump_back(self, end: Instruction, label: int) -> list[str]:
        counter = _NAMES[end.dst[0]]
        if end.encoding != FAR:
            return [aligned(f"bnez {counter}, {label}b")]
        exit_label = self.new_label()
        return [aligned(f"beqz {counter}, {exit_label}f"), aligned(f"j {label}b"), f"{exit_label}:"]
