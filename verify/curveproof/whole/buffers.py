"""Proves a public function whose arguments are bytes: runs it and its specification, and compares what they give."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from curveproof.whole.failures import Unproved, Wrong
from curveproof.whole.language.integers import INT, NOT_ZERO, SIZE, any_size, as_bits, as_number, bits_of, known
from curveproof.whole.language.messages import Message, Piece, Span, length_of
from curveproof.whole.language.objects import Storage
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES, CType, PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import PublicFunction
from curveproof.whole.octets import UnknownOctets
from curveproof.whole.outputs import Output
from curveproof.whole.specifications.octets import Octets, Outcome
from curvespec.api import sizes_of
from curvespec.api_types import ApiFunction, ApiParameter, Direction, LengthParameter, NamedSize, ResultKind
from curvespec.status import Status


@dataclass
class Call:
    """The arguments of one call, by name, and what the specification and the comparison need of them."""

    arguments: dict[str, tuple[CType, Any]] = field(default_factory=dict)
    inputs: list[Any] = field(default_factory=list)
    outputs: list[Storage] = field(default_factory=list)
    lengths: dict[Storage, Storage] = field(default_factory=dict)  # for an output: where its length is left


@dataclass(frozen=True)
class ByteFunction(PublicFunction):
    """The specification is given each input in turn.

    A buffer is its bytes, or None if it is NULL; an output of unknown size is that size; and an int is a bool.
    Where the length of an input is passed by address, what is left there is one more output, of a single number.
    """

    def specification(self, context: Context) -> tuple[Callable[..., Outcome], str]:
        """The function, and the same in the record's words."""
        raise NotImplementedError

    def mathematics(self, run: Run) -> Any:
        return run.theory(UnknownOctets)

    def statement(self, context: Context) -> str:
        return self.specification(context)[1]

    def input_bytes(self, run: Run, parameter: ApiParameter, size: int) -> Octets:
        return run.theory(UnknownOctets).unknown_bytes(parameter.name, size)

    def other_argument(self, run: Run, parameter: ApiParameter, call: Call) -> tuple[CType, Any]:
        """For a parameter that is not a buffer, a length or a flag."""
        raise Unproved(f"the prover does not know the parameter {parameter.name}")

    def prepare(self, run: Run, call: Call) -> None:
        """Comes after the arguments are made, and before the function is run."""

    def prove(self, run: Run) -> None:
        function, call = self.function(run.context), Call()
        for parameter in function.parameters:
            if parameter.name not in call.arguments:
                call.arguments[parameter.name] = self._argument(run, function, parameter, call)
        arguments = [call.arguments[each.name] for each in function.parameters]
        is_void = function.result is ResultKind.VOID
        self.require_prototype(run, None if is_void else INT, *(kind for kind, _ in arguments))
        run.may_disclose = not any(each.secret for each in function.parameters)
        self.prepare(run, call)
        result = run.call(*(value for _, value in arguments))
        status = None if is_void else known(run.case, result)
        wanted = self.specification(run.context)[0](self.mathematics(run), *call.inputs)
        run.reveal("status", wanted[0] if status is None else status)
        if cause := self.difference(run, status, call, wanted):
            if wanted[0] not in (Status.OK, None) and status == wanted[0]:
                cause += f", for inputs that get {wanted[0].macro}"
            if where := run.returns.get(f"{run.bundle.prefix}_do_{function.name}", run.returns.get(self.symbol)):
                cause += f" (it returned at {where})"
            raise self.failure(run, cause)

    def failure(self, run: Run, cause: str) -> Wrong | Unproved:
        """It is `Wrong` only if some input is sure to show it."""
        return Unproved(cause)

    def _argument(self, run: Run, function: ApiFunction, parameter: ApiParameter, call: Call) -> tuple[CType, Any]:
        case, size = run.case, parameter.size
        if isinstance(size, LengthParameter):
            return BYTES, _message(run, function, parameter, size.name, call)
        if size is None and (parameter.ctype, parameter.pointer) == ("int", False):
            call.inputs.append(bool(case.choose(2)))
            return INT, NOT_ZERO if call.inputs[-1] else 0
        if size is None:
            return self.other_argument(run, parameter, call)
        if parameter.nullable and case.choose(2):
            call.inputs.append(None)
            return BYTES, None
        size = sizes_of(run.bundle.spec)[size] if isinstance(size, NamedSize) else size
        cells = [None] * size if parameter.direction is Direction.OUT else self.input_bytes(run, parameter, size)
        storage = Storage(parameter.name, 8, cells, callers=True, const=parameter.direction is Direction.IN)
        if parameter.direction is not Direction.OUT:
            call.inputs.append(list(cells))
        if not storage.const:
            call.outputs.append(storage)
        elif function.in_place:
            storage.outputs_after = call.outputs
        return BYTES, storage.start()

    def difference(self, run: Run, status: int | None, call: Call, wanted: Outcome) -> str:
        """How the code's result is not known to be the specification's, or nothing."""
        if status is not None and status != wanted[0]:
            return f"it returns {status} where its specification gives {wanted[0].macro}"
        if wanted[0] is Status.OK:
            pairs = zip(call.outputs, wanted[1], strict=True)
            return next(filter(None, (_output_difference(run, call, *pair) for pair in pairs)), "")
        outputs = call.outputs if self.function(run.context).zeroes_on_failure else []
        return next(filter(None, (_not_zeroed(run, call, each) for each in outputs)), "")


