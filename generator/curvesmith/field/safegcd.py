"""Inversion by division steps: a short C loop over the kernels of `curvesmith.arithmetic.safegcd`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from curvesmith.arithmetic.divsteps import counter_limbs
from curvesmith.kernels.variants import gcd_table
from curvesmith.maths.bounds import steps_needed
from curvespec.kernels import KernelId

if TYPE_CHECKING:
    from curvesmith.field.prime import PrimeField

_SOURCE = "_gcd.c"
_CALLS_PER_BATCH = {"divsteps": 1, "combine": 4, "shift": 2, "divide": 2}


class Safegcd:
    """The kernels and constants of one field, which serve its two inversions."""

    def __init__(self, field: PrimeField) -> None:
        self.field, bits = field, field.limb_bits
        self.width = field.bundle.options.target.tuning.divstep_limbs
        self.size = max(-(-(field.bits + 2) // bits), self.width + 1)
        self.counter = counter_limbs(bits)
        self.batches = -(-steps_needed(field.modulus) // (bits * self.width - 2))
        start = field.radix**2 * 4**self.batches % field.modulus
        self.table = gcd_table(field.name)
        field.bundle.kernels.table(self.table, self.size).entries[:] = field.modulus, start
        self._kernels = {
            "divsteps": KernelId("divsteps", (self.width,)),
            "combine": KernelId("combine", (self.size, self.width)),
            "shift": KernelId("shift", (self.size, self.width)),
            "divide": KernelId("divide", (self.width,), field.name),
        }

    def kernel(self, operation: str) -> str:
        """Add one of the loop's kernels to the bundle, and return its symbol."""
        return self.field.bundle.kernels.include(self._kernels[operation])

    @cached_property
    def cycles(self) -> int:
        """An estimate. The work outside the loop is counted as ten additions."""
        cycles, call = self.field.bundle.kernels.cycles, self.field.bundle.options.target.tuning.call_cycles
        batch = sum((cycles(self._kernels[operation]) + call) * times for operation, times in _CALLS_PER_BATCH.items())
        return self.batches * batch + 10 * cycles(KernelId("add", (self.size,)))


class Inversion:
    """The function in C. With `vartime` it is for public inputs, and does less work once the gcd is found."""

    def __init__(self, gcd: Safegcd, vartime: bool) -> None:
        self.gcd, self.vartime = gcd, vartime

    @property
    def cycles(self) -> int:
        return self.gcd.cycles

    @cached_property
    def symbol(self) -> str:
        field = self.gcd.field
        field.bundle.strategies.setdefault("inverse", "safegcd")
        symbol = f"{field.type}_inv_vartime" if self.vartime else f"{field.type}_inv"
        values = {"F": field, "gcd": self.gcd, "symbol": symbol, "vartime": self.vartime}
        field.bundle.define(_SOURCE, field.bundle.render("field/gcd.c.j2", **values))
        return symbol
