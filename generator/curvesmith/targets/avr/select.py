"""Instruction selection and register preferences for AVR."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from random import Random

from curvesmith.machine.allocator import NEVER, Allocator
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import ADDITIONS, ALWAYS_KEEP, SUBTRACTIONS, Flag
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.form import Form
from curvesmith.machine.instruction import SILENT, Instruction
from curvesmith.machine.ir import Carry, Op, Pointer, Value
from curvesmith.targets.avr.code import Z, argument_pair

PRODUCT = (0, 1)
SAVED = (*range(2, 18), 28, 29)
_READERS = {**dict.fromkeys(("adc", "sbc", "mask"), (*ADDITIONS, *SUBTRACTIONS)), "ror": ("lsr", "ror")}
_COMMUTING = Form(ties={0: 0}, swaps=[(0, 1)])
_FORMS = {
    **dict.fromkeys(("add", "adc", "and", "or", "xor"), _COMMUTING),
    **dict.fromkeys(("sub", "sbc", "lsr", "ror", "neg"), Form(ties={0: 0})),
    "mask": Form(),
    "mul": Form(outputs=PRODUCT),
    "return": Form(inputs={0: 24}),
}


class AvrBuilder(KernelBuilder):
    """One flag serves as carry and as borrow, so `mask` saves either, and a left shift restores it."""

    flags = (Flag(ALWAYS_KEEP | {"and", "or", "xor"}, _READERS),)
    costs = KernelCosts(
        blocks=(4, 8, 3, 5, 6),
        square_blocks=(8, 4, 5, 6),
        bands=(10, 8, 9, 11),
        karatsuba_from=14,
        combined_row=3,
        group=16,
        short_group=4,
        unroll=2,
        longest_loop=4088,
        scan_width=16,
    )
    address_limbs = 2

    def start_block(self, limbs: Sequence[Value]) -> None:
        self.fetch(limbs)

    def save_carry(self, name: str, carry: Carry | None) -> Value:
        return self.mask(carry) if carry else self.zero

    def saved_bit(self, saved: Value) -> Value:
        return self.negate(saved)

    def restore_carry(self, name: str, saved: Value) -> Carry:
        return self.add(saved, saved)[1]

    def negate(self, x: Value) -> Value:
        return self.op("neg", x)

    def sign(self, x: Value) -> Value:
        _, top_bit = self.add(x, x)
        return self.mask(top_bit)

    def shift(self, x: Value, left: int) -> Value:
        for _ in range(abs(left)):
            x = self.op("add", x, x) if left > 0 else self.op("lsr", x)
        return x

    def spread(self, x: Value, left: int, below: Value) -> Sequence[Value]:
        return self.chain("add", self.multiply(x, self.constant(1 << left)), [below, self.zero])

    def halve(self, limbs: Sequence[Value]) -> list[Value]:
        out, carry = [], None
        for x in reversed(limbs):
            limb, carry = self.op_with_carry("ror" if carry else "lsr", x, carry=carry)
            out.append(limb)
        return out[::-1]


def _phases(kernel: KernelBuilder) -> dict[int, str]:
    """The name of each phase, by the number of operations before it."""
    phases, names, count = {}, iter(kernel.phases), 0
    for op in kernel.ops:
        if op.name == "note":
            phases[count] = next(names)
        count += op.name not in SILENT
    return phases


class AvrAllocator(Allocator):
    """MUL writes r1:r0, and MOVW empties both at once, so whole even-odd pairs are kept free where possible."""

    holds_pointers = False
    volatile = PRODUCT

    def __init__(
        self, kernel: KernelBuilder, registers: Sequence[int], early: frozenset[tuple[Value, int]], lends: bool
    ) -> None:
        """If it `lends`, Z holds data wherever no argument is needed for a while."""
        entry: Mapping[Value, int] = {
            kernel.zero: 1,
            **{value: argument_pair(i) for i, value in enumerate(kernel.arguments) if not isinstance(value, Pointer)},
        }
        super().__init__(kernel, [*registers, *PRODUCT], entry, early)
        self._general = list(registers)
        self._upper = [r for r in registers if r >= 16]
        thrift = kernel.choose("thrift", (2, 0, 1, 3, 4)) / 2  # how strongly eviction prefers what is cheap to get back
        self._weights = [1, 2**-thrift, 4**-thrift]
        self._phases = _phases(kernel)
        self._begin("start")
        self._next_product = [NEVER] * (len(self.ops) + 1)
        for i in reversed(range(len(self.ops))):
            self._next_product[i] = i if self.ops[i].name in ("mul", "loop") else self._next_product[i + 1]
        self._loans = self._idle_spans() if lends else {}
        self._due = NEVER
        self._mates: dict[Value, tuple[int, Value]] = {}  # loop variables in twos: the place in a pair, and the other
        self._goals: dict[Value, int] = {}  # where the head of a loop will want a value, or what is made from it

    def _idle_spans(self) -> dict[int, int]:
        """From the first operation of each long run that touches no argument to the one after its last."""
        bound = {limb for op in self.ops if op.name == "bind" for limb in op.dst}
        busy = [i for i, op in enumerate(self.ops) if op.name == "store" or not bound.isdisjoint(op.src)]
        least = self.kernel.choose("idle span", (100, 40, 200, 400))
        return {start + 1: stop for start, stop in pairwise(busy) if stop - start > least}

    def _begin(self, phase: str) -> None:
        """Each phase has its own seed, so that the search can improve one without upsetting the others."""
        self._noise = Random(self.kernel.choose(f"{phase} seed", range(100))).random

    def prepare(self) -> None:
        if self.now in self._phases:
            self._begin(self._phases[self.now])
        if self.now in self._loans:
            self._due = self._loans[self.now]
            self._general += Z, Z + 1
        elif self.now == self._due:
            self._due = NEVER
            self._general = self._general[:-2]
            self.vacate((Z, Z + 1))
            self.out.append(Instruction("reclaim"))
        else:
            return
        self.registers = [*self._general, *PRODUCT]

    def _loop(self, op: Op) -> None:
        depths = accumulate((later.name == "loop") - (later.name == "end") for later in self.ops[self.now :])
        body = self.ops[self.now : self.now + list(depths).index(0) + 1]
        for low, high in zip(op.dst[1::2], op.dst[2::2]):
            self._mates |= {low: (0, high), high: (1, low)}
        if any(later.name == "mul" for later in body):
            self.vacate(PRODUCT)
        super()._loop(op)
        self._goals |= {value: self.where[variable] for variable, value in zip(op.dst, body[-1].src)}
        for later in reversed(body):
            if later.name in _FORMS and _FORMS[later.name].ties and later.dst[0] in self._goals:
                sources = later.src if _FORMS[later.name].swaps else later.src[:1]
                self._goals = {v: self._goals[later.dst[0]] for v in sources if v.const is None} | self._goals

    def _fit(self, register: int, value: Value) -> int:
        """2 for the register that a loop wants the value in, 1 for one that MOVW can move there, -1 for another's."""
        if value in self._mates and value not in self._goals:
            place, mate = self._mates[value]
            return 2 if register & 1 == place and self.contents.get(register ^ 1, mate) is mate else 0
        goal = self._goals.get(value)
        if goal is None:
            taken = any(register in head and head[register] in variables for head, variables in self._heads[-1:])
            return -1 if taken else 0
        return 2 if register == goal else (register ^ goal ^ 1) & 1

    def form(self, op: Op) -> Form:
        return _FORMS[op.name]

    def allowed(self, value: Value) -> Sequence[int]:
        return self._upper if value.const else self.registers

    def fresh(self, value: Value, among: Sequence[int] | None = None) -> int:
        among = self.registers if among is None else among
        if self.stay(value) >= self._next_product[self.now]:
            among = [r for r in among if r not in PRODUCT]
        return super().fresh(value, among)

    def distance(self, value: Value) -> float:
        effort = 0 if value.const is not None else 1 if value in self.home else 2
        return (self.next_use(value) - self.now + 1) * self._weights[effort]

    def cost(self, register: int, value: Value) -> float:
        fit = self._fit(register, value)
        if fit == 2 or register in PRODUCT:
            return -1 - fit
        penalty = 2 * NEVER if register in SAVED and register not in self.touched else 0
        if fit < 0:
            penalty += NEVER
        if register >= Z and self.stay(value) >= self._due:
            penalty += NEVER
        neighbour = self.contents.get(register ^ 1)
        if neighbour is None:
            return penalty + NEVER
        return penalty + abs(self.stay(neighbour) - self.stay(value)) + 4 * self._noise()

    def tie_cost(self, register: int, result: Value) -> float:
        if register in PRODUCT and self.stay(result) >= self._next_product[self.now]:
            return 2 * NEVER
        if (fit := self._fit(register, result)) or register in PRODUCT:
            return -NEVER * (1 + 2 * fit - (register in PRODUCT and fit > 0))
        if register >= Z and self.stay(result) >= self._due:
            return 1.5 * NEVER
        neighbour = self.contents.get(register ^ 1)
        return NEVER if neighbour is None else 3 * self._noise() - self.stay(neighbour)

    def vacate(self, registers: Sequence[int]) -> None:
        if registers != PRODUCT:
            return super().vacate(registers)
        while (waiting := [self.contents[r] for r in PRODUCT if r in self.contents]) and len(
            self.free(self._general)
        ) < len(waiting):
            self.evict(self.victim(self.registers))
        if len(waiting) < 2:
            return super().vacate(registers)
        pair = self._free_pair()
        self.out.append(Instruction("movw", (pair,), (0,)))
        for i, value in enumerate(waiting):
            self.drop(value)
            self.put(value, pair + i)

    def _free_pair(self) -> int:
        """An empty pair; if the free registers are scattered, one long-lived neighbour moves to make it."""
        free = self.free(self._general)
        pairs = [r for r in free if r % 2 == 0 and r + 1 in free]
        if pairs:
            return min(pairs, key=lambda r: r in SAVED and r not in self.touched)
        half = max(free, key=lambda r: self.stay(self.contents[r ^ 1]))
        neighbour = self.contents[half ^ 1]
        self.move(neighbour, self.fresh(neighbour, [r for r in free if r != half]))
        return half & ~1
