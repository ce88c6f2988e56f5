"""The meaning of the MSP430 instructions that kernels may use, and the EABI's calling convention."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from curveproof.errors import Refusal
from curveproof.isa.msp430 import syntax
from curveproof.isa.msp430.multiplier import Multiplier
from curveproof.isa.msp430.syntax import SP, SR, Msp430Instruction, Operand
from curveproof.machine.graph import Graph
from curveproof.machine.memory import STACK, UNKNOWN_ADDRESS, Address, Memory
from curveproof.machine.scratch import FLAGS, INTEGER, ScratchSemantics
from curvespec.bundle import Bundle

SAVED = range(4, 11)
FIRST_ARGUMENT = 12
_MULTIPLIERS = {"mpy-0x130": 0x130, "mpy-0x4c0": 0x4C0}
_SIGNS = {"add": 1, "addc": 1, "sub": -1, "subc": -1, "cmp": -1}


def multiplier_address(bundle: Bundle) -> int:
    bases = [base for feature, base in _MULTIPLIERS.items() if feature in bundle.features]
    if len(bases) != 1:
        raise Refusal("the record does not say where this part's multiplier is")
    return bases[0]


class Msp430Status(NamedTuple):
    """A copy of SR. Unless `masked`, its interrupt flag is the caller's."""

    carry: object
    zero: object
    masked: bool


