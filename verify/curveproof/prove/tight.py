"""Contracts with a tighter bound: a tight product promises it, and a tight sum or difference relies on it."""

from dataclasses import replace

from curveproof.prove.execution import Buffer
from curveproof.prove.goals import Arithmetic, Contract
from curvespec.bundle import Representation

TIGHT_OPERATIONS = ("mul", "sqr", "add", "sub")


def tight_bound(modulus: int, limb_bits: int) -> int:
    """For a modulus of b bits, 2^b plus a quarter of a limb's range. A sum of two is then barely above 2^(b + 1)."""
    return (1 << modulus.bit_length()) + (1 << limb_bits - 2)


def tight_contract(operation: str, plain: Contract, field: Representation, limb_bits: int) -> Contract | None:
    """The tight form of the contract `plain`. Only a product, a square, a sum and a difference have one."""
    if operation not in TIGHT_OPERATIONS:
        return None
    bound = min(tight_bound(field.modulus, limb_bits), field.bound)
    if operation in ("add", "sub"):
        buffers = [replace(p, bound=bound) if isinstance(p, Buffer) and p.bound else p for p in plain.parameters]
        return replace(plain, statement=f"{plain.statement}, for a and b below {bound:#x}", parameters=buffers)
    assert isinstance(plain.goal, Arithmetic)
    goal = replace(plain.goal, ranges=lambda inputs, outputs: [(outputs["r"], 0, bound - 1)])
    return replace(plain, statement=f"{plain.statement}, below {bound:#x}", goal=goal)
