"""The group law: the formulas with which one curve, in one coordinate system, doubles, adds and converts."""

from functools import cached_property

from curvesmith.curve.coordinates import Coordinates
from curvesmith.formula.fields import Fields
from curvesmith.formula.formula import Formula
from curvesmith.maths.group import CurveGroup

# The members that change sign with the point, in the systems where those are not the same as in affine coordinates.
_NEGATION = {
    "halfniels": ("td",),
    "cached": ("t2d",),
    "affinet": ("x", "td"),
    "extendedt": ("x", "td"),
    "extensible": ("x", "ta"),
}


class Law:
    """Looks formulas up, and emits none.

    A docstring starts with the formula's C parameters. Most work in place on a P_point r, which comes first.
    """

    def __init__(self, fields: Fields, group: CurveGroup, coordinates: Coordinates) -> None:
        self.formulas, self.field = fields.formulas, fields.base
        self.group, self.coordinates, self.model = group, coordinates, group.curve.model
        working = coordinates.working
        self._xyz = "projective" if working == "extensible" else working  # the system of a P_point's x, y and z alone
        self._operand = "affine" if coordinates.divides else working

    def members(self, system: str) -> tuple[str, ...]:
        """The coordinates of a system, in the order of its struct."""
        return tuple(self.formulas.coordinates(system))

    def size(self, system: str) -> int:
        """The bytes of a point."""
        return len(self.members(system)) * self.field.size

    def limbs(self, system: str) -> int:
        """The limbs of a point."""
        return len(self.members(system)) * self.field.limbs

    def negated(self, system: str) -> tuple[str, ...]:
        """The members that change sign with the point. Members `sum` and `diff` also change places."""
        return _NEGATION.get(system, ("y",) if self.model == "weierstrass" else ("x",))

    def lift(self) -> Formula:
        """(r): from affine to working coordinates."""
        return self._find("convert", ["affine"], [self.coordinates.working])

    def normalize(self) -> Formula:
        """(r): from working to affine coordinates."""
        return self._find("convert", [self._xyz], ["affine"], within=self.coordinates.working)

    def divide(self) -> Formula:
        """(r): divides by z, as affine coordinates do after each operation."""
        return self.formulas.named(self.model, "unit-z", in_place=True)

    def double(self) -> Formula:
        """(r): r = 2r."""
        source = "affine" if self.coordinates.divides else self._xyz
        return self._find("double", [source], [self.coordinates.working])

    def double_affine(self) -> Formula:
        """(r): r = 2r, for an affine r. Jacobian coordinates only."""
        return self._find("double", ["affine"], ["jacobian"])

    def triple(self) -> Formula:
        """(r): r = 3r, for an affine r. Jacobian coordinates only."""
        return self._find("triple", ["affine"], ["jacobian"])

    def add(self, system: str) -> Formula:
        """(r, q): r = r + q, for a table point q."""
        return self._find("add", [self._operand, system], [self.coordinates.working])

    def double_add(self) -> Formula:
        """(r, q): r = 2r + q, for an affine q. Jacobian coordinates only."""
        return self._find("double_add", ["jacobian", "affine"], ["jacobian"])

    def convert(self, source: str, target: str) -> Formula:
        """(r, p): between the working system and that of a table."""
        return self.formulas.best(self.model, "convert", [source], [target])

    def on_curve(self) -> Formula:
        """(e, p): e is zero exactly when the affine p is on the curve."""
        return self.formulas.best(self.model, "on_curve", ["affine"], ["element"])

    def compare_x(self) -> Formula:
        """(e, p, x): e is zero exactly when p has this affine x."""
        return self.formulas.best(self.model, "compare_x", [self.coordinates.working, "element"], ["element"])

    def coz(self, name: str) -> Formula:
        """A co-Z formula by name, on the entries of a table that is to become affine."""
        return self.formulas.named(self.model, name, in_place=True, within="affine")

    def coz_step(self, operation: str) -> Formula:
        """(p, q): half a step of the co-Z ladder, "add_sub" or "add_update"."""
        return self._find(operation, ["coz", "coz"], ["coz", "coz"])

    def coz_recover(self) -> Formula:
        """(r, p, q, d): r = q in Jacobian coordinates, given that its co-Z partner p is the affine d."""
        a_is_zero = self.group.field(self.group.curve.a) == 0
        return self.formulas.named(self.model, "recover-by-x" if a_is_zero else "recover-by-equation")

    @cached_property
    def double_cycles(self) -> int:
        """The cost of a doubling."""
        return self.double().cycles + self._division_cycles

    def add_cycles(self, system: str) -> int:
        """The cost of adding a table point."""
        return self.add(system).cycles + self._division_cycles

    @cached_property
    def fusing_gain(self) -> int:
        """The cycles that one 2r + q saves over a doubling and an addition; 0 if none."""
        if not self.coordinates.chord:
            return 0
        return max(0, self.double_cycles + self.add_cycles("affine") - self.double_add().cycles)

    @property
    def _division_cycles(self) -> int:
        return self.divide().cycles if self.coordinates.divides else 0

    def _find(self, operation: str, inputs: list[str], outputs: list[str], within: str = "") -> Formula:
        return self.formulas.best(self.model, operation, inputs, outputs, in_place=True, within=within)
