"""The lemma for `joint_recode_vartime`, which writes two scalars as columns of two signed digits, a byte to a column.

With r digits to choose from, the code r*i + j stands for the i-th least digit of the first scalar and the j-th of the
second. The lemma says that every byte is such a code, and that the digits of each scalar add up to it. It does not say
that the form is sparse.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any

from curveproof.prove.joint import DIGITS, JointColumns
from curveproof.prove.kernels import kernel_file
from curveproof.whole.failures import Unproved, require
from curveproof.whole.kernels.calls import Cells, KernelCall, Meaning, own_object
from curveproof.whole.language.hints import HintFunctions, Predicate
from curveproof.whole.language.integers import Foreign, as_number, fixed, from_bits, known
from curveproof.whole.language.limbs import order_of, scalar_limbs
from curveproof.whole.language.objects import ByteOf, Row, Storage, SymbolicArray, pointer
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES, PointerType
from curveproof.whole.numbers.cases import Number
from curveproof.whole.numbers.forms import Form, Monomial, number_of, simplest
from curveproof.whole.obligations import Lemma
from curveproof.whole.vartime.scalars import Scalar, Shifts, number_at
from curveproof.whole.vartime.sums import Equations, Sum, scaled

LITTLE_ENDIAN = "a limb is stored with its least significant byte first, as on the CPU that the kernels are for"
_MOST_INDEX_BITS = 6
_FEW = 16  # up to here, what a column leaves of a scalar is found by trying every pair


def _kernel_form(context: Context) -> JointColumns | None:
    goals = (contract.goal for contract in context.kernels.contracts.values())
    return next((goal for goal in goals if isinstance(goal, JointColumns)), None)


def digits_of(context: Context) -> tuple[int, ...]:
    """Those of the bundle's joint form, least first. The lemmas are proved for whichever this gives."""
    kernel, steps = _kernel_form(context), context.kernels.tables.get("joint", ())
    has_threes = kernel.largest == 3 if kernel else any(step & 255 >= 9 for step in steps)
    return (-3, -1, 0, 1, 3) if has_threes else (-1, 0, 1)


@dataclass(frozen=True)
class JointRecode(Lemma):
    """For scalars below n, and an array of `columns` bytes."""

    outline = "v:ppp"
    columns: int = 0

    def instance(self, run: Run, *arguments: Any) -> Lemma:
        return replace(self, columns=len(pointer(arguments[0]).storage.cells))

    def prove(self, run: Run) -> None:
        limbs = PointerType(fixed(run.bundle.limb_bits))
        self.require_prototype(run, None, BYTES, limbs, limbs)
        codes, scalars = _WrittenCodes(run, self.columns), list[Scalar | _LittleEndian]()
        for name in "kl":
            by_bytes = run.context.once(_kernel_form)
            scalars.append(
                _LittleEndian(run, name) if by_bytes else Scalar(run, name, scalar_limbs(run), order_of(run) - 1)
            )
        run.call(codes.start(), *(each.start() for each in scalars))
        if codes.count is None or not run.case.are_equal(codes.count, self.columns):
            raise Unproved("not every column is shown to have a code")
        for scalar, total in zip(scalars, codes.sums, strict=True):
            if not run.theory(Equations).same(
                scalar.shifted(0) if isinstance(scalar, Scalar) else scalar.number, total
            ):
                raise Unproved(f"the digits are not shown to add up to {scalar.name}")

    def stand_in(self, run: Run, codes: Any, *scalars: Any) -> None:
        numbers = [number_at(run, each, order_of(run)) for each in scalars]
        if any(each.storage.whole is codes.storage.whole for each in scalars) or codes.storage.width != 8:
            raise Unproved("the codes are not an array of bytes of their own")
        own_object(codes).write(8, [_ReadCodes(run, self.columns, numbers)] * self.columns)


