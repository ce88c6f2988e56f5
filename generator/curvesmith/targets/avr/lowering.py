"""From the allocator's instructions to AVR's, and the layout of the frame."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.frame import assign_slots
from curvesmith.machine.instruction import MARKERS, Address, Instruction, Operand, Slot
from curvesmith.machine.ir import Cell, Pointer, Unschedulable
from curvesmith.machine.liveness import carry_live
from curvesmith.targets.avr.addressing import Access, window
from curvesmith.targets.avr.code import EFFECTS, copy_pair

_EXCHANGES = 1500  # steps of hill climbing


class AvrFrame:
    """From Y upward: the scratch array, pointers that wait for a base register, and spilled values.

    A scratch array that is `apart` has a base register of its own, and comes last.
    """

    def __init__(
        self, kernel: KernelBuilder, code: Sequence[Instruction], waiting: Sequence[Pointer], apart: bool
    ) -> None:
        self.pointer = kernel.area if kernel.area and not apart else Pointer("scratch", "scratch")
        self.parked = {p: Cell(self.pointer, self.pointer.size + 2 * i) for i, p in enumerate(waiting)}
        start = self.pointer.size + 2 * len(waiting)
        self.slots = {slot: start + index for slot, index in assign_slots(code).items()}
        self.size = max(self.slots.values(), default=start - 1) + 1
        if kernel.area and apart:
            self.parked[kernel.area] = Cell(self.pointer, self.size)
            self.size += kernel.area.size
        self._seed = 0 if kernel.area else kernel.choose("last: frame search", range(25))  # 0 for no search

    def park(self, code: Sequence[Instruction], register: Callable[[Pointer], int]) -> list[Instruction]:
        """Stores for the pointers that the code loads back."""
        loaded = {ins.arg for ins in code if ins.name == "load"}
        return [
            Instruction("store", src=(register(pointer) + i,), arg=(self.pointer, place.offset + i))
            for pointer, place in self.parked.items()
            for i in (0, 1)
            if place in loaded
        ]

    def arrange(self, code: list[Instruction]) -> list[Instruction]:
        """Exchange places in the frame, by hill climbing, so that Y slides less often."""
        if self.size <= 63 or not self._seed:
            return code
        live, gap = carry_live(code, EFFECTS), None
        indices, gaps, lives = [], [], []  # for each access: its index, its gap, and which stored value it is of
        spans: list[list[int]] = []
        places: list[int] = []
        current: dict[int, int] = {}
        for i, ins in enumerate(code):
            gap = gap if live[i] else i
            if ins.name in ("load", "store"):
                if ins.name == "store":
                    current[ins.arg[1]] = len(spans)
                    spans.append([i, i])
                    places.append(ins.arg[1])
                spans[current[ins.arg[1]]][1] = i
                indices.append(i)
                gaps.append(gap)
                lives.append(current[ins.arg[1]])
                gap = None

        def cost(trial: Sequence[int]) -> int:
            accesses = [Access(trial[life], gap) for life, gap in zip(lives, gaps)]
            total = i = 0
            while (i := window(accesses, i)[0]) < len(accesses):
                total += 8 if gaps[i] is None else 2
            return total

        random, best = Random(self._seed - 1), cost(places)
        for _ in range(_EXCHANGES):
            trial = _exchange(places, spans, random, self.size)
            if (trial_cost := cost(trial)) <= best:
                places, best = trial, trial_cost
        for i, life in zip(indices, lives):
            code[i] = code[i]._replace(arg=(self.pointer, places[life]))
        return code


def _exchange(places: Sequence[int], spans: Sequence[Sequence[int]], random: Random, size: int) -> list[int]:
    """Swap two places over one stretch of time that starts and ends with both free."""
    x, y = (int(random.random() * size) for _ in range(2))
    stretches: list[list[int]] = []
    end = -1
    for life in (life for life, place in enumerate(places) if place in (x, y)):
        if spans[life][0] > end:
            stretches.append([])
        stretches[-1].append(life)
        end = max(end, spans[life][1])
    trial = list(places)
    for life in stretches[int(random.random() * len(stretches))] if stretches else ():
        trial[life] = x + y - places[life]
    return trial


def lower(code: Sequence[Instruction], frame: AvrFrame) -> list[Instruction]:
    """Pointers do not move here: each access gets its offset from where its pointer started, on a loop's first pass.

    The `dec` that counts a loop has in `arg` how far each pointer goes in one pass.
    """
    moved: Counter[Pointer] = Counter()
    loops: list[tuple[Counter[Pointer], int, int]] = []
    spills = 0
    out = []

    def place(operand: Operand) -> tuple[Pointer, int]:
        nonlocal spills
        if isinstance(operand, Slot):
            spills += 1
            return frame.pointer, frame.slots[operand]
        assert isinstance(operand, Address)
        return operand.cell.pointer, moved[operand.cell.pointer] + operand.cell.offset

    for ins in code:
        if ins.name == "load":
            out.append(Instruction("load", ins.dst, (), place(ins.src[0]), ins.made))
        elif ins.name == "store":
            out.append(Instruction("store", (), ins.src, place(ins.dst[0])))
        elif ins.name == "advance":
            moved[ins.arg[0]] += ins.arg[1]
        elif ins.name == "loop":
            loops.append((moved.copy(), ins.arg, spills))
            out.append(ins)
        elif ins.name == "end":
            before, count, spilled = loops.pop()
            steps = {pointer: offset - before[pointer] for pointer, offset in moved.items()}
            if steps.get(frame.pointer) and spills > spilled:
                raise Unschedulable("a loop that moves Y cannot spill")
            moved.update({pointer: step * (count - 1) for pointer, step in steps.items()})
            out += [Instruction("dec", ins.dst, arg=steps), Instruction("end")]
        elif ins.name != "return":
            out.append(_lower_on_registers(ins))
    return out


def _lower_on_registers(ins: Instruction) -> Instruction:
    name, dst, src = ins.name, ins.dst, ins.src
    if name in (*MARKERS, "mul", "reclaim"):
        return ins
    if name == "constant":
        if src[0].value and dst[0] < 16:
            raise Unschedulable("LDI reaches only the upper registers")
        return Instruction("ldi", dst, src) if src[0].value else Instruction("clr", dst)
    if name == "move":
        return Instruction("mov", dst, src)
    if name == "movw":
        return copy_pair(*dst, *src)
    if name == "seek":
        return Instruction("seek", (), src, (ins.arg, 0))
    if name == "mask":
        return Instruction("sbc", dst, dst, made=ins.made)
    return Instruction("eor" if name == "xor" else name, dst, src[1:], made=ins.made)  # the first source is `dst`
