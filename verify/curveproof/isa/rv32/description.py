"""RV32I with multiplication. The same text serves with and without compressed instructions."""

from curveproof.isa.rv32.private import NoSavesSemantics, Rv32Caller
from curveproof.isa.rv32.semantics import Rv32Semantics
from curveproof.isa.rv32.syntax import Rv32Syntax
from curveproof.machine.isa import Isa
from curvespec.kernels import Convention

_PARTS = (("", r"rv32|rv32im(c|ac|afc)"), ("without-c", r"rv32im"))

ISA = Isa(
    limb_bits=(32,),
    parts=_PARTS,
    semantics=Rv32Semantics,
    syntax=Rv32Syntax,
    private={Convention.NO_SAVES: NoSavesSemantics},
    caller=Rv32Caller,
)
