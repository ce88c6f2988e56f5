"""What each kernel must do, worked out from its identity and the bundle's fields, never from its code."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import z3

from curveproof.errors import Refusal
from curveproof.isa import isa_named
from curveproof.machine.scratch import INTEGER, ScratchSemantics
from curveproof.prove.bitvectors import Vector
from curveproof.prove.combinations import combination_contract
from curveproof.prove.divsteps import Divsteps
from curveproof.prove.execution import RESULT, Buffer, Word
from curveproof.prove.goals import Arithmetic, Bitwise, Contract, Lookup, Overwritten, Wiped
from curveproof.prove.joint import DIGITS, JointColumns
from curveproof.prove.quadratic import quadratic_contract
from curveproof.prove.tight import TIGHT_OPERATIONS, tight_contract
from curvespec.bundle import Bundle, Representation
from curvespec.kernels import TWO_PRODUCTS, Convention, KernelId

_LARGEST = 1 << 16  # limbs in a buffer
_FIELD_OPERATIONS = ("mul", "sqr", "add", "sub", "neg", "negate_if", "half", "freeze", "select", "cswap", *TWO_PRODUCTS)
Limbs = Mapping[str, Sequence[Vector]]
Tables = Mapping[str, tuple[int, Sequence[int]]]  # by name: the limbs in an entry, and all the limbs


def contract_for(kernel: KernelId | None, bundle: Bundle, tables: Tables) -> Contract:
    """The contract that a kernel is proved against, and that its callers may rely on. Raises Refusal if it has none.

    A private convention changes how the arguments are passed, and not what is computed.
    """
    contract = None
    if kernel and kernel.field:
        contract = _on_elements(kernel, bundle, tables)
    elif kernel and kernel.table:
        contract = _on_table(kernel, tables)
    elif kernel:
        contract = _on_limbs(kernel, bundle)
    if contract is None:
        raise Refusal("no kernel has this name, so there is no contract to hold it to")
    if kernel and kernel.vartime:
        return replace(contract, statement=f"{contract.statement}, in a time that may depend on the operands")
    return contract


def is_kernel_name(symbol: str, bundle: Bundle) -> bool:
    """Whether only a proved kernel may have this name."""
    kernel = KernelId.of_symbol(symbol, bundle.prefix, strict=False)
    if kernel is None:
        return False
    operation, sizes = kernel.operation, kernel.sizes
    if kernel.field:
        is_marked = kernel.convention is not Convention.PLATFORM or kernel.vartime
        if kernel.tight and not is_marked:
            return kernel.field == "fe" and operation in TIGHT_OPERATIONS
        if kernel.field == "fe2":  # its plain operations may be C
            return bundle.spec.extension and (is_marked or kernel.is_combination or operation == "scale")
        is_arithmetic = operation in (("scale", "divide") if sizes else _FIELD_OPERATIONS) or kernel.is_combination
        return kernel.field in bundle.fields and (is_marked or is_arithmetic)
    if sizes or kernel.table:
        return operation in (*_PLAIN, "wipe_stack", "get", "pick")
    return operation in ("push_bit", *_bank_wipes(bundle))


def _bank_wipes(bundle: Bundle) -> dict[str, str]:
    """Each bank of scratch registers, by the name of the kernel that clears it."""
    return {f"wipe_{bank}": bank for bank in (INTEGER, *isa_named(bundle.isa).vector_banks)}


def _on_elements(kernel: KernelId, bundle: Bundle, tables: Tables) -> Contract | None:
    operation, sizes, is_quadratic = kernel.operation, kernel.sizes, kernel.field == "fe2"
    field = bundle.fields.get("fe" if is_quadratic and bundle.spec.extension else kernel.field)
    if field is None or kernel.convention is Convention.THUNK:
        return None
    if kernel.convention is not Convention.PLATFORM and kernel.field == "sc":
        return None
    if kernel.tight:
        plain = _field(operation, sizes, field) if kernel.field == "fe" else None
        return plain and tight_contract(operation, plain, field, bundle.limb_bits)
    if kernel.is_combination or (is_quadratic and operation == "scale"):
        return combination_contract(kernel, field)
    if is_quadratic:
        return None if sizes else quadratic_contract(operation, field)
    if operation == "divide" and len(sizes) == 1 and f"{kernel.field}_gcd" in tables:
        limbs, _ = tables[f"{kernel.field}_gcd"]
        return _divide(field.modulus, bundle.limb_bits, limbs, *sizes) if sizes[0] <= limbs else None
    return _field(operation, sizes, field)


def _on_table(kernel: KernelId, tables: Tables) -> Contract | None:
    if kernel.table in tables and kernel.operation == "get" and not kernel.sizes:
        return _get(kernel.table, *tables[kernel.table])
    if kernel.table in tables and kernel.operation == "pick" and len(kernel.sizes) == 1:
        return _pick(kernel.table, *tables[kernel.table], *kernel.sizes)
    return None


def _on_limbs(kernel: KernelId, bundle: Bundle) -> Contract | None:
    operation, sizes = kernel.operation, kernel.sizes
    if any(size > _LARGEST for size in sizes):
        return None
    if operation == "wipe_stack" and len(sizes) == 1:
        return _wipe_stack(bundle, *sizes)
    if operation in _bank_wipes(bundle) and not sizes:
        bank = _bank_wipes(bundle)[operation]
        cleared = "registers and flags" if bank == INTEGER else f"{bank.upper()} registers"
        return Contract(f"clears the scratch {cleared}", [], Wiped(0, bank))
    if operation in _PLAIN and _PLAIN[operation].__code__.co_argcount == 1 + len(sizes):
        return _PLAIN[operation](bundle.limb_bits, *sizes)
    return None


def _buffers(limbs: int, names: str, bound: int = 0) -> list[Buffer | Word]:
    return [Buffer(name, limbs, "w") if name == "r" else Buffer(name, limbs, "r", bound) for name in names]


def _field(operation: str, sizes: Sequence[int], field: Representation) -> Contract | None:
    if operation in ("select", "cswap") and not sizes:
        return _PLAIN[operation](0, field.limbs)
    if operation == "negate_if" and not sizes:
        return _negate_if(field)
    relations: dict[tuple[str, int], tuple[str, str, Callable[..., Any]]] = {
        ("mul", 0): ("a*b", "ab", lambda r, a, b: r * field.radix - a * b),
        ("sqr", 0): ("a*a", "a", lambda r, a: r * field.radix - a * a),
        ("ab_minus_cd", 0): ("a*b - c*d", "abcd", lambda r, a, b, c, d: r * field.radix - a * b + c * d),
        ("ab_minus_cc", 0): ("a*b - c*c", "abc", lambda r, a, b, c: r * field.radix - a * b + c * c),
        ("add", 0): ("a + b", "ab", lambda r, a, b: r - a - b),
        ("sub", 0): ("a - b", "ab", lambda r, a, b: r - a + b),
        ("neg", 0): ("-a", "a", lambda r, a: r + a),
        ("half", 0): ("a/2", "a", lambda r, a: r * 2 - a),
        ("scale", 1): (f"{sum(sizes)}*a", "a", lambda r, a: r - a * sizes[0]),
        ("freeze", 0): ("a, below the modulus,", "a", lambda r, a: r - a),
    }
    if (operation, len(sizes)) not in relations:
        return None
    result, operands, relation = relations[operation, len(sizes)]
    before, after = field.bound, field.bound
    if operation == "freeze":
        before, after = max(field.bound, 1 << field.modulus.bit_length()), field.modulus
    goal = Arithmetic(
        lambda inputs, outputs: [(relation(outputs["r"], *(inputs[name] for name in operands)), field.modulus)],
        lambda inputs, outputs: [(outputs["r"], 0, after - 1)],
    )
    aliases = [("r", name) for name in operands]
    return Contract(f"r = {result} in the field", _buffers(field.limbs, f"r{operands}", before), goal, aliases=aliases)


def _negate_if(field: Representation) -> Contract:
    goal = Arithmetic(
        lambda i, o: [(o["r"] - i["a"] + i["a"] * i["bit"] * 2, field.modulus)],
        lambda i, o: [(o["r"], 0, field.bound - 1)],
    )
    parameters = [*_buffers(field.limbs, "ra", field.bound), Word("bit", 2)]
    return Contract("r = -a if the bit is 1, else a, in the field", parameters, goal, aliases=[("r", "a")])


def _chosen(inputs: Limbs, result: Sequence[Vector], unset: str, chosen: str) -> Vector:
    bit = inputs["bit"][0] & 1 == 1
    return z3.And([r == z3.If(bit, y, x) for r, x, y in zip(result, inputs[unset], inputs[chosen])])


def _select(bits: int, limbs: int) -> Contract:
    goal = Bitwise(lambda inputs, outputs: _chosen(inputs, outputs["r"], "a", "b"))
    parameters = [*_buffers(limbs, "rab"), Word("bit")]
    return Contract("r = b if the bit is set, else a", parameters, goal, aliases=[("r", "a"), ("r", "b")])


def _cswap(bits: int, limbs: int) -> Contract:
    goal = Bitwise(lambda i, o: z3.And(_chosen(i, o["a"], "a", "b"), _chosen(i, o["b"], "b", "a")))
    parameters: list[Buffer | Word] = [Buffer("a", limbs, "rw"), Buffer("b", limbs, "rw"), Word("bit")]
    return Contract("a and b change places if the bit is set", parameters, goal, aliases=[("a", "b")])


def _as_limb(condition: Vector, bits: int) -> Vector:
    return z3.If(condition, z3.BitVecVal(1, bits), z3.BitVecVal(0, bits))


def _is_zero(bits: int, limbs: int) -> Contract:
    goal = Bitwise(lambda i, o: o[RESULT][0] == _as_limb(z3.And([limb == 0 for limb in i["a"]]), bits))
    return Contract("1 if a is zero, else 0", _buffers(limbs, "a"), goal, returns=True)


def _less(bits: int, limbs: int) -> Contract:
    size = 1 << bits * limbs
    goal = Arithmetic(ranges=lambda i, o: [(o[RESULT], 0, 1), (i["a"] - i["b"] + o[RESULT] * size, 0, size - 1)])
    return Contract("1 if a < b, else 0", _buffers(limbs, "ab"), goal, returns=True)


def _sum(sign: int, bits: int, limbs: int) -> Contract:
    goal = Arithmetic(lambda i, o: [(o["r"] + o[RESULT] * (sign << bits * limbs) - i["a"] - i["b"] * sign, 0)])
    statement = "r = a + b, returning the carry" if sign > 0 else "r = a - b, returning the borrow"
    return Contract(statement, _buffers(limbs, "rab"), goal, returns=True, aliases=[("r", "a"), ("r", "b")])


def _product(bits: int, first: int, second: int) -> Contract:
    parameters = [Buffer("r", first + second, "w"), Buffer("a", first, "r"), Buffer("b", second, "r")]
    return Contract("r = a*b", parameters, Arithmetic(lambda i, o: [(o["r"] - i["a"] * i["b"], 0)]))


def _multiply_add(bits: int, limbs: int) -> Contract:
    size = 1 << bits * limbs
    parameters = [Buffer("t", 2 * limbs, "rw", parts=("low", "high")), *_buffers(limbs, "ab")]
    goal = Arithmetic(lambda i, o: [(o["low"] + o["high"] * size - i["a"] * i["b"] - i["low"] - i["high"], 0)])
    return Contract("t = a*b + the two halves of t", parameters, goal)


def _push_bit(bits: int) -> Contract:
    goal = Bitwise(lambda i, o: o[RESULT][0] == 2 * i["bits"][0] + _as_limb(i["word"][0] & i["mask"][0] != 0, bits))
    parameters = [Word("bits"), Word("word"), Word("mask")]
    return Contract("2*bits, plus 1 if word and mask share a bit", parameters, goal, returns=True)


def _fold_digit(bits: int, width: int) -> Contract:
    half = 1 << min(width, bits) - 1
    goal = Bitwise(lambda i, o: o[RESULT][0] == z3.If(z3.UGE(i["d"][0], half), i["d"][0] - half, half - 1 - i["d"][0]))
    return Contract("the table index of a signed odd digit", [Word("d", 2 * half)], goal, returns=True)


def _scan(bits: int, count: int, limbs: int) -> Contract | None:
    parameters: list[Buffer | Word] = [
        Buffer("r", limbs, "w"),
        Buffer("table", count * limbs, "r"),
        Word("index", count),
    ]
    goal = Lookup(lambda run, index: run.inputs["table"][index * limbs : (index + 1) * limbs])
    return Contract("r = table[index]", parameters, goal) if count * limbs <= _LARGEST and count <= 1 << bits else None


def _wipe(bits: int, limbs: int) -> Contract:
    return Contract("a = 0", [Buffer("a", limbs, "w")], Arithmetic(lambda i, o: [(o["a"], 0)]))


def _wipe_stack(bundle: Bundle, size: int) -> Contract:
    statement = f"zeroes {size} bytes of stack"
    if not issubclass(isa_named(bundle.isa).semantics, ScratchSemantics):
        return Contract(statement, [], Wiped(size))
    return Contract(f"{statement}, and clears the scratch registers and flags", [], Wiped(size, INTEGER))


def _old_wipe_stack(bits: int, size: int) -> Contract:
    """What bundles of version 0.1.0 have in place of wipe_stack."""
    return Contract(f"zeroes {size} bytes of stack", [], Overwritten(size))


def _divsteps(bits: int, width: int) -> Contract:
    parameters = [Buffer("m", 4 * width, "w"), *_buffers(width, "fg"), Buffer("zeta", -(-16 // bits), "rw")]
    return Contract(f"{bits * width - 2} half-delta division steps, and their matrix", parameters, Divsteps(width))


def _combine(bits: int, limbs: int, width: int) -> Contract:
    row = Buffer("m", 2 * width, "r", (1 << bits * width - 2) + 1, signed=True, parts=("u", "v"))
    parameters = [
        Buffer("t", limbs + width, "w", signed=True),
        *(Buffer(n, limbs, "r", signed=True) for n in "xy"),
        row,
    ]
    goal = Arithmetic(lambda i, o: [(o["t"] - i["u"] * i["x"] - i["v"] * i["y"], 0)])
    return Contract("t = u*x + v*y, signed", parameters, goal)


def _shift(bits: int, limbs: int, width: int) -> Contract:
    unit = 1 << bits * width - 2
    wide = Buffer("t", limbs + width, "r", unit << bits * limbs - 1, signed=True)
    goal = Arithmetic(ranges=lambda i, o: [(i["t"] - o["r"] * unit, 0, unit - 1)])
    return Contract(f"r = t >> {bits * width - 2}, signed", [Buffer("r", limbs, "w", signed=True), wide], goal)


def _divide(modulus: int, bits: int, limbs: int, width: int) -> Contract:
    unit = 1 << bits * width
    parameters = [
        Buffer("r", limbs, "w", signed=True),
        Buffer("t", limbs + width, "r", modulus * unit + 1, signed=True),
    ]
    goal = Arithmetic(
        lambda i, o: [(o["r"] * unit - i["t"], modulus)], lambda i, o: [(o["r"], -modulus, 2 * modulus - 1)]
    )
    return Contract(f"r = t/2^{bits * width} in the field, from -m to below 2m", parameters, goal)


def _joint(bits: int, largest: int) -> Contract | None:
    statement = f"{bits // 8} columns of the joint sparse form with digits up to {largest}"
    parameters = [Buffer("windows", 2, "rw")]
    return Contract(statement, parameters, JointColumns(largest), returns=True) if largest in DIGITS else None


def _get(name: str, limbs: int, data: Sequence[int]) -> Contract:
    goal = Lookup(lambda run, index: data[index * limbs : (index + 1) * limbs])
    parameters: list[Buffer | Word] = [Buffer("r", limbs, "w"), Word("index", len(data) // limbs, public=True)]
    return Contract(f"r = {name}[index], for a public index", parameters, goal)


def _pick(name: str, limbs: int, data: Sequence[int], count: int) -> Contract | None:
    blocks = len(data) // (count * limbs)
    goal = Lookup(lambda run, index: data[(run.public["block"] * count + index) * limbs :][:limbs])
    parameters: list[Buffer | Word] = [Buffer("r", limbs, "w"), Word("block", blocks, True), Word("index", count)]
    statement = f"r = {name}[{count}*block + index], for a public block"
    return Contract(statement, parameters, goal) if blocks * count * limbs == len(data) else None


# The kernels on plain limbs. Each function takes the bits of a limb, and then the sizes in the kernel's name.
_PLAIN: dict[str, Callable[..., Contract | None]] = {
    "select": _select,
    "cswap": _cswap,
    "is_zero": _is_zero,
    "less": _less,
    "add": lambda bits, limbs: _sum(1, bits, limbs),
    "sub": lambda bits, limbs: _sum(-1, bits, limbs),
    "product": _product,
    "multiply_add": _multiply_add,
    "push_bit": _push_bit,
    "fold_digit": _fold_digit,
    "scan": _scan,
    "wipe": _wipe,
    "burn": _old_wipe_stack,
    "divsteps": _divsteps,
    "combine": _combine,
    "shift": _shift,
    "joint": _joint,
}