class _LittleEndian(Storage):
    """A scalar with no more bits than n, which can be read as bytes. Only kernels in assembly say what the CPU is."""

    def __init__(self, run: Run, name: str) -> None:
        if not kernel_file(run.bundle).endswith(".S"):
            raise Unproved("this depends on the order of bytes in memory")
        run.assumes(LITTLE_ENDIAN)
        size, most = run.bundle.limb_bits // 8, (1 << order_of(run).bit_length()) - 1
        data = [simplest(run.case.fresh(0, most >> 8 * at & 255)) for at in range(size * scalar_limbs(run))]
        limbs = [_joined(data[at : at + size]) for at in range(0, len(data), size)]
        super().__init__(name, run.bundle.limb_bits, limbs, const=True)
        self.number, self._bytes = _joined(data), Storage(name, 8, data, const=True)

    def as_bytes(self) -> Storage:
        return self._bytes


def _joined(data: Sequence[Number]) -> Number:
    return sum(byte * (1 << 8 * at) for at, byte in enumerate(data))


class _WrittenCodes(SymbolicArray):
    """Takes codes in order, from the first. It keeps their number, and the sum of each scalar's digits."""

    def __init__(self, run: Run, columns: int) -> None:
        super().__init__(run.case, "codes", 8, columns)
        self.columns, self.digits = columns, run.context.once(digits_of)
        self.count: Number | None = 0  # None while a loop's hints have not described it
        self.sums = Sum(), Sum()

    def load(self, at: Number, count: int) -> list[Any]:
        raise Unproved("the prover does not follow a read of the codes while they are written")

    def store(self, at: Number, cells: Sequence[Any]) -> None:
        if self.count is None or not self.case.are_equal(at, self.count):
            raise Unproved("the codes are not shown to be written in order")
        for cell in cells:
            u, v = (scaled(digit, self.count) for digit in self._digits_in(cell))
            self.sums, self.count = (self.sums[0].plus(u), self.sums[1].plus(v)), self.count + 1

    def _digits_in(self, cell: Any) -> Sequence[Number]:
        if isinstance(cell, ByteOf) and isinstance(cell.cell, _PackedCodes):
            return cell.cell.columns[cell.place]
        code, pairs = self.case.now(as_number(self.case, cell)), list(product(self.digits, repeat=2))
        unknowns = sorted(code.unknowns())
        require(not code.wide and len(unknowns) <= _MOST_INDEX_BITS, "a code comes from a small table")
        settings = range(1 << len(unknowns))
        codes = [code.given({each: s >> i & 1 for i, each in enumerate(unknowns)}).constant for s in settings]
        require(all(0 <= each < len(pairs) for each in codes), "this is the code of a column")
        bits = [Form(0, {Monomial([each]): 1}) for each in unknowns]
        return [_looked_up(bits, [pairs[each][scalar] for each in codes]) for scalar in (0, 1)]

    def fill(self, at: Number, count: Number, cell: Any) -> None:
        self.count = None

    def state(self) -> Any:
        return self.count, self.sums

    def is_covered_by(self, state: Any) -> bool:
        return state[0] is None or bool(state == self.state())


def _looked_up(index: Sequence[Form], table: Sequence[Number]) -> Number:
    """A table's entry as a polynomial in the bits of its index, least first. So it splits no case."""
    for bit in index:
        table = [low + bit * (high - low) for low, high in zip(table[::2], table[1::2], strict=True)]
    return simplest(table[0])


class _ReadCodes(Row):
    """The codes as the lemma leaves them. A read of one splits the proof on its value."""

    def __init__(self, run: Run, columns: int, scalars: Sequence[Number]) -> None:
        super().__init__(run.case)
        self.digits, self.columns, most = run.context.once(digits_of), columns, 3 << columns
        self.shifts = [Shifts(run, -most, most) for _ in scalars]
        for shifts, scalar in zip(self.shifts, scalars, strict=True):
            shifts.set(0, scalar)
            shifts.set(columns, 0)

    def load(self, at: Number, count: int) -> list[Any]:
        codes = [self.case.choose(len(self.digits) ** 2) for _ in range(count)]
        for column, code in enumerate(codes):
            for shifts, rank in zip(self.shifts, divmod(code, len(self.digits)), strict=True):
                shifts.has_digit(at + column, self.digits[rank])
        return codes


