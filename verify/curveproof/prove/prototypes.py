"""The C prototype that a contract gives."""

from curveproof.prove.execution import Buffer
from curveproof.prove.goals import Contract
from curvespec.kernels import KernelId, arity


def prototype(prefix: str, kernel: KernelId, contract: Contract) -> str:
    """A kernel of a field takes pointers to its elements, and any other takes `void *`.

    A word is a limb. Only a field's choice is `unsigned`, which may be narrower, since its lowest bit alone
    counts. A word with a bound counts whole, so it is always a limb.
    """
    on_elements = kernel.field and kernel.operation != "divide"
    target, word = (f"{prefix}_{kernel.field}", "unsigned") if on_elements else ("void", f"{prefix}_limb")
    parameters = [
        f"{'' if 'w' in each.access else 'const '}{target} *{each.name}"
        if isinstance(each, Buffer)
        else f"{f'{prefix}_limb' if each.bound else word} {each.name}"
        for each in contract.parameters
    ]
    return f"{f'{prefix}_limb' if contract.returns else 'void'} {prefix}_{kernel}({', '.join(parameters) or 'void'})"


def field_routine(prefix: str, routine: KernelId) -> str:
    """The prototype of a routine that is built from kernels, such as an inverse or a product in Fp²."""
    element = f"{prefix}_{routine.field}"
    operands = (f"const {element} *{name}" for name in "ab"[: arity(routine.sized_operation)])
    return f"void {prefix}_{routine}({element} *r, {', '.join(operands)})"
