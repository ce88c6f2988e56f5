"""Powers with a fixed exponent, and the choice of how to invert."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from curvesmith.field.chain import AdditionChain, search
from curvesmith.field.chain_calls import chain_calls
from curvesmith.field.safegcd import Inversion, Safegcd
from curvesmith.machine.variant import parameters

if TYPE_CHECKING:
    from curvesmith.field.prime import PrimeField

POWERS_SOURCE = "_powers.c"
_FEW_ZEROS = 4
_LOOP_CYCLES = 6  # around each call in assembly
_PRODUCTS_SAVED_PER_STEP = 9  # under --opt size, a chain is used only if each of its steps saves this many

# Each product of a chain waits for the one before. An out-of-order core cannot overlap them, so it is this much slower.
_DEPENDENCY_PENALTY = 1.4


class UnaryFunction(Protocol):
    """A function (r, a) whose cost is known before it is emitted. Reading `symbol` emits it, once."""

    @property
    def symbol(self) -> str: ...

    @property
    def cycles(self) -> int: ...


def choose_inverse(field: PrimeField) -> tuple[UnaryFunction, UnaryFunction]:
    """The field's inversion in constant time, and its inversion for public inputs."""
    options = field.bundle.options
    fermat = Power(field, "inv", field.modulus - 2, "1/a, or 0 for a = 0, by Fermat's little theorem")
    has_room = options.has("scalar-inverse" if field.name == "sc" else "inverse") and not field.saves_flash
    if options.inverse == "fermat" or (options.inverse == "auto" and not has_room):
        return fermat, fermat
    gcd = Safegcd(field)
    if options.inverse == "auto" and _is_faster(fermat, gcd):
        return fermat, fermat
    secret = Inversion(gcd, vartime=False)
    return secret, Inversion(gcd, vartime=True) if options.has("details") else secret


def _is_faster(fermat: Power, gcd: Safegcd) -> bool:
    """Fermat needs a square for each bit, so its chain is searched for only if those alone are not too slow."""
    field = fermat.field
    limit = gcd.cycles / _DEPENDENCY_PENALTY if field.bundle.options.target.tuning.out_of_order else gcd.cycles
    square = (
        _private_cycles(field, field.square_operation) if field.uses_thunks else field.cycles(field.square_operation)
    )
    return field.bits * square < limit and fermat.cycles <= limit


def _private_cycles(field: PrimeField, operation: str) -> int:
    return field.bundle.kernels.cycles(field.kernel(operation, field.private_convention))


class Power:
    """r = a^exponent, by an addition chain or by a loop over the exponent's bits. `meaning` says what r is."""

    def __init__(self, field: PrimeField, operation: str, exponent: int, meaning: str) -> None:
        self.field, self.operation, self.exponent, self.meaning = field, operation, exponent, meaning

    @cached_property
    def chain(self) -> AdditionChain | None:
        """None if the loop is used. Under --opt size it is, unless long runs of ones make the chain short."""
        field, exponent, options = self.field, self.exponent, self.field.bundle.options
        if exponent < 2:
            return None
        runs_of_ones = (exponent & ~(exponent >> 1)).bit_count()
        steps = runs_of_ones + exponent.bit_length().bit_length()  # one for each run, and for each doubling of a run
        is_worth_it = options.opt == "size" and exponent.bit_count() >= _PRODUCTS_SAVED_PER_STEP * steps
        if not (is_worth_it or options.has("scalar-inverse" if field.name == "sc" else "chain")):
            return None
        most_temporaries = options.target.tuning.chain_temporaries
        return search(exponent, field.cycles("mul"), field.cycles(field.square_operation), most_temporaries)

    @property
    def few_zero_bits(self) -> list[int] | None:
        """The exponent's zero bits, if it is odd and they are so few that the loop can name them and store nothing."""
        zeros = [bit for bit in range(self.exponent.bit_length()) if not self.exponent >> bit & 1]
        return zeros if self.exponent > 2 and 0 not in zeros and len(zeros) <= _FEW_ZEROS else None

    @property
    def counts(self) -> tuple[int, int]:
        """How many products and squares it takes."""
        if self.chain:
            return self.chain.products, self.chain.squarings
        return max(self.exponent.bit_count() - 1, 0), max(self.exponent.bit_length() - 1, 0)

    @property
    def cycles(self) -> int:
        products, squares = self.counts
        return products * self._call_cycles("mul") + squares * self._call_cycles(self.field.square_operation)

    @property
    def _in_assembly(self) -> bool:
        """Whether the chain is assembly that calls the formulas' private kernels. Assembly cannot call a hook."""
        field = self.field
        suits = field.uses_thunks and field.square_operation == "sqr" and not field.bundle.options.hook
        has_loops = field.bundle.kernels.backend.repeats_calls and field.bundle.options.has("details")
        return suits and has_loops and self.chain is not None

    def _call_cycles(self, operation: str) -> int:
        if self._in_assembly:
            return _private_cycles(self.field, operation) + _LOOP_CYCLES
        return self.field.cycles(operation)

    @cached_property
    def symbol(self) -> str:
        if self.operation == "inv":
            self.field.bundle.strategies.setdefault("inverse", "fermat")
        symbol = f"{self.field.type}_{self.operation}"
        if self.chain and self._in_assembly:
            self._emit_assembly(symbol, self.chain)
        else:
            self._emit_c(symbol)
        return symbol

    def _emit_assembly(self, symbol: str, chain: AdditionChain) -> None:
        field, bundle = self.field, self.field.bundle
        signature = f"{field.type} *r, const {field.type} *a"
        cost = f"An addition chain of {chain.products} products and {chain.squarings} squares."
        contract = f"r = {self.meaning}.\n// {cost} r may be a."
        bundle.kernels.add_sequence(symbol, field.name, parameters(signature), contract, chain_calls(chain, field))
        bundle.declare("_internal.h", f"void {symbol}({signature});\n")

    def _emit_c(self, symbol: str) -> None:
        field, bundle = self.field, self.field.bundle
        template = "field/chain.c.j2" if self.chain else "field/power_loop.c.j2"
        bundle.define(POWERS_SOURCE, bundle.render(template, F=field, power=self, symbol=symbol))
