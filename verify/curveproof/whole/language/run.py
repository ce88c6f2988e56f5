"""The state of one case of a proof, and numbers that fill several limbs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from curveproof.prove.kernels import KernelProofs
from curveproof.whole.failures import Unproved
from curveproof.whole.language.definitions import Definitions
from curveproof.whole.language.integers import as_number, known
from curveproof.whole.language.objects import ByteOf, Bytes, Storage
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.cases import ProofCase
from curveproof.whole.numbers.forms import Form, as_form, simplest
from curvespec.bundle import Bundle, Proof

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Context:
    """A bundle, with the proofs of its kernels and formulas by symbol. Its tables have been checked."""

    bundle: Bundle
    kernels: KernelProofs
    proofs: Mapping[str, Proof]
    definitions: Definitions
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """make(self, *arguments), computed once for the bundle."""
        if (make, arguments) not in self._kept:
            self._kept[make, arguments] = make(self, *arguments)
        kept: T = self._kept[make, arguments]
        return kept


@dataclass
class Premises:
    """What a proof rests on: other obligations, which must be proved too, and assumptions in the record's words."""

    obligations: dict[Any, None] = field(default_factory=dict)
    assumptions: dict[str, None] = field(default_factory=dict)


class Run:
    """One case of one obligation. `place` is the file and line that are being run."""

    def __init__(self, context: Context, case: ProofCase, premises: Premises, call: Callable[..., Any]) -> None:
        self.context, self.bundle, self.case, self.premises = context, context.bundle, case, premises
        self.call = call  # runs the body of the obligation's function, on these arguments
        self.place = ("", 0)
        self.returns: dict[str, str] = {}  # for messages: where each function last returned
        self.events = 0  # counts the calls that change something outside the C's objects, such as a random source
        self.ghosts: dict[str, Storage] = {}  # objects that only hints can name, for state outside the C
        self.may_not_end = ""  # if it is set, a loop needs no measure, and this is assumed in its place
        self.marked: list[tuple[tuple[str, int], int]] = []  # each value that the code has made public, after its place
        self.public: dict[Hashable, object] = {}  # what the specification makes public, by name
        self.may_disclose = False  # it is set where the call has no secret, or an external hash has failed
        self.in_stand_in = False
        self._theories: dict[Any, Any] = {}

    def theory(self, kind: Callable[[Run], T]) -> T:
        """kind(self), made once for this case. Each subject keeps what it knows in one."""
        if kind not in self._theories:
            self._theories[kind] = kind(self)
        theory: T = self._theories[kind]
        return theory

    def hash_returns_status(self) -> bool:
        """Which form an external hash's header has. The proof splits when this is first asked."""
        return self.theory(_either)

    def mark(self, value: Any) -> None:
        self.marked.append((self.place, known(self.case, value)))

    def reveal(self, name: Hashable, fact: T) -> T:
        """What a lemma makes public, its caller may not. So a stand-in marks it, as the code has."""
        if self.in_stand_in:
            self.mark(int(bool(fact)))
        else:
            self.public.setdefault(name, fact)
        return fact

    def needs(self, obligation: Hashable) -> None:
        self.premises.obligations[obligation] = None

    def assumes(self, *assumptions: str) -> None:
        self.premises.assumptions.update(dict.fromkeys(assumptions))

    def pointer_to(self, name: str) -> PointerType:
        """To one of the bundle's types, by its name less the prefix."""
        return PointerType(self.context.definitions.named(f"{self.bundle.prefix}_{name}"))

    def as_integer(self, cell: Any) -> Any:
        """What C gets when it reads a cell."""
        if type(cell) is LimbOf:
            return cell.stored.limb(self, cell.place)
        if isinstance(cell, ByteOf | Bytes):
            raise Unproved("this depends on the order of bytes in memory")
        return cell

    def number_in(self, cells: Sequence[Any]) -> Form:
        """The number whose limbs these are."""
        if stored := stored_in(cells):
            return stored.number(self)
        total, at = Form(0), 0
        while at < len(cells):
            cell, count = cells[at], 1
            if type(cell) is LimbOf and isinstance(cell.stored, StoredNumber):  # its neighbours are taken with it
                while at + count < len(cells) and cells[at + count] == LimbOf(cell.stored, cell.place + count):
                    count += 1
                part: Form | int = cell.stored.part(self, cell.place, count)
            else:
                part = as_number(self.case, self.as_integer(cell))
            total, at = total + part * (1 << self.bundle.limb_bits * at), at + count
        return total

    def is_below(self, cells: Sequence[Any], bound: int) -> bool:
        """True only if the number in these limbs is."""
        if stored := stored_in(cells):
            return stored.is_below(self, bound)
        return self.case.holds(self.number_in(cells), None, bound - 1)


def _either(run: Run) -> bool:
    return bool(run.case.choose(2))


class Stored:
    """A number that fills several limbs, and is kept in one piece while they are only moved."""

    limbs: int

    def number(self, run: Run) -> Form:
        raise NotImplementedError

    def limb(self, run: Run, place: int) -> Any:
        return simplest(self.part(run, place, 1))

    def above(self, run: Run, place: int) -> Form:
        """The number in the limbs from this place up."""
        if place == self.limbs:
            return Form(0)
        return run.case.divide(self.number(run), 1 << run.bundle.limb_bits * place)[0]

    def part(self, run: Run, first: int, count: int) -> Form:
        """The number in some of the limbs. The parts of a number add up to its very form."""
        capacity = 1 << run.bundle.limb_bits * count
        part = self.above(run, first) - self.above(run, first + count) * capacity
        run.case.assume(part, 0, capacity - 1)
        return run.case.now(part)

    def is_below(self, run: Run, bound: int) -> bool:
        return run.case.holds(self.number(run), None, bound - 1)

    def cells(self) -> list[LimbOf]:
        return [LimbOf(self, place) for place in range(self.limbs)]


@dataclass(frozen=True, eq=False)
class StoredNumber(Stored):
    """Whoever makes one has shown that the value fits the limbs, and is not negative."""

    value: Form | int
    limbs: int

    def number(self, run: Run) -> Form:
        return as_form(self.value)


@dataclass(frozen=True, slots=True)
class LimbOf:
    """What a cell holds of such a number."""

    stored: Stored
    place: int


def stored_in(cells: Sequence[Any]) -> Stored | None:
    """The number whose limbs these are, all and in order."""
    if not cells or type(cells[0]) is not LimbOf or len(cells) != (stored := cells[0].stored).limbs:
        return None
    is_whole = all(type(c) is LimbOf and c.stored is stored and c.place == i for i, c in enumerate(cells))
    return stored if is_whole else None
