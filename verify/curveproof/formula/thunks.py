"""Proves the thunks through which C calls a kernel that has a private convention."""

from collections.abc import Sequence

from curveproof.errors import Refusal
from curveproof.formula.interpreter import Interpreter, Meaning
from curveproof.formula.sources import Sources
from curveproof.formula.syntax import CFunction
from curvespec.bundle import Proof
from curvespec.kernels import Convention, arity

RESULTS = {"mul": "a*b", "sqr": "a*a", "add": "a + b", "sub": "a - b"}
# By the number of operands: which of the objects r, a and b each parameter points to.
OVERLAPS = {1: ("ra", "aa"), 2: ("rab", "aab", "bab", "aaa")}


def prove_thunk(sources: Sources, function: CFunction) -> Proof:
    """A thunk must apply its operation to its operands in their order, with the output on either or on both."""
    thunk = sources.identity(function.name)
    field, operation = thunk.field, thunk.sized_operation
    if thunk.convention is not Convention.THUNK or thunk.tight or operation not in RESULTS:
        raise Refusal("it has no contract: only a sum, a difference, a product or a square can have a thunk")

    def apply(called: str, operands: Sequence[str]) -> str:
        return f"{called}({', '.join(operands)})"

    for overlap in OVERLAPS[arity(operation)]:
        interpreter = Interpreter(sources, {}, Meaning(field, apply, lambda stored: f"{stored:#x}"))
        objects = {name: interpreter.object(interpreter.element, {"": name}, name == overlap[0]) for name in overlap}
        interpreter.run(function, [objects[name] for name in overlap])
        value, line = interpreter.result(objects[overlap[0]], "")
        if value != apply(operation, overlap[1:]):
            raise Refusal(f"it gives {value}, not {apply(operation, overlap[1:])}", line=line)
    return Proof(function.name, f"r = {RESULTS[operation]} in the field")
