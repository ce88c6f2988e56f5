"""A Weierstrass, Edwards or Jacobi quartic group, as the templates and the protocols see it."""

from curvesmith.curve import tables
from curvesmith.curve.coordinates import candidates
from curvesmith.curve.joint import JointForm
from curvesmith.curve.law import Law
from curvesmith.curve.plan import Planner, fastest
from curvesmith.curve.routines import Routines
from curvesmith.formula.fields import Fields
from curvesmith.formula.formula import Formula
from curvesmith.maths.group import CurveGroup, Point
from curvesmith.maths.primes import split_twos
from curvesmith.maths.split import Split
from curvesmith.source.builder import BundleBuilder

_MEETS_IDENTITY = {"sign": "EdDSA", "verify": "EdDSA", "encode": "EdDSA", "group": "--ops group"}  # on Edwards curves
_OUTPUTS = {"y_squared": 1, "x_squared": 2}  # how many field elements each formula of decompression gives


class Group(Routines):
    """The routines of templates/curve/ for one group.

    They work in place on a P_point. That is either AFFINE, when only its x and y have meaning, or WORKING, when it is
    in the coordinate system of the running sum. A table point is in the `addend` or the `fixed` system.
    """

    def __init__(self, builder: BundleBuilder, fields: Fields, emitted: set[str], maths: CurveGroup) -> None:
        super().__init__(builder, fields, emitted)
        options = builder.options
        self.maths, self.curve = maths, maths.curve
        users = (user for op, user in _MEETS_IDENTITY.items() if op in options.ops and self.curve.model == "edwards")
        systems = candidates(maths, options.coords, next(users, ""))
        planners = [Planner(builder, Law(fields, maths, each)) for each in systems]
        self.plan = fastest(planners)
        self.law, self.coordinates = self.plan.law, self.plan.coordinates
        self.scalar_limbs, self.scalar_bytes = self.limbs_for(maths.order.bit_length()), maths.scalar_bytes
        self.point_bytes = self.law.size(self.coordinates.working)
        self.cofactor_odd, self.cofactor_twos = split_twos(maths.cofactor)
        self._declared = False
        self._tables: set[str] = set()

    def formula(self, operation: str) -> Formula:
        """A formula for decompressing a point.

        On a Weierstrass curve, y_squared(r, x) sets r = y². On an Edwards curve, x_squared(u, v, y) sets u/v = x².
        """
        return self.fields.formulas.best(self.curve.model, operation, ["element"], ["element"] * _OUTPUTS[operation])

    def need(self, name: str, variant: str | int = "") -> str:
        """Where the curve makes a routine's extra check needless, it gives the simpler routine."""
        if name == "private_load" and self.curve.signature != "sm2":
            name = "scalar_load"
        elif name == "key_load" and self.curve.cofactor == 1:
            name = "point_load"
        return super().need(name, variant)

    def finish(self) -> None:
        """Refuse a method that cannot work on this curve, even if --ops left out everything that would use it."""
        _ = self.plan.method, self.plan.double_mul

    def record_strategy(self, option: str, choice: str) -> str:
        """Record what was chosen for an option. Returns no text, for a template to print."""
        is_full = option == "double-mul" and self.builder.options.double_mul == "full"  # which is a form of wnaf
        self.builder.strategies.setdefault(option, "full" if is_full else choice)
        return ""

    @property
    def order_bits(self) -> int:
        """The length of n."""
        return self.curve.order.bit_length()

    def scalar(self, target: str, value: int) -> str:
        """A C statement that sets a scalar to a constant."""
        return self.number(target, value, self.scalar_limbs)

    def double(self, r: str) -> str:
        """C that doubles the point at r."""
        return f"{self.use(self.law.double())}({r});{self._division(r)}"

    def add(self, r: str, q: str, system: str) -> str:
        """C that adds the table point at q to the point at r, by the addition law alone, exceptions included."""
        return f"{self.use(self.law.add(system))}({r}, {q});{self._division(r)}"

    def lift(self, r: str) -> str:
        """C that takes the point at r from AFFINE to WORKING."""
        return f"{self.use(self.law.lift())}({r});"

    def start(self, system: str) -> str:
        """The symbol of a function (r, q) that sets r to the table point q."""
        if system in ("affine", self.coordinates.working):
            return self.need("start_at", system)
        return self.use(self.law.convert(system, self.coordinates.working))

    def to_addend(self) -> str:
        """The symbol of a function (q, r) that sets the table point q to r. A Jacobian r must have z = 1."""
        if self.coordinates.addend in ("affine", self.coordinates.working):
            return self.need("to_addend")
        return self.use(self.law.convert(self.coordinates.working, self.coordinates.addend))

    def odd_multiples(self, count: int, public: bool = False) -> str:
        """The symbol of a function (table, r) that stores so many odd multiples of r, and destroys r."""
        if count == 1:
            return self.to_addend()
        vartime = public and self.coordinates.chord and self.law.double().on_public_points.vartime
        return self.need("odd_multiples_vartime" if vartime else "odd_multiples", count)

    def endomorphism(self, name: str) -> str:
        """The symbol of a function (r) that applies phi or psi."""
        return self.plan.glv.endomorphism(name)

    def splitter(self, name: str, split: Split) -> str:
        """The symbol of a function (u, k) that splits a scalar. `name` is also that of its table of constants.

        The verifier reads the table's shape from two macros.
        """
        symbol, table = f"{self.prefix}_{name}", self.builder.kernels.table(name, self.limbs_for(split.entry_bits))
        if not table.entries:
            table.entries += split.entries()
            shape = {"COLUMNS": split.columns, "WORDS": split.words}
            self.declare("".join(f"#define {symbol.upper()}_{key} {value}\n" for key, value in shape.items()))
            self._emit("glv/split", "_curve.c", symbol=symbol, split=split, table=name)
        return symbol

    def comb_table(self) -> str:
        """The symbol of a function (q, block, index) that picks an entry of the comb in constant time."""
        comb = self.plan.comb
        assert comb is not None
        shape = {"TEETH": comb.teeth, "BLOCKS": comb.blocks, "SPACING": comb.spacing}
        macros = (f"#define {self.prefix.upper()}_COMB_{name} {value}\n" for name, value in shape.items())
        self.declare("".join(macros))
        self._store("comb", tables.comb_points(self.maths, comb))
        return self.kernel("pick", comb.entries, table="comb")

    def odd_table(self, count: int) -> str:
        """The symbol of a function (q, index) that fetches one of the first `count` odd multiples of G.

        For scalars of half the size, as many of 2^half_bits G follow them.
        """
        if "odd" not in self._tables:
            bases: list[Point] = [self.maths.generator]
            if self.plan.stored_bases == 2:
                self.declare(f"#define {self.prefix.upper()}_ODD_SHIFT {self.plan.half_bits}\n")
                bases.append(self.maths.mul(1 << self.plan.half_bits, self.maths.generator))
            self._store("odd", [point for base in bases for point in tables.odd_multiples(self.maths, base, count)])
        return self.kernel("get", table="odd")

    def generator_table(self) -> str:
        """The symbol of a function (r, 0) that sets r to the AFFINE generator."""
        table = self.builder.kernels.table("generator", self.law.limbs("affine"))
        if not table.entries:
            table.add(tables.stored(self.law, self.maths.generator, "affine"))
        return self.kernel("get", table="generator")

    def joint_table(self, form: JointForm) -> str:
        """The symbol of a function (step, index) that fetches an entry of JointForm.steps as limbs."""
        table = self.builder.kernels.table("joint", self.limbs_for(24))
        for step in form.steps():
            table.add(step)
        return self.kernel("get", table="joint")

    def _store(self, name: str, points: list[Point]) -> None:
        fixed = self.coordinates.fixed
        if not self._tables:
            self.declare(f"typedef {self.type(fixed)} {self.prefix}_table_point;\n")
        self._tables.add(name)
        table = self.builder.kernels.table(name, self.law.limbs(fixed))
        for point in points:
            table.add(tables.stored(self.law, point, fixed))

    def _division(self, r: str) -> str:
        return f" {self.use(self.law.divide())}({r});" if self.coordinates.divides else ""

    def _values(self) -> dict[str, object]:
        if not self._declared:
            self._declared = True
            self.record_strategy("coords", self.coordinates.name)
            self.declare(self.builder.render("curve/point_type.h.j2", c=self))
        names = {"law": self.law, "plan": self.plan, "coords": self.coordinates, "curve": self.curve}
        return {**super()._values(), **names, "N": self.scalar_limbs}
