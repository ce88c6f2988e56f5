"""The operands of this package's lemmas: how a proof makes them, and how a call is checked against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.integers import IntegerType, fixed
from curveproof.whole.language.limbs import limbs_of_number
from curveproof.whole.language.objects import Pointer, Storage
from curveproof.whole.language.run import LimbOf, Run, Stored, StoredNumber, stored_in
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form


@dataclass(frozen=True, eq=False)
class SignedNumber(Stored):
    """In two's complement. Whoever makes one has shown that the value fits."""

    value: Form
    limbs: int

    def number(self, run: Run) -> Form:
        is_negative = run.case.is_within(self.value, None, -1)
        return self.value + (is_negative << run.bundle.limb_bits * self.limbs)


def limb_type(run: Run) -> IntegerType:
    return fixed(run.bundle.limb_bits)


def cells_for(run: Run, value: Number, limbs: int, signed: bool = False) -> Cells:
    """The value must fit."""
    form, width = run.case.now(value), run.bundle.limb_bits
    if not form.terms:
        return limbs_of_number(form.constant, width, limbs)
    return list((SignedNumber if signed else StoredNumber)(form, limbs).cells())


def new_limbs(run: Run, name: str, cells: Sequence[Any], const: bool = False) -> Pointer:
    return Storage(name, run.bundle.limb_bits, cells, const=const).start()


def cells_at(run: Run, at: Any, limbs: int) -> Cells:
    return own_object(at).read(run.bundle.limb_bits, limbs)


def number_in(run: Run, cells: Cells) -> Form:
    """An element with zeros above it is read in one piece too."""
    size = cells[0].stored.limbs if isinstance(cells[0], LimbOf) else 0
    if stored_in(cells[:size]) and all(cell == 0 for cell in cells[size:]):
        cells = cells[:size]
    return run.case.now(run.number_in(cells))


def signed_in(run: Run, cells: Cells) -> Form:
    if isinstance(stored := stored_in(cells), SignedNumber):
        return run.case.now(stored.value)
    number, capacity = number_in(run, cells), 1 << run.bundle.limb_bits * len(cells)
    return number - capacity * run.case.is_within(number, capacity // 2, None)


def number_at(run: Run, at: Any, limbs: int) -> Form:
    return number_in(run, cells_at(run, at, limbs))


def write(run: Run, at: Any, cells: Sequence[Any]) -> None:
    own_object(at).write(run.bundle.limb_bits, cells)


def require_apart(run: Run, *buffers: tuple[Any, int]) -> None:
    """Each is a pointer and its limbs."""
    for (a, first), (b, second) in combinations(buffers, 2):
        overlap = own_object(a).overlaps(run.bundle.limb_bits, first, own_object(b), second)
        require(not overlap, "the operands overlap only as the function's contract allows")
