"""Elements in memory, of the prime's field `fe` and of the order's field `sc`.

The limbs of the value x are congruent to x * radix. That is called their residue.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from curveproof.prove.tight import tight_bound
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.algebra import Atom, Product
from curveproof.whole.fields.residues import Residues
from curveproof.whole.language.integers import Bits, from_bits
from curveproof.whole.language.limbs import order_of, scalar_limbs
from curveproof.whole.language.run import LimbOf, Run, Stored, stored_in
from curveproof.whole.numbers.forms import Bit, Form
from curvespec.bundle import Representation

__all__ = ["Atom", "FieldValues", "Product", "ScalarValues", "StoredElement", "values_of"]


@dataclass(frozen=True, eq=False)
class StoredElement(Stored):
    """Limbs that are congruent to `residue`, and below `bound`, which is the field's or else the prime."""

    values: FieldValues
    residue: Product
    limbs: int
    bound: int
    tight: bool = False  # below the tight bound, as a formula whose name ends in _tight leaves it

    @property
    def reduced(self) -> bool:
        return self.bound == self.residue.prime

    def _readable(self) -> Product:
        if not self.reduced:
            raise Unproved("the limbs of an element that may not be reduced are read as a number")
        return self.residue

    def number(self, run: Run) -> Form:
        return self.values.number(self._readable())

    def limb(self, run: Run, place: int) -> Bits:
        width = run.bundle.limb_bits
        return from_bits(self.values.digits_of(self._readable())[place * width : (place + 1) * width])

    def is_below(self, run: Run, bound: int) -> bool:
        if self.bound <= bound or (self.tight and tight_bound(self.residue.prime, run.bundle.limb_bits) <= bound):
            return True
        return self.reduced and super().is_below(run, bound)


class FieldValues(Residues):
    def __init__(self, run: Run) -> None:
        self.run, self.field, self.width = run, self._representation(run), run.bundle.limb_bits
        super().__init__(run, self.field.modulus)
        self.limbs, self.inverse_radix = self.field.limbs, run.context.once(_inverse_radix, self.field)
        self.root_powers: dict[Product, Product] = {}  # for some values: a shorter spelling of what `fe_root` gives
        # Each may give an element that is b if the bit is set and else a, or give None.
        self.choosers: list[Callable[[Product, Product, Form], Product | None]] = []
        # Each may give the inverse of an element, or 0 for 0, in a way that does not split the proof.
        self.inverters: list[Callable[[Product], Product | None]] = []

    def _representation(self, run: Run) -> Representation:
        return run.bundle.fields["fe"]

    def constant(self, value: Any) -> Product:
        """As a spec holds it."""
        assert isinstance(value, int)
        return self.one * value

    def cells_of(self, residue: Product, reduced: bool = False, tight: bool = False) -> list[LimbOf]:
        return StoredElement(self, residue, self.limbs, self.prime if reduced else self.field.bound, tight).cells()

    def element_in(self, cells: Sequence[Any]) -> StoredElement | None:
        stored = stored_in(cells)
        return stored if isinstance(stored, StoredElement) and stored.values is self else None

    def residue_in(self, cells: Sequence[Any]) -> Product:
        element = self.element_in(cells)
        return element.residue if element else self.residue_of(self.run.number_in(cells))

    def operand(self, cells: Sequence[Any], bound: int | None = None) -> Product:
        """The same, of limbs that must be below `bound`, or else below the field's."""
        if not self.run.is_below(cells, bound or self.field.bound):
            raise Unproved("an operand may not be below the bound that the contract sets")
        return self.residue_in(cells)

    def value_in(self, cells: Sequence[Any]) -> Product:
        return self.operand(cells) * self.inverse_radix

    def cells_for(self, value: Product) -> list[LimbOf]:
        return self.cells_of(value * self.field.radix)

    def chosen(self, a: Product, b: Product, bit: Bit) -> Product:
        """b if the bit is set, else a. It does not split the proof."""
        if isinstance(bit, int) or a == b:
            return b if bit == 1 else a
        return next(filter(None, (choose(a, b, bit) for choose in self.choosers)), None) or self.fresh("any")


class ScalarValues(FieldValues):
    def _representation(self, run: Run) -> Representation:
        """A bundle that has no kernels for this field holds a scalar as a plain number."""
        order = order_of(run)
        plain = Representation(order, scalar_limbs(run), 1, order)
        return run.bundle.fields.get("sc", plain)


def values_of(run: Run, field: str) -> FieldValues:
    """By the name `fe` or `sc`."""
    return run.theory({"fe": FieldValues, "sc": ScalarValues}[field])


def _inverse_radix(context: object, field: Representation) -> int:
    return pow(field.radix, -1, field.modulus)
