"""Products and squares of whole numbers, by each method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from curvesmith.arithmetic import orders, rows
from curvesmith.arithmetic.sums import Term, add_up, term, total
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.hints import Expr, Number, limbs_for
from curvesmith.machine.ir import Value

MULTIPLICATIONS = ("karatsuba", "operand-scanning", "operand-caching", "product-scanning")
SQUARINGS = ("karatsuba", "sliding-block-doubling", "product-scanning", "mul")
_ORDERS = tuple("".join(order) for order in permutations("LMH") if order.index("L") < order.index("H"))


def product(b: KernelBuilder, x: Number, y: Number, method: str, label: str, addend: Number | None = None) -> Number:
    """x*y + addend; a square if x is y. Karatsuba and operand caching need operands of one length."""
    value = x * y + (addend or 0)
    size = max(len(x) + len(y), limbs_for(*value.interval(), b.bits))
    extra = [term(addend)] if addend else []
    if method in KARATSUBAS and len(x) > 1:
        terms = KARATSUBAS[method](b, x, y, label).terms()
        b.begin(f"{label}.sum", f"{label}: combine Karatsuba's three products L, H and M")
        return b.show("p", add_up(b, terms + extra, size, label), value)
    if b.costs.fused_multiply_add:
        return b.show("p", orders.product(b, x, y, method, label, addend, size), value)
    if x is y and method == "sliding-block-doubling" and len(addend or ()) <= len(x) <= b.costs.square_tile:
        limbs, extra = b.square(x.limbs, addend.limbs if addend else (), label), []
    elif x is y and len(x) > 1 and method in SQUARINGS[1:3]:
        limbs = _square_by_columns(b, x.limbs, label) if method == "product-scanning" else _square(b, x.limbs, label)
    elif method == "product-scanning":
        limbs = rows.columns(b, x.limbs, y.limbs, range(len(x) + len(y)))
    elif method == "operand-caching":
        limbs = rows.cached(b, x.limbs, y.limbs, b.choose(f"{label} band", b.costs.bands))
    else:
        block, streamed = (y, x) if b.choose(f"{label} swap", (0, 1)) else (x, y)
        if len(block) <= 2 * b.costs.blocks[0] and b.choose(f"{label} fetch", (0, 1)):
            b.fetch(block.limbs)
        onto = addend.limbs if addend and len(addend) <= len(block) else []
        limbs = rows.by_blocks(b, block.limbs, streamed.limbs, b.choose(f"{label} block", b.costs.blocks), onto)
        extra = [] if onto else extra
    if extra:
        limbs = add_up(b, [term(b.show("p", limbs, x * y)), *extra], size, label)
    return b.show("p", b.pad(limbs, size), value)


@dataclass(frozen=True)
class Halves:
    """With x = x0 + x1*B and B = `half` limbs: x*y = low + B*(low + high + middle) + B^2*high, where `low` is the low
    half of x0*y0, `high` is x1*y1 plus the other half, and `middle` is (x0 - x1)*(y1 - y0)."""

    half: int
    low: Number
    high: Number
    middle: Term

    def terms(self) -> list[Term]:
        half = self.half
        parts = [term(self.low), term(self.low, half), term(self.high, half), term(self.high, 2 * half)]
        return [*parts, replace(self.middle, at=half)]


def halves(b: KernelBuilder, x: Number, y: Number, label: str) -> Halves:
    """One level of subtractive Karatsuba (Hutter and Schwabe 2015)."""
    half = (len(x) + 1) // 2
    parts: dict[str, Number] = {}

    def part(name: str, u: Number, v: Number, addend: Number | None = None) -> Number:
        return _part(b, u, u if x is y else v, f"{label}.{name}", addend)

    for step in b.choose(f"{label} steps", _ORDERS):
        if step == "L":
            b.begin(f"{label}.L", f"{label}.L: multiply the low halves (Karatsuba)")
            parts["L"] = part("L", x[:half], y[:half])
        elif step == "H":
            b.begin(f"{label}.H", f"{label}.H: multiply the high halves, and add the upper half of L")
            parts["H"] = part("H", x[half:], y[half:], parts["L"][half:])
        elif x is y:
            b.begin(f"{label}.M", f"{label}.M: square the absolute difference of the halves")
            difference, _ = _distance(b, x[:half], x[half:])
            middle = term(part("M", difference, difference), sign=-1)
        else:
            b.begin(f"{label}.M", f"{label}.M: multiply the absolute differences of the halves")
            sides = [(x[:half], x[half:]), (y[half:], y[:half])][:: b.choose(f"{label} sides", (1, -1))]
            (u, u_sign), (v, v_sign) = (_distance(b, *side) for side in sides)
            negative = b.op("xor", u_sign, v_sign)
            middle = _negated_if(b, part("M", u, v), negative)
    return Halves(half, parts["L"][:half], parts["H"], middle)


def halves_in_a_loop(b: KernelBuilder, x: Number, y: Number, label: str) -> Halves:
    """The same, with one copy of the code for the three products.

    The scratch array has four rows of two halves. Each pass multiplies the halves in one row, into the row before it.
    """
    half = (len(x) + 1) // 2
    row, t = 2 * half, b.scratch(8 * half + 1)
    b.begin(f"{label}.operands", f"{label}: store the low halves, the high halves and their absolute differences")
    signs = []
    for at, number in enumerate([x] if x is y else [x, y], 2):
        low, high = number[:half], number[half:]
        b.fetch(low.limbs[: b.choose(f"{label} fetch", (0, half))])
        differences, borrow = [], None
        for i, (u, v) in enumerate(zip(low.limbs, b.pad(high.limbs, half))):
            b.write(t, [u], at * half + i)
            b.write(t, [v], at * half + row + i)
            (limb,), borrow = b.chain_with_carry("sub", [u], [v], borrow)
            differences.append(limb)
        distance, sign = _magnitude(b, [*differences, b.save_carry("sub", borrow)], low - high)
        b.write(t, distance.limbs, at * half + 2 * row)
        signs.append(sign)
    if x is not y:
        b.write(t, [b.op("xor", b.op("xor", *signs), b.constant(-1))], 4 * row)

    def each_product(_: list[Value]) -> list[Value]:
        b.begin(f"{label}.P", f"{label}.P: each of Karatsuba's products L, H and M")
        u = b.number(b.read(t, half, row))
        b.write(t, _part(b, u, u if x is y else b.number(b.read(t, half, row + half)), f"{label}.P").limbs)
        b.advance(t, row)
        return []

    b.loop(3, [], each_product)
    b.advance(t, -3 * row)
    b.begin(f"{label}.H", f"{label}.H: add the upper half of L")
    most = ((1 << b.bits * half) - 1) ** 2
    low, high, size = (Number(b.read(t, row, i * row), b.bits, 0, most) for i in range(3))
    middle = term(size, sign=-1) if x is y else _negated_if(b, size, *b.read(t, 1, 4 * row))
    return Halves(half, low[:half], total(b, [term(high), term(low[half:])], "h", f"{label}.H"), middle)


KARATSUBAS = {"karatsuba": halves, "karatsuba-loop": halves_in_a_loop}


def _part(b: KernelBuilder, u: Number, v: Number, label: str, addend: Number | None = None) -> Number:
    """One of Karatsuba's three products."""
    leaf = "sliding-block-doubling" if u is v else "operand-scanning"
    methods = ("karatsuba", leaf) if len(u) >= b.costs.karatsuba_from else (leaf, "karatsuba")
    return product(b, u, v, b.choose(f"{label} method", methods) if len(u) >= 4 else leaf, label, addend)


