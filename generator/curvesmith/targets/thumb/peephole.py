"""Local rewrites of a kernel's operations into those that only Thumb-2 has, before registers are given out."""

from collections.abc import Container, Iterator, Mapping, Sequence

from curvesmith.machine.absorbing import WALLS, Merged, absorb
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.instruction import Effects
from curvesmith.machine.ir import Op, Value
from curvesmith.machine.liveness import carry_live

COMMUTING = ("add", "plus", "adc", "and", "or", "xor")
SUBTRACTING = ("sub", "minus", "sbc")
SHIFTS = {"shl": "lsl", "shr": "lsr", "sar": "asr"}
_FLAGLESS = {"add": "plus", "sub": "minus"}
_OPERATIONS = Effects(reads_carry=("adc", "sbc", "mask"), writes_carry=("add", "sub"))
_RECENT = 3  # operations
_MOVABLE = ("plus", "minus", "and", "or", "xor", *SHIFTS)


def simplify(kernel: KernelBuilder) -> None:
    named = kernel.names.tags
    kernel.ops = _sink(_fuse(_free_the_flag(_without_zeros(kernel)), named), named)


def _without_zeros(kernel: KernelBuilder) -> list[Op]:
    """0 + 0 + carry needs a register for the zero. Where a product has just used -1, it is -1 + 1 + carry instead."""
    ops, minus_one = list(kernel.ops), kernel.constant(-1)
    for i, (op, carry_needed) in enumerate(zip(ops, carry_live(ops, _OPERATIONS)[1:])):
        recent = (other.src for other in ops[max(0, i - _RECENT) : i] if other.name == "umaal")
        is_carry_bit = op.name == "adc" and op.src == (kernel.zero, kernel.zero) and not carry_needed
        if is_carry_bit and any(minus_one in src for src in recent):
            ops[i] = op._replace(src=(minus_one, kernel.constant(1)))
    return ops


def _free_the_flag(ops: Sequence[Op]) -> list[Op]:
    """An addition or subtraction whose carry nothing takes becomes one that may stand inside another chain."""
    return [
        op._replace(name=_FLAGLESS[op.name]) if op.name in _FLAGLESS and not needed else op
        for op, needed in zip(ops, carry_live(ops, _OPERATIONS)[1:])
    ]


def _absorbing(op: Op, x: Value, inner: Op) -> Op | None:
    """`op` of x and the result of `inner`, as one instruction."""
    if (op.name, x.const, inner.name, inner.arg) == ("minus", 0, "and", None) and inner.src[1].const == 1:
        return Op("odd", op.dst, inner.src[:1])
    if x.const is not None:
        return None
    if inner.name == "mullo" and op.name in _FLAGLESS.values():
        return Op("mla" if op.name == "plus" else "mls", op.dst, (*inner.src, x))
    return op._replace(src=(x, *inner.src), arg=f"{SHIFTS[inner.name]} #{inner.arg}") if inner.name in SHIFTS else None


def _orders(op: Op) -> Iterator[tuple[Value, ...]]:
    if op.name in (*COMMUTING, *SUBTRACTING) and op.arg is None:
        yield op.src
        if op.name in COMMUTING:
            yield op.src[::-1]


def _fuse(ops: Sequence[Op], named: Container[Value]) -> list[Op]:
    """A shift, low product or lowest bit that is used once goes into the operation that uses it."""

    def merge(index: int, makers: Mapping[Value, Op]) -> Merged:
        for x, y in _orders(ops[index]):
            if y in makers and (fused := _absorbing(ops[index], x, makers[y])):
                return fused, [y]
        return ops[index], []

    return absorb(ops, named, merge)


def _sink(ops: Sequence[Op], named: Container[Value]) -> list[Op]:
    """An operation waits for its first use, as far as that keeps at most one of its sources alive for longer."""
    out = list(ops)
    for i in reversed(range(len(out))):
        op = out[i]
        if op.name in _MOVABLE and op.dst[0] not in named:
            stop = next((j for j in range(i + 1, len(out)) if op.dst[0] in out[j].src or out[j].name in WALLS), i + 1)
            ends = [max(j for j in range(i, len(out)) if x in out[j].src) for x in set(op.src) if x.const is None]
            out.insert(min([stop - 1, *sorted(ends)[1:]]), out.pop(i))
    return out
