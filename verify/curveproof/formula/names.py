"""How C may name the functions that are proved: the prototype that each one's contract gives, and its one home."""

import re
from collections.abc import Mapping

from curveproof.c.interface import check_functions
from curveproof.c.reader import spell
from curveproof.errors import Refusal
from curveproof.formula import endomorphisms, powers, quadratic, thunks
from curveproof.formula.sources import Sources
from curveproof.isa import isa_named
from curveproof.prove.contracts import is_kernel_name
from curveproof.prove.goals import Contract
from curveproof.prove.kernels import kernel_file
from curveproof.prove.prototypes import field_routine, prototype
from curvespec.bundle import Bundle
from curvespec.kernels import Convention, KernelId

_FORMULAS = re.compile(rf"law_\w+|{endomorphisms.NAMES}")
_THUNKS = tuple(f"_{Convention.THUNK.value}_{operation}" for operation in thunks.RESULTS)
_PRIVATE = (Convention.IN_REGISTERS, Convention.NO_SAVES)


def check_names(sources: Sources, contracts: Mapping[str, Contract], homes: Mapping[str, str]) -> None:
    """`contracts` has the kernels, and `homes` the file of every other proved function. Raises Refusal."""
    bundle, text = sources.bundle, sources.text
    start = f"{bundle.prefix}_"

    kernels = {name: prototype(bundle.prefix, sources.identity(name), each) for name, each in contracts.items()}
    try:
        isa_named(bundle.isa).check_prototypes(bundle.files[kernel_file(bundle)], sources.program.listing, kernels)
    except Refusal as refusal:
        raise refusal.at(file=kernel_file(bundle)) from None
    prototypes: dict[str, tuple[str, ...]] = {
        name: () if sources.identity(name).convention in _PRIVATE else (spelling,) for name, spelling in kernels.items()
    }
    for name, home in homes.items():
        if not _FORMULAS.fullmatch(name.removeprefix(start)):
            prototypes[name] = (field_routine(bundle.prefix, sources.identity(name)),)
        elif home == kernel_file(bundle):  # the formula's prover has checked these parameters against its contract
            prototypes[name] = (spell(text.headers.prototypes[name]),)
        else:
            prototypes[name] = tuple(spell(f.decl) for f in text.sources[home].items if f.decl.name == name)
    if (name := f"{start}fe_select") in prototypes:  # the public header has plainer names for its operands
        prototypes[name] += tuple(each.replace("*a,", "*if_0,").replace("*b,", "*if_1,") for each in prototypes[name])
    check_functions(bundle, text, prototypes, homes, lambda name: _needs_proof(name, bundle))


def _needs_proof(name: str, bundle: Bundle) -> bool:
    """Whether only a proved function may have this name."""
    routine = KernelId.of_symbol(name, bundle.prefix, strict=False)
    if routine is None:
        return False
    is_formula = _FORMULAS.fullmatch(name.removeprefix(f"{bundle.prefix}_")) is not None
    is_routine = routine in powers.ROUTINES or routine in quadratic.ROUTINES or name.endswith(_THUNKS)
    is_wipe = not routine.field and routine.operation.startswith("wipe_")
    return is_formula or is_wipe or is_routine or is_kernel_name(name, bundle)
