"""A linked image as a program: its core, its memory and its instructions."""

import importlib.util
import pkgutil
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property

import curveproof.isa
from curveproof.audit.lifting.lines import Lines
from curveproof.audit.lifting.straighten import straighten
from curveproof.errors import BadImage, Refusal
from curveproof.machine.core import Core, Fetch, NoMeaning
from curveproof.machine.elf import LinkedImage, Relocation, Symbol
from curveproof.machine.pcode import Instruction, Node
from curvespec.bundle import Bundle

_FETCH = 32  # bytes: two of the longest instructions
_UNUSED_PLACES, _PLACE_STEP = 16, 4


def core_of(image: LinkedImage, bundle: Bundle) -> Core:
    """The image says which core it is for, also when the bundle is portable C. Raises BadImage for an unknown one."""
    known = []
    for folder in pkgutil.iter_modules(curveproof.isa.__path__, f"{curveproof.isa.__name__}."):
        if folder.ispkg and importlib.util.find_spec(f"{folder.name}.lifting"):
            core: type[Core] = importlib.import_module(f"{folder.name}.lifting").CORE
            if core.machine == image.machine and image.little_endian:
                return core(image, bundle)
            known.append(core.machine.removeprefix("EM_"))
    found = ("" if image.little_endian else "big-endian ") + image.machine.removeprefix("EM_")
    cause = f"the image is for the machine {found}, and the audit reads only little-endian {', '.join(known)}"
    raise image.unusable(cause, "run `gen test` with your --cc and --cflags instead")


def lift(core: Core, place: int, fetch: Fetch) -> Instruction:
    """Raises Refusal if the instruction has no meaning."""
    following, text, draft = core.draft(place, fetch)
    try:
        return Instruction(following, text, straighten(draft, following, core.ports))
    except Refusal as refusal:
        raise NoMeaning(text, refusal.cause) from None


