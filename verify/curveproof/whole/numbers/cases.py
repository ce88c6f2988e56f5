"""Splits a proof into cases. The function is run from its start for each, and every input falls in at least one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, KeysView, Sequence
from functools import cache
from itertools import count

from curveproof.whole.failures import Unproved
from curveproof.whole.numbers.forms import Bit, Form, Monomial, Wide, as_form, number_of, own_bits, simplest
from curveproof.whole.numbers.solver import Fact, Solver

Number = Form | int
_FEW_TERMS = 8
_MOST_VALUES = 600  # that one number may be split into


class CaseEnds(Exception):
    """There is nothing more to prove in this case, since no input falls in it."""


class Unknowns:
    """Gives the same unknowns for the same name, in all the cases of a proof."""

    def __init__(self) -> None:
        self.names: list[Hashable] = []  # of each unknown, by its number
        self.solver = Solver()
        self.bounds = cache(_bounds)  # the cases ask the same questions again
        self._bits: dict[tuple[Hashable, int], tuple[Form, ...]] = {}
        self._numbers: dict[tuple[Hashable, int], Form] = {}

    def bits(self, name: Hashable, count: int) -> tuple[Form, ...]:
        if (name, count) not in self._bits:
            first = len(self.names)
            self.names += [name] * count
            self._bits[name, count] = tuple(Form(0, {Monomial([first + i]): 1}) for i in range(count))
        return self._bits[name, count]

    def number(self, name: Hashable, low: int, high: int) -> Form:
        """Any number from `low` to `high`, as one wide unknown."""
        if high <= low:
            return Form(low)
        if (name, high - low) not in self._numbers:
            unknown = Wide(len(self.names))
            unknown.high = high - low
            self.names.append(name)
            self._numbers[name, high - low] = Form(0, {Monomial([unknown]): 1}, wide=True)
        return self._numbers[name, high - low] + low


class ProofCase:
    """What holds of the inputs that take one way through a function. It may also cover inputs that do not.

    Questions about many bits are answered from intervals.
    Z3 is asked where a wide unknown takes part, or the form is short.
    """

    def __init__(self, unknowns: Unknowns, script: Sequence[int]) -> None:
        self.unknowns, self._script = unknowns, script
        self._taken: list[int] = []
        self.others: list[list[int]] = []  # the scripts of the cases that this one has found and left
        self.values: dict[int, int] = {}  # of the unknowns that have become known
        self.facts: list[Fact] = []
        self.equations: list[Form] = []  # these are 0, and `spellings` uses them
        self.is_exact = True  # it is cleared once the case may hold states that the code never reaches
        self._tests: dict[int, Form] = {}  # each of these bits is set exactly when its form is negative
        self._linked: set[int] = set()  # the unknowns that share a fact with a wide one
        self._serial = count()
        self._current: tuple[int, list[tuple[Fact, set[int]]]] = 0, []  # the facts, with so many values put in

    def choose(self, count: int) -> int:
        """One of 0 to count - 1. Each of the others gets a case too."""
        if count == 0:
            raise CaseEnds
        if count == 1:
            return 0
        if len(self._taken) < len(self._script):
            self._taken.append(self._script[len(self._taken)])
        else:
            self.others += [[*self._taken, other] for other in range(1, count)]
            self._taken.append(0)
        return self._taken[-1]

    def trial(self, script: Sequence[int]) -> ProofCase:
        """A case that knows what this one does, and makes choices of its own."""
        other = ProofCase(self.unknowns, script)
        other.values, other.facts, other.equations = dict(self.values), list(self.facts), list(self.equations)
        other._tests, other._linked = dict(self._tests), set(self._linked)
        return other

    def fresh(self, low: int, high: int) -> Form:
        """A new unknown number."""
        return self.unknowns.number(("fresh", next(self._serial)), low, high)

    # What is known. None of these splits the proof.

    def now(self, form: Number) -> Form:
        return as_form(form).given(self.values)

    def bit_now(self, bit: Bit) -> Bit:
        return bit if isinstance(bit, int) else simplest(bit.given(self.values))

    def bounds(self, form: Number) -> tuple[int, int]:
        """No value is outside these. They come from intervals and single facts, so they may be loose."""
        form = self.now(form)
        is_apart = form.terms.keys().isdisjoint
        near = tuple([fact for fact, _ in self._facts_now() if not (fact.outside or is_apart(fact.form.terms))])
        return self.unknowns.bounds(form, near) if near else form.interval()

    def _facts_now(self) -> list[tuple[Fact, set[int]]]:
        """Each with its unknowns. Facts and values are only ever added."""
        if self._current[0] != len(self.values):
            self._current = len(self.values), []
        current = self._current[1]
        for fact in self.facts[len(current) :]:
            form = self.now(fact.form)
            current.append((fact if form is fact.form else fact._replace(form=form), form.unknowns()))
        return current

    def holds(self, form: Number, low: int | None, high: int | None) -> bool:
        """True only if the form is within these ends for every input of this case. None stands for no end."""
        if isinstance(form, int):
            return (low is None or low <= form) and (high is None or form <= high)
        return not self._is_possible(self._fact(form, low, high, outside=True))

    def are_equal(self, a: Number, b: Number) -> bool:
        return a == b or self.holds(a - b, 0, 0)

    def only_value(self, form: Number) -> int | None:
        """Its value, if that is shown to be the same for every input of this case."""
        low, high = self.bounds(form := self.now(form))
        found = [low] if low == high else self.unknowns.solver.values(self._about(form), form, 1)
        return found[0] if found else None

    def is_empty(self) -> bool:
        """True only if no input falls in this case."""
        facts = [fact._replace(form=self.now(fact.form)) for fact in self.facts]
        return bool(facts) and not self.unknowns.solver.is_possible(facts)

    def _fact(self, form: Number, low: int | None, high: int | None, outside: bool = False) -> Fact:
        form = self.now(form)
        least, most = form.interval()
        return Fact(form, least if low is None else low, most if high is None else high, outside)

    def _is_possible(self, fact: Fact) -> bool:
        least, most = fact.form.interval()
        if not (fact.low <= least and most <= fact.high):
            least, most = self.bounds(fact.form)
        if fact.low <= least and most <= fact.high:
            return not fact.outside
        if most < fact.low or fact.high < least:
            return fact.outside
        terms = fact.form.terms.keys()
        if not self._needs_solver(fact.form) and (len(terms) > _FEW_TERMS or self._is_free(terms)):
            return fact._replace(outside=not fact.outside) not in self.facts
        return self.unknowns.solver.is_possible([*self._about(fact.form), fact])

    def _is_free(self, terms: KeysView[Monomial]) -> bool:
        """Whether these are single bits, of which nothing is known. Z3 would then add little to their interval."""
        return max(map(len, terms)) == 1 and all(terms.isdisjoint(fact.form.terms) for fact in self.facts)

    def _needs_solver(self, form: Form) -> bool:
        return form.wide or (bool(self._linked) and not self._linked.isdisjoint(form.unknowns()))

    def _about(self, form: Form) -> list[Fact]:
        """The facts that a chain of shared unknowns ties to this form."""
        reached, found = form.unknowns(), list[Fact]()
        left = self._facts_now()
        while near := [each for each in left if not reached.isdisjoint(each[1])]:
            left = [each for each in left if reached.isdisjoint(each[1])]
            found += [fact for fact, _ in near]
            reached.update(*(unknowns for _, unknowns in near))
        return found

    def spellings(self, form: Form) -> list[Form]:
        """Forms that equal this one in this case."""
        return [self.now(form), *(self.now(form + zero * sign) for zero in self.equations for sign in (1, -1))]

    def congruent(self, a: Form, b: Form, modulus: int) -> bool:
        """True only if a = b modulo `modulus`, for every input of this case."""
        return any(all(c % modulus == 0 for c in (f.constant, *f.terms.values())) for f in self.spellings(a - b))

    # Learning more.

    def assume(self, form: Number, low: int | None, high: int | None) -> None:
        """Leaves out the inputs for which the form is not within these ends."""
        self._learn(self._fact(form, low, high))

    def _learn(self, fact: Fact) -> None:
        form, low, high, outside = fact
        least, most = form.interval()
        inside, apart = low <= least and most <= high, most < low or high < least or high < low
        if inside or apart:
            if apart != outside:
                raise CaseEnds
            return
        if fact in self.facts:
            return
        self.facts.append(fact)
        if self._needs_solver(form):
            self._linked |= form.unknowns()
        if outside:
            return
        # An unknown is settled if it has only one value that keeps the form within reach of the ends.
        for monomial, c in sorted(form.terms.items(), key=lambda term: -abs(term[1])):
            if len(monomial) == 1:
                (unknown,) = monomial
                top = unknown.high if isinstance(unknown, Wide) else 1
                rest_low, rest_high = least - min(c * top, 0), most - max(c * top, 0)
                a, b = (low - rest_high, high - rest_low) if c > 0 else (rest_low - high, rest_high - low)
                first, last = max(-(-a // abs(c)), 0), min(b // abs(c), top)
                if first > last:
                    raise CaseEnds
                if first == last:
                    self.values[unknown] = first
                    least, most = rest_low + c * first, rest_high + c * first

    def is_within(self, form: Number, low: int | None, high: int | None) -> bool:
        """The proof splits if both answers are possible."""
        inside = self._fact(form, low, high)
        least, most = inside.form.interval()
        if inside.high >= most:
            outside = Fact(inside.form, least, inside.low - 1)
        elif inside.low <= least:
            outside = Fact(inside.form, inside.high + 1, most)
        else:
            outside = inside._replace(outside=True)
        possible = [fact for fact in (inside, outside) if fact.low <= fact.high and self._is_possible(fact)]
        fact = possible[self.choose(len(possible))]
        if len(possible) == 2:
            self._learn(fact)
        return fact is inside

    def is_negative(self, form: Form) -> Bit:
        """The answer as a bit, which splits the proof only when it is decided."""
        low, high = self.bounds(form)
        if high < 0 or low >= 0:
            return int(high < 0)
        (bit,) = self.unknowns.bits(("negative", form), 1)
        self._tests[_first(bit)] = form
        return bit

    def decide(self, bit: Bit) -> int:
        """A bit's value. The proof splits if it can have both."""
        while isinstance(bit := self.bit_now(bit), Form):
            unknown = _first(bit)
            if unknown in self._tests:
                self.values[unknown] = int(not self.is_within(self._tests[unknown], 0, None))
            elif unknown in self._linked:
                self.values[unknown] = int(self.is_within(Form(0, {Monomial([unknown]): 1}), 1, 1))
            else:
                self.values[unknown] = self.choose(2)
        return bit

    def answer_tests(self) -> None:
        """Gives its value to each test whose form has become known."""
        for unknown, form in self._tests.items():
            if not (now := self.now(form)).terms:
                self.assume(Form(0, {Monomial([unknown]): 1}) - int(now.constant < 0), 0, 0)

    def settle(self, form: Form) -> None:
        """Decides each bit of the form that stands for a test, and carries bounds across the equations."""
        for unknown in sorted(form.unknowns() & self._tests.keys()):
            self.decide(Form(0, {Monomial([unknown]): 1}))
        for fact in list(self.facts):
            for spelling in self.spellings(fact.form)[1:]:
                if len(spelling.terms) <= len(fact.form.terms):
                    self.assume(fact.form, *self.bounds(spelling))

    def value_of(self, form: Number) -> int:
        """A number's value. Each one that it can have gets a case."""
        form = self.now(form)
        if not form.terms:
            return form.constant
        if self._needs_solver(form):
            values: Sequence[int] | None = self.unknowns.solver.values(self._about(form), form, _MOST_VALUES)
        else:
            low, high = self.bounds(form)
            values = range(low, high + 1) if high - low < _MOST_VALUES else None
        if values is None:
            raise Unproved("the prover needs the value of a number that can have too many")
        value = values[self.choose(len(values))]
        self.assume(form, value, value)
        return value

    # New numbers that are defined by old ones.

    def divide(self, form: Number, divisor: int) -> tuple[Form, Form]:
        """The quotient, rounded down, and the remainder."""
        form = self.now(form)
        exact = {m: c // divisor for m, c in form.terms.items() if c % divisor == 0}
        whole = Form(form.constant // divisor, exact, form.wide)
        rest = form - whole * divisor
        low, high = self.bounds(rest)
        if low // divisor == high // divisor:
            return whole + low // divisor, rest - low // divisor * divisor
        least, most = rest.interval()
        quotient = self.unknowns.number(("quotient", rest, divisor), least // divisor, most // divisor)
        self.assume(rest - quotient * divisor, 0, divisor - 1)
        return self.now(whole + quotient), self.now(rest - quotient * divisor)

    def bits_of(self, form: Number) -> tuple[Bit, ...]:
        """Of a number that must not be negative."""
        form = self.now(form)
        if not self.holds(form, 0, None):
            raise Unproved("the prover needs the bits of a number that may be negative")
        size = self.bounds(form)[1].bit_length()
        if (own := own_bits(form, size)) is not None:
            return own
        bits = self.unknowns.bits(("bits", form), size)
        self._linked |= form.unknowns()
        self.assume(number_of(bits) - form, 0, 0)
        return bits


def _bounds(form: Form, facts: Sequence[Fact]) -> tuple[int, int]:
    low, high = form.interval()
    for fact, least, most, _ in facts:
        (a, b), (c, d) = (form - fact).interval(), (form + fact).interval()
        low, high = max(low, a + least, c - most), min(high, b + most, d - least)
    return low, high


def _first(form: Form) -> int:
    return min(map(min, form.terms))


def every_case(unknowns: Unknowns, most: int) -> Iterator[ProofCase]:
    """The caller runs the function in each case before it asks for the next."""
    scripts: list[list[int]] = [[]]
    for _ in range(most):
        case = ProofCase(unknowns, scripts.pop())
        yield case
        scripts += case.others
        if not scripts:
            return
    raise Unproved("the proof has too many cases")
