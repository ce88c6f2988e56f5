"""The meaning of the Thumb instructions that kernels may use, and the Arm procedure call standard.

Each instruction set's syntax admits only those that its cores have.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from curveproof.errors import Refusal
from curveproof.machine.graph import Graph
from curveproof.machine.memory import STACK, UNKNOWN_ADDRESS, Address, Memory
from curveproof.machine.scratch import FLAGS, INTEGER, ScratchSemantics
from curveproof.machine.semantics import immediate, integer
from curveproof.machine.syntax import SYMBOL
from curvespec.bundle import Bundle

SAVED = tuple(f"r{i}" for i in range(4, 12))
_GENERAL = (*(f"r{i}" for i in range(13)), "lr")
_FLOATING = tuple(f"s{i}" for i in range(16))  # those that a callee may overwrite
_DOUBLES = tuple(f"d{i}" for i in range(16, 32))  # likewise, with NEON
POPS = {"0xecbd0a10": _FLOATING, "0xecfd0b20": _DOUBLES}  # VPOP, by its encoding
_CALLER = Address("the caller's code")
_ONES = 0xFFFFFFFF
_Results = Sequence[object]


@dataclass(frozen=True)
class PartAddress:
    """A table's address in the making, which only the instruction `awaits` can take further.

    A distance from PC is right only if that instruction comes next in the code: `step` is then its number in the run.
    """

    table: str
    awaits: str
    step: int | None = None


class ArmSemantics(ScratchSemantics):
    """Of the flags only C, Z and GE are kept, since no known instruction reads the others."""

    status_register = "APSR_nzcvqg"  # all the flags that the core has

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        super().__init__(bundle, graph, memory, defined)
        reserved = bundle.options.get("reserve")
        usable = (name for name in _GENERAL if not (isinstance(reserved, tuple | list) and name in reserved))
        self.registers: dict[str, object] = {name: graph.limb() for name in usable} | {"lr": _CALLER}
        self.floating: dict[str, object] = {name: graph.limb() for name in _FLOATING if bundle.options.get("fpu")}
        self.carry: object = graph.flag()
        self.zero: object = None  # a public 0 or 1, or None if it may be secret
        self.chosen: object = None  # the GE flags, each spread over its byte
        self._popped: dict[str, object] = {}  # the FPU registers that a wipe has loaded
        self._steps = 0  # instructions run
        self._entry = dict(self.registers)

    def enter(self, arguments: Sequence[object]) -> None:
        self.registers.update(zip(_GENERAL[:4], arguments, strict=len(arguments) > 4))

    def read(self, operand: str) -> object:
        if operand not in self.registers:
            raise Refusal(f"{operand} is reserved, or is not a register that this instruction takes")
        return self.registers[operand]

    def leave(self) -> object:
        changed = [name for name in SAVED if self.registers.get(name) is not self._entry.get(name)]
        if changed:
            raise Refusal(f"{', '.join(changed)} must be preserved")
        if self.memory.floor:
            raise Refusal("the stack pointer is not restored")
        return self.registers["r0"]

    def scratch(self, bank: str) -> Mapping[str, object]:
        if bank != INTEGER:
            names = {"fpu": _FLOATING, "neon": (*_FLOATING, *_DOUBLES)}.get(bank, ())
            return {name: self.floating.get(name, self._popped.get(name)) for name in names}
        general = {name: value for name, value in self.registers.items() if name not in SAVED and value != _CALLER}
        return general | self.floating | {FLAGS: 0 if self.flags_fixed else None}

    def execute(self, mnemonic: str, operands: Sequence[str]) -> _Results:
        name = mnemonic.removesuffix(".w")
        counts, handler = _INSTRUCTIONS.get(name, ((), ArmSemantics._control))
        if len(operands) not in counts:
            raise Refusal(f"unknown instruction: {mnemonic} {', '.join(operands)}")
        self.flags_fixed &= name == "bx"
        self._steps += 1
        if mnemonic == "add" and tuple(operands[1:]) == ("pc",):
            return self._add_pc(operands[0])
        return handler(self, name, *operands)

    def _set(self, register: str, value: object) -> _Results:
        self.read(register)
        self.registers[register] = value
        return (value,)

    def _result(self, register: str, value: object, flags: bool) -> _Results:
        if flags:
            self.zero = int(value == 0) if isinstance(value, int) else None
        return self._set(register, value)

    # Operands.

    def _base(self, register: str) -> object:
        return Address(STACK, self.memory.floor) if register == "sp" else self.read(register)

    def _move_base(self, register: str, address: object) -> None:
        if register != "sp":
            self._set(register, address)
        elif isinstance(address, Address) and address.region == STACK:
            self.memory.set_floor(address.offset)
        else:
            raise Refusal("the stack pointer must stay on the stack")

    def _shifted(self, kind: str, value: object, count: str) -> object:
        shift = {"lsl": self.graph.shl, "lsr": self.graph.shr, "asr": self.graph.sar}.get(kind)
        if shift is None:
            raise Refusal(f"unknown shift: {kind}")
        return shift(value, immediate(count, 1, 31))

    def _flexible(self, operands: Sequence[str]) -> object:
        """A constant, a register or a shifted register."""
        if len(operands) == 2:
            kind, _, count = operands[1].partition(" ")
            return self._shifted(kind, self.read(operands[0]), count)
        return immediate(operands[0], 0, _ONES) if operands[0].startswith("#") else self.read(operands[0])

    # Arithmetic. After a subtraction C is the opposite of the borrow.

    def _arithmetic(self, mnemonic: str, target: str, *sources: str) -> _Results:
        name, flags, graph = mnemonic[:3], mnemonic[3:] == "s", self.graph
        first, *rest = sources if len(sources) > 1 else (target, *sources)
        x, y = self._base(first), self._flexible(rest)
        if name == "sbc" and rest == [first]:
            x = y = 0
        if isinstance(x, Address) or isinstance(y, Address) or target == "sp":
            return self._offset(name, target, *((y, x) if name == "add" and isinstance(y, Address) else (x, y)), flags)
        if name in ("add", "adc"):
            value, carry = graph.add(x, y, self.carry if name == "adc" else 0)
        else:
            x, y = (y, x) if name == "rsb" else (x, y)
            value, borrow = graph.subtract(x, y, graph.flip(self.carry) if name == "sbc" else 0)
            carry = graph.flip(borrow)
        self.carry = carry if flags else self.carry
        return self._result(target, value, flags)

    def _offset(self, name: str, target: str, address: object, amount: object, flags: bool) -> _Results:
        if name not in ("add", "sub") or not isinstance(address, Address) or not isinstance(amount, int):
            raise Refusal("an address may only be moved by a public amount")
        self._move_base(target, address.plus(amount if name == "add" else -amount, 32))
        if flags:
            self.carry, self.zero = self.graph.flag(), None
        return ()

    def _logic(self, mnemonic: str, target: str, *sources: str) -> _Results:
        name, flags, graph = mnemonic[:3], mnemonic[3:] == "s", self.graph
        first, *rest = sources if len(sources) > 1 else (target, *sources)
        y = self._flexible(rest)
        y = graph.apply("xor", y, _ONES) if name in ("bic", "orn") else y
        if flags and (len(rest) > 1 or rest[0].startswith("#")):
            self.carry = graph.flag()
        operation = {"and": "and", "bic": "and", "eor": "xor"}.get(name, "or")
        return self._result(target, graph.apply(operation, self.read(first), y), flags)

    def _shift(self, mnemonic: str, target: str, source: str, count: str) -> _Results:
        flags = mnemonic[3:] == "s"
        self.carry = self.graph.flag() if flags else self.carry
        return self._result(target, self._shifted(mnemonic[:3], self.read(source), count), flags)

    def _multiply_low(self, mnemonic: str, target: str, x: str, y: str) -> _Results:
        return self._result(target, self.graph.multiply(self.read(x), self.read(y))[0], mnemonic == "muls")

    def _accumulate(self, mnemonic: str, target: str, x: str, y: str, addend: str) -> _Results:
        join = self.graph.add if mnemonic == "mla" else self.graph.subtract
        return self._set(target, join(self.read(addend), self.graph.multiply(self.read(x), self.read(y))[0])[0])

    def _lowest_bit(self, _: str, target: str, source: str, start: str, width: str) -> _Results:
        if (start, width) != ("#0", "#1"):
            raise Refusal("sbfx is known only for the lowest bit")
        return self._set(target, self.graph.subtract(0, self.graph.apply("and", self.read(source), 1))[0])

    def _multiply(self, mnemonic: str, low: str, high: str, x: str, y: str) -> _Results:
        if low == high:
            raise Refusal("a long multiply with one register for both halves is unpredictable")
        addends = (self.read(low), self.read(high)) if mnemonic == "umaal" else ()
        halves = self.graph.multiply(self.read(x), self.read(y), *addends)
        return [*self._set(low, halves[0]), *self._set(high, halves[1])]

    def _double_bytes(self, _: str, target: str, x: str, y: str) -> _Results:
        """UADD8 of a register to itself: each byte's top bit goes to its GE flag."""
        graph, value = self.graph, self.read(x)
        if x != y:
            raise Refusal("uadd8 is known only with equal sources")
        tops = graph.apply("and", graph.shr(value, 7), 0x01010101)
        self.chosen = graph.subtract(graph.shl(tops, 8), tops)[0]
        return self._set(target, graph.apply("and", graph.shl(value, 1), 0xFEFEFEFE))

    def _select(self, _: str, target: str, if_set: str, if_clear: str) -> _Results:
        apply, x, y = self.graph.apply, self.read(if_clear), self.read(if_set)
        if self.chosen is None:
            raise Refusal("sel reads flags that this kernel has not set")
        return self._set(target, apply("xor", x, apply("and", apply("xor", x, y), self.chosen)))

    # Moves.

    def _move(self, mnemonic: str, target: str, source: str) -> _Results:
        value = self._flexible([source])
        if mnemonic == "movs" and source.startswith("#"):
            immediate(source, 0, 255)  # a larger constant would change C
        return self._result(
            target, self.graph.apply("xor", value, _ONES) if mnemonic[:3] == "mvn" else value, mnemonic[3:] == "s"
        )

    def _low_half(self, _: str, target: str, source: str) -> _Results:
        return self._set(target, self.graph.apply("and", self.read(source), 0xFFFF))

    def _literal(self, mnemonic: str, opened: str, closed: str) -> _Results:
        """The macros that keep a word in the code. They change no flag."""
        target, word = opened.removeprefix("("), closed.removesuffix(")")
        if mnemonic == "LOAD_WORD":
            return self._set(target, integer(word, 0, _ONES))
        if mnemonic == "JUMP":
            self.branch(1, word)
            return self._set(target, self.graph.limb())
        if not self.memory.is_constant(Address(word)):
            raise Refusal(f"{word} is not a table of this file")
        return self._set(target, Address(word))

    def _move_half(self, mnemonic: str, target: str, source: str) -> _Results:
        if source.startswith("#:"):
            return self._half_of_address(mnemonic, target, source)
        half = immediate(source, 0, 0xFFFF)
        if mnemonic == "movw":
            return self._set(target, half)
        return self._set(target, self.graph.apply("or", self.graph.apply("and", self.read(target), 0xFFFF), half << 16))

    def _half_of_address(self, mnemonic: str, target: str, source: str) -> _Results:
        """MOVW and MOVT take four bytes each, and the ADD that follows reads PC as its own address plus 4."""
        half, to_pc = ("lower", 12) if mnemonic == "movw" else ("upper", 8)
        match = re.fullmatch(rf"#:{half}16:(?:({SYMBOL})|\(({SYMBOL}) - \. - {to_pc}\))", source)
        if not match or not self.memory.is_constant(Address(table := match[1] or match[2])):
            raise Refusal(f"{source} is not the {half} half of the address of a table of this file")
        if match[1] and self.bundle.version != "0.1.0":
            raise Refusal("an absolute address is wrong in a program that is moved: take it relative to pc")
        now, following = (None, None) if match[1] else (self._steps, self._steps + 1)
        if mnemonic == "movw":
            return self._set(target, PartAddress(table, "movt", following))
        if self.read(target) != PartAddress(table, "movt", now):
            raise Refusal("the two halves of an address must be of one table, and adjacent if they are relative to pc")
        return self._set(target, Address(table) if match[1] else PartAddress(table, "add", following))

    def _add_pc(self, target: str) -> _Results:
        distance = self.read(target)
        if not isinstance(distance, PartAddress) or (distance.awaits, distance.step) != ("add", self._steps):
            raise Refusal("pc may only be added to a table's distance, directly after the movt")
        return self._set(target, Address(distance.table))

    def _move_floating(self, _: str, target: str, source: str) -> _Results:
        if target in self.floating:
            self.floating[target] = self.read(source)
            return ()
        if source not in self.floating:
            raise Refusal("only s0 to s15 may be used, and only with --fpu")
        return self._set(target, self.floating[source])

    def _clear_flags(self, _: str, target: str, source: str) -> _Results:
        if target != self.status_register or self.read(source) != 0:
            raise Refusal(f"msr may only write zero to {self.status_register}")
        self.carry = self.zero = self.chosen = 0
        self.flags_fixed = True
        return ()

    # Memory.

    def _pop_zeros(self, _: str, word: str) -> _Results:
        """VPOP, which only wipes use."""
        if word not in POPS:
            raise Refusal(f"unknown instruction: .inst.w {word}")
        registers = POPS[word]
        if registers[0] not in self.floating:
            self.only_in(*(("neon",) if registers == _DOUBLES else ("fpu", "neon")))
        if any(self.memory.pop() != 0 for _ in range(len(registers) * (2 if registers == _DOUBLES else 1))):
            raise Refusal("vpop may only load zeros")
        (self.floating if registers[0] in self.floating else self._popped).update(dict.fromkeys(registers, 0))
        return ()

    def _transfer(self, loads: bool, registers: Sequence[str], base: str, offset: int, step: int = 0) -> _Results:
        address = self._base(base)
        if not isinstance(address, Address):
            raise Refusal(UNKNOWN_ADDRESS)
        if (step and base in registers) or (loads and len(set(registers)) < len(registers)):
            raise Refusal("this transfer is unpredictable")
        results: list[object] = []
        for i, register in enumerate(registers):
            place = address.plus(offset + 4 * i, 32)
            if loads:
                results += self._set(register, self.memory.load(place))
            else:
                self.memory.store(place, self.read(register))
        if step:
            self._move_base(base, address.plus(step, 32))
        return results

    def _access(self, mnemonic: str, *operands: str) -> _Results:
        count = 1 + mnemonic.endswith("d")
        if len(operands) == 2 and (indexed := re.fullmatch(r"\[(\w+), (\w+)\]", operands[1])):
            if not isinstance(index := self.read(indexed[2]), int):
                raise Refusal("an address may only be moved by a public amount")
            return self._transfer(mnemonic == "ldr", operands[:1], indexed[1], index)
        if len(operands) == 2 and (opening := re.fullmatch(r"\[sp, (#\S+)\]!", operands[1])):
            self.memory.set_floor(self.memory.floor + immediate(opening[1], -255, -1))
            operands = operands[0], "[sp]"
        place, after = re.fullmatch(r"\[(\w+)(?:, (#\S+))?\]", operands[count]), operands[count + 1 :]
        if not place or (after and place[2]):
            raise Refusal(f"unknown addressing: {mnemonic} {', '.join(operands)}")
        offset, step = immediate(place[2] or "#0", -255, 4095), immediate(after[0], -255, 255) if after else 0
        return self._transfer(mnemonic.startswith("ld"), operands[:count], place[1], offset, step)

    def _multiple(self, mnemonic: str, base: str, listed: str) -> _Results:
        registers = _listed(listed)
        step = 4 * len(registers) * base.endswith("!")
        return self._transfer(mnemonic == "ldm", registers, base.removesuffix("!"), 0, step)

    def _stack(self, mnemonic: str, listed: str) -> _Results:
        registers = _listed(listed)
        if mnemonic == "push":
            for register in reversed(registers):
                self.memory.push(self.read(register))
            return ()
        if registers[-2:] == ["lr", "pc"]:
            raise Refusal("popping both lr and pc is unpredictable")
        for register in registers:
            if register == "pc":
                self._return(self.memory.pop())
            else:
                self._set(register, self.memory.pop())
        return ()

    # Control.

    def _return(self, address: object) -> None:
        if address != _CALLER:
            raise Refusal("this does not return to the caller")
        self.returned = True

    def _control(self, mnemonic: str, target: str) -> _Results:
        if mnemonic == "bx":
            self._return(self.read(target))
        else:
            taken = self.zero ^ (mnemonic == "bne") if isinstance(self.zero, int) else None
            self.branch(1 if mnemonic == "b" else taken, target)
            if self.target and not target[0].isdigit():  # the way to another function may lead through a veneer
                self.registers["r12"] = self.graph.limb()
                self.carry, self.zero, self.chosen = self.graph.flag(), None, None
        return ()


