"""A bundle's flash and stack at -Os, estimated with no compiler.

Kernels, tables and constants have known sizes. The rest is in pieces, such as C functions. `make sizes` has measured
the usual pieces with each ISA's compiler, and specs/sizes has their bytes. Any other piece is estimated from counts of
what it contains, with a wide margin. So a template that changes falls back on that until it is measured again.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from curvesmith.bundle.completion import Completion
from curvesmith.bundle.outline import Function, Outline
from curvesmith.resources import SPECS
from curvesmith.source.builder import BundleBuilder

SIZES = SPECS / "sizes"
_MEASURED_MARGIN, _COUNTED_MARGIN = 2, 30  # percent
_ROUNDS = "_rounds.S"


class Sizes(NamedTuple):
    """What was measured on one ISA."""

    weights: dict[str, int]  # by what is counted, in hundredths of a byte
    routines: dict[str, int]  # the bytes of each routine of the C library or the compiler's
    pieces: dict[str, tuple[int, list[str]]]  # by key: the most bytes seen, and the routines that it may call


class Piece(NamedTuple):
    """Two pieces with one `key` compile to about the same size. `symbols` are those that a piece defines."""

    key: str
    symbols: tuple[str, ...]
    counts: Mapping[str, int]


@dataclass(frozen=True)
class Estimate:
    """`known` is in bytes, as is `stack`, which bounds the deepest function's."""

    isa: str
    known: int
    pieces: Sequence[Piece]
    stack: int

    @property
    def flash(self) -> int:
        sizes, hundredths, routines = measured(self.isa), 0, set[str]()
        for piece in self.pieces:
            if piece.key in sizes.pieces:
                size, called = sizes.pieces[piece.key]
                hundredths += size * (100 + _MEASURED_MARGIN)
            else:
                size, called = sum(sizes.weights[name] * n for name, n in piece.counts.items()), [*sizes.routines]
                hundredths += size * (100 + _COUNTED_MARGIN) // 100
            routines.update(called)
        return self.known + hundredths // 100 + sum(sizes.routines[name] for name in routines)


def measured_isas() -> list[str]:
    return sorted(path.stem for path in SIZES.glob("*.json"))


@cache
def measured(isa: str) -> Sizes:
    return Sizes(**json.loads((SIZES / f"{isa}.json").read_text(encoding="utf-8")))


def estimate_of(builder: BundleBuilder, completion: Completion) -> Estimate:
    """Only what the public functions reach is counted, as only that is linked."""
    api, outline, options = builder.api, completion.outline, builder.options
    roots = [
        api.wrappers[symbol].inner if symbol in api.wrappers else symbol for symbol in map(api.symbol, api.functions)
    ]
    functions = outline.reached_from(roots)
    called = {*roots, *completion.wipes, *(name for function in functions for name in function.calls)}
    known = builder.kernels.bytes_reached(called) + outline.constant_bytes
    pieces = [*_pieces(builder, outline, functions)]
    return Estimate(options.target.isa, known, pieces, max(completion.stack.values(), default=0))


def _pieces(builder: BundleBuilder, outline: Outline, functions: Sequence[Function]) -> Iterator[Piece]:
    options, spec = builder.options, builder.spec
    word, element = options.target.abi.frames[0].word, -(-spec.prime.bit_length() // 8) << spec.extension
    build = "".join(f" {name}" for name in ("hook", "reserve") if getattr(options, name))  # these change the code
    for each in functions:
        name, calls = each.declaration.name, len(each.calls) - each.macro_calls
        frame = sum(outline.size(each, buffer, word) for buffer in each.buffers)
        words = max((-(-outline.size(each, scalar, word) // word) for scalar in each.scalars), default=1)
        counts = {
            "function": 1,
            "parameter": each.parameters,
            "buffer": len(each.buffers),
            "call": calls,
            "address": each.addresses,
            "branch": each.branches,
            "operator in the hash" if each.file == "_hash.c" else "operator": each.operators,
            "further word of an operator": each.operators * (words - 1),
        }
        shape = f"{element} {calls} {each.operators} {each.branches} {frame}{build}"
        yield Piece(f"{name.removeprefix(f'{options.prefix}_')} {shape}", (name,), counts)
    for symbol, wrapper in builder.api.wrappers.items():
        counts = {"wrapper": 1, "parameter of a wrapper": len(wrapper.function.parameters)}
        yield Piece(f"{wrapper.function.name} {element}{build}", (symbol,), counts)
    if _ROUNDS in builder.sources:
        lines = "".join(builder.sources[_ROUNDS]).count("\n")
        rounds = tuple(name for name in builder.foreign_stack if name.startswith(f"{options.prefix}_hash_"))
        yield Piece(f"rounds {lines}", rounds, {"line of rounds": lines})
