"""The kernels that apply a batch of division steps (Bernstein and Yang 2019) to whole numbers, which are signed.

The entries of a batch's matrix have `width` limbs.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from curvesmith.arithmetic import rows
from curvesmith.arithmetic.accumulator import ColumnAccumulator, Summand
from curvesmith.arithmetic.division import quotient_digits
from curvesmith.arithmetic.divsteps import divsteps
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number
from curvesmith.machine.ir import Pointer, Value
from curvesmith.machine.variant import KernelVariant, Table, parameters


def _signed(b: KernelBuilder, name: str, count: int, most: int) -> Number:
    """For hints: an argument, or a log, whose magnitude is at most `most`."""
    return Number(b.described(name, count).limbs, b.bits, -most, most)


def _accumulate(
    b: KernelBuilder,
    multiplier: Sequence[Value],
    z: Sequence[Value],
    count: int,
    pointers: tuple[Pointer, Pointer, Pointer | None],
    flip: Value | None = None,
    log: str = "",
    offsets: tuple[int, int] = (0, 0),
) -> list[Value]:
    """out = multiplier * (source xor flip) + z + addend over `count` limbs, for pointers (out, source, addend).

    Returns the limbs above those. `offsets` are where the source and the addend start.
    """
    out, source, addend = pointers
    combined_row = b.costs.combined_row if flip else 0  # the reduction runs too seldom to spend flash on

    def step(width: int, z: list[Value]) -> list[Value]:
        xs = b.read(addend, width, offsets[1]) if addend else [b.zero] * width
        ys = (y if flip is None else b.op("xor", y, flip) for y in b.read(source, width, offsets[0]))
        if (b.costs.long_rows or combined_row) and len(multiplier) == 1:
            *done, top = rows.row(b, xs, list(ys), multiplier[0], z[0])
            z = [top]
        else:
            done = []
            for y, x in zip(ys, xs):
                low, *z = rows.row(b, z, multiplier, y, x)
                done.append(low)
        b.write(out, done)
        if log:
            b.log(log, done)
        return z

    moving = list(dict.fromkeys(pointer for pointer in pointers if pointer))
    unroll = combined_row or (1 if b.costs.unroll < 8 or b.costs.long_products else b.costs.unroll)
    return b.sweep(count, moving, z, step, unroll)


def _entry(b: KernelBuilder, index: int, width: int) -> tuple[Number, Number, Value]:
    """Entry u or v of the row, its magnitude, and its sign as a mask."""
    limbs, most = b.read(b.pointer("m"), width, index * width), 1 << b.bits * width - 2
    b.names.declare(limbs, "uv"[index])
    factor, negative = Number(limbs, b.bits, -most, most), b.sign(limbs[-1])
    multiplier = b.chain("sub", [b.defer("xor", limb, negative) for limb in limbs], [negative] * width)
    return factor, b.show("size", multiplier, factor * (Number([negative], b.bits, -1, 0) * 2 + 1), (0, most)), negative


def _combine_by_columns(b: KernelBuilder, size: int) -> None:
    """Both products in one pass, for entries of one limb."""
    b.begin("combine", "u*x is |u|*x, or |u|*(~x + 1) if u is negative; likewise v*y")
    accumulator, value, summands, corrections = ColumnAccumulator(b, size + 1), Expr(), [], []
    for index, name in enumerate("xy"):
        factor, magnitude, negative = _entry(b, index, 1)
        number = Number(b.operand(name, size).limbs, b.bits, -1 << b.bits * size - 1, (1 << b.bits * size - 1) - 1)
        (multiplier,), value = magnitude.limbs, value + factor * number
        accumulator.record_bounds(magnitude)
        accumulator.add(Number([b.op("and", multiplier, negative)], b.bits, 0, magnitude.high))
        flipped = [cache(partial(b.op, "xor", limb, negative)) for limb in number.limbs]
        summands += [Summand(column, multiplier, limb) for column, limb in enumerate(flipped)]
        corrections.append((multiplier, number.limbs[-1], negative))
    *limbs, top = accumulator.run(sorted(summands, key=lambda step: step.column))
    for multiplier, last, negative in corrections:
        top = b.op("sub", top, b.op("and", multiplier, b.op("xor", b.sign(last), negative)))
    b.write(b.pointer("t"), b.show("t", [*limbs, top], value).limbs)


def combine(size: int, width: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        if b.costs.fused_multiply_add and width == 1 and size <= 2 * b.costs.unroll:
            return _combine_by_columns(b, size)
        out, value = b.pointer("t"), Expr()
        top: list[Value] = []
        for i, (entry, name) in enumerate([("u", "x"), ("v", "y")]):
            b.begin(
                "combine",
                f"{entry}*{name} is |{entry}|*{name}, or |{entry}|*(~{name} + 1) if {entry} < 0",
            )
            factor, magnitude, negative = _entry(b, i, width)
            multiplier, source = magnitude.limbs, b.pointer(name)
            z = [b.op("and", limb, negative) for limb in multiplier]
            z = _accumulate(b, multiplier, z, size, (out, source, out if i else None), negative, "low" if i else "")
            borrow = b.op("xor", b.sign(b.read(source, 1, size - 1)[0]), negative)
            top = b.chain("sub", z, [b.defer("and", limb, borrow) for limb in multiplier])
            top = b.chain("add", top, b.read(out, width, size)) if i else top
            b.write(out, top, size)
            value += factor * _signed(b, name, size, 1 << b.bits * size - 1)
        b.show("top", [*b.described("low", size).limbs, *top], value)

    contract = f"t = u*x + v*y, signed: x and y have {size} limbs, m is the row (u, v) of {width} each, t has both."
    return KernelVariant(parameters("void *t, const void *x, const void *y, const void *m"), contract, write)


def shift(size: int, width: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        out, source = b.pointer("r"), b.pointer("t")
        (below,) = b.read(source, 1, width - 1)

        def step(count: int, carried: list[Value]) -> list[Value]:
            done = []
            for limb in b.read(source, count, width):
                low, *carried = b.spread(limb, 2, carried[0])
                done.append(low)
            b.write(out, done)
            b.log("out", done)
            return carried

        dropped, *carried = b.spread(below, 2, b.zero)
        b.sweep(size, [out, source], carried, step, b.costs.unroll)
        upper = _signed(b, "t", size + width, (1 << b.bits * (size + width) - 3) - 1)[width - 1 :]
        b.show("dropped", [dropped, *b.described("out", size).limbs], upper * 4)

    contract = (
        f"r = t over 2 to the number of steps in a batch, rounded down; signed, of {size} and {size + width} limbs."
    )
    return KernelVariant(parameters("void *r, const void *t"), contract, write)


def divide(modulus: int, table: Table, width: int) -> KernelVariant:
    """Montgomery's reduction of t by `width` limbs. The table's first entry is the modulus."""

    def write(b: KernelBuilder) -> None:
        out, source, size = b.pointer("r"), b.pointer("t"), table.limbs
        b.begin("montgomery", "Add the multiple of the modulus that clears the low limbs")
        low = b.read(source, width)
        b.names.declare(low, "t")
        digits, z = quotient_digits(b, modulus, low)
        z = _accumulate(b, digits, z, size - width, (out, table.pointer(), source), None, "low", (width, width))
        top = b.chain("add", z, b.read(source, width, size))
        b.write(out, top, size - width)
        value = _signed(b, "t", size + width, modulus << b.bits * width) + b.number(digits) * modulus
        b.show("top", [*[b.zero] * width, *b.described("low", size - width).limbs, *top], value)

    contract = f"r = t over {width} limbs modulo m, the first entry of {table.symbol}; signed, from -m to below 2m."
    return KernelVariant(parameters("void *r, const void *t"), contract, write)


PLAIN: dict[str, Callable[..., KernelVariant]] = {"divsteps": divsteps, "combine": combine, "shift": shift}
