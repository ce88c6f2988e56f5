"""The lemmas for the function that splits a scalar into parts, and for its helper.

`curveproof.split` defines the parts from the table, and proves that they stand for the scalar and fit their columns.
Here it is proved that the C computes those parts.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from curveproof.split import Split
from curveproof.tables import split_of
from curveproof.whole.failures import require
from curveproof.whole.gcds.operands import (
    cells_at,
    cells_for,
    limb_type,
    new_limbs,
    number_at,
    number_in,
    require_apart,
    write,
)
from curveproof.whole.kernels.calls import Cells, own_object
from curveproof.whole.language.integers import UNSIGNED, known
from curveproof.whole.language.limbs import limbs_for, limbs_of_bits, order_of, scalar_limbs
from curveproof.whole.language.run import Context, LimbOf, Run, StoredNumber
from curveproof.whole.language.types import PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form, number_of
from curveproof.whole.obligations import Lemma

_MOST_WORDS = 16


def _table(context: Context, name: str) -> Split:
    return split_of(context.bundle, context.kernels, name)


@dataclass(frozen=True)
class SplitScalar(Lemma):
    """(u, k), for k below n: u = a word for each part. They fit their columns, and together stand for k."""

    outline = "v:pp"
    table: ClassVar[str] = "split"

    def scalar_at(self, run: Run, at: Any, limbs: int) -> Number:
        return number_at(run, at, limbs)

    def any_part(self, run: Run, name: Any, columns: int, limbs: int) -> tuple[Form, Cells]:
        """A number of so many bits, and its limbs."""
        bits, width = run.case.unknowns.bits(name, columns), run.bundle.limb_bits
        return number_of(bits), limbs_of_bits(bits, width, limbs)

    def _sizes(self, run: Run) -> tuple[Split, int, int]:
        self.require_prototype(run, None, *[PointerType(limb_type(run))] * 2)
        split = run.context.once(_table, self.table)
        return split, scalar_limbs(run), limbs_for(run, split.word)

    def prove(self, run: Run) -> None:
        """A word that is congruent to a part is that part, since both are below the same power of 2."""
        (split, limbs, word), case = self._sizes(run), run.case
        k, u = case.fresh(0, order_of(run) - 1), new_limbs(run, "u", [None] * len(split.basis) * word)
        run.call(u, new_limbs(run, "k", cells_for(run, k, limbs), const=True))
        scale = 1 << split.word * split.words
        factors = [case.divide(k * times + bias, scale)[0] for times, bias in zip(split.multipliers, split.biases)]
        for j in range(len(split.basis)):
            part = k * split.unit[j] + split.offset[j] - sum(a * row[j] for a, row in zip(factors, split.basis))
            found = number_at(run, u.moved(run.bundle.limb_bits, j * word), word)
            require(case.congruent(found, part, 1 << split.word), f"word {j} of u is the part that the table defines")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (split, limbs, word), (u, at), n, case = self._sizes(run), arguments, order_of(run), run.case
        require_apart(run, (u, len(split.basis) * word), (at, limbs))
        k = self.scalar_at(run, at, limbs)
        require(case.holds(k, 0, n - 1), "k is below n")
        parts = [self.any_part(run, (self.table, j, k), split.columns, word) for j in range(len(split.basis))]
        total = sum((number * weight for (number, _), weight in zip(parts, split.meaning.weights)), Form(0))
        excess = total - k - split.meaning.deficit
        low, high = excess.interval()
        case.equations.append(excess - case.fresh(low // n, high // n) * n)
        write(run, u, [cell for _, cells in parts for cell in cells])
        case.is_exact = False


@dataclass(frozen=True, eq=False)
class _UpperLimbs(StoredNumber):
    """What is left of `total` without its lowest limbs. So a sum that is built row by row keeps one plain form."""

    total: Form
    dropped: int

    def above(self, run: Run, place: int) -> Form:
        if place == self.limbs:
            return Form(0)
        return run.case.divide(self.total, 1 << run.bundle.limb_bits * (self.dropped + place))[0]


@dataclass(frozen=True)
class MultiplyRow(Lemma):
    """(t, a, b, count): t[0..count] = t[1..count] + a * b[0..count - 1], in words. t overlaps neither a nor b.

    Each count has a proof. The name ends in the limbs of a word, or else those are the table `split`'s.
    """

    outline = "v:pppn"
    count: int = 1

    def _word(self, run: Run) -> int:
        self.require_prototype(run, None, *[PointerType(limb_type(run))] * 3, UNSIGNED)
        ending = self.symbol.rpartition("_")[2]
        return int(ending) if ending.isdigit() else limbs_for(run, run.context.once(_table, "split").word)

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        require(1 <= (count := known(run.case, arguments[3])) <= _MOST_WORDS, f"count is from 1 to {_MOST_WORDS}")
        return replace(self, count=count)

    def prove(self, run: Run) -> None:
        word, count, case, width = self._word(run), self.count, run.case, run.bundle.limb_bits
        size = count * word
        old, a, b = (case.fresh(0, (1 << width * limbs) - 1) for limbs in (size, word, size))
        t = new_limbs(run, "t", [None] * word + cells_for(run, old, size))
        inputs = (("a", cells_for(run, a, word)), ("b", cells_for(run, b, size)))
        run.call(t, *(new_limbs(run, name, cells, const=True) for name, cells in inputs), count)
        require(case.are_equal(number_at(run, t, size + word), old + a * b), "t is the sum")

    def stand_in(self, run: Run, *arguments: Any) -> None:
        (t, a, b), word, case, width = arguments[:3], self._word(run), run.case, run.bundle.limb_bits
        size = self.count * word
        require_apart(run, (t, size + word), (a, word))
        require_apart(run, (t, size + word), (b, size))
        old = cells_at(run, own_object(t).moved(width, word), size)
        stored = old[0].stored if isinstance(old[0], LimbOf) else None
        if isinstance(stored, _UpperLimbs) and old == stored.cells()[word:]:
            total, dropped = stored.total, stored.dropped + word
        else:
            total, dropped = number_in(run, old), 0
        total += number_at(run, a, word) * number_at(run, b, size) * (1 << width * dropped)
        write(run, t, _UpperLimbs(case.divide(total, 1 << width * dropped)[0], size + word, total, dropped).cells())
