"""Instruction selection for Armv6-M. Arithmetic reaches only r0 to r7, and most of it overwrites a source."""

from collections.abc import Sequence

from curvesmith.arithmetic.narrow import NarrowBuilder
from curvesmith.machine.allocator import NEVER, Allocator
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import ALWAYS_KEEP, Flag
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.form import Form
from curvesmith.machine.instruction import Address, Instruction, Slot
from curvesmith.machine.ir import Cell, Op, Pointer, Unschedulable, Value
from curvesmith.targets.armv6m.code import is_short, signed
from curvesmith.targets.thumb.select import ThumbBuilder

_REACH = 32  # limbs from a pointer that an offset can span
_LONGEST_STEP = 127  # limbs by which two additions can move a pointer
_COMMUTING = Form(ties={0: 0}, swaps=[(0, 1)])
_FORMS = {
    **dict.fromkeys(("adc", "and", "or", "xor", "mullo"), _COMMUTING),
    "sbc": Form(ties={0: 0}),
    "return": Form(inputs={0: 0}),
}


class Armv6mBuilder(NarrowBuilder, ThumbBuilder):
    """Adds `not`. Every shift destroys the carry; logic and MULS keep it."""

    flags = (Flag(ALWAYS_KEEP | {"and", "or", "xor", "not", "mullo", "uxth"}),)
    costs = KernelCosts(
        blocks=(2, 3, 4, 1),
        square_blocks=(2, 3, 4),
        loop_blocks=(2, 1),
        loop_rows=(2, 1, 4),
        reduction_loop_blocks=(2, 1),
        karatsuba_from=4,
        longest_loop=2040,
        long_products=True,
        row_height=2,
        square_tile=3,
        single_pass_from=4,
        group=4,
        short_group=4,
        scan_width=4,
        scan_together=2,
        pick_together=8,
        quick_low_product=True,
    )
    keeps_halves = False

    def advance(self, pointer: Pointer, limbs: int) -> None:
        if abs(limbs) > _LONGEST_STEP:
            self.ops.append(Op("seek", (), (self.constant(4 * limbs),), pointer))
        else:
            super().advance(pointer, limbs)


class Armv6mAllocator(Allocator):
    """It gives out the low registers. The high ones later take the place of the busiest slots on the stack."""

    def __init__(
        self, kernel: KernelBuilder, registers: Sequence[int], early: frozenset[tuple[Value, int]], thrift: float
    ) -> None:
        """`thrift` is how strongly eviction prefers values that need no store."""
        super().__init__(kernel, registers, {value: i for i, value in enumerate(kernel.arguments)}, early)
        self._thrift = thrift
        self._offsets: list[Value] = []  # in registers for the present operation alone
        self._closing = False

    def form(self, op: Op) -> Form:
        if op.name in ("add", "sub") and self.direct(op, 1, op.src[1]) and abs(signed(op.src[1].const or 0)) > 7:
            return Form(ties={0: 0})
        return _FORMS.get(op.name, Form())

    def direct(self, op: Op, index: int, value: Value) -> bool:
        if value.const is None or op.name not in ("add", "sub"):
            return False
        if index == 0:
            return op.name == "sub" and value.const == 0 and op.src[1].const is None
        return abs(signed(value.const)) < 256

    def distance(self, value: Value) -> float:
        soonest = self.next_use(value)
        if value.const is not None and is_short(value.const):
            op = self.ops[min(soonest, len(self.ops) - 1)]
            is_direct = all(self.direct(op, i, value) for i, source in enumerate(op.src) if source is value)
            return NEVER if is_direct else 4 * (soonest - self.now + 1)
        return (soonest - self.now + 1) * (self._thrift if value in self.home else 1)

    def urgency(self, first: Value) -> int:
        """A load needs a second register, for its pointer."""
        return first.const is not None

    def evict(self, value: Value) -> None:
        """A long constant is quicker to fetch from a slot than from the code."""
        if value.const is not None and not is_short(value.const) and value not in self.home and self.alive(value):
            self.home[value] = Slot(value)
            self.out.append(Instruction("store", (Slot(value),), (self.where[value],)))
        super().evict(value)

    def _remade(self, value: Value) -> bool:
        return super()._remade(value) and not (value.const is not None and value in self.home)

    def prepare(self) -> None:
        while self._offsets:
            if (offset := self._offsets.pop()) in self.where:
                self.drop(offset)

    def address(self, place: Cell | Slot) -> Slot | Address:
        """A far cell needs its offset in a register too."""
        address = super().address(place)
        if isinstance(address, Slot) or 0 <= address.cell.offset < _REACH:
            return address
        if self._closing:
            raise Unschedulable("a loop needs a far limb when it has no register for the offset")
        self.prepare()
        self._offsets.append(offset := Value(4 * address.cell.offset))
        self.locked.add(offset)
        return address._replace(offset_in=self.need(offset))

    def _end(self, op: Op) -> None:
        self._closing = True
        super()._end(op)
        self._closing = False
