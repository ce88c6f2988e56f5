"""The machine on which a public function runs: it knows the secrets and the buffers, and refuses what breaks a rule.

In a function with no secret, a path is given up at the first access that cannot be bounded.
"""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile

from curveproof.audit.arguments import Buffer, Entry
from curveproof.audit.cells import PUBLIC, Cells, approximate, cells_of, known, secrets_of, union, untagged
from curveproof.audit.code import Code, Step, access_of
from curveproof.audit.machine import Access, Finding, Fork, Machine, State, Unbounded, Unfollowed
from curveproof.audit.precision import Compared, Joined, Precision
from curveproof.audit.solver import Solver
from curveproof.audit.terms import OPERATIONS, Byte, Term, Terms, resolved
from curveproof.errors import Refusal
from curveproof.machine.core import Model

_MOST_VALUES = 256  # of a term that must be known
_MOST_PUBLIC_STEPS, _MOST_PUBLIC_QUERIES = 3_000_000, 60  # to spend on the memory of a function with no secret
_STEPS_IN_A_FORK = 3000  # which takes about as long, with the join that comes before it
_TESTS = ("EQUAL", "NOTEQUAL", "LESS", "LESSEQUAL", "SLESS", "SLESSEQUAL", "CARRY", "SCARRY", "SBORROW")
_LOW_BYTES_SUFFICE = {f"INT_{name}" for name in ("ADD", "SUB", "AND", "OR", "XOR")}  # no byte depends on a higher one
_GIVE_A_BIT = {*(f"INT_{name}" for name in _TESTS), "BOOL_NEGATE", "BOOL_AND", "BOOL_OR", "BOOL_XOR"}


