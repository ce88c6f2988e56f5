"""What it means for a `P_hash_ctx` to hold a message.

If the message has n whole blocks and then u bytes:

- `state` has the words after those blocks, each as one cell or as several, most significant first;
- `bits` is their number of bits modulo 2^64, big-endian. A sponge has no such member;
- `used` is u, and the first u bytes of `block` are the message's last.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.hashes.digests import Digests, Progress, hash_of
from curveproof.whole.hashes.words import joined, split
from curveproof.whole.language.integers import Foreign, fixed
from curveproof.whole.language.objects import Pointer, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import ArrayType, CType, RecordType, StructType, shape
from curveproof.whole.specifications.hashes import Hash

WIPED = ("state", "block")  # the members that hash_final zeroes


@dataclass(frozen=True)
class Layout:
    """The type of a context, whose state and block are arrays of cells of `width` bits."""

    function: Hash
    kind: StructType | RecordType
    members: dict[str, CType]
    width: int

    def cells(self, words: Sequence[Any]) -> list[Any]:
        return split(words, self.function.word_bits, self.width)

    def member(self, ctx: Any, name: str) -> Pointer:
        return pointer(ctx).member_of(self.kind, name)

    def read(self, ctx: Any, name: str) -> list[Any]:
        return self.member(ctx, name).read(*shape(self.members[name])) if name in self.members else []

    def write(self, ctx: Any, name: str, cells: Sequence[Any]) -> None:
        if name in self.members:
            self.member(ctx, name).write(shape(self.members[name])[0], cells)

    def forget(self, ctx: Any) -> None:
        for name, kind in self.members.items():
            self.member(ctx, name).fill(*shape(kind), None)

    def is_wiped(self, ctx: Any) -> bool:
        return all(cell == 0 for name in WIPED for cell in self.read(ctx, name))

    def check_apart(self, ctx: Any, buffer: Any, size: Any) -> None:
        """No proof covers a message or a digest that lies in the context."""
        for name, kind in self.members.items():
            width, cells = shape(kind)
            assert isinstance(width, int)
            if self.member(ctx, name).overlaps(8, cells * width // 8, pointer(buffer), size):
                raise Unproved("a hash is given a buffer that overlaps its context")


def layout_of(context: Context) -> Layout:
    function, name = hash_of(context.bundle), f"{context.bundle.prefix}_hash_ctx"
    kind = context.definitions.named(name)
    if isinstance(kind, StructType | RecordType):
        members = {key: each[1] if isinstance(each, tuple) else each for key, each in kind.members.items()}
        count = {} if function.is_sponge else {"bits": ArrayType(fixed(8), 8)}
        for width in (8, 16, 32, function.word_bits):
            cells = function.word_bits // width
            state, block = (ArrayType(fixed(width), n * cells) for n in (len(function.initial), function.block_words))
            if members == {"state": state, "block": block, **count, "used": fixed(8)}:
                return Layout(function, kind, members, width)
    raise Unproved(f"{name} does not have the members that the prover knows")


@dataclass(frozen=True, slots=True)
class Cell(Foreign):
    """What a context that holds this message has in one cell of a member. It can only be moved."""

    progress: Progress
    member: str
    place: int

    def convert(self, case: Any, kind: Any) -> Any:
        raise Unproved("the prover does not follow this use of a hash's context")


class Contexts:
    """Reads and writes contexts in one case of a proof: `run.theory(Contexts)`."""

    def __init__(self, run: Run) -> None:
        self.run, self.digests, self.layout = run, run.theory(Digests), run.context.once(layout_of)
        self.block_bytes = self.layout.function.block_bytes

    def state_cells(self, progress: Progress) -> list[Any]:
        """The member `state`, after a message of whole blocks."""
        assert progress.has_known_length
        assert len(progress.rest) % self.block_bytes == 0
        return self._cells(progress, "state") if progress.rest else self.layout.cells(progress.state)

    def store(self, ctx: Any, progress: Progress) -> None:
        """Makes it any context that holds this message."""
        layout = self.layout
        if not progress.has_known_length:
            for name in layout.members:
                layout.write(ctx, name, self._cells(progress, name))
            return
        whole = len(progress.rest) // self.block_bytes * self.block_bytes
        blocks, waiting = Progress(progress.state, progress.blocks, progress.rest[:whole]), progress.rest[whole:]
        layout.forget(ctx)
        layout.write(ctx, "state", self.state_cells(blocks))
        layout.write(ctx, "bits", list(self._bits(blocks).to_bytes(8)))
        layout.write(ctx, "used", [len(waiting)])
        layout.member(ctx, "block").write(8, waiting)

    def load(self, ctx: Any) -> Progress:
        """The message that it holds. Raises Unproved if it is not known to hold one."""
        layout = self.layout
        state, bits, (used,) = (layout.read(ctx, name) for name in ("state", "bits", "used"))
        if type(used) is Cell:
            if all(self._are_cells(layout.read(ctx, name), used.progress, name) for name in layout.members):
                return used.progress
        elif all(type(each) is int for each in (*bits, used)) and used < self.block_bytes:
            count = int.from_bytes(bytes(bits))
            if (blocks := self.blocks_in(state, count // (8 * self.block_bytes))) and self._bits(blocks) == count:
                waiting = layout.member(ctx, "block").read(8, used)
                return self.digests.extended(blocks, [*map(self.run.as_integer, waiting)])
        raise Unproved("the context of a hash is not known to hold a message")

    def blocks_in(self, state: Sequence[Any], count: int) -> Progress | None:
        """The message of `count` whole blocks after which the member `state` has these cells, if one is known."""
        if all(type(cell) is int for cell in state):
            return Progress(tuple(joined(state, self.layout.function.word_bits, self.layout.width)), count)
        if type(state[0]) is not Cell or not self._are_cells(state, progress := state[0].progress, "state"):
            return None
        has_count = progress.has_known_length and self._bits(progress) == 8 * self.block_bytes * count
        return progress if has_count else None

    def _bits(self, progress: Progress) -> int:
        bits = 8 * (progress.blocks * self.block_bytes + len(progress.rest)) % 2**64
        return 0 if self.layout.function.is_sponge else bits

    def _cells(self, progress: Progress, name: str) -> list[Cell]:
        return [Cell(progress, name, place) for place in range(shape(self.layout.members[name])[1])]

    def _are_cells(self, cells: Sequence[Any], progress: Progress, name: str) -> bool:
        return list(cells) == self._cells(progress, name)
