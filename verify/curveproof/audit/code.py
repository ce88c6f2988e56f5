"""A program's instructions in blocks of steps, ready to run, and its constants."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from curveproof.audit.cells import PUBLIC, Cells, cells_of
from curveproof.audit.lifting.program import Program
from curveproof.errors import BadImage, Refusal
from curveproof.machine.core import Core
from curveproof.machine.pcode import ARITHMETIC, CONSTANT, JUMPS, REGISTER, TEMPORARY, Node, Op
from curveproof.prove.contracts import is_kernel_name
from curvespec.bundle import Bundle

DEPTH = "DEPTH"  # a step that notes the stack pointer, which some cores write one half at a time
DECLASSIFY = "DECLASSIFY"
_USE_THE_STACK = ("LOAD", "STORE", "CBRANCH", *JUMPS)
_ARENAS = (0x100000, 0x4000, 0x2800, 0x1800, 0x1000)  # the sizes to try
_TEMPORARIES = 768  # bytes, for any one instruction
_DEFINED = re.compile(r"(?m)^(?:\w| *static )[^(\[=\n]*?(\w+)[(\[]")
_STACK_GUARD = "__stack_chk_guard"  # set once at start-up, and only ever compared with a copy of itself


class Step(NamedTuple):
    """An operation whose operands are constant cells, or slices of the registers. Temporaries follow the registers."""

    name: str
    output: slice
    inputs: tuple[slice | Cells, ...]
    size: int  # of the output
    compute: Callable[..., int] | None
    place: int  # of its instruction
    is_first: bool = False  # no earlier step of the instruction has an effect, so it can start again


class Block(NamedTuple):
    """Instructions up to the first that can jump."""

    steps: Sequence[Step]
    next: int


def span(node: Node) -> slice:
    return slice(node.offset, node.offset + node.size)


def access_of(size: int, writes: bool) -> str:
    return f"a {'write' if writes else 'read'} of {size} byte{'s' * (size > 1)}"


class Code:
    """`arena` is where the audit puts the stack and the arguments."""

    def __init__(self, program: Program, bundle: Bundle) -> None:
        self.program, self.core = program, program.core
        self.register_bytes = self.core.register_bytes
        self.stack_pointer = span(self.core.stack_pointer)
        self.file_bytes = self.register_bytes + _TEMPORARIES + 128
        self.scratch = {~at for node in self.core.scratch for at in range(node.offset, node.offset + node.size)}
        self._ported = _bytes_behind_ports(self.core)
        self.arena = self._find_arena()
        self.kernels = {
            place for name, place in program.functions().items() if is_kernel_name(name.partition(".")[0], bundle)
        }
        self.blocks: dict[int, Block] = {}
        self.realignments: dict[int, int] = {}  # by a block that aligns the stack pointer: the most that this can take
        texts = (text for name, text in bundle.files.items() if name.endswith(".c"))
        self._names = {name for text in texts for name in _DEFINED.findall(text)}
        self._devices: dict[int, Sequence[Step]] = {}
        self._constants: dict[tuple[int, int], Cells | None] = {}

    def block(self, place: int) -> Block:
        if place not in self.blocks:
            self.blocks[place] = self._lift(place)
        return self.blocks[place]

    def is_ours(self, symbol: str) -> bool:
        """Whether the bundle's C defines a function or a constant of this name."""
        return symbol.partition(".")[0] in self._names

    def realignment_in(self, place: int) -> int:
        self.block(place)
        return self.realignments.get(place, 0)

    def stray(self, address: int, size: int, writes: bool) -> str:
        """The cause for refusing an access to the program's own data."""
        owner = self.program.object_at(address)
        where = f"{owner.name} ({address:#x})" if owner else f"{address:#x}"
        return f"{access_of(size, writes)} at {where} is outside the stack, the arguments and the bundle's constants"

    def device_steps(self, address: int) -> Sequence[Step]:
        """What a device does after a write to its port. Its temporaries follow those of the instruction that writes."""
        if address not in self._devices:
            self._devices[address] = self._steps(self.core.ports[address].after_write, 0, self.file_bytes - 128)
        return self._devices[address]

    def _steps(self, ops: Sequence[Op], place: int, first_temporary: int) -> list[Step]:
        temporaries: dict[int, int] = {}
        free = first_temporary

        def where(node: Node) -> slice:
            nonlocal free
            if node.space == TEMPORARY and node.offset not in temporaries:
                temporaries[node.offset], free = free, free + node.size
                if free > min(first_temporary + _TEMPORARIES, self.file_bytes):
                    raise Refusal("the instruction has too many parts for the audit")
            return span(node._replace(offset=temporaries[node.offset]) if node.space == TEMPORARY else node)

        steps, is_first = [], True
        for name, output, inputs in ops:
            operands = tuple(
                cells_of(node.offset, node.size) if node.space == CONSTANT else where(node) for node in inputs
            )
            target, size = (where(output), output.size) if output else (slice(0), 0)
            steps.append(Step(name, target, operands, size, ARITHMETIC.get(name), place, is_first))
            is_first &= name != "STORE" and not (output and output.space == REGISTER)
        return steps

    def is_inside(self, target: int, place: int) -> bool:
        """Whether a call from `place` goes into the middle of the same function, as a far jump may."""
        name, offset = self.program.symbol_at(target)
        return offset != 0 and name == self.program.symbol_at(place)[0]

    def constant(self, address: int, size: int) -> Cells | None:
        """Data that the bundle may read besides its stack and its arguments, and that never changes."""
        if (address, size) not in self._constants:
            program = self.program
            found: Cells | None = None
            owners = [program.object_at(at) for at in (address, address + size - 1)]
            is_ours = all(owner is None or self.is_ours(owner.name) for owner in owners)
            if program.is_constant(address, size) or (self.core.constants_in_ram and is_ours):
                found = program.data(address, size)
            elif all(owner and owner.name == _STACK_GUARD for owner in owners):
                found = bytes([0xA5] * size)
            elif all(owner and owner.name in self.core.models for owner in owners):
                found = [PUBLIC] * size
            self._constants[address, size] = found
        return self._constants[address, size]

    def _find_arena(self) -> range:
        sizes = [size for size in _ARENAS if size < 256**self.core.pointer_bytes]
        for size in sizes[:-1]:
            with suppress(BadImage):
                return self.program.free_memory(size)
        return self.program.free_memory(sizes[-1])

    def _lift(self, place: int) -> Block:
        instructions: list[tuple[int, Sequence[Op]]] = []
        while not instructions or not any(op.name in ("CBRANCH", *JUMPS) for op in instructions[-1][1]):
            try:
                instruction = self.program.instruction(place)
            except Refusal:
                if not instructions:
                    raise
                break  # it is refused at its own place, once that is reached
            if instructions and self.core.block_move(instruction.text):
                break
            marked = self.program.declassified.get(place)
            instructions.append((place, (*([Op(DECLASSIFY, marked, (marked,))] if marked else []), *instruction.ops)))
            place = instruction.next
        steps, moved = [], False
        for at, ops in _without_dead_operations(instructions, self._ported):
            for op, step in zip(ops, self._steps(ops, at, self.register_bytes)):
                if moved and op.name in _USE_THE_STACK:
                    steps.append(Step(DEPTH, slice(0), (), 0, None, at))
                    moved = False
                steps.append(step)
                moved |= (
                    self.stack_pointer.start <= (step.output.start or 0) < self.stack_pointer.stop and step.size > 0
                )
            self._note_realignment(instructions[0][0], ops)
        return Block([*steps, Step(DEPTH, slice(0), (), 0, None, at)] if moved else steps, place)

    def _note_realignment(self, block: int, ops: Sequence[Op]) -> None:
        pointer = self.core.stack_pointer
        for op in ops:
            if op.name == "INT_AND" and op.inputs[1].space == CONSTANT and any(each.output == pointer for each in ops):
                alignment = op.inputs[1].offset & -op.inputs[1].offset
                self.realignments[block] = max(alignment - self.core.stack_alignment, 0)


