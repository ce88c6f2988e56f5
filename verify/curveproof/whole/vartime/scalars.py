"""A scalar whose bits are read at unknown positions, with a mask that has one bit set."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.hints import HintFunctions
from curveproof.whole.language.integers import EXACT, Foreign, IntegerType, as_number, from_bits, known
from curveproof.whole.language.limbs import scalar_limbs
from curveproof.whole.language.objects import Storage, SymbolicArray, pointer
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import Number, ProofCase
from curveproof.whole.numbers.forms import Bit, simplest
from curveproof.whole.vartime.sums import Equations


class Shifts:
    """For each position that has come up, the number in the digits of a scalar from there up.

    Each is an unknown from `low` to `high`. A digit ties two neighbours together, and nothing else is known of them.
    """

    def __init__(self, run: Run, low: int, high: int) -> None:
        self.case, self.equations, self.ends = run.case, run.theory(Equations), (low, high)
        self._known: list[tuple[Number, Number]] = []

    def _find(self, position: Number) -> Number | None:
        """Positions that are spelled alike are tried first, since they need no solver."""
        by_spelling = sorted(self._known, key=lambda each: len(self.case.now(each[0] - position).terms))
        return next((shift for at, shift in by_spelling if self.case.are_equal(at, position)), None)

    def at(self, position: Number) -> Number:
        if (shift := self._find(position)) is None:
            self._add(position, shift := self.case.fresh(*self.ends))
        return shift

    def set(self, position: Number, shift: Number) -> None:
        if (earlier := self._find(position)) is None:
            self._add(position, shift)
        else:
            self.case.assume(earlier - shift, 0, 0)

    def _add(self, position: Number, shift: Number) -> None:
        self.equations.implications += [(position - at, shift - other) for at, other in self._known]
        self._known.append((position, shift))

    def has_digit(self, position: Number, digit: Number) -> None:
        self.set(position, self.at(position + 1) * 2 + digit)


class Scalar(SymbolicArray):
    """Constant limbs that hold any number from 0 to `most`."""

    def __init__(self, run: Run, name: str, limbs: Number, most: int) -> None:
        super().__init__(run.case, name, run.bundle.limb_bits, limbs, const=True)
        self.limb_bits, self.most = run.bundle.limb_bits, most
        self._shifts = Shifts(run, 0, most)

    def load(self, at: Number, count: int) -> list[Any]:
        return [_Limb(self, (at + i) * self.limb_bits) for i in range(count)]

    def as_bytes(self) -> Storage:
        raise Unproved(f"the prover does not follow the bytes of {self.name}")

    def shifted(self, position: Number) -> Number:
        """The number divided by 2^position, and rounded down."""
        if not self.case.holds(position, 0, None):
            raise Unproved(f"a position in {self.name} may be negative")
        return 0 if self._is_beyond(position) else self._shifts.at(position)

    def _is_beyond(self, position: Number) -> bool:
        if is_beyond := self.case.holds(position, self.most.bit_length(), None):
            self._shifts.set(position, 0)
        return is_beyond

    def bit(self, position: Number) -> Bit:
        if self._is_beyond(position):
            return 0
        (bit,) = self.case.unknowns.bits((self.name, self.case.now(position)), 1)
        self._shifts.set(position, self.shifted(position + 1) * 2 + bit)
        return bit


def number_at(run: Run, limbs: Any, bound: int, count: int = 0) -> Number:
    """Of a scalar that is an argument. It must be below `bound`."""
    width, count = run.bundle.limb_bits, count or scalar_limbs(run)
    cells, storage = own_object(limbs).read(width, count), limbs.storage
    if isinstance(storage, Scalar) and storage.length == count and storage.most < bound:
        return storage.shifted(0)
    if not run.is_below(cells, bound):
        raise Unproved(f"the scalar in {storage.name} may not be below the bound that the contract sets")
    return run.number_in(cells)


@dataclass(frozen=True)
class Mask(Foreign):
    """2^place, for a place that is not negative. Like any value, it fits each type that it is held in."""

    place: Number

    def operate(self, case: ProofCase, op: str, kind: IntegerType, a: Any, b: Any) -> Any:
        other = b if a is self else a
        if isinstance(other, _Limb):
            return other.operate(case, op, kind, a, b)
        if op in ("==", "!="):
            place = _place_of(other)
            return int((place is not None and case.is_within(self.place - place, 0, 0)) == (op == "=="))
        if op in ("<<", ">>") and a is self and 0 <= (count := known(case, b)) < min(kind.layouts)[0]:
            place = self.place + (count if op == "<<" else -count)
            return Mask(place).convert(case, kind) if case.is_within(place, 0, None) else 0
        return super().operate(case, op, kind, a, b)

    def convert(self, case: ProofCase, kind: IntegerType) -> Any:
        if kind is EXACT or case.is_within(self.place, None, min(width - sign for width, sign in kind.layouts) - 1):
            return self
        return super().convert(case, kind)

    def plain(self, case: ProofCase) -> int:
        return 1 << case.value_of(self.place)


def _place_of(value: Any) -> Number | None:
    """Of a mask's bit, or None for 0."""
    if isinstance(value, Mask):
        return value.place
    if type(value) is not int or value < 0 or value & value - 1:
        raise Unproved("a mask is not known to have at most one bit set")
    return value.bit_length() - 1 if value else None


@dataclass(frozen=True)
class _Limb(Foreign):
    scalar: Scalar
    first: Number  # the position of its lowest bit

    def operate(self, case: ProofCase, op: str, kind: IntegerType, a: Any, b: Any) -> Any:
        other, width = b if a is self else a, self.scalar.limb_bits
        if op == "&" and type(other) is int and 0 <= other < 1 << width:
            return from_bits(other >> i & 1 and self.scalar.bit(self.first + i) for i in range(other.bit_length()))
        if op == "&" and isinstance(other, Mask) and case.holds(other.place, 0, width - 1):
            return _MaskedBit(self.scalar.bit(self.first + other.place))
        return self.plain(case)


@dataclass(frozen=True)
class _MaskedBit(Foreign):
    """A bit at some place, which can only be compared with 0."""

    bit: Bit

    def operate(self, case: ProofCase, op: str, kind: IntegerType, a: Any, b: Any) -> Any:
        if op in ("==", "!=") and 0 in (a, b):
            return from_bits([self.bit if op == "!=" else 1 - self.bit])
        return self.plain(case)


def _single_bit(run: Run, place: Any) -> Mask | int:
    number = simplest(run.case.now(as_number(run.case, place)))
    if not run.case.holds(number, 0, 63):
        raise Unproved("the place of a bit is not known to be from 0 to 63")
    return 1 << number if isinstance(number, int) else Mask(number)


def _shifted(run: Run, limbs: Any, position: Any) -> Number:
    scalar = pointer(limbs).storage
    if not isinstance(scalar, Scalar) or limbs.at != 0:
        raise Unproved("shifted takes a scalar that the function is given")
    return scalar.shifted(as_number(run.case, position))


HINTS: HintFunctions = {"single_bit": _single_bit, "shifted": _shifted}
