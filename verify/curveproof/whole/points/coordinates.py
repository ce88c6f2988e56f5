"""The coordinates of points, as elements. The coordinate systems are the ones that the formulas were proved in.

    ("coordinate", f, P, s, t)   the function f of the affine point P, or of -P if the bit s is set
    ("unit", t)                  the z that has the tag t. That of the tag 0 is 1

s and t are Forms, so a choice between two coordinates is one more coordinate. Where a system gives only the product
ta*tb, the tag tells which factors are meant. An atom is made only for a point that has that coordinate.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from curveproof.formula.law import equation_of
from curveproof.model.expression import evaluate
from curveproof.whole.failures import Unproved
from curveproof.whole.fields.elements import Atom, FieldValues, Product
from curveproof.whole.fields.quadratic import QuadraticValues, coordinate_values
from curveproof.whole.language.run import Run
from curveproof.whole.numbers.cases import CaseEnds
from curveproof.whole.numbers.forms import Bit, Form
from curveproof.whole.points.group import G, Group, Point
from curvespec.systems import COEFFICIENTS, SYSTEMS

Elements = Mapping[str, Product]  # by the coordinate's name
_NONE = Form(0)
# The functions that change sign with the point. Of the others, only the sums change: they become differences.
_ODD = {"weierstrass": ("y",), "": ("x", "1/x", "x*y", "d*x*y", "2*d*x*y", "ta")}
_SUMS, _DIFFERENCES = ("y+x", "y/2+x/2"), ("y-x", "y/2-x/2")
_FUNCTIONS = (*_ODD[""], "y", "1/y", *_SUMS, *_DIFFERENCES)


class _Member(NamedTuple):
    """The coordinate `name` is factor * function * z^power."""

    name: str
    function: str
    power: int
    factor: int = 1
    sign: int = 0


@cache
def _members(model: str, system: str) -> list[_Member]:
    found = []
    for key, text in SYSTEMS[model][system].meaning.items():
        match = re.fullmatch(r"\(?(.*?)\)?(?:\*?(z)(?:\^(\d))?)?", re.sub(r"^z/(\w)$", r"1/\1*z", text))
        assert match
        function, power = match[1], int(match[3] or bool(match[2]))
        if (key, text) == ("ta*tb", "x*y*z"):
            found += [_Member("ta", "ta", 1), _Member("tb", "tb", 0)]
        elif function in ("", "2") and power == 1:
            found.append(_Member(key, "", 1, int(function or 1)))
        elif function in _FUNCTIONS:
            found.append(_Member(key, function.replace("-", "+"), power, sign=int(function in _DIFFERENCES)))
        else:
            raise Unproved(f"the prover does not know {system} coordinates")
    return found


class Coordinates:
    def __init__(self, run: Run) -> None:
        self.case, self.group, self.values = run.case, run.theory(Group), run.theory(FieldValues)
        self.field, self.curve = coordinate_values(run), self.group.curve
        self._odd = _ODD.get(self.curve.model, _ODD[""])
        self._tags = count(1)
        self._affine: list[tuple[Point, Elements]] = []  # the points whose x and y have been asked for or given
        self._agreeing: dict[tuple[Point, Point], set[tuple[str, int]]] = {}
        self.values.choosers.append(self._chosen)
        self.values.zero_rules.append(self._is_zero)

    def value(self, text: str, **names: Product) -> Product:
        """A polynomial in these names and the curve's coefficients."""
        names |= {name: self.field.constant(getattr(self.curve, name)) for name in COEFFICIENTS if name in text}
        return evaluate(text, names, self.field.constant)

    def off_curve(self, x: Product, y: Product) -> Product:
        """It is 0 exactly when (x, y) is on the curve."""
        return self.value(equation_of(self.curve), x=x, y=y)

    # From points to elements.

    def new_z(self) -> Product:
        return self.values.atom("unit", Form(next(self._tags)))

    def of(self, point: Point, system: str, z: Product) -> Elements:
        """The caller has shown that the system holds this point."""
        values, found, is_one = self.values, {}, z == self.values.one
        tag = Form(next(self._tags)) if system == "extensible" else _NONE
        for name, function, power, factor, sign in _members(self.curve.model, system):
            if function:
                parts = Point() if function == "tb" else point, Form(sign), tag if function[0] == "t" else _NONE
                atom = values.atom("coordinate", function, *parts)
                found[name] = atom if is_one else atom * z**power
            else:
                found[name] = (values.atom("unit", _NONE) if is_one else z) * factor
        return found

    def affine(self, point: Point) -> tuple[Product, Product]:
        """x and y, spelled alike for points that are known to be the same."""
        for earlier, pair in self._affine:
            for sign in (1, -1):
                if self.group.same(point, earlier * sign):
                    x, y = (pair[name] * (sign if name in self._odd else 1) for name in "xy")
                    return x, y
        self._affine.append((point, pair := self.of(point, "affine", self.values.one)))
        return pair["x"], pair["y"]

    # From elements to points.

    def point_at(self, x: Product, y: Product) -> Point:
        """The caller has shown that (x, y) is on the curve."""
        if point := self._known_at(x, y):
            return point
        group, pair = self.group, {"x": x, "y": y}
        point = group.new_base(group.order * group.cofactor, False if self.curve.model == "weierstrass" else None)
        self._affine.append((point, pair))

        def link() -> None:
            if self.case.decide(self.values.is_zero(pair[self._odd[0]])) != group.is_identity(point * 2):
                raise CaseEnds

        group.before_split[min(point.terms)] = link
        return point

    def _known_at(self, x: Product, y: Product) -> Point | None:
        known = [(G, dict(zip("xy", map(self.field.constant, self.curve.generator)))), *self._affine]
        if self.curve.model != "weierstrass":
            known.append((Point(), {"x": self.values.zero, "y": self.values.one}))
        for point, pair in known:
            for sign in (1, -1):
                wanted = (pair[name] * (sign if name in self._odd else 1) for name in "xy")
                if all(map(self.values.are_equal, (x, y), wanted)):
                    return point * sign
        return None

    def plain(self, element: Product) -> Product:
        """The same value, with each tag as it is now known, and without the z that is 1."""
        for atom, power in element.powers:
            if _is_z(atom) and ((tag := self.case.now(atom[1])) is not atom[1] or tag == _NONE):
                element *= self.values.atom(*atom) ** -power
                element *= self.values.atom("unit", tag) ** (0 if tag == _NONE else power)
        return element

    def point_in(self, elements: Elements, system: str, z: Product | None = None) -> tuple[Point, Product] | None:
        """The point that is known to have these coordinates, and its z. `z` is for a system that stores none."""
        members, one = _members(self.curve.model, system), self.values.one
        split = {name: self.plain(each).split("coordinate") for name, each in elements.items()}
        if stored := next((each for each in members if not each.function), None):
            z = self.plain(elements[stored.name]) * pow(stored.factor, -1, self.values.prime)
        elif SYSTEMS[self.curve.model][system].scale == "1":
            z = one
        if system in ("affine", "coz", "jacobian", "projective") and not (split["x"][0] and split["y"][0]):
            x, y = elements["x"], elements["y"]
            if z not in (None, one) or "any" in (x.lone_atom[:1] + y.lone_atom[:1]):
                return None
            is_on_curve = self._known_at(x, y) or self.values.is_zero(self.off_curve(x, y)) == 1
            return (self.point_at(x, y), one) if is_on_curve else None
        if z is None and split["x"][1].is_unit:
            z = split["y"][1] * split["x"][1].inverse()
        point = self._common_point(members, split, z) if z and z.is_unit else None
        return (point, z) if point and z else None

    def _common_point(self, members: list[_Member], split: Mapping[str, tuple[Atom, Product]], z: Product) -> Any:
        points, signs, tags, now = [], set(), set(), self.case.now
        for name, function, power, _, sign in (each for each in members if each.function):
            (atom, rest), scale = split[name], z**power
            is_negated = rest != scale
            if atom[1:2] != (function,) or (is_negated and (function not in self._odd or rest != -scale)):
                return None
            if function != "tb":
                points.append(atom[2])
            if function in self._odd or function in _SUMS:
                signs.add(now(1 - atom[3] if sign != is_negated else atom[3]))
            if function[0] == "t":
                tags.add(now(atom[4]))
        if len(signs) != 1 or len(tags) > 1 or not all(self.group.same(each, points[0]) for each in points[1:]):
            return None
        factor = 1 - signs.pop() * 2
        return points[0].now(self.case) * (factor if factor.terms else factor.constant)

    # Choices and tests.

    def _chosen(self, a: Product, b: Product, bit: Form) -> Product | None:
        (first, u), (second, v) = a.split("coordinate"), b.split("coordinate")
        scales = [next(iter(each.powers), (("unit", _NONE), 0)) for each in (u, v)]
        powers = {power for _, power in scales} - {0}
        if first[:2] != second[:2] or max(len(u.powers), len(v.powers), len(powers)) > 1:
            return None
        is_negated = u.factor != v.factor
        if is_negated and not (first and first[1] in self._odd and u.factor == (-v).factor):
            return None
        if not all(_is_z(atom) for atom, _ in scales):
            return None
        result = self.values.one * u.factor
        if powers:
            result *= self.values.atom("unit", _either(scales[0][0][1], scales[1][0][1], bit)) ** powers.pop()
        if first:
            sign = _either(first[3], 1 - second[3] if is_negated else second[3], bit)
            parts = first[2].chosen(second[2], bit), sign, _either(first[4], second[4], bit)
            result *= self.values.atom(*first[:2], *parts)
        return result

    def _is_zero(self, atom: Atom) -> Bit | None:
        """A point is its own negative just when its odd coordinate is 0. On an Edwards curve, y = 0 means order 4."""
        if atom[0] == "sum" and self.curve.model == "edwards" and (point := self._with_y_less_one(atom)):
            return int(self.group.is_identity(point))  # the curve has no other point with y = 1
        if atom[0] == "sum" and len(atom[1]) == 2:
            a, b = atom[1]
            answers = (self._are_equal(*pair) for pair in ((a, -b), (b, -a)))
            return next((int(each) for each in answers if each is not None), None)
        if atom[0] != "coordinate":
            return None
        if atom[1] == self._odd[0]:
            return int(self.group.is_identity(atom[2] * 2))
        is_never = atom[1] in ("1/x", "1/y") or (
            (self.curve.model, atom[1]) == ("edwards", "y") and self.group.in_subgroup_known(atom[2])
        )
        return 0 if is_never else None

    def _with_y_less_one(self, atom: Atom) -> Point | None:
        """A point for which y - 1 is this sum, up to a constant that is not 0."""
        named = (term.lone_atom for term in atom[1])
        ys = [(each[2], self.values.atom(*each)) for each in named if each[:2] == ("coordinate", "y")]
        ys += [(point, pair["y"]) for point, pair in self._affine]
        return next((point for point, y in ys if (y - 1).lone_atom == atom), None)

    def _are_equal(self, a: Product, b: Product) -> bool | None:
        """If a is x or y of some point and b is that of an affine one, or both are one coefficient of those."""
        atom, place = a.lone_atom, None
        if atom[:1] in (("c0",), ("c1",)):
            atom, place = atom[1].lone_atom, int(atom[0] == "c1")
        if atom[:1] != ("coordinate",) or atom[1] not in ("x", "y") or self.case.now(atom[3]).terms:
            return None
        name, is_odd = atom[1], atom[1] in self._odd
        point = self.group.reduced(atom[2] * (1 - 2 * self.case.now(atom[3]).constant))
        for other, pair in self._affine:
            is_part = place is not None and isinstance(self.field, QuadraticValues)
            value = self.field.parts(pair[name])[place] if is_part else pair[name]  # type: ignore[union-attr,index]
            for sign in (1, -1) if is_odd else (1,):
                if self.values.are_equal(value * (sign * a.factor), b):
                    others = [other * sign] if is_odd else [other, -other]
                    return self._agree(point, others, {(name, each) for each in ((place or 0,) if is_part else (0, 1))})
        return None

    def _agree(self, point: Point, others: list[Point], parts: set[tuple[str, int]]) -> bool:
        """Whether a point agrees with the others in these coefficients of x and y. Two that differ, differ in one."""
        if any(self.group.is_identity(point - other) for other in others):
            return True
        if not self.group.either((point, others[0], frozenset(parts))):
            return False
        for other in others:
            self._agreeing.setdefault((point, other), set()).update(parts)
            if len(self._agreeing[point, other]) == 4:
                raise CaseEnds
        return True


def _is_z(atom: Atom) -> bool:
    return atom[0] == "unit" and isinstance(atom[1], Form)


def _either(a: Form, b: Form, bit: Form) -> Form:
    return a if a == b else a + bit * (b - a)
