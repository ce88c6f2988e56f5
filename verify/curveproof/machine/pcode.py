"""Machine instructions as the audit sees them: short straight lists of operations, after Ghidra's p-code.

An operation reads and writes nodes. A node is a constant, some bytes of the register file, or a temporary. The register
file is little-endian, and each flag is a byte of its own that holds 0 or 1. A temporary lives for one instruction, is
written before it is read, and always has the same size.

A place says where execution is. It is the instruction's address, with any state of the decoder in bits that addresses
do not use. `Core.address_of` takes those off.

    COPY, INT_*, BOOL_*, SUBPIECE, POPCOUNT, LZCOUNT     as `ARITHMETIC` computes them
    SELECT       out = b if a else c, in a time that depends on none of them
    PUBLIC       out = a value that is unknown, but depends on no secret
    LOAD         out = data memory at a
    LOAD_CODE    out = program memory at a, on a core that keeps the two apart
    STORE        data memory at a = b
    TIMED        the instruction's time depends on each input
    CBRANCH      if b, leave the instruction for the place a, a constant. At most one, and only temporaries are written
                 before it
    BRANCH, CALL, RETURN     go to the place a, which need not be a constant. Always last. The three differ only as
                 hints: the operations before them have already moved the return address
"""

from collections.abc import Callable
from typing import NamedTuple

CONSTANT, REGISTER, TEMPORARY = "const", "register", "unique"


class Node(NamedTuple):
    """`offset` is a constant's value, a register's first byte, or a temporary's name. `size` is in bytes."""

    space: str
    offset: int
    size: int


class Op(NamedTuple):
    name: str
    output: Node | None
    inputs: tuple[Node, ...]


class Instruction(NamedTuple):
    """`next` is the place that follows, unless an operation goes elsewhere."""

    next: int
    text: str
    ops: tuple[Op, ...]


def constant(value: int, size: int) -> Node:
    return Node(CONSTANT, value % 256**size, size)


def _signed(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)


def _quotient(a: int, b: int) -> int:
    """Rounded towards zero. Cores differ on a zero divisor, so that raises ZeroDivisionError."""
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


# Each takes the first input's width in bits, and the inputs. The result is then cut to the output's size.
ARITHMETIC: dict[str, Callable[..., int]] = {
    "COPY": lambda bits, a: a,
    "SELECT": lambda bits, a, b, c: b if a else c,
    "SUBPIECE": lambda bits, a, b: a >> 8 * b,
    "POPCOUNT": lambda bits, a: a.bit_count(),
    "LZCOUNT": lambda bits, a: bits - a.bit_length(),
    "INT_ZEXT": lambda bits, a: a,
    "INT_SEXT": lambda bits, a: _signed(a, bits),
    "INT_NEGATE": lambda bits, a: ~a,
    "INT_2COMP": lambda bits, a: -a,
    "INT_ADD": lambda bits, a, b: a + b,
    "INT_SUB": lambda bits, a, b: a - b,
    "INT_MULT": lambda bits, a, b: a * b,
    "INT_DIV": lambda bits, a, b: a // b,
    "INT_REM": lambda bits, a, b: a % b,
    "INT_SDIV": lambda bits, a, b: _quotient(_signed(a, bits), _signed(b, bits)),
    "INT_SREM": lambda bits, a, b: a - b * _quotient(_signed(a, bits), _signed(b, bits)),
    "INT_AND": lambda bits, a, b: a & b,
    "INT_OR": lambda bits, a, b: a | b,
    "INT_XOR": lambda bits, a, b: a ^ b,
    "INT_LEFT": lambda bits, a, b: a << min(b, bits),
    "INT_RIGHT": lambda bits, a, b: a >> b,
    "INT_SRIGHT": lambda bits, a, b: _signed(a, bits) >> b,
    "INT_EQUAL": lambda bits, a, b: a == b,
    "INT_NOTEQUAL": lambda bits, a, b: a != b,
    "INT_LESS": lambda bits, a, b: a < b,
    "INT_LESSEQUAL": lambda bits, a, b: a <= b,
    "INT_SLESS": lambda bits, a, b: _signed(a, bits) < _signed(b, bits),
    "INT_SLESSEQUAL": lambda bits, a, b: _signed(a, bits) <= _signed(b, bits),
    "INT_CARRY": lambda bits, a, b: a + b >> bits,
    "INT_SCARRY": lambda bits, a, b: ((a + b ^ a) & (a + b ^ b)) >> bits - 1 & 1,
    "INT_SBORROW": lambda bits, a, b: ((a ^ b) & (a - b ^ a)) >> bits - 1 & 1,
    "BOOL_NEGATE": lambda bits, a: a ^ 1,
    "BOOL_AND": lambda bits, a, b: a & b,
    "BOOL_OR": lambda bits, a, b: a | b,
    "BOOL_XOR": lambda bits, a, b: a ^ b,
}
DIVISIONS = ("INT_DIV", "INT_REM", "INT_SDIV", "INT_SREM")
JUMPS = ("BRANCH", "CALL", "RETURN")


def evaluate(op: Op, *values: int) -> int:
    """The output of an operation in `ARITHMETIC`, given its inputs."""
    assert op.output is not None
    return int(ARITHMETIC[op.name](8 * op.inputs[0].size, *values)) & (1 << 8 * op.output.size) - 1
