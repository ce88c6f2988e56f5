"""What the audit knows of a byte, and how that passes through an operation.

A cell stands for one byte of a register or of memory. A cell from 0 to 255 is that number. A negative cell is unknown,
and the bits of its complement are its marks: the secrets that it may depend on, and the tags that say where it came
from. So `a & b` of two unknown cells has the marks of both.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from curveproof.machine.pcode import ARITHMETIC

Cells = Sequence[int]  # a value, least significant byte first

PUBLIC = ~1  # its one mark says that it is no exact copy of a tagged cell
ANY_SECRET = ~3  # may depend on whichever secrets the call has, if it has any
RANDOM = ~5  # from the caller's random source
_FIRST_PARAMETER, _FIRST_TAG = 3, 16
_SECRETS = (1 << _FIRST_TAG) - 2

_LOGIC = {"INT_AND": (0, 255), "INT_OR": (255, 0), "INT_XOR": (None, 0)}  # the byte that decides, and the neutral one
_CARRY_UPWARDS = ("INT_ADD", "INT_SUB", "INT_MULT", "INT_2COMP")
_SHIFTS = ("INT_LEFT", "INT_RIGHT", "INT_SRIGHT")


def parameter_secret(index: int) -> int:
    """A byte of the secret parameter at this position."""
    assert _FIRST_PARAMETER + index < _FIRST_TAG
    return PUBLIC & ~(1 << _FIRST_PARAMETER + index)


def secrets_of(cell: int) -> int:
    """The marks of secrets, as a mask."""
    return ~cell & _SECRETS if cell < 0 else 0


def tagged(tag: int) -> int:
    return ~(1 << _FIRST_TAG + tag)


def tags_of(cell: int) -> Iterator[int]:
    mask = ~cell >> _FIRST_TAG if cell < 0 else 0
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def has_tags(cell: int) -> bool:
    return cell < -1 << _FIRST_TAG


def untagged(cell: int) -> int:
    return PUBLIC & ~secrets_of(cell)


def union(cells: Iterable[int]) -> int:
    """An unknown byte that may depend on all of these."""
    marks = PUBLIC
    for cell in cells:
        if cell < 0:
            marks &= cell
    return marks


def known(cells: Cells) -> int | None:
    return int.from_bytes(cells, "little") if min(cells) >= 0 else None


def cells_of(value: int, size: int) -> bytes:
    return (value & (1 << 8 * size) - 1).to_bytes(size, "little")


def approximate(name: str, size: int, values: Sequence[Cells]) -> Cells:
    """The result of an operation of `ARITHMETIC` on values that are not all known.

    Compilers leave stale bytes in the upper part of a register, so a byte of the result has only the marks of the bytes
    that can reach it.
    """
    first, last = values[0], values[-1]
    if name in _LOGIC:
        return [_logic(name, a, b) for a, b in zip(first, last)]
    if name in ("BOOL_AND", "BOOL_OR") and (deciding := int(name == "BOOL_OR")) in (first[0], last[0]):
        return (deciding,)
    if name == "SELECT":  # two unknown cells that are equal have the same marks, and need not have the same value
        return [a if a == b >= 0 else union((a, b, *first)) for a, b in zip(values[1], last)]
    if size > 1:
        if name in _CARRY_UPWARDS:
            return _carried(name, values)
        if name == "INT_SEXT":
            return [*first, *[_sign(first[-1])] * (size - len(first))]
        if name in _SHIFTS and (count := known(last)) is not None:
            return _shifted(name, first, count)
    return [union(cell for value in values for cell in value)] * size


def _logic(name: str, a: int, b: int) -> int:
    if a < 0 and b < 0:
        return a & b & PUBLIC
    if a >= 0 and b >= 0:
        return ARITHMETIC[name](8, a, b)
    (deciding, neutral), number, unknown = _LOGIC[name], max(a, b), min(a, b)
    return number if number == deciding else unknown if number == neutral else unknown & PUBLIC


def _carried(name: str, values: Sequence[Cells]) -> Cells:
    columns = list(zip(*values))
    exact = next(at for at, column in enumerate(columns) if min(column) < 0)
    low = ARITHMETIC[name](8 * exact, *(int.from_bytes(value[:exact], "little") for value in values)) if exact else 0
    return [*cells_of(low, exact), *accumulate(map(union, columns[exact:]), int.__and__)]


def _sign(top: int) -> int:
    return top & PUBLIC if top < 0 else 255 * (top >> 7)


def _shifted(name: str, cells: Cells, count: int) -> Cells:
    """Each byte of the result comes from two neighbours in the value, padded at both ends."""
    size = len(cells)
    padded = [*[0] * size, *cells, *[_sign(cells[-1]) if name == "INT_SRIGHT" else 0] * (size + 1)]
    start, bits = divmod(8 * size + min(count, 8 * size) * (-1 if name == "INT_LEFT" else 1), 8)
    if not bits:
        return padded[start : start + size]
    pairs = zip(padded[start : start + size], padded[start + 1 :])
    return [(low | high << 8) >> bits & 255 if low >= 0 <= high else union((low, high)) for low, high in pairs]
