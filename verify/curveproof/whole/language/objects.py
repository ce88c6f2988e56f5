"""Objects in memory, and pointers to them.

An object is a row of cells of one type, and is accessed only as that type or as bytes. The bytes of a wider cell can be
moved but not read, unless they are all alike. So nothing depends on byte order, alignment or padding.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from curveproof.whole.failures import Unproved, Wrong, require
from curveproof.whole.language.integers import as_number, known
from curveproof.whole.language.types import CType, PointerType, RecordType, StructType, Width, shape
from curveproof.whole.numbers.cases import Number, ProofCase
from curveproof.whole.numbers.forms import Form


class Row:
    """What every cell of an array holds, when a subject can tell the contents at an offset that is not known."""

    def __init__(self, case: ProofCase) -> None:
        self.case = case

    def load(self, at: Any, count: int) -> list[Any]:
        """These cells are within the array."""
        raise NotImplementedError


class Storage:
    """One object. A cell is None until it is written, and there are no cells once the object's life has ended."""

    def __init__(
        self, name: str, width: Width, cells: Sequence[Any], callers: bool = False, const: bool = False
    ) -> None:
        self.name, self.width, self.cells = name, width, list(cells)
        self.callers, self.const = callers, const  # whether it is a buffer of the public function, and an input
        self.outputs_after: Sequence[Storage] = ()  # these may be this very input, so must be written after it is read
        self.written = False
        self.whole = self  # another object, if this is only a view of that one's bytes

    def start(self) -> Pointer:
        return Pointer(self, 0, 0, len(self.cells))

    def offset(self, case: ProofCase, value: Any) -> Any:
        """A number of cells, in the form that this object's pointers can move by."""
        return as_number(case, value) if self.cells and isinstance(self.cells[0], Row) else known(case, value)

    def _row(self) -> Row:
        row = self.cells[0]
        if not isinstance(row, Row) or any(cell is not row for cell in self.cells):
            raise Unproved(f"the prover does not follow this access to {self.name}, of which a part has changed")
        return row

    def as_bytes(self) -> Storage:
        """A view of an object of wider integers."""
        assert isinstance(self.width, int)
        if self.cells and isinstance(self.cells[0], Row):
            raise Unproved(f"the prover does not follow the bytes of {self.name}")
        return _ByteView(self, self.width // 8)

    def copies(self, to: Pointer, source: Pointer, size: Any) -> bool:
        """An object that takes a memcpy of unknown size checks and does it here, and gives True."""
        return False

    def check(self, at: Pointer, count: Any) -> None:
        if not self.whole.cells:
            raise Wrong(f"{self.name} is used after its life has ended")
        if Form in map(type, (count, *at[1:])):
            self._show_in_bounds(self._row().case, at, count)
        elif not at.low <= at.at <= at.high - count:
            inside = self.whole is not self or 0 <= at.at <= len(self.cells) - count
            raise (Unproved if inside else Wrong)(f"an access is out of bounds, of {self.name}")

    def _show_in_bounds(self, case: ProofCase, at: Pointer, count: Any) -> None:
        if not all(case.holds(room, 0, None) for room in (at.at - at.low, at.high - at.at - count)):
            raise Unproved(f"an access may be out of bounds, of {self.name}")

    def load(self, at: Any, count: int) -> list[Any]:
        if type(at) is Form or isinstance(self.cells[0], Row):
            return self._row().load(at, count)
        return self.cells[at : at + count]

    def store(self, at: Any, cells: Sequence[Any]) -> None:
        if type(at) is Form or (isinstance(self.cells[0], Row) and len(cells) < len(self.cells)):
            raise Unproved(f"the prover does not follow this write to a part of {self.name}")
        self.cells[at : at + len(cells)] = cells

    def fill(self, at: Any, count: Any, cell: Any) -> None:
        self.store(at, [cell] * count)

    def state(self) -> Any:
        """All that a later access can depend on."""
        return list(self.cells), [each.written for each in self.outputs_after]

    def is_covered_by(self, state: Any) -> bool:
        """Whether it differs from that state only in cells that were not set then."""
        same = all(old is None or old is new or old == new for old, new in zip(state[0], self.cells, strict=True))
        return same and state[1] == self.state()[1]

    def pointers(self) -> Iterator[Pointer]:
        """Those that it holds, and those to its members."""
        for cell in () if isinstance(self.width, int) else self.cells:
            yield from cell.values() if isinstance(cell, dict) else [cell] if isinstance(cell, Pointer) else ()

    def end(self) -> None:
        for member in self.pointers() if isinstance(self.width, RecordType) else ():
            member.storage.end()
        self.cells = []


def new_object(name: str, kind: CType, const: bool = False) -> Pointer:
    """Nothing in it is set. A record's cell is a dict, with a pointer to each member."""
    width, count = shape(kind)
    cells: list[Any] = [None] * count
    if isinstance(width, RecordType):
        cells = [{key: new_object(f"{name}.{key}", each, const) for key, each in width.members.items()} for _ in cells]
    return Storage(name, width, cells, const=const).start()


@dataclass(frozen=True, slots=True)
class ByteOf:
    """The byte at this place in memory of a wider cell."""

    cell: Any
    place: int
    size: int


@dataclass(frozen=True, slots=True)
class Bytes:
    """A wider cell that was written as bytes, some of which may be None."""

    parts: tuple[Any, ...]


class SymbolicArray(Storage):
    """An array whose length and offsets may be unknown. It has no cells: a subclass says what it holds."""

    def __init__(
        self, case: ProofCase, name: str, width: int, length: Number, callers: bool = False, const: bool = False
    ) -> None:
        super().__init__(name, width, (), callers, const)
        self.case, self.length = case, length

    def start(self) -> Pointer:
        return Pointer(self, 0, 0, self.length)

    def offset(self, case: ProofCase, value: Any) -> Number:
        return as_number(case, value)

    def check(self, at: Pointer, count: Number) -> None:
        self._show_in_bounds(self.case, at, count)


class _ByteView(Storage):
    def __init__(self, whole: Storage, size: int) -> None:
        super().__init__(whole.name, 8, (), whole.callers, whole.const)
        self.whole, self.size, self.outputs_after = whole, size, whole.outputs_after

    def load(self, at: int, count: int) -> list[Any]:
        cells = self.whole.cells[at // self.size : -(-(at + count) // self.size)]
        return [byte for cell in cells for byte in self._split(cell)][at % self.size :][:count]

    def store(self, at: int, cells: Sequence[Any]) -> None:
        size, first, end = self.size, at // self.size, -(-(at + len(cells)) // self.size)
        parts = self.load(first * size, (end - first) * size)
        parts[at % size : at % size + len(cells)] = cells
        self.whole.cells[first:end] = [self._joined(parts[i : i + size]) for i in range(0, len(parts), size)]

    def _split(self, cell: Any) -> Sequence[Any]:
        if isinstance(cell, Bytes):
            return cell.parts
        if cell is None or (type(cell) is int and len(set(cell.to_bytes(self.size))) == 1):
            return [cell and cell & 255] * self.size
        return [ByteOf(cell, place, self.size) for place in range(self.size)]

    def _joined(self, parts: list[Any]) -> Any:
        first = parts[0]
        if (first is None or type(first) is int) and parts.count(first) == self.size:
            return first and int.from_bytes(bytes(parts))
        if isinstance(first, ByteOf) and parts == self._split(first.cell):
            return first.cell
        return Bytes(tuple(parts))


class Pointer(NamedTuple):
    """It may reach the cells from `low` to before `high`: the array or the member that it was made from.

    The three are ints, unless the object takes unknown offsets.
    """

    storage: Storage
    at: Any
    low: Any
    high: Any

    def typed(self, width: Width) -> Pointer:
        """The same address, as a pointer to cells of this width."""
        storage, places = self.storage, self[1:]
        if width == storage.width:
            return self
        if width == 8 and isinstance(storage.width, int):
            return Pointer(storage.as_bytes(), *(each * (storage.width // 8) for each in places))
        if isinstance(storage, _ByteView) and width == storage.whole.width and self.at % storage.size == 0:
            size = storage.size
            return Pointer(storage.whole, self.at // size, -(-self.low // size), self.high // size)
        raise Unproved(f"{storage.name} is accessed as another type than its own")

    def checked(self, width: Width, count: Any) -> Pointer:
        at = self.typed(width)
        at.storage.check(at, count)
        return at

    def moved(self, width: Width, cells: Any) -> Pointer:
        storage, at, low, high = self.typed(width)
        return Pointer(storage, at + cells, low, high).checked(width, 0)

    def part(self, width: Width, first: int, count: int) -> Pointer:
        """A pointer to some of the cells, which can reach no others."""
        storage, at, _, _ = self.checked(width, first + count)
        return Pointer(storage, at + first, at + first, at + first + count)

    def member(self, name: str) -> Pointer:
        """Of the record that this points to."""
        if not isinstance(self.storage.width, RecordType) or name not in self.storage.width.members:
            raise Unproved(f"{self.storage.name} has no member {name}")
        member: Pointer = self.read(self.storage.width, 1)[0][name]
        return member

    def member_of(self, kind: CType, name: str) -> Pointer:
        """Of a struct of this type. A proof may hold it as a record, which allows no access that spans two members."""
        if not isinstance(kind, StructType | RecordType) or name not in kind.members:
            raise Unproved(f"{self.storage.name} has no member {name}")
        if isinstance(kind, RecordType):
            return self.typed(kind).member(name)
        if isinstance(self.storage.width, RecordType):
            return self.typed(RecordType({key: each for key, (_, each) in kind.members.items()})).member(name)
        first, member = kind.members[name]
        return self.part(kind.width, 0, kind.cells).part(kind.width, first, shape(member)[1])

    def read(self, width: Width, count: int) -> list[Any]:
        storage, at, _, _ = self.checked(width, count)
        cells = storage.load(at, count)
        if any([cell is None for cell in cells]):
            raise Wrong(f"this reads a part of {storage.name} that holds no value")
        if any(output.written for output in storage.outputs_after):
            raise Unproved(f"{storage.name} is read after a write to the output, which may be the same buffer")
        return cells

    def write(self, width: Width, cells: Sequence[Any]) -> None:
        storage, at, _, _ = self._writable(width, len(cells))
        storage.store(at, cells)

    def fill(self, width: Width, count: Any, cell: Any) -> None:
        """Of records, it fills every member. A pointer is left with no value, since zeros need not be NULL."""
        if isinstance(width, RecordType):
            for member in (each for record in self.read(width, count) for each in record.values()):
                member.fill(member.storage.width, member.high, cell)
        else:
            storage, at, _, _ = self._writable(width, count)
            storage.fill(at, count, None if isinstance(width, PointerType) else cell)

    def _writable(self, width: Width, count: Any) -> Pointer:
        at = self.checked(width, count)
        if at.storage.const:
            raise Wrong(f"this writes to {at.storage.name}, which is an input or a constant")
        if isinstance(width, RecordType):
            raise Unproved("the prover does not follow a copy of a struct whose members differ in type")
        at.storage.whole.written = True
        return at

    def overlaps(self, width: Width, count: int, other: Pointer, other_count: int) -> bool:
        if self.storage.whole is not other.storage.whole:
            return False
        distance = self.typed(width).at - other.typed(width).at
        return not isinstance(distance, int) or -count < distance < other_count


def pointer(value: Any) -> Pointer:
    """A value that is about to be used as the address of an object."""
    if value is None:
        raise Wrong("this uses a null pointer")
    if not isinstance(value, Pointer):
        raise Unproved("this uses a pointer that is only the caller's to use")
    return value


def require_apart(output: Any, *others: Any) -> None:
    """The output is in an object of its own. Any of the others may be NULL."""
    objects = [pointer(each).storage.whole for each in others if each is not None]
    require(pointer(output).storage.whole not in objects, "a function's output is apart from its other operands")


def reachable(values: Sequence[Any]) -> list[Storage]:
    """Every object that code can come to from these values."""
    found: dict[Storage, None] = {}
    waiting = [each for each in values if isinstance(each, Pointer)]
    while waiting:
        if (storage := waiting.pop().storage.whole) not in found:
            found[storage] = None
            waiting += storage.pointers()
    return list(found)
