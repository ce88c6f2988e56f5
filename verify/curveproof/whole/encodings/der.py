"""DER signatures. Each half has many lengths, so a lemma covers one half, and the two are not tried in pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from curveproof.whole.buffers import ByteFunction, bytes_difference
from curveproof.whole.failures import Unproved
from curveproof.whole.language.integers import SIZE, UNSIGNED, any_size, as_number, known
from curveproof.whole.language.messages import Message, Span, Suffix
from curveproof.whole.language.objects import Pointer, Storage, new_object, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES, PointerType, RecordType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import simplest
from curveproof.whole.obligations import Lemma
from curveproof.whole.octets import UnknownOctets
from curveproof.whole.specifications import der
from curveproof.whole.specifications.octets import Octets, Outcome
from curvespec.api import sizes_of
from curvespec.api_types import NamedSize

_READER = RecordType({"next": BYTES, "left": SIZE})


class UnknownDer(UnknownOctets):
    """`read_integer` and `content_size` are some functions, of which only what the lemmas check is known."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.size = sizes_of(run.bundle.spec)[NamedSize.SIGNATURE] // 2
        self._read: list[tuple[Span, tuple[Octets, Span] | None]] = []
        self.longest: Any = self.length(der.integer(self, [0] * self.size, self.size + 1))  # of an INTEGER

    def last(self, data: Octets, count: Number) -> Octets:
        return data[len(data) - count :] if isinstance(count, int) else [Suffix(tuple(data), count)]

    def byte(self, number: Number, place: int) -> Number:
        return simplest(self.case.divide(self.case.divide(number, 256**place)[0], 256)[1])

    def read_integer(self, data: Any) -> Any:
        equal = self.case.are_equal
        for span, found in self._read:
            if span.message is data.message and equal(span.start, data.start) and equal(span.length, data.length):
                return found
        found = None
        if self.case.choose(2):
            taken = self.case.fresh(1, self.longest)
            self.case.assume(data.length - taken, 0, None)
            found = self.unknown_bytes(("integer", len(self._read)), self.size), data[taken:]
        self._read.append((data, found))
        return found

    def content_size(self, number: Octets) -> Number:
        return self.case.unknowns.number(("content size", *number), 1, self.size + 1)


@dataclass(frozen=True)
class DerFunction(ByteFunction):
    def specification(self, context: Context) -> tuple[Callable[..., Outcome], str]:
        return der.SPECIFICATIONS[self.function(context).name]

    def mathematics(self, run: Run) -> UnknownDer:
        return run.theory(UnknownDer)


@dataclass(frozen=True)
class ReadInteger(Lemma):
    """It is the specification's, and the reader then holds the rest. A failure leaves nothing that may be read."""

    outline = "n:pp"
    most_cases = 3000

    def prove(self, run: Run) -> None:
        self.require_prototype(run, UNSIGNED, BYTES, PointerType(_READER))
        m, length = run.theory(UnknownDer), any_size(run.case, "len")
        message, out = Message(run.case, "in", length, const=True), Storage("out", 8, [None] * m.size)
        reader = new_object("the reader", _READER)
        _hold(reader, message.start(), length)
        result = known(run.case, run.call(out.start(), reader))
        wanted: Any = der.read_integer(m, Span(message, 0, length))  # type: ignore[arg-type]
        if result != (wanted is not None):
            raise Unproved("it does not accept just what its specification does")
        if wanted:
            held, rest = _held(run, reader), wanted[1]
            is_rest = run.case.are_equal(held.start, rest.start) and run.case.are_equal(held.length, rest.length)
            if not (is_rest and run.case.holds(rest.start, 1, m.longest)):
                raise Unproved("the reader is not left at the end of the integer")
            if cause := bytes_difference(run, out, wanted[0]):
                raise Unproved(cause)

    def stand_in(self, run: Run, *arguments: Any) -> int:
        m, (out, reader) = run.theory(UnknownDer), map(pointer, arguments)
        at, data = reader.member("next").read(BYTES, 1)[0], _held(run, reader)
        found = m.read_integer(data)
        out.write(8, found[0] if found else [None] * m.size)
        reader.fill(_READER, 1, None)
        if found:
            _hold(reader, at.moved(8, found[1].start - data.start), found[1].length)
        return int(found is not None)


def _hold(reader: Pointer, at: Pointer, length: Number) -> None:
    reader.member("next").write(BYTES, [at])
    reader.member("left").write(SIZE, [length])


def _held(run: Run, reader: Pointer) -> Span:
    at, length = pointer(reader.member("next").read(BYTES, 1)[0]), reader.member("left").read(SIZE, 1)[0]
    if not (isinstance(at.storage, Message) and at.storage.const):
        raise Unproved("the reader does not point into an input")
    return Span(at.storage, at.checked(8, as_number(run.case, length)).at, as_number(run.case, length))


def _number(m: UnknownDer) -> Storage:
    return Storage("number", 8, m.unknown_bytes("number", m.size), const=True)


@dataclass(frozen=True)
class ContentSize(Lemma):
    outline = "n:p"
    most_cases = 3000

    def prove(self, run: Run) -> None:
        self.require_prototype(run, SIZE, BYTES)
        m = run.theory(UnknownDer)
        number = _number(m)
        size = as_number(run.case, run.call(number.start()))
        if not run.case.are_equal(size, der.content_size(m, number.cells)):
            raise Unproved("it does not give the size that its specification does")

    def stand_in(self, run: Run, *arguments: Any) -> Number:
        m = run.theory(UnknownDer)
        return m.content_size([*map(run.as_integer, pointer(arguments[0]).read(8, m.size))])


@dataclass(frozen=True)
class WriteInteger(Lemma):
    """For any size from 1 to one more than the number's, it writes the specification's bytes and gives their end."""

    outline = "p:ppn"

    def prove(self, run: Run) -> None:
        self.require_prototype(run, BYTES, BYTES, BYTES, SIZE)
        m = run.theory(UnknownDer)
        number, size = _number(m), 1 + run.case.choose(m.size + 1)
        wanted = der.integer(m, number.cells, size)
        out = Storage("out", 8, [None] * len(wanted))
        if run.call(out.start(), number.start(), size) != out.start().moved(8, len(wanted)):
            raise Unproved("it does not return the end of the integer")
        if cause := bytes_difference(run, out, wanted):
            raise Unproved(cause)

    def stand_in(self, run: Run, *arguments: Any) -> Pointer:
        m, (out, number) = run.theory(UnknownDer), map(pointer, arguments[:2])
        size = as_number(run.case, arguments[2])
        if not (isinstance(out.storage, Message) and not out.storage.const and out.storage is not number.storage):
            raise Unproved("an integer is not written to the caller's buffer")
        if not run.case.holds(size, 1, m.size + 1):
            raise Unproved("the size of an integer may be out of range")
        data = der.integer(m, [*map(run.as_integer, number.read(8, m.size))], size)
        end = out.moved(8, m.length(data))
        out.storage.store(out.at, data)
        return end


LEMMAS: dict[str, type[Lemma]] = {
    "read_integer": ReadInteger,
    "content_size": ContentSize,
    "write_integer": WriteInteger,
}
