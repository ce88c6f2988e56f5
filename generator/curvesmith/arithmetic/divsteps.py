"""The kernel that takes a batch of division steps (Bernstein and Yang 2019), from delta = 1/2, and gives their matrix.

A batch runs on the low `width` limbs, and is two bits short of them, so that the entries of its matrix fit in as many
limbs with their signs.
"""

from collections.abc import Sequence
from functools import partial, reduce

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.ir import Value
from curvesmith.machine.variant import KernelVariant, parameters

_Pair = tuple[list[Value], list[Value]]
_PARTS = (16, 15)  # the steps in each part of half a packed batch
_U_AT, _V_AT = 34, 52  # the bits of a packed word at which the entries of its row start


def counter_limbs(bits: int) -> int:
    return -(-16 // bits)


def divsteps(width: int) -> KernelVariant:
    """A state is f, g, the matrix (u, v, q, r) so far, and zeta."""

    def write(b: KernelBuilder) -> None:
        counter = b.pointer("zeta")
        identity = [limb for entry in (1, 0, 0, 1) for limb in b.constants(entry, width).limbs]
        first = [*b.read(b.pointer("f"), width), *b.read(b.pointer("g"), width), *identity]
        first += b.read(counter, counter_limbs(b.bits))
        b.begin("divsteps", "If delta > 0 and g is odd: (delta, f, g) = (1 - delta, g, (g - f)/2)")
        b.begin("divsteps", "Otherwise, with f counted only if g is odd: (delta, f, g) = (1 + delta, f, (g + f)/2)")
        if b.costs.packs_steps and width == 1 and not b.small:
            last = b.loop(2, first, lambda state: reduce(partial(_packed_part, b), _PARTS, state))
        else:
            repeat = 1 if b.costs.unroll < 8 else 5 if b.costs.fused_multiply_add and width == 1 else 2
            passes = (b.bits * width - 2) // repeat
            last = b.loop(passes, first, lambda state: reduce(partial(_whole_step, b), [width] * repeat, state))
        b.write(b.pointer("m"), last[2 * width : 6 * width])
        b.write(counter, last[6 * width :])

    contract = (
        f"A batch of division steps on {width} low limbs, with f odd: its matrix (u, v, q, r) in m. "
        "zeta is -(delta + 1/2)."
    )
    return KernelVariant(parameters("void *m, const void *f, const void *g, void *zeta"), contract, write)


def _decide(b: KernelBuilder, low: Value, zeta: Sequence[Value]) -> tuple[Sequence[Value], list[Value]]:
    """From g's lowest limb: the masks for delta > 0, for an odd g and for both; and the next zeta."""
    odd = b.negate(b.op("and", low, b.constant(1)))
    positive = b.sign(zeta[-1])
    swap = b.op("and", positive, odd)
    following = b.chain("sub", [b.defer("xor", limb, swap) for limb in zeta], b.constants(1, len(zeta)).limbs)
    return (positive, odd, swap), following


def _whole_step(b: KernelBuilder, state: list[Value], width: int) -> list[Value]:
    f, g, u, v, q, r = (state[i * width : (i + 1) * width] for i in range(6))
    masks, zeta = _decide(b, g[0], state[6 * width :])
    (f, g), (u, q), (v, r) = _steps(b, masks, [(f, g), (u, q), (v, r)])
    state = [*f, *b.halve(g), *b.chain("add", u, u), *b.chain("add", v, v), *q, *r, *zeta]
    b.log("state", state)
    return state


def _packed_part(b: KernelBuilder, state: list[Value], count: int) -> list[Value]:
    """So many steps on two words, each of which holds the low bits of f or g below a row of the matrix."""
    f, g, u, v, q, r, *zeta = state
    b.begin("pack", f"The low {count} bits of f and g decide {count} steps. Put a row of the matrix above each")
    low = b.constant((1 << count) - 1)
    x, y = (b.op("or", b.op("and", limb, low), b.constant(1 << at)) for limb, at in ((f, _U_AT), (g, _V_AT)))
    b.log("words", [x, y, *zeta])
    for _ in range(count):
        masks, zeta = _decide(b, y, zeta)
        (([x], [y]),) = _steps(b, masks, [([x], [y])])
        y = b.op("sar", y, arg=1)
        b.log("words", [x, y, *zeta])
    b.begin("unpack", "Read the matrix of these steps, and apply it to f, g and the matrix so far")
    rows = [_unpacked(b, word, count) for word in (x, y)]
    b.log("entries", [*rows[0], *rows[1]])

    def applied(*column: Value) -> list[Value]:
        return [b.op("add", *map(b.multiply_low, row, column)) for row in rows]

    (f, g), (u, q), (v, r) = [b.shift(limb, -count) for limb in applied(f, g)], applied(u, q), applied(v, r)
    state = [f, g, u, v, q, r, *zeta]
    b.log("state", state)
    return state


def _unpacked(b: KernelBuilder, word: Value, count: int) -> tuple[Value, Value]:
    """The steps have moved the row down by `count` bits. What lies below an entry is signed, so each is rounded."""
    u_at, v_at = _U_AT - count, _V_AT - count
    u = b.shift(b.op("add", word, b.constant(1 << u_at - 1)), b.bits - v_at)
    v = b.op("add", word, b.constant(1 << v_at - 1))
    return b.op("sar", u, arg=b.bits - v_at + u_at), b.op("sar", v, arg=v_at)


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
