"""Turns accesses by pointer and offset into AVR's addressing modes.

Y and Z reach 64 bytes, but X and reads of program memory only the next byte. So a base register has to "slide": to be
moved by an addition, to a new position in its array. That destroys the carry, so it is done in a "gap", where no carry
is needed, or else with the status register saved.

A base register may serve several pointers in turn, but only one within a loop; the others wait in the frame. Within a
loop, offsets are those of its first pass.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curvesmith.machine.instruction import Immediate, Indexed, Indirect, Instruction
from curvesmith.machine.ir import Cell, Pointer, Unschedulable
from curvesmith.machine.liveness import carry_live
from curvesmith.targets.avr.code import (
    EFFECTS,
    RAMPZ,
    SREG,
    X,
    Z,
    add_constant,
    instruction,
    pop,
    push,
    read_stack_pointer,
)

FAR_SPARE = 25  # kept free for RAMPZ arithmetic in kernels that read tables above 64 KB
_DATA = Pointer("data", "")  # what a base holds after the allocator has borrowed it


class Access(NamedTuple):
    """A load or store. `gap` is the index of a gap between the access before and this one, if there is such a gap."""

    offset: int
    gap: int | None


def window(accesses: Sequence[Access], start: int) -> tuple[int, int]:
    """The end of the run of accesses from `start` that one position of the base can serve, and that position.

    The run ends at a gap if it has one, so that the next slide is cheap.
    """
    low = high = accesses[start].offset
    cut = None
    for i in range(start + 1, len(accesses)):
        offset, gap = accesses[i]
        if gap is not None:
            cut = i, low
        if offset < low:
            if high - offset > 63:
                return cut or (i, low)
            low = offset
        elif offset > high:
            if offset - low > 63:
                return cut or (i, low)
            high = offset
    return len(accesses), low


def _on_rampz(*steps: Instruction) -> list[Instruction]:
    """Apply steps on FAR_SPARE to RAMPZ, which is the third byte of an address in flash."""
    return [instruction("in", FAR_SPARE, RAMPZ), *steps, instruction("out", RAMPZ, FAR_SPARE)]


class BaseRegister:
    """Rewrites the accesses of the pointers that one base register serves."""

    def __init__(self, register: int, pointers: Sequence[Pointer], parked: Mapping[Pointer, Cell], far: bool) -> None:
        """`parked` has the place in the frame of each waiting pointer's low byte, and that of a scratch array."""
        self.register, self.pointers, self.parked, self.far = register, pointers, parked, far
        self.first: Pointer | None = None  # what the register must hold on entry
        self.position = 0  # how many bytes past its pointer the register stands
        self._pointer: Pointer | None = None
        self._before: dict[int, list[Instruction]] = {}  # what to insert before each index

    def rewrite(self, code: Sequence[Instruction], holding: Pointer | None = None) -> list[Instruction]:
        """`holding` is the pointer that the register has at the start, if any."""
        code, self._pointer = list(code), holding
        live = carry_live(code, EFFECTS)
        run: list[tuple[int, Access]] = []
        heads: list[tuple[int, int]] = []
        gap, owner = None, None
        for i, ins in enumerate(code):
            gap = gap if live[i] else i
            mine = ins.name in ("load", "store", "seek") and ins.arg[0] in self.pointers
            lost = ins.name == "reclaim" and self.register == Z
            if run and (lost or ins.name in ("loop", "dec", "seek") or (mine and ins.arg[0] is not owner)):
                self._serve(code, run, bool(heads))
                run = []
            if ins.name == "loop":
                self._enter(code, i, bool(heads))
                heads.append((self.position, ins.arg))
                gap = None
            elif ins.name == "dec":
                (position, count), step = heads.pop(), ins.arg.get(self._pointer, 0)
                self._slide(position + step, i, i)
                self.position, gap = position + step * count, None
            elif lost:
                self._pointer, gap = _DATA, None
            elif ins.name == "end":
                gap = None
            elif mine and ins.name == "seek":
                self._switch(ins.arg[0], i, bool(heads))
                self._before.setdefault(i, []).extend(self._add(*ins.src))
                gap = None
            elif mine:
                run.append((i, Access(ins.arg[1], gap)))
                gap, owner = None, ins.arg[0]
        if run:
            self._serve(code, run, False)
        return [each for i, ins in enumerate(code) for each in (*self._before.get(i, ()), ins)]

    def _stepwise(self) -> bool:
        """Whether only the next byte is within reach."""
        return self.register == X or self._in_table()

    def _in_table(self) -> bool:
        return self._pointer is not None and self._pointer.kind == "table"

    def _enter(self, code: Sequence[Instruction], head: int, nested: bool) -> None:
        """Before a loop, stand where its first access wants the base."""
        depth = 0
        for ins in code[head:]:
            depth += (ins.name == "loop") - (ins.name == "dec")
            if not depth:
                return
            if ins.name in ("load", "store") and ins.arg[0] in self.pointers:
                self._switch(ins.arg[0], head, nested)
                if not 0 <= ins.arg[1] - self.position < (1 if self._stepwise() else 32):
                    self._slide(ins.arg[1], head, head)
                return

    def _switch(self, pointer: Pointer, at: int, in_loop: bool) -> None:
        """Make the register hold this pointer, from the index `at` on."""
        if pointer is self._pointer:
            return
        if in_loop:
            raise Unschedulable("a loop uses more pointers than there are base registers")
        added = self._before.setdefault(at, [])
        if self.far and self._in_table():
            added += [instruction("ldi", FAR_SPARE, Immediate(0)), instruction("out", RAMPZ, FAR_SPARE)]
        if pointer.kind == "table":
            added += [instruction("ldi", Z, f"lo8({pointer.name})"), instruction("ldi", Z + 1, f"hi8({pointer.name})")]
            if self.far:
                added += [instruction("ldi", FAR_SPARE, f"hh8({pointer.name})"), instruction("out", RAMPZ, FAR_SPARE)]
        elif pointer.kind == "scratch":
            added += read_stack_pointer(self.register)
            self._pointer, self.position = pointer, -1 - self.parked[pointer].offset
            return
        elif self._pointer is None:
            self.first = pointer
        else:
            frame, offset = self.parked[pointer]
            added += [Instruction("load", (self.register + i,), arg=(frame, offset + i)) for i in (0, 1)]
        self._pointer, self.position = pointer, 0

    def _add(self, low: int, high: int) -> list[Instruction]:
        """Add a pair of registers to the base."""
        added = [instruction("add", self.register, low), instruction("adc", self.register + 1, high)]
        if self.far and self._in_table():
            zero = FAR_SPARE - 1
            added += _on_rampz(instruction("ldi", zero, Immediate(0)), instruction("adc", FAR_SPARE, zero))
        return added

    def _slide(self, position: int, gap: int | None, at: int) -> None:
        """In the gap, or if there is none, just before the index `at`."""
        amount, self.position = position - self.position, position
        if not amount:
            return
        added = add_constant(self.register, amount)
        if self.far and self._in_table():
            parts = [Immediate(-amount >> shift & 255) for shift in (0, 8, 16)]
            added = [instruction("subi", Z, parts[0]), instruction("sbci", Z + 1, parts[1])]
            added += _on_rampz(instruction("sbci", FAR_SPARE, parts[2]))
        if gap is None:
            added = [push(0), instruction("in", 0, SREG), *added, instruction("out", SREG, 0), pop(0)]
        self._before.setdefault(at if gap is None else gap, []).extend(added)

    def _serve(self, code: list[Instruction], run: Sequence[tuple[int, Access]], in_loop: bool) -> None:
        """A run of accesses through one pointer, within one basic block."""
        accesses = [access for _, access in run]
        at, (_, gap) = run[0]
        pointer = code[at].arg[0]
        self._switch(pointer, at if gap is None else gap, in_loop)
        end = 0
        place: Indexed | Indirect
        for i, (at, (offset, gap)) in enumerate(run):
            if self._stepwise():
                self._slide(offset, gap, at)
                self.position += 1
                place, names = Indirect(self.register, True), ("ld", "st")
                if pointer.kind == "table":
                    names = ("elpm" if self.far else "lpm", "")
            else:
                if i == end:
                    end, position = window(accesses, i)
                    if not all(0 <= access.offset - self.position < 64 for access in accesses[i:end]):
                        self._slide(position, gap, at)
                place, names = Indexed(self.register, offset - self.position), ("ldd", "std")
            ins = code[at]
            if ins.name == "load":
                code[at] = Instruction(names[0], ins.dst, (place,), made=ins.made)
            else:
                code[at] = Instruction(names[1], (place,), ins.src)
