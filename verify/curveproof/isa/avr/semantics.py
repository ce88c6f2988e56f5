"""The meaning of the AVR instructions that kernels may use, and avr-gcc's calling convention."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from curveproof.errors import Refusal
from curveproof.machine.graph import Graph
from curveproof.machine.memory import STACK, UNKNOWN_ADDRESS, Address, Memory
from curveproof.machine.scratch import FLAGS, INTEGER, ScratchSemantics
from curveproof.machine.semantics import integer
from curveproof.machine.syntax import SYMBOL
from curvespec.bundle import Bundle

SAVED = (*range(2, 18), 28, 29)
SREG, SPH, SPL, RAMPZ = 0x3F, 0x3E, 0x3D, 0x3B
FAR = "__AVR_HAVE_ELPMX__"
_REGISTERS = {f"r{i}": i for i in range(32)}
_BASES = {"X": 26, "Y": 28, "Z": 30}
_Results = Sequence[object]


class Byte(NamedTuple):
    """Byte `place` of an address. Only the offset's bits up to that byte can matter, so only they are kept."""

    region: str
    offset: int
    place: int


class Pending(NamedTuple):
    """The carry out of adding `amount` to the bytes of an address up to `byte`, which is as it was before."""

    byte: Byte
    amount: int
    sign: int


class AvrStatus(NamedTuple):
    """A copy of SREG."""

    carry: object
    zero: object
    masked: bool
    transfer: object


def _byte(address: Address, index: int) -> Byte:
    return Byte(address.region, address.offset % (256 << 8 * index), index)


