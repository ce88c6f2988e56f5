"""The three steps of a hash, as the rest of a bundle calls them."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.hashes.compression import UnknownBlocks
from curveproof.whole.hashes.contexts import WIPED, Cell, Contexts, layout_of
from curveproof.whole.hashes.streams import Stream
from curveproof.whole.language.integers import SIZE, as_number, known
from curveproof.whole.language.messages import Message, Span
from curveproof.whole.language.objects import Storage, new_object, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES, PointerType, shape
from curveproof.whole.numbers.forms import number_of
from curveproof.whole.obligations import Lemma

_ANY_POINTER = object()  # it may be null, and any use of it is refused


def bytes_at(run: Run, at: Any, length: Any) -> list[Any] | Span:
    """What a function reads that is given this pointer and this length. If the length is 0, any pointer will do."""
    case, length = run.case, as_number(run.case, length)
    if case.are_equal(length, 0):
        return []
    source = pointer(at).storage
    if not (isinstance(source, Message) and source.const):
        data = [*map(run.as_integer, at.read(8, known(case, length)))]
        if Cell in map(type, data):  # equal ones may stand for different bytes, where they lie beyond `used`
            raise Unproved("the prover does not follow a hash of a hash's context")
        return data
    at.read(8, 0)  # refused if the output, which may be the same buffer, has been written
    return Span(source, at.checked(8, length).at, length)


@dataclass(frozen=True)
class Init(Lemma):
    """The context comes to hold the empty message."""

    outline = "v:p"

    def prove(self, run: Run) -> None:
        contexts = run.theory(Contexts)
        self.require_prototype(run, None, PointerType(contexts.layout.kind))
        run.call(ctx := new_object("ctx", contexts.layout.kind))
        if contexts.load(ctx) != contexts.digests.message():
            raise Unproved(f"the context does not start as {contexts.layout.function.standard} says")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (ctx,), contexts = arguments, run.theory(Contexts)
        contexts.store(ctx, contexts.digests.message())


@dataclass(frozen=True)
class Update(Lemma):
    """A context that holds a message comes to hold it with `len` more bytes, which lie outside the context."""

    outline = "v:ppn"

    def prove(self, run: Run) -> None:
        stream = run.theory(Stream)
        self.require_prototype(run, None, PointerType(stream.layout.kind), BYTES, SIZE)
        is_empty = run.case.is_within(stream.length, 0, 0)
        stream.take(0)
        run.call(stream.ctx, _ANY_POINTER if is_empty else stream.msg(), 0 if is_empty else stream.length)
        if not stream.has_taken(stream.length):
            raise Unproved("the context is not shown to hold the longer message")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (ctx, msg, length), contexts = arguments, run.theory(Contexts)
        data = bytes_at(run, msg, length)
        if isinstance(data, list) and data:
            contexts.layout.check_apart(ctx, msg, len(data))
        contexts.store(ctx, contexts.digests.extended(contexts.load(ctx), data))


@dataclass(frozen=True)
class Final(Lemma):
    """It writes the digest of the message that the context holds, and zeroes the context's state and block."""

    outline = "v:pp"

    def prove(self, run: Run) -> None:
        layout, blocks = run.context.once(layout_of), run.theory(UnknownBlocks)
        function, unknowns, size = layout.function, run.case.unknowns, layout.function.block_bytes
        self.require_prototype(run, None, PointerType(layout.kind), BYTES)
        state = blocks.atoms.unknown("state", len(function.initial))
        count = unknowns.bits("blocks", 64 - (8 * size - 1).bit_length())
        waiting = [unknowns.bits(("waiting", i), 8) for i in range(run.case.choose(size))]
        ctx, digest = new_object("ctx", layout.kind), Storage("digest", 8, [None] * function.digest_bytes, callers=True)
        layout.write(ctx, "state", layout.cells(state))
        layout.write(ctx, "bits", blocks.octets(number_of(count) * 8 * size, 8))
        layout.write(ctx, "used", [len(waiting)])
        layout.member(ctx, "block").write(8, waiting)
        run.call(ctx, digest.start())
        if digest.cells != function.finish(blocks, state, number_of(count), waiting):
            cause = f"after {len(waiting)} bytes of a block, the digest is not shown to be the one"
            raise Unproved(f"{cause} that {function.standard} gives")
        if not layout.is_wiped(ctx):
            raise Unproved("the context's state and block are not zeroed")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (ctx, out), contexts = arguments, run.theory(Contexts)
        layout, digest = contexts.layout, contexts.digests.digest(contexts.load(ctx))
        layout.check_apart(ctx, out, len(digest))
        layout.forget(ctx)
        for name in WIPED:
            layout.member(ctx, name).fill(*shape(layout.members[name]), 0)
        pointer(out).write(8, digest)
