"""Register allocation for every ISA: evict the value whose next use is furthest (Belady 1966), then do it again.

The later passes evict each earlier victim straight after its last use, which frees its register sooner and often saves
a copy. Nothing that the allocator inserts (move, load, store, constant) may change the carry flag.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.form import Form
from curvesmith.machine.instruction import SILENT, Address, Immediate, Instruction, Operand, Slot
from curvesmith.machine.ir import Cell, Op, Pointer, Unschedulable, Value

NEVER = 1 << 30


class Allocator:
    """One pass over one kernel. An ISA's subclass supplies `form`, and may refine the preferences."""

    holds_pointers = True  # False: the back end finds a base for each access afterwards
    has_zero_register = False
    volatile: Sequence[int] = ()  # registers that are overwritten too often to keep a value in

    def __init__(
        self,
        kernel: KernelBuilder,
        registers: Sequence[int],
        entry: Mapping[Value, int],
        early: frozenset[tuple[Value, int]],
    ) -> None:
        """`entry` has the registers of values present at the start; `early` is what earlier passes evicted."""
        self.kernel, self.registers, self.early = kernel, registers, early
        self.ops = [op for op in kernel.ops if op.name not in SILENT]
        self.out: list[Instruction] = []
        self.evicted: set[tuple[Value, int]] = set()
        self.now = 0
        self.where: dict[Value, int] = dict(entry)
        self.contents: dict[int, Value] = {register: value for value, register in entry.items()}
        self.touched: set[int] = set(self.contents)
        self.home: dict[Value, Cell | Slot] = {}
        self.locked: set[Value] = set()
        self._residents: dict[Pointer, dict[int, Value]] = defaultdict(dict)
        self._last: dict[Value, int] = {}
        self._heads: list[tuple[dict[int, Value], tuple[Value, ...]]] = []
        self._moved: set[Value] = set()
        self._invariants: dict[int, list[Value]] = {}
        self._walked: dict[int, list[Pointer]] = defaultdict(list)  # the pointers that each loop advances
        self.uses = self._find_uses()

    # What an ISA decides.

    def form(self, op: Op) -> Form:
        raise NotImplementedError

    def direct(self, op: Op, index: int, value: Value) -> bool:
        """Whether this source may be the constant itself, or its place in memory, instead of a register."""
        return False

    def allowed(self, value: Value) -> Sequence[int]:
        """The registers into which the value can be fetched."""
        return self.registers

    def cost(self, register: int, value: Value) -> float:
        """How bad a free register is for the value."""
        return register not in self.touched

    def tie_cost(self, register: int, result: Value) -> float:
        """How bad it is for a result to take over the register of a dying source."""
        return 0

    def distance(self, value: Value) -> float:
        """The greater, the sooner the value is evicted."""
        return self.next_use(value) - self.now

    def weighted_distance(self, value: Value, thrift: float) -> float:
        """A `distance` that is `thrift` times as long for a value that needs no store, and endless for an immediate."""
        soonest = self.next_use(value)
        if value.const is not None and soonest < len(self.ops):
            op = self.ops[soonest]
            if all(self.direct(op, i, value) for i, source in enumerate(op.src) if source is value):
                return NEVER
        return (soonest - self.now + 1) * (thrift if value.const is not None or value in self.home else 1)

    def urgency(self, first: Value) -> int:
        """The loop variable whose first value has the least gets its register first. Few may take a constant."""
        return not first.const

    def prepare(self) -> None:
        """Called before each operation."""

    def vacate(self, registers: Sequence[int]) -> None:
        """Empty registers that the coming instruction needs."""
        for register in registers:
            if (value := self.contents.get(register)) is not None:
                others = [r for r in self.registers if r not in registers]
                if value not in self.locked and not self.free(others) and self.victim([*others, register]) is value:
                    self.evict(value)
                else:
                    self.move(value, self.fresh(value, others))

    # Liveness.

    def _pointers(self, op: Op) -> list[Value]:
        if not self.holds_pointers or op.name not in ("store", "advance", "seek"):
            return []
        return [op.arg if op.name == "seek" else op.arg[0]]

    def _find_uses(self) -> dict[Value, list[int]]:
        """Each value's uses, last first. What a loop uses from outside lives to the loop's end."""
        uses: dict[Value, list[int]] = defaultdict(list)
        born: dict[Value, int] = {}
        loops: list[int] = []
        for i, op in enumerate(self.ops):
            used = [*op.src, *self._pointers(op)]
            if op.name == "end":
                used += self._invariants[loops.pop()]
            for value in dict.fromkeys(used):
                uses[value].append(i)
            used += [op.arg.pointer] if op.name == "bind" and self.holds_pointers else []
            if loops:
                known = self._invariants[loops[-1]]
                known += [v for v in dict.fromkeys(used) if born.get(v, -1) < loops[-1] and v not in known]
            for head in loops if op.name == "advance" else ():
                self._walked[head].append(op.arg[0])
            if op.name == "loop":
                loops.append(i)
                self._invariants[i] = []
            born.update(dict.fromkeys(op.dst, i))
        self._binds = {op.arg.pointer: i for i, op in enumerate(self.ops) if op.name == "bind"}
        for positions in uses.values():
            positions.reverse()
        return uses

    def next_use(self, value: Value) -> int:
        soonest = self.uses[value][-1] if self.uses[value] else NEVER
        if isinstance(value, Pointer):
            waiting = [
                self.uses[v][-1] for v in self._residents[value].values() if self.uses[v] and v not in self.where
            ]
            soonest = min([soonest, *waiting])
        return soonest

    def alive(self, value: Value) -> bool:
        if self.uses[value] or not isinstance(value, Pointer):
            return bool(self.uses[value])
        return self._binds.get(value, -1) >= self.now or any(self.uses[v] for v in self._residents[value].values())

    def stay(self, value: Value) -> int:
        """When the value will leave its register."""
        uses = self.uses[value]
        if (value, self.now) in self.early or not uses:
            return self.now
        return next((use for use in reversed(uses) if (value, use) in self.early), uses[0])

    def leaving(self, value: Value) -> bool:
        return not self.alive(value) or (value, self.now) in self.early

    # Registers.

    def free(self, among: Iterable[int]) -> list[int]:
        return [register for register in among if register not in self.contents]

    def put(self, value: Value, register: int) -> None:
        self.where[value], self.contents[register] = register, value
        self.touched.add(register)

    def drop(self, value: Value) -> None:
        del self.contents[self.where.pop(value)]

    def move(self, value: Value, register: int) -> None:
        self.out.append(Instruction("move", (register,), (self.where[value],)))
        self.drop(value)
        self.put(value, register)

    def _remade(self, value: Value) -> bool:
        """Whether the value can be rematerialised instead of spilled: a constant, or a fixed address."""
        fixed = isinstance(value, Pointer) and value.kind != "argument" and value not in self._moved
        return fixed or value.const is not None

    def evict(self, value: Value) -> None:
        if self.alive(value):
            self.evicted.add((value, self._last.get(value, -1)))
            if value not in self.home and not self._remade(value):
                self.home[value] = Slot(value)
                self.out.append(Instruction("store", (Slot(value),), (self.where[value],)))
        self.drop(value)

    def victim(self, among: Iterable[int]) -> Value:
        candidates = [value for r in among if (value := self.contents.get(r)) is not None and value not in self.locked]
        if not candidates:
            raise Unschedulable("an instruction needs more registers than there are")
        return max(candidates, key=self.distance)

    def fresh(self, value: Value, among: Sequence[int] | None = None) -> int:
        among = self.registers if among is None else among
        if not self.free(among):
            victim = self.victim(among)
            elsewhere = [r for r in self.free(self.registers) if r not in among and r not in self.volatile]
            if elsewhere and victim.const is None and len(among) < len(self.registers) - 2:
                self.move(victim, min(elsewhere, key=lambda register: self.cost(register, victim)))
            else:
                self.evict(victim)
        return min(self.free(among), key=lambda register: self.cost(register, value))

    def address(self, place: Cell | Slot) -> Slot | Address:
        if isinstance(place, Slot):
            return place
        if not self.holds_pointers:
            return Address(place, None)
        self.locked.add(place.pointer)
        return Address(place, self.need(place.pointer))

    def fetch(self, value: Value, register: int | None = None) -> int:
        """Make or load a value that is in no register."""
        place = None if self._remade(value) else self.address(self.home[value])
        register = self.fresh(value, self.allowed(value)) if register is None else register
        if isinstance(value, Pointer) and place is None:
            self.out.append(Instruction("address", (register,), arg=value))
        elif place is None:
            self.out.append(Instruction("constant", (register,), (Immediate(value.const or 0),)))
        else:
            self.out.append(
                Instruction("load", (register,), (place,), made=(value,) if isinstance(place, Address) else ())
            )
        return register

    def need(self, value: Value) -> int:
        if value not in self.where:
            self.put(value, self.fetch(value))
            self._last[value] = self.now
        return self.where[value]

    # Operations.

    def run(self) -> list[Instruction]:
        special = {"bind": self._bind, "store": self._store, "advance": self._shift, "seek": self._shift}
        special |= {"loop": self._loop, "end": self._end, "fetch": self._prefetch}
        for value in [v for v in self.where if not self.alive(v) or (v, -1) in self.early]:
            self.evict(value)
        for op in self.kernel.ops:
            if op.name in SILENT:
                self.out.append(Instruction(op.name, arg=op.arg))
                continue
            self.locked = set(op.src)
            self.prepare()
            special.get(op.name, self._compute)(op)
            for value in dict.fromkeys((*op.src, *op.dst, *self.locked_pointers())):
                if value in self.where and self.leaving(value):
                    self.evict(value)
            self.now += 1
        return self._without_idle_spills()

    def locked_pointers(self) -> list[Value]:
        return [value for value in self.where if isinstance(value, Pointer)] if self.holds_pointers else []

    def _without_idle_spills(self) -> list[Instruction]:
        read = {operand for ins in self.out for operand in ins.src if isinstance(operand, Slot)}
        return [i for i in self.out if not (i.name == "store" and isinstance(i.dst[0], Slot) and i.dst[0] not in read)]

    def _consume(self, values: Iterable[Value]) -> None:
        for value in values:
            if self.uses[value] and self.uses[value][-1] == self.now:
                self.uses[value].pop()
                self._last[value] = self.now

    def _bind(self, op: Op) -> None:
        for i, value in enumerate(op.dst):
            self.home[value] = Cell(op.arg.pointer, op.arg.offset + i)
            self._residents[op.arg.pointer][op.arg.offset + i] = value

    def _prefetch(self, op: Op) -> None:
        for value in op.src:
            self.need(value)
        self._consume(op.src)

    def _rescue(self, value: Value | None) -> None:
        """Load a value that is still needed, since its cell is about to be overwritten or left behind."""
        if value is not None and isinstance(self.home.get(value), Cell):
            if self.uses[value]:
                self.need(value)
            del self.home[value]

    def _store(self, op: Op) -> None:
        (value,), cell = op.src, op.arg
        source = self._source(op, 0, value)
        for pointer in [p for p in self._residents if p is cell.pointer or p.kind == cell.pointer.kind == "argument"]:
            self._rescue(self._residents[pointer].pop(cell.offset, None))
        self.out.append(Instruction("store", (self.address(cell),), (source,)))
        self._consume((value, cell.pointer))
        if value not in self.home and value.const is None and not self._heads:
            self.home[value] = cell
            self._residents[cell.pointer][cell.offset] = value

    def _shift(self, op: Op) -> None:
        pointer = op.arg if op.name == "seek" else op.arg[0]
        for value in list(self._residents[pointer].values()):
            self._rescue(value)
        self._residents[pointer].clear()
        sources = tuple(self.need(value) for value in op.src)
        base = (self.need(pointer),) if self.holds_pointers else ()
        self.home.pop(pointer, None)
        self._moved.add(pointer)
        self.out.append(Instruction(op.name, base, sources, op.arg))
        self._consume((*op.src, pointer))

    def _direct(self, op: Op, index: int, value: Value) -> bool:
        # A limb that hints name gets its tag from the load.
        untagged = value not in self.kernel.names.tags or not isinstance(self.home.get(value), Cell)
        return value not in self.where and untagged and self.direct(op, index, value)

    def _source(self, op: Op, index: int, value: Value) -> Operand:
        if not self._direct(op, index, value):
            return self.need(value)
        return self.address(self.home[value]) if value.const is None else Immediate(value.const)

    def _arrange(self, op: Op, form: Form) -> list[Value]:
        """The sources, with commuting ones in the order that needs the fewest copies and loads."""
        sources = list(op.src)
        tied = {source: result for result, source in form.ties.items()}

        def penalty(index: int, value: Value) -> tuple[int, float]:
            if index in form.inputs:
                return (0 if self.where.get(value) == form.inputs[index] else 1 + (len(self.uses[value]) < 2)), 0
            if index not in tied:
                return int(value not in self.where and not self._direct(op, index, value)), 0
            stays = len(self.uses[value]) > 1 and (value, self.now) not in self.early
            if value not in self.where:
                return 1 + (stays and value.const is None), 0
            return stays, 0 if stays else self.tie_cost(self.where[value], op.dst[tied[index]])

        def total(i: int, x: Value, j: int, y: Value) -> tuple[int, float]:
            first, second = penalty(i, x), penalty(j, y)
            return first[0] + second[0], first[1] + second[1]

        for i, j in form.swaps:
            if total(i, sources[j], j, sources[i]) < total(i, sources[i], j, sources[j]):
                sources[i], sources[j] = sources[j], sources[i]
        return sources

    def _compute(self, op: Op, form: Form | None = None) -> None:
        form = form or self.form(op)
        self.vacate(form.outputs)
        for value in op.src:
            if value.const is None and not any(self._direct(op, i, value) for i in range(len(op.src))):
                self.need(value)
        sources = self._arrange(op, form)
        for index, register in form.inputs.items():
            self._place(sources[index], register)
        tied = set(form.ties.values())
        for index, value in enumerate(sources):
            if (value.const is None) if index in tied else not self._direct(op, index, value):
                self.need(value)
        operands = [self.where.get(v, -1) if i in tied else self._source(op, i, v) for i, v in enumerate(sources)]
        self._consume(sources)
        self.locked.update(op.dst)
        for result, index in form.ties.items():
            operands[index] = self._take(sources[index], op.dst[result], operands[index])
        for value in dict.fromkeys(sources):
            if value in self.where and self.leaving(value):
                self.evict(value)
        for result, value in enumerate(op.dst):
            self._last[value] = self.now
            if result not in form.ties:
                self.put(value, form.outputs[result] if form.outputs else self._result_register(value, sources))
        self.out.append(
            Instruction(op.name, tuple(self.where[value] for value in op.dst), tuple(operands), op.arg, op.dst)
        )

    def _result_register(self, result: Value, sources: Sequence[Value]) -> int:
        """Sources are read before results are written, so a source may be evicted for one."""
        self.locked = {value for value in self.locked if value not in sources and not isinstance(value, Pointer)}
        return self.fresh(result)

    def _place(self, value: Value, register: int) -> None:
        if self.where.get(value) != register:
            place = self.home.get(value)
            if value not in self.where and isinstance(place, Cell):
                self.address(place)
            self.vacate([register])
            if value in self.where:
                self.move(value, register)
            else:
                self.put(value, self.fetch(value, register))

    def _take(self, value: Value, result: Value, was: Operand) -> int:
        """A register that holds the value and may be overwritten; the result is entered as its owner."""
        if value in self.where and (self.leaving(value) or self._furthest(value)):
            register = self.where[value]
            self.evict(value)
        elif value.const is not None and value not in self.where:
            register = self.fetch(value, self.fresh(result, self.allowed(value)))
        else:
            register = self.fresh(result)
            self.out.append(Instruction("move", (register,), (was,)))
        self.put(result, register)
        return register

    def _furthest(self, value: Value) -> bool:
        if self.free(self.registers):
            return False
        others = [v for v in self.contents.values() if v not in self.locked]
        return all(self.distance(value) >= self.distance(other) for other in others)

    def _loop(self, op: Op) -> None:
        invariants = self._invariants[self.now]
        for pointer in self._walked[self.now]:  # a load in the loop would find another limb on each pass
            for value in self._residents.pop(pointer, {}).values():
                self._rescue(value)
        waiting = sorted(zip(op.dst, op.src), key=lambda pair: self.urgency(pair[1]))
        while waiting:
            variable, first = waiting.pop(0)
            self.locked = {*op.dst, first}
            was = self.where.get(first, -1) if first.const is not None else self.need(first)
            if all(first is not later for _, later in waiting):
                self._consume([first])
            self._take(first, variable, was)
        self.locked = set(op.dst)
        head = Instruction("loop", tuple(self.where[variable] for variable in op.dst), (), op.arg, op.dst)
        worth_keeping = (None,) if self.has_zero_register else (None, 0)  # of the constants, only zero is
        for value in sorted(invariants, key=lambda v: not isinstance(v, Pointer)):
            if isinstance(value, Pointer):
                self.locked.add(value)
                self.need(value)
                self.home.pop(value, None)
                self._moved.add(value)
            elif len(self.free(self.allowed(value))) > 3 and value.const in worth_keeping:
                self.need(value)
        self.out.append(head)
        self._heads.append((dict(self.contents), op.dst))

    def _end(self, op: Op) -> None:
        """Put everything back where the loop's head expects it, with the variables' next values."""
        head, variables = self._heads.pop()
        following = dict(zip(variables, op.src))
        wanted = {
            r: following.get(value, value) for r, value in head.items() if value in following or self.alive(value)
        }
        self._shuffle(wanted)
        counter = next(register for register, value in head.items() if value is variables[0])
        self.out.append(Instruction("end", (counter,), (counter,)))
        self._consume([value for value, uses in self.uses.items() if uses and uses[-1] == self.now])
        last = dict(zip(variables[1:], op.dst))
        self.where, self.contents = {}, {}
        for register in wanted:
            value = last.get(head[register], head[register])
            if value in op.dst:
                self.out.append(Instruction("hold", (register,), made=(value,)))
            if self.alive(value):
                self.put(value, register)

    def _shuffle(self, wanted: Mapping[int, Value]) -> None:
        moves = {r: self.where[value] for r, value in wanted.items() if self.where.get(value, r) != r}
        missing = {r: value for r, value in wanted.items() if value not in self.where}
        while moves:
            target = next((r for r in moves if r not in moves.values()), None)
            if target is None:  # a cycle: break it through a free register, or else the stack
                target = next(iter(moves))
                spare = next((r for r in self.registers if r not in wanted), None)
                if spare is None:
                    self.evict(wanted[target])
                    missing[target] = wanted[target]
                    del moves[target]
                    continue
                self.out.append(Instruction("move", (spare,), (moves[target],)))
                moves[target] = spare
                continue
            self.out.append(Instruction("move", (target,), (moves.pop(target),)))
        self.where = {value: r for r, value in wanted.items() if r not in missing}
        for register, value in sorted(missing.items(), key=lambda item: not isinstance(item[1], Pointer)):
            self.where[value] = self.fetch(value, register)
