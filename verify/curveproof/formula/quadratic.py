"""Proves the routines of Fp² = Fp[i]/(i² + 1) that are written in C over those of Fp."""

from collections.abc import Mapping

from curveproof.errors import Refusal
from curveproof.formula.algebra import Algebra, Rational
from curveproof.formula.interpreter import Interpreter, Meaning
from curveproof.formula.sources import Sources
from curveproof.formula.syntax import CFunction
from curveproof.formula.thunks import OVERLAPS
from curveproof.model.expression import evaluate
from curveproof.model.field import Field
from curvespec.bundle import Proof
from curvespec.kernels import KernelId, arity

_NORM = "(a0^2 + a1^2)"
_CONTRACTS = {
    "add": ("a + b", "a0 + b0", "a1 + b1"),
    "sub": ("a - b", "a0 - b0", "a1 - b1"),
    "mul": ("a * b", "a0*b0 - a1*b1", "a0*b1 + a1*b0"),
    "sqr": ("a^2", "a0^2 - a1^2", "2*a0*a1"),
    "neg": ("-a", "-a0", "-a1"),
    "half": ("a/2", "a0/2", "a1/2"),
    "conj": ("a0 - a1*i", "a0", "-a1"),
    "inv": ("1/a, or 0 for a = 0", f"a0/{_NORM}", f"-a1/{_NORM}"),
}
ROUTINES = frozenset(KernelId(operation, field="fe2") for operation in _CONTRACTS)


def prove_quadratic(sources: Sources, functions: Mapping[str, CFunction], function: CFunction) -> Proof:
    """The contract follows from the name, and must hold with the output on either input or on both."""
    bundle = sources.bundle
    routine = sources.identity(function.name)
    operation = routine.operation
    if routine not in ROUTINES or not bundle.spec.extension:
        raise Refusal("it has no contract: its name is not that of an operation in the spec's Fp2")
    sources.limbs("fe2")
    statement, *coefficients = _CONTRACTS[operation]
    algebra = Algebra(Field(bundle.spec.prime))
    x1, y1, x2, y2 = (algebra.variables[name] for name in ("x1", "y1", "x2", "y2"))
    zero = algebra.constant(0)
    inverted: list[Rational] = []
    meaning: Meaning[Rational] = Meaning(
        "fe",
        lambda called, operands: algebra.apply(called, operands, inverted),
        lambda stored: algebra.constant(sources.value("fe", stored)),
    )

    def check(overlap: str, values: Mapping[str, tuple[Rational, ...]], wanted: list[str]) -> None:
        interpreter = Interpreter(sources, functions, meaning)
        objects = {
            name: interpreter.object(f"{bundle.prefix}_fe2", dict(zip(("c0", "c1"), pair)), name == overlap[0])
            for name, pair in values.items()
        }
        interpreter.run(function, [objects[name] for name in overlap])
        names = {f"{own}{n}": values[given][n] for own, given in zip("ab", overlap[1:]) for n in (0, 1)}
        for member, text in zip(("c0", "c1"), wanted):
            value, line = interpreter.result(objects[overlap[0]], member)
            if not (value - evaluate(text, names, algebra.constant)).is_zero:
                case = "" if overlap[0] == "r" else f", when r is {overlap[0]}"
                raise Refusal(f"r->{member} is not {text}{case}", line=line)

    for overlap in OVERLAPS[arity(operation)]:
        check(overlap, {"r": (), "a": (x1, y1), "b": (x2, y2)}, coefficients)
        # As -1 is no square, the norm vanishes only at 0, which is tried by itself.
        allowed = (x1 * x1 + y1 * y1).factors if operation == "inv" else {}
        if any(factor not in allowed for value in inverted for factor in value.factors):
            raise Refusal("it inverts a value that may be zero")
        check(overlap, {"r": (), "a": (zero, zero), "b": (zero, zero)}, ["0", "0"])
    return Proof(function.name, f"r = {statement} in Fp2")
