"""RV32 inside a formula: kernels that save no register, and the sequences of calls that use them."""

from collections.abc import Callable, Sequence

from curveproof.isa.rv32.semantics import ARGUMENTS, REGISTERS, SAVED, Rv32Semantics
from curveproof.machine.semantics import Caller
from curvespec.kernels import Convention


class NoSavesSemantics(Rv32Semantics):
    saved = ()


class Rv32Caller(Rv32Semantics, Caller):
    """A call overwrites ra, which must be as it was on entry when the function returns."""

    names, saved = (*REGISTERS, "ra"), (*SAVED, "ra")

    def step(self, mnemonic: str, operands: Sequence[str], call: Callable[[str], None]) -> None:
        if mnemonic == "jal":
            call(operands[0])
        else:
            self.execute(mnemonic, operands)

    def arguments(self, convention: Convention, count: int) -> list[object]:
        return [self.read(register) for register in ARGUMENTS[:count]]

    def resume(self, result: Sequence[object]) -> None:
        self.registers = {name: self.graph.limb() for name in self.names}
