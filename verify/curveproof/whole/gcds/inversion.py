"""The proof of each inversion by division steps. Formulas have relied on it, so a bundle is refused without it."""

import re
from dataclasses import dataclass

from pycparser import c_ast

from curveproof.c.subset import line_of, walk
from curveproof.formula import safegcd
from curveproof.whole.failures import require
from curveproof.whole.fields.elements import values_of
from curveproof.whole.gcds.multiples import Multiples
from curveproof.whole.gcds.operands import new_limbs, number_at
from curveproof.whole.gcds.steps import Steps
from curveproof.whole.language.hints import Hint
from curveproof.whole.language.interpreter import hints_in
from curveproof.whole.language.run import Context, Run
from curveproof.whole.obligations import Obligation
from curvespec.kernels import KernelId


@dataclass(frozen=True)
class Inversion(Obligation):
    """(r, a): r = 1/a, or 0 for a = 0, and r is below the modulus. r may be a."""

    field: str

    def prove(self, run: Run) -> None:
        case, values = run.case, values_of(run, self.field)
        element = run.pointer_to(self.field)
        self.require_prototype(run, None, element, element)
        require(values.prime > 2, "the modulus is odd")
        if run.bundle.version == "0.1.0":
            run.context.once(_supply_hints, self)
        is_zero, in_place, p = case.choose(2), case.choose(2), values.prime
        x = 0 if is_zero else case.fresh(1, p - 1)
        run.theory(Steps).start(p, x)
        a = new_limbs(run, "a", values.cells_of(values.residue_of(x)), const=not in_place)
        r = a if in_place else new_limbs(run, "r", [None] * values.limbs)
        run.call(r, a)
        result = number_at(run, r, values.limbs)
        require(case.holds(result, 0, p - 1), "r is below the modulus")
        require(run.theory(Multiples).holds(result if is_zero else result * x - values.field.radix**2, p), "r = 1/a")


def inversions(context: Context) -> list[Obligation]:
    file, prefix = safegcd.file_of(context.bundle), context.bundle.prefix
    symbols = [symbol for symbol, proof in context.proofs.items() if safegcd.is_inversion(proof)]
    return [Inversion(file, each, (KernelId.of_symbol(each, prefix) or KernelId("")).field) for each in symbols]


_HINTS = """\
let p = integer(f, {L})
let x = integer(g, {L})
changes m, zeta, f, g, d, e, s, t
invariant any(i, 0, {n}) && is_signed(f, {L}, f_after({N} * i)) && is_signed(g, {L}, g_after({N} * i))
invariant any_signed(d, {L}, -p, 2 * p - 1) && any_signed(e, {L}, -p, 2 * p - 1)
invariant divides(p, signed_integer(d, {L}) * (x ? x : 1) - {R2} * raised(4, {n} - i) * f_after({N} * i))
invariant {settled}zeta_after(zeta, {N} * i) && divides(p, signed_integer(e, {L}) * x - {c} * g_after({N} * i))
decreases {n} - i
ensures is_signed(f, {L}, f_after({N} * {n})) && any_signed(d, {L}, -p, 2 * p - 1)
ensures divides(p, signed_integer(d, {L}) * (x ? x : 1) - {R2} * f_after({N} * {n}))"""
_SETTLED = "settled ? g_after({N} * i) == 0 && is_signed(m, {K}, 1 << {N}) && is_signed(m + {K}, {K}, 0) : "


def _supply_hints(context: Context, inversion: Inversion) -> None:
    """The C of version 0.1.0 has no hints, so its first loop is given them. They are checked like any others."""
    function = context.definitions.function(inversion.file, inversion.symbol)
    loop = next((node for node in walk(function) if isinstance(node, c_ast.For)), function)
    text = "\n".join(context.bundle.files[inversion.file].splitlines()[line_of(loop) - 1 :])
    if not (found := re.search(r"i < (\d+);.*?_combine_(\d+)_(\d+)", text, re.DOTALL)):
        return
    (n, size, width), radix = map(int, found.groups()), context.bundle.fields[inversion.field].radix
    square = f"(1 << {2 * (radix.bit_length() - 1)})"
    values = {"n": n, "L": size, "K": width, "N": width * context.bundle.limb_bits - 2, "R2": square}
    hints, settled = _HINTS, ""
    if inversion.symbol.endswith("_vartime"):
        hints, settled = f"invariant any(settled, 0, 1)\n{hints}", _SETTLED.format(**values)
    lines = hints.format(**values, settled=settled, c=f"{square} * raised(4, {n} - i)").splitlines()
    above = context.once(hints_in, inversion.file)
    if not above.get((line_of(loop), False)):
        above[line_of(loop), False] = [Hint(line_of(loop), *line.split(" ", 1)) for line in lines]
