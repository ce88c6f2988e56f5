"""The lemma for `next_digit_vartime`, which reads a scalar from its top bit down and gives one odd digit at a time.

A term reads the bits of a constant array from some position `start` up. It is *valid* if its members `limb` and `mask`
point at the bit start + max(left, 0), `last` is 0 or 1, and `left` is not negative unless `last` is 0. Its *rest* is
the number in the `left` bits from `start` up, less last * 2^left. So the rest is an integer.

A call takes a valid term, and either sets `place` and `negative` to 0, if the rest is 0; or leaves a valid term, and a
digit d = 2 * (index - first) + 1 below `half`, such that

    the old rest = the new rest + (negative ? -d : d) * 2^(place - 1),    1 <= place,
    the new left + 2 <= place <= the old left + 1.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from curveproof.whole.failures import Unproved
from curveproof.whole.language.hints import HintFunctions, Predicate
from curveproof.whole.language.integers import (
    EXACT,
    INT,
    NAMED,
    UNSIGNED,
    Foreign,
    IntegerType,
    as_number,
    fixed,
    is_true,
    known,
    operate,
)
from curveproof.whole.language.limbs import order_of
from curveproof.whole.language.objects import Pointer, new_object, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import CType, PointerType, RecordType
from curveproof.whole.numbers.cases import Number, ProofCase
from curveproof.whole.numbers.forms import Form, simplest
from curveproof.whole.obligations import Lemma
from curveproof.whole.vartime.scalars import Mask, Scalar
from curveproof.whole.vartime.sums import Equations, Sum, scaled

_MOST_ENTRIES = 256  # that an index can reach
_LEAST_LEFT = -1024
_CURSOR = ("limb", "mask", "left", "last")
_SMALL = ("half", "first", "index", "negative", "last")


def most_bits(run: Run) -> int:
    """Of an array that terms read. It has room for a scalar, or for two of half the size."""
    return order_of(run).bit_length() + 2 * run.bundle.limb_bits + 6


def _term_type(context: Context) -> RecordType:
    symbol, limb = f"{context.bundle.prefix}_next_digit_vartime", fixed(context.bundle.limb_bits)
    function = context.definitions.prototype("", symbol)
    for small in (NAMED["uint_fast8_t"], UNSIGNED):
        members: dict[str, CType] = {"limb": PointerType(limb), "mask": limb, "left": INT, "place": UNSIGNED}
        kind = RecordType(members | dict.fromkeys(_SMALL, small))
        if (function.result, [each for _, each in function.parameters]) == (None, [PointerType(kind)]):
            return kind
    raise Unproved(f"{symbol} does not take a term with the members that its contract gives")


class _Members:
    """Those of the term that a pointer points to."""

    def __init__(self, run: Run, term: Any) -> None:
        self.case, self.kind = run.case, run.context.once(_term_type)
        self.at: Mapping[str, Pointer] = pointer(term).read(self.kind, 1)[0]
        small = self.kind.members["half"]
        assert isinstance(small, IntegerType)
        self.most_half = min(1 << min(small.layouts)[0] - 1, 2 * _MOST_ENTRIES)

    def __getitem__(self, name: str) -> Any:
        return self.at[name].read(self.at[name].storage.width, 1)[0]

    def number(self, name: str) -> Number:
        return as_number(self.case, self[name])

    def write(self, **cells: Any) -> None:
        for name, cell in cells.items():
            self.at[name].write(self.at[name].storage.width, [cell])


class _Reading:
    """The array and the start that the lemma is proved for, which are any."""

    def __init__(self, run: Run) -> None:
        self.case, self.width, most = run.case, run.bundle.limb_bits, most_bits(run)
        self.scalar = Scalar(run, "the scalar", self.case.fresh(0, most // self.width), (1 << most) - 1)
        self.start = self.case.fresh(0, most)

    def position(self, left: Number) -> Form:
        return self.start + (left if self.case.is_within(left, 1, None) else 0)

    def cursor(self, left: Number) -> tuple[Pointer, Mask]:
        limb, place = self.case.divide(self.position(left), self.width)
        return self.scalar.start()._replace(at=limb), Mask(place)

    def is_cursor(self, limb: Any, mask: Any, left: Number) -> bool:
        wanted, case = self.cursor(left), self.case
        is_same_limb = pointer(limb)._replace(at=wanted[0].at) == wanted[0] and case.are_equal(limb.at, wanted[0].at)
        return is_same_limb and is_true(case, operate(case, "==", EXACT, wanted[1], mask))

    def bits_read(self, left: Number) -> Sum:
        """The number from the start up, with its lowest `left` bits cleared."""
        position = self.position(left)
        return scaled(self.scalar.shifted(position), position - self.start)

    def taken(self, left: Number, last: Number) -> Sum:
        """The number from the start up, less the rest."""
        return self.bits_read(left).plus(scaled(last, left))


@dataclass(frozen=True)
class NextDigit(Lemma):
    outline = "v:p"

    def prove(self, run: Run) -> None:
        case, own = run.case, run.theory(_Reading)
        term = new_object("*term", run.context.once(_term_type))
        members = _Members(run, term)
        self.require_prototype(run, None, PointerType(members.kind))
        entries, first = case.fresh(1, members.most_half // 2), case.fresh(0, _MOST_ENTRIES - 1)
        case.assume(first + entries, None, _MOST_ENTRIES)
        left = case.fresh(_LEAST_LEFT, most_bits(run))
        last = case.choose(2) if case.is_within(left, 0, None) else 0
        limb, mask = own.cursor(left)
        case.assume(own.scalar.length * run.bundle.limb_bits - own.position(left), 0, None)
        members.write(limb=limb, mask=mask, left=left, last=last, half=entries * 2, first=first)
        before = own.taken(left, last)

        run.call(term)

        place, negative = members.number("place"), members.number("negative")
        claims: list[tuple[Number, int, int | None]] = []
        claims += [(members.number("half") - entries * 2, 0, 0), (members.number("first") - first, 0, 0)]
        if case.is_within(place, 0, 0):
            claims.append((negative, 0, 0))
            after = own.bits_read(0)
        else:
            new_left, new_last, entry = members.number("left"), members.number("last"), members.number("index") - first
            claims += [(negative, 0, 1), (entry, 0, None), (entries - entry, 1, None), (place, 1, None)]
            claims += [(left + 1 - place, 0, None), (place - new_left, 2, None), (new_left, _LEAST_LEFT, None)]
            claims.append((new_last, 0, int(case.is_within(new_left, 0, None))))
            if not own.is_cursor(members["limb"], members["mask"], new_left):
                raise Unproved("the term is not shown to point at the last bit that was read")
            digit = (entry * 2 + 1) * (1 - 2 * case.value_of(negative))
            after = own.taken(new_left, new_last).plus(scaled(digit, place - 1), -1)
        if not all(case.holds(*claim) for claim in claims):
            raise Unproved("a member of the term is not shown to be within the bounds that its contract gives")
        if not run.theory(Equations).same(before, after):
            raise Unproved("the digit and what is left of the scalar are not shown to add up to what was left before")

    def stand_in(self, run: Run, term: Any) -> None:
        case, members = run.case, _Members(run, term)
        half, first = (known(case, members[name]) for name in ("half", "first"))
        if half % 2 or not 2 <= half <= members.most_half or first + half // 2 > _MOST_ENTRIES:
            raise Unproved("the table of a term does not have a size that the contract allows")
        highest: Number
        if digit := _digit_in(members):
            if not case.holds(digit.place, 1, None):
                raise Unproved("a term may have no digit left to move on from")
            rest, highest = digit.owed.plus(digit.value(), -1), digit.place - 1
        else:
            rest, highest = _first_rest(run, members)
        members.write(**_Digit(run, rest, highest, half, first).cells)


def _first_rest(run: Run, members: _Members) -> tuple[Sum, Number]:
    """The rest of a valid term whose members are known, and the highest place that its first digit can have."""
    width, limb = run.bundle.limb_bits, pointer(members["limb"]).checked(run.bundle.limb_bits, 0)
    mask, left, last = (known(run.case, members[name]) for name in _CURSOR[1:])
    limbs, position = limb.high - limb.low, (limb.at - limb.low) * width + mask.bit_length() - 1
    fits = 0 <= left <= position <= limbs * width <= most_bits(run)
    if not (fits and limb.storage.const and mask.bit_count() == 1 and last == 0):
        raise Unproved(
            "a term does not start at a bit of a constant scalar, with no more bits left than lie below that"
        )
    number = run.number_in(limb._replace(at=limb.low).read(width, limbs))
    return scaled(run.case.divide(run.case.divide(number, 1 << position - left)[0], 1 << left)[1], 0), left + 1


class _Digit:
    """A term as a call has left it. `owed` is the value of its digit plus its rest, or 0 if it has no digit."""

    def __init__(self, run: Run, owed: Sum, highest: Number, half: int, first: int) -> None:
        self.case, self.owed, self.half, self.first = run.case, owed, half, first
        self.place = self.case.fresh(0, self.case.bounds(highest)[1])
        self.case.assume(highest - self.place, 0, None)
        self.entry = self.case.fresh(0, half // 2 - 1)
        (self.negative,) = self.case.unknowns.bits(("negative digit", self.place), 1)
        self.cells: dict[str, Any] = dict.fromkeys(_CURSOR, _Member(self, None))
        self.cells |= {"negative": _Member(self, self._negative), "index": _Member(self, self._index)}
        self.cells |= {"place": simplest(self.place), "half": half, "first": first}

    def value(self) -> Sum:
        return scaled((self.entry * 2 + 1) * (1 - 2 * self.case.decide(self.negative)), self.place - 1)

    def _negative(self) -> int:
        return 0 if self.case.is_within(self.place, 0, 0) else self.case.decide(self.negative)

    def _index(self) -> Number:
        if not self.case.holds(self.place, 1, None):
            raise Unproved("this uses the index of a term that may have no digit")
        return simplest(self.entry + self.first)


@dataclass(frozen=True, eq=False)
class _Member(Foreign):
    """Its value is worked out only when the caller uses it, which spares cases. The caller may not use the cursor."""

    digit: _Digit
    value: Callable[[], Number] | None

    def plain(self, case: ProofCase) -> Any:
        return self.value() if self.value else super().plain(case)


def _digit_in(members: _Members) -> _Digit | None:
    """If no member has changed since a call left them."""
    mask = members["mask"]
    is_unchanged = isinstance(mask, _Member) and all(members[key] == cell for key, cell in mask.digit.cells.items())
    return mask.digit if is_unchanged else None


def _is_term(run: Run, term: Any, half: Any, first: Any) -> bool:
    digit = _digit_in(_Members(run, term))
    return digit is not None and (digit.half, digit.first) == (known(run.case, half), known(run.case, first))


def _any_term(run: Run, term: Any, half: Any, first: Any) -> None:
    """What a term owes was the rest of a valid term, so it is an integer no larger than its array allows."""
    most = most_bits(run)
    owed = run.case.fresh(-(1 << most), 1 << most)
    digit = _Digit(run, scaled(owed, 0), most + 1, known(run.case, half), known(run.case, first))
    run.theory(Equations).implications.append((digit.place, owed))
    _Members(run, term).write(**digit.cells)


def _owed(run: Run, term: Any) -> Sum:
    if digit := _digit_in(_Members(run, term)):
        return digit.owed
    raise Unproved("the term is not as the last call left it")


HINTS: HintFunctions = {
    "position": lambda run, left: run.theory(_Reading).position(as_number(run.case, left)),
    "bits_read": lambda run, left: run.theory(_Reading).bits_read(as_number(run.case, left)),
    "is_term": Predicate(_is_term, _any_term),
    "owed": _owed,
}
