"""Adds the spec's hash to a bundle."""

from curvesmith.protocol.compression import first_state
from curvesmith.protocol.constants import constant_loader
from curvesmith.protocol.hashes import Hash, keccak_walk, sigma_by_halves
from curvesmith.protocol.known_chain import known_chain
from curvesmith.protocol.rounds.steps import BATCH, routines
from curvesmith.source.builder import BundleBuilder


class Hashing:
    """How one bundle computes its hash.

    A cell is the integer type in which C holds the state: a limb where the rounds are in assembly or are a sponge's
    loops, and otherwise a whole word of the hash. A word is `cells` cells.
    """

    def __init__(self, builder: BundleBuilder, function: Hash) -> None:
        self.builder, self.function = builder, function
        target, self.word_writer = builder.options.target, builder.kernels.backend.word_writer
        self.unrolled = builder.options.has("hash") and target.tuning.unrolled_hash
        in_limbs = self.word_writer or (function.family == "sponge" and not self.unrolled)
        self.cell_bits = target.limb_bits if in_limbs else function.word_bits
        self.cells = function.word_bits // self.cell_bits

    @property
    def names(self) -> dict[str, object]:
        """What a template that calls the hash may name. Its hash_update and hash_final wipe no stack."""
        prefix, checked = self.builder.options.prefix, bool(self.builder.options.external_hash)
        stem = f"{prefix}_{'checked' if checked else 'do'}"
        return {
            "hash": self.function,
            "checked": checked,
            "hasher": f"{prefix}_{'checked_hash' if checked else 'hash'}",
            **{name: f"{stem}_{name}" for name in ("hash_update", "hash_final")},
        }

    @property
    def _message_words(self) -> int:
        """The words of the message schedule in memory: all where that is faster and small, else 16 words twice."""
        if self.function.family == "sm3":
            return 68
        return 64 if self.builder.options.has("pads") and self.function.word_bits == 32 else 32

    def add(self) -> None:
        """Declare the hash, and define it unless the user does."""
        builder, options = self.builder, self.builder.options
        values = {"hash": self.function, "cell": f"uint{self.cell_bits}_t", "cells": self.cells}
        builder.declare(".h", builder.render("protocol/hash.h.j2", **values))
        if options.external_hash:
            self._allow_for_external()
            return
        if self.function.family == "sponge":
            unrolled = self.unrolled and self.cells == 1
            text = builder.render("protocol/sponge.c.j2", **values, unrolled=unrolled, walk=keccak_walk())
            builder.define("_hash.c", text)
            return
        text = builder.render(
            "protocol/hash.c.j2",
            **values,
            unrolled=self.unrolled,
            half_sigmas=[sigma_by_halves(sigma) for sigma in self.function.sigmas],
            message_words=self._message_words,
            initial=self._state_loader("hash_initial", "the hash's initial state", self.function.initial),
            round_constants=self._add_rounds() if self.cells > 1 else None,
        )
        builder.define("_hash.c", text)

    def add_checks(self, hash_name: str) -> None:
        """Define P_checked_hash_*, through which the bundle calls an external hash."""
        builder, chain = self.builder, known_chain(hash_name)
        answer = constant_loader(builder, "hash_answer", "the end of the chain that tests the hash", chain.answer)
        builder.declare("_internal.h", builder.render("protocol/checked_hash.h.j2"))
        text = builder.render("protocol/checked_hash.c.j2", hash=self.function, chain=chain, answer=answer)
        builder.define("_checked_hash.c", text)

    def add_kdf(self) -> None:
        """Declare and define HMAC and HKDF."""
        self.builder.declare(".h", self.builder.render("protocol/kdf.h.j2", **self.names))
        self.builder.define("_kdf.c", self.builder.render("protocol/kdf.c.j2", **self.names))

    def zero_key_loader(self) -> str:
        """The symbol of a function that gives HMAC's two states under the zero key, with which RFC 6979 starts."""
        inner, outer = (first_state(self.function, bytes([pad]) * self.function.block_bytes) for pad in (0x36, 0x5C))
        return self._state_loader("zero_key", "the hash's states after a block of ipad, and of opad", inner + outer)

    def _allow_for_external(self) -> None:
        """Tell the stack wipe how much to allow for the user's hash: about what ours needs, more on larger parts."""
        builder, word = self.builder, self.function.word_bytes
        prefix, small = builder.options.prefix, builder.options.target.tuning.small_libraries
        ours = len(self.function.initial) * word + self.function.block_bytes + 16
        builder.foreign_types[f"{prefix}_hash_ctx"] = ours if small else ours + -ours % 256
        words = 56 if small else max(64, len(self.function.constants)) + 32
        for step in ("init", "update", "final"):
            builder.foreign_stack[f"{prefix}_hash_{step}"] = words * word

    def _split(self, word: int) -> list[int]:
        """A word's cells, most significant first."""
        return [(word >> i * self.cell_bits) % 2**self.cell_bits for i in reversed(range(self.cells))]

    def _state_loader(self, name: str, meaning: str, words: tuple[int, ...]) -> str:
        data = b"".join(word.to_bytes(self.function.word_bytes) for word in words)
        return constant_loader(self.builder, name, meaning, data, self.cell_bits // 8)

    def _add_rounds(self) -> str:
        """Define the rounds in assembly. Returns the kernel that fetches a batch's constants, in reverse order."""
        builder, prefix = self.builder, self.builder.options.prefix
        assert self.word_writer is not None
        steps = routines(self.word_writer, self.function)
        builder.define("_rounds.S", builder.render("protocol/rounds.S.j2", hash=self.function, routines=steps))
        builder.declare("_internal.h", "".join(f"void {prefix}_hash_{s.name}({s.parameters});\n" for s in steps))
        builder.foreign_stack |= {f"{prefix}_hash_{step.name}": 0 for step in steps}  # they only save registers
        table, constants = builder.kernels.table("hash_constants", BATCH * self.cells), self.function.constants
        for start in range(0, len(constants), BATCH):
            cells = [cell for word in reversed(constants[start : start + BATCH]) for cell in self._split(word)]
            table.add(sum(cell << i * self.cell_bits for i, cell in enumerate(cells)))
        return builder.kernels.need("get", table="hash_constants")
