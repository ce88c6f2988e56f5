"""The kernels of inversion by division steps (Bernstein and Yang 2019), in the variant that starts at delta = 1/2.

Numbers are signed. A batch of steps runs on the low `width` limbs, and is two bits short of them, so that the entries
of its matrix fit in as many limbs with their signs.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce

from curvesmith.arithmetic import rows
from curvesmith.arithmetic.accumulator import ColumnAccumulator, Summand
from curvesmith.arithmetic.division import quotient_digits
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number
from curvesmith.machine.ir import Pointer, Value
from curvesmith.machine.variant import KernelVariant, Table, parameters

_Pair = tuple[list[Value], list[Value]]


def counter_limbs(bits: int) -> int:
    return -(-16 // bits)


def _signed(b: KernelBuilder, name: str, count: int, most: int) -> Number:
    """For hints: an argument, or a log, whose magnitude is at most `most`."""
    return Number(b.described(name, count).limbs, b.bits, -most, most)


def divsteps(width: int) -> KernelVariant:
    def write(b: KernelBuilder) -> None:
        def step(state: list[Value]) -> list[Value]:
            f, g, u, v, q, r = (state[i * width : (i + 1) * width] for i in range(6))
            zeta = state[6 * width :]
            odd = b.negate(b.op("and", g[0], b.constant(1)))
            positive = b.sign(zeta[-1])
            swap = b.op("and", positive, odd)
            zeta = b.chain("sub", [b.defer("xor", limb, swap) for limb in zeta], b.constants(1, len(zeta)).limbs)
            (f, g), (u, q), (v, r) = _steps(b, (positive, odd, swap), [(f, g), (u, q), (v, r)])
            state = [*f, *b.halve(g), *b.chain("add", u, u), *b.chain("add", v, v), *q, *r, *zeta]
            b.log("state", state)
            return state

        counter, repeat = (
            b.pointer("zeta"),
            1 if b.costs.unroll < 8 else 5 if b.costs.fused_multiply_add and width == 1 else 2,
        )
        identity = [limb for entry in (1, 0, 0, 1) for limb in b.constants(entry, width).limbs]
        first = [*b.read(b.pointer("f"), width), *b.read(b.pointer("g"), width), *identity]
        first += b.read(counter, counter_limbs(b.bits))
        b.begin("divsteps", "If delta > 0 and g is odd: (delta, f, g) = (1 - delta, g, (g - f)/2)")
        b.begin("divsteps", "Otherwise, with f counted only if g is odd: (delta, f, g) = (1 + delta, f, (g + f)/2)")
        passes = (b.bits * width - 2) // repeat
        last = b.loop(passes, first, lambda state: reduce(lambda state, _: step(state), range(repeat), state))
        b.write(b.pointer("m"), last[2 * width : 6 * width])
        b.write(counter, last[6 * width :])

    contract = f"A batch of division steps on {width} low limbs: its matrix (u, v, q, r) in m. zeta is -(delta + 1/2)."
    return KernelVariant(parameters("void *m, const void *f, const void *g, void *zeta"), contract, write)


def _steps(b: KernelBuilder, masks: Sequence[Value], pairs: Sequence[_Pair]) -> list[_Pair]:
    """`_step` on each pair, of which the first is (f, g), in the way that suits the CPU."""
    (_, odd, swap), is_short = masks, len(pairs[0][0]) == 1
    if is_short and (b.costs.fused_multiply_add or b.costs.quick_low_product):
        factor = b.op("sub", odd, b.shift(swap, 1))
        return [_step_by_products(b, factor, swap, x, y) for x, y in pairs]
    if is_short and b.costs.conditional_negation:
        changes = [b.negate_limb_if(swap, b.op("and", x[0], odd)) for x, _ in pairs]
        return _moved(b, swap, pairs, changes)
    if is_short and b.costs.conditional_move:  # shorter, but too slow for f and g
        first = _step(b, masks, *pairs[0])
        return [first, *_moved(b, swap, pairs[1:], [_signed_if(b, x[0], *masks[:2]) for x, _ in pairs[1:]])]
    return [_step(b, masks, x, y) for x, y in pairs]


def _step_by_products(b: KernelBuilder, factor: Value, swap: Value, x: Sequence[Value], y: Sequence[Value]) -> _Pair:
    """As `_step`, where a product costs no more than a sum. The factor is 1 on a swap, else -1 if g is odd."""
    total = b.op("sub", y[0], b.multiply_low(x[0], factor))
    return [b.op("sub", x[0], b.multiply_low(total, swap))], [total]


def _moved(b: KernelBuilder, swap: Value, pairs: Sequence[_Pair], changes: Sequence[Value]) -> list[_Pair]:
    """As `_step` on each pair, by conditional moves under one flag, given what the step adds to each y."""
    kept = [b.choose_limb(swap, x[0], y[0]) for x, y in pairs]
    return [([x], [b.op("add", y[0], change)]) for x, (_, y), change in zip(kept, pairs, changes)]


def _signed_if(b: KernelBuilder, x: Value, positive: Value, odd: Value) -> Value:
    """What a step adds to x's partner. This order keeps g's parity off the critical path."""
    return b.op("and", b.op("sub", b.op("xor", x, positive), positive), odd)


def _step(b: KernelBuilder, masks: Sequence[Value], x: Sequence[Value], y: Sequence[Value]) -> _Pair:
    """(y, y - x) on a swap, (x, y + x) if g is odd, else (x, y)."""
    positive, odd, swap = masks
    if len(x) == 1:
        total = b.chain("add", y, [_signed_if(b, x[0], positive, odd)])
    else:
        total = b.chain("add", y, [b.op("xor", b.op("and", limb, odd), swap) for limb in x], swap)
    return b.chain("add", x, [b.defer("and", limb, swap) for limb in total]), total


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
