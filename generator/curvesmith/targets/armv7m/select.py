"""Instruction selection for the Cortex-M3, whose UMULL ends early on small operands, and so may not see a secret."""

from collections.abc import Sequence
from dataclasses import replace

from curvesmith.arithmetic.narrow import NarrowBuilder
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.ir import Value
from curvesmith.targets.thumb.select import Thumb2Builder

_COSTS = KernelCosts(short_group=9, scan_width=8, quick_low_product=True)


class Armv7mBuilder(NarrowBuilder, Thumb2Builder):
    costs = replace(
        _COSTS,
        blocks=(2, 3, 4, 1),
        square_blocks=(2, 3, 4),
        loop_blocks=(2, 1, 3),
        reduction_loop_blocks=(2, 1),
        karatsuba_from=4,
        long_products=True,
        row_height=2,
        square_tile=3,
    )


class VartimeBuilder(Thumb2Builder):
    """For public operands. UMULL keeps the carry, so a row's products are made as its two chains reach them."""

    costs = replace(_COSTS, blocks=(4, 3, 2), square_blocks=(4, 3, 2))

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        total = self.pad(z, len(a) + 1)
        for first in (len(a) - 1) % 2, len(a) % 2:
            carry, pending = None, [x] if first else []
            for column in range(len(total)):
                if column < len(a) and column % 2 == first:
                    pending = list(self.multiply(a[column], y))
                limb = pending.pop(0) if pending else self.zero
                (total[column],), carry = self.chain_with_carry("add", [total[column]], [limb], carry)
        return total
