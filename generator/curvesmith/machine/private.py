"""Kernels under the private conventions of a formula, made from the same variants as the platform's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.ir import Op, Unschedulable, Value
from curvesmith.machine.variant import KernelVariant
from curvespec.kernels import Convention

if TYPE_CHECKING:
    from curvesmith.machine.backend import Routine

Place = int | tuple[str, int]  # a temporary's number, or a parameter and which of the elements that it points to


@dataclass(frozen=True)
class Call:
    """One step of a sequence. With no `symbol` it copies, and with an `index` it fetches that constant.

    With operands in registers, a first operand of None is the last step's result, and a `target` of None stays there.
    A parameter that is no pointer is passed on as the place (name, 0). The call is made so many `times`, or gives
    way to a copy of the lines `inline`.
    """

    symbol: str
    target: Place | None
    operands: Sequence[Place | None] = ()
    index: int | None = None
    times: int = 1
    inline: Routine | None = None


def privately(variant: KernelVariant, convention: Convention) -> KernelVariant:
    """The same variant under a private convention.

    It opens with `enter`, whose results are the limbs that arrive in registers, and closes with `result`, whose sources
    are the limbs that are returned in them.
    """
    where = "a and r are held in registers, and no" if convention is Convention.IN_REGISTERS else "No"
    return replace(
        variant,
        contract=f"{variant.contract} Private: {where} register is saved.",
        write=partial(_write, variant, convention),
        key=f"{variant.key} {convention.value}",
        like=variant.key,
        declared=False,
    )


def without_saves(kernel: KernelBuilder) -> None:
    """For a back end that passes no element in registers: a private kernel differs only in saving none."""
    if kernel.ops and kernel.ops[-1].name == "result":
        kernel.ops, kernel.saves = kernel.ops[1:-1], False


def _write(variant: KernelVariant, convention: Convention, b: KernelBuilder) -> None:
    variant.write(b)
    cells: dict[str, dict[int, Value]] = {"a": {}, "r": {}}
    in_registers = [b.pointer(name) for name in cells] if convention is Convention.IN_REGISTERS else []
    same: dict[Value, Value] = {}
    ops = []
    for op in b.ops:
        if in_registers and op.name in ("loop", "advance", "seek"):
            raise Unschedulable("a loop cannot walk over limbs that are in registers")
        op = op._replace(src=tuple(same.get(value, value) for value in op.src))
        if op.name == "bind" and op.arg.pointer in in_registers:
            for offset, limb in enumerate(op.dst, op.arg.offset):
                same[limb] = cells[op.arg.pointer.name].setdefault(offset, limb)
        elif op.name == "store" and op.arg.pointer in in_registers:
            cells["r"][op.arg.offset] = op.src[0]
        else:
            ops.append(op)
    first, result = (tuple(limbs[i] for i in range(len(limbs))) for limbs in cells.values())
    b.ops = [Op("enter", first), *ops, Op("result", (), result)]