class Program:
    """A program that may be loaded anywhere is taken to be loaded at 0."""

    def __init__(self, image: LinkedImage, bundle: Bundle) -> None:
        self.image, self.core = image, core_of(image, bundle)
        self._instructions: dict[int, Instruction] = {}
        self._relocations = sorted(image.relocations, key=lambda each: each.address)
        self._marker = f"{bundle.prefix}_declassified."
        self._lines = Lines(image)
        foreign = sorted({name for each in self._relocations if (name := self._import_of(each))})
        self._spare = self._unused(_PLACE_STEP * (_UNUSED_PLACES + len(foreign)), bundle.prefix)
        self._imports = {name: self.unused_place(_UNUSED_PLACES + index) for index, name in enumerate(foreign)}
        self._import_at = {place: name for name, place in self._imports.items()}

    def instruction(self, place: int) -> Instruction:
        """Raises Refusal if it has no meaning."""
        if place not in self._instructions:
            self._instructions[place] = lift(self.core, place, self._fetch)
        return self._instructions[place]

    def function(self, name: str) -> int | None:
        """The place of the one function of this name."""
        return self._functions.get(name)

    def functions(self) -> dict[str, int]:
        """Each name that only one function has, and its place."""
        return self._functions

    @cached_property
    def declassified(self) -> dict[int, Node]:
        """Each place where P_DECLASSIFY marks a register as public. Raises Refusal for a malformed mark.

        The mark is on a nop of its own, so no other path of the source can come to the same place.
        """
        found = {}
        for symbol in self.image.defined:
            if symbol.name.startswith(self._marker):
                place = self.core.place_at(symbol.address)
                register = self.core.operand_register(symbol.name.rpartition(".")[2])
                if register is None or self.instruction(place).ops or place in found:
                    raise Refusal(f"the symbol {symbol.name} does not name a register and mark a nop")
                found[place] = register
        return found

    @property
    def imports(self) -> dict[str, int]:
        """Each function that the dynamic loader supplies, and the place that stands for it."""
        return self._imports

    def imported(self, place: int) -> str | None:
        """The function that the dynamic loader supplies, if this is the place that stands for it."""
        return self._import_at.get(place)

    def code(self, address: int, size: int) -> bytes | None:
        """Program memory."""
        return self._loaded(address, size)

    def data(self, address: int, size: int) -> bytes | None:
        """Data memory as the program starts, if the image gives all of it."""
        return self._loaded(self._in_file(address), size)

    def is_constant(self, address: int, size: int) -> bool:
        """Whether this data memory keeps what `data` gives: it is read-only, or only the dynamic loader writes it."""
        start = self._in_file(address)
        if any(each.address == start and size == self.core.pointer_bytes for each in self._slots):
            return True
        return any(first <= start and start + size <= end for first, end in self.image.read_only)

    def _in_file(self, address: int) -> int:
        """Where the ELF file has a data address. Constants in flash that is mapped as data are linked at their own."""
        is_mapped = self.core.maps_flash and self.image.is_copied(address)
        return address if is_mapped else self.core.data_origin + address

    def symbol_at(self, place: int) -> tuple[str, int]:
        """The function that holds this place, or else the label before it, and the distance from that."""
        address = self.core.address_of(place)
        starts, symbols = self._labels
        index = bisect_right(starts, address) - 1
        for at in range(index, max(index - 64, -1), -1):
            if address < starts[at] + symbols[at].size:
                return symbols[at].name, address - starts[at]
        return (symbols[index].name, address - starts[index]) if index >= 0 else ("", address)

    def object_at(self, address: int) -> Symbol | None:
        """The symbol that covers this data address, with its own address as a data address too."""
        starts, symbols = self._objects
        index = bisect_right(starts, address) - 1
        return symbols[index] if index >= 0 and address < starts[index] + symbols[index].size else None

    def line_at(self, place: int) -> str:
        """As "file:line". Empty without debug information."""
        return self._lines.at(self.core.address_of(place))

    def free_memory(self, size: int) -> range:
        """Data addresses at which the image has nothing that a program could read before it writes there."""
        start = self._gap(size, self.core.data_origin, 0x1000 if self.core.pointer_bytes == 2 else 0x10000000)
        return range(start, start + size)

    def unused_place(self, index: int) -> int:
        """A place with no code. The first 16 are for the caller to use."""
        return self.core.place_at(self._spare + _PLACE_STEP * index)

    def _unused(self, size: int, prefix: str) -> int:
        """Where the flash fills all that a pointer can reach, a table of the bundle will do: no code lies there."""
        try:
            return self._gap(size, 0, 0x100, self.core.code_pointer)
        except BadImage:
            for each in self.image.defined:
                is_near = self._can_point_to(each.address, each.size, self.core.code_pointer)
                if each.name.startswith(f"{prefix}_table_") and each.size > size + _PLACE_STEP and is_near:
                    return each.address + _PLACE_STEP & -_PLACE_STEP
            raise

    def _can_point_to(self, start: int, size: int, held: Callable[[int], int]) -> bool:
        return held(start) >= 0 and held(start + size) < 256**self.core.pointer_bytes

    def _gap(self, size: int, origin: int, lowest: int, held: Callable[[int], int] = int) -> int:
        """`held` gives how a pointer holds an address."""
        taken = [(first - origin, end - origin) for first, end in self.image.filled]
        taken += [(address, address + port.register.size) for address, port in self.core.ports.items()]
        for floor in (lowest, 0x100):
            for start in sorted({floor, *(end + 127 & -64 for _, end in taken if end > floor)}):
                is_free = all(end <= start or start + size <= first for first, end in taken)
                if is_free and self._can_point_to(start, size, held):
                    return start
        cause = f"the image leaves no {size} bytes of its address space free for the audit's stack"
        raise self.image.unusable(cause, "audit a smaller program that links the same objects")

    def _fetch(self, address: int) -> bytes:
        if not any(first <= address < end for first, end in self.image.executable):
            raise Refusal(f"the image has no code at {address:#x}")
        code = self.image.read(address, _FETCH)
        for each in self._relocations_in(address, len(code)):
            code = code[: max(0, each.address - address)]  # an instruction that the loader changes is not decoded
        return code

    def _loaded(self, address: int, size: int) -> bytes | None:
        try:
            found = bytearray(self.image.read(address, size))
        except Refusal:
            return None
        if len(found) < size:
            return None
        for each in self._relocations_in(address, size):
            if (value := self._relocated(each)) is None:
                return None
            for index, byte in enumerate(value.to_bytes(self.core.pointer_bytes, "little"), each.address - address):
                if 0 <= index < size:
                    found[index] = byte
        return bytes(found)

    def _relocations_in(self, address: int, size: int) -> list[Relocation]:
        first, end = (
            bisect_right(self._relocations, limit, key=lambda each: each.address)
            for limit in (address - self.core.pointer_bytes, address + size - 1)
        )
        return self._relocations[first:end]

    def _relocated(self, relocation: Relocation) -> int | None:
        kind = self.core.relocations.get(relocation.kind)
        if name := self._import_of(relocation):
            return self.core.code_pointer(self._imports[name])
        if kind == "relative":
            return self._addend(relocation)
        return relocation.value + (relocation.addend or 0) if kind == "symbol" and relocation.value else None

    def _addend(self, relocation: Relocation) -> int:
        if relocation.addend is not None:
            return relocation.addend & (1 << 8 * self.core.pointer_bytes) - 1
        return int.from_bytes(self.image.read(relocation.address, self.core.pointer_bytes), "little")

    def _import_of(self, relocation: Relocation) -> str | None:
        kind = self.core.relocations.get(relocation.kind)
        if kind == "resolver":
            resolver = self._addend(relocation)
            names = [each.name for each in self._resolvers if each.address == resolver]
            return min(names, key=len, default=f"the function that {resolver:#x} chooses")
        return relocation.symbol if kind == "symbol" and relocation.value is None else None

    @cached_property
    def _resolvers(self) -> list[Symbol]:
        return [each for each in self.image.defined if each.kind == "resolver"]

    @cached_property
    def _slots(self) -> list[Relocation]:
        tables = self.image.offset_tables
        return [each for each in self._relocations if any(first <= each.address < end for first, end in tables)]

    @cached_property
    def _functions(self) -> dict[str, int]:
        named = (each for each in self.image.defined if each.kind in ("function", "label"))
        return {each.name: each.address for each in named if len(self.image.symbols[each.name]) == 1}

    @cached_property
    def _labels(self) -> tuple[list[int], list[Symbol]]:
        symbols = [each for each in self.image.defined if each.kind != "object"]
        symbols = [each for each in symbols if not each.name.startswith(("$", ".", self._marker))]
        symbols.sort(key=lambda each: (self.core.address_of(each.address), each.size))
        return [self.core.address_of(each.address) for each in symbols], symbols

    @cached_property
    def _objects(self) -> tuple[list[int], list[Symbol]]:
        origins = ((each, self._in_file(each.address) - each.address) for each in self.image.defined)
        moved = (each._replace(address=each.address - origin) for each, origin in origins)
        symbols = sorted((each for each in moved if each.size and each.address >= 0), key=lambda each: each.address)
        return [each.address for each in symbols], symbols
