"""The meaning of the AArch64 instructions that kernels may use, and the procedure call standard AAPCS64."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence

from curveproof.errors import Refusal
from curveproof.machine.graph import Graph
from curveproof.machine.memory import STACK, UNKNOWN_ADDRESS, Address, Memory
from curveproof.machine.scratch import FLAGS, INTEGER, ScratchSemantics
from curveproof.machine.semantics import immediate
from curvespec.bundle import Bundle

SCRATCH = tuple(f"x{i}" for i in range(18))
SAVED = tuple(f"x{i}" for i in range(19, 29))
_VECTORS = tuple(f"v{i}.2d" for i in (*range(8), *range(16, 32)))  # those that a callee may overwrite whole
_PLACE = re.compile(r"\[(\w+)(?:, (#\S+))?\](!?)")
_STACK_ALIGNMENT = 16
_ONES = (1 << 64) - 1
_Results = Sequence[object]


class A64Semantics(ScratchSemantics):
    """Of the flags only C is kept, since no known instruction reads the others. None writes x30 either."""

    assumptions = ("the core runs 64-bit multiplies, CSEL and CSNEG in a time that does not depend on their data",)

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        super().__init__(bundle, graph, memory, defined)
        self.registers: dict[str, object] = {name: graph.limb() for name in (*SCRATCH, *SAVED)}
        self.carry: object = graph.flag()
        self._zeroed: set[str] = set()  # vector registers
        self._entry = dict(self.registers)

    def enter(self, arguments: Sequence[object]) -> None:
        self.registers.update(zip(SCRATCH[:8], arguments))

    def read(self, operand: str) -> object:
        """For hints, CS is the carry flag."""
        if operand in self.registers:
            return self.registers[operand]
        others = {"xzr": 0, "sp": Address(STACK, self.memory.floor), "CS": self.carry}
        if operand not in others:
            raise Refusal(f"{operand} is not a register that kernels may use")
        return others[operand]

    def leave(self) -> object:
        if changed := [name for name in SAVED if self.registers[name] is not self._entry[name]]:
            raise Refusal(f"{', '.join(changed)} must be preserved")
        if self.memory.floor:
            raise Refusal("the stack pointer is not restored")
        return self.registers["x0"]

    def scratch(self, bank: str) -> Mapping[str, object]:
        if bank != INTEGER:
            return {name: 0 if name in self._zeroed else None for name in _VECTORS if bank == "neon"}
        return {name: self.registers[name] for name in SCRATCH} | {FLAGS: 0 if self.flags_fixed else None}

    def execute(self, mnemonic: str, operands: Sequence[str]) -> _Results:
        counts, handler = _INSTRUCTIONS.get(mnemonic, ((), A64Semantics._nothing))
        if len(operands) not in counts:
            raise Refusal(f"unknown instruction: {mnemonic} {', '.join(operands)}")
        self.flags_fixed &= mnemonic == "ret"
        self.flags_fixed |= mnemonic == "subs" and tuple(operands[1:]) == ("xzr", "xzr")
        return handler(self, mnemonic, *operands)

    def _set(self, register: str, value: object) -> _Results:
        if register in self.registers:
            self.registers[register] = value
        elif register == "sp" and isinstance(value, Address) and value.region == STACK:
            if value.offset % _STACK_ALIGNMENT:
                raise Refusal(f"the stack pointer must stay a multiple of {_STACK_ALIGNMENT}")
            self.memory.set_floor(value.offset)
        elif register != "xzr":
            raise Refusal(f"{register} may not be given this value")
        return (value,)

    def _shifted(self, kind: str, value: object, count: str) -> object:
        shift = {"lsl": self.graph.shl, "lsr": self.graph.shr, "asr": self.graph.sar}[kind]
        return shift(value, immediate(count, 1, 63))

    def _flexible(self, operand: str, shift: str) -> object:
        """A constant, a register or a shifted register."""
        value = immediate(operand, 0, _ONES) if operand.startswith("#") else self.read(operand)
        kind, _, count = shift.partition(" ")
        return self._shifted(kind, value, count) if shift else value

    # Arithmetic. After a subtraction C is the opposite of the borrow.

    def _arithmetic(self, mnemonic: str, target: str, first: str, second: str, shift: str = "") -> _Results:
        graph, name, x, y = self.graph, mnemonic[:3], self.read(first), self._flexible(second, shift)
        if mnemonic in ("add", "sub") and isinstance(x, Address) and isinstance(y, int):
            return self._set(target, x.plus(y if name == "add" else -y, 64))
        if name in ("add", "adc"):
            value, carry = graph.add(x, y, self.carry if name == "adc" else 0)
        else:
            value, borrow = graph.subtract(x, y, graph.flip(self.carry) if name == "sbc" else 0)
            carry = graph.flip(borrow)
        self.carry = carry if mnemonic[3:] == "s" else self.carry
        return self._set(target, value)

    def _logic(self, mnemonic: str, target: str, first: str, second: str, shift: str = "") -> _Results:
        operation = {"and": "and", "orr": "or", "eor": "xor"}[mnemonic]
        return self._set(target, self.graph.apply(operation, self.read(first), self._flexible(second, shift)))

    def _shift(self, mnemonic: str, target: str, source: str, count: str) -> _Results:
        return self._set(target, self._shifted(mnemonic, self.read(source), count))

    def _extract(self, _: str, target: str, high: str, low: str, count: str) -> _Results:
        graph, right = self.graph, immediate(count, 1, 63)
        parts = graph.shr(self.read(low), right), graph.shl(self.read(high), 64 - right)
        return self._set(target, graph.apply("or", *parts))

    def _lowest_bit(self, _: str, target: str, source: str, start: str, width: str) -> _Results:
        if (start, width) != ("#0", "#1"):
            raise Refusal("sbfx is known only for the lowest bit")
        return self._set(target, self.graph.subtract(0, self.graph.apply("and", self.read(source), 1))[0])

    def _multiply(self, mnemonic: str, target: str, x: str, y: str) -> _Results:
        return self._set(target, self.graph.multiply(self.read(x), self.read(y))[mnemonic == "umulh"])

    def _accumulate(self, mnemonic: str, target: str, x: str, y: str, addend: str) -> _Results:
        join = self.graph.add if mnemonic == "madd" else self.graph.subtract
        return self._set(target, join(self.read(addend), self.graph.multiply(self.read(x), self.read(y))[0])[0])

    def _select(self, mnemonic: str, target: str, if_true: str, if_false: str, condition: str) -> _Results:
        other = self.graph.subtract(0, self.read(if_false))[0] if mnemonic == "csneg" else self.read(if_false)
        holds = self.carry if condition == "cs" else self.graph.flip(self.carry)
        return self._set(target, self.graph.apply("select", holds, other, self.read(if_true)))

    # Moves.

    def _move(self, _: str, target: str, source: str) -> _Results:
        return self._set(target, self.read(source))

    def _move_wide(self, mnemonic: str, target: str, half: str, shift: str = "lsl #0") -> _Results:
        graph, at = self.graph, immediate(shift.removeprefix("lsl "), 0, 48)
        value = immediate(half, 0, 0xFFFF) << at
        if mnemonic != "movk":
            return self._set(target, value if mnemonic == "movz" else value ^ _ONES)
        return self._set(target, graph.apply("or", graph.apply("and", self.read(target), 0xFFFF << at ^ _ONES), value))

    def _load_address(self, _: str, opened: str, closed: str) -> _Results:
        table = Address(closed.removesuffix(")"))
        if not self.memory.is_constant(table):
            raise Refusal(f"{table.region} is not a table of this file")
        return self._set(opened.removeprefix("("), table)

    def _zero_vector(self, _: str, register: str, value: str) -> _Results:
        if register not in _VECTORS or value != "#0":
            raise Refusal("movi may only clear a scratch vector register")
        self.only_in("neon")
        self._zeroed.add(register)
        return ()

    def _access(self, mnemonic: str, *operands: str) -> _Results:
        count, loads = 2 if mnemonic.endswith("p") else 1, mnemonic.startswith("ld")
        registers, place, after = operands[:count], _PLACE.fullmatch(operands[count]), operands[count + 1 :]
        if not place or ((place[3] or after) and place[1] != "sp") or (loads and len(set(registers)) < count):
            raise Refusal(f"unknown or unpredictable transfer: {mnemonic} {', '.join(operands)}")
        if not isinstance(base := self.read(place[1]), Address):
            raise Refusal(UNKNOWN_ADDRESS)
        address, results = base.plus(immediate(place[2] or "#0", -512, 32760), 64), list[object]()
        if place[3]:
            self._set("sp", address)
        for i, register in enumerate(registers):
            if loads:
                results += self._set(register, self.memory.load(address.plus(8 * i, 64)))
            else:
                self.memory.store(address.plus(8 * i, 64), self.read(register))
        if after:
            self._set("sp", address.plus(immediate(after[0], 8, 504), 64))
        return results

    # Control.

    def _branch(self, _: str, register: str, target: str) -> _Results:
        value = self.read(register)
        self.branch(int(value != 0) if isinstance(value, int) else None, target)
        return ()

    def _jump(self, _: str, target: str) -> _Results:
        """The way to another function may lead through a veneer."""
        self.registers |= {name: self.graph.limb() for name in ("x16", "x17")}
        self.carry = self.graph.flag()
        self.branch(1, target)
        return ()

    def _nothing(self, mnemonic: str, hint: str = "#34") -> _Results:
        """HINT #34 is BTI C, where an indirect call may land."""
        if hint != "#34":
            raise Refusal(f"unknown instruction: {mnemonic} {hint}")
        self.returned = mnemonic == "ret"
        return ()


