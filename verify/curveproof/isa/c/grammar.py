"""Reads a C file of kernels: a fixed prelude, tables, prototypes, and functions with one statement form to a line.

The file includes no header of the bundle, so nothing outside it can change what its words mean.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from curveproof.c.lexer import lex
from curveproof.errors import Refusal
from curveproof.machine.listing import Function, Listing, Statement
from curvespec.kernels import KernelId

Lines = Iterator[tuple[int, str, str]]
_NAME = r"[a-z][a-z0-9_]*"
_LOCAL = r"x(?:0|[1-9]\d*)"
_COUNT = r"0|[1-9]\d{0,4}"
_VALUE = rf"{_LOCAL}|carry|0x[0-9a-f]{{1,16}}u"
_MARKS = "NOINLINE(?: CLEARS_REGISTERS)?"


# What a kernel that wipes the stack may be marked with, and end in. They only zero the scratch registers.
CLEARS_REGISTERS = (
    "#if !defined(__has_attribute)",
    "#define CLEARS_REGISTERS",
    "#elif __has_attribute(zero_call_used_regs) && (defined(__x86_64__) || defined(__aarch64__))",
    '#define CLEARS_REGISTERS __attribute__((zero_call_used_regs("all")))',
    "#elif defined(__GNUC__) && __GNUC__ >= 12 && defined(__riscv)",
    '#define CLEARS_REGISTERS __attribute__((zero_call_used_regs("all-gpr")))',
    "#else",
    "#define CLEARS_REGISTERS",
    "#endif",
    '#define ZERO(name) { register unsigned zero __asm__(name) = 0; __asm__ __volatile__("" : : "r"(zero)); }',
    '#define ZERO_ARM() ZERO("r0") ZERO("r1") ZERO("r2") ZERO("r3") ZERO("r12")',
    "#if defined(__GNUC__) && defined(__thumb2__)",
    '#define ZERO_REGISTERS() __asm__ __volatile__("msr APSR_nzcvq, %0" : : "r"(0) : "cc"); ZERO_ARM()',
    "#elif defined(__GNUC__) && defined(__arm__)",
    "#define ZERO_REGISTERS() ZERO_ARM()",
    "#elif defined(__GNUC__) && defined(__MSP430__)",
    '#define ZERO_REGISTERS() ZERO("r11") ZERO("r12") ZERO("r13") ZERO("r14") ZERO("r15")',
    "#elif defined(__GNUC__) && defined(__AVR__) && !defined(__AVR_TINY__)",
    '#define ZERO_PAIRS() ZERO("r18") ZERO("r20") ZERO("r22") ZERO("r24") ZERO("r26") ZERO("r30")',
    '#define ZERO_REGISTERS() ZERO_PAIRS() __asm__ __volatile__("sub r0, r0"); __asm__ __volatile__("clt");',
    "#else",
    "#define ZERO_REGISTERS()",
    "#endif",
)


def prelude(prefix: str, bits: int, fields: Mapping[str, int]) -> list[str]:
    """The lines that every file opens with. `fields` has the limbs of each element type."""
    wide = [f"typedef uint{2 * bits}_t wide;"]
    if bits == 64:
        wide = [
            "#if !defined(__SIZEOF_INT128__)",
            '#error "64-bit limbs need a compiler with unsigned __int128: generate again with --limb-bits 32"',
            "#endif",
            "__extension__ typedef unsigned __int128 wide;",
        ]
    return [
        "#include <stddef.h>",
        "#include <stdint.h>",
        "#if defined(__GNUC__)",
        "#define NOINLINE __attribute__((noinline))",
        "#else",
        "#define NOINLINE",
        "#endif",
        f"typedef uint{bits}_t limb, {prefix}_limb;",
        *wide,
        *(f"typedef struct {{ limb v[{limbs}]; }} {prefix}_{name};" for name, limbs in sorted(fields.items())),
    ]


@cache
def _forms(bits: int) -> dict[str, re.Pattern[str]]:
    """The statements. A group that takes no part in a match gives an empty operand."""
    x, v, n = f"({_LOCAL})", f"({_VALUE})", f"({_COUNT})"
    # A constant is as narrow as an `unsigned`, so only a variable makes a negation or a shift as wide as a limb.
    limb = f"({_LOCAL}|carry)" if bits > 16 else v
    cell = rf"([A-Za-z_]\w*)\[(?:({_NAME}_i) \+ )?{n}\]"
    low, high = rf"(?: {x} = \(limb\)w;)?", rf" = \(limb\)\(w >> {bits}\)"
    patterns = {
        "multiply": rf"w = \(wide\){v} \* {v}(?: \+ {v})?(?: \+ {v})?;{low}(?: {x}{high};)?",
        "add": rf"w = \(wide\){v} \+ {v}(?: \+ (carry))?;{low}(?: (carry){high};)?",
        "subtract": rf"w = \(wide\){v} - {v}(?: - (carry))?;{low}(?: (carry){high} & 1u;)?",
        "load": rf"{x} = {cell};",
        "store": rf"{cell} = {v};",
        "copy": rf"{x} = {v};",
        "logic": rf"{x} = \(limb\)\({v} ([&|^]) {v}\);",
        "shift": rf"{x} = \(limb\)\(\({limb} \+ 0u\) (<<|>>) {n}\);",
        "negate": rf"hidden = \(limb\)\(0u - {limb}\); {x} = hidden;",
        "hide": rf"hidden = {v}; {x} = hidden;",
        "argument": rf"{x} = \(limb\)({_NAME});",
        "step": rf"({_NAME}_i) ([+-])= ({_COUNT}|{_LOCAL});",
        "return": rf"return {v};",
        "pointer": rf"(?:const |volatile )?limb \*({_NAME}_p) = \((?:const |volatile )?limb \*\)({_NAME});",
        "index": rf"(?:register )?size_t ({_NAME}_i) = 0;",
        "array": rf"(?:volatile )?limb (scratch)\[{n}\];",
        "locals": rf"(?:(?:register )?limb (?:{_LOCAL}|carry)(?:, {_LOCAL})*|wide w|volatile limb hidden"
        rf"|\(void\){_NAME});",
    }
    return {name: re.compile(pattern) for name, pattern in patterns.items()}


def read_c(text: str, prefix: str, bits: int, fields: Mapping[str, int]) -> Listing:
    lines = ((line.number, line.code, line.hint) for line in lex(text))
    _expect(lines, prelude(prefix, bits, fields))
    listing, symbol = Listing(), rf"{re.escape(prefix)}_\w+"
    types = "|".join(("void", *(f"{prefix}_{name}" for name in fields)))
    parameter = rf"(?:(?:const )?(?:{types}) \*|{prefix}_limb |unsigned ){_NAME}"
    header = rf"(?:void|{prefix}_limb) ({symbol})\((void|{parameter}(?:, {parameter})*)\)"
    for number, code, _ in lines:
        if code == CLEARS_REGISTERS[0]:
            _expect(lines, CLEARS_REGISTERS[1:])
            continue
        table = re.fullmatch(rf"static const limb ({symbol})\[({_COUNT}) \* ({_COUNT})\] = {{", code)
        match = table or re.fullmatch(f"{_MARKS} {header} {{", code)
        if not match:
            if re.fullmatch(f"{header};", code):  # the compiler checks it against the definition
                continue
            raise Refusal(f"expected a table, a prototype or a function, but found: {code or 'a hint'}", line=number)
        name = match[1]
        if name in listing.functions or name in listing.tables:
            raise Refusal(f"{name} is defined twice", line=number)
        if table:
            listing.tables[name] = _table(lines, bits, int(table[2]) * int(table[3]), number)
            listing.entries[name] = int(table[2])
        else:
            function = listing.functions[name] = Function(name, number)
            try:
                function.statements.append(Statement(number, "parameters", _parameters(match[2])))
                kernel = KernelId.of_symbol(name, prefix)
                wipes = kernel is not None and kernel.operation.startswith(("wipe", "burn"))
                _body(lines, function, bits, symbol, wipes)
                # C does not pass on a callee's result, and a callee's stores need not be volatile.
                if function.statements[-2].mnemonic == "call" and (wipes or f"void {name}(" not in code):
                    raise Refusal("a kernel that returns a value, or wipes, may not end in a call")
            except Refusal as refusal:
                raise refusal.at(function=name, line=number) from None
    return listing


def _expect(lines: Lines, expected: Sequence[str]) -> None:
    for wanted in expected:
        number, code, _ = next(lines, (0, "", ""))
        if code != wanted:
            raise Refusal(f"expected the prelude's line: {wanted}", line=number)


def check_heads(text: str, listing: Listing, prototypes: Mapping[str, str]) -> None:
    """Each kernel must be defined with its prototype."""
    lines = text.split("\n")
    for name, prototype in prototypes.items():
        number = listing.functions[name].line
        if not re.fullmatch(rf"{_MARKS} {re.escape(prototype)} {{", lines[number - 1]):
            raise Refusal(f"its contract gives the prototype: {prototype}", line=number, function=name)


def _table(lines: Lines, bits: int, size: int, start: int) -> list[int]:
    limbs: list[int] = []
    for number, code, _ in lines:
        if code == "};":
            break
        if not re.fullmatch(rf"(0x[0-9a-f]{{1,{bits // 4}}},( |$))+", code):
            raise Refusal(f"a table holds only hex limbs, not: {code}", line=number)
        limbs += [int(word, 16) for word in code[:-1].split(", ")]
    if len(limbs) != size:
        raise Refusal(f"this table has {len(limbs)} limbs, and is declared with {size}", line=start)
    return limbs


def _parameters(listed: str) -> tuple[str, ...]:
    """Their names. Their types are checked against the kernel's contract."""
    names = tuple(re.findall(r"(\w+)(?:,|$)", listed)) if listed != "void" else ()
    if any(re.fullmatch(rf"{_LOCAL}|carry|w|hidden|limb|wide|scratch|\w*_\w*", name) for name in names):
        raise Refusal("a parameter has a name that is kept for locals")
    return names


