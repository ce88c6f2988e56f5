"""The passes for RV32, under the ILP32 calling convention."""

from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.frame import lay_out
from curvesmith.machine.instruction import MARKERS, SILENT, Immediate, Indexed, Instruction
from curvesmith.machine.ir import Unschedulable
from curvesmith.machine.liveness import without_idle_advances
from curvesmith.machine.passes import Compilation, Evictions
from curvesmith.options import Options
from curvesmith.targets.rv32 import code as rv
from curvesmith.targets.rv32.code import EFFECTS, SAVED, SP, ZERO
from curvesmith.targets.rv32.select import Rv32Allocator

_NAMES = {"move": "mv", "load": "lw", "store": "sw", "less": "sltu", "mullo": "mul", "mulhi": "mulhu"}
_WITH_NUMBER = {"add": "addi", "sub": "addi", "and": "andi", "or": "ori", "xor": "xori", "less": "sltiu"}
_SHIFTS = {"shl": "slli", "shr": "srli", "sar": "srai"}
_REACH = 6  # instructions that are looked at to fill the cycle after a load


class Rv32Compilation(Compilation):
    stack_pointer = SP
    branch_reach = 2040  # of compressed code, which may be built without compression and so be twice as long

    def __init__(self, kernel: KernelBuilder, options: Options, registers: Sequence[int]) -> None:
        super().__init__(kernel, options)
        self._registers = registers

    def allocator(self, early: Evictions) -> Rv32Allocator:
        return Rv32Allocator(self.kernel, self._registers, early)

    def lower(self) -> None:
        self.code = [lowered for ins in without_idle_advances(self.code) for lowered in _lower(ins)]

    def address(self) -> None:
        scratch = lay_out(self.code, self.kernel).scratch
        super().address()
        places = [each for ins in self.code for each in (*ins.dst, *ins.src) if isinstance(each, Indexed)]
        if not all(rv.fits(place.offset) for place in places):
            raise Unschedulable("an operand or the frame is too large for a load's offset")
        self.code = [
            part for ins in self.code for part in (rv.step(ins.dst[0], SP, scratch) if ins.name == "address" else [ins])
        ]

    def encode(self) -> None:
        self.code = _fill_delays(self.code)

    def reserve_frame(self) -> None:
        """The saved registers lie above the rest. If both fit one step of SP, `save_registers` makes that step."""
        self._saved = self.to_save(SAVED)
        self.stack = rv.aligned_frame(self.frame_bytes + 4 * len(self._saved))
        self._first_step = self.stack if self.stack < 2048 else rv.aligned_frame(4 * len(self._saved))
        rest = self.stack - self._first_step + (0 if self.stack < 2048 else rv.STACK_ALIGNMENT)
        self.stack = self._first_step + rest
        self.code = [*rv.step(SP, SP, -rest), *self.code, *rv.step(SP, SP, rest)]

    def save_registers(self) -> None:
        places = [(register, Indexed(SP, self._first_step - 4 * i)) for i, register in enumerate(self._saved, 1)]
        saves = [Instruction("sw", (place,), (register,)) for register, place in places]
        restores = [Instruction("lw", (register,), (place,)) for register, place in places]
        down, up = (rv.step(SP, SP, sign * self._first_step) for sign in (-1, 1))
        self.code = [*down, *saves, *self.code, *restores, *up, Instruction("ret")]

    def cycles(self) -> int:
        return rv.CALL + rv.cycles(self.code)

    def size(self, code: Sequence[Instruction]) -> int:
        return rv.size(code, compressed="without-c" not in self.options.target.features)

    def printer(self) -> rv.Rv32Printer:
        return rv.Rv32Printer(self.kernel.names.tags)


def _lower(ins: Instruction) -> list[Instruction]:
    name, dst, src = ins.name, ins.dst, tuple(ZERO if each == Immediate(0) else each for each in ins.src)
    if name == "constant":
        return rv.load_constant(dst[0], ins.src[0].value)
    if name == "advance":
        return rv.step(dst[0], dst[0], 4 * ins.arg[1])
    if name == "seek":
        return [Instruction("add", dst, (*dst, *src))]
    if name == "address" and ins.arg.kind == "table":
        return [Instruction("lla", dst, modifier=ins.arg.name)]
    if name == "end":
        return [*rv.step(dst[0], dst[0], -1), ins]
    if name in _SHIFTS:
        return [Instruction(_SHIFTS[name], dst, src, made=ins.made, modifier=ins.arg)]
    if src and isinstance(src[-1], Immediate):
        number = rv.signed(src[-1].value) * (-1 if name == "sub" else 1)
        return [Instruction(_WITH_NUMBER[name], dst, src[:-1], made=ins.made, modifier=number)]
    return [] if name == "return" else [ins._replace(name=_NAMES.get(name, name), src=src)]


def _fill_delays(code: Sequence[Instruction]) -> list[Instruction]:
    """A load whose result is needed at once moves up, or else a later instruction moves up to follow it."""
    out = list(code)
    for i in range(len(out) - 1):
        if out[i].name == "lw" and out[i + 1].name not in MARKERS and rv.waits(out[i], out[i + 1]):
            before = next((j for j in reversed(range(i)) if out[j].name not in SILENT), None)
            if before is not None and _can_rise(out, i, before) and not (before and rv.waits(out[before - 1], out[i])):
                out.insert(before, out.pop(i))
                continue
            for j in range(i + 2, min(len(out), i + _REACH)):
                if out[j].name not in MARKERS and not rv.waits(out[i], out[j]) and _can_rise(out, j, i + 1):
                    out.insert(i + 1, out.pop(j))
                    break
    return out


def _can_rise(code: Sequence[Instruction], start: int, stop: int) -> bool:
    """Whether code[start] can move up to the index `stop`. Nothing passes a store that may be to the same place."""
    ins = code[start]
    reads, writes = EFFECTS.inputs(ins), EFFECTS.outputs(ins)
    for other in code[stop:start]:
        if other.name in ("loop", "end", "hold") or ins.name in ("end", "sw"):
            return False
        if ins.name == "lw" and other.name == "sw" and other.dst[0].offset == ins.src[0].offset:
            return False
        if ins.name == "lw" and other.name == "sw" and any(each.name == "loop" for each in code):
            return False  # pointers move, so offsets do not tell cells apart
        if reads & EFFECTS.outputs(other) or writes & (EFFECTS.inputs(other) | EFFECTS.outputs(other)):
            return False
    return True
