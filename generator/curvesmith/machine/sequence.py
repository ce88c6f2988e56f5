"""A sequence of calls to kernels that save no register, as one function under the platform's convention.

It saves the caller's registers once. No register outlives a call, so the frame holds the arguments, and above them the
temporaries.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from curvesmith.machine.backend import Routine
from curvesmith.machine.instruction import Instruction
from curvesmith.machine.private import Call, Place

MOST_ELEMENT_BYTES = 96  # so that every instruction set reaches all of the frame


class SequenceWriter(ABC):
    """A target's subclass supplies the instructions. Arguments are numbered from 0, and offsets are in bytes."""

    word: int  # the bytes of an argument in the frame

    def __init__(self, parameters: Sequence[str], calls: Sequence[Call], element: int) -> None:
        """`element` is in bytes."""
        self._parameters, self._calls, self.element = parameters, calls, element
        self._only_passes_on = len(calls) == 1 and _places(calls[0]) == [(name, 0) for name in parameters]
        self.kept = 0 if self._only_passes_on else len(parameters)  # the arguments that are in the frame
        numbers = (place for call in calls for place in _places(call) if isinstance(place, int))
        self.temporaries = element * (1 + max(numbers, default=-1))  # in bytes

    def routine(self) -> Routine:
        """Its cycles and its stack are those beside its callees'."""
        body: list[Instruction] = []
        for call in self._calls:
            assert call.times == 1 and call.inline is None
            body += [] if self._only_passes_on else [*self.before_pointing(), *self._arguments(call)]
            body += [self.call(call.symbol)] if call.symbol else self.copy()
        return self.finished(body)

    def _arguments(self, call: Call) -> list[Instruction]:
        code, places = [], _places(call)
        for argument, place in enumerate(places):
            if places.index(place) < argument:
                code.append(self.move(argument, places.index(place)))
            elif isinstance(place, int):
                code += self.point(argument, self.word * self.kept + self.element * place)
            else:
                code += self.load(argument, self.word * self._parameters.index(place[0]), self.element * place[1])
        return code if call.index is None else [*code, *self.constant(1, call.index)]

    def before_pointing(self) -> list[Instruction]:
        """What `point` and `load` need, after a call."""
        return []

    @abstractmethod
    def point(self, argument: int, offset: int) -> list[Instruction]:
        """The argument points into the frame."""

    @abstractmethod
    def load(self, argument: int, offset: int, amount: int) -> list[Instruction]:
        """The argument is the word at this offset in the frame, plus the amount."""

    @abstractmethod
    def move(self, argument: int, source: int) -> Instruction: ...

    @abstractmethod
    def constant(self, argument: int, value: int) -> list[Instruction]: ...

    @abstractmethod
    def call(self, symbol: str) -> Instruction:
        """It takes no cycles here, since they count in the callee's."""

    @abstractmethod
    def copy(self) -> list[Instruction]:
        """Copy an element from where argument 1 points to where argument 0 does."""

    @abstractmethod
    def finished(self, body: list[Instruction]) -> Routine:
        """The body, within the saves and the frame."""


def _places(call: Call) -> list[Place]:
    return [place for place in (call.target, *call.operands) if place is not None]
