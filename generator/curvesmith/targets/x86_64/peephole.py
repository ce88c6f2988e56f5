"""Keeps a carry in the flag where a kernel's operations would copy it to a register for nothing."""

from collections import defaultdict
from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.instruction import Effects
from curvesmith.machine.ir import Op, Value
from curvesmith.machine.liveness import carry_live
from curvesmith.targets.x86_64.select import READS_CARRY

_ARITHMETIC = ("add", "adc", "adcx", "sub", "sbc", "neg", "imul", "times", "seek")
_BITWISE = ("and", "or", "xor", "clear", "test", "shl", "shr", "sar", "shrd")
_OPERATIONS = Effects(reads_carry=READS_CARRY, writes_carry=(*_ARITHMETIC, *_BITWISE, "loop", "end"))


def drop_carry_copies(kernel: KernelBuilder) -> None:
    """Drop masks that only CMOV needed, and make the mask of a carry straight from the flag."""
    users: dict[Value, list[Op]] = defaultdict(list)
    for op in kernel.ops:
        for value in op.src:
            users[value].append(op)
    ops: list[Op] = []
    dropped: set[Value] = set()
    for op, needed in zip(kernel.ops, carry_live(kernel.ops, _OPERATIONS)[1:]):
        readers = users[op.dst[0]] if op.dst else []
        is_carry = op.name == "adc" and op.src == (kernel.zero, kernel.zero) and not needed
        if (is_carry and [reader.name for reader in readers] in ([], ["neg"])) or (op.name == "mask" and not readers):
            ops += _without_register(kernel, op, readers)
            dropped.add(op.dst[0])
        else:
            ops.append(op)
    kernel.ops = [op for op in ops if dropped.isdisjoint(op.src)]


def _without_register(kernel: KernelBuilder, op: Op, negations: Sequence[Op]) -> list[Op]:
    """What is left of an operation that copies CF."""
    tag = kernel.names.tags.get(op.dst[0])
    if op.name == "mask":
        return [op] if tag else []
    hints = [Op("hint", arg=f"hold {tag} CF")] if tag else []
    return hints + [Op("mask", negation.dst) for negation in negations]