def _has_codes(run: Run, codes: Any, count: Any) -> bool:
    written = _written(codes).count
    return written is not None and run.case.are_equal(written, as_number(run.case, count))


def _any_codes(run: Run, codes: Any, count: Any) -> None:
    written, most = _written(codes), 3 << _written(codes).columns
    written.count = as_number(run.case, count)
    written.sums = scaled(run.case.fresh(-most, most), 0), scaled(run.case.fresh(-most, most), 0)


def _written(codes: Any) -> _WrittenCodes:
    if not isinstance(storage := pointer(codes).storage, _WrittenCodes):
        raise Unproved("these are not the codes that the function writes")
    return storage


def _recoded(run: Run, codes: Any, scalar: Any) -> Sum:
    if (written := _written(codes)).count is None:
        raise Unproved("the codes hold no value")
    return written.sums[known(run.case, scalar) & 1]


def _digits_from(run: Run, codes: Any, scalar: Any, column: Any) -> Number:
    """The number in one scalar's digits from this column up."""
    row, position = pointer(codes).storage.cells[0], as_number(run.case, column)
    if not isinstance(row, _ReadCodes) or not run.case.holds(position, 0, row.columns):
        raise Unproved("this is not a column of the codes of two scalars")
    return row.shifts[known(run.case, scalar) & 1].at(position)


HINTS: HintFunctions = {
    "has_codes": Predicate(_has_codes, _any_codes),
    "recoded": _recoded,
    "digits_from": _digits_from,
}


# The table of steps, and the kernel that takes its place.


def meaning(call: KernelCall) -> Meaning | None:
    if isinstance(call.contract.goal, JointColumns):
        return partial(_columns, call.contract.goal.largest)
    return _step if call.contract.statement == "r = joint[index], for a public index" else None


def _step(run: Run, index: Any) -> list[Cells]:
    steps, width = run.context.kernels.tables["joint"], run.bundle.limb_bits
    require(len(steps) == 1 << _MOST_INDEX_BITS, "the table has a step for each pair of windows")
    bits = run.case.unknowns.bits(("index", number := as_number(run.case, index)), _MOST_INDEX_BITS)
    run.case.assume(number_of(bits) - number, 0, 0)
    places = range(width * run.context.kernels.table_limbs["joint"])
    entry = [_looked_up(bits, [each >> place & 1 for each in steps]) for place in places]
    return [[from_bits(entry[place:][:width]) for place in places[::width]]]


@dataclass(frozen=True, eq=False)
class _PackedCodes(Foreign):
    """A limb with a code in each byte, the first column lowest. These are the columns' digits."""

    columns: tuple[tuple[Number, ...], ...]


def _columns(largest: int, run: Run, cells: Cells) -> list[Any]:
    """Each column takes a digit from each window, which leaves it even and not negative, and halves it."""
    case, count = run.case, run.bundle.limb_bits // 8
    windows = [as_number(case, run.as_integer(cell)) for cell in cells]
    most = [max(case.bounds(each)[1] for each in windows)]
    if largest != max(run.context.once(digits_of)) or most[0] >> run.bundle.limb_bits - 1:
        raise Unproved("the prover does not follow this use of the kernel for the joint sparse form")
    shifts: list[list[Number]] = [windows]
    for _ in range(count):
        most.append(_most_left(largest, most[-1]))
        shifts.append([simplest(case.fresh(0, most[-1])) for _ in windows])
    columns = (tuple(a - b * 2 for a, b in zip(*shifts[i : i + 2], strict=True)) for i in range(count))
    return [shifts[-1], _PackedCodes(tuple(columns))]


@cache
def _most_left(largest: int, most: int) -> int:
    """Of a window after one column, if neither was above `most`."""
    if most > _FEW:
        return (most + largest) // 2
    return max((a - (a & 1 and DIGITS[largest][a >> 1 & 3][b & 7])) // 2 for a, b in product(range(most + 1), repeat=2))
