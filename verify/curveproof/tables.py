"""Checks that the points stored in a bundle are the multiples of the generator that its C takes them for, and
that the constants which split a scalar do so for every scalar."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from curveproof.c.reader import read, spell
from curveproof.errors import Refusal
from curveproof.model.automorphism import automorphism_of
from curveproof.model.field import Element, Field
from curveproof.model.group import Group, Point
from curveproof.prove.kernels import KernelProofs, kernel_file
from curveproof.split import Meaning, Split, plain_halves, sign_aligned, signed_halves
from curvespec.bundle import Bundle
from curvespec.kernels import KernelId
from curvespec.systems import SYSTEMS

POINT_TABLES = ("generator", "odd", "comb")
SPLIT_TABLES = ("split", "halves")  # for constant time, and for variable time
_MOST_TERMS = 4096  # far above any order's bits; keeps a false claim from costing time

# The members of each kind of table point, from the affine x and y and the Edwards coefficient d.
# They are in the order of the struct, which the reader of C also checks.
_FORMS: dict[str, Callable[[Element, Element, Element], tuple[Element, ...]]] = {
    "affine": lambda x, y, d: (x, y),
    "inverted": lambda x, y, d: (y, x, x * y),
    "niels": lambda x, y, d: (y + x, y - x, 2 * d * x * y),
    "halfniels": lambda x, y, d: ((y + x) / 2, (y - x) / 2, d * x * y),
    "affinet": lambda x, y, d: (x, y, d * x * y),
}


def check_tables(bundle: Bundle, tables: Mapping[str, Sequence[int]]) -> None:
    """Recompute the tables `generator`, `odd` and `comb` with the reference model. Raises Refusal."""
    names = [name for name in POINT_TABLES if name in tables]
    if not names:
        return
    spec = bundle.spec
    if spec.curve is None:
        raise Refusal(f"the table {names[0]} holds points, and the spec has no curve")
    group = Group.of(Field(spec.prime, spec.extension), spec.curve.edwards or spec.curve)
    for name in names:
        entries = tables[name]
        if name == "comb":
            points = _comb(bundle, group, len(entries))
        else:
            points = _odd(bundle, group, len(entries)) if name == "odd" else [group.generator]
        if len(points) != len(entries):
            raise Refusal(f"the table {name} has {len(entries)} entries, not {len(points)}", file=kernel_file(bundle))
        form = _form(bundle, name)
        for index, (entry, point) in enumerate(zip(entries, points)):
            if point is None or not _holds(bundle, entry, _members(group, form, point)):
                cause = f"entry {index} of the table {name} is not the right multiple of the generator"
                raise Refusal(cause, file=kernel_file(bundle))


def check_readers(bundle: Bundle, kernels: KernelProofs) -> None:
    """An entry must be just as long as its point, and a comb must be scanned a block at a time. Raises Refusal."""
    prefix, degree = bundle.prefix, 2 if bundle.spec.extension else 1
    for name in filter(kernels.tables.__contains__, POINT_TABLES):
        members = len(SYSTEMS["edwards"][_form(bundle, name)].coordinates)
        if kernels.table_limbs[name] != members * degree * bundle.fields["fe"].limbs:
            raise Refusal(f"an entry of the table {name} is not the size of its point", file=kernel_file(bundle))
    scans = {
        symbol for symbol in kernels.contracts if (k := KernelId.of_symbol(symbol, prefix)) and k.operation == "pick"
    }
    if "comb" in kernels.tables:
        scans.discard(f"{prefix}_pick_comb_{1 << _number(bundle, 'COMB_TEETH') - 1}")
    if scans:
        raise Refusal("only one block of the comb may be scanned", file=kernel_file(bundle), function=min(scans))
    macros = read(bundle).headers.macros
    shapes = {"comb": "COMB_TEETH", "odd": "ODD_SHIFT", "split": "SPLIT_WORDS", "halves": "HALVES_WORDS"}
    for name, macro in shapes.items():
        if f"{prefix.upper()}_{macro}" in macros and name not in kernels.tables:
            raise Refusal(f"the headers describe a table {name}, and there is none", file=kernel_file(bundle))


def check_split(bundle: Bundle, kernels: KernelProofs) -> None:
    """Prove that each table that splits a scalar gives parts that stand for it and fit. Raises Refusal."""
    for name in filter(kernels.tables.__contains__, SPLIT_TABLES):
        split_of(bundle, kernels, name)


def split_of(bundle: Bundle, kernels: KernelProofs, name: str) -> Split:
    """What one of SPLIT_TABLES holds. Raises Refusal unless it has no flaw."""
    bits, entries = bundle.limb_bits, kernels.tables.get(name, ())
    meaning_for = _meaning(bundle, name)
    columns, words = (_number(bundle, f"{name.upper()}_{each}") for each in ("COLUMNS", "WORDS"))
    flaw: str | None = "its size is not the one that the internal header gives"
    if len(entries) == 2 * len(meaning_for(columns).weights):
        split = Split.from_entries(entries, meaning_for(columns), columns, -(-columns // bits) * bits, words)
        if split.entry_words * split.word == kernels.table_limbs[name] * bits and not (flaw := split.flaw()):
            return split
    raise Refusal(f"the table {name} is wrong: {flaw}", file=kernel_file(bundle))


def _meaning(bundle: Bundle, name: str) -> Callable[[int], Meaning]:
    """Of a table's parts, given their columns."""
    curve, automorphism = bundle.spec.curve, automorphism_of(bundle.spec)
    if curve and automorphism:
        plain = plain_halves(curve.order, automorphism.eigenvalue)
        return partial(signed_halves, curve.order, automorphism.eigenvalue) if name == "split" else lambda _: plain
    if curve and curve.endomorphisms and name == "split":
        return partial(sign_aligned, curve.order, [each.eigenvalue for each in curve.endomorphisms])
    raise Refusal(f"the table {name} is for endomorphisms, and the spec has none", file=kernel_file(bundle))


