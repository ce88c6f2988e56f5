"""Emits the C routines of templates/curve/ on demand."""

from collections.abc import Callable
from functools import cache

from curvesmith.formula.fields import Fields
from curvesmith.formula.formula import Formula
from curvesmith.source.builder import BundleBuilder
from curvespec.spec import Value

_QUICK_PRODUCT = 250  # cycles


class Routines:
    """Templates know this object as `c`. They ask it for every callee's symbol, which also emits the callee."""

    tries = 64  # how many random candidates are drawn before the source counts as stuck

    def __init__(self, builder: BundleBuilder, fields: Fields, emitted: set[str]) -> None:
        """`emitted` holds the symbol of each routine that the bundle has so far."""
        self.builder, self.fields, self.prefix = builder, fields, builder.options.prefix
        self.limb_bits = builder.options.target.limb_bits
        self._emitted = emitted
        self._is_public = False  # whether the routine that is being printed is for public values alone
        self._numbers: dict[int, Callable[[int], int]] = {}  # for each length, a number's index in its table

    def need(self, name: str, variant: str | int = "") -> str:
        """The symbol of the routine in templates/curve/<name>.c.j2, which is emitted on first use.

        Some routines come in variants, one for each coordinate system or table size.
        """
        symbol = "_".join(filter(None, (self.prefix, name.rpartition("/")[2], str(variant))))
        if symbol not in self._emitted:
            self._emitted.add(symbol)
            self._emit(name, "_curve.c", symbol=symbol, variant=variant)
        return symbol

    def export(self, template: str, source: str) -> None:
        """Define a public function, from its template, in the file `source`."""
        self._emit(template, source)

    def declare(self, text: str) -> str:
        """Add C to the internal header. Returns no text, for a template to print."""
        self.builder.declare("_internal.h", text)
        return ""

    def kernel(self, operation: str, *numbers: int, table: str = "") -> str:
        """The symbol of a kernel."""
        return self.builder.kernels.need(operation, *numbers, table=table)

    def field(self, operation: str) -> str:
        """The symbol of a routine of the coordinates' field."""
        return self.fields.base(operation)

    def bytes(self, operation: str) -> str:
        """The symbol of a conversion between bytes and limbs."""
        return self.fields.bytes(operation)

    def use(self, formula: Formula) -> str:
        """The symbol of a point formula."""
        return (formula.on_public_points if self._is_public else formula).symbol

    def constant(self, target: str, value: Value) -> str:
        """A C statement that sets an element to a constant."""
        return self.fields.base.load(target, value)

    def number(self, target: str, value: int, limbs: int) -> str:
        """A C statement that sets so many limbs to a plain integer."""
        if limbs == self.fields.fe.limbs:
            return self.fields.fe.load_raw(target, value)
        name = f"numbers{limbs}"
        if limbs not in self._numbers:
            self._numbers[limbs] = cache(self.builder.kernels.table(name, limbs).add)
        index = self._numbers[limbs](value)
        return f"{self.kernel('get', table=name)}({target}, {index});"

    def mask(self, bits: int) -> str:
        """The number whose lowest so many bits are set, in C."""
        return f"{(1 << bits) - 1:#x}"

    def limbs_for(self, bits: int) -> int:
        """The limbs that hold so many bits."""
        return -(-bits // self.limb_bits)

    @property
    def unrolls_digits(self) -> bool:
        """Whether products are so quick that a loop over a digit's bits would be a noticeable part of the time."""
        return self.builder.options.has("details") and self.fields.fe.cycles("mul") < _QUICK_PRODUCT

    def steps_leave_limb(self, count: int, distance: int, top: int) -> list[bool]:
        """For each of a digit's `count` bits: whether, in any digit, the bit `distance` below is in another limb."""
        firsts = [top - i for i in range(top) if i % (count * distance) < distance]
        return [any((first - i * distance) % self.limb_bits < distance for first in firsts) for i in range(count)]

    def type(self, system: str) -> str:
        """The C type of a point."""
        return self.fields.formulas.type(system)

    def _values(self) -> dict[str, object]:
        """What every template may name besides `c`, and for an internal routine its `symbol` and `variant`."""
        return {"F": self.fields.base}

    def _emit(self, template: str, source: str, **values: object) -> None:
        outer, self._is_public = self._is_public, template.endswith("_vartime")
        text = self.builder.render(f"curve/{template}.c.j2", c=self, **values, **self._values())
        self._is_public = outer
        self.builder.define(source, text)
