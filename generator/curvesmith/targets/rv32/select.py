"""Instruction selection for RV32IM. There is no flag: a sum has carried if it is below an addend, which SLTU tells."""

from collections.abc import Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.form import Form
from curvesmith.machine.ir import Carry, Op, Pointer, Value
from curvesmith.machine.uniform import UniformAllocator
from curvesmith.targets.rv32.code import ARGUMENTS, NEAR, fits, signed

_COMMUTING = ("add", "and", "or", "xor")


class Rv32Builder(KernelBuilder):
    """Adds `mullo` and `mulhi`, the two limbs of a product, and `sar`, an arithmetic shift."""

    costs = KernelCosts(
        blocks=(8, 4, 6),
        square_blocks=(8, 4, 6),
        loop_blocks=(4, 8, 2, 1),
        reduction_loop_blocks=(4, 2, 1),
        karatsuba_from=12,
        single_pass_from=4,
        group=17,
        short_group=17,
        counts_carries=True,
        quick_low_product=True,
    )
    exact_rows = True

    def seek(self, pointer: Pointer, index: Value, stride: int) -> None:
        size = stride * self.address_unit
        is_power = size.bit_count() == 1
        offset = self.shift(index, size.bit_length() - 1) if is_power else self.multiply_low(index, self.constant(size))
        self.ops.append(Op("seek", (), (offset,), pointer))

    def restore_carry(self, name: str, saved: Value) -> Carry:
        """0 - saved borrows unless it is zero, and with no flag a borrow is as good as a carry."""
        return self.subtract(self.zero, saved)[1]

    def chain_saving_carry(
        self, name: str, xs: Sequence[Value], ys: Sequence[Value], carry: Value | None = None
    ) -> tuple[list[Value], Value]:
        """A sum's saved carry is a bit, so a loop of single limbs adds it as it is."""
        if name != "add" or len(xs) > 1 or carry is None or carry is self.zero or self.zero in (*xs, *ys):
            return super().chain_saving_carry(name, xs, ys, carry)
        partial, first = self.add(xs[0], ys[0])
        total, second = self.add(partial, carry)
        return [total], self.op("or", self.carry_bit(first), self.carry_bit(second))

    def sign(self, x: Value) -> Value:
        return self.op("sar", x, arg=self.bits - 1)

    def multiply(self, x: Value, y: Value) -> Sequence[Value]:
        if x.const in (0, 1) or y.const in (0, 1):
            return super().multiply(x, y)
        self.count_product(x, y)
        x, y = self.force(x), self.force(y)
        high = self.op("mulhi", x, y)  # in the order that lets a core fuse the two
        return self.op("mullo", x, y), high

    def multiply_add(self, x: Value, y: Value, z: Value, u: Value) -> Sequence[Value]:
        low, high = self.multiply(x, y)
        for addend in z, u:
            (low,), carry = self.chain_with_carry("add", [low], [addend])
            (high,) = self.chain("add", [high], [self.zero], carry)
        return low, high

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        out = []
        for limb, above in zip(a, self.pad(z, len(a))):
            low, x = self.multiply_add(limb, y, above, x)
            out.append(low)
        return [*out, x]

    def add_squares(
        self, limbs: Sequence[Value], a: Sequence[Value], saved: Value | None
    ) -> tuple[list[Value], Carry | None]:
        """A square has room for a limb and a carry, so only its high limb can carry."""
        out: list[Value] = []
        bit, carry = saved or self.zero, None
        for i, x in enumerate(a):
            low, high = self.multiply_add(x, x, limbs[2 * i], self.carry_bit(carry) if carry else bit)
            above, carry = self.chain_with_carry("add", [high], [limbs[2 * i + 1]])
            out, bit = [*out, low, *above], self.zero
        return out, carry


class Rv32Allocator(UniformAllocator):
    """Any register suits any value, but an instruction may be half as long if it overwrites a source."""

    argument_registers = ARGUMENTS

    def __init__(self, kernel: KernelBuilder, registers: Sequence[int], early: frozenset[tuple[Value, int]]) -> None:
        super().__init__(kernel, registers, early)
        self._sources: list[int] = []  # the registers of the present operation's
        self._compared = {op.src for op in self.ops if op.name == "less"}

    def form(self, op: Op) -> Form:
        if op.name == "return":
            return Form(inputs={0: ARGUMENTS[0]})
        return Form(swaps=[(0, 1)] if op.name in _COMMUTING else [])

    def direct(self, op: Op, index: int, value: Value) -> bool:
        if value.const is None or op.name in ("return", "loop", "end", "seek"):
            return False
        if op.name == "sub" and value.const and op.src in self._compared:
            return False  # it would become an addition, with which the verifier does not connect the comparison
        number = -signed(value.const) if op.name == "sub" else signed(value.const)
        return value.const == 0 or (index == 1 and op.name in (*_COMMUTING, "sub", "less") and fits(number))

    def prepare(self) -> None:
        self._sources = [self.where[value] for value in self.ops[self.now].src if value in self.where]

    def cost(self, register: int, value: Value) -> float:
        """A load is kept out of a register that has just been read, so that it can move up."""
        op = self.ops[self.now]
        if self.wanted.get(value) == register:
            return -4
        unused = 3 * (register not in self.touched) + 2 * (register in self.wanted.values())
        if value not in op.dst:
            return unused + 2 * bool(self.out and register in self.out[-1].src) + (register not in NEAR)
        return unused + (2 * (register not in self._sources) if op.name in (*_COMMUTING, "sub", "shl", "shr") else 0)
