"""What the folder of an instruction set tells the audit about the core that a linked image runs on."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from curveproof.errors import Refusal
from curveproof.machine.elf import LinkedImage
from curveproof.machine.pcode import Node, Op
from curvespec.bundle import Bundle

Fetch = Callable[[int], bytes]  # the code from an address on: enough for two instructions, unless its section ends


class NoMeaning(Refusal):
    """The audit does not know what an instruction does. That says nothing against the code."""

    def __init__(self, text: str, because: str = "") -> None:
        super().__init__(f"the audit has no meaning for `{text}`" + (f", {because}" if because else ""))


class Port(NamedTuple):
    """A register that has a data address. `after_write` is what the device then does."""

    register: Node
    after_write: tuple[Op, ...] = ()


class Model(NamedTuple):
    """A kind of CPU that a program may run on: what the C runtime then stores, and the registers that it lacks."""

    data: bytes
    lacks: tuple[Node, ...]

    def read(self, offset: int, size: int) -> bytes:
        """Beyond `data` there are zeros."""
        return self.data[offset : offset + size].ljust(size, b"\0")


class Drafted(NamedTuple):
    """An instruction whose operations are corrected, but not yet straightened."""

    next: int
    text: str
    ops: Sequence[Op]


class BlockMove(NamedTuple):
    """One instruction that writes `width` bytes so many `times`, upwards from `to`, and leaves its pointers past them.

    `source` points at what to copy, or, if it `fills`, holds the one value. It goes down if `down` is set.
    """

    to: Node
    source: Node
    times: Node
    width: int
    fills: bool
    down: Node


class Core:
    """A subclass sets what has no default here. Its constructor raises BadImage for a core that it does not cover."""

    machine: ClassVar[str]  # as the ELF header names it
    pointer_bytes: ClassVar[int]
    int_bytes: ClassVar[int]
    data_origin: ClassVar[int] = 0  # where the ELF file puts data address 0
    maps_flash = False  # whether C's const objects stay in flash, where data addresses reach them
    constants_in_ram: ClassVar[bool] = False  # whether C's const objects may lie in a writable section

    name: str  # for the report
    assumptions: Sequence[str] = ()  # what the model takes for granted, for the report
    registers: Mapping[str, Node]  # all of them, none within another
    ports: Mapping[int, Port] = {}
    models: Mapping[str, Sequence[Model]] = {}  # by the symbol that holds their data

    stack_pointer: Node
    stack_bias: ClassVar[int] = 0  # 1 if the stack pointer is the first free byte, and not the last used one
    stack_alignment: ClassVar[int]  # of the stack pointer, before a call
    red_zone: ClassVar[int] = 0  # bytes below the stack pointer that a function may use
    link: Node | None = None  # takes the return address
    return_bytes: int = 0  # or a call pushes this many
    argument_registers: Sequence[Node]
    result: Node  # an int
    saved: tuple[Node, ...]
    fixed: Mapping[Node, int] = {}  # what these hold at each call and return

    # A dynamic relocation's number, and what it stores: "relative", "symbol", or the result of a "resolver".
    relocations: ClassVar[Mapping[int, str]] = {}

    def __init__(self, image: LinkedImage, bundle: Bundle) -> None:
        raise NotImplementedError

    def draft(self, place: int, fetch: Fetch) -> Drafted:
        """Raises Refusal for an instruction that has no meaning."""
        raise NotImplementedError

    def block_move(self, text: str) -> BlockMove | None:
        """For an instruction that repeats itself. It is then run in one step where its count is not known."""
        return None

    @property
    def register_bytes(self) -> int:
        return sum(node.size for node in self.registers.values())

    @property
    def scratch(self) -> tuple[Node, ...]:
        """Whatever a function may change: flags, vector registers and devices too."""
        kept = (self.stack_pointer, *self.saved, *self.fixed)
        taken = {offset for node in kept for offset in range(node.offset, node.offset + node.size)}
        parts = []
        for node in self.registers.values():
            free = [offset for offset in range(node.offset, node.offset + node.size) if offset not in taken]
            parts += [node._replace(offset=free[0], size=len(free))] if free else []
        return tuple(parts)

    def arguments(self, sizes: Sequence[int]) -> list[Node | int]:
        """Where pointers and integers of these sizes are passed: a register, or an offset above the return address."""
        assert all(size <= self.pointer_bytes for size in sizes)
        held = [node._replace(size=size) for node, size in zip(self.argument_registers, sizes)]
        return [*held, *(self.pointer_bytes * index for index in range(len(sizes) - len(held)))]

    def operand_register(self, operand: str) -> Node | None:
        """The register that holds a `size_t`, as a compiler prints it in inline assembly."""
        node = self.registers.get(operand.lstrip("%").lower())
        return node and node._replace(size=self.pointer_bytes)

    def address_of(self, place: int) -> int:
        return place

    def code_pointer(self, place: int) -> int:
        """How a pointer to a function holds this place."""
        return place

    def return_pointer(self, place: int) -> int:
        """How the link register holds this place; or the stack, read as a little-endian number."""
        return self.code_pointer(place)

    def place_at(self, address: int) -> int:
        """The place of a function at this address, in the instruction set that the bundle is built for."""
        return address
