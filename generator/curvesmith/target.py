"""What the generator knows about the machine that a bundle is for. Each folder of `targets/` describes its own."""

import importlib.resources
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Part:
    """A chip or a core. `name` equals `isa` when the user named none. Memory is in bytes, or None if it is unknown."""

    name: str
    isa: str
    limb_bits: int
    flash: int | None = None
    ram: int | None = None
    features: frozenset[str] = frozenset()  # only the target's own folder gives these a meaning
    chip: str = ""  # if the user named a chip that goes by its core: the chip. `name` is then the core

    @property
    def title(self) -> str:
        """What the user calls it."""
        return self.chip or self.name


@dataclass(frozen=True)
class FrameSizes:
    """What the stack frames of compiled C are made of, on cores with one size of pointer. All are in bytes."""

    word: int  # a pointer
    alignment: int  # the most that a compiler gives to a buffer
    leaf: int  # the stack of a routine of the C library or of the compiler, or of the user's hook; and any red zone
    margin: int  # added once to a chain of calls
    frame_alignment: int = 1  # each frame is rounded up to this, where the other sizes do not allow for that
    most_pointers: int | None = None  # the most that parameters and addresses take, if optimisers recompute the rest


@dataclass(frozen=True)
class Abi:
    """What compiled C can count on."""

    frames: tuple[FrameSizes, ...]  # one for each size of pointer that the bundle may be compiled with, narrowest first
    kernels_in_c: bool = False  # then the compiler chooses their frames too, and the core may have few registers
    spills_double_limbs: bool = False  # whether a kernel in C takes stack in proportion to the length of its code
    has_c_library: bool = True  # without one there is no <string.h>
    copies_constants_to_ram: bool = False  # then constants go into the kernels' tables, which stay in flash
    has_platform_register: bool = False  # one that is scratch on some platforms, and on others must not be touched
    multiplies_inline: bool = True  # otherwise indexing an array of structs may call a run-time routine
    run_time_features: str = ""  # what P_cpu_supported asks the CPU for, in words


@dataclass(frozen=True)
class Allowance:
    """The most room for a table: so many field elements, and so many bytes. None sets no limit."""

    elements: int | None = None
    size: int | None = None

    def bytes_for(self, element_bytes: int) -> int:
        limits = (self.size, None if self.elements is None else self.elements * element_bytes)
        return min(limit for limit in limits if limit is not None)


@dataclass(frozen=True)
class Tuning:
    """Choices that affect only speed and size."""

    point_table: Allowance  # on the stack: multiples of a variable point, with what making them needs
    comb_table: Allowance  # in flash, for kG
    odd_table: Allowance  # in flash: the odd multiples of G, for kG + lQ
    comb_entries: int  # the most in the comb
    comb_gain: float  # how much faster a larger comb has to be
    ladder_doublings: bool  # whether the bits that clamping fixes are worth a doubling formula beside the ladder's step
    unrolled_hash: bool
    small_libraries: bool  # whether an external hash can be expected to have as small a context as ours
    fp2_sums: bool  # whether sums in Fp² get kernels of their own
    fp2_products: bool  # likewise products, which take the flash of three products in Fp
    code_size_costs: bool  # whether a kernel has to save enough cycles to pay for its flash
    out_of_order: bool  # whether independent kernels overlap in time
    chain_temporaries: int  # the most elements that an addition chain may keep
    divstep_limbs: int  # limbs in an entry of the division steps' matrix: the most that keep a batch in registers
    call_cycles: int  # about what it takes to set up one call of a kernel from C
    call_bytes: int  # about what one call takes, in a compiled list of calls
    interpreter_bytes: int  # about what the interpreter of formulas takes


@dataclass(frozen=True, kw_only=True)
class Target(Part):
    """A part, with all that follows from it. `package` holds its back end, which is imported on first use."""

    package: str
    abi: Abi
    tuning: Tuning
    arduino_architectures: tuple[str, ...] = ()  # for library.properties, where they are not just the ISA's name
    runs_zephyr: bool = True
    family_package: str = ""  # holds the templates that the ISA shares with its relatives

    @property
    def folders(self) -> list[Path]:
        """Where the ISA's own templates are."""
        return [Path(str(importlib.resources.files(each))) for each in (self.package, self.family_package) if each]

    def template(self, name: str) -> str:
        """The ISA's own template of this name if it has one, or else the one in templates/bundle/."""
        return name if any((folder / name).is_file() for folder in self.folders) else f"bundle/{name}"
