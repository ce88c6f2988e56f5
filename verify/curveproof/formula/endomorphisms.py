"""Proves that an endomorphism, as emitted, multiplies every point of order n by the spec's eigenvalue.

The function is a list of maps. Each is shown to be a rational map from one Edwards curve to another, perhaps followed
by conjugation. Such a map is a homomorphism and then a translation, and as it takes 2G to twice the image of G, the
translation is by the identity. Its z is shown to vanish at no point of order n. So the whole is a homomorphism on the
cyclic group of G, with no exception there, and its value at G fixes it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

from curveproof.errors import Refusal
from curveproof.formula.algebra import Algebra, Rational
from curveproof.formula.domain import zeros_on_curve
from curveproof.formula.interpreter import Interpreter, Meaning
from curveproof.formula.law import Law
from curveproof.formula.sources import Sources
from curveproof.formula.statements import ORDER_N
from curveproof.formula.syntax import CFunction
from curveproof.model.field import Field
from curveproof.model.group import Affine, Group
from curvespec.bundle import Proof
from curvespec.spec import ENDOMORPHISMS, Curve

V = TypeVar("V")

NAMES = f"endomorphism_(?:{'|'.join(ENDOMORPHISMS)})"
_SAMPLES = 4  # multiples of G, whose images tell the coefficients of the curve that they lie on
_MOST_DEGREE = 32


@dataclass(frozen=True)
class _Value:
    """A rational function of the input, or the conjugate of one. A constant is either, and has None."""

    function: Rational
    conjugated: bool | None

    def inside(self, conjugated: bool) -> Rational:
        """What this value is, or is the conjugate of."""
        if self.conjugated is None and conjugated:
            return self.function.algebra.constant(self.function.constant.conjugate().value)
        if self.conjugated not in (None, conjugated):
            raise Refusal("it mixes conjugated and plain coordinates, so it is no morphism")
        return self.function


class EndomorphismProver:
    """Proves the functions of one file, each map once for each curve that it is applied to."""

    def __init__(self, sources: Sources, functions: Mapping[str, CFunction]) -> None:
        self.sources, self.functions = sources, functions
        self.field = Field(sources.bundle.spec.prime, extension=True)
        self._proved: set[tuple[str, Curve]] = set()

    def __call__(self, function: CFunction) -> Proof:
        bundle, curve = self.sources.bundle, self.sources.bundle.spec.curve
        name = function.name.removeprefix(f"{bundle.prefix}_endomorphism_")
        if name not in ENDOMORPHISMS or not curve or not curve.endomorphisms:
            raise Refusal("it has no contract: its name is not that of an endomorphism of the spec")
        group = source = Group.of(self.field, curve)
        maps = self._maps(function)
        for each in maps:
            try:
                source = self._follow(each, source, each is maps[-1])
            except Refusal as refusal:
                raise refusal.at(line=each.line, function=each.name) from None
        if (source.curve.a, source.curve.d) != (curve.a, curve.d):
            raise Refusal("its images lie on another curve")
        if source.generator != group.mul(curve.endomorphisms[ENDOMORPHISMS.index(name)].eigenvalue, group.generator):
            raise Refusal("the image of the generator is not its multiple by the spec's eigenvalue")
        return Proof(function.name, f"multiplies p by the eigenvalue of {name}", (ORDER_N,))

    def _maps(self, function: CFunction) -> list[CFunction]:
        """The static functions that it passes its one parameter to, in turn."""
        maps = []
        for node in function.body.children:
            callee = self.functions.get(node.text) if node.kind == "call" else None
            arguments = [(child.kind, child.text) for child in node.children]
            if not (callee and callee.static and callee.parameters == function.parameters):
                raise Refusal("an endomorphism only calls maps that have its own parameter", line=node.line)
            if arguments != [("variable", parameter.name) for parameter in function.parameters]:
                raise Refusal("a map must be given the endomorphism's parameter", line=node.line)
            maps.append(callee)
        if not maps or function.locals or [(p.pointer, p.const) for p in function.parameters] != [(True, False)]:
            raise Refusal("an endomorphism has one parameter, a pointer to the point, and calls at least one map")
        return maps

    def _follow(self, each: CFunction, source: Group, last: bool) -> Group:
        """The curve that a map leads to, with the image of the generator."""
        multiples = [source.mul(k, source.generator) for k in range(1, min(_SAMPLES + 1, source.order))]
        images = [self._image(each, point) for point in multiples if point]
        target = self._curve_through(images, source.curve)
        if not target.in_subgroup(images[0]) or target.mul(2, images[0]) != images[1]:
            raise Refusal("it is no homomorphism: it does not take G and 2G to a point of order n and its double")
        key = (f"{each.name} {last}", replace(source.curve, generator=(0, 0)))
        if key not in self._proved:
            self._prove_map(each, source, target.curve, last)
            self._proved.add(key)
        return target

    def _run(self, each: CFunction, meaning: Meaning[V], point: Mapping[str, V], last: bool = False) -> dict[str, V]:
        interpreter = Interpreter(self.sources, self.functions, meaning)
        place = interpreter.object(each.parameters[0].type, point, True)
        members = interpreter.members(place.type)
        if members not in (("x", "y", "z"), ("x", "y", "z", "ta", "tb")):
            raise Refusal("its point is in neither projective nor extensible coordinates")
        interpreter.run(each, [place])
        return {member: interpreter.result(place, member)[0] for member in (members if last else "xyz")}

    def _meaning(self, algebra: Algebra) -> Meaning[_Value]:
        def apply(operation: str, operands: Sequence[_Value]) -> _Value:
            flag = next((x.conjugated for x in operands if x.conjugated is not None), None)
            if operation == "inv":
                raise Refusal("a map may not divide by a coordinate")
            if operation == "conj":
                return _Value(operands[0].inside(flag is not False), None if flag is None else not flag)
            return _Value(algebra.apply(operation, [x.inside(bool(flag)) for x in operands], []), flag)

        def decode(stored: int) -> _Value:
            return _Value(algebra.constant(self.sources.coefficients(stored)), None)

        return Meaning("fe2", apply, decode)

    def _image(self, each: CFunction, point: Affine) -> Affine:
        algebra = Algebra(self.field)
        inputs = {name: _Value(algebra.constant(value), None) for name, value in zip("xyz", (*point, 1))}
        x, y, z = (value.function.constant for value in self._run(each, self._meaning(algebra), inputs).values())
        if z == 0:
            raise Refusal("its z vanishes at a small multiple of the generator")
        return (x / z).value, (y / z).value

    def _curve_through(self, points: Sequence[Affine], like: Curve) -> Group:
        """Solves a*x^2 - d*x^2*y^2 = 1 - y^2 at two points. This is only a guess, which `_prove_map` then proves."""
        squares = [(self.field(x) ** 2, self.field(y) ** 2) for x, y in points]
        for (xx1, yy1), (xx2, yy2) in combinations(squares, 2):
            if xx1 * xx2 * (yy1 - yy2) != 0:
                first, second = (1 - yy1) / xx1, (1 - yy2) / xx2
                d = (second - first) / (yy1 - yy2)
                group = Group.of(self.field, replace(like, a=(first + d * yy1).value, d=d.value, generator=points[0]))
                if group.discriminant() != 0:
                    return group
        raise Refusal("its images do not determine an Edwards curve")

    def _prove_map(self, each: CFunction, source: Group, target: Curve, last: bool) -> None:
        law = Law(self.field, source.curve, on_curve=True)
        algebra = law.algebra
        inputs = {name: _Value(law.value(text), False) for name, text in zip("xyz", ("x1*z1", "y1*z1", "z1"))}
        outputs = self._run(each, self._meaning(algebra), inputs, last)
        conjugated = any(value.conjugated for value in outputs.values())
        names = {name: value.inside(conjugated) for name, value in outputs.items()}
        names |= {name: _Value(algebra.constant(getattr(target, name)), None).inside(conjugated) for name in "ad"}
        (scale,) = law.value("z1").factors
        if len({names[name].factors.get(scale, 0) for name in "xyz"}) != 1:
            raise Refusal("its x, y and z do not have one degree in the coordinates")
        for factor in {factor for name in "xyz" for factor in names[name].factors} - {scale}:
            if not algebra.variables_of(factor) <= {"x1", "y1"} or algebra.degree(factor) > _MOST_DEGREE:
                raise Refusal(
                    f"it is not homogeneous in the coordinates, or has a factor of degree over {_MOST_DEGREE}"
                )
        if not law.value("(a*x^2 + y^2 - z^2)*z^2 - d*x^2*y^2", **names).is_zero:
            raise Refusal("its images do not all lie on one Edwards curve")
        if "ta" in names and not law.value("ta*tb*z - x*y", **names).is_zero:
            raise Refusal("ta*tb is not xy/z")
        for factor in names["z"].factors.keys() - {scale}:
            if any(map(source.in_subgroup, zeros_on_curve(law, factor))):
                raise Refusal("its z vanishes at a point of order n")
