"""The kernels that select, compare and wipe, so that C never has to look at a secret."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import gcd

from curvesmith.arithmetic.products import product as multiply
from curvesmith.arithmetic.rows import by_blocks
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Number
from curvesmith.machine.ir import Pointer, Value
from curvesmith.machine.variant import KernelVariant, Table, parameters

_LONG_ENTRY = 48  # limbs; scanning shorter entries takes too little of the time to spend flash on


def parts(b: KernelBuilder, name: str, names: Sequence[str], count: int, bound: int = 0) -> list[Number]:
    """An input that holds several numbers of `count` limbs, which the contract names and puts below `bound`."""
    limbs = b.read(b.pointer(name), count * len(names))
    pieces = [limbs[at : at + count] for at in range(0, len(limbs), count)]
    for piece, part in zip(pieces, names):
        b.names.declare(piece, part)
    return [Number(piece, b.bits, 0, (bound or 1 << b.bits * count) - 1) for piece in pieces]


def _low_bit_mask(b: KernelBuilder) -> Value:
    return b.negate(b.op("and", b.argument("bit"), b.constant(1)))


def _each_limb(b: KernelBuilder, count: int, names: Sequence[str], step: Callable[[int], None], unroll: int) -> None:
    def several(width: int, _: list[Value]) -> list[Value]:
        for i in range(width):
            step(i)
        return []

    b.sweep(count, [b.pointer(name) for name in names], [], several, unroll)


def select(count: int, kind: str = "void", bit: str = "P_limb", is_rare: bool = False) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        mask = _low_bit_mask(b)

        def step(i: int) -> None:
            (x,), (y,) = b.read(b.pointer("a"), 1, i), b.read(b.pointer("b"), 1, i)
            b.write(b.pointer("r"), [b.choose_limb(mask, x, y)], i)

        widths = [each for each in b.costs.select_widths if is_rare and count % each == 0]
        _each_limb(b, count, "abr", step, min([*widths[:1], b.costs.unroll]))

    signature = f"{kind} *r, const {kind} *a, const {kind} *b, {bit} bit"
    return KernelVariant(
        parameters(signature), f"r = b if the lowest bit of `bit` is set, else a; {count} limbs.", write
    )


def cswap(count: int, kind: str = "void", bit: str = "P_limb") -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        mask = _low_bit_mask(b)

        def step(i: int) -> None:
            (x,), (y,) = b.read(b.pointer("a"), 1, i), b.read(b.pointer("b"), 1, i)
            for name, limb in zip("ab", b.swap_limbs(mask, x, y)):
                b.write(b.pointer(name), [limb], i)

        _each_limb(b, count, "ab", step, b.costs.unroll)

    contract = f"Exchanges a and b if the lowest bit of `bit` is set; {count} limbs."
    return KernelVariant(parameters(f"{kind} *a, {kind} *b, {bit} bit"), contract, write)


def is_zero(count: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        def step(width: int, seen: list[Value]) -> list[Value]:
            return [reduce(lambda x, y: b.op("or", x, y), b.read(b.pointer("a"), width), seen[0])]

        (seen,) = b.sweep(count, [b.pointer("a")], [b.zero], step, b.costs.unroll)
        _, borrow = b.subtract(seen, b.constant(1))
        b.return_value(b.negate(b.mask(borrow)))

    return KernelVariant(parameters("const void *a"), f"1 if all {count} limbs of a are zero, else 0.", write)


def _chain(name: str, count: int, stores: bool, contract: str) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        def step(width: int, saved: list[Value]) -> list[Value]:
            limbs, carry = b.chain_saving_carry(
                name, b.read(b.pointer("a"), width), b.read(b.pointer("b"), width), saved[0]
            )
            if stores:
                b.write(b.pointer("r"), limbs)
            else:
                b.log("d", limbs)
            return [carry]

        (saved,) = b.sweep(count, [b.pointer(p.name) for p in b.parameters], [b.zero], step, b.costs.unroll)
        if not stores:
            b.show("mask", [*b.described("d", count).limbs, saved], b.described("a", count) - b.described("b", count))
        b.return_value(b.saved_bit(saved) if name == "add" else b.negate(saved))

    return KernelVariant(parameters(("void *r, " if stores else "") + "const void *a, const void *b"), contract, write)


def add(count: int) -> KernelVariant:
    return _chain("add", count, True, f"r = a + b in {count} limbs; returns the carry.")


def sub(count: int) -> KernelVariant:
    return _chain("sub", count, True, f"r = a - b in {count} limbs; returns the borrow.")


def less(count: int) -> KernelVariant:
    return _chain("sub", count, False, f"1 if a < b, else 0; {count} limbs.")


def product(first: int, second: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        whole = multiply(b, b.operand("a", first), b.operand("b", second), "operand-scanning", "Product")
        b.write(b.pointer("r"), whole.limbs)

    contract = f"r = a*b, for a of {first} limbs and b of {second}. r overlaps neither."
    return KernelVariant(parameters("void *r, const void *a, const void *b"), contract, write)


def multiply_add(count: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        low, high = parts(b, "t", ("low", "high"), count)
        x, y = b.operand("a", count), b.operand("b", count)
        limbs = by_blocks(b, x.limbs, y.limbs, b.costs.blocks[0], low.limbs, high.limbs)
        b.write(b.pointer("t"), b.show("p", limbs, x * y + low + high).limbs)

    contract = f"t = a*b + the two halves of t, for a and b of {count} limbs. t overlaps neither."
    return KernelVariant(parameters("void *t, const void *a, const void *b"), contract, write)


def push_bit() -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        bits, word, mask = b.arguments
        _, any_shared = b.add(b.op("and", word, mask), b.constant(-1))
        b.return_value(b.op("adc", bits, bits, carry=any_shared))

    contract = "2*bits, plus 1 if word and mask share a bit."
    return KernelVariant(parameters("P_limb bits, P_limb word, P_limb mask"), contract, write)


def fold_digit(width: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        (digit,), top = b.arguments, 1 << width - 1
        _, negative = b.subtract(digit, b.constant(top))
        b.return_value(b.op("and", b.op("xor", digit, b.mask(negative)), b.constant(top - 1)))

    contract = f"For d below 2^{width}, which stands for the odd digit 2d - {2**width - 1}: (|digit| - 1)/2."
    return KernelVariant(parameters("P_limb d"), contract, write)


def _scan(b: KernelBuilder, table: Pointer, count: int, size: int, picked_together: int = 1) -> None:
    """Read every entry while counting the index down, and keep the entry at which it borrows."""
    out, by_sign = b.pointer("r"), count <= b.costs.scan_by_sign_up_to and b.costs.unroll > 1
    unrolled = (
        count <= b.costs.scan_unrolled_up_to
        and b.costs.unroll > 1
        and size >= _LONG_ENTRY
        and size % (2 * b.costs.scan_width) == 0
    )

    def columns(width: int, _variables: list[Value]) -> list[Value]:
        def entries(together: int, variables: list[Value]) -> list[Value]:
            left, *found = variables
            for i in range(together):
                left, borrow = b.subtract(left, b.constant(1))
                mask = b.mask(borrow)
                within = i % b.costs.scan_together  # so that offsets stay short
                found = [b.gather_limb(mask, x, y) for x, y in zip(found, b.read(table, width, within * size))]
                if within + 1 == b.costs.scan_together or i + 1 == together:
                    b.advance(table, (within + 1) * size)
            return [left, *found]

        def later_entries(together: int, variables: list[Value]) -> list[Value]:
            left, *found = variables
            for i in range(together):
                left = b.op("sub", left, b.constant(1))
                found = b.keep_if_negative(left, found, b.read(table, width, i * size))
            b.advance(table, together * size)
            return [left, *found]

        if unrolled:
            variables = [b.argument("index"), *[b.zero] * width]
            for _entry in range(count):
                variables = entries(1, variables)
            b.write(out, variables[1:])
        elif by_sign:  # start from the first entry, and take each until the index runs out
            variables = [b.argument("index"), *b.read(table, width)]
            b.advance(table, size)
            together = max(each for each in range(1, picked_together + 1) if (count - 1) % each == 0)
            b.write(out, b.loop((count - 1) // together, variables, partial(later_entries, together))[1:])
        else:
            together = gcd(count, max(b.costs.scan_together, picked_together)) if b.costs.unroll > 1 else 1
            b.write(
                out, b.loop(count // together, [b.argument("index"), *[b.zero] * width], partial(entries, together))[1:]
            )
        b.advance(table, -count * size)
        return []

    width = 2 * b.costs.scan_width if unrolled else max(w for w in range(1, b.costs.scan_width + 1) if size % w == 0)
    if by_sign and 2 * width <= b.costs.scan_width:
        width = -(-size // -(-size // b.costs.scan_width))
    b.sweep(
        size,
        [table, out],
        [],
        columns,
        width if 2 * width > b.costs.scan_width or width == size else b.costs.scan_width // 2,
    )


def scan(count: int, size: int, is_unrolled: bool) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        pays = is_unrolled and b.costs.fused_multiply_add  # beside slower products, a scan is too little of the time
        _scan(b, b.pointer("table"), count, size, b.costs.pick_together if pays else 1)

    contract = f"r = entry `index` of the {count} in table, each of {size} limbs. Reads them all. r lies outside table."
    signature = parameters("void *r, const void *table, P_limb index")
    return KernelVariant(signature, contract, write)


def pick(table: Table, count: int, is_unrolled: bool) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        pointer = table.pointer()
        b.seek(pointer, b.argument("block"), count * table.limbs)
        _scan(b, pointer, count, table.limbs, b.costs.pick_together if is_unrolled else 1)

    contract = f"r = entry {count}*block + index of {table.symbol}, for a public block and index < {count}."
    return KernelVariant(parameters("void *r, P_limb block, P_limb index"), contract, write)


def get(table: Table) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        pointer, out = table.pointer(), b.pointer("r")

        def step(width: int, _: list[Value]) -> list[Value]:
            b.write(out, b.read(pointer, width))
            return []

        b.seek(pointer, b.argument("index"), table.limbs)
        b.sweep(table.limbs, [pointer, out], [], step, b.costs.unroll)

    return KernelVariant(
        parameters("void *r, P_limb index"), f"r = entry `index` of {table.symbol}; index is public.", write
    )


def _clear(b: KernelBuilder, pointer: Pointer, count: int) -> None:
    def step(width: int, _: list[Value]) -> list[Value]:
        b.write(pointer, [b.zero] * width)
        return []

    b.sweep(count, [pointer], [], step, min(b.costs.unroll, 4))


def wipe(count: int) -> KernelVariant:
    return KernelVariant(parameters("void *a"), f"Zeroes {count} limbs.", lambda b: _clear(b, b.pointer("a"), count))


def wipe_stack(size: int) -> KernelVariant:
    """Zeroes the stack, for a back end that cannot name registers. The others write this kernel themselves."""

    def write(b: KernelBuilder) -> None:
        count = -(-8 * size // b.bits)
        _clear(b, b.scratch(count), count)

    return KernelVariant([], f"Overwrites at least {size} bytes of stack below the caller's frame.", write)


PLAIN: dict[str, Callable[..., KernelVariant]] = {
    variant.__name__: variant
    for variant in (
        select,
        cswap,
        is_zero,
        add,
        sub,
        less,
        product,
        multiply_add,
        push_bit,
        fold_digit,
        wipe,
        wipe_stack,
    )
}
