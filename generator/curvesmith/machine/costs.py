"""What is cheap on a target. The algorithms read this to choose among ways of writing a kernel, all of them right."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class KernelCosts:
    """The defaults suit an in-order CPU with about a dozen registers and a carry flag.

    A sequence lists the options for the search to try, with the default first.
    """

    # Operand blocks: how many limbs of one factor stay in registers while the other factor's limbs pass by.
    blocks: Sequence[int] = (4, 2, 3)  # in an unrolled product
    square_blocks: Sequence[int] = (4, 2, 3)  # in an unrolled square
    loop_blocks: Sequence[int] = (4, 2, 1)  # in a looped product
    loop_rows: Sequence[int] = (1, 2, 4)  # how many limbs pass by that block in one round of its inner loop
    reduction_loop_blocks: Sequence[int] = (4, 2, 1)  # in a looped Montgomery reduction
    bands: Sequence[int] = (3, 4, 2)  # in operand caching

    # Products.
    karatsuba_from: int = 1 << 10  # the fewest limbs for which a further level of Karatsuba is expected to pay
    reduces_by_digit: bool = False  # Montgomery's reduction is fastest with one digit at a time against the modulus
    long_rows: bool = False  # one row of many products is cheaper than as many rows of one
    combined_row: int = 0  # if not 0, the limbs in one such row in the matrix updates of division steps
    row_height: int = 1  # how many limbs pass by an operand block at once. Above 1, the builder must have `tile`
    digit_limbs: int = 1  # the limbs that the multiplier takes at once, and so those of each square in `add_squares`
    square_tile: int = 0  # the most limbs that the builder's own `square` takes

    # Sums and loops.
    single_pass_from: int = 8  # limbs below the top ones; with fewer, a second pass over a sum costs no more
    group: int = 8  # how many columns of a sum stay in registers
    short_group: int = 8  # the same, for a sum of at most four terms
    unroll: int = 8  # how many limbs a simple loop handles in one pass
    select_widths: Sequence[int] = ()  # in place of that for a choice that is rarely made: the first that divides
    longest_loop: int = 1 << 20  # the bytes of code that a loop's jump can go back over
    long_products: bool = False  # a product of limbs is so much code that a loop should hold only one

    # Constant-time scans of a table.
    scan_width: int = 8  # how many limbs of an entry are gathered at once
    scan_together: int = 1  # how many entries one pass of the loop reads, if that divides their number
    scan_by_sign_up_to: int = 0  # the most entries for which `keep_if_negative` is used in place of masks
    pick_together: int = 1  # the most entries that one pass reads where flash is spent on a scan, if that is more
    scan_unrolled_up_to: int = 0  # the most entries that are read without a loop, twice as many limbs at once

    # The kind of CPU.
    counts_carries: bool = False  # there is no flag, so a sum of many terms is best added a column at a time
    fused_multiply_add: bool = False  # `multiply_add` is one instruction that needs no flag, and the best way to add
    quick_low_product: bool = False  # `multiply_low` costs no more than an addition
    conditional_move: bool = False  # `choose_limb` beats a masked addition; the builder must have `subtract_if_fits`
    conditional_negation: bool = False  # `negate_limb_if` is one instruction, under the flag that `choose_limb` reads
    fused_operands: bool = False  # a shifted or multiplied operand, or a limb shifted in, comes with the instruction
    memory_operands: bool = False  # an addition can read memory, so a second pass over a stored sum is cheap
    packs_steps: bool = False  # a limb has 64 bits, and the builder has `sar`, so division steps run on packed words
    out_of_order: bool = False  # the wait for a result counts, beside the number of operations
