"""Reads every header and C file of a bundle, but the kernels', as a compiler would see it."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from pycparser import c_ast, c_generator, c_parser

from curveproof.c import subset
from curveproof.c.lexer import CLine, lex
from curveproof.c.macros import Macro, Token, preprocess
from curveproof.errors import Refusal
from curvespec.bundle import Bundle

_HEADERS = (".h", "_field.h", "_point.h", "_internal.h")  # in the order in which a C file includes them
_STANDARD_TYPES = (
    "size_t",
    *(f"{sign}int{kind}{bits}_t" for sign in ("u", "") for kind in ("", "_fast") for bits in (8, 16, 32, 64)),
)
_FOR_CPLUSPLUS = (("#ifdef __cplusplus", 'extern "C" {', "#endif"), ("#ifdef __cplusplus", "}", "#endif"))


@dataclass(frozen=True)
class File:
    """One file, without what it includes. A reading is its tokens in one build, with the macros expanded.

    `items` are the top-level declarations and definitions of all its readings. `varying` names the macros that it uses
    and in which builds may differ. A C file's `trees` has the items of each reading, with that reading's conditions.
    """

    name: str
    readings: Sequence[Sequence[Token]]
    items: Sequence[c_ast.Node]
    varying: Sequence[str]
    trees: Sequence[tuple[Sequence[c_ast.Node], frozenset[tuple[str, bool]]]] = ()

    def require_one_reading(self) -> None:
        if self.varying:
            line = next(iter(self.readings[0]), Token("", 1)).line
            cause = f"the macro {self.varying[0]} differs between builds, so this file may not use it"
            raise Refusal(cause, file=self.name, line=line)


@dataclass(frozen=True, eq=False)
class Headers:
    """What every C file starts from. `prototypes` has each function's first declaration."""

    prefix: str
    files: Sequence[File]
    macros: Mapping[str, Macro]
    types: Mapping[str, c_ast.Typedef]
    prototypes: Mapping[str, c_ast.Decl]
    outside_types: tuple[str, ...]  # of the C library, and of an external hash

    def number(self, macro: str) -> int | None:
        """The value of a macro that is one decimal number in every build."""
        found = self.macros.get(macro)
        if found and found.parameters is None and len(found.bodies) == 1 and not found.replaceable:
            return int(found.bodies[0][0]) if re.fullmatch(r"[0-9]+", " ".join(found.bodies[0])) else None
        return None

    def refusal(self, cause: str, declaration: c_ast.Node | None) -> Refusal:
        """A refusal at one of the headers' declarations, or else in the internal header."""
        home = next((file for file in self.files if declaration in file.items), self.files[-1])
        return Refusal(cause, file=home.name, line=declaration.coord.line if declaration else 0)


@dataclass(frozen=True)
class CText:
    """`sources` has the C files, by name."""

    headers: Headers
    sources: Mapping[str, File]


def read(bundle: Bundle) -> CText:
    """Raises Refusal for whatever is outside the subset that docs/proofs.md states."""
    headers = read_headers(bundle)
    kernels = f"{bundle.prefix}_kernels.c"  # it includes no header, and is left to the prover of kernels
    sources = {name: text for name, text in bundle.files.items() if name.endswith(".c") and name != kernels}
    return CText(headers, {name: _read_source(name, text, headers) for name, text in sources.items()})


def read_headers(bundle: Bundle) -> Headers:
    prefix, external = bundle.prefix, str(bundle.options.get("external-hash") or "")
    names = [prefix + suffix for suffix in _HEADERS]
    if odd := sorted({name for name in bundle.files if name.endswith(".h")} ^ set(names)):
        raise Refusal(f"a bundle's headers are exactly {', '.join(names)}", file=odd[0])
    if posixpath.normpath(external) in bundle.files:
        raise Refusal("the external hash's header is a file of the bundle", file=f"{prefix}.json")
    return _read_headers(prefix, external, tuple(bundle.files[name] for name in names))


def parse(text: str, headers: Headers) -> list[c_ast.Node]:
    """The syntax trees of C that the verifier itself holds. It may use the headers' types, but no macro."""
    tokens = [Token(token, line.number) for line in lex(text) for token in line.tokens]
    return _parse(tokens, (*headers.outside_types, *headers.types))


def spell(node: c_ast.Node) -> str:
    """A declaration as C, on one line and in one spelling."""
    return " ".join(c_generator.CGenerator().visit(node).split())


