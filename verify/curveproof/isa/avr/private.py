"""AVR inside a formula: kernels that save no register, and the sequences of calls that use them."""

from collections.abc import Callable, Sequence

from curveproof.errors import Refusal
from curveproof.isa.avr.semantics import AvrSemantics, Byte
from curveproof.machine.semantics import Caller
from curvespec.kernels import Convention


class NoSavesSemantics(AvrSemantics):
    """The stack pointer, the interrupt flag, r1 and RAMPZ are kept as ever."""

    saved = ()


class AvrCaller(AvrSemantics, Caller):
    def step(self, mnemonic: str, operands: Sequence[str], call: Callable[[str], None]) -> None:
        if mnemonic != "call":
            self.execute(mnemonic, operands)
        elif self.registers[1] != 0 or self.rampz not in (None, 0) or self.masked or self._low_stack is not None:
            raise Refusal("at a call, r1 and RAMPZ must be zero, and the stack pointer and the interrupt flag whole")
        else:
            call(operands[0])

    def arguments(self, convention: Convention, count: int) -> list[object]:
        pairs = (self.registers[24 - 2 * i : 26 - 2 * i] for i in range(count))
        return [self._address(pair) if isinstance(pair[0], Byte) else pair[0] for pair in pairs]

    def resume(self, result: Sequence[object]) -> None:
        self.registers = [0 if i == 1 else self.graph.limb() for i in range(32)]
        self.carry, self.zero, self.transfer = self.graph.flag(), None, None
