"""Proves every exponent chain, routine of Fp² and point formula of a bundle, from the C or assembly that ships."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from curveproof.errors import Refusal
from curveproof.formula import endomorphisms, powers, quadratic
from curveproof.formula.names import check_names
from curveproof.formula.points import PointProver
from curveproof.formula.safegcd import THEOREM, declare_inversions, file_of
from curveproof.formula.sources import Sources
from curveproof.formula.syntax import CFunction
from curveproof.formula.thunks import prove_thunk
from curveproof.prove.kernels import KernelProofs, kernel_file
from curvespec.bundle import Bundle, Proof

_Prover = Callable[[CFunction], Proof]

# In the order that they build on one another.
_FILES: dict[str, Callable[[Sources, Mapping[str, CFunction]], _Prover]] = {
    "_powers.c": lambda sources, functions: partial(powers.prove_power, sources, functions),
    "_fe2.c": lambda sources, functions: partial(quadratic.prove_quadratic, sources, functions),
    "_formulas.c": PointProver,
    "_endomorphisms.c": endomorphisms.EndomorphismProver,
}


def prove_formulas(bundle: Bundle, kernels: KernelProofs) -> list[Proof]:
    """One proof for each external function of those files, given proved kernels and their tables.

    Nothing marks what is to be proved: the files are read whole, and a static function is run where it is called.
    The inversions by division steps are listed too, but it is `prove_whole` that proves them.
    Raises Refusal, also if any file uses such a function that is not here, or gives a proved name another meaning.
    """
    sources = Sources(bundle, kernels)
    proofs = declare_inversions(sources)
    sources.inverting.update(proof.function for proof in proofs)
    homes = {proof.function: file_of(bundle) for proof in proofs}
    sources.proved.update(homes)
    try:
        assembled = _prove_assembled(sources)
    except Refusal as refusal:
        raise refusal.at(file=kernel_file(bundle)) from None
    proofs += assembled
    homes |= {proof.function: kernel_file(bundle) for proof in assembled}
    sources.proved.update(homes)
    for suffix, make_prover in _FILES.items():
        if (file := bundle.prefix + suffix) in bundle.files:
            try:
                proofs += _prove_file(sources, file, make_prover)
            except Refusal as refusal:
                raise refusal.at(file=file) from None
            homes = {proof.function: file for proof in proofs} | homes
            sources.proved.update(homes)
    check_names(sources, kernels.contracts, homes)
    return proofs


def _prove_file(
    sources: Sources, file: str, make_prover: Callable[[Sources, Mapping[str, CFunction]], _Prover]
) -> list[Proof]:
    functions = sources.functions(file)
    return _prove_each(sources, make_prover(sources, functions), functions.values())


def _prove_assembled(sources: Sources) -> list[Proof]:
    points = PointProver(sources, {})

    def prove(function: CFunction) -> Proof:
        if function.name.startswith(f"{sources.bundle.prefix}_law_"):
            return points(function)
        if sources.identity(function.name) in powers.ROUTINES:
            return powers.prove_power(sources, {}, function)
        return prove_thunk(sources, function)

    return _prove_each(sources, prove, sources.assembled())


def _prove_each(sources: Sources, prove: _Prover, functions: Iterable[CFunction]) -> list[Proof]:
    proofs = []
    for function in functions:
        if not function.static:
            sources.called.clear()
            try:
                proof = prove(function)
            except Refusal as refusal:
                raise refusal.at(line=function.line, function=function.name) from None
            if sources.called & sources.inverting:
                sources.inverting.add(proof.function)
                proof = replace(proof, assumptions=(*proof.assumptions, THEOREM))
            proofs.append(proof)
    return proofs
