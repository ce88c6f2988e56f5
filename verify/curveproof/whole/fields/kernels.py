"""What the kernels and the proved routines of a field give, and the kernels that choose between elements."""

import re
from functools import partial
from typing import Any

from curveproof.model.primes import split_twos
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.algebra import Product, total
from curveproof.whole.fields.elements import FieldValues, StoredElement, values_of
from curveproof.whole.fields.quadratic import QuadraticValues
from curveproof.whole.kernels.calls import Cells, KernelCall, Meaning
from curveproof.whole.language.integers import Bits, as_bits, bits_of, from_bits
from curveproof.whole.language.run import LimbOf, Run, stored_in
from curvespec.kernels import KernelId, factors_of, in_words

# A tight contract's statement ends in a bound: of its operands, which the call checks, or of its result.
_ON_ELEMENTS = re.compile(r"r = (.*?)(?: in the field| in Fp2)?(?:, for a and b below \w+|(, below 0x\w+))?")
_SHORT_WORDS = {"add": "a + b", "sub": "a - b", "neg": "-a", "half": "a/2"}


def meaning(call: KernelCall) -> Meaning | None:
    kernel, statement = call.kernel, call.contract.statement
    choices: dict[str, Meaning] = {
        "r = b if the bit is set, else a": _select,
        "a and b change places if the bit is set": lambda run, a, b, bit: (
            _select(run, a, b, bit) + _select(run, b, a, bit)
        ),
        "r = -a if the bit is 1, else a, in the field": lambda run, a, bit: _negate_if(run, kernel.field, a, bit),
        "1 if a is zero, else 0": _is_zero,
        "r = table[index]": lambda run, table, index: _scan(run, table, index, kernel.sizes[1]),
    }
    if statement in choices or not kernel.field or not (match := _ON_ELEMENTS.fullmatch(statement)):
        return choices.get(statement)
    # Each takes the values of Fp or of the order's field, and the residues of the operands.
    results: dict[str, Any] = {
        "a*b": lambda values, a, b: a * b * values.inverse_radix,
        "a*a": lambda values, a: a * a * values.inverse_radix,
        "a^2": lambda values, a: a * a * values.inverse_radix,
        "a * b": lambda values, a, b: a * b * values.inverse_radix,
        "a, below the modulus,": lambda values, a: a,
        "1/a": _inverse,
        "a0 - a1*i": lambda values, a: values.run.theory(QuadraticValues).conjugate(a),
        "a^((t - 1)/2), where t is the odd part of p - 1": _root,
    }
    if factors_of(operation := kernel.sized_operation):
        results[_SHORT_WORDS.get(operation) or in_words(operation)] = partial(_linear, kernel)
    result: Any = results.get(match[1])

    def apply(run: Run, *operands: Cells) -> list[Cells]:
        values = values_of(run, kernel.field.removesuffix("2"))
        stored = run.theory(QuadraticValues) if kernel.field == "fe2" else values
        residue = result(values, *map(stored.residue_in, operands))
        return [stored.cells_of(residue, reduced=match[1] == "a, below the modulus,", tight=bool(match[2]))]

    return apply if result else None


def _inverse(values: FieldValues, a: Product) -> Product:
    if not (inverse := next(filter(None, (invert(a) for invert in values.inverters)), None)):
        inverse = values.fresh("any") if any(atom[0] == "any" for atom, _ in a.powers) else values.inverse(a)
    return inverse * values.field.radix**2


def _root(values: FieldValues, a: Product) -> Product:
    value = a * values.inverse_radix
    return (values.root_powers.get(value) or value ** (split_twos(values.prime - 1)[0] // 2)) * values.field.radix


def _linear(kernel: KernelId, values: FieldValues, *operands: Product) -> Product:
    pairs = zip(operands, factors_of(kernel.sized_operation) or (), strict=True)
    return values.shortened(total([a * (k.numerator * pow(k.denominator, -1, values.prime)) for a, k in pairs]))


def _scan(run: Run, table: Cells, word: Any, size: int) -> list[Cells]:
    entries = [table[at : at + size] for at in range(0, len(table), size)]
    index = from_bits(map(run.case.bit_now, bits_of(as_bits(run.case, word))))
    if isinstance(index, int):
        return [entries[index]]
    if len(entries) < 1 << len(index):
        raise Unproved("the prover does not follow a scan of a table whose length is no power of 2")
    entries = entries[: 1 << len(index)]
    for bit in index:
        entries = [_select(run, a, b, from_bits([bit]))[0] for a, b in zip(entries[::2], entries[1::2])]
    return entries


def _select(run: Run, a: Cells, b: Cells, word: Any) -> list[Cells]:
    """Elements of Fp are chosen between without splitting the proof. Numbers and scalars split it."""
    values = run.theory(FieldValues)
    bit, size = run.case.bit_now(bits_of(as_bits(run.case, word), 1)[0]), values.limbs
    stored = (cell.stored for cell in a + b if isinstance(cell, LimbOf))
    has_element = any(isinstance(each, StoredElement) and each.values is values for each in stored)
    if isinstance(bit, int) or len(a) % size or not has_element:
        return [b if run.case.decide(bit) else a]
    cells: Cells = []
    for at in range(0, len(a), size):
        first, second = (values.operand(each[at : at + size]) for each in (a, b))
        cells += values.cells_of(values.chosen(first, second, bit))
    return [cells]


def _negate_if(run: Run, field: str, a: Cells, bit: Any) -> list[Cells]:
    """Either result is stored afresh, as the kernel need not keep the limbs of a."""
    values = values_of(run, field)
    residue = values.residue_in(a)
    return _select(run, values.cells_of(residue), values.cells_of(_linear(KernelId("neg"), values, residue)), bit)


def _is_zero(run: Run, a: Cells) -> list[Bits]:
    if isinstance(element := stored_in(a), StoredElement) and element.reduced:
        return [from_bits([element.values.is_zero(element.residue)])]
    return [from_bits([run.case.is_negative(run.number_in(a) - 1)])]