def _message(run: Run, function: ApiFunction, parameter: ApiParameter, length_name: str, call: Call) -> Any:
    """A buffer of any length, and the argument that gives the length. An empty one may be NULL."""
    is_null, is_input = run.case.choose(2), parameter.direction is Direction.IN
    length: Number = 0 if is_null else any_size(run.case, length_name)
    message = Message(run.case, parameter.name, length, const=True) if is_input else Output(run, parameter.name, length)
    call.arguments[length_name] = SIZE, length
    call.inputs.append(Span(message, 0, length) if is_input else length)
    if not is_input:
        call.outputs.append(message)
    elif function.in_place:
        message.outputs_after = call.outputs
    if any(each.pointer for each in function.parameters if each.name == length_name):
        cell = Storage(f"*{length_name}", SIZE, [length], callers=True)
        call.arguments[length_name] = PointerType(SIZE), cell.start()
        if is_input:
            call.outputs.append(cell)
        else:
            call.lengths[message] = cell
    return None if is_null else message.start()


def _leaves_length(run: Run, call: Call, output: Message, length: Number) -> bool:
    """An output whose length is passed by value must be filled."""
    cell = call.lengths[output].cells[0] if output in call.lengths else output.length
    return cell is not None and run.case.are_equal(as_number(run.case, cell), length)


def _output_difference(run: Run, call: Call, output: Storage, data: Octets) -> str:
    if isinstance(output, Message) and not _leaves_length(run, call, output, sum(map(length_of, data))):
        return f"the length of {output.name} is not the one that its specification gives"
    return bytes_difference(run, output, data)


def bytes_difference(run: Run, output: Storage, data: Octets) -> str:
    """How an output is not known to start with these bytes, or nothing. One of a known size must be just those."""
    data = list(data)
    cells = output.cells
    if isinstance(output, Message):
        lengths = [*map(length_of, data)]
        cells = [*map(output.written_at, accumulate(lengths, initial=0), lengths)]
    for at, (cell, byte) in enumerate(zip(cells, data, strict=True)):
        if cell is None or not same_byte(run, cell, byte):
            return f"byte {at} of {output.name} is not the one that its specification gives"
    return ""


def _not_zeroed(run: Run, call: Call, output: Storage) -> str:
    if not isinstance(output, Message):
        return bytes_difference(run, output, [0] * len(output.cells))
    is_zero = output.filling == 0 and all(cell == 0 for _, cell in output.writes)
    length = 0 if output in call.lengths else output.length
    if (is_zero or run.case.are_equal(output.length, 0)) and _leaves_length(run, call, output, length):
        return ""
    return f"{output.name} or its length is not zeroed"


def same_byte(run: Run, cell: Any, byte: Any) -> bool:
    """True only if they are equal for every input of the case."""
    if cell == byte:
        return True
    if isinstance(cell, Piece) or isinstance(byte, Piece):
        return False
    case, values = run.case, [run.as_integer(each) for each in (cell, byte)]
    a, b = (each if isinstance(each, Form) else as_bits(case, each) for each in values)
    spelled = [each if isinstance(each, Form) else [*map(case.bit_now, bits_of(each, 8))] for each in (a, b)]
    return spelled[0] == spelled[1] or case.are_equal(as_number(case, a), as_number(case, b))
