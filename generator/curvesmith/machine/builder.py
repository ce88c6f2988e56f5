"""Writes a kernel, one operation at a time. Each ISA's subclass overrides what it does better or differently."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from curvesmith.machine.carries import Flag, to_comparisons, to_flags
from curvesmith.machine.choices import Choices
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.hints import Expr, Names, Number, limbs_for, literal, unsigned
from curvesmith.machine.ir import Carry, Cell, Op, Parameter, Pointer, Value

SweepStep = Callable[[int, list[Value]], Sequence[Value]]
_LOGIC = ("and", "xor")
_FENCES = ("bind", "advance", "seek", "loop", "end")


class KernelBuilder:
    """The operations of one kernel, and the hints that prove it."""

    flags: Sequence[Flag] = ()  # where the CPU keeps carries; without any, they are found by comparing
    costs = KernelCosts()
    exact_rows = False  # whether `row` visibly drops no carry, so that the verifier needs no hint after it
    address_limbs = 1  # limbs in the offset of `seek`

    def __init__(self, bits: int, parameters: Sequence[Parameter], choose: Choices) -> None:
        self.bits, self.ones, self.parameters, self.choose = bits, (1 << bits) - 1, parameters, choose
        self.address_unit = bits // 8  # what `seek` adds to move by one limb
        self.ops: list[Op] = []
        self.names = Names()
        self.arguments = [Pointer("argument", p.name) if p.is_pointer else Value() for p in parameters]
        self.area: Pointer | None = None
        self.products: list[tuple[Value, Value, int]] = []  # each limb product's operands and phase, in order
        self.phases: list[str] = []  # the name that goes with each `note` operation
        self.returns = self.small = False
        self.saves = True  # whether it keeps the registers that the platform's convention preserves
        self._constants: dict[int, Value] = {}
        self.zero = self.constant(0)

    def shrink(self) -> None:
        """Prefer short code to fast code."""
        self.small, self.costs = True, replace(self.costs, unroll=1, scan_width=2, combined_row=0)

    def lower_carries(self) -> None:
        """The last step of writing a kernel: afterwards no operation names a carry."""
        self.ops = to_flags(self.ops, self.flags) if self.flags else to_comparisons(self.ops, self.zero)

    def estimate_cycles(self) -> float:
        """A guess for the search that is much quicker than compiling. By default it counts the operations."""
        return sum(op.name not in ("bind", "note", "hint") for op in self.ops)

    @cached_property
    def logic_keeps_carry(self) -> bool:
        """Whether `and` and `xor` may stand inside a carry chain."""
        return all(flag.kept_by.issuperset(_LOGIC) for flag in self.flags)

    # Values and memory.

    def constant(self, value: int) -> Value:
        value &= self.ones
        if value not in self._constants:
            self._constants[value] = Value(value)
        return self._constants[value]

    def constants(self, value: int, count: int = 0) -> Number:
        """A non-negative constant in `count` limbs, or as few as hold it."""
        limbs = [self.constant(value >> self.bits * i) for i in range(count or limbs_for(0, value, self.bits))]
        return self.number(limbs)

    def number(self, limbs: Sequence[Value]) -> Number:
        return unsigned(limbs, self.bits)

    def pad(self, limbs: Sequence[Value], count: int) -> list[Value]:
        """Extend with zeros to at least `count` limbs."""
        return [*limbs, *[self.zero] * (count - len(limbs))]

    def argument(self, name: str) -> Value:
        return self.arguments[[p.name for p in self.parameters].index(name)]

    def pointer(self, name: str) -> Pointer:
        pointer = self.argument(name)
        assert isinstance(pointer, Pointer)
        return pointer

    def scratch(self, count: int) -> Pointer:
        """The kernel's one array on the stack."""
        self.area = Pointer("scratch", "scratch", count)
        return self.area

    def read(self, pointer: Pointer, count: int, offset: int = 0) -> list[Value]:
        """Limbs in memory. Each is loaded when it is first used."""
        limbs = tuple(Value() for _ in range(count))
        self.ops.append(Op("bind", limbs, arg=Cell(pointer, offset)))
        return list(limbs)

    def operand(self, name: str, count: int, bound: int = 0) -> Number:
        """All of an input, which the contract puts below `bound`."""
        limbs = self.read(self.pointer(name), count)
        self.names.declare(limbs, name)
        return Number(limbs, self.bits, 0, (bound or 1 << self.bits * count) - 1)

    def described(self, name: str, count: int, bound: int = 0) -> Number:
        """An input or a log as a whole number, for hints alone: the code reads it in a loop."""
        limbs = [Value() for _ in range(count)]
        self.names.declare(limbs, name)
        return Number(limbs, self.bits, 0, (bound or 1 << self.bits * count) - 1)

    def fetch(self, limbs: Sequence[Value]) -> None:
        """Load these limbs in one burst, ahead of their use."""
        self.ops.append(Op("fetch", (), tuple(limb for limb in limbs if limb.const is None and not limb.deferred)))

    def start_block(self, limbs: Sequence[Value]) -> None:
        """A product is about to use this operand block in every row. A target may fetch it ahead."""

    def write(self, pointer: Pointer, limbs: Sequence[Value], offset: int = 0) -> None:
        """Store each limb as soon as it is made."""
        start = next((i + 1 for i in reversed(range(len(self.ops))) if self.ops[i].name in _FENCES), 0)
        waiting: dict[Value, list[Op]] = {}
        for i, limb in enumerate(limbs):
            waiting.setdefault(limb, []).append(Op("store", (), (limb,), Cell(pointer, offset + i)))
        ops = []
        for op in self.ops[start:]:
            ops += [op, *(store for limb in op.dst for store in waiting.pop(limb, ()))]
        self.ops[start:] = ops + [store for stores in waiting.values() for store in stores]

    def advance(self, pointer: Pointer, limbs: int) -> None:
        if limbs:
            self.ops.append(Op("advance", arg=(pointer, limbs)))

    def seek(self, pointer: Pointer, index: Value, stride: int) -> None:
        """Move by a public index times `stride` limbs."""
        offset = first = self.pad([index], self.address_limbs)
        for bit in f"{stride * self.address_unit:b}"[1:]:
            offset = self.chain("add", offset, offset)
            if bit == "1":
                offset = self.chain("add", offset, first)
        self.ops.append(Op("seek", (), tuple(offset), pointer))

    def return_value(self, result: Value) -> None:
        self.returns = True
        self.ops.append(Op("return", (), (result,)))

    def loop(self, count: int, first: Sequence[Value], body: Callable[[list[Value]], Sequence[Value]]) -> list[Value]:
        """Run `body` on the variables `count` times, at most 255; it returns their next values."""
        if count <= 1:
            return list(body(list(first)) if count else first)
        counter, variables = Value(), [Value() for _ in first]
        self.ops.append(Op("loop", (counter, *variables), (self.constant(count), *first), count))
        following = body(variables)
        last = tuple(Value() for _ in first)
        self.ops.append(Op("end", last, (counter, *following)))
        return list(last)

    # Arithmetic.

    def emit(
        self,
        name: str,
        *sources: Value,
        results: int = 1,
        arg: object = None,
        carry_in: Carry | None = None,
        carry_out: Carry | None = None,
    ) -> tuple[Value, ...]:
        """Append an operation, after those that compute its deferred sources, and return its results."""
        sources = tuple(map(self.force, sources))
        made = (Value(),) if results == 1 else tuple(Value() for _ in range(results))
        self.ops.append(Op(name, made, sources, arg, carry_in, carry_out))
        return made

    def op(self, name: str, *sources: Value, arg: object = None, carry: Carry | None = None) -> Value:
        """An operation with one result, whose carry out is not needed."""
        return self.emit(name, *sources, arg=arg, carry_in=carry)[0]

    def op_with_carry(self, name: str, *sources: Value, carry: Carry | None = None) -> tuple[Value, Carry]:
        """An operation's one result, and its carry out."""
        carry_out = Carry()
        return self.emit(name, *sources, carry_in=carry, carry_out=carry_out)[0], carry_out

    def add(self, x: Value, y: Value, carry: Carry | None = None) -> tuple[Value, Carry]:
        """x + y + carry, and the carry out."""
        return self.op_with_carry("adc" if carry else "add", x, y, carry=carry)

    def subtract(self, x: Value, y: Value, borrow: Carry | None = None) -> tuple[Value, Carry]:
        """x - y - borrow, and the borrow out."""
        return self.op_with_carry("sbc" if borrow else "sub", x, y, carry=borrow)

    def force(self, limb: Value) -> Value:
        """Compute a deferred limb now."""
        return self.op(*limb.deferred) if limb.deferred else limb

    def defer(self, name: str, x: Value, mask: Value) -> Value:
        """`x and mask` or `x xor mask`, computed where it is used so that it holds no register meanwhile."""
        if x is self.zero:
            return self.zero if name == "and" else mask
        return mask if name == "and" and x.const == self.ones else Value(deferred=(name, x, mask))

    def chain(
        self, name: str, xs: Sequence[Value], ys: Sequence[Value], carry: Carry | Value | None = None
    ) -> list[Value]:
        """As `chain_with_carry`, where the carry out is not needed."""
        return self.chain_with_carry(name, xs, ys, carry)[0]

    def chain_with_carry(
        self, name: str, xs: Sequence[Value], ys: Sequence[Value], carry: Carry | Value | None = None
    ) -> tuple[list[Value], Carry | None]:
        """The limbs of xs "add" or "sub" ys, and the carry or borrow out, which is None where it is surely zero.

        The `carry` in may be one that `save_carry` has put in a limb.
        """
        if not self.logic_keeps_carry:
            xs, ys = ([self._force_logic(limb) for limb in side] for side in (xs, ys))
        if isinstance(carry, Value):
            carry = self.restore_carry(name, carry)
        step = self.add if name == "add" else self.subtract
        out = []
        for x, y in zip(xs, ys, strict=True):
            if carry and name == "sub" and x is y:
                limb = self.mask(carry)  # and the borrow out is the borrow in
            elif not carry and (y is self.zero or (x is self.zero and name == "add")):
                limb = self.force(x if y is self.zero else y)
            else:
                limb, carry = step(x, y, carry)
            out.append(limb)
        return out, carry

    def chain_saving_carry(
        self, name: str, xs: Sequence[Value], ys: Sequence[Value], carry: Value | None = None
    ) -> tuple[list[Value], Value]:
        """As `chain_with_carry`, with both carries saved in limbs, as a loop needs them."""
        limbs, carry_out = self.chain_with_carry(name, xs, ys, carry)
        return limbs, self.save_carry(name, carry_out)

    def _force_logic(self, limb: Value) -> Value:
        return self.force(limb) if limb.deferred and limb.deferred[0] in _LOGIC else limb

    def add_beside(self, x: Value, y: Value) -> Value:
        """x + y in one limb, leaving the flag alone. Only with `costs.fused_multiply_add`."""
        raise NotImplementedError

    def carry_bit(self, carry: Carry) -> Value:
        """An addition's carry as 0 or 1."""
        return self.op("adc", self.zero, self.zero, carry=carry)

    def mask(self, borrow: Carry) -> Value:
        """All ones if the subtraction borrowed, else zero."""
        return self.op("mask", carry=borrow)

    def save_carry(self, name: str, carry: Carry | None) -> Value:
        """The carry of an "add" or "sub" in a limb. A borrow becomes a mask; the target chooses a carry's form."""
        if carry is None:
            return self.zero
        return self.carry_bit(carry) if name == "add" else self.mask(carry)

    def saved_bit(self, saved: Value) -> Value:
        """An addition's saved carry as 0 or 1."""
        return saved

    def restore_carry(self, name: str, saved: Value) -> Carry:
        """The inverse of `save_carry`. For "add" it also accepts a mask."""
        _, carry = self.add(saved, self.constant(-1)) if name == "add" else self.subtract(self.zero, saved)
        return carry

    def negate(self, x: Value) -> Value:
        """Turns a bit into a mask, and a mask into a bit."""
        return self.op("sub", self.zero, x)

    def sign(self, x: Value) -> Value:
        """All ones if the top bit of x is set."""
        return self.negate(self.shift(x, 1 - self.bits))

    def shift(self, x: Value, left: int) -> Value:
        return self.op("shl" if left > 0 else "shr", x, arg=abs(left)) if left else x

    def halve(self, limbs: Sequence[Value]) -> list[Value]:
        pairs = itertools.pairwise(limbs)
        low = [self.op("or", self.shift(x, -1), self.shift(above, self.bits - 1)) for x, above in pairs]
        return [*low, self.shift(limbs[-1], -1)]

    def spread(self, x: Value, left: int, below: Value) -> Sequence[Value]:
        """x shifted left, with the bits `below` shifted in; and the bits shifted out."""
        low = self.shift(x, left)
        return low if below is self.zero else self.op("or", low, below), self.shift(x, left - self.bits)

    def choose_limb(self, mask: Value, x: Value, y: Value) -> Value:
        """y where the mask is set, else x."""
        return self.op("xor", x, self.op("and", self.op("xor", x, y), mask))

    def negate_limb_if(self, mask: Value, x: Value) -> Value:
        """Only with `costs.conditional_negation`."""
        raise NotImplementedError

    def swap_limbs(self, mask: Value, x: Value, y: Value) -> tuple[Value, Value]:
        difference = self.op("and", self.op("xor", x, y), mask)
        return self.op("xor", x, difference), self.op("xor", y, difference)

    def gather_limb(self, mask: Value, found: Value, x: Value) -> Value:
        """x where the mask is set, in which case `found` is zero; else `found`."""
        kept = self.op("and", x, mask)
        return kept if found is self.zero else self.op("or", found, kept)

    def keep_if_negative(self, small: Value, old: Sequence[Value], new: Sequence[Value]) -> list[Value]:
        """The old limbs if `small` is negative, else the new. Its size is at most `costs.scan_by_sign_up_to`."""
        negative = self.sign(small)
        return [self.choose_limb(negative, x, y) for x, y in zip(new, old)]

    def subtract_if_fits(self, number: Number, constant: int, size: int) -> Number:
        """A number below twice the constant, modulo it, in `size` limbs. Only with `costs.conditional_move`."""
        raise NotImplementedError

    def count_product(self, x: Value, y: Value) -> None:
        """Record a limb product, for the drawings of `gen compare`."""
        self.products.append((x, y, len(self.phases)))

    def multiply(self, x: Value, y: Value) -> Sequence[Value]:
        """The two limbs of a product."""
        if x.const in (0, 1) or y.const in (0, 1):
            small, other = (x, y) if x.const in (0, 1) else (y, x)
            return other if small.const else self.zero, self.zero
        self.count_product(x, y)
        return self.emit("mul", x, y, results=2)

    def multiply_low(self, x: Value, y: Value) -> Value:
        return self.multiply(x, y)[0]

    def multiply_add(self, x: Value, y: Value, z: Value, u: Value) -> Sequence[Value]:
        """The two limbs of x*y + z + u, which cannot overflow them. Only with `costs.fused_multiply_add`."""
        raise NotImplementedError

    def row(self, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value) -> list[Value]:
        """z + a*y + x in len(a) + 1 limbs, for z no longer than a.

        Alternate products do not overlap, so each half of them is added by one carry chain.
        """
        width = len(a)
        total = self.pad(z, width + 1)
        for first in ((width - 1) % 2, width % 2):
            half = [x if first else self.zero, *[self.zero] * width]
            for i in reversed(range(first, width, 2)):
                half[i : i + 2] = self.multiply(a[i], y)
            total = self.chain("add", total, half)
        return total

    def tile(self, z: Sequence[Value], a: Sequence[Value], ys: Sequence[Value], xs: Sequence[Value]) -> list[Value]:
        """z + a*ys + xs in len(a) + len(ys) limbs: up to `costs.row_height` rows at once."""
        raise NotImplementedError

    def square(self, a: Sequence[Value], addend: Sequence[Value], label: str) -> list[Value]:
        """a*a + addend in 2*len(a) limbs, for an addend no longer than a, and a no longer than `costs.square_tile`."""
        raise NotImplementedError

    def column(
        self, carries: Sequence[Value], pairs: Sequence[tuple[Value, Value]], addends: Sequence[Value], room: int
    ) -> tuple[Value, list[Value]]:
        """One column of product scanning: its limb, and the `carries` for the next, which start empty.

        `room` counts the columns that are left, this one included; nothing is carried past them.
        """
        size = min(room, 3)
        total = self.pad(carries, size)[:size]
        for factors in [*((x, self.constant(1)) for x in addends), *pairs]:
            most = self.number(total).high + self.number(factors[:1]).high * self.number(factors[1:]).high
            width = min(size, limbs_for(0, most, self.bits))
            total[:width] = self.chain("add", total[:width], self.pad(self.multiply(*factors), 3)[:width])
        return total[0], total[1:]

    def double_and_add_squares(
        self, cross: Sequence[Value], a: Sequence[Value], state: Sequence[Value], last: bool, label: str
    ) -> tuple[list[Value], list[Value]]:
        """2*cross + the squares of a's limbs, or of its digits, in 2*len(a) columns.

        Also returns the `state`, the saved carries, for the columns that follow. The first call's state is empty.
        """
        doubling_in, saved = state or (None, None)
        doubled, doubling_out = self.chain_with_carry("add", cross, cross, doubling_in)
        following = [] if last else [self.save_carry("add", doubling_out)]
        span = self.choose(f"{label} span", (2, 3, 4, 1)) * self.costs.digit_limbs
        out: list[Value] = []
        for i in range(0, len(a), span):
            limbs, carry = self.add_squares(doubled[2 * i : 2 * (i + span)], a[i : i + span], saved)
            saved = None if last and i + span >= len(a) else self.save_carry("add", carry)
            out += limbs
        return out, [] if saved is None else [*following, saved]

    def add_squares(
        self, limbs: Sequence[Value], a: Sequence[Value], saved: Value | None
    ) -> tuple[list[Value], Carry | None]:
        """One carry chain, from a `saved` carry, that adds the square of each of a's limbs to two of `limbs`."""
        return self.chain_with_carry("add", limbs, [limb for x in a for limb in self.multiply(x, x)], saved)

    def sweep(
        self, count: int, pointers: Sequence[Pointer], first: Sequence[Value], step: SweepStep, unroll: int
    ) -> list[Value]:
        """Walk the pointers over `count` limbs and back. step(width, variables) handles the next `width` limbs."""
        unroll = max(unroll, -(-count // 255))
        passes, rest = divmod(count, unroll)
        if passes < 2:
            return list(step(count, list(first)))

        def body(variables: list[Value]) -> Sequence[Value]:
            following = step(unroll, variables)
            for pointer in pointers:
                self.advance(pointer, unroll)
            return following

        variables = self.loop(passes, first, body)
        variables = list(step(rest, variables)) if rest else variables
        for pointer in pointers:
            self.advance(pointer, -passes * unroll)
        return variables

    # Comments and hints.

    def begin(self, phase: str, comment: str) -> None:
        """Start a phase of the kernel. Stored schedules refer to its name; the comment is only for readers."""
        self.phases.append(phase)
        self.ops.append(Op("note", arg=comment))

    def show(
        self, stem: str, limbs: Sequence[Value], value: Expr, within: tuple[int, int] | None = None, zeros: int = 0
    ) -> Number:
        """Hint that the limbs equal `value`, which lies `within` these ends, and that the lowest `zeros` are zero.

        Without `within`, the ends are those of interval arithmetic, cut to what the limbs can hold unsigned.
        """
        low, high = within or value.interval()
        if not within and limbs_for(low, high, self.bits) > len(limbs):
            low, high = max(low, 0), min(high, (1 << self.bits * len(limbs)) - 1)
        number = Number(limbs, self.bits, low, high)
        if any(limb.const is None for limb in limbs):
            text = f"show {self.names.number(number, stem)} = {self.names.expression(value)}"
            if within and within != (0, (1 << self.bits * len(limbs)) - 1):
                text += f" within {literal(low)}, {literal(high)}"
            if zeros:
                text += f" zeros {zeros}"
            self.ops.append(Op("hint", arg=text))
        return number

    def log(self, array: str, limbs: Sequence[Value]) -> None:
        """Append limbs to `array`, so that hints after a loop can speak of all its passes through `described`."""
        self.ops.append(Op("hint", arg=f"log {array} {self.names.number(self.number(limbs))}"))