_GROUPS: list[tuple[str, Sequence[int], Callable[..., _Results]]] = [
    ("add adds sub subs", (3, 4), A64Semantics._arithmetic),
    ("adc adcs sbc sbcs", (3,), A64Semantics._arithmetic),
    ("and orr eor", (3, 4), A64Semantics._logic),
    ("lsl lsr asr", (3,), A64Semantics._shift),
    ("extr", (4,), A64Semantics._extract),
    ("sbfx", (4,), A64Semantics._lowest_bit),
    ("mul umulh", (3,), A64Semantics._multiply),
    ("madd msub", (4,), A64Semantics._accumulate),
    ("csel csneg", (4,), A64Semantics._select),
    ("mov", (2,), A64Semantics._move),
    ("movz movn movk", (2, 3), A64Semantics._move_wide),
    ("LOAD_ADDRESS", (2,), A64Semantics._load_address),
    ("movi", (2,), A64Semantics._zero_vector),
    ("ldr str", (2,), A64Semantics._access),
    ("ldp stp", (3, 4), A64Semantics._access),
    ("cbnz", (2,), A64Semantics._branch),
    ("b", (1,), A64Semantics._jump),
    ("hint", (1,), A64Semantics._nothing),
    ("ret", (0,), A64Semantics._nothing),
]
_INSTRUCTIONS = {mnemonic: (counts, handler) for names, counts, handler in _GROUPS for mnemonic in names.split()}
