"""What a formula's steps cost, in cycles and in flash, under its calling convention."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from curvesmith.field.base import Field
from curvesmith.machine.backend import Routine
from curvespec.kernels import Convention, combination_name

MOVES = ("constant", "copy")  # the steps that compute nothing

# The rate at which flash is traded for speed: 250 bytes for 1% of a formula's cycles. It assumes that the formula takes
# about half of its loop's time.
_BYTES_PER_FORMULA = 25_000
_CALL_CYCLES = 5


class StepCosts:
    """`transfer` is the cycles to load or store an element, where operands are in registers, and otherwise 0."""

    def __init__(self, field: Field, convention: Convention) -> None:
        self.field, self.convention, self._kernels = field, convention, field.bundle.kernels
        self.transfer = field.limbs + 3 if convention is Convention.IN_REGISTERS else 0
        self.cycles = cache(self._cycles)

    def _cycles(self, operation: str, tight: bool = False) -> int:
        """Loading a constant, or copying, is taken to cost as much as an addition."""
        operation = "add" if operation in MOVES else operation
        if not self.field.is_kernel(operation):
            return self.field.cycles(operation)
        return self._kernels.cycles(self.field.kernel(operation, self.convention, tight))

    def with_transfer(self, operation: str) -> int:
        """The cycles of a step with one load or store, which is about the average."""
        return self.cycles(operation) + self.transfer

    def flash(self, operation: str, formula_cycles: int) -> float:
        """The flash that a kernel would add to the bundle, as the cycles that it must save in one run of a formula."""
        counted = self.field.bundle.options.target.tuning.code_size_costs
        if not counted or operation in MOVES or not self.field.is_kernel(operation):
            return 0.0
        added = self._kernels.added_bytes(self.field.kernel(operation, self.convention))
        return added * formula_cycles / _BYTES_PER_FORMULA

    def inline(self, operation: str, formula_cycles: int) -> Routine | None:
        """The kernel's code, if saving the call justifies a copy of it. For a formula that is most of its loop."""
        if self.convention is not Convention.IN_REGISTERS or operation in MOVES:
            return None
        routine = self._kernels.compiler.kernel(self.field.kernel(operation, self.convention)).routine
        return routine if routine.size * formula_cycles < _CALL_CYCLES * 2 * _BYTES_PER_FORMULA else None

    def combination(self, factors: Sequence[Fraction]) -> str:
        """The operation that combines operands with these factors, or "" if the field has none."""
        return combination_name(factors) if self.field.combines(factors) else ""
