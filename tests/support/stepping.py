"""Runs single instructions twice, as lifted and on a simulator or the host, and compares all that they change."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from curveproof.audit.lifting.program import core_of, lift
from curveproof.errors import Refusal
from curveproof.machine.elf import LinkedImage
from curveproof.machine.pcode import CONSTANT, JUMPS, REGISTER, evaluate
from support.images import link


class Outside(Exception):
    """An access that the simulator's memory does not cover, or that is not aligned."""


@cache
def core_for(cpu):
    with TemporaryDirectory() as folder:
        source = Path(folder) / "f.c"
        source.write_text("int f(void) { return 0; }\n")
        return core_of(LinkedImage(link([source], cpu, Path(folder), ["f"])), SimpleNamespace(features=frozenset()))


def lifted(core, code, place):
    start = core.address_of(place)
    return lift(core, place, lambda address: code[address - start :])


def execute(instruction, registers, load, store):
    """Changes `registers`, a bytearray, and returns the next place."""
    temporaries = {}

    def value(node):
        if node.space == REGISTER:
            return int.from_bytes(registers[node.offset : node.offset + node.size], "little")
        return node.offset if node.space == CONSTANT else temporaries[node]

    for op in instruction.ops:
        inputs = [value(node) for node in op.inputs]
        if op.name in JUMPS or (op.name == "CBRANCH" and inputs[1]):
            return inputs[0]
        if op.name == "STORE":
            store(inputs[0], inputs[1].to_bytes(op.inputs[1].size, "little"))
        elif op.output:
            is_load = op.name.startswith("LOAD")
            result = (
                int.from_bytes(load(op.name, inputs[0], op.output.size), "little") if is_load else evaluate(op, *inputs)
            )
            if op.output.space == REGISTER:
                registers[op.output.offset : op.output.offset + op.output.size] = result.to_bytes(
                    op.output.size, "little"
                )
            else:
                temporaries[op.output] = result
    return instruction.next


@dataclass
class Case:
    """The instruction or IT block that starts `code`. Registers are by name, and `stores` has (address, bytes)."""

    text: str
    code: bytes
    before: dict
    after: dict
    place: int
    stores: list = field(default_factory=list)

    def changed(self, memory, base):
        result = bytearray(memory)
        for address, data in self.stores:
            result[address - base : address - base + len(data)] = data
        return bytes(result)


