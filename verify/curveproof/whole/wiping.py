"""`P_wipe`. Its hints know the buffer as the object `wiped`, and `has_zeroed(N)` says that its first N bytes are 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import require
from curveproof.whole.language.hints import Predicate
from curveproof.whole.language.integers import SIZE, any_size, as_number
from curveproof.whole.language.objects import SymbolicArray, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.obligations import Lemma, PublicFunction, Subject


class _Wiped(SymbolicArray):
    """A buffer that may only be zeroed, from its start. `zeros` is None while a loop has unset it."""

    zeros: Number | None = 0

    def load(self, at: Number, count: int) -> list[Any]:
        return [None] * count

    def store(self, at: Number, cells: Sequence[Any]) -> None:
        for i, cell in enumerate(cells):
            self.fill(at + i, 1, cell)

    def fill(self, at: Number, count: Number, cell: Any) -> None:
        require(cell is None or (cell == 0 and self.has_zeros(at)), "every byte is set to 0")
        self.zeros, self.written = None if cell is None else at + count, True

    def has_zeros(self, count: Number) -> bool:
        return self.zeros is not None and self.case.are_equal(self.zeros, count)

    def state(self) -> Any:
        return self.zeros

    def is_covered_by(self, state: Any) -> bool:
        return state is None or self.has_zeros(state)


def _wiped(run: Run) -> _Wiped:
    buffer = run.ghosts.get("wiped")
    require(isinstance(buffer, _Wiped), "has_zeroed stands in the function that wipes")
    assert isinstance(buffer, _Wiped)
    return buffer


def _assume_zeroed(run: Run, count: Any) -> None:
    _wiped(run).zeros = as_number(run.case, count)


@dataclass(frozen=True)
class _Wipe(Lemma):
    """(buffer, len): it sets those bytes to 0. If there are none, the pointer may be NULL."""

    outline = "v:pn"

    def prove(self, run: Run) -> None:
        self.require_prototype(run, None, PointerType(None), SIZE)
        is_null = run.case.choose(2)
        length = 0 if is_null else any_size(run.case, "len")
        buffer = run.ghosts["wiped"] = _Wiped(run.case, "buffer", 8, length, callers=True)
        run.call(None if is_null else buffer.start(), buffer.length)
        require(buffer.has_zeros(length), "every byte is set to 0")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        buffer, length = arguments
        if buffer is not None or not run.case.are_equal(as_number(run.case, length), 0):
            pointer(buffer).fill(8, buffer.storage.offset(run.case, length), 0)


@dataclass(frozen=True)
class _PublicWipe(PublicFunction):
    def statement(self, context: Context) -> str:
        return "each of the len bytes at buffer is set to 0"

    def prove(self, run: Run) -> None:
        _Wipe(self.file, self.symbol).prove(run)


SUBJECT = Subject(
    public=lambda context, function: _PublicWipe if function.name == "wipe" else None,
    lemmas={"wipe": _Wipe},
    hints={
        "has_zeroed": Predicate(lambda run, count: _wiped(run).has_zeros(as_number(run.case, count)), _assume_zeroed)
    },
)