def comb_shape(bundle: Bundle) -> tuple[int, int, int, str]:
    """The teeth, blocks and spacing that the table `comb` is checked against, and its points' coordinate system."""
    teeth, blocks, spacing = (_number(bundle, f"COMB_{name}") for name in ("TEETH", "BLOCKS", "SPACING"))
    return teeth, blocks, spacing, _form(bundle, "comb")


def odd_shape(bundle: Bundle) -> tuple[int | None, str]:
    """The shift that the table `odd` is checked against, if there is one, and its points' coordinate system."""
    has_shift = f"{bundle.prefix.upper()}_ODD_SHIFT" in read(bundle).headers.macros
    return _number(bundle, "ODD_SHIFT") if has_shift else None, _form(bundle, "odd")


def _odd(bundle: Bundle, group: Group, entries: int) -> list[Point]:
    """G, 3G, 5G and so on. Where the header gives a shift s, the second half does the same for 2^s G."""
    bases: list[Point] = [group.generator]
    if shift := odd_shape(bundle)[0]:
        bases.append(group.mul(1 << shift, group.generator))
    points: list[Point] = []
    for point in bases:
        step = group.add(point, point)
        for _ in range(entries // len(bases)):
            points.append(point)
            point = group.add(point, step)
    return points


def _comb(bundle: Bundle, group: Group, entries: int) -> list[Point]:
    """Entry u of block b is the sum over the teeth t of ±2^((b * teeth + t) * spacing) G, with + for the top tooth and
    wherever bit t of u is set."""
    teeth, blocks, spacing, _ = comb_shape(bundle)
    if blocks << teeth - 1 != entries or not group.order.bit_length() <= teeth * blocks * spacing <= _MOST_TERMS:
        cause = f"a comb of {blocks} blocks of {teeth} teeth, {spacing} apart, does not fit the table and the order"
        raise Refusal(cause, file=f"{bundle.prefix}_internal.h")
    powers: list[Point] = [group.generator]
    while len(powers) < teeth * blocks:
        powers.append(group.mul(1 << spacing, powers[-1]))
    points: list[Point] = []
    for first in range(0, teeth * blocks, teeth):
        *lower, total = powers[first : first + teeth]
        for power in lower:
            total = group.add(total, group.neg(power))
        block = [total]
        for power in lower:
            turn = group.add(power, power)  # from -power to +power
            block += [group.add(point, turn) for point in block]
        points += block
    return points


def _members(group: Group, form: str, point: Point) -> tuple[Element, ...]:
    assert point is not None
    return _FORMS[form](group.field(point[0]), group.field(point[1]), group.field(group.curve.d))


def _holds(bundle: Bundle, entry: int, members: tuple[Element, ...]) -> bool:
    """Whether the entry is these elements, each in the field's representation and below its bound."""
    field = bundle.fields["fe"]
    for member in members:
        for coefficient in (member.c0, member.c1) if bundle.spec.extension else (member.c0,):
            entry, stored = divmod(entry, 1 << field.limbs * bundle.limb_bits)
            if stored >= field.bound or (stored - coefficient * field.radix) % field.modulus:
                return False
    return entry == 0


def _form(bundle: Bundle, table: str) -> str:
    """The coordinate system of a table's points."""
    if table == "generator":
        return "affine"
    prefix, headers = bundle.prefix, read(bundle).headers
    declared = headers.types.get(f"{prefix}_table_point")
    for form in _FORMS:
        if declared and spell(declared) == f"typedef {prefix}_{form} {prefix}_table_point":
            return form
    raise headers.refusal(f"the tables need {prefix}_table_point to be one of {', '.join(_FORMS)}", declared)


def _number(bundle: Bundle, name: str) -> int:
    """The value that the compiler gives one of the headers' macros."""
    macro, headers = f"{bundle.prefix.upper()}_{name}", read(bundle).headers
    value = headers.number(macro)
    if value is None or not 0 < value < 1000:
        raise headers.refusal(f"the tables need {macro} to be one number, from 1 to 999", None)
    return value