@lru_cache(maxsize=8)
def _read_headers(prefix: str, external: str, texts: tuple[str, ...]) -> Headers:
    outside = (*_STANDARD_TYPES, *([f"{prefix}_hash_ctx"] if external else []))
    upper = prefix.upper()
    files: list[File] = []
    macros: Mapping[str, Macro] = {}
    types: dict[str, c_ast.Typedef] = {}
    prototypes: dict[str, c_ast.Decl] = {}
    for suffix, text in zip(_HEADERS, texts):
        try:
            lines = _header_body(lex(text), prefix, suffix, external)
            preprocessed = preprocess(lines, macros, f"{upper}_[A-Z0-9_]+", f"{upper}_DECLASSIFY")
            macros, tokens = preprocessed.macros, preprocessed.readings[0]
            file = File(prefix + suffix, [tokens], _parse(tokens, (*outside, *types)), preprocessed.varying)
            file.require_one_reading()
            for item in file.items:
                subset.check_header_item(item)
                if not isinstance(item, c_ast.Typedef):
                    prototypes.setdefault(item.name, item)
                elif item.name in outside or types.setdefault(item.name, item) is not item:
                    raise Refusal(f"the type {item.name} is defined twice", line=item.coord.line)
        except Refusal as refusal:
            raise refusal.at(file=prefix + suffix) from None
        files.append(file)
    return Headers(prefix, files, macros, types, prototypes, outside)


def _header_body(lines: Sequence[CLine], prefix: str, suffix: str, external: str) -> list[CLine]:
    """A header's lines, less the fixed ones round them. The guard's #define is kept, so that no other may repeat it."""
    guard = f"{prefix}{suffix.replace('.', '_')}_included".upper()
    includes = {
        ".h": ["<stddef.h>", "<stdint.h>", *([f'"{external}"'] if external else [])],
        "_internal.h": ["<string.h>", *(f'"{prefix}{each}"' for each in _HEADERS[:-1])],
    }.get(suffix, [f'"{prefix}.h"'])
    if suffix == "_internal.h" and [line.code for line in lines[2:3]] == ["#include <stddef.h>"]:
        includes[0] = "<stddef.h>"  # for a target with no C library
    head = [f"#ifndef {guard}", f"#define {guard}", *(f"#include {name}" for name in includes), *_FOR_CPLUSPLUS[0]]
    tail = [*_FOR_CPLUSPLUS[1], "#endif"]
    body = _after(lines, head)
    _after(body[::-1], tail[::-1])
    return [lines[1], *body[: -len(tail)]]


def _after(lines: Sequence[CLine], expected: Sequence[str]) -> Sequence[CLine]:
    """The lines that follow these first ones."""
    for at, code in enumerate(expected):
        if at >= len(lines) or lines[at].code != code:
            number = lines[min(at, len(lines) - 1)].number if lines else 1
            raise Refusal(f"expected the line: {code}", line=number)
    return lines[len(expected) :]


@lru_cache(maxsize=64)
def _read_source(name: str, text: str, headers: Headers) -> File:
    try:
        lines = _after(lex(text), [f'#include "{headers.prefix}_internal.h"'])
        if name == f"{headers.prefix}_cpu.c" and lines and lines[0].code == "#include <cpuid.h>":
            lines = lines[1:]
        preprocessed = preprocess(lines, headers.macros, "[A-Z][A-Z0-9_]*", "")
        trees = []
        for tokens, conditions in zip(preprocessed.readings, preprocessed.conditions):
            types = (*headers.outside_types, *headers.types)
            reading = _parse(tokens, types)
            subset.check_source(reading, types)
            trees.append((reading, conditions))
    except Refusal as refusal:
        raise refusal.at(file=name) from None
    return File(name, preprocessed.readings, [item for tree, _ in trees for item in tree], preprocessed.varying, trees)


def _parse(tokens: Sequence[Token], types: Sequence[str]) -> list[c_ast.Node]:
    """pycparser is given tokens with spaces between, each on the line that it came from, and the names of the types."""
    pieces, line = [f"typedef int {', '.join(types)};"], 1
    for token in tokens:
        pieces.append("\n" * (token.line - line) + token.text)
        line = token.line
    try:
        items: list[c_ast.Node] = _parser().parse(" ".join(pieces)).ext
    except Exception as error:  # on text that is no C, pycparser raises more kinds of error than its own
        place = re.match(r":(\d+)[:\d]*: (.*)", str(error))
        cause = f"this is not C that the verifier can parse ({place[2] if place else type(error).__name__})"
        raise Refusal(cause, line=int(place[1]) if place else line) from None
    return items[len(types) :]


@cache
def _parser() -> c_parser.CParser:
    return c_parser.CParser()
