"""Cycles on the three cores, by the AVR Instruction Set Manual, with data in internal SRAM."""

from collections.abc import Sequence

from curvesmith.machine.instruction import FAR, MARKERS, Indexed, Instruction
from curvesmith.machine.loops import total_cost
from curvesmith.target import Target
from curvesmith.targets.avr.code import return_address_bytes

_CYCLES = {
    **dict.fromkeys((*MARKERS, "call"), 0),  # a call counts in its callee's cycles
    **dict.fromkeys(("mul", "ld", "ldd", "st", "std", "push", "pop", "adiw", "sbiw", "rjmp", "end"), 2),
    **dict.fromkeys(("lpm", "elpm"), 3),
}
_QUICK_STORES = dict.fromkeys(("st", "std", "push"), 1)  # on an XMEGA and on the newer core
_FAR_END = 3  # a BREQ that is not taken, and an RJMP


def call_cycles(target: Target) -> int:
    return 2 + return_address_bytes(target) - ("xmega" in target.features)


def cycles(code: Sequence[Instruction], target: Target) -> int:
    """From the first instruction to the last. Either form of `end` takes a cycle less when it leaves the loop."""
    table = _CYCLES | {"ret": 2 + return_address_bytes(target)} | (_QUICK_STORES if "xmega" in target.features else {})
    pays_for_displacement = "xmega" in target.features and "avrxt" not in target.features

    def cost(ins: Instruction) -> int:
        displaced = pays_for_displacement and any(isinstance(x, Indexed) and x.offset for x in (*ins.src, *ins.dst))
        return _FAR_END if ins.encoding == FAR else table.get(ins.name, 1) + displaced

    return total_cost(code, cost, lambda end: 1)
