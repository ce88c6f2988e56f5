"""Instruction selection for AArch64. MUL and UMULH keep the flags, so products are made as a carry chain needs them."""

import itertools
from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import ADDITIONS, ALWAYS_KEEP, SUBTRACTIONS, Flag
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.form import Form
from curvesmith.machine.hints import Number
from curvesmith.machine.ir import Carry, Op, Pointer, Value
from curvesmith.machine.uniform import UniformAllocator
from curvesmith.targets.aarch64.code import ONES, SCRATCH, is_pattern

LOGIC, CHOICES = ("and", "or", "xor"), ("csel", "csneg")
_KEEP_CARRY = ALWAYS_KEEP | {*LOGIC, "shl", "shr", "sar", "extr", "mullo", "mulhi", *CHOICES, "hold CS", "advance"}
_READERS = {"adc": ADDITIONS, **dict.fromkeys(("sbc", "mask", *CHOICES), SUBTRACTIONS)}


class A64Builder(KernelBuilder):
    """Adds these operations:

    mullo, mulhi        the two limbs of a product;   sar: an arithmetic shift
    extr                the second source shifted right by `arg` bits, with the first's low bits above it
    csel                the second source if the subtraction before borrowed, else the first;   csneg negates the second
    """

    flags = (Flag(_KEEP_CARRY, _READERS),)
    costs = KernelCosts(
        blocks=(9, 6, 5, 4),
        square_blocks=(16, 4, 6),
        reduces_by_digit=True,
        long_rows=True,
        group=17,
        short_group=17,
        unroll=16,
        scan_width=12,
        scan_together=8,
        conditional_move=True,
        conditional_negation=True,
        fused_operands=True,
        packs_steps=True,
        out_of_order=True,
    )

    def seek(self, pointer: Pointer, index: Value, stride: int) -> None:
        self.ops.append(Op("seek", (), (self.multiply_low(index, self.constant(stride * self.address_unit)),), pointer))

    def sign(self, x: Value) -> Value:
        return self.op("sar", x, arg=self.bits - 1)

    def halve(self, limbs: Sequence[Value]) -> list[Value]:
        low = [self.op("extr", above, x, arg=1) for x, above in itertools.pairwise(limbs)]
        return [*low, self.shift(limbs[-1], -1)]

    # Choices.

    def _as_borrow(self, mask: Value) -> Carry:
        """Whether the mask is set: the borrow that is in the flags, if they still say so, or else a new one."""
        for op in self.ops[::-1]:
            if op.carry_in and (op.name, op.dst) == ("mask", (mask,)):
                return op.carry_in
            if op.carry_out and (op.name, op.src) == ("sub", (self.zero, mask)):
                return op.carry_out
            if op.name not in _KEEP_CARRY:
                break
        return self.subtract(self.zero, mask)[1]

    def choose_limb(self, mask: Value, x: Value, y: Value) -> Value:
        x, y = self.force(x), self.force(y)
        return self.op("csel", x, y, carry=self._as_borrow(mask))

    def negate_limb_if(self, mask: Value, x: Value) -> Value:
        return self.op("csneg", x, x, carry=self._as_borrow(mask))

    def swap_limbs(self, mask: Value, x: Value, y: Value) -> tuple[Value, Value]:
        return self.choose_limb(mask, x, y), self.choose_limb(mask, y, x)

    def gather_limb(self, mask: Value, found: Value, x: Value) -> Value:
        return self.choose_limb(mask, found, x)

    def subtract_if_fits(self, number: Number, constant: int, size: int) -> Number:
        difference, borrow = self.chain_with_carry("sub", number.limbs, self.constants(constant, len(number)).limbs)
        fits = Number([Value()], self.bits, 0, 1)
        self.ops.append(Op("hold CS", arg=f"hold {self.names.number(fits, 'fits')} CS"))
        self.show("d", difference + fits.limbs, number + ((1 << self.bits * len(number)) - constant))
        limbs = [self.op("csel", y, x, carry=borrow) for x, y in zip(number.limbs[:size], difference)]
        return self.show("r", limbs, number - fits * constant, (0, constant - 1))

    # Products.

    def _product(self, x: Value, y: Value) -> Sequence[Value]:
        """Its two limbs, deferred. A power of two is a shift."""
        if x.const in (0, 1) or y.const in (0, 1):
            return super().multiply(x, y)
        self.count_product(x, y)
        x, y = (self.force(limb) for limb in ((y, x) if y.const is None else (x, y)))
        if y.const and y.const.bit_count() == 1:
            return self.shift(x, y.const.bit_length() - 1), self.shift(x, y.const.bit_length() - 1 - self.bits)
        return [Value(deferred=(name, x, y)) for name in ("mullo", "mulhi")]

    def multiply(self, x: Value, y: Value) -> Sequence[Value]:
        return [self.force(limb) for limb in self._product(x, y)]

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        """One carry chain adds the products' low limbs, and another their high limbs; or one chain, if it can."""
        y = self.force(y)
        lows, highs = zip(*(self._product(limb, y) for limb in a))
        columns = zip(self.pad(z, len(a) + 1), [*lows, self.zero], [x, *highs])
        stacks = [self.pad([limb for limb in column if limb is not self.zero], 3) for column in columns]
        total, *others = ([stack[i] for stack in stacks] for i in range(3))
        for addend in others:
            total = self.chain("add", total, addend)
        return total

    def add_squares(
        self, limbs: Sequence[Value], a: Sequence[Value], saved: Value | None
    ) -> tuple[list[Value], Carry | None]:
        return self.chain_with_carry("add", limbs, [limb for x in a for limb in self._product(x, x)], saved)

    def double_and_add_squares(
        self, cross: Sequence[Value], a: Sequence[Value], state: Sequence[Value], last: bool, label: str
    ) -> tuple[list[Value], list[Value]]:
        if state or not last:
            return super().double_and_add_squares(cross, a, state, last, label)
        return self.add_squares(self.chain("add", cross, cross), a, None)[0], []