def _listed(text: str) -> list[str]:
    """The hardware takes a list in rising order however it is written, so no other order is accepted."""
    names = text[1:-1].split(", ")
    if text[0] + text[-1] != "{}" or names != [name for name in (*_GENERAL, "pc") if name in names]:
        raise Refusal(f"expected registers in rising order, but found: {text}")
    return names


_GROUPS: list[tuple[str, Sequence[int], Callable[..., _Results]]] = [
    ("add adds adc adcs sub subs sbc sbcs rsb rsbs", (2, 3, 4), ArmSemantics._arithmetic),
    ("addw subw", (3,), ArmSemantics._arithmetic),
    ("and ands orr orrs eor eors bic orn", (2, 3, 4), ArmSemantics._logic),
    ("lsl lsls lsr lsrs asr asrs", (3,), ArmSemantics._shift),
    ("mul muls", (3,), ArmSemantics._multiply_low),
    ("umull umaal", (4,), ArmSemantics._multiply),
    ("mla mls", (4,), ArmSemantics._accumulate),
    ("sbfx", (4,), ArmSemantics._lowest_bit),
    ("uadd8", (3,), ArmSemantics._double_bytes),
    ("sel", (3,), ArmSemantics._select),
    ("mov movs mvn mvns", (2,), ArmSemantics._move),
    ("uxth", (2,), ArmSemantics._low_half),
    ("LOAD_WORD LOAD_ADDRESS JUMP", (2,), ArmSemantics._literal),
    ("movw movt", (2,), ArmSemantics._move_half),
    ("vmov", (2,), ArmSemantics._move_floating),
    ("msr", (2,), ArmSemantics._clear_flags),
    (".inst", (1,), ArmSemantics._pop_zeros),
    ("ldr str", (2, 3), ArmSemantics._access),
    ("ldrd strd", (3,), ArmSemantics._access),
    ("ldm stm", (2,), ArmSemantics._multiple),
    ("push pop", (1,), ArmSemantics._stack),
    ("b beq bne bx", (1,), ArmSemantics._control),
]
_INSTRUCTIONS = {mnemonic: (counts, handler) for names, counts, handler in _GROUPS for mnemonic in names.split()}
