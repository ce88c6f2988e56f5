"""Memory during symbolic execution: named regions of limbs, reached only by known offsets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from curveproof.errors import Refusal

STACK = "the stack"
UNKNOWN_ADDRESS = "the address is not a known offset from an argument, a table or the stack; it may be secret"
_DEEPEST = 1 << 17  # bytes


class Address(NamedTuple):
    """`offset` bytes into a region. On the stack, 0 is the lowest byte that belongs to the caller."""

    region: str
    offset: int = 0

    def plus(self, amount: int, bits: int) -> Address:
        """Addition that wraps as a signed register of this many bits does."""
        half = 1 << bits - 1
        return Address(self.region, (self.offset + amount + half) % (2 * half) - half)


@dataclass
class Region:
    """`cells` maps a limb's index to its value; one that is absent may not be read."""

    limbs: int
    writable: bool
    cells: dict[int, object] = field(default_factory=dict)
    constant: bool = False  # a table in flash


class Memory:
    """The arguments' buffers, the tables and the stack. `floor` is the lowest stack byte safe from interrupts."""

    def __init__(self, limb_bytes: int) -> None:
        self.limb_bytes = limb_bytes
        self.regions: dict[str, Region] = {}
        self.floor = self.deepest = 0
        self.left_behind: dict[int, object] = {}  # the last value written at each offset of the stack
        self.overtaken: set[tuple[str, str]] = set()  # (w, r): r was read at an index after w was written there
        self._stack: dict[int, object] = {}
        self._writers: dict[int, set[str]] = {}

    def add(self, name: str, limbs: int, writable: bool, values: Sequence[object] = (), constant: bool = False) -> None:
        self.regions[name] = Region(limbs, writable, dict(enumerate(values)), constant)

    def set_floor(self, offset: int) -> None:
        """The stack pointer has moved. Whatever now lies below it is lost."""
        if offset > 0 or offset % self.limb_bytes:
            raise Refusal("the stack pointer leaves this function's frame, or its alignment")
        if offset < -_DEEPEST:
            raise Refusal(f"this function takes more than {_DEEPEST} bytes of stack")
        for lost in range(self.floor, offset, self.limb_bytes):
            self._stack.pop(lost, None)
        self.floor, self.deepest = offset, min(self.deepest, offset)

    def push(self, value: object) -> None:
        self.set_floor(self.floor - self.limb_bytes)
        self.store(Address(STACK, self.floor), value)

    def pop(self) -> object:
        value = self.load(Address(STACK, self.floor))
        self.set_floor(self.floor + self.limb_bytes)
        return value

    def is_constant(self, address: Address) -> bool:
        return address.region in self.regions and self.regions[address.region].constant

    def _locate(self, address: object) -> tuple[str, int]:
        if not isinstance(address, Address):
            raise Refusal(UNKNOWN_ADDRESS)
        region, offset = address
        if offset % self.limb_bytes:
            raise Refusal(f"misaligned access to {region}, at byte {offset}")
        if region == STACK:
            if not self.floor <= offset < 0:
                raise Refusal(f"access outside this function's frame, at byte {offset}")
            return region, offset
        if region not in self.regions or not 0 <= offset < self.regions[region].limbs * self.limb_bytes:
            raise Refusal(f"access outside {region}, at byte {offset}")
        return region, offset // self.limb_bytes

    def load(self, address: object) -> object:
        region, index = self._locate(address)
        cells = self._stack if region == STACK else self.regions[region].cells
        if index not in cells:
            raise Refusal(f"reads {region} where nothing was written")
        if region != STACK:
            self.overtaken.update((writer, region) for writer in self._writers.get(index, ()) if writer != region)
        return cells[index]

    def store(self, address: object, value: object) -> None:
        region, index = self._locate(address)
        if region == STACK:
            self._stack[index] = self.left_behind[index] = value
        elif self.regions[region].writable:
            self.regions[region].cells[index] = value
            self._writers.setdefault(index, set()).add(region)
        else:
            raise Refusal(f"writes to {region}, which is an input")
