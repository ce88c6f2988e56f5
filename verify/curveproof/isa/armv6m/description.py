"""The cores that have only the 16-bit Thumb instructions."""

from curveproof.isa.armv6m.syntax import Armv6mSyntax
from curveproof.isa.thumb.private import ArmCaller, NoSavesSemantics
from curveproof.isa.thumb.semantics import ArmSemantics
from curveproof.machine.isa import Isa
from curvespec.kernels import Convention


class Armv6mSemantics(ArmSemantics):
    assumptions = ("the core runs MULS in a time that does not depend on its data",)
    status_register = "APSR_nzcvq"


ISA = Isa(
    limb_bits=(32,),
    parts=(("", r"armv6m|cortex-m(0|0plus|23)"),),
    semantics=Armv6mSemantics,
    syntax=Armv6mSyntax,
    private={Convention.NO_SAVES: NoSavesSemantics},
    caller=ArmCaller,
    vector_banks=("fpu",),
)
