"""Runs linked code in one case of a proof, as the source proof's interpreter runs C."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from curveproof.audit.arguments import RANDOM_SOURCE, RETURN
from curveproof.audit.code import Code, Step, span
from curveproof.audit.machine import entry_state
from curveproof.audit.result.bits import Value, bytes_of, cell_of, compute, in_bytes
from curveproof.audit.result.memory import Memory
from curveproof.errors import Refusal
from curveproof.machine.pcode import JUMPS, Node
from curveproof.whole.failures import Unproved, require
from curveproof.whole.language.integers import INT, NOT_ZERO, SIZE, IntegerType, fixed, known
from curveproof.whole.language.interpreter import Effect
from curveproof.whole.language.objects import Pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES, CType, FunctionType, PointerType

_SOURCE = FunctionType(INT, (("ctx", PointerType(None)), ("out", BYTES), ("len", SIZE)))
_ROOM = 2048  # for the arguments


class _NotReplaced(Exception):
    """A lemma does not cover this call, so the function is run."""


class LinkedMachine:
    """`places` has the bundle's functions, and `effect_of` gives what stands for one, if anything does."""

    def __init__(
        self, context: Context, code: Code, places: Mapping[str, int], effect_of: Callable[[str], Effect | None]
    ) -> None:
        self.context, self.code, self.core, self.places, self._effect_of = context, code, code.core, places, effect_of
        self.run: Run
        self.steps_left = 0
        self.memory: Memory
        self.registers: list[Any] = []
        self.returns: dict[int, int] = {}  # the place for each return address
        self._names = {place: name for name, place in places.items()}
        self._back, self.source_at = map(code.program.unused_place, (RETURN, RANDOM_SOURCE))
        self.source: Callable[..., Any] | None = None
        self._is_running = False

    def call(self, file: str, symbol: str, *arguments: Any) -> Any:
        """A fault on the way shows no wrong code, since it may come from a convention that the compiler changed."""
        if self._is_running:
            raise _NotReplaced
        self._is_running, self.source = True, None
        try:
            return self._call(self.places[symbol], self.context.definitions.prototype(file, symbol), arguments)
        except Refusal as refusal:
            raise Unproved(refusal.cause) from None
        finally:
            self._is_running = False

    def _call(self, place: int, kind: FunctionType, arguments: Sequence[Any]) -> Any:
        core, top = self.core, self.code.arena.stop - _ROOM & -64
        passed = max((home + size for home, size in self._homes(kind) if isinstance(home, int)), default=0)
        state, self.memory = entry_state(self.code, place, top, self._back), Memory(self.run, self.code, top + passed)
        self.registers = [cell if cell >= 0 else None for cell in state.registers]
        self.memory.store(top - core.return_bytes, list(state.memory.values()))
        self.returns[core.return_pointer(self._back)] = self._back
        kept = {node: bytes_of(str(node), node.size) for node in core.saved}  # which nothing computes with
        kept |= {node: self.registers[span(node)] for node in core.fixed}
        for node, value in kept.items():
            self.registers[span(node)] = value
        for (home, size), argument in zip(self._homes(kind), arguments, strict=True):
            if isinstance(home, int):
                self.memory.store(top + home, self._passed(argument, size))
            else:
                self.registers[span(home)] = self._passed(argument, size)
                kept = {node: value for node, value in kept.items() if not 0 <= node.offset - home.offset < size}
        self._execute(self.start(place), first=place)
        is_kept = all(self.registers[span(node)] == list(value) for node, value in kept.items())
        require(is_kept and self._top() == top, "it keeps to the calling convention")
        self.memory.give_back()
        if not isinstance(kind.result, IntegerType):
            return None
        size = self._size(kind.result)
        result = self._integer(self.registers[span(core.result._replace(size=size))])
        half = 256**size // 2
        return (known(self.run.case, result) + half) % (2 * half) - half if kind.result == INT else result

    def start(self, place: int) -> int:
        """Where the run begins, once the arguments are in place."""
        return place

    def draw(self, source: Callable[..., Any], *arguments: Any) -> Any:
        return source(*arguments)

    def _passed(self, argument: Any, size: int) -> Value:
        if isinstance(argument, Pointer):
            argument = self.memory.place(argument)
        elif callable(argument):
            self.source, argument = argument, self.core.code_pointer(self.source_at)
        return bytes_of(0 if argument is None else argument, size)

    def _size(self, kind: CType) -> int:
        if not isinstance(kind, IntegerType) or kind == SIZE:
            return self.core.pointer_bytes
        return kind.layouts[0][0] // 8 if kind == fixed(kind.layouts[0][0]) else self.core.int_bytes

    def _homes(self, kind: FunctionType) -> list[tuple[Node | int, int]]:
        sizes = [self._size(each) for _, each in kind.parameters]
        return list(zip(self.core.arguments(sizes), sizes))

    def _arguments(self, kind: FunctionType) -> list[Value]:
        above = self._top() + self.core.return_bytes
        return [
            self.memory.load(above + home, size) if isinstance(home, int) else self.registers[span(home)]
            for home, size in self._homes(kind)
        ]

    def _integer(self, value: Value) -> Any:
        require((cell := cell_of(self.run, value)) is not None, "the prover follows every bit of a value that is used")
        return self.run.as_integer(cell)

    def _number(self, value: Value) -> int:
        if all(type(byte) is int for byte in value):
            return int.from_bytes(value, "little")
        return known(self.run.case, self._integer(value))

    def _top(self) -> int:
        return self._number(self.registers[self.code.stack_pointer]) + self.core.stack_bias

    def _execute(self, place: int, first: int) -> None:
        while place != self._back:
            self.steps_left -= 1
            require(self.steps_left > 0, "it ends")
            if place != first and (after := self._replace(place)) is not None:
                place = after
                continue
            steps, following = self.code.block(place)
            self.returns[self.core.return_pointer(following)] = following
            target = self._steps(steps)
            place = following if target is None else target

    def _steps(self, steps: Sequence[Step]) -> int | None:
        registers = self.registers
        for name, output, inputs, size, arithmetic, _, _ in steps:
            values: list[Value] = [registers[each] if isinstance(each, slice) else each for each in inputs]
            if name == "COPY":
                registers[output] = values[0]
            elif name == "SELECT":
                has_value = cell_of(self.run, values[0]) is not None
                registers[output] = values[1 if self._number(values[0]) else 2] if has_value else [None] * size
            elif arithmetic and all(type(byte) is int for value in values for byte in value):
                numbers = [int.from_bytes(value, "little") for value in values]
                require(numbers[-1] or ("DIV" not in name and "REM" not in name), "no divisor is 0")
                registers[output] = bytes_of(int(arithmetic(8 * len(values[0]), *numbers)), size)
            elif arithmetic:
                registers[output] = compute(self.run, name, size, values)
            elif name in ("LOAD", "LOAD_CODE"):
                registers[output] = self._load(self._number(values[0]), size, name == "LOAD_CODE")
            elif name == "STORE":
                self._store(self._number(values[0]), values[1])
            elif name in JUMPS or (name == "CBRANCH" and self._number(values[1])):
                return self._number(values[0])
            elif name == "PUBLIC":
                registers[output] = [None] * size
        return None

    def _load(self, address: int, size: int, from_code: bool = False) -> Value:
        if port := self.core.ports.get(address):
            require(port.register.size == size, "a device's register is read whole")
            return self.registers[span(port.register)]
        if address in self.code.arena and not from_code:
            return self.memory.load(address, size)
        owner = self.code.program.object_at(address)
        if owner and owner.name in self.core.models and address + size <= owner.address + owner.size:
            models = self.core.models[owner.name]
            return models[self.run.theory(_Model).choice(len(models))].read(address - owner.address, size)
        found = self.code.program.code(address, size) if from_code else self.code.constant(address, size)
        require(found is not None, "it reads only constants")
        return found or ()

    def _store(self, address: int, value: Value) -> None:
        if (port := self.core.ports.get(address)) and port.register.size == len(value):
            self.registers[span(port.register)] = value
            self._steps(self.code.device_steps(address))
        else:
            self.memory.store(address, value)

    def _replace(self, place: int) -> int | None:
        """If something stands for the function at this place: has that effect, and gives the place to return to."""
        if imported := self.code.program.imported(place):
            return self._library(imported) if imported not in self.places else self._by_name(imported)
        if place == self.source_at and (source := self.source):
            return self._apply(_SOURCE, lambda run, *arguments: self.draw(source, *arguments))
        return self._by_name(self._names[place]) if place in self._names else None

    def _by_name(self, symbol: str) -> int | None:
        try:
            effect = self._effect_of(symbol)
            return self._apply(self.context.definitions.prototype("", symbol), effect) if effect else None
        except _NotReplaced:
            return None

    def _apply(self, kind: FunctionType, effect: Effect) -> int:
        arguments: list[Any] = []
        for value, (name, each) in zip(self._arguments(kind), kind.parameters):
            if isinstance(each, IntegerType) or (kind is _SOURCE and name == "ctx"):
                arguments.append(self._integer(value))
            else:
                width = 8 if each == BYTES else self.run.bundle.limb_bits
                arguments.append(self.memory.pointer(self._number(value), self._top() + self.core.return_bytes, width))
        result = effect(self.run, *arguments)
        size = self._size(kind.result) if kind.result else 0
        if result is NOT_ZERO:  # a case for each place that its lowest 1 can have
            return self._return(in_bytes([*[0] * self.run.case.choose(8 * size), 1, *[None] * 8 * size][: 8 * size]))
        return self._return(bytes_of(result, size) if size else ())

    def _library(self, name: str) -> int:
        require(name in ("memcpy", "memset"), f"the prover knows what {name} does")
        first, second, third = self._arguments(_SOURCE)  # which are as wide as these functions' own
        to, size = self._number(first), self._number(third)
        require(name == "memset" or abs(to - self._number(second)) >= size, "memcpy is given buffers that are apart")
        self.memory.store(to, self._load(self._number(second), size) if name == "memcpy" else [second[0]] * size)
        return self._return(first)

    def _return(self, result: Value) -> int:
        core, top = self.core, self._top()
        held = self.registers[span(core.link)] if core.link else self.memory.load(top, core.return_bytes)
        require((pointer := self._number(held)) in self.returns, "a function is reached by a call")
        for at in self.code.scratch:
            self.registers[~at] = None
        self.registers[core.result.offset : core.result.offset + len(result)] = result
        self.registers[self.code.stack_pointer] = bytes_of(
            top + core.return_bytes - core.stack_bias, core.stack_pointer.size
        )
        self.memory.forget_below(top + core.return_bytes)
        return self.returns[pointer]


class _Model:
    """Which kind of CPU the case runs on."""

    def __init__(self, run: Run) -> None:
        self._case, self._choice = run.case, -1

    def choice(self, count: int) -> int:
        self._choice = self._case.choose(count) if self._choice < 0 else self._choice
        return self._choice
