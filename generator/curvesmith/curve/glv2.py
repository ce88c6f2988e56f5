"""Two-dimensional multiplication (Gallant, Lambert and Vanstone 2001) on a curve y^2 = x^3 + b.

If beta is a cube root of 1 other than 1, then (x, y) -> (beta*x, y) multiplies each point of order n by an eigenvalue,
which is such a root modulo n. Both follow from the spec.
"""

from __future__ import annotations

from functools import cached_property
from itertools import count

from curvesmith.curve.lattice import derive
from curvesmith.curve.law import Law
from curvesmith.maths.split import Split, plain_halves, signed_halves
from curvespec.spec import Value

NEEDS = "a Weierstrass curve with a = 0, whose prime and order are 1 mod 3"
_SPLIT_PRODUCTS = 20  # field multiplications that take about as long as splitting a scalar
_LEAST_BITS = 6  # of an order whose halves are shorter than it


class Glv2:
    """The method on one curve: its constants and its costs."""

    def __init__(self, law: Law) -> None:
        self.law, group = law, law.group
        beta = _cube_roots(group.field.p)[0]
        self.beta: Value = (beta, 0) if group.field.extension else beta
        image = (group.field(group.generator[0]) * beta).value, group.generator[1]
        self.eigenvalue = next(each for each in _cube_roots(group.order) if group.mul(each, group.generator) == image)

    @staticmethod
    def of(law: Law) -> Glv2 | None:
        """None unless the curve is as NEEDS says."""
        group = law.group
        has_roots = group.field.p % 3 == group.order % 3 == 1 and group.order.bit_length() >= _LEAST_BITS
        return Glv2(law) if law.model == "weierstrass" and group.field(group.curve.a) == 0 and has_roots else None

    def split(self, width: int) -> Split:
        """For a secret scalar: two parts, each of which is a whole number of signed windows of this width."""
        return derive(self.law.group.order, signed_halves(self.eigenvalue), self.law.field.limb_bits, width)

    @cached_property
    def halves(self) -> Split:
        """For a public scalar. The other scalar of the sum is cut at as many bits, and each part has a spare bit."""
        order, limb_bits, recoding = self.law.group.order, self.law.field.limb_bits, plain_halves(self.eigenvalue)
        split = derive(order, recoding, limb_bits, least=(order.bit_length() + 1) // 2)
        return split if split.columns % limb_bits else derive(order, recoding, limb_bits, least=split.columns + 1)

    def exceptional_columns(self, width: int) -> int:
        """How many of the last columns may have an exceptional addition.

        Such an addition needs a + b*eigenvalue = 0 (mod n), for a and b that are not both 0 and about as long as the
        digits so far. Then n divides a^2 - ab + b^2, which is positive. So that cannot be while 3*max(a, b)^2 < n.
        """
        length, order = self.split(width).columns, self.law.group.order
        longest = ((1 << bits) + (2 << width) for bits in range(length, 0, -width))
        return sum(3 * each**2 >= order for each in longest)

    def cycles(self, width: int, lookup: int) -> int:
        """The cost of one multiplication without its table, given that of a look-up."""
        law, columns, product = self.law, self.split(width).columns // width, self.law.field.cycles("mul")
        column = width * law.double_cycles + 2 * (law.add_cycles("affine") + lookup) + product
        complete = 2 * self.exceptional_columns(width) * law.double_cycles
        return columns * column - width * law.double_cycles + complete + _SPLIT_PRODUCTS * product

    def extra_cycles(self, entries: int) -> int:
        """What halving changes in the cost of kG + lQ, with a table of so many entries. It is usually negative."""
        saved = self.law.group.order.bit_length() - self.halves.columns
        return (_SPLIT_PRODUCTS + entries) * self.law.field.cycles("mul") - saved * self.law.double_cycles


def _cube_roots(prime: int) -> list[int]:
    """Those of 1 other than 1, the lower first."""
    if prime % 3 != 1:
        return []
    root = next(power for base in count(2) if (power := pow(base, prime // 3, prime)) != 1)
    return sorted([root, root * root % prime])
