"""What the proof of `hash_update` knows: how much of one long message a context has taken.

The message is all that the context held before the call, and then the bytes at `msg`. The proof looks at none of its
bytes, but only at where they are. So one pass of the loop covers every length, and every filling of the block.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.hashes.contexts import layout_of
from curveproof.whole.language.hints import Predicate
from curveproof.whole.language.integers import Foreign, any_size, as_number
from curveproof.whole.language.messages import Message
from curveproof.whole.language.objects import Pointer, Storage, new_object, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import RecordType, shape
from curveproof.whole.numbers.cases import Number
from curveproof.whole.specifications.hashes import MOST_BYTES


@dataclass(frozen=True, slots=True)
class Chained(Foreign):
    """A cell of the member `state` or `bits`, after the message's first `blocks` blocks."""

    blocks: Number
    member: str
    place: int


class Window(Message):
    """The member `block`. Its first `held` bytes are the message's from `origin`, and the rest are not set.

    It can only be compressed, or be given bytes of the message by memcpy, at its start or after those that it holds.
    """

    def __init__(self, stream: Stream, width: int) -> None:
        super().__init__(stream.case, "ctx->block", 8 * stream.block_bytes // width, const=False)
        self.stream, self.width, self.callers = stream, width, False
        self.origin: Number = 0
        self.held: Number = 0

    def as_bytes(self) -> Storage:
        view = Window(self.stream, 8)
        view.whole = self
        return view

    def copies(self, to: Pointer, source: Pointer, size: Any) -> bool:
        case, block, count = self.case, self.stream.block, as_number(self.case, size)
        at, start = to.checked(8, count).at, source.checked(8, count).at
        follows = case.are_equal(at, block.held) and case.are_equal(start, block.origin + at)
        if source.storage is not self.stream.message or not (follows or case.are_equal(at, 0)):
            raise Unproved("this is not shown to add the message's next bytes to the block")
        block.origin, block.held = start - at, at + count
        return True

    def load(self, at: Number, count: int) -> list[Any]:
        raise Unproved("the prover does not follow this use of the block")

    def store(self, at: Number, cells: Sequence[Any]) -> None:
        self.load(at, len(cells))

    def fill(self, at: Number, count: Number, cell: Any) -> None:
        self.stream.block.held = 0

    def state(self) -> Any:
        return self.origin, self.held

    def is_covered_by(self, state: Any) -> bool:
        return bool(state[1] == 0 or state == self.state())


class Stream:
    """`before` is the length of what the context held. A longer message differs in nothing that the code can see."""

    def __init__(self, run: Run) -> None:
        self.case, self.layout = run.case, run.context.once(layout_of)
        self.block_bytes = self.layout.function.block_bytes
        self.before, self.length = run.case.unknowns.number("before", 0, MOST_BYTES), any_size(run.case, "len")
        self.message = Message(run.case, "msg", self.before + self.length, const=True)
        self.block = Window(self, self.layout.width)
        self._chained = [name for name in ("state", "bits") if name in self.layout.members]
        self.ctx = new_object("ctx", RecordType(self.layout.members))
        self.ctx.storage.cells[0]["block"] = self.block.start()

    def msg(self) -> Pointer:
        return Pointer(self.message, self.before, self.before, self.message.length)

    def take(self, count: Number) -> None:
        """Makes the context any that has taken this many bytes from `msg`."""
        case, layout = self.case, self.layout
        blocks, used = case.fresh(0, 2**65), case.fresh(0, self.block_bytes - 1)
        case.assume(blocks * self.block_bytes + used - self.before - count, 0, 0)
        for member in self._chained:
            layout.write(self.ctx, member, self._cells(member, blocks))
        layout.write(self.ctx, "used", [used])
        self.block.origin, self.block.held = blocks * self.block_bytes, used

    def has_taken(self, count: Number) -> bool:
        case, layout = self.case, self.layout
        blocks, *counted = (self._blocks(member, layout.read(self.ctx, member)) for member in self._chained)
        used = as_number(case, layout.read(self.ctx, "used")[0])
        return (
            case.holds(used, 0, self.block_bytes - 1)
            and case.are_equal(blocks * self.block_bytes + used, self.before + count)
            and (case.are_equal(used, 0) or self._block_holds(blocks, used))
            and all(case.are_equal(each, blocks) for each in counted)
        )

    def compressed(self, state: Sequence[Any], block: Pointer) -> list[Chained]:
        """The state after this block, which must be the message's next."""
        blocks, at = self._blocks("state", state), block.checked(8, self.block_bytes).at
        if block.storage is self.message:
            is_next = self.case.are_equal(at, blocks * self.block_bytes)
        else:
            is_next = block.storage.whole is self.block and self._block_holds(blocks, self.block_bytes)
        if not is_next:
            raise Unproved("this is not shown to compress the message's next block")
        return self._cells("state", blocks + 1)

    def counted(self, bits: Sequence[Any]) -> list[Chained]:
        """The member `bits`, with one more block."""
        return self._cells("bits", self._blocks("bits", bits) + 1)

    def _block_holds(self, blocks: Number, count: Number) -> bool:
        starts_there = self.case.are_equal(self.block.origin, blocks * self.block_bytes)
        return starts_there and self.case.holds(self.block.held - count, 0, None)

    def _cells(self, member: str, blocks: Number) -> list[Chained]:
        return [Chained(blocks, member, place) for place in range(shape(self.layout.members[member])[1])]

    def _blocks(self, member: str, cells: Sequence[Any]) -> Number:
        if not isinstance(cells[0], Chained) or list(cells) != self._cells(member, cells[0].blocks):
            raise Unproved(f"ctx->{member} is not known to be as it is after some blocks of the message")
        return cells[0].blocks


def _stream(run: Run, ctx: Any) -> Stream:
    if pointer(ctx) != (stream := run.theory(Stream)).ctx:
        raise Unproved("this is not the context of hash_update")
    return stream


# has_taken(ctx, N): the context holds what it held when hash_update was called, and then the first N bytes at msg.
HAS_TAKEN = Predicate(
    lambda run, ctx, count: _stream(run, ctx).has_taken(as_number(run.case, count)),
    lambda run, ctx, count: _stream(run, ctx).take(as_number(run.case, count)),
)