def _bytes_behind_ports(core: Core) -> set[int]:
    """The bytes of registers that a load or a store may read, if its address turns out to be a device's."""
    nodes = [port.register for port in core.ports.values()]
    nodes += [node for port in core.ports.values() for op in port.after_write for node in op.inputs]
    return {at for node in nodes if node.space == REGISTER for at in range(node.offset, node.offset + node.size)}


def _without_dead_operations(
    instructions: Sequence[tuple[int, Sequence[Op]]], ported: set[int]
) -> list[tuple[int, list[Op]]]:
    """Drops arithmetic whose result is overwritten unread, as most flags are. Where control can leave, all is read."""
    overwritten: set[int] = set()
    kept = []
    for place, ops in reversed(instructions):
        needed: set[int] = set()
        live = []
        for op in reversed(ops):
            output = op.output
            if output and output.space == REGISTER:
                written = range(output.offset, output.offset + output.size)
                if op.name in ARITHMETIC and overwritten.issuperset(written):
                    continue
                overwritten.update(written)
            elif output and op.name in ARITHMETIC and output.offset not in needed:
                continue
            if op.name in ("LOAD", "STORE"):
                overwritten -= ported
            elif op.name not in ARITHMETIC:
                overwritten.clear()
            for node in op.inputs:
                if node.space == REGISTER:
                    overwritten.difference_update(range(node.offset, node.offset + node.size))
                elif node.space == TEMPORARY:
                    needed.add(node.offset)
            live.append(op)
        kept.append((place, live[::-1]))
    return kept[::-1]
