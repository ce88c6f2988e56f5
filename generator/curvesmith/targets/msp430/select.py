"""Instruction selection and register preferences for MSP430."""

from collections.abc import Callable, Sequence

from curvesmith.machine.allocator import Allocator
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import ADDITIONS, ALWAYS_KEEP, SUBTRACTIONS, Flag
from curvesmith.machine.choices import Choices
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.form import Form
from curvesmith.machine.ir import Carry, Op, Parameter, Value
from curvesmith.targets.msp430.code import Port

FIRST_ARGUMENT = 12
_HALVES = {"low": Port.RESLO, "high": Port.RESHI}
_COMMUTING = ("add", "adc", "and", "or", "xor")
_READERS = {
    "adc": ADDITIONS,
    "sbc": (*SUBTRACTIONS, "xor"),
    "mask": (*SUBTRACTIONS, "xor", "add"),  # a borrow is held inverted, so after `add` this masks the lack of a carry
    "rrc": ("lsr", "rrc"),
}
_UNTIED = ("mask", "clear", "read", "write")


class Msp430Builder(KernelBuilder):
    """The multiplier is reached by `write` and `read`, whose `arg` is a Port; `add` and `adc` can name one too.

    A product's limbs are deferred, so that they are added straight from the multiplier. The low one starts the
    multiplication, and the high one must be used next.
    """

    flags = (Flag(ALWAYS_KEEP | {"bic", "read", "write"}, _READERS),)
    costs = KernelCosts(
        blocks=(4, 5, 3, 8, 6),
        square_blocks=(4, 5, 3, 8, 6),
        loop_blocks=(2, 4, 1),
        reduction_loop_blocks=(2, 4, 1),
        bands=(8, 4, 5, 6),
        karatsuba_from=14,
        combined_row=2,
        scan_width=4,
        scan_together=8,
        scan_unrolled_up_to=8,
        memory_operands=True,
    )

    def __init__(self, parameters: Sequence[Parameter], choose: Choices) -> None:
        super().__init__(16, parameters, choose)
        self._first: tuple[Port | Value, Value] | None = None  # the multiplier keeps its first operand
        self.looped = False
        self._inverses: dict[Value, Value] = {}
        self._negated: dict[Value, Value] = {}

    @property
    def result_pointers(self) -> int:
        """How many registers to point at the multiplier's results."""
        return self.choose("result pointers", (2, 1))

    def loop(self, count: int, first: Sequence[Value], body: Callable[[list[Value]], Sequence[Value]]) -> list[Value]:
        self._first, self.looped, inverses = None, True, dict(self._inverses)
        last = super().loop(count, first, body)
        self._inverses = inverses
        return last

    # Logic. AND and XOR change the carry; BIC does not.

    def _invert(self, mask: Value) -> Value:
        if mask not in self._inverses:
            name, x = ("add", self._negated[mask]) if mask in self._negated else ("xor", mask)
            self._inverses[mask] = self.op(name, x, self.constant(-1))
        return self._inverses[mask]

    def negate(self, x: Value) -> Value:
        result = super().negate(x)
        self._negated[result] = x
        return result

    def restore_carry(self, name: str, saved: Value) -> Carry:
        """XOR sets the carry if its result is not zero, and a set carry means no borrow."""
        return self.op_with_carry("add" if name == "add" else "xor", saved, self.constant(-1))[1]

    def defer(self, name: str, x: Value, mask: Value) -> Value:
        limb = super().defer(name, x, mask)
        return Value(deferred=("bic", x, self._invert(mask))) if name == "and" and limb.deferred else limb

    def sign(self, x: Value) -> Value:
        _, top_bit = self.add(x, x)
        return self._invert(self.mask(top_bit))

    def shift(self, x: Value, left: int) -> Value:
        if left == -15:
            _, top_bit = self.add(x, x)
            return self.carry_bit(top_bit)
        if abs(left) >= 8:
            x = self.op("and", self.op("swpb", x), self.constant(0xFF00 if left > 0 else 0xFF))
        for _ in range(abs(left) % 8):
            x = self.op("add", x, x) if left > 0 else self.op("lsr", x)
        return x

    def spread(self, x: Value, left: int, below: Value) -> Sequence[Value]:
        limbs = [x, self.zero]
        for _ in range(left):
            limbs = self.chain("add", limbs, limbs)
        return limbs[0] if below is self.zero else self.op("or", limbs[0], below), limbs[1]

    def halve(self, limbs: Sequence[Value]) -> list[Value]:
        out, carry = [], None
        for x in reversed(limbs):
            limb, carry = self.op_with_carry("rrc" if carry else "lsr", x, carry=carry)
            out.append(limb)
        return out[::-1]

    # The multiplier.

    def _write(self, port: Port, x: Value) -> None:
        self.emit("write", x, results=0, arg=port)

    def _set_first(self, port: Port, x: Value, y: Value) -> Value:
        """Make one of the factors the first operand, and return the other."""
        self.count_product(x, y)
        if self._first == (port, y):
            return x
        if self._first != (port, x):
            self._write(port, x)
            self._first = port, x
        return y

    def _port(self, limb: Value) -> Port | None:
        """Where a product's limb is to be read now."""
        if limb.deferred and limb.deferred[0] in Port.__members__:
            return Port[limb.deferred[0]]
        if not limb.deferred or limb.deferred[0] not in _HALVES:
            return None
        half, *factors = limb.deferred
        if half == "low":
            self._write(Port.OP2, self._set_first(Port.MPY, *factors))
        return _HALVES[half]

    def _product(self, x: Value, y: Value) -> Sequence[Value]:
        if x.const in (0, 1) or y.const in (0, 1):
            return super().multiply(x, y)
        return [Value(deferred=(half, x, y)) for half in _HALVES]

    def add(self, x: Value, y: Value, carry: Carry | None = None) -> tuple[Value, Carry]:
        port = self._port(y)
        if port is None:
            return super().add(x, y, carry)
        carry_out = Carry()
        (total,) = self.emit("adc" if carry else "add", x, arg=port, carry_in=carry, carry_out=carry_out)
        return total, carry_out

    def force(self, limb: Value) -> Value:
        port = self._port(limb)
        return self.op("read", arg=port) if port else super().force(limb)

    def multiply(self, x: Value, y: Value) -> Sequence[Value]:
        return [self.force(limb) for limb in self._product(x, y)]

    def multiply_low(self, x: Value, y: Value) -> Value:
        return self.force(self._product(x, y)[0])

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        """y stays in the multiplier. The even products come first, so that the lowest limb ends with x.

        A top limb that only takes a carry is cleared ahead, which gives the first product's delay something to do.
        """
        width = len(a)
        total = self.pad(z, width + 1)
        carries = width % 2 == 0 and len(z) == width and total[0] is not self.zero
        if carries and not self.looped and self.result_pointers == 2:
            total[width] = self.op("clear")
        for first in (0, 1):
            half = [x if first else self.zero, *[self.zero] * width]
            for i in range(first, width, 2):
                half[i : i + 2] = self._product(y, a[i])
            total = self.chain("add", total, half)
        return total

    def add_squares(
        self, limbs: Sequence[Value], a: Sequence[Value], saved: Value | None
    ) -> tuple[list[Value], Carry | None]:
        return self.chain_with_carry("add", limbs, [limb for x in a for limb in self._product(x, x)], saved)

    def column(
        self, carries: Sequence[Value], pairs: Sequence[tuple[Value, Value]], addends: Sequence[Value], room: int
    ) -> tuple[Value, list[Value]]:
        """The multiplier accumulates two limbs, and a register counts its carries.

        Each carry is read after the next product's first operand is written, when it is sure to be ready. The carries
        from the column before are added afterwards: on some parts a write to a result can corrupt it (erratum MPY2).
        """
        total = self.pad(carries, 2)
        for x in addends:
            total = self.chain("add", total, [x, self.zero])
        if not pairs:
            return total[0], total[1:]
        mode, count, pending = Port.MPY, self.zero, False

        def counted() -> Value:
            if not pending or room < 3:
                return count
            return self.op("read", arg=Port.SUMEXT) if count is self.zero else self.op("add", count, arg=Port.SUMEXT)

        for i, (x, y) in enumerate(pairs):
            second = self._set_first(mode, x, y)
            count = counted()
            self._write(Port.OP2, second)
            mode, pending = Port.MAC, i > 0
        count = counted()
        results = [Value(deferred=(port.name,)) for port in (Port.RESLO, Port.RESHI)]
        low, *above = self.chain("add", [*total, count][:room], [*results, self.zero][:room])
        return low, above


