"""What each upgrade of --opt fit is expected to save, and to cost. Only the order that this gives them counts.

The figures are rounded from P-256 and Curve25519 on the microcontrollers, and scaled to the field and the target.
"""

from itertools import pairwise
from typing import NamedTuple

from curvesmith.kernels.library import backend_for
from curvesmith.machine.choices import Choices
from curvesmith.options import DOUBLE_MUL_OPS, STEPS, Options, Upgrade, table_share
from curvesmith.target import Allowance
from curvespec.api import kind_of
from curvespec.api_types import SpecKind
from curvespec.spec import Spec

_STACK_COST = 0.5  # of a byte of stack, in bytes of flash
_ODD_SAVINGS = (0.08, 0.045, 0.03, 0.02, 0.017, 0.014)  # of a verification, by each step of its table


class Prospect(NamedTuple):
    """`saving` is a share of the time, averaged over the bundle's main operations."""

    saving: float
    size: float


def prospects(spec: Spec, options: Options) -> dict[Upgrade, list[Prospect]]:
    """For each step of each upgrade that applies to the target. An upgrade comes after those that it needs."""
    target, ops, backend = options.target, options.ops, backend_for(options)
    tuning, call = target.tuning, target.tuning.call_bytes
    element, limbs = (-(-spec.prime.bit_length() // bits) for bits in (8, target.limb_bits))
    product = limbs**2 * backend.product_bytes
    overhead = min(1, 500 / product)  # calls and sums count for less beside a long product

    # The share of the operations that multiply G, that verify, and that multiply another point by a secret.
    users = len(ops & {"ecdh", "sign", "verify"}) or 1
    signs = (1 if ops & {"sign", "schnorr"} else 0.1) / users
    verifies, multiplies = (bool(ops & set(each)) / users for each in (DOUBLE_MUL_OPS, ("ecdh", "point")))
    inverts_scalars = bool(ops & {"sign", "verify", "recover"}) and SpecKind.EDDSA not in kind_of(spec)
    has_ladder = SpecKind.X_ONLY in kind_of(spec) and "ecdh" in ops
    only_verifies = inverts_scalars and "sign" not in ops

    found = {Upgrade.PRODUCT: [(0.55, 0.75 * product)], Upgrade.SQUARE: [(0.13, 0.7 * product)]}
    costs, half = backend.builder((), Choices()).costs, -(-limbs // 2)
    if limbs >= costs.karatsuba_from and half**2 * backend.product_bytes <= costs.longest_loop:
        found = {
            Upgrade.HALF_PRODUCT: [(0.45, 0.4 * product)],
            Upgrade.HALF_SQUARE: [(0.15, 0.35 * product)],
            Upgrade.PRODUCT: [(0.045, 0.4 * product)],
            Upgrade.SQUARE: [(0.035, 0.25 * product)],
        }
    comb, odd = _sizes(Upgrade.COMB, tuning.comb_table, element), _sizes(Upgrade.ODD, tuning.odd_table, element)
    found |= {
        Upgrade.SUMS: [(0.1, 20 * limbs)],
        Upgrade.CALLS: [(0.25 * overhead, 15 * call)],
        Upgrade.ASSEMBLY: [(0.25 * overhead, 25 * call)],
        Upgrade.FORMULAS: [(0.08 if has_ladder else 0.01 + 0.05 * overhead, 10 * (call + limbs))],
        Upgrade.FUSION: [(0.03 + 0.06 * overhead, 50 * call + 100 * limbs)],
        Upgrade.CHAIN: [(0.05, 16 * call)],
        Upgrade.SCALAR_INVERSE: [(0.6 * signs + 0.2 * verifies if inverts_scalars else 0.001, 110 * call)],
        Upgrade.INVERSE: [(0.08 - 0.06 * overhead, (35 if inverts_scalars else 110) * call)],
        Upgrade.LIMBS: [(0.1, 25 * call) if only_verifies else (0.025, 70 * call)],
        Upgrade.WINDOW: [(0.25, 45 * call), (0.06 * multiplies + 0.012 * verifies, _STACK_COST * 16 * element)],
        Upgrade.COMB: [(0.55 * signs, comb[0] + 35 * call), *((0.09 * signs, size) for size in comb[1:])],
        Upgrade.ODD: [(saving * verifies, size) for saving, size in zip(_ODD_SAVINGS, odd, strict=True)],
        Upgrade.SCANS: [((0.035 * multiplies + 0.065 * signs) * overhead**0.5, 16 * call)],
        Upgrade.PADS: [((0.02 + 0.06 * overhead) * signs, 20 * call)],
        Upgrade.HASH: [(0.05 * signs * overhead, 120 * call)],
        Upgrade.DETAILS: [(0.03, 200 * call)],
    }
    return {upgrade: [Prospect(*step) for step in steps] for upgrade, steps in found.items()}


def _sizes(table: Upgrade, allowance: Allowance, element: int) -> list[float]:
    """The bytes that each step adds to a table."""
    shares = (table_share(table, steps) for steps in range(STEPS[table] + 1))
    return [float(after - before) * (allowance.bytes_for(element) or 1) for before, after in pairwise(shares)]
