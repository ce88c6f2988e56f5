"""Schoolbook products: by rows (operand scanning) and by columns (product scanning, operand caching)."""

from collections.abc import Callable, Sequence

from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.ir import Value


def row(b: KernelBuilder, z: Sequence[Value], a: Sequence[Value], y: Value, x: Value, zeros: int = 0) -> list[Value]:
    """z + a*y + x in len(a) + 1 limbs, of which the lowest `zeros` are known to be zero."""
    size, before = len(a) + 1, len(b.ops)
    if y.const in (0, 1):
        out = b.chain("add", b.pad(z, size), b.pad(a if y.const else [], size))
        out = b.chain("add", out, b.pad([x], size))
    else:
        out = b.row(z, a, y, x)
    idle = len(b.ops) == before  # then the limbs may not have been loaded yet, so no hint can name them
    if zeros or (not idle and (not b.exact_rows or y.const == 1)):
        b.show("t", out, b.number(a) * b.number([y]) + b.number(z) + b.number([x]), zeros=zeros)
    return out


def tile(
    b: KernelBuilder, z: Sequence[Value], a: Sequence[Value], ys: Sequence[Value], xs: Sequence[Value]
) -> list[Value]:
    """z + a*ys + xs in len(a) + len(ys) limbs, for as many xs as ys. The target adds several rows at once if it can."""
    if len(ys) > 1 and not any(y.const in (0, 1) for y in ys):
        return b.show("t", b.tile(z, a, ys, xs), b.number(a) * b.number(ys) + b.number(z) + b.number(xs)).limbs
    done = []
    for y, x in zip(ys, xs):
        low, *z = row(b, z, a, y, x)
        done.append(low)
    return [*done, *z]


def by_blocks(
    b: KernelBuilder,
    a: Sequence[Value],
    ys: Sequence[Value],
    width: int,
    onto: Sequence[Value] = (),
    beside: Sequence[Value] = (),
) -> list[Value]:
    """a*ys + onto + beside. An operand block of `width` limbs of a stays in registers while ys passes by.

    The addends cost next to nothing; `onto` is no longer than a, and `beside` no longer than ys.
    """
    out: list[Value] = []
    height = b.costs.row_height
    for start in range(0, len(a), width):
        block, z = a[start : start + width], list(onto[start : start + width])
        done: list[Value] = []
        # A constant whose limbs repeat after a run of zeros brings the same rows round again. They are computed once:
        # it is shorter, and the prover keeps only one fact for a limb that two copies share.
        known: dict[tuple[Value, ...], list[Value]] = {}
        b.start_block(block)
        for at in range(0, len(ys), height):
            y, x = ys[at : at + height], b.pad(beside, len(ys))[at : min(at + height, len(ys))]
            key = (*y, *x, *b.pad(z, len(block)))
            if any(limb.const is None for limb in y) or key not in known:
                known[key] = tile(b, z, block, y, x)
            done, z = done + known[key][: len(y)], known[key][len(y) :]
        done += b.pad(z, len(block))
        out, beside = out + done[: len(block)], done[len(block) :]
    return [*out, *beside]


def columns(
    b: KernelBuilder,
    x: Sequence[Value],
    y: Sequence[Value],
    span: range,
    wanted: Callable[[int, int], bool] = lambda i, j: True,
    addends: dict[int, Value] | None = None,
) -> list[Value]:
    """Columns `span` of the sum of the wanted x[i]*y[j] and the addends. The direction alternates, to reuse limbs."""
    out: list[Value] = []
    carries: list[Value] = []
    for k in span:
        pairs = [(x[i], y[k - i]) for i in range(len(x)) if 0 <= k - i < len(y) and wanted(i, k - i)]
        extra = [addends[k]] if addends and k in addends else []
        limb, carries = b.column(carries, pairs[:: 1 if k % 2 else -1], extra, span.stop - k)
        out.append(limb)
    return out


def cached(b: KernelBuilder, x: Sequence[Value], y: Sequence[Value], width: int) -> list[Value]:
    """Operand caching (Hutter and Wenger 2011): L-shaped bands of `width` limbs, from the rhombus's corner outward.

    Each band is scanned by columns, and uses each limb that it loads for up to `width` products.
    """
    size = len(x)
    partial: dict[int, Value] = {}
    for start in reversed(range(0, size, width)):
        b.begin("band", f"Operand caching: the band of products that starts at limb {start}")
        span = range(start, 2 * size - start)

        def in_band(i: int, j: int, start: int = start) -> bool:
            return start <= min(i, size - 1 - j) < start + width

        limbs = columns(b, x, y, span, in_band, partial)
        b.show("band", limbs, b.number(x[start:]) * b.number(y[: size - start]))
        partial = dict(zip(span, limbs))
    return list(partial.values())