class Msp430Allocator(Allocator):
    """Any source may stay in memory, so a value is loaded only if it will be used often and soon."""

    def __init__(
        self, kernel: KernelBuilder, registers: Sequence[int], early: frozenset[tuple[Value, int]], reach: int
    ) -> None:
        """`reach` is how many operations ahead count as soon."""
        entry = {value: FIRST_ARGUMENT + i for i, value in enumerate(kernel.arguments)}
        super().__init__(kernel, registers, entry, early)
        self._reach = reach
        for used in self._invariants.values():  # no constant is worth a register through a loop
            used[:] = [value for value in used if value.const is None]

    def form(self, op: Op) -> Form:
        if op.name == "return":
            return Form(inputs={0: FIRST_ARGUMENT})
        if op.name in _UNTIED:
            return Form()
        return Form(ties={0: 0}, swaps=[(0, 1)] if op.name in _COMMUTING and len(op.src) == 2 else [])

    def direct(self, op: Op, index: int, value: Value) -> bool:
        if op.name not in ("write", "store") and (index != 1 or op.name == "loop"):
            return False
        uses = self.uses[value]
        if value.const is not None or len(uses) < 3 or uses[-3] > self.now + self._reach:
            return True
        others = [self.next_use(other) for other in self.contents.values() if other not in self.locked]
        return not self.free(self.registers) and max(others, default=0) < uses[-3]