class Call(Machine):
    def __init__(self, code: Code, entry: Entry, terms: Terms, solver: Solver, precision: Precision) -> None:
        super().__init__(code)
        self._entry, self._terms, self._solver, self._precision = entry, terms, solver, precision
        self.state, self.has_terms = entry.state.copy(), entry.has_terms
        self.any_secret = union(entry.secrets)
        self._of_any_length = [buffer for buffer in entry.buffers if isinstance(buffer.size, Term)]

    def is_too_long(self) -> bool:
        if self._entry.secrets:
            return super().is_too_long()
        return self.steps > _MOST_PUBLIC_STEPS or self._solver.queries > _MOST_PUBLIC_QUERIES

    # Secrets

    def reveal(self, cells: Cells, what: str) -> None:
        if secrets_of(marks := union(cells)):
            raise Refusal(f"{what} depends on {self._entry.name_secrets(marks)}")

    def decide(self, condition: Cells) -> bool | None:
        self.reveal(condition, "a branch")
        if (value := self.located(condition)) is not None:
            return value != 0
        if term := self._term(condition):
            if not self._solver.possible(self.state.path, term):
                return False
            if not self._solver.possible(self.state.path, self._terms.equals(term, 0)):
                return True
        return None

    def both_ways(self, condition: Cells) -> tuple[State, State]:
        self.settle(self.state)
        self.state.doubt, self.steps = union(condition), self.steps + _STEPS_IN_A_FORK
        fails, holds = super().both_ways(condition)
        if term := self._term(condition):
            fails.path += (self._terms.equals(term, 0),)
            holds.path += (term,)
        return fails, holds

    def require_below(self, cell: int, limit: int, what: str) -> None:
        self.reveal([cell], what)
        if limit > 255 or 0 <= cell < limit:
            return
        if term := self._term([cell]):
            reaches = self._terms.make("INT_LESSEQUAL", 1, self._terms.number(limit, 1), term)
            if not self._solver.possible(self.state.path, reaches):
                return
        self._precision.need(cell)
        raise Refusal(f"{what} may not be below {limit}")

    # Values that are not known

    def compute_unknown(self, step: Step, values: Sequence[Cells]) -> Cells:
        if self.has_terms:
            if exact := self._as_term(step, values):
                return exact
            self.state.exact &= not any(isinstance(cell, Byte) for value in values for cell in value)
            if step.name in _LOW_BYTES_SUFFICE and (low := self._low_bytes(step, values)):
                return [*low, *approximate(step.name, step.size, values)[len(low) :]]
        result = approximate(step.name, step.size, values)
        if min(result) >= 0 or not (other := _other_result(step, values)) or secrets_of(marks := union(result)):
            return result
        cause = Compared(step.place, step.output.start)
        if cause not in self._precision.split:
            mark = self._precision.mark(cause, marks)
            return [mark if cell < 0 else cell for cell in result]
        states = self.state.copy(), self.state.copy()
        for state, value in zip(states, (0, other)):
            state.registers[step.output], state.index = cells_of(value, step.size), state.index + 1
        raise Fork(states)

    def _as_term(self, step: Step, values: Sequence[Cells]) -> Cells | None:
        if step.name == "SELECT" and self._term(values[0]):
            if (holds := self.decide(values[0])) is None:
                raise Fork(self.split(step, values[0]))
            return values[1 if holds else 2]
        inputs = []
        for value in values:
            if not (term := self._term(value)) or step.name not in OPERATIONS:
                return None
            inputs.append(term)
        result = self._terms.make(step.name, step.size, *inputs)
        if not result.variables:
            return cells_of(result.sample, step.size)
        rough = approximate(step.name, step.size, values) if step.name == "INT_AND" else result.cells
        return [cell if cell >= 0 else byte for cell, byte in zip(rough, result.cells)]

    def _low_bytes(self, step: Step, values: Sequence[Cells]) -> Cells | None:
        """Those of a result that are a term, as where a compiler loads a counter together with what follows it."""
        size = min(len(list(takewhile(lambda cell: cell >= 0 or isinstance(cell, Byte), value))) for value in values)
        parts = [value[:size] for value in values]
        has_term = any(isinstance(cell, Byte) for part in parts for cell in part)
        return self._as_term(step._replace(size=size), parts) if has_term else None

    def _term(self, cells: Cells) -> Term | None:
        if not self.has_terms:
            return None
        return self._terms.of(resolved(cells, self.state.chosen) if self.state.chosen else cells)

    def located(self, address: Cells) -> int | None:
        value = known(address)
        return known(resolved(address, self.state.chosen)) if value is None and self.state.chosen else value

    def number(self, cells: Cells, what: str) -> int:
        if (value := self.located(cells)) is not None:
            return value
        self.reveal(cells, what)
        self._make_known(cells)
        if not self._entry.secrets:
            self._note_unbounded(writes=False)
        raise Unfollowed(f"{what} depends on public data in a way that the audit cannot follow")

    def _make_known(self, cells: Cells) -> None:
        """Goes on with a state for each value, or starts again with more precision, if either is possible."""
        if term := self._term(cells):
            self.settle(self.state)
            for each in (*sorted(term.variables, key=lambda variable: variable.serial), term):
                if values := self._solver.values(self.state.path, each, _MOST_VALUES):
                    states = [self.state.copy() for _ in values]
                    for state, value in zip(states, values):
                        state.path += (self._terms.equals(each, value),)
                        state.chosen = {**state.chosen, each: value}
                    raise Fork(states)
        self._precision.need(union(cells))

    # Memory

    def initial(self, address: int) -> int:
        return self.any_secret if self._of_any_length and address >= self._of_any_length[0].start else PUBLIC

    def load(self, address: int, size: int) -> Cells:
        if address not in self.code.arena and (found := self.code.constant(address, size)) is not None:
            return found
        if self._check(address, size, writes=False):
            return [self.any_secret] * size
        memory = self.state.memory
        return [memory.get(at, PUBLIC) for at in range(address, address + size)]

    def read(self, address: Cells, size: int, from_code: bool = False) -> Cells:
        if self.core.models and (at := self.located(address)) is not None and at not in self.code.arena:
            owner = self.code.program.object_at(at)
            if owner and owner.name in self.core.models and at + size <= owner.address + owner.size:
                return self._model(owner.name).read(at - owner.address, size)
        cells = super().read(address, size, from_code)
        for offset, cell in enumerate(cells if self._entry.choices and self._precision.enumerates else ()):
            if cell in self._entry.choices and (start := self.located(address)) is not None:
                states = [self.state.copy() for _ in self._entry.choices[cell]]
                for state, value in zip(states, self._entry.choices[cell]):
                    state.memory[start + offset] = value
                raise Fork(states)
        return cells

    def _model(self, symbol: str) -> Model:
        """Goes on with a state for each, when the program first asks."""
        if self.state.model:
            for node in self.state.model.lacks:
                self.set(node, bytes(node.size))
            return self.state.model
        raise Fork([replace(self.state.copy(), model=model) for model in self.core.models[symbol]])

    def may_store(self, address: int, size: int) -> bool:
        return self._check(address, size, writes=True) is None

    def load_unknown(self, address: Cells, size: int, from_code: bool) -> Cells:
        if not from_code:
            return [self.marks_at(address, cells_of(size, len(address)))] * size
        self.reveal(address, "an address")
        self._note_unbounded(writes=False)
        return [PUBLIC] * size

    def marks_at(self, address: Cells, size: Cells) -> int:
        self.reveal([*address, *size], "an address")
        if self._within(address, size, writes=False):
            return self.any_secret
        if (reach := self._reach(address, size)) is not None:
            self.state.exact = False
            return union(self.load(reach.start, len(reach)) if reach else ())
        if not self._entry.secrets:
            self._make_known(address)
        self._note_unbounded(writes=False)
        return self.any_secret

    def store_unknown(self, address: Cells, size: Cells, marks: int) -> None:
        self.reveal([*address, *size], "an address")
        if self._within(address, size, writes=True):
            return
        if (reach := self._reach(address, size)) is None or self._precision.enumerates:
            if self._entry.secrets and self._term(address) and self._term(size):
                self._precision.start_enumerating()
            self._make_known([*address, *size] if self.located(address) is None else size)
            self._note_unbounded(writes=True)
        elif reach:
            self.store(reach.start, [union((self.peek(self.state, at), marks)) for at in reach])

    def moves_a_block(self) -> bool:
        state = self.state
        if state.index or not self.has_terms:
            return False
        self.place = state.place
        instruction = self.code.program.instruction(state.place)
        move = self.core.block_move(instruction.text)
        if not move or known(self.get(move.down)) != 0 or self.located(count := self.get(move.times)) is not None:
            return False
        size = self._computed("INT_MULT", count, cells_of(move.width, len(count)))
        marks = union(self.get(move.source)) if move.fills else self.marks_at(self.get(move.source), size)
        self.store_unknown(self.get(move.to), size, marks)
        for pointer in (move.to,) if move.fills else (move.to, move.source):
            self.set(pointer, self._computed("INT_ADD", self.get(pointer), size))
        self.set(move.times, bytes(move.times.size))
        state.place, state.joined = instruction.next, False
        return True

    def _computed(self, name: str, a: Cells, b: Cells) -> Cells:
        return self._as_term(Step(name, slice(0), (), len(a), None, self.place), (a, b)) or approximate(
            name, len(a), (a, b)
        )

    def _reach(self, address: Cells, size: Cells) -> range | None:
        """All the bytes that an access may touch, if they are few."""
        at, length = self._term(address), self._term(size)
        if not (at and length) or (at.scopes and not any(at.variables & each.variables for each in self.state.path)):
            return None
        at, length = (self._terms.make("INT_ZEXT", at.size + 1, each) for each in (at, length))
        if (starts := self._solver.span(self.state.path, at, _MOST_VALUES)) is None:
            return None
        ends = self._solver.span(self.state.path, self._terms.make("INT_ADD", at.size, at, length), _MOST_VALUES)
        return None if ends is None else range(starts.start, ends.stop - 1)

    def _note_unbounded(self, writes: bool) -> None:
        self.findings.add(Unbounded(self.place, writes))
        if not self._entry.secrets:
            raise Fork([])
        if writes:
            self._precision.start_enumerating()
            raise Unfollowed("the address of a write depends on public data, and the audit finds no bound for it")

    def _check(self, address: int, size: int, writes: bool) -> Buffer | None:
        """Returns the buffer, if it is one of the caller's length. The access is then checked later."""
        stack = self._entry.stack
        if stack.start <= address and address + size <= stack.stop:
            self.lowest = min(self.lowest, address)
            return None
        buffer = self._nearest(address)
        if buffer and buffer.start <= address and (buffer.writable or not writes):
            if isinstance(buffer.size, Term):
                offset, length = (self._terms.number(each, buffer.size.size) for each in (address - buffer.start, size))
                self.state.accesses += (Access(buffer.name, offset, length, self.place, writes),)
                return buffer
            if address + size <= buffer.start + buffer.size:
                return None
        if not self._entry.secrets and address in self.code.arena and self._may_be_infeasible():
            self._note_unbounded(writes)
        raise Refusal(self._stray(address, size, writes))

    def _may_be_infeasible(self) -> bool:
        """Whether the path may have gone further in a loop, or in a library's routine, than any real length allows."""
        return any(self._precision.apart.values()) or not self.code.is_ours(self.code.program.symbol_at(self.place)[0])

    def _nearest(self, address: int) -> Buffer | None:
        return next((buffer for buffer in self._entry.buffers if address in buffer.surroundings), None)

    def _stray(self, address: int, size: int, writes: bool) -> str:
        access = access_of(size, writes)
        if buffer := self._nearest(address):
            if writes and not buffer.writable:
                return f"{access} goes to `{buffer.name}`, which is an input"
            length = "" if isinstance(buffer.size, Term) else f", which has {buffer.size}"
            return f"{access} at offset {address - buffer.start} is outside `{buffer.name}`{length}"
        if address in self.code.arena:
            return f"{access} is outside the function's stack and its arguments"
        return self.code.stray(address, size, writes)

    def _within(self, address: Cells, size: Cells, writes: bool) -> bool:
        """Whether the address is a term that points near a buffer of the caller's length. It is then checked later."""
        at, length = self._term(address), self._term(size)
        buffer = self._nearest(at.sample) if at else None
        if not (at and length and buffer and isinstance(buffer.size, Term)) or (writes and not buffer.writable):
            return False
        at, length = (self._terms.make("INT_ZEXT", buffer.size.size, each) for each in (at, length))
        offset = self._terms.make("INT_SUB", at.size, at, self._terms.number(buffer.start, at.size))
        self.state.accesses += (Access(buffer.name, offset, length, self.place, writes),)
        return True

    def settle(self, state: State) -> None:
        if not state.accesses:
            return
        accesses, state.accesses, make = state.accesses, (), self._terms.make
        sizes = {buffer.name: buffer.size for buffer in self._of_any_length if isinstance(buffer.size, Term)}
        beyond = {}
        for each in _widest(accesses):
            size = sizes[each.buffer]
            too_long = make("INT_LESS", 1, make("INT_SUB", size.size, size, each.offset), each.size)
            beyond[each] = make("BOOL_OR", 1, make("INT_LESS", 1, size, each.offset), too_long)
        if not self._solver.possible(state.path, reduce(lambda a, b: make("BOOL_OR", 1, a, b), beyond.values())):
            return
        for each in (each for each, term in beyond.items() if self._solver.possible(state.path, term)):
            self.state, self.place = state, each.place
            if state.exact:
                raise Refusal(f"a {'write' if each.writes else 'read'} can pass the end of `{each.buffer}`")
            self._note_unbounded(each.writes)

    def accepts(self, findings: Collection[Finding]) -> bool:
        return bool(self._entry.secrets) or not any(isinstance(finding, Unbounded) for finding in findings)

    # Joins

    def key(self, state: State, point: Hashable, returning: bool) -> tuple[Hashable, Hashable]:
        """Paths that differ in what they know of a length stay apart, except as they return or come round a loop."""
        cells = tuple(self._kept(state, location) for location in self._precision.apart.get(point, ()))
        if not self.has_terms or (not returning and point in state.visits):
            return None, cells
        floor = self.stack_top() - (0 if returning else self.core.red_zone)
        live = [(at, cell) for at, cell in state.terms(self.code.register_bytes) if not 0 <= at < floor]
        if not returning:
            return (state.path, frozenset(live)), cells
        failed = bool(state.path) and not any(self.get(self.core.result))
        return (failed, frozenset(each for each in live if each[0] not in self.code.scratch)), cells

    def _kept(self, state: State, location: int) -> int | None:
        cell = self.peek(state, location)
        term = self._terms.of([cell]) if isinstance(cell, Byte) else None
        if term and (values := self._solver.values(state.path, term, 1)):
            state.put(location, cell := values[0])
        return cell if cell >= 0 or isinstance(cell, Byte) else None

    def forgotten(self, point: Hashable, location: int) -> int:
        if 0 <= location < self.stack_top() - self.core.red_zone:
            return PUBLIC
        return self._precision.mark(Joined(point, location))

    def variable(self, point: Hashable, locations: Sequence[int]) -> Cells:
        marks = union(self.forgotten(point, location) for location in locations)
        return self._terms.variable((point, *locations), len(locations), marks, point).cells

    def moving_pointer(self, old: State, new: State, location: int) -> Sequence[int]:
        size, step = self.core.pointer_bytes, -1 if location < 0 else 1
        for word in ([location + step * (place - first) for place in range(size)] for first in range(size)):
            if all(at >= 0 for at in word) or all(0 <= ~at < self.code.register_bytes for at in word):
                values = [known([self.peek(state, at) for at in word]) or 0 for state in (old, new)]
                if any(all(value in each.surroundings for value in values) for each in self._of_any_length):
                    return word
        return ()

    def significant(self, cell: int) -> int:
        return untagged(cell)

    def overflow(self, point: Hashable) -> None:
        self._precision.give_up(point)
        super().overflow(point)


def _other_result(step: Step, values: Sequence[Cells]) -> int:
    """For an operation that has one result besides 0, that result. Otherwise 0."""
    if step.name in ("INT_RIGHT", "INT_SRIGHT") and known(values[1]) == 8 * step.size - 1:
        return 1 if step.name == "INT_RIGHT" else -1
    return int(step.name in _GIVE_A_BIT)


def _widest(accesses: Sequence[Access]) -> list[Access]:
    """Of those at known offsets in one buffer, the one that ends last stands for all."""
    last: dict[Hashable, Access] = {}
    for each in sorted(accesses, key=lambda access: access.offset.sample + access.size.sample):
        is_known = not (each.offset.variables or each.size.variables)
        last[(each.buffer, each.writes) if is_known else each] = each
    return list(last.values())