def _body(lines: Lines, function: Function, bits: int, symbol: str, wipes: bool) -> None:
    """Declarations come before any loop, so that a name means one variable throughout."""
    statements = function.statements
    loops: list[str] = []
    for number, code, hint in lines:
        if code == "}" and not loops:
            statements.append(Statement(number, "return", ("",)))
            return
        if statements[-1].mnemonic in ("call", "return"):
            raise Refusal(f"a {statements[-1].mnemonic} must end its function", line=number)
        if wipes and code == "ZERO_REGISTERS()" and not hint:
            continue
        if not code:
            statements.append(Statement(number, "", (), hint))
        elif code == "do {":
            loops.append(str(number))
            function.labels[loops[-1]] = [len(statements)]
        elif loops and (end := re.fullmatch(rf"}} while \(--({_LOCAL})\);", code)):
            statements.append(Statement(number, "repeat", (end[1], f"{loops.pop()}b")))
        elif not loops and (call := re.fullmatch(rf"({symbol})\(({_NAME}(?:, {_NAME})*)\);", code)):
            statements.append(Statement(number, "call", (call[1], *call[2].split(", "))))
        else:
            statements.append(_statement(number, code, hint, bits))
            form = statements[-1].mnemonic
            if form in ("pointer", "index", "array", "locals") and function.labels:
                raise Refusal("a declaration must come before the first loop", line=number)
            if form in ("pointer", "array") and wipes and not code.startswith("volatile "):
                raise Refusal("a compiler may drop stores that wipe, unless they are volatile", line=number)
    raise Refusal("the function has no end")


def _statement(number: int, code: str, hint: str, bits: int) -> Statement:
    for form, pattern in _forms(bits).items():
        if match := pattern.fullmatch(code):
            return Statement(number, form, match.groups(""), hint)
    raise Refusal(f"unknown statement: {code}", line=number)
