"""The arguments of this package's lemmas: how a proof makes them, and how a call is checked against them."""

from collections.abc import Sequence
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.fields.elements import ScalarValues
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.objects import Pointer, Storage, pointer
from curveproof.whole.language.run import Run, StoredNumber
from curveproof.whole.numbers.cases import Number


def input_bytes(name: str, data: Sequence[Any]) -> Pointer:
    return Storage(name, 8, data, callers=True, const=True).start()


def read_bytes(run: Run, at: Any, count: int) -> list[Any]:
    return [*map(run.as_integer, pointer(at).read(8, count))]


def new_scalar(run: Run, name: str, cells: Cells | None = None) -> Pointer:
    """An input that holds these limbs, or else an output that holds nothing."""
    limbs = run.theory(ScalarValues).limbs
    return Storage(name, run.bundle.limb_bits, cells or [None] * limbs, const=bool(cells)).start()


def scalar_cells(run: Run, at: Any) -> Cells:
    return own_object(at).read(run.bundle.limb_bits, run.theory(ScalarValues).limbs)


def reduced_scalar_cells(run: Run, at: Any) -> Cells:
    cells = scalar_cells(run, at)
    require(run.is_below(cells, run.theory(ScalarValues).prime), "a scalar is below n")
    return cells


def write_scalar(run: Run, at: Any, number: Number | None) -> None:
    """The number must fit. None leaves nothing that may be read."""
    limbs = run.theory(ScalarValues).limbs
    own_object(at).write(
        run.bundle.limb_bits, [None] * limbs if number is None else StoredNumber(number, limbs).cells()
    )