def _negated_if(b: KernelBuilder, size: Number, negative: Value) -> Term:
    flipped = [b.defer("xor", limb, negative) for limb in size.limbs]
    return Term(flipped, _sign(b, negative) * size, fill=negative, carry=negative)


def _sign(b: KernelBuilder, mask: Value) -> Expr:
    return Number([mask], b.bits, -1, 0) * 2 + 1


def _distance(b: KernelBuilder, x: Number, y: Number) -> tuple[Number, Value]:
    """|x - y|, and a mask that is set if x < y."""
    size = max(len(x), len(y))
    return _magnitude(b, b.chain("sub", b.pad(x.limbs, size + 1), b.pad(y.limbs, size + 1)), x - y)


def _magnitude(b: KernelBuilder, signed: Sequence[Value], difference: Expr) -> tuple[Number, Value]:
    """As `_distance`, from the limbs of the difference, of which the last is that mask."""
    b.show("d", signed, difference)
    *limbs, mask = signed
    limbs = b.chain("sub", [b.defer("xor", limb, mask) for limb in limbs], [mask] * len(limbs))
    return b.show("d", limbs, _sign(b, mask) * difference, (0, (1 << b.bits * len(limbs)) - 1)), mask


def _square(b: KernelBuilder, a: Sequence[Value], label: str) -> list[Value]:
    """Sliding block doubling (Seo, Liu, Choi and Kim 2013): the cross products, an operand block at a time.

    Columns are doubled as soon as no later block reaches them.
    """
    size, width, digit = len(a), b.choose(f"{label} block", b.costs.square_blocks), b.costs.digit_limbs
    cross = [b.zero] * (2 * size)
    if b.costs.out_of_order and width >= size:  # the longest row first, since it adds to nothing
        for i, x in enumerate(a[:-1]):
            cross[2 * i + 1 : i + size + 1] = rows.row(b, cross[2 * i + 1 : i + size], a[i + 1 :], x, b.zero)
        return b.double_and_add_squares(cross, a, [], True, label)[0]
    out: list[Value] = []
    state: list[Value] = []
    for start in range(0, size, width):
        stop = min(size, start + width)
        z: list[Value] = []
        for j in range(start + digit, size, digit):
            ys = a[j : j + digit]
            done = slice(start + j, start + j + len(ys))
            limbs = rows.tile(b, z, a[start : min(j, stop)], ys, cross[done])
            cross[done], z = limbs[: len(ys)], limbs[len(ys) :]
        cross[start + size : start + size + len(z)] = z
        block, state = b.double_and_add_squares(cross[2 * start : 2 * stop], a[start:stop], state, stop == size, label)
        out += block
    return out


def _square_by_columns(b: KernelBuilder, a: Sequence[Value], label: str) -> list[Value]:
    digit = b.costs.digit_limbs
    cross = rows.columns(b, a, a, range(1, 2 * len(a) - 1), lambda i, j: i // digit < j // digit)
    pairs = [
        b.number(a[i : i + digit]) * b.number(a[i + digit :]) * (1 << b.bits * (2 * i + digit - 1))
        for i in range(0, len(a) - digit, digit)
    ]
    b.show("cross", cross, sum(pairs, Expr()))
    b.begin(f"{label}.doubling", "Double the cross products and add the squares")
    return b.double_and_add_squares([b.zero, *cross, b.zero], a, [], True, label)[0]
