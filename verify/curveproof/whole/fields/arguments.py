"""Elements as the arguments of a function: making them for a proof, and reading and writing them in a call."""

from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.objects import Pointer, Storage


def new_input(values: FieldValues, name: str, *coefficients: Product, const: bool = True) -> Pointer:
    """Its limbs are any that the field allows for these values."""
    cells = [cell for each in coefficients for cell in values.cells_for(each)]
    return Storage(name, values.width, cells, const=const).start()


def new_output(values: FieldValues, name: str, degree: int = 1) -> Pointer:
    return Storage(name, values.width, [None] * degree * values.limbs).start()


def read(values: FieldValues, at: Any, place: int = 0) -> Product:
    """The value of the element that is so many after the one at this address."""
    return values.value_in(own_object(at).moved(values.width, place * values.limbs).read(values.width, values.limbs))


def write(values: FieldValues, at: Any, value: Product) -> None:
    own_object(at).write(values.width, values.cells_for(value))


def require_apart(values: FieldValues, output: Any, operand: Any, may_be_same: bool = False) -> None:
    r, a = (own_object(each).typed(values.width) for each in (output, operand))
    if r.overlaps(values.width, values.limbs, a, values.limbs) and not (may_be_same and r.at == a.at):
        raise Unproved("the result overlaps an operand in a way that the function's contract does not allow")
