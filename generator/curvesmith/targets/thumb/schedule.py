"""Reorders allocated code for the Cortex-M4's load pipeline, then assigns the registers again.

A load takes two cycles, but one straight after another load, and three straight after a store. So loads gather in
bursts, as far as there are registers to hold them. While instructions move, their operands are not registers but
"lives": a life is one value in a register, from the instruction that sets it to its last use.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from curvesmith.machine.instruction import CARRY, SILENT, Instruction
from curvesmith.machine.ir import Cell
from curvesmith.machine.liveness import live_after
from curvesmith.targets.thumb.code import BOUNDARIES, EFFECTS, SP
from curvesmith.targets.thumb.timing import stall

_FIRST_LIFE = 16
_REACH = 40  # instructions
_NARROW = {"add", "adc", "sub", "sbc", "rsb", "mask", "and", "orr", "eor", "mul", "lsl", "lsr", "asr", "mov"}
_NARROW |= {"ldr", "str", "uxth", "advance", "address", "end"}


@dataclass(eq=False)
class _Item:
    """An instruction over lives, which was at the index `origin`.

    `uses` and `changes` hold lives, flags and places in memory; `starts` are those of its `lives` that begin here.
    """

    ins: Instruction
    origin: int
    uses: frozenset[object]
    changes: frozenset[object]
    lives: frozenset[int]
    starts: frozenset[int]


def _lives(code: Sequence[Instruction]) -> tuple[list[Instruction], dict[int, int]]:
    """The code over lives, and the register of each life that must keep it: arguments, and all that cross an edge."""
    after = live_after(code, EFFECTS, set())

    def live_before(i: int) -> set[int]:
        return (after[i].difference(code[i].dst) | EFFECTS.registers_read(code[i])) - {SP}

    current = {register: _FIRST_LIFE + register for register in live_before(0)}
    fixed = {life: register for register, life in current.items()}
    renamed, fresh = [], 2 * _FIRST_LIFE
    for i, ins in enumerate(code):
        src = tuple(current.get(register, register) for register in ins.src)
        if ins.name in BOUNDARIES:
            live = live_before(i)
            fixed |= {current[register]: register for register in live}
            src = tuple(current[register] for register in sorted(live))
        for register in () if ins.name in EFFECTS.updates else ins.dst:
            current[register] = fresh = fresh + 1
        renamed.append(ins._replace(dst=tuple(current[register] for register in ins.dst), src=src))
    return renamed, fixed


def _item(ins: Instruction, origin: int, moving: bool) -> _Item:
    """`moving`: whether pointers move, so that offsets do not tell cells apart."""
    uses, changes = EFFECTS.inputs(ins), EFFECTS.outputs(ins)
    if CARRY in uses:  # its 16-bit form sets the flags, whether or not they are needed
        changes.add(CARRY)
    if ins.name in ("sel", "uadd8"):
        (uses if ins.name == "sel" else changes).add("choice")
    if ins.name in ("ldr", "str", "vmov"):
        place = ins.arg or f"s{ins.modifier}"
        if isinstance(place, Cell):
            place = place.pointer.kind, 0 if moving else place.offset
        (uses if ins.dst else changes).add(place)
    lives = frozenset((*ins.dst, *ins.src)) - {SP}
    return _Item(
        ins,
        origin,
        frozenset(uses),
        frozenset(changes),
        lives,
        frozenset(() if ins.name in EFFECTS.updates else ins.dst),
    )


def _depends(first: _Item, second: _Item) -> bool:
    return (
        first.ins.name in BOUNDARIES
        or second.ins.name in BOUNDARIES
        or not first.changes.isdisjoint(second.uses)
        or not second.changes.isdisjoint(first.uses)
        or not first.changes.isdisjoint(second.changes)
    )


class _Order:
    """An order of the instructions that never needs more than `limit` registers. `live[i]` precedes `items[i]`."""

    def __init__(self, items: Sequence[_Item], limit: int) -> None:
        self.items, self.limit = list(items), limit
        self.live: list[frozenset[int]] = [frozenset()]
        for item in reversed(items):
            self.live.append((self.live[-1] | item.lives) - item.starts)
        self.live.reverse()

    def _slide(self, i: int, step: int) -> list[frozenset[int]]:
        """How far item i can go in this direction: for each place, what lives between it and the last item passed."""
        item, passed = self.items[i], []
        after = self.live[i + 1]
        for j in range(i + step, min(max(i + step * _REACH, 0), len(self.items) - 1), step):
            other = self.items[j]
            if _depends(item, other):
                break
            second, first = (other, item) if step < 0 else (item, other)
            after = after if step < 0 else self.live[j + 1]
            between = (after | second.lives) - second.starts
            if max(len(between | first.starts), len(after | second.starts)) > self.limit:
                break
            passed.append(between)
            after = between
        return passed

    def _move(self, i: int, j: int) -> None:
        self.items.insert(j, self.items.pop(i))
        for k in range(max(i, j), min(i, j), -1):
            self.live[k] = (self.live[k + 1] | self.items[k].lives) - self.items[k].starts

    def _change(self, i: int, j: int) -> int:
        """What it costs to move item i to index j."""
        items, item = self.items, self.items[i]
        before, after = (items[j - 1], items[j]) if j < i else (items[j], items[j + 1])
        closed = (
            stall(items[i - 1].ins, items[i + 1].ins)
            - stall(items[i - 1].ins, item.ins)
            - stall(item.ins, items[i + 1].ins)
        )
        return closed + stall(before.ins, item.ins) + stall(item.ins, after.ins) - stall(before.ins, after.ins)

    def _places(self, i: int, step: int) -> range:
        return range(i + step, i + step * (len(self._slide(i, step)) + 1), step)

    def gather(self) -> None:
        """Each load joins the burst before it, if it can reach that."""
        for i in range(1, len(self.items) - 1):
            item = self.items[i]
            if item.ins.name == "ldr" and stall(self.items[i - 1].ins, item.ins):
                j = next((j for j in self._places(i, -1) if not stall(self.items[j - 1].ins, item.ins)), None)
                if j is not None:
                    self._move(i, j)

    def improve(self) -> bool:
        """Move single instructions from beside a stall to wherever they cost least."""
        items, improved = self.items, False
        for i in range(1, len(items) - 1):
            if any(stall(items[k].ins, items[k + 1].ins) for k in range(i - 1, min(i + 3, len(items) - 1))):
                places = [*self._places(i, -1), *self._places(i, 1)]
                change, _, j = min(((self._change(i, j), abs(i - j), j) for j in places), default=(0, 0, i))
                if change < 0:
                    self._move(i, j)
                    improved = True
        return improved


def _assign_registers(
    code: Sequence[Instruction], fixed: dict[int, int], registers: Sequence[int]
) -> list[Instruction] | None:
    """Registers for the lives: low ones where 16-bit encodings gain most. None if the fixed ones are in the way."""
    spans: dict[int, tuple[int, int]] = {}
    gain: Counter[int] = Counter()
    for i, ins in enumerate(code):
        for life in EFFECTS.reads(ins):
            spans[life] = spans.get(life, (0,))[0], 2 * i
        for life in ins.dst:
            spans[life] = spans.get(life, (2 * i + 1,))[0], 2 * i + 1
        gain.update((*ins.dst, *ins.src) if ins.name in _NARROW else ())
    given = {SP: SP, **fixed}
    taken = {r: [spans[life] for life in fixed if fixed[life] == r] for r in registers}
    if any(later[0] <= earlier[1] for held in taken.values() for earlier, later in pairwise(sorted(held))):
        return None  # two lives that must have the same register have come to overlap
    for ins in code:
        for life in (life for life in ins.dst if life not in given):
            start, stop = spans[life]
            wanted = [given[source] for source in ins.src if ins.name in _NARROW and ins.name != "ldr"]
            low = 16 * gain[life] >= stop - start + 12
            preferred = sorted(registers, key=lambda r: (r not in wanted, (r < 8) != low))
            free = next((r for r in preferred if all(last < start or first > stop for first, last in taken[r])), None)
            if free is None:
                return None
            given[life] = free
            taken[given[life]] = [span for span in taken[given[life]] if span[1] > start] + [spans[life]]
    return [
        ins._replace(dst=tuple(given[life] for life in ins.dst), src=tuple(given[life] for life in ins.src))
        for ins in code
    ]


def schedule(code: Sequence[Instruction], registers: Sequence[int]) -> list[Instruction]:
    """The same computation in these registers, with fewer stalls."""
    renamed, fixed = _lives([*code, Instruction("return")])
    moving = any(ins.name in ("advance", "seek") for ins in code)
    items = [_item(ins, i, moving) for i, ins in enumerate(renamed) if ins.name not in SILENT]
    order = _Order([_item(Instruction("return"), -1, moving), *items], len(registers))
    for _ in range(2):
        order.gather()
        if not order.improve():
            break
    comments = [(i, ins) for i, ins in enumerate(code) if ins.name in SILENT][::-1]
    waiting = [item.origin for item in reversed(items)]
    ordered, done = [], set()
    for item in order.items[1:]:
        while waiting[-1] in done:
            waiting.pop()
        while comments and comments[-1][0] < waiting[-1]:  # a hint follows all that it followed before
            ordered.append(comments.pop()[1])
        ordered.append(item.ins)
        done.add(item.origin)
    return _assign_registers(ordered, fixed, registers) or list(code)
