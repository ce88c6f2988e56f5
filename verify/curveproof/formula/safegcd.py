"""Declares the inversions by division steps, so that formulas can call them.

`curveproof.whole.gcds.inversion` proves each of them later, or refuses the bundle.
"""

from collections.abc import Sequence
from dataclasses import replace

from pycparser import c_ast

from curveproof.c.subset import line_of, walk
from curveproof.errors import Refusal
from curveproof.formula.sources import Sources
from curvespec.bundle import Bundle, Proof, Representation
from curvespec.kernels import KernelId

THEOREM = (
    "n half-delta division steps end with g = 0 for f <= 2^b if 4096n > 9437b "
    "(HOL Light's DIVSTEP_ENDTOEND_BITS_SIMPLE)"
)
_STATEMENT = "r = 1/a, or 0 for a = 0"
_OLD_INDUCTION = "the induction from the proved steps and matrix updates to the whole loop, which is a written argument"
_OPERATIONS = ("inv", "inv_vartime")
_MOST_BATCHES = 1 << 12


def steps_needed(modulus: int) -> int:
    """By THEOREM."""
    return 9437 * modulus.bit_length() // 4096 + 1


def file_of(bundle: Bundle) -> str:
    return f"{bundle.prefix}_gcd.c"


def is_inversion(proof: Proof) -> bool:
    """Whether it is one that `declare_inversions` gave."""
    return (proof.statement, proof.assumptions) == (_STATEMENT, (THEOREM,))


def declare_inversions(sources: Sources) -> list[Proof]:
    """One for each function of P_gcd.c. It must come before any formula is proved. Raises Refusal.

    Beside memcpy, memset and the hook they may call only kernels. So none can rest on itself, or on a formula that
    rests on it.
    """
    bundle, file, proofs = sources.bundle, file_of(sources.bundle), []
    routines = [KernelId(operation, field=field) for operation in _OPERATIONS for field in bundle.fields]
    callees = {*sources.proved, "memcpy", "memset", bundle.options.get("hook")}
    for item in sources.file(file).items if file in bundle.files else ():
        name = item.decl.name if isinstance(item, c_ast.FuncDef) else ""
        if KernelId.of_symbol(name, bundle.prefix) not in routines:
            cause = "this file may hold only the inversions by division steps"
            raise Refusal(cause, file=file, line=line_of(item), function=name)
        for call in (node for node in walk(item) if isinstance(node, c_ast.FuncCall)):
            if getattr(call.name, "name", "") not in callees:
                cause = "an inversion may call only kernels, memcpy, memset and the hook"
                raise Refusal(cause, file=file, line=line_of(call), function=name)
        proofs.append(Proof(name, _STATEMENT, (THEOREM,)))
    return proofs


def is_table(entries: Sequence[int], field: Representation) -> bool:
    """Whether these are the modulus, then R^2 * 4^n for some count n of batches."""
    starts = (field.radix**2 * pow(4, n, field.modulus) % field.modulus for n in range(1, _MOST_BATCHES + 1))
    return any(list(entries) == [field.modulus, start] for start in starts)


def as_in_version_0_1_0(proof: Proof) -> Proof:
    """That version also assumed the loop's induction, and listed the assumptions only with the inversion itself."""
    others = tuple(each for each in proof.assumptions if each != THEOREM)
    return replace(proof, assumptions=(THEOREM, _OLD_INDUCTION) if is_inversion(proof) else others)
