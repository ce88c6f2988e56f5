"""The public functions of Fp and Fp² that are not kernels or proved routines."""

from dataclasses import dataclass
from typing import Any

from curveproof.whole.buffers import bytes_difference
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.arguments import new_input, new_output, read
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.fields.mathematics import UnknownField
from curveproof.whole.language.integers import INT, UNSIGNED, known
from curveproof.whole.language.objects import Pointer, Storage
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES, CType
from curveproof.whole.obligations import PublicFunction
from curveproof.whole.octets import UnknownOctets
from curveproof.whole.specifications.fields import SPECIFICATIONS
from curvespec.api import sizes_of
from curvespec.api_types import ApiFunction, ApiParameter, Direction, NamedSize, ResultKind
from curvespec.status import Status

_ELEMENTS = "each element that it is given is the result of a function of this field"


@dataclass(frozen=True)
class FieldFunction(PublicFunction):
    """Where the API allows it, each input is also tried as the very object of the first output."""

    def statement(self, context: Context) -> str:
        return SPECIFICATIONS[self.function(context).name.partition("_")[2]][1]

    def prove(self, run: Run) -> None:
        function, values = self.function(run.context), run.theory(FieldValues)
        arguments: list[tuple[CType, Any]] = []
        inputs: list[Any] = []
        for parameter in function.parameters:
            first = arguments[0][1] if arguments and function.in_place else None
            arguments.append(_argument(run, function, parameter, first, inputs))
        is_void = function.result is ResultKind.VOID
        self.require_prototype(run, None if is_void else INT, *(kind for kind, _ in arguments))
        result = run.call(*(value for _, value in arguments))
        status = Status.OK if is_void else known(run.case, result)
        specification = SPECIFICATIONS[function.name.partition("_")[2]][0]
        wanted, results = specification(run.theory(UnknownOctets), UnknownField(values), *inputs)
        if run.reveal("status", status) != wanted:
            raise Unproved(f"it returns {status} where its specification gives {wanted.macro}")
        outputs = [at for each, (_, at) in zip(function.parameters, arguments) if each.direction is not Direction.IN]
        for at, value in zip(outputs, results if wanted is Status.OK else [None] * len(outputs), strict=True):
            if not _holds(run, at, value):
                raise Unproved(f"{at.storage.name} is not what its specification gives")


def _argument(
    run: Run, function: ApiFunction, parameter: ApiParameter, first: Pointer | None, inputs: list[Any]
) -> tuple[CType, Any]:
    """It adds what the specification is given to `inputs`."""
    values, name, field = run.theory(FieldValues), parameter.name, function.name.partition("_")[0]
    degree, is_input = 2 if field == "fe2" else 1, parameter.direction is Direction.IN
    if not parameter.pointer:
        inputs.append(run.case.choose(2))
        return UNSIGNED, (inputs[-1], *run.case.unknowns.bits(name, 31))
    if isinstance(parameter.size, NamedSize):
        size = sizes_of(run.bundle.spec)[parameter.size]
        inputs += [run.theory(UnknownOctets).unknown_bytes(name, size)] if is_input else []
        return BYTES, Storage(name, 8, inputs[-1] if is_input else [None] * size, callers=True, const=is_input).start()
    if parameter.direction is Direction.OUT:
        return run.pointer_to(field), new_output(values, name, degree)
    run.assumes(_ELEMENTS)
    at = new_input(values, name, *(values.fresh("element") for _ in range(degree)), const=is_input)
    if first and run.case.choose(2):
        if first.storage.cells[0] is None:
            first.write(values.width, at.storage.cells)
        at = first
    inputs.append([read(values, at, place) for place in range(degree)])
    return run.pointer_to(field), at


def _holds(run: Run, at: Pointer, wanted: Any) -> bool:
    """Whether an output has these bytes or coefficients, or for None only zeros."""
    values = run.theory(FieldValues)
    if wanted is None:
        return all(cell == 0 for cell in at.storage.cells)
    if at.storage.callers:
        return not bytes_difference(run, at.storage, wanted)
    return all(values.are_equal(read(values, at, place), each) for place, each in enumerate(wanted))