class AvrSemantics(ScratchSemantics):
    """Of the flags only C, Z and T are kept, since no known instruction reads the others."""

    assumptions = ("each instruction takes the cycles that the AVR manual gives, whatever its data",)
    saved: Sequence[int] = SAVED

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        super().__init__(bundle, graph, memory, defined)
        self.registers: list[object] = [0 if i == 1 else graph.limb() for i in range(32)]
        self.carry: object = graph.flag()
        self.zero: object = None  # a public 0 or 1, or None if it may be secret
        self.transfer: object = None  # T, or None until it is set
        self.masked = False  # whether this kernel has turned interrupts off
        self.rampz: object = None
        self._entry = list(self.registers)
        self._low_stack: object = None  # SPL while SPH is still to be written
        self._far = FAR in defined or "elpm" in bundle.features

    def enter(self, arguments: Sequence[object]) -> None:
        for i, argument in enumerate(arguments):
            if isinstance(argument, Address):
                self._point(24 - 2 * i, argument)
            else:
                self.registers[24 - 2 * i] = argument

    def read(self, operand: str) -> object:
        return self.registers[_register(operand)]

    def leave(self) -> object:
        changed = [f"r{i}" for i in self.saved if self.registers[i] is not self._entry[i]]
        if changed:
            raise Refusal(f"{', '.join(changed)} must be preserved")
        if self.registers[1] != 0 or self.rampz not in (None, 0):
            raise Refusal("r1, and RAMPZ if it was used, must be zero on return")
        if self.memory.floor or self.masked:
            raise Refusal("the stack pointer or the interrupt flag is not restored")
        return self.registers[24]

    def scratch(self, bank: str) -> Mapping[str, object]:
        general = {name: self.registers[i] for name, i in _REGISTERS.items() if i not in SAVED}
        return general | {FLAGS: 0 if self.flags_fixed else None, "T": self.transfer} if bank == INTEGER else {}

    def execute(self, mnemonic: str, operands: Sequence[str]) -> _Results:
        count, handler = _INSTRUCTIONS.get(mnemonic, (-1, AvrSemantics._nothing))
        if count != len(operands):
            raise Refusal(f"unknown instruction: {mnemonic} {', '.join(operands)}")
        if self._low_stack is not None and (mnemonic != "out" or _port(operands[0]) != SPH):
            raise Refusal("half of the stack pointer is written, and the other half must follow at once")
        self.flags_fixed &= mnemonic in ("movw", "clt", "ret")
        self.flags_fixed |= mnemonic == "sub" and operands[0] == operands[1]
        return handler(self, mnemonic, *operands)

    def _set(self, register: int, value: object) -> _Results:
        self.registers[register] = value
        return (value,)

    def _result(self, register: int, value: object, sticky: bool = False) -> _Results:
        """Also set Z; a subtraction with borrow can only clear it."""
        self.zero = (
            int(value == 0)
            if isinstance(value, int) and not (sticky and value == 0)
            else self.zero
            if value == 0
            else None
        )
        return self._set(register, value)

    # Addresses.

    def _point(self, pair: int, address: Address) -> None:
        self.registers[pair : pair + 2] = _byte(address, 0), _byte(address, 1)

    def _address(self, parts: Sequence[object]) -> Address:
        top = parts[-1]
        if isinstance(top, Byte):
            address = Address(top.region).plus(top.offset, 8 * len(parts))
            if all(type(part) is Byte and part == _byte(address, i) for i, part in enumerate(parts)):
                return address
        raise Refusal(UNKNOWN_ADDRESS)

    def _offset_byte(self, byte: Byte, amount: object, sign: int, chained: bool) -> Byte:
        """One step of adding a public number to an address, lowest byte first."""
        lower = self.carry
        follows = isinstance(lower, Pending) and lower.sign == sign and byte.place > 0
        if isinstance(lower, Pending) and follows and chained and isinstance(amount, int):
            follows = lower.byte == _byte(Address(byte.region, byte.offset), byte.place - 1)
            amount = lower.amount + (amount << 8 * byte.place)
        if not isinstance(amount, int) or not (follows if chained else byte.place == 0):
            raise Refusal("an address may only be moved by a public amount, lowest byte first")
        self.carry = Pending(byte, amount, sign)
        return _byte(Address(byte.region, byte.offset + sign * amount), byte.place)

    def _word(self, mnemonic: str, pair: str, amount: str) -> _Results:
        register = _register(pair, 24, 2)
        step = integer(amount, 0, 63) * (1 if mnemonic == "adiw" else -1)
        self._point(register, self._address(self.registers[register : register + 2]).plus(step, 16))
        self.carry, self.zero = self.graph.flag(), None
        return ()

    # Arithmetic.

    def _arithmetic(self, mnemonic: str, target: str, source: str) -> _Results:
        immediate = mnemonic in ("subi", "sbci", "cpi")
        register = _register(target, 16 * immediate)
        x, y = self.registers[register], integer(source, 0, 255) if immediate else self.read(source)
        sign, chained = 1 if mnemonic in ("add", "adc") else -1, mnemonic in ("adc", "sbc", "sbci", "cpc")
        if source == target and sign < 0:
            x = y = 0
        value: object
        if isinstance(x, Byte):
            value = self._offset_byte(x, y, sign, chained)
        else:
            value, self.carry = (self.graph.add if sign > 0 else self.graph.subtract)(
                x, y, self.carry if chained else 0
            )
        kept = self.registers[register]
        results = self._result(register, value, sticky=chained and sign < 0)
        if mnemonic.startswith("cp"):
            self.registers[register] = kept
        return results

    def _logic(self, mnemonic: str, target: str, source: str) -> _Results:
        immediate = mnemonic.endswith("i")
        register = _register(target, 16 * immediate)
        y = integer(source, 0, 255) if immediate else self.read(source)
        op = {"eor": "xor"}.get(mnemonic, mnemonic.removesuffix("i"))
        return self._result(register, self.graph.apply(op, self.registers[register], y))

    def _unary(self, mnemonic: str, target: str) -> _Results:
        graph, x = self.graph, self.read(target)
        value: object = 0
        if mnemonic in ("lsl", "rol"):
            return self._arithmetic("add" if mnemonic == "lsl" else "adc", target, target)
        if mnemonic == "swap":
            return self._set(_register(target), graph.apply("or", graph.shl(x, 4), graph.shr(x, 4)))
        if mnemonic == "neg":
            value, self.carry = graph.subtract(0, x)
        elif mnemonic == "com":
            value, self.carry = graph.apply("xor", x, 255), 1
        elif mnemonic in ("inc", "dec"):
            value = graph.apply("sum" if mnemonic == "inc" else "difference", x, 1, 0)
        elif mnemonic != "clr":
            top = graph.shl(self.carry, 7) if mnemonic == "ror" else 0
            value = graph.sar(x, 1) if mnemonic == "asr" else graph.apply("or", graph.shr(x, 1), top)
            self.carry = graph.apply("and", x, 1)
        return self._result(_register(target), value)

    def _transfer(self, mnemonic: str, register: str, place: str) -> _Results:
        graph, x, bit = self.graph, self.read(register), integer(place, 0, 7)
        if mnemonic == "bst":
            self.transfer = graph.apply("and", graph.shr(x, bit), 1)
            return ()
        moved = graph.shl(graph.flag() if self.transfer is None else self.transfer, bit)
        return self._set(_register(register), graph.apply("or", graph.apply("and", x, 255 ^ 1 << bit), moved))

    def _multiply(self, _: str, first: str, second: str) -> _Results:
        low, high = self.graph.multiply(self.read(first), self.read(second))
        self.registers[:2] = low, high
        self.carry, self.zero = self.graph.shr(high, 7), None
        return low, high

    # Moves.

    def _move(self, mnemonic: str, target: str, source: str) -> _Results:
        if mnemonic == "mov":
            return self._set(_register(target), self.read(source))
        to, origin = _register(target, 0, 2), _register(source, 0, 2)
        self.registers[to : to + 2] = self.registers[origin : origin + 2]
        return self.registers[to : to + 2]

    def _load_immediate(self, _: str, target: str, source: str) -> _Results:
        part = re.fullmatch(rf"(lo8|hi8|hh8)\(({SYMBOL})\)", source)
        if part and self.memory.is_constant(Address(part[2])):
            return self._set(_register(target, 16), Byte(part[2], 0, ("lo8", "hi8", "hh8").index(part[1])))
        return self._set(_register(target, 16), integer(source, 0, 255))

    def _access(self, mnemonic: str, first: str, second: str) -> _Results:
        storing = mnemonic in ("st", "std")
        place, register = (first, _register(second)) if storing else (second, _register(first))
        form = {"ldd": r"([YZ])\+(\d+)", "std": r"([YZ])\+(\d+)", "lpm": r"(Z)(\+?)", "elpm": r"(Z)(\+?)"}
        match = re.fullmatch(form.get(mnemonic, r"([XYZ])(\+?)"), place)
        if not match or (match[2] == "+" and register & ~1 == _BASES[match[1]]):
            raise Refusal(f"unknown or undefined addressing: {mnemonic} {first}, {second}")
        pair = _BASES[match[1]]
        base = self._address(self.registers[pair : pair + 2] + ([self.rampz] if mnemonic == "elpm" else []))
        wanted = ("elpm" if self._far else "lpm") if self.memory.is_constant(base) else None
        if wanted != (mnemonic if mnemonic.endswith("lpm") else None):
            raise Refusal(f"on this part, {base.region} is not read by {mnemonic}")
        if pair == 30 and wanted is None and self.rampz not in (None, 0):
            raise Refusal("RAMPZ must be zero while Z addresses data")
        if match[2] == "+":
            self._point(pair, base.plus(1, 24))
            self.rampz = _byte(base.plus(1, 24), 2) if mnemonic == "elpm" else self.rampz
        address = base.plus(integer(match[2], 0, 63), 24) if match[2].isdigit() else base
        if storing:
            self.memory.store(address, self.registers[register])
            return ()
        return self._set(register, self.memory.load(address))

    def _stack(self, mnemonic: str, register: str) -> _Results:
        if mnemonic == "pop":
            return self._set(_register(register), self.memory.pop())
        self.memory.push(self.read(register))
        return ()

    def _in(self, _: str, target: str, source: str) -> _Results:
        port = _port(source)
        if port == SREG:
            return self._set(_register(target), AvrStatus(self.carry, self.zero, self.masked, self.transfer))
        if port == RAMPZ:
            return self._set(_register(target), self.graph.limb() if self.rampz is None else self.rampz)
        return self._set(_register(target), _byte(Address(STACK, self.memory.floor - 1), int(port == SPH)))

    def _out(self, _: str, target: str, source: str) -> _Results:
        port, value = _port(target), self.read(source)
        if port == SREG and isinstance(value, AvrStatus):
            self.carry, self.zero, self.masked, self.transfer = value
        elif port == RAMPZ and self._far:
            self.rampz = value
        elif port == SPL and (self.masked or "xmega" in self.bundle.features):
            self._low_stack = value
        elif port == SPH and (address := self._address([self._low_stack, value])).region == STACK:
            self.memory.set_floor(address.offset + 1)
            self._low_stack = None
        else:
            raise Refusal("only a saved SREG, RAMPZ, and the stack pointer with interrupts off may be written")
        return ()

    # Control.

    def _control(self, mnemonic: str, target: str) -> _Results:
        flag = {"rjmp": 1, "breq": self.zero, "brne": self.zero, "brcs": self.carry, "brcc": self.carry}[mnemonic]
        self.branch(flag ^ (mnemonic in ("brne", "brcc")) if isinstance(flag, int) else None, target)
        return ()

    def _nothing(self, mnemonic: str) -> _Results:
        self.returned = mnemonic == "ret"
        self.masked |= mnemonic == "cli"
        self.transfer = 0 if mnemonic == "clt" else self.transfer
        self.carry = {"sec": 1, "clc": 0}.get(mnemonic, self.carry)
        return ()