class Bench:
    """A subclass runs cases. Each starts at `place` with `memory` at `base`; `names` are the registers to compare."""

    alignment = 1  # of pointers
    shares_code = False  # whether loads can see the code, which then lies within `memory`

    def __init__(self, core, random):
        self.core, self.random = core, random
        self.memory, self.flash = random.randbytes(self.size), random.randbytes(1 << 17)

    def run(self, case):
        """The registers, the next place and the memory afterwards; or None if the instruction faults."""
        raise NotImplementedError

    def undefined(self, case):
        """The registers that the manual lets an instruction leave in any state."""
        return ()

    def pointer_part(self, name):
        """An index, or one byte of a pointer."""
        return self.random.randrange(0, 64, 8)

    def name_of(self, code):
        return lifted(self.core, code, self.place).text.split()[0]

    def close(self):
        pass

    def differences(self, code, trials):
        """None if the instruction cannot be tried here. Raises Refusal if it has no meaning."""
        found, tried = [], False
        for _ in range(trials):
            case = self._case(code)
            if case and (outcome := self.run(case)):
                tried, (registers, place, memory) = True, outcome
                wrong = [name for name in self.names if registers[name] != case.after[name]]
                shown = {
                    name: f"{case.before[name]:#x} to {case.after[name]:#x}, not {registers[name]:#x}"
                    for name in wrong
                    if name not in self.undefined(case)
                }
                if place != case.place:
                    shown["place"] = f"{case.place:#x}, not {place:#x}"
                if memory != case.changed(self.memory_with(code), self.base):
                    shown["memory"] = case.stores
                found += [f"{case.text} ({code.hex()}): {shown}"] * bool(shown)
        return found[:1] if tried else None

    def memory_with(self, code):
        at = self.core.address_of(self.place) - self.base
        return self.memory[:at] + code + self.memory[at + len(code) :] if self.shares_code else self.memory

    def _case(self, code):
        first = lifted(self.core, code, self.place)
        for attempt in range(0 if any(op.name == "PUBLIC" for op in first.ops) else 12):
            pointers = self.pointers(first) if attempt else ()
            before = {name: self.draw(name, name in pointers, first) for name in self.names}
            try:
                return self._predict(code, first, before)
            except (Outside, ZeroDivisionError):
                continue
        return None

    def _predict(self, code, instruction, before):
        named, memory, stores = self.core.registers, bytearray(self.memory_with(code)), []
        registers = bytearray(self.core.register_bytes)
        for name, value in before.items():
            registers[named[name].offset : named[name].offset + named[name].size] = value.to_bytes(
                named[name].size, "little"
            )

        def check(address, size):
            if not self.base <= address <= self.base + self.size - size:
                raise Outside

        def load(name, address, size):
            if name == "LOAD_CODE":
                if not 0x4000 <= address < len(self.flash):
                    raise Outside
                return self.flash[address : address + size]
            check(address, size)
            return memory[address - self.base : address - self.base + size]

        def store(address, data):
            check(address, len(data))
            if self.shares_code and abs(address - self.core.address_of(self.place)) < 64:
                raise Outside
            stores.append((address, data))
            memory[address - self.base : address - self.base + len(data)] = data

        text, place = instruction.text, execute(instruction, registers, load, store)
        while place >> 32 and self.core.address_of(place) != place:  # the rest of an IT block
            start = self.core.address_of(self.place)
            instruction = lift(self.core, place, lambda address: code[address - start :])  # noqa: B023
            text, place = f"{text}; {instruction.text}", execute(instruction, registers, load, store)
        after = {name: int.from_bytes(registers[named[name].offset :][: named[name].size], "little") for name in before}
        return Case(text, code, before, after, place, stores)

    def pointers(self, instruction):
        """The registers on which an address depends."""
        wanted = set()
        for op in reversed(instruction.ops):
            if op.name in ("LOAD", "LOAD_CODE", "STORE"):
                wanted.add(op.inputs[0])
            elif op.output in wanted and op.output.space != REGISTER:
                wanted.update(op.inputs)
        offsets = {node.offset + i for node in wanted if node.space == REGISTER for i in range(node.size)}
        return [name for name in self.names if self.core.registers[name].offset in offsets]

    def draw(self, name, is_pointer, instruction):
        node, random = self.core.registers[name], self.random
        if name in self.flags:
            return random.getrandbits(1)
        if node == self.core.stack_pointer or (is_pointer and node.size > 1 and random.random() < 0.6):
            return self.base + random.randrange(self.size // 8, self.size // 4, self.alignment)
        if is_pointer:
            return self.pointer_part(name)
        size, lane = min(node.size, 32), random.choice([1, 2, 4, 8, 8])
        lane = min(size, lane)
        edges = [0, 1, 15, 31, 32, 256**lane - 1, 256**lane // 2, 256**lane // 2 - 1]
        lanes = [
            random.choice(edges) if random.random() < 0.5 else random.getrandbits(8 * lane)
            for _ in range(0, size, lane)
        ]
        return sum(value << 8 * lane * index for index, value in enumerate(lanes))


def survey(bench, codes, trials):
    """The differences, and the mnemonics that were compared. Instructions with no meaning are passed over."""
    wrong, compared = [], set()
    for code in codes:
        try:
            found = bench.differences(code, trials)
        except Refusal:
            continue
        if found is not None:
            wrong += found
            compared.add(bench.name_of(code))
    return wrong, compared
