"""The order of a multiplication's limb products, for drawing."""

from curvesmith.kernels.compiler import write
from curvesmith.kernels.library import Library
from curvesmith.machine.choices import Choices
from curvesmith.options import Options
from curvespec.kernels import KernelId


def limb_products(options: Options, prime: int) -> list[tuple[int, int, int]]:
    """(i, j, block) for each a[i]*b[j] in turn; i and j are -1 for a product of differences. Empty for a loop."""
    library = Library(options)
    library.field("fe", prime)
    variant = library.compiler.cheapest(KernelId("mul", field="fe"))
    stored = library.compiler.stored(variant)
    builder = write(library.backend, variant, Choices(stored.answers if stored else None))
    places = {
        limb: (op.arg.pointer.name, i) for op in builder.ops if op.name == "bind" for i, limb in enumerate(op.dst)
    }
    if any(op.name == "loop" for op in builder.ops):
        return []
    result = []
    for x, y, block in builder.products:
        if x.const is None and y.const is None:
            indices = dict(places[limb] for limb in (x, y) if limb in places)
            result.append((indices.get("a", -1), indices.get("b", -1), block))
    return result
