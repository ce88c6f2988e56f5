"""Tunings that several targets start from."""

from dataclasses import replace

from curvesmith.target import Allowance, Part, Tuning

MICROCONTROLLER = Tuning(
    point_table=Allowance(elements=32),
    comb_table=Allowance(size=6144),
    odd_table=Allowance(size=4096),
    comb_entries=256,
    comb_gain=1.01,
    ladder_doublings=True,
    unrolled_hash=True,
    small_libraries=False,
    fp2_sums=True,
    fp2_products=True,
    code_size_costs=True,
    out_of_order=False,
    chain_temporaries=5,
    divstep_limbs=1,
    call_cycles=5,
    call_bytes=10,
    interpreter_bytes=150,
)

# A core that runs an operating system has room for large tables.
APPLICATION_CORE = replace(
    MICROCONTROLLER,
    point_table=Allowance(elements=128),
    comb_table=Allowance(elements=768),
    odd_table=Allowance(elements=768),
)
DESKTOP = replace(APPLICATION_CORE, code_size_costs=False, out_of_order=True, chain_temporaries=17)


def small_part(part: Part) -> Tuning:
    """For a few kilobytes of RAM. Tables take a share of the part's memory, or of a usual size if that is unknown."""
    ram, flash = part.ram or 2048, part.flash or 32768
    return replace(
        MICROCONTROLLER,
        point_table=Allowance(elements=32, size=ram * 3 // 8),
        comb_table=Allowance(size=min(6144, flash // 16)),
        odd_table=Allowance(size=min(2048, flash // 32)),
        comb_gain=1.04,
        unrolled_hash=False,
        small_libraries=True,
        fp2_products=False,
        call_cycles=10,
    )


def microcontroller(part: Part) -> Tuning:
    """For a 32-bit core. Where a chip's memory is known to be small, its tables take only a share of it."""
    return replace(
        MICROCONTROLLER,
        point_table=Allowance(elements=32, size=part.ram and part.ram // 4),
        comb_table=Allowance(size=min(6144, (part.flash or 1 << 20) // 16)),
        odd_table=Allowance(size=min(4096, (part.flash or 1 << 20) // 32)),
    )
