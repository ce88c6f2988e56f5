"""Instruction selection with UMAAL, which computes x*y + z + u in two limbs, so products need no carry flag."""

from collections.abc import Callable, Sequence

from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.ir import Value
from curvesmith.targets.armv7em.estimate import estimate
from curvesmith.targets.thumb.select import BURST, Thumb2Builder


class ArmBuilder(Thumb2Builder):
    """SEL chooses by the GE flags, which stay as they are until another mask is used."""

    costs = KernelCosts(
        blocks=(4, 3, 5, 2),
        loop_blocks=(4, 3, 2, 1),
        reduction_loop_blocks=(2, 1, 4),
        bands=(4, 3),
        short_group=17,
        unroll=16,
        select_widths=(2, 3),
        scan_by_sign_up_to=128,
        pick_together=7,
        fused_multiply_add=True,
    )
    exact_rows = True
    _chooser: Value | None = None
    _burst = BURST

    def estimate_cycles(self) -> float:
        return estimate(self.ops)

    def loop(self, count: int, first: Sequence[Value], body: Callable[[list[Value]], Sequence[Value]]) -> list[Value]:
        self._chooser, self._burst = None, BURST if count > 1 else BURST + 1  # a single pass needs no counter
        return super().loop(count, first, body)

    def choose_limb(self, mask: Value, x: Value, y: Value) -> Value:
        if mask is not self._chooser:
            self._chooser = mask
            self.op("uadd8", mask, mask)
        return self.op("sel", y, x)

    def swap_limbs(self, mask: Value, x: Value, y: Value) -> tuple[Value, Value]:
        return self.choose_limb(mask, x, y), self.choose_limb(mask, y, x)

    def gather_limb(self, mask: Value, found: Value, x: Value) -> Value:
        return self.choose_limb(mask, found, x)

    def keep_if_negative(self, small: Value, old: Sequence[Value], new: Sequence[Value]) -> list[Value]:
        self._chooser, out = None, []
        self.op("uadd8", small, small)
        for i in range(0, len(old), self._burst):
            self.fetch(burst := new[i : i + self._burst])
            out += [self.op("sel", x, y) for x, y in zip(old[i:], burst)]
        return out

    def multiply_add(self, x: Value, y: Value, z: Value, u: Value) -> Sequence[Value]:
        if z is self.zero and u is self.zero:
            return self.multiply(x, y)
        if self.zero in (x, y):
            x, y, z = z, self.constant(1), self.zero
            if self.zero in (x, u):
                return u if x is self.zero else x, self.zero
        self.count_product(x, y)
        return self.emit("umaal", x, y, z, u, results=2)

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        out = []
        for limb, above in zip(a, self.pad(z, len(a))):
            low, x = self.multiply_add(limb, y, above, x)
            out.append(low)
        return [*out, x]

    def double_and_add_squares(
        self, cross: Sequence[Value], a: Sequence[Value], state: Sequence[Value], last: bool, label: str
    ) -> tuple[list[Value], list[Value]]:
        (carry,), two, out = state or [self.zero], self.constant(2), []
        for x, even, odd in zip(a, cross[::2], cross[1::2]):
            low, high = self.multiply(x, x)
            low, carry = self.multiply_add(even, two, low, carry)
            high, carry = self.multiply_add(odd, two, high, carry)
            out += [low, high]
        return out, [carry]
