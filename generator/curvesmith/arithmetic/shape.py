"""What the form of a modulus allows: the reductions that apply, and the representation that goes with each."""

from dataclasses import dataclass
from functools import cached_property

REDUCTIONS = ("pseudo-mersenne", "rsr", "solinas", "montgomery", "barrett")
_FOLDING = REDUCTIONS[:3]
_SMALL_DIGIT = 2
_MOST_TERMS = 16  # additions in a column beyond which a Solinas reduction is not worth the name


@dataclass(frozen=True)
class Plan:
    """How a field's elements are stored and reduced."""

    modulus: int
    bits: int
    reduction: str
    looped: bool = False  # the product is a loop
    compact: bool = False  # every kernel is a loop
    half_unrolled: tuple[str, ...] = ()  # of mul and sqr, those that are a loop over Karatsuba's three products
    no_room_to_square: bool = False  # the flash holds an unrolled product, but not a squaring beside it
    fused_multiply_add: bool = False  # as in the target's KernelCosts

    @property
    def limbs(self) -> int:
        return -(-self.modulus.bit_length() // self.bits)

    @property
    def has_loops(self) -> bool:
        """Whether a product or a square walks over its operands, which therefore have to be in memory."""
        return self.looped or bool(self.half_unrolled)

    @property
    def capacity(self) -> int:
        """One more than the largest value that the limbs can hold."""
        return 1 << self.bits * self.limbs

    @cached_property
    def montgomery_folds(self) -> bool:
        """Whether Montgomery's reduction stops once the result fits the limbs: a carry out of them folds cheaply."""
        fills = self.fused_multiply_add and self.reduction == "montgomery" and self.capacity < 2 * self.modulus
        return fills and not self.compact and "solinas" in reductions(self.modulus, self.bits)

    @property
    def folds(self) -> bool:
        """Whether values are not fully reduced: any value of the limbs is valid, and an overflow is folded back in."""
        return self.reduction in _FOLDING or self.montgomery_folds

    @property
    def shift(self) -> int:
        """The radix R is 2^(bits * shift): reducing a product also shifts it right by this many limbs."""
        return {"rsr": self.limbs // 2, "montgomery": self.limbs}.get(self.reduction, 0)

    @property
    def radix(self) -> int:
        return 1 << self.bits * self.shift

    @property
    def bound(self) -> int:
        """Every element is below this."""
        if self.folds:
            return self.capacity
        lazy = self.reduction == "montgomery" and not self.compact and 4 * self.modulus <= self.capacity
        return 2 * self.modulus if lazy else self.modulus

    @property
    def fold_constant(self) -> int:
        """What a carry out of the top limb is congruent to."""
        return self.capacity % self.modulus


def small_digits(value: int, bits: int) -> dict[int, int] | None:
    """Position -> digit, in base 2^bits with signed digits, if all of them are small."""
    digits, position, base = {}, 0, 1 << bits
    while value:
        digit = (value + base // 2) % base - base // 2
        if abs(digit) > _SMALL_DIGIT:
            return None
        if digit:
            digits[position] = digit
        value, position = (value - digit) >> bits, position + 1
    return digits


def fold_matrix(plan: Plan) -> list[dict[int, int]] | None:
    """For each limb of a product, the result's columns that it is added to, and how often (Solinas 1999).

    With the range shifted representation the lowest limbs fold upward too (Park, Chang, Lee and Hong 2020).
    """
    size = plan.limbs
    top = small_digits(plan.fold_constant, plan.bits)
    if top is None or max(top) >= size or (plan.shift and abs(top.get(0, 0)) != 1):
        return None
    matrix = [{i: 1} for i in range(size)]
    for _ in range(size - plan.shift):
        shifted = {i + 1: c for i, c in matrix[-1].items()}
        matrix.append(_plus(shifted, top, shifted.pop(size, 0)))
    for _ in range(plan.shift):
        cleared = _plus(matrix[0], {**top, size: -1}, -matrix[0].get(0, 0) * top[0])
        matrix.insert(0, {i - 1: c for i, c in cleared.items()})
    heaviest = max(sum(abs(row.get(i, 0)) for row in matrix) for i in range(size))
    return matrix if heaviest <= _MOST_TERMS else None


def _plus(row: dict[int, int], other: dict[int, int], times: int) -> dict[int, int]:
    total = {i: row.get(i, 0) + times * other.get(i, 0) for i in sorted({*row, *other})}
    return {i: c for i, c in total.items() if c}


def reductions(modulus: int, bits: int) -> list[str]:
    """The reductions that work for this odd modulus, the likeliest to be fastest first."""
    width = modulus.bit_length()
    gap = (1 << width) - modulus
    works = {
        "pseudo-mersenne": 2 * gap.bit_length() <= width + 2,
        **{
            name: 4 * gap < modulus and width > bits and fold_matrix(Plan(modulus, bits, name)) is not None
            for name in ("rsr", "solinas")
        },
    }
    return [name for name in REDUCTIONS if works.get(name, True)]


def describe(modulus: int) -> str:
    """The usual name for the modulus's form."""
    gap = (1 << modulus.bit_length()) - modulus
    if gap == 1:
        return "Mersenne"
    if gap.bit_length() <= min(64, modulus.bit_length() // 2):
        return "pseudo-Mersenne"
    if "solinas" in reductions(modulus, 8):
        return "Solinas"
    return "Montgomery-friendly" if modulus % (1 << 32) in (1, (1 << 32) - 1) else "no special form"
