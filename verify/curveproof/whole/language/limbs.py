"""How many limbs a number takes, and how it is cut into them."""

from collections.abc import Sequence

from curveproof.whole.failures import Unproved
from curveproof.whole.language.integers import Bits, from_bits
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.forms import Bit


def order_of(run: Run) -> int:
    """The spec's check has shown that it is prime."""
    if run.bundle.spec.curve is None:
        raise Unproved("this is a function on scalars, and the spec has no curve")
    return run.bundle.spec.curve.order


def limbs_for(run: Run, bits: int) -> int:
    return -(-bits // run.bundle.limb_bits)


def scalar_limbs(run: Run) -> int:
    return limbs_for(run, order_of(run).bit_length())


def limbs_of_bits(bits: Sequence[Bit], width: int, count: int) -> list[Bits]:
    """The lowest `count` limbs. Like the bits, they come least first."""
    return [from_bits(bits[place * width : (place + 1) * width]) for place in range(count)]


def limbs_of_number(number: int, width: int, count: int) -> list[int]:
    """The same, of a known number. A negative one is in two's complement."""
    return [number >> width * place & (1 << width) - 1 for place in range(count)]
