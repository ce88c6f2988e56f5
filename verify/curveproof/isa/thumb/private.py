"""Thumb inside a formula: kernels under the private conventions, and the sequences of calls that use them.

No rule here differs between cores, so every Thumb instruction set uses these classes as they are.
"""

from collections.abc import Callable, Sequence

from curveproof.errors import Refusal
from curveproof.isa.thumb.semantics import ArmSemantics
from curveproof.machine.memory import Address
from curveproof.machine.semantics import Caller
from curvespec.kernels import Convention

_ELEMENT = tuple(f"r{i}" for i in range(8))
_BESIDE_ELEMENT = ("r8", "r11", "r10")  # no convention may pass r12 or a flag: a linker's veneer need not keep them
_ARGUMENTS = ("r0", "r1", "r2", "r3")


class NoSavesSemantics(ArmSemantics):
    """Only the stack pointer survives the call."""

    def leave(self) -> object:
        if self.memory.floor:
            raise Refusal("the stack pointer is not restored")
        return None


class InRegistersSemantics(NoSavesSemantics):
    """The operand a arrives in r0 upward, and the result r leaves there. The kernel gets the address of neither."""

    def enter(self, arguments: Sequence[object]) -> None:
        result, first, *others = arguments
        assert isinstance(result, Address)
        assert isinstance(first, Address)
        self._result_at, self._element = result, _element_registers(self.memory.regions[result.region].limbs)
        values = [self.memory.load(first.plus(4 * i, 32)) for i in range(len(self._element))]
        for register, value in (*zip(self._element, values), *zip(_BESIDE_ELEMENT, others)):
            self._set(register, value)

    def leave(self) -> object:
        for i, register in enumerate(self._element):
            self.memory.store(self._result_at.plus(4 * i, 32), self.read(register))
        return super().leave()


class ArmCaller(ArmSemantics, Caller):
    plain_return = "bx", ("lr",)

    def step(self, mnemonic: str, operands: Sequence[str], call: Callable[[str], None]) -> None:
        if mnemonic == "bl" and len(operands) == 1:
            call(operands[0])
        else:
            self.execute(mnemonic, operands)

    def arguments(self, convention: Convention, count: int) -> list[object]:
        registers = _BESIDE_ELEMENT if convention is Convention.IN_REGISTERS else _ARGUMENTS
        return [self.read(register) for register in registers[:count]]

    def element_in_registers(self, limbs: int) -> list[object]:
        return [self.read(register) for register in _element_registers(limbs)]

    def resume(self, result: Sequence[object]) -> None:
        for bank in (self.registers, self.floating):
            bank.update({name: self.graph.limb() for name in bank})
        self.carry, self.zero, self.chosen = self.graph.flag(), None, None
        self.registers.update(zip(_element_registers(len(result)), result))


def _element_registers(limbs: int) -> Sequence[str]:
    if limbs > len(_ELEMENT):
        raise Refusal(f"an element of {limbs} limbs does not fit in registers")
    return _ELEMENT[:limbs]


PRIVATE = {Convention.IN_REGISTERS: InRegistersSemantics, Convention.NO_SAVES: NoSavesSemantics}
