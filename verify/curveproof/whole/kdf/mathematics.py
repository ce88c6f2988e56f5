"""The mathematics of the specifications of HMAC and HKDF, and the lemma for a key that is no longer than a block."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.buffers import bytes_difference
from curveproof.whole.failures import require
from curveproof.whole.hashes.steps import bytes_at
from curveproof.whole.language.integers import SIZE, as_number
from curveproof.whole.language.messages import Message, Prefix, Span
from curveproof.whole.language.objects import Pointer, Storage, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import simplest
from curveproof.whole.obligations import Lemma
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.specifications.octets import Octets


class UnknownKeys(UnknownScalars):
    def zero_extended(self, key: Any) -> Octets:
        """Of a key of unknown length, it is some function. `PadKey` shows that the code computes it."""
        if isinstance(key, Span) and not isinstance(key.length, int):
            name, place = key.message.name, (key.start, key.length)
            block: Octets = self.remembered(
                key.message, [], place, lambda: self.unknown_bytes(("key", name, *place), self.block_bytes)
            )
            return block
        return [*key, *[0] * self.block_bytes][: self.block_bytes]

    def first(self, data: Octets, count: Number) -> Octets:
        count = simplest(self.case.now(count))
        return data[:count] if isinstance(count, int) else [Prefix(tuple(data), count)]


@dataclass(frozen=True)
class PadKey(Lemma):
    """(block, key, len): block = an input of at most a block, and then zeros."""

    outline = "v:ppn"

    def applies(self, run: Run, *arguments: Any) -> bool:
        key = arguments[1]
        return isinstance(key, Pointer) and isinstance(key.storage, Message) and key.storage.const

    def prove(self, run: Run) -> None:
        self.require_prototype(run, None, BYTES, BYTES, SIZE)
        m = run.theory(UnknownKeys)
        key = Message(run.case, "key", run.case.choose(m.block_bytes + 1), const=True)
        block = Storage("block", 8, [None] * m.block_bytes, callers=True)
        run.call(block.start(), key.start(), key.length)
        require(
            not bytes_difference(run, block, m.zero_extended(Span(key, 0, key.length))), "block is the key and zeros"
        )

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (block, key, length), m = arguments, run.theory(UnknownKeys)
        require(run.case.holds(as_number(run.case, length), 0, m.block_bytes), "the key is no longer than a block")
        pointer(block).write(8, m.zero_extended(bytes_at(run, key, length)))
