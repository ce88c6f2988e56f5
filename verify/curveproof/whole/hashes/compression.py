"""What is done with each block: it is compressed, and counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.hashes.contexts import layout_of
from curveproof.whole.hashes.streams import Chained, Stream
from curveproof.whole.hashes.words import Word, atoms_of, joined, split
from curveproof.whole.language.integers import Foreign, as_bits, as_number, bits_of, fixed
from curveproof.whole.language.objects import Storage, new_object, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES, PointerType, shape
from curveproof.whole.obligations import Lemma
from curveproof.whole.octets import big_endian
from curveproof.whole.specifications.hashes import Shake, Words
from curveproof.whole.specifications.octets import Octets


class UnknownBlocks:
    """`BlockMathematics` that knows only that the same state and block give the same state."""

    def __init__(self, run: Run) -> None:
        self.case, self.atoms = run.case, run.theory(atoms_of)

    def compress(self, state: Words, block: Octets) -> Words:
        first = self.atoms.named((tuple(state), tuple(block)))
        return [first, *self.atoms.unknown(first, len(state) - 1)]

    def octets(self, number: Any, size: int) -> Octets:
        if isinstance(number, Word):
            return split([number], 8 * size, 8)
        return big_endian(bits_of(as_bits(self.case, number), 8 * size), size)


@dataclass(frozen=True)
class _OfTheHash(Lemma):
    """Another file may have a static function of the same name."""

    def applies(self, run: Run, *arguments: Any) -> bool:
        return self.file == f"{run.bundle.prefix}_hash.c"


@dataclass(frozen=True)
class Compress(_OfTheHash):
    """compress(state, block) is the standard's function. No branch or address depends on either, which lie apart."""

    outline = "v:pp"

    def prove(self, run: Run) -> None:
        layout = run.context.once(layout_of)
        function, width, bits = layout.function, layout.width, layout.function.word_bits
        self.require_prototype(run, None, PointerType(fixed(width)), BYTES)
        atoms = run.theory(atoms_of)
        old, words = atoms.unknown("state", len(function.initial)), atoms.unknown("block", function.block_words)
        state, data = Storage("the state", width, layout.cells(old)), function.in_word_order(split(words, bits, 8))
        run.call(state.start(), Storage("the block", 8, data, callers=True, const=True).start())
        if state.cells != split(function.compress(atoms, old, words), bits, width):
            raise Unproved(f"the new state is not shown to be the one that {function.standard} gives")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (state, block), layout = map(pointer, arguments), run.context.once(layout_of)
        width, bits, size = layout.width, layout.function.word_bits, layout.function.block_bytes
        cells = state.read(width, len(layout.function.initial) * bits // width)
        if state.overlaps(8, len(cells) * width // 8, block, size):
            raise Unproved("the state and the block overlap")
        new: Sequence[Any]
        if isinstance(cells[0], Chained):
            new = run.theory(Stream).compressed(cells, block)
        else:
            data = [*map(run.as_integer, block.read(8, size))]
            new = split(run.theory(UnknownBlocks).compress(joined(cells, bits, width), data), bits, width)
        state.write(width, new)


@dataclass(frozen=True)
class Mix(_OfTheHash):
    """mix(state) is a round of Keccak without its constant. The polynomials of more rounds would be too large."""

    outline = "v:p"

    def prove(self, run: Run) -> None:
        layout = run.context.once(layout_of)
        self.require_prototype(run, None, PointerType(fixed(layout.width)))
        if not isinstance(function := layout.function, Shake):
            raise Unproved(f"{function.title} has no such step")
        old = run.theory(atoms_of).unknown("state", len(function.initial))
        run.call((state := Storage("the state", layout.width, layout.cells(old))).start())
        if state.cells != layout.cells(function.mix(old)):
            raise Unproved(f"the new state is not shown to be the one that {function.standard} gives")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (state,), layout = map(pointer, arguments), run.context.once(layout_of)
        width, bits = layout.width, layout.function.word_bits
        old = joined(state.read(width, len(layout.function.initial) * bits // width), bits, width)
        state.write(width, layout.cells(run.theory(atoms_of).mix(old)))


@dataclass(frozen=True)
class CountBlock(_OfTheHash):
    """count_block(ctx) adds the bits of a block to ctx->bits, modulo 2^64. It uses no other member."""

    outline = "v:p"

    def prove(self, run: Run) -> None:
        case, layout = run.case, run.context.once(layout_of)
        self.require_prototype(run, None, PointerType(layout.kind))
        ctx, old = new_object("ctx", layout.kind), [case.fresh(0, 255) for _ in range(8)]
        others: dict[str, list[Any]] = {
            name: [Foreign() for _ in range(shape(kind)[1])] for name, kind in layout.members.items()
        }
        for name, cells in (others | {"bits": old}).items():
            layout.write(ctx, name, cells)
        run.call(ctx)
        new = [as_number(case, run.as_integer(cell)) for cell in layout.read(ctx, "bits")]
        added = sum((a - b) * 256 ** (7 - place) for place, (a, b) in enumerate(zip(new, old)))
        if not case.are_equal(case.divide(added, 2**64)[1], 8 * layout.function.block_bytes):
            raise Unproved("this is not shown to count the bits of one block")
        if any(layout.read(ctx, name) != cells for name, cells in others.items() if name != "bits"):
            raise Unproved("this changes more of the context than its count")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (ctx,), layout = arguments, run.context.once(layout_of)
        layout.write(ctx, "bits", run.theory(Stream).counted(layout.read(ctx, "bits")))