class Msp430Semantics(ScratchSemantics):
    """Of the flags only C and Z are kept, since no known instruction reads the others.

    `clock` counts one cycle for each word fetched and each access to memory, and no core is faster than that.
    """

    assumptions = (
        "each instruction takes the cycles that TI's user's guide gives, whatever its data",
        "no DMA or non-maskable interrupt uses the multiplier, and its fractional and saturating modes are off",
    )

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        super().__init__(bundle, graph, memory, defined)
        self.multiplier = Multiplier(graph, multiplier_address(bundle), may_write_results=bundle.version == "0.1.0")
        self.registers: list[object] = [graph.limb() for _ in range(16)]
        self.carry: object = graph.flag()
        self.zero: object = None  # a public 0 or 1, or None if it may be secret
        self.masked: int | None = None  # how many instructions have begun since this kernel turned interrupts off
        self.clock = 0
        self._entry = list(self.registers)

    def enter(self, arguments: Sequence[object]) -> None:
        self.registers[FIRST_ARGUMENT : FIRST_ARGUMENT + len(arguments)] = arguments

    def read(self, operand: str) -> object:
        return self._register(syntax.register(operand))

    def leave(self) -> object:
        changed = [f"r{i}" for i in SAVED if self.registers[i] is not self._entry[i]]
        if changed:
            raise Refusal(f"{', '.join(changed)} must be preserved")
        if self.memory.floor or self.masked is not None:
            raise Refusal("the stack pointer or the interrupt flag is not restored")
        return self.registers[FIRST_ARGUMENT]

    def scratch(self, bank: str) -> Mapping[str, object]:
        general = {f"r{i}": self.registers[i] for i in range(SAVED.stop, 16)}
        return general | {FLAGS: 0 if self.flags_fixed else None} | self.multiplier.left() if bank == INTEGER else {}

    def execute(self, mnemonic: str, operands: Sequence[str]) -> Sequence[object]:
        """A tag can name the limb written, and a second one the carry flag."""
        instruction = name, source, target = syntax.read(mnemonic, tuple(operands))
        self.clock += 1
        self.flags_fixed &= name == "ret"
        self.flags_fixed |= name == "sub" and source == target and target.mode == "register"
        if self.masked is not None:
            self.masked += 1
        if target.mode == "immediate":
            return self._control(instruction)
        if source.mode == "increment" and source.register == target.register:
            raise Refusal("a register that is incremented may not serve the destination too")
        if target.register == SR and name != "mov":
            raise Refusal("SR may only be saved, restored, and changed by DINT and CLRC")
        value = self._load(source)
        place = self._place(target)
        if name != "mov":
            old = self._register(target.register) if place is None else self._fetch(place)
            value = self._compute(name, old, value, same=source == target and place is None)
        if name in ("cmp", "bit"):
            return ()
        if place is None:
            self._set_register(target.register, value)
        else:
            self._store(place, value)
        return value, self.carry

    def _control(self, instruction: Msp430Instruction) -> Sequence[object]:
        name = instruction.name
        if name == "push":
            if instruction.source.register == SP:
                raise Refusal("cores differ in what they push for the stack pointer")
            value = self._load(instruction.source)
            self.memory.push(value)
            return (value,)
        if name.startswith("j"):
            flag = {"jmp": 1, "jeq": self.zero, "jne": self.zero, "jc": self.carry, "jnc": self.carry}[name]
            self.branch(flag ^ (name in ("jne", "jnc")) if isinstance(flag, int) else None, instruction.source.name)
        elif name == "dint":
            self.masked = self.masked or 0
        elif name == "clrc":
            self.carry = 0
        self.returned = name == "ret"
        return ()

    # Operands.

    def _register(self, number: int) -> object:
        if number == SR:
            return Msp430Status(self.carry, self.zero, self.masked is not None)
        return Address(STACK, self.memory.floor) if number == SP else self.registers[number]

    def _set_register(self, number: int, value: object) -> None:
        if number == SR and isinstance(value, Msp430Status):
            self.carry, self.zero = value.carry, value.zero
            self.masked = (self.masked or 0) if value.masked else None
            if not value.masked:
                self.multiplier.forget()
        elif number == SP and isinstance(value, Address) and value.region == STACK:
            self.memory.set_floor(value.offset)
        elif number in (SP, SR):
            raise Refusal("SP takes only an address on the stack, and SR only a saved copy of itself")
        else:
            self.registers[number] = value

    def _place(self, operand: Operand) -> Address | int | None:
        """The address of an operand in memory. A plain number can only be the multiplier's."""
        if operand.mode == "register":
            return None
        self.clock += operand.mode in ("indexed", "absolute")
        base = 0 if operand.mode == "absolute" else self._register(operand.register)
        if isinstance(base, Address):
            return base.plus(operand.number, 16)
        if not isinstance(base, int):
            raise Refusal(UNKNOWN_ADDRESS)
        if self.masked is None or self.masked < 2:
            raise Refusal("the multiplier may be used only with interrupts masked, from the second instruction on")
        return base + operand.number & 0xFFFF

    def _fetch(self, place: Address | int) -> object:
        self.clock += 1
        return self.multiplier.load(place, self.clock) if isinstance(place, int) else self.memory.load(place)

    def _store(self, place: Address | int, value: object) -> None:
        self.clock += 1
        if isinstance(place, int):
            self.multiplier.store(place, value, self.clock)
        else:
            self.memory.store(place, value)

    def _load(self, operand: Operand) -> object:
        if operand.mode == "immediate":
            return operand.number
        if operand.mode == "symbol":
            if not self.memory.is_constant(Address(operand.name)):
                raise Refusal(f"{operand.name} is not a table")
            return Address(operand.name)
        place = self._place(operand)
        if place is None:
            return self._register(operand.register)
        value = self._fetch(place)
        if operand.mode == "increment":
            self._set_register(operand.register, place + 2 if isinstance(place, int) else place.plus(2, 16))
        return value

    # Arithmetic. After a subtraction, C is set if there was no borrow.

    def _compute(self, name: str, x: object, y: object, same: bool) -> object:
        graph = self.graph
        value: object
        if name in ("bis", "bic"):
            return graph.apply("or", x, y) if name == "bis" else graph.apply("and", x, graph.apply("xor", y, 0xFFFF))
        if name == "swpb":
            return graph.apply("or", graph.shl(x, 8), graph.shr(x, 8))
        if name in ("rrc", "rra"):
            value = graph.sar(x, 1) if name == "rra" else graph.apply("or", graph.shr(x, 1), graph.shl(self.carry, 15))
            self.carry = graph.apply("and", x, 1)
        elif name in ("and", "bit", "xor"):
            value = graph.apply("xor" if name == "xor" else "and", x, y)
            self.carry = graph.flip(graph.is_zero(value))
        elif name in ("add", "sub") and isinstance(x, Address) and isinstance(y, int):
            value, self.carry = x.plus(_SIGNS[name] * y, 16), graph.flag()
        elif _SIGNS[name] > 0:
            value, self.carry = graph.add(x, y, self.carry if name == "addc" else 0)
        else:
            value, borrow = graph.subtract(
                *((0, 0) if same else (x, y)), graph.flip(self.carry) if name == "subc" else 0
            )
            self.carry = graph.flip(borrow)
        self.zero = int(value == 0) if isinstance(value, int) else None
        return value
