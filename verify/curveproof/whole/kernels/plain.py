"""What the kernels on plain numbers, bits and tables give."""

from functools import partial
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.kernels.calls import Cells, KernelCall, Meaning
from curveproof.whole.language.integers import BITWISE, Bits, as_bits, bits_of, from_bits, known
from curveproof.whole.language.limbs import limbs_of_bits, limbs_of_number
from curveproof.whole.language.run import Run, StoredNumber
from curveproof.whole.numbers.forms import Bit, Form, number_of

_MOST_TESTED_BITS = 8


def meaning(call: KernelCall) -> Meaning | None:
    kernel = call.kernel
    meanings: dict[str, Meaning] = {
        "1 if a < b, else 0": lambda run, a, b: [
            from_bits([run.case.is_negative(run.number_in(a) - run.number_in(b))])
        ],
        "r = a + b, returning the carry": partial(_sum, 1),
        "r = a - b, returning the borrow": partial(_sum, -1),
        "r = a*b": lambda run, a, b: [_stored(run, run.number_in(a) * run.number_in(b), len(a) + len(b))],
        "t = a*b + the two halves of t": _multiply_add,
        "2*bits, plus 1 if word and mask share a bit": _push_bit,
        "the table index of a signed odd digit": lambda run, digit: _fold_digit(run, digit, kernel.sizes[0]),
        "a = 0": lambda run: [[0] * kernel.sizes[0]],
        f"r = {kernel.table}[index], for a public index": partial(_get, kernel.table),
    }
    return meanings.get(call.contract.statement)


def _sum(sign: int, run: Run, a: Cells, b: Cells) -> list[Any]:
    """Of numbers made of bits, the result's bits are new unknowns, tied to theirs by an equation."""
    case, width = run.case, run.bundle.limb_bits
    result, capacity = run.number_in(a) + run.number_in(b) * sign, 1 << width * len(a)
    carry = case.decide(case.is_negative(result)) if sign < 0 else 1 - case.decide(case.is_negative(result - capacity))
    result = case.now(result - carry * sign * capacity)
    if result.wide:
        return [StoredNumber(result, len(a)).cells(), carry]
    if result.terms:
        low, high = case.bounds(result)
        lowest = BITWISE["^"](*(bits_of(as_bits(case, run.as_integer(each[0])), 1)[0] for each in (a, b)))
        bits = (lowest, *case.unknowns.bits(("sum", result), max(min(high, capacity - 1).bit_length() - 1, 0)))
        case.assume(number_of(bits), low, high)
        case.equations.append(number_of(bits) - result)
    else:
        bits = bits_of(result.constant % capacity)
    return [limbs_of_bits(bits, width, len(a)), carry]


def _multiply_add(run: Run, t: Cells, a: Cells, b: Cells) -> list[Cells]:
    halves = run.number_in(t[: len(a)]) + run.number_in(t[len(a) :])
    return [_stored(run, run.number_in(a) * run.number_in(b) + halves, len(t))]


def _stored(run: Run, number: Form, limbs: int) -> Cells:
    """The contract says that it fits."""
    if number.terms:
        return list(StoredNumber(number, limbs).cells())
    width = run.bundle.limb_bits
    return limbs_of_number(number.constant, width, limbs)


def _push_bit(run: Run, *words: Any) -> list[Bits]:
    bits, word, mask = (bits_of(as_bits(run.case, each)) for each in words)
    shared = [BITWISE["&"](a, b) for a, b in zip(word, mask) if b != 0]
    if sum(isinstance(bit, Form) for bit in shared) > _MOST_TESTED_BITS:
        raise Unproved("push_bit tests too many unknown bits at once")
    pushed: Bit = 0
    for bit in shared:
        pushed = BITWISE["|"](pushed, run.case.bit_now(bit))
    return [from_bits((pushed, *bits)[: run.bundle.limb_bits])]


def _fold_digit(run: Run, digit: Any, size: int) -> list[Bits]:
    size = min(size, run.bundle.limb_bits)
    *low, top = bits_of(as_bits(run.case, digit), size)[:size]
    return [from_bits(1 - BITWISE["^"](bit, top) for bit in low)]


def _get(table: str, run: Run, index: Any) -> list[Cells]:
    kernels, width = run.context.kernels, run.bundle.limb_bits
    entry = kernels.tables[table][known(run.case, index)]
    return [limbs_of_number(entry, width, kernels.table_limbs[table])]