class A64Allocator(UniformAllocator):
    """Any register suits any value. Neighbouring limbs are loaded together, for LDP."""

    argument_registers = SCRATCH
    updating = ("csel", "sub")

    def form(self, op: Op) -> Form:
        if op.name == "return":
            return Form(inputs={0: 0})
        return Form(swaps=[(0, 1)] if op.name in ("add", "adc", *LOGIC) and op.arg is None else [])

    def direct(self, op: Op, index: int, value: Value) -> bool:
        if value.const is None or op.name in ("return", "loop", "end", "seek"):
            return False
        if value.const == 0 or index == 0 or op.arg is not None:
            return value.const == 0
        if op.name in LOGIC:
            return is_pattern(value.const)
        return op.name in ADDITIONS[:1] + SUBTRACTIONS[:1] and op.src[0].const is None and _is_small(value.const)

    def cost(self, register: int, value: Value) -> float:
        """A register that was last used long ago lets a load move up to its neighbour, and a store down."""
        if self.wanted.get(value) == register:
            return -4
        recent = [ins for ins in self.out[-8:] if register in (*ins.dst, *ins.src)]
        unsaved = 4 * (register not in SCRATCH and register not in self.touched)
        stored = any(ins.name == "store" for ins in recent)
        return (
            unsaved + 2 * (register in self.wanted.values()) + (stored or (bool(recent) and not self._is_inner(value)))
        )

    def _is_inner(self, value: Value) -> bool:
        """Whether it is this operation's result, and no store has just been made."""
        op = self.ops[self.now]
        return value in op.dst and not (self.out and self.out[-1].name == "store")


def _is_small(value: int) -> bool:
    """Whether an addition or a subtraction can hold the constant, or its negative."""
    return min(value, -value & ONES) < 4096
