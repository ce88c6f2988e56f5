"""The meaning of the RV32IM instructions that kernels may use, and the ILP32 calling convention."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from curveproof.errors import Refusal
from curveproof.machine.graph import Graph
from curveproof.machine.memory import STACK, Address, Memory
from curveproof.machine.scratch import INTEGER, ScratchSemantics
from curveproof.machine.semantics import integer
from curvespec.bundle import Bundle

ARGUMENTS = tuple(f"a{i}" for i in range(8))
SAVED = tuple(f"s{i}" for i in range(12))
REGISTERS = (*ARGUMENTS, *(f"t{i}" for i in range(7)), *SAVED)
_WITH_IMMEDIATE = {"addi": "add", "andi": "and", "ori": "or", "xori": "xor", "sltiu": "sltu"}
_STACK_ALIGNMENT = 16  # an interrupt handler may rely on it
_Results = Sequence[object]


class Rv32Semantics(ScratchSemantics):
    """There are no flags. No instruction of a kernel writes ra, so `ret` goes back to the caller."""

    assumptions = ("the core runs MUL and MULHU in a time that does not depend on their data",)
    names: Sequence[str] = REGISTERS
    saved: Sequence[str] = SAVED

    def __init__(self, bundle: Bundle, graph: Graph, memory: Memory, defined: Sequence[str] = ()) -> None:
        super().__init__(bundle, graph, memory, defined)
        self.registers: dict[str, object] = {name: graph.limb() for name in self.names}
        self._entry = dict(self.registers)

    def enter(self, arguments: Sequence[object]) -> None:
        self.registers.update(zip(ARGUMENTS, arguments))

    def read(self, operand: str) -> object:
        if operand in ("zero", "sp"):
            return 0 if operand == "zero" else Address(STACK, self.memory.floor)
        if operand not in self.registers:
            raise Refusal(f"{operand} is not a register that kernels may use")
        return self.registers[operand]

    def leave(self) -> object:
        if changed := [name for name in self.saved if self.registers[name] is not self._entry[name]]:
            raise Refusal(f"{', '.join(changed)} must be preserved")
        if self.memory.floor:
            raise Refusal("the stack pointer is not restored")
        return self.registers["a0"]

    def scratch(self, bank: str) -> Mapping[str, object]:
        return {name: value for name, value in self.registers.items() if name not in SAVED and bank == INTEGER}

    def execute(self, mnemonic: str, operands: Sequence[str]) -> _Results:
        handler = _INSTRUCTIONS.get((mnemonic, len(operands)))
        if handler is None:
            raise Refusal(f"unknown instruction: {mnemonic} {', '.join(operands)}")
        return handler(self, mnemonic, *operands)

    def _set(self, register: str, value: object) -> _Results:
        if register in self.registers:
            self.registers[register] = value
        elif register != "sp" or not isinstance(value, Address) or value.region != STACK:
            raise Refusal(f"{register} may not be given this value")
        elif value.offset % _STACK_ALIGNMENT:
            raise Refusal(f"the stack pointer must stay a multiple of {_STACK_ALIGNMENT}")
        else:
            self.memory.set_floor(value.offset)
        return (value,)

    def _compute(self, mnemonic: str, target: str, first: str, second: str) -> _Results:
        graph, name, x = self.graph, _WITH_IMMEDIATE.get(mnemonic, mnemonic), self.read(first)
        y = _small(second) & graph.ones if mnemonic in _WITH_IMMEDIATE else self.read(second)
        if name == "add" and isinstance(x, Address) and isinstance(y, int):
            return self._set(target, x.plus(y, 32))
        if name in ("add", "sub"):
            return self._set(target, graph.apply("sum" if name == "add" else "difference", x, y, 0))
        if name in ("mul", "mulhu"):
            return self._set(target, graph.multiply(x, y)[name == "mulhu"])
        return self._set(target, graph.less(x, y) if name == "sltu" else graph.apply(name, x, y))

    def _shift(self, mnemonic: str, target: str, source: str, count: str) -> _Results:
        shift = {"slli": self.graph.shl, "srli": self.graph.shr, "srai": self.graph.sar}[mnemonic]
        return self._set(target, shift(self.read(source), integer(count, 1, 31)))

    def _move(self, mnemonic: str, target: str, source: str) -> _Results:
        if mnemonic == "mv":
            return self._set(target, self.read(source))
        value = _small(source) if mnemonic == "li" else integer(source, 0, 0xFFFFF) << 12
        return self._set(target, value & self.graph.ones)

    def _load_address(self, _: str, target: str, table: str) -> _Results:
        if not self.memory.is_constant(Address(table)):
            raise Refusal(f"{table} is not a table of this file")
        return self._set(target, Address(table))

    def _access(self, mnemonic: str, register: str, place: str) -> _Results:
        offset, _, base = place.removesuffix(")").partition("(")
        address = self.read(base)
        address = address.plus(_small(offset), 32) if isinstance(address, Address) else address
        if mnemonic == "lw":
            return self._set(register, self.memory.load(address))
        self.memory.store(address, self.read(register))
        return ()

    def _branch(self, mnemonic: str, register: str, target: str) -> _Results:
        value = self.read(register)
        self.branch(int((value == 0) == (mnemonic == "beqz")) if isinstance(value, int) else None, target)
        return ()

    def _jump(self, _: str, target: str) -> _Results:
        self.branch(1, target)
        return ()

    def _return(self, _: str) -> _Results:
        self.returned = True
        return ()


def _small(text: str) -> int:
    return integer(text, -2048, 2047)


_GROUPS: list[tuple[str, int, Callable[..., _Results]]] = [
    ("add sub and or xor sltu mul mulhu addi andi ori xori sltiu", 3, Rv32Semantics._compute),
    ("slli srli srai", 3, Rv32Semantics._shift),
    ("mv li lui", 2, Rv32Semantics._move),
    ("lla", 2, Rv32Semantics._load_address),
    ("lw sw", 2, Rv32Semantics._access),
    ("beqz bnez", 2, Rv32Semantics._branch),
    ("j", 1, Rv32Semantics._jump),
    ("ret", 0, Rv32Semantics._return),
]
_INSTRUCTIONS = {(mnemonic, count): handler for names, count, handler in _GROUPS for mnemonic in names.split()}