def _register(text: str, least: int = 0, step: int = 1) -> int:
    number = _REGISTERS.get(text, -1)
    if number < least or number % step:
        raise Refusal(f"{text} is not a register that this instruction takes")
    return number


def _port(text: str) -> int:
    port = integer(text, 0, 63)
    if port not in (SREG, SPH, SPL, RAMPZ):
        raise Refusal(f"unknown I/O register {text}")
    return port


_GROUPS: list[tuple[str, int, Callable[..., _Results]]] = [
    ("add adc sub sbc subi sbci cp cpc cpi", 2, AvrSemantics._arithmetic),
    ("and or eor andi ori", 2, AvrSemantics._logic),
    ("clr neg com inc dec lsl rol lsr ror asr swap", 1, AvrSemantics._unary),
    ("adiw sbiw", 2, AvrSemantics._word),
    ("bst bld", 2, AvrSemantics._transfer),
    ("mul", 2, AvrSemantics._multiply),
    ("mov movw", 2, AvrSemantics._move),
    ("ldi", 2, AvrSemantics._load_immediate),
    ("ld ldd st std lpm elpm", 2, AvrSemantics._access),
    ("push pop", 1, AvrSemantics._stack),
    ("in", 2, AvrSemantics._in),
    ("out", 2, AvrSemantics._out),
    ("rjmp breq brne brcs brcc", 1, AvrSemantics._control),
    ("ret cli nop sec clc clt", 0, AvrSemantics._nothing),
]
_INSTRUCTIONS = {mnemonic: (count, handler) for names, count, handler in _GROUPS for mnemonic in names.split()}
