"""Field operations as short loops over a scratch array, with the modulus in a table: small, and slower."""

from collections.abc import Sequence
from functools import reduce

from curvesmith.arithmetic import rows
from curvesmith.arithmetic.division import quotient_digits
from curvesmith.arithmetic.shape import Plan
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number
from curvesmith.machine.ir import Pointer, Value


def _width(size: int, most: int) -> int:
    """The largest divisor of `size` up to `most`."""
    return max(width for width in range(1, most + 1) if size % width == 0)


def _add_block_product(
    b: KernelBuilder, block: Sequence[Value], z: Sequence[Value], ys: Pointer, t: Pointer, count: int
) -> list[Value]:
    """Add block*ys + z to the `count` limbs at t, and return the limbs above them. Both pointers move past them."""

    def step(z: list[Value]) -> list[Value]:
        (y,), (x,) = b.read(ys, 1), b.read(t, 1)
        low, *z = rows.row(b, z, block, y, x)
        b.write(t, [low])
        b.advance(ys, 1)
        b.advance(t, 1)
        return z

    together = _width(count, b.choose(f"rows of {count}", b.costs.loop_rows))
    return b.loop(count // together, z, lambda z: reduce(lambda z, _: step(z), range(together), z))


def product(b: KernelBuilder, size: int) -> Pointer:
    """a*b into the scratch array, which is returned."""
    x, y, t = b.pointer("a"), b.pointer("b"), b.scratch(2 * size)
    width = _width(size, b.choose("block", b.costs.loop_blocks))

    def clear(count: int, _: list[Value]) -> list[Value]:
        b.write(t, [b.zero] * count)
        return []

    def each_block(_: list[Value]) -> list[Value]:
        block = b.read(x, width)
        b.advance(x, width)
        b.write(t, _add_block_product(b, block, [b.zero] * width, y, t, size))
        b.advance(y, -size)
        b.advance(t, width - size)
        return []

    b.begin("clear", "Clear the product's low half")
    b.sweep(size, [t], [], clear, 4 if b.costs.fused_multiply_add else 1)  # there, clearing counts beside the products
    b.begin("multiply", f"Multiply, {width} of a's limbs at a time")
    b.loop(size // width, [], each_block)
    b.advance(t, -size)
    return t


def multiply(b: KernelBuilder, plan: Plan, modulus: Pointer) -> None:
    """Montgomery's product."""
    size = plan.limbs
    t, width = product(b, size), _width(size, b.choose("reduction block", b.costs.reduction_loop_blocks))

    def each_block(saved: list[Value]) -> list[Value]:
        digits, z = quotient_digits(b, plan.modulus, b.read(t, width))
        b.log("q", digits)
        b.advance(t, width)
        z = _add_block_product(b, digits, z, modulus, t, size - width)
        limbs, carry = b.chain_saving_carry("add", b.read(t, width), z, saved[0])
        b.write(t, limbs)
        b.advance(modulus, width - size)
        b.advance(t, width - size)
        return [carry]

    b.begin("montgomery", f"Montgomery reduction, {width} of the limbs at a time")
    b.advance(modulus, width)
    top = b.saved_bit(b.loop(size // width, [b.zero], each_block)[0])
    b.advance(modulus, -width)
    x, y = (b.described(name, size, plan.bound) for name in "ab")
    _subtract_modulus(b, plan, modulus, t, t, top, x * y + b.described("q", size) * plan.modulus, size)
    b.advance(t, -size)


def one_pass(
    b: KernelBuilder, name: str, size: int, pointers: Sequence[Pointer | None], log: str, mask: Value | None = None
) -> tuple[Number, Number, Value]:
    """out = x "add" or "sub" (y and mask), for pointers (out, x, y).

    Returns x and out as hints name them, and the saved carry.
    """
    out, x, y = pointers
    assert out is not None and y is not None

    def step(count: int, saved: list[Value]) -> list[Value]:
        xs, ys = b.read(x, count) if x else [b.zero] * count, b.read(y, count)
        limbs, carry = b.chain_saving_carry(
            name, xs, [limb if mask is None else b.defer("and", limb, mask) for limb in ys], saved[0]
        )
        b.write(out, limbs)
        b.log(log, limbs)
        if y.kind == "table" and mask is None:
            b.log("s", xs)
        return [carry]

    (saved,) = b.sweep(size, list(dict.fromkeys(p for p in pointers if p)), [b.zero], step, 1)
    return b.described("s", size), b.described(log, size), saved


def _subtract_modulus(
    b: KernelBuilder, plan: Plan, modulus: Pointer, source: Pointer, t: Pointer, top: Value, value: Expr, shift: int = 0
) -> None:
    """r = the limbs at `source`, with `top` above them, minus the modulus unless that is negative.

    For the hints, those limbs equal `value` once they are shifted left by `shift` limbs.
    """
    b.begin("subtract modulus", "Subtract the modulus")
    before, limbs, borrow = one_pass(b, "sub", plan.limbs, (t, source, modulus), "d")
    (mask,) = b.chain("add", [top], [borrow])
    number = b.show("top", [b.zero] * shift + [*before.limbs, top], value)[shift:]
    _add_modulus_if_negative(b, plan, modulus, t, b.show("mask", [*limbs.limbs, mask], number - plan.modulus))


def _add_modulus_if_negative(b: KernelBuilder, plan: Plan, modulus: Pointer, t: Pointer, difference: Number) -> None:
    b.begin("add modulus", "Add the modulus back if the difference is negative")
    mask = difference[plan.limbs :]
    _, result, _ = one_pass(b, "add", plan.limbs, (b.pointer("r"), t, modulus), "out", mask.limbs[0])
    b.show("r", result.limbs, difference - mask * plan.modulus, (0, plan.modulus - 1))


def combine(b: KernelBuilder, plan: Plan, modulus: Pointer, signs: dict[str, int]) -> None:
    """a + b, a - b or -a."""
    size, t = plan.limbs, b.scratch(plan.limbs)
    value = sum((b.described(name, size, plan.bound) * sign for name, sign in signs.items()), Expr())
    pointers = (t, *[None] * (2 - len(signs)), *map(b.pointer, signs))
    if min(signs.values()) > 0:
        _, _, saved = one_pass(b, "add", size, pointers, "sum")
        _subtract_modulus(b, plan, modulus, t, t, b.saved_bit(saved), value)
    else:
        _, limbs, mask = one_pass(b, "sub", size, pointers, "d")
        _add_modulus_if_negative(b, plan, modulus, t, b.show("mask", [*limbs.limbs, mask], value))


def freeze(b: KernelBuilder, plan: Plan, modulus: Pointer, bound: int) -> None:
    """The canonical value of an operand below `bound`, which is at most twice the modulus."""
    a = b.described("a", plan.limbs, bound)
    _subtract_modulus(b, plan, modulus, b.pointer("a"), b.scratch(plan.limbs), b.zero, a)


def half(b: KernelBuilder, plan: Plan, one_half: Pointer) -> None:
    """a/2 rounded down, plus `one_half`, which is (modulus + 1)/2, if a is odd."""
    size, a, r = plan.limbs, b.pointer("a"), b.pointer("r")

    def step(above: list[Value]) -> list[Value]:
        for pointer in a, r:
            b.advance(pointer, -1)
        limb = b.read(a, 1)
        shifted = b.halve([*limb, *above])[:1]
        b.write(r, shifted)
        b.log("halved", shifted)
        return limb

    b.begin("shift", "Shift right by one bit, starting at the top limb")
    for pointer in a, r:
        b.advance(pointer, size)
    (lowest,) = b.loop(size, [b.zero], step)
    b.begin("add half", "Add (modulus + 1)/2 if a was odd")
    odd = Number([b.negate(b.op("and", lowest, b.constant(1)))], b.bits, -1, 0)
    _, result, _ = one_pass(b, "add", size, (r, r, one_half), "out", odd.limbs[0])
    halved = b.number(b.described("halved", size).limbs[::-1])
    b.show("r", result.limbs, halved - odd * ((plan.modulus + 1) // 2), (0, plan.bound - 1))
