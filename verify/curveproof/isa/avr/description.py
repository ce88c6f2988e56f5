"""AVR and its parts, whose numbers start with their flash size.

Features: "elpm" is flash above 64 KB; on an "xmega", writing SPL holds off interrupts; "any" means no part was named.
An "avrxt" part has the newer core, which differs from an XMEGA's only in its cycles.
"""

from curveproof.isa.avr.private import AvrCaller, NoSavesSemantics
from curveproof.isa.avr.semantics import AvrSemantics
from curveproof.isa.avr.syntax import AvrSyntax
from curveproof.machine.isa import Isa
from curvespec.kernels import Convention

_PARTS = (
    ("any", r"avr"),
    ("", r"atmega(8|16|32|64)(a|[cm]1|u[46]|hv[abe]\w*|rfr2)?|atmega(48|88|16[1-9]|32[3-9]|64[0459])[a-z]*"),
    ("", r"atmega(406|8515|8535|644rfr2|(325|329|645|649)0[ap]*)|at90(can(32|64)|usb64[67]|pwm\d+b?)"),
    ("elpm", r"atmega(128|256)[014]?(a|p|rfa1|rfr2)?|at90(can128|usb128[67])"),
    ("xmega", r"atxmega(8|16|32)[a-e]\du?"),
    ("xmega elpm", r"atxmega(64|128|192|256|384)[a-d]\db?u?"),
    ("xmega avrxt", r"atmega(8|16|32|48)0[89]|attiny(2|4|8|16|32)[012][2467]|avr(16|32|64)(d[abdu]|e[ab])\d\d"),
    ("xmega avrxt elpm", r"avr128d[ab]\d\d"),
)

ISA = Isa(
    limb_bits=(8,),
    parts=_PARTS,
    semantics=AvrSemantics,
    syntax=AvrSyntax,
    private={Convention.NO_SAVES: NoSavesSemantics},
    caller=AvrCaller,
    byte_tables=True,
)
