"""What one case of a proof knows about the elements of a field: which are 0, which are squares, and their numbers.

The atoms of this package are below, and others may add their own. An atom's value depends only on the values of the
Forms and Products in it, and not on their spelling. Any other part may respell itself, by a method `now(case)`.

    ("number", N)                    the residue of the Form N
    ("element", i), ("unit", i)      some element; some element other than 0
    ("any", i)                       an element that the prover has lost track of
    ("root", u)                      the even square root of u, which is a square

An element that is read as a number gets one wide unknown, and one that is read as limbs gets unknown bits. No fact ties
the two together, which keeps Z3's questions small. But each is recognised when it becomes an element again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count
from typing import Any

from curveproof.whole.fields.algebra import NEVER_ZERO, Atom, Product, of_atom, total
from curveproof.whole.language.integers import BITWISE, bits_of
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import CaseEnds, Number
from curveproof.whole.numbers.forms import Bit, Form, as_form, number_of, own_bits

_SMALL = 4  # a sum is read as a sum of numbers only if no factor is larger
_FEW_TERMS = 8  # and is given to Z3 only if it has no more terms


class _Readings(dict[Form, tuple["Residues", Product]]):
    """For each number that an element of either field was read as: that field and element."""

    def __init__(self, run: Run) -> None:
        super().__init__()


class Residues:
    def __init__(self, run: Run, prime: int) -> None:
        self.case, self.prime, self._readings = run.case, prime, run.theory(_Readings)
        self.one, self.zero = Product(prime, 1), Product(prime, 0)
        self.digits: dict[Product, tuple[Bit, ...]] = {}  # of each element that was read as limbs or bytes
        self.numbers: dict[Product, Form] = {}  # and of each that was read as a number
        # Each may say whether an atom is 0, or give None. They are asked once for an atom.
        self.zero_rules: list[Callable[[Atom], Bit | None]] = []
        self._zeros: dict[Atom, Bit] = {}
        self._squares: dict[Product, Product | None] = {}  # a root, or None if there is none
        self._serial, self._known = count(), 0

    def atom(self, *name: Any) -> Product:
        return of_atom(self.prime, name)

    def fresh(self, kind: str) -> Product:
        return self.atom(kind, next(self._serial))

    # Spelling.

    def current(self, element: Product) -> Product:
        """The same value, spelled with all that the case has learned."""
        if self._known != len(self.case.values):
            self._known = len(self.case.values)
            for atom, bit in list(self._zeros.items()):
                if respelled := self._respelled(atom).lone_atom:
                    self._zeros.setdefault(respelled, bit)
        result = self.one * element.factor
        for atom, power in element.powers:
            if atom[0] == "root" and power != 1:
                part = self.current(atom[1] ** (power // 2) * self.atom(*atom) ** (power % 2))
                result *= part
                continue
            part = self._respelled(atom)
            if any(self.case.bit_now(self._zeros.get(each, 0)) == 1 for each in (atom, *dict(part.powers))):
                part = self.zero
            if power < 0 and not part.factor:
                raise CaseEnds
            result *= part**power
        return result

    def _respelled(self, atom: Atom) -> Product:
        if atom[0] == "number":
            return self._residue(self.case.now(atom[1]))
        if atom[0] != "sum":
            return self.atom(*(self._respelled_part(part) for part in atom))
        if (form := self._linear(atom[1])) is not None and not (constant := self._residue(form)).powers:
            return constant
        return total([self.current(term) for term in atom[1]])

    def _respelled_part(self, part: Any) -> Any:
        if isinstance(part, Product) and part.prime == self.prime:
            return self.current(part)
        if isinstance(part, Form):
            return self.case.now(part)
        return part.now(self.case) if hasattr(part, "now") else part

    def shortened(self, element: Product) -> Product:
        """The same value. A long sum of numbers becomes one number."""
        atom = element.lone_atom
        if atom[:1] == ("sum",) and len(atom[1]) > _FEW_TERMS and (form := self._linear(atom[1])) is not None:
            return self._residue(form) * element.factor
        return element

    def are_equal(self, a: Product, b: Product) -> bool:
        """True only if they are, for every input of the case. It does not split the proof."""
        return a == b or not self.current(a - b).factor

    def _spelling_in(self, table: Iterable[Product], element: Product) -> Product:
        return element if element in table else next((e for e in table if self.are_equal(e, element)), element)

    # Tests.

    def is_zero(self, element: Product) -> Bit:
        """As a bit, which the case remembers once it is decided."""
        if element.is_unit:
            return 0
        if not all(atom in self._zeros or atom[0] in NEVER_ZERO or power < 0 for atom, power in element.powers):
            element = self.current(element)
        bits = [self._is_zero(atom) for atom, power in element.powers if power > 0 and atom[0] not in NEVER_ZERO]
        return self.case.bit_now(reduce(BITWISE["|"], bits or [int(not element.factor)]))

    def _is_zero(self, atom: Atom) -> Bit:
        if atom not in self._zeros:
            answers = (rule(atom) for rule in (*self.zero_rules, self._zero_by_its_parts))
            bit = next((each for each in answers if each is not None), None)
            name = "zero", frozenset([atom]), self.prime
            self._zeros[atom] = self.case.unknowns.bits(name, 1)[0] if bit is None else bit
        return self._zeros[atom]

    def _zero_by_its_parts(self, atom: Atom) -> Bit | None:
        if atom[0] == "root":
            return self.is_zero(atom[1])
        terms = atom[1] if atom[0] == "sum" else [self.atom(*atom)]
        scaled = ([each * pow(term.factor, -1, self.prime) for each in terms] for term in terms)
        forms = [form for each in scaled if (form := self._linear(each, _SMALL)) is not None]
        if not forms:
            return None
        # Of the multiples of one sum, the choice must not depend on the order of a set.
        form = min(
            forms,
            key=lambda f: (
                (f.interval()[1] - f.interval()[0], -f.terms[min(f.terms, key=sorted)]) if f.terms else (0, 0)
            ),
        )
        if (least := self._least_residue(form)) is not None:
            return self.case.is_negative(least - 1)
        low, high = self.case.bounds(form)
        if (multiple := high - high % self.prime) - self.prime >= low:
            return None
        return BITWISE["&"](self.case.is_negative(form - multiple - 1), self.case.is_negative(multiple - 1 - form))

    def assume_zero(self, element: Product, is_zero: bool) -> None:
        """Leaves out the inputs for which the answer is the other one."""
        if self.case.decide(self.is_zero(element)) != is_zero:
            raise CaseEnds

    def inverse(self, element: Product) -> Product:
        """It is 0 for 0. The proof splits if the element may be 0."""
        return self.zero if self.case.decide(self.is_zero(element)) else element**-1

    def square_root(self, element: Product) -> Product | None:
        """The even one, or None if there is none. The proof splits on that."""
        element = self._spelling_in(self._squares, element)
        if element not in self._squares:
            self._squares[element] = self.atom("root", element) if self.case.choose(2) else None
            if self._squares[element] is None:
                self.assume_zero(element, False)
        return self._squares[element]

    # Numbers.

    def residue_of(self, number: Number) -> Product:
        form = self.case.now(number)
        for read, (field, element) in self._readings.items() if form.terms else ():
            if self.case.now(read) == form:
                return element if field is self else self._residue(self.case.now(field.number(element)))
        return self._residue(form)

    def _residue(self, form: Form) -> Product:
        if not all(c % self.prime for c in form.terms.values()):
            form = Form(form.constant, {m: c for m, c in form.terms.items() if c % self.prime}, form.wide)
        return self.atom("number", form) if form.terms else self.one * form.constant

    def _linear(self, terms: Iterable[Product], largest: int | None = None) -> Form | None:
        """A number that is congruent to the sum, if each term is a multiple of one."""
        parts: list[tuple[Number, int]] = []
        for term in terms:
            factor = term.factor - self.prime if 2 * term.factor > self.prime else term.factor
            atom, monomial = term.lone_atom, Product(self.prime, 1, term.powers)
            number = 1 if not term.powers else atom[1] if atom[:1] == ("number",) else self.numbers.get(monomial)
            if number is None or (term.powers and largest and abs(factor) > largest):
                return None
            parts.append((number, factor))
        return self.case.now(sum(number * factor for number, factor in parts))

    def _least_residue(self, form: Form) -> Form | None:
        """The remainder, if that takes no new unknown or Z3 can follow it."""
        low, high = self.case.bounds(form)
        if low // self.prime == high // self.prime:
            return form - low // self.prime * self.prime
        return self.case.divide(form, self.prime)[1] if form.wide and len(form.terms) <= _FEW_TERMS else None

    def _exact_number(self, element: Product) -> Form | None:
        atom = (element := self.current(element)).lone_atom
        form = self._linear([term * element.factor for term in atom[1]] if atom[:1] == ("sum",) else [element], _SMALL)
        return None if form is None else self._least_residue(form)

    def number(self, element: Product) -> Form:
        """The least one with this residue."""
        key = self._spelling_in(self.numbers, element)
        if key not in self.numbers:
            if (form := self._exact_number(key)) is None:
                zero, form = self.is_zero(key), self.case.unknowns.number(("number of", key), 0, self.prime - 1)
                self.case.assume(form + zero, 1, None)
                self.case.assume(form + zero * (self.prime - 1), None, self.prime - 1)
            self.numbers[key], self._readings[form] = form, (self, key)
        return self.numbers[key]

    def digits_of(self, element: Product) -> tuple[Bit, ...]:
        """The bits of that number, least first."""
        if element not in self.digits:
            key = self._spelling_in(self.digits, element)
            self.digits[element] = self.digits[key] if key in self.digits else self._new_digits(element)
        return self.digits[element]

    def _new_digits(self, element: Product) -> tuple[Bit, ...]:
        size, now = self.prime.bit_length(), self.current(element)
        if not now.powers:
            return bits_of(now.factor)
        if now.lone_atom[:1] == ("number",) and now.factor == 1:
            form = as_form(now.lone_atom[1])
            if (own := own_bits(form, size)) is not None and self.case.bounds(form)[1] < self.prime:
                return own
        bits: tuple[Bit, ...] = self.case.unknowns.bits(("digits", element), size)
        if now.lone_atom[:1] == ("root",) and now.factor in (1, self.prime - 1):
            if self.case.decide(self.is_zero(now)):
                return ()
            bits = (int(now.factor != 1), *bits[1:])
        self.case.assume(number_of(bits), None, self.prime - 1)
        self._readings[number_of(bits)] = self, element
        return bits
