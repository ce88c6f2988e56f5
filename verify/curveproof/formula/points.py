"""Proves a point formula against its contract.

Each output is, as a rational function on the curve, the right point in the right coordinates, so it is right wherever
its z and every inverted value are not zero. Each of those is a product of factors that vanish only on the contract's
exceptions. On those, the outputs that callers test are shown to vanish, and each further case is run by itself.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations, product

from curveproof.errors import Refusal
from curveproof.formula.algebra import Polynomial, Rational
from curveproof.formula.assembled import Secret
from curveproof.formula.contracts import Case, contract_for
from curveproof.formula.domain import Domain, Sample, in_words
from curveproof.formula.interpreter import Interpreter, Meaning, Tight
from curveproof.formula.law import Law, Point
from curveproof.formula.sources import Sources
from curveproof.formula.statements import Wording
from curveproof.formula.syntax import CFunction
from curveproof.model.field import Field
from curvespec.bundle import Proof
from curvespec.formulas import FormulaId
from curvespec.operations import describe
from curvespec.systems import ELEMENTS, RATIO, SYSTEMS, is_point

Operand = dict[str, Rational]  # by coordinate
_TIGHT = "_tight"  # ends the name of a formula that takes the points it replaces tight, and leaves them so
_ORDINARY = Case("")  # the inputs on which the result must be right


class PointProver:
    """Proves the functions of one file, sharing the symbolic sums among them."""

    def __init__(self, sources: Sources, functions: Mapping[str, CFunction]) -> None:
        self.sources, self.functions = sources, functions
        self._laws: dict[tuple[str, bool], Law] = {}

    def __call__(self, function: CFunction) -> Proof:
        bundle = self.sources.bundle
        try:
            formula = FormulaId.from_name(
                function.name.removeprefix(f"{bundle.prefix}_").removesuffix(_TIGHT), bundle.spec
            )
            key = (formula.model, formula.meaning.on_curve)
            if key not in self._laws:
                self._laws[key] = Law(
                    Field(bundle.spec.prime, bundle.spec.extension), formula.curve(bundle.spec), key[1]
                )
            return _FormulaProof(self, function, formula, self._laws[key]).prove()
        except ValueError as error:
            raise Refusal(f"it has no contract: {error}") from None


class _FormulaProof:
    def __init__(self, prover: PointProver, function: CFunction, formula: FormulaId, law: Law) -> None:
        self.prover, self.function, self.formula, self.law = prover, function, formula, law
        self.systems = SYSTEMS[formula.model]
        self.bits = [(Secret(0),), (Secret(1),)] if formula.meaning.switched else [()]
        self.parameters = {p.name: p for p in function.parameters[: -1 if formula.meaning.switched else None]}
        self.in_place = tuple(self.parameters) != formula.parameters(False)
        self.homes = {name: formula.partners.get(name, name) if self.in_place else name for name in formula.writes}
        self.tight = formula.partners if function.name.endswith(_TIGHT) else {}
        self.contract = contract_for(formula, law)
        self.met: set[Polynomial] = set()  # the factors of all that had to be other than 0
        # Of the current run:
        self.inputs: dict[str, Operand] = {}
        self.scales: dict[str, Rational] = {}  # the z of each input and output
        self.given: list[Rational] = []  # not 0 on any input, exceptional or not
        self.domain = Domain(law, (), False)
        self.inverted: list[Rational] = []
        self.lines: dict[str, dict[str, int]] = {}

    def prove(self) -> Proof:
        formula, writes = self.formula, self.homes.values()
        wanted = [(name, True, name not in writes) for name in formula.parameters(self.in_place)]
        wanted += [("bit", False, False)] if formula.meaning.switched else []
        if formula.meaning.switched and formula.reads["p"] != formula.reads["q"]:
            raise Refusal("p and q cannot change places unless they are in one system")
        if [(each.name, each.pointer, each.const) for each in self.function.parameters] != wanted:
            raise Refusal(
                f"its parameters must be the pointers {', '.join(formula.parameters(False))}, const if only read"
            )
        for case in (_ORDINARY, *self.contract.cases):
            self._prove_case(case)
        wording = Wording(self.function.name, formula, self.homes, self.tight.values())
        if self.prover.sources.bundle.version == "0.1.0":
            return wording.first_release(self.law, self.met)
        return wording.proof(self.contract)

    def _prove_case(self, case: Case) -> None:
        contract = self.contract
        self._set_inputs(case)
        self.given = [*self.scales.values(), *map(self.law.value, case.given), *(x.function for x in contract.units)]
        exceptions = [each.pole.function for each in contract.exceptions] if case is _ORDINARY else []
        self.domain = Domain(self.law, self.given + exceptions, contract.order_n)
        for overlaps, bit in product(self._overlaps(), self.bits):
            switched = {"p": self.inputs["q"], "q": self.inputs["p"]} if bit == (Secret(1),) else {}
            try:
                outputs = self._run(self.inputs | switched, overlaps, bit)
                if case is _ORDINARY:
                    self._check(outputs)
                else:
                    self._check_case(case, outputs)
            except Refusal as refusal:
                refusal.cause += "" if case is _ORDINARY else f", when {case.text}"
                refusal.cause += "".join(f", when {output} is {source}" for output, source in overlaps.items())
                refusal.cause += ", when the bit is set" if switched else ""
                if refusal.failing_input:
                    refusal.failing_input += "".join(f", {k} = ({', '.join(x)})" for k, x in case.coordinates.items())
                raise

    def _set_inputs(self, case: Case) -> None:
        law, formula = self.law, self.formula
        self.inputs, self.scales = {}, {}
        points = [name for name, system in formula.reads.items() if is_point(system)]
        free = {name: law.value(f"z{number}") for number, name in enumerate(points, 1)}
        stored = [name for name in points if self.systems[formula.reads[name]].scale not in (None, "1")]
        for number, name in enumerate(points, 1):
            system = self.systems[formula.reads[name]]
            if name in case.coordinates:
                self.inputs[name] = dict(zip(system.coordinates, map(law.value, case.coordinates[name]), strict=True))
                continue
            point = law.point(case.points.get(name) or formula.meaning.inputs[name] or "")
            z = law.value("1") if system.scale == "1" else free[name if system.scale else (stored or points)[0]]
            self.scales[name], self.inputs[name] = z, {}
            for key, text in system.meaning.items():
                value = law.value(text, x=point.x, y=point.y, z=z)
                first, _, second = key.partition("*")
                u = law.value(f"u{number}")
                self.inputs[name] |= {first: u, second: value / u} if second else {key: value}
        for name, system_name in formula.reads.items():
            if name not in self.inputs:
                self.inputs[name] = {"": law.value(ELEMENTS[system_name], z=self.scales.get("p", law.value("1")))}

    def _overlaps(self) -> Iterator[dict[str, str]]:
        types = {name: parameter.type for name, parameter in self.parameters.items()}
        pairs = [
            (output, source) for output, source in self.formula.partners.items() if types.get(output) == types[source]
        ]
        for count in range(len(pairs) + 1):
            yield from map(dict, combinations(pairs, count))

    def _run(
        self, inputs: Mapping[str, Operand], overlaps: Mapping[str, str], bit: tuple[Secret, ...]
    ) -> dict[str, Operand]:
        sources, algebra = self.prover.sources, self.law.algebra
        self.inverted = []
        field = "fe2" if algebra.field.extension else "fe"

        def decode(stored: int) -> Rational:
            return algebra.constant(sources.coefficients(stored))

        meaning: Meaning[Rational] = Meaning(field, lambda called, xs: algebra.apply(called, xs, self.inverted), decode)
        interpreter = Interpreter(sources, self.prover.functions, meaning)
        given: dict[str, Mapping[str, Rational | Tight]] = dict(inputs)
        given |= {name: {key: Tight(x) for key, x in inputs[name].items()} for name in self.tight.values()}
        objects = {
            name: interpreter.object(
                parameter.type, given.get(name, {}), not parameter.const or name in overlaps.values()
            )
            for name, parameter in self.parameters.items()
        }
        objects |= {output: objects[source] for output, source in overlaps.items()}
        for name, system in (self.formula.reads | self.formula.writes).items():
            if not set(self.formula.coordinates(system)) <= set(
                interpreter.members(objects[self.homes.get(name, name)].type)
            ):
                raise Refusal(f"the type of {name} lacks the coordinates of {system}")
        interpreter.run(self.function, [*(objects[name] for name in self.parameters), *bit])
        outputs: dict[str, Operand] = {}
        for name, system in self.formula.writes.items():
            results = {
                each: interpreter.result(objects[self.homes[name]], each) for each in self.formula.coordinates(system)
            }
            outputs[name] = {each: value for each, (value, _) in results.items()}
            self.lines[name] = {each: line for each, (_, line) in results.items()}
            if name in self.tight and not all(
                interpreter.is_tight(objects[self.homes[name]], each) for each in results
            ):
                raise Refusal(f"{self.homes[name]} is not left tight", line=max(self.lines[name].values()))
        return outputs

    def _check(self, outputs: Mapping[str, Operand]) -> None:
        law, formula, meaning = self.law, self.formula, self.formula.meaning
        points = {name: law.point(text) for name, text in meaning.outputs.items() if text}
        self._find_scales(outputs, points)
        for name, point in points.items():
            for key, text in self.systems[formula.writes[name]].meaning.items():
                wanted = law.value(text, x=point.x, y=point.y, z=self.scales[name])
                self._require_equal(law.value(key, **outputs[name]), wanted, name, key, f"{text} of {point.label}")
            self._require_unit(self.scales[name], name, "its z")
        for value in self.inverted:
            self._require_unit(value, "", "an inverted value")

        old = {"z1": self.scales["p"]} if "p" in self.scales else {}
        if scale := self.contract.scale:
            self._require_equal(self.scales["r"], law.value(scale, **old), "r", "z", scale)
        if formula.outputs[-1] == RATIO:
            self._require_equal(outputs["h"][""] * old["z1"], self.scales["r"], "h", "", "the new z over the old")
        if meaning.value:
            self._require_equal(outputs["r"][""], law.value(meaning.value), "r", "", meaning.value)
        if meaning.quotient:
            wanted = law.value(meaning.quotient) * outputs["s"][""]
            self._require_equal(outputs["r"][""], wanted, "r", "", f"s * {meaning.quotient}")
            self._require_unit(outputs["s"][""], "s", "s")
        for name, text in zip(meaning.outputs, meaning.zeros):
            self._require_unit(outputs[name][""] / law.value(text), name, f"{name} / ({describe(text)})")
        if any(exception.zero for exception in self.contract.exceptions):
            self._check_exceptions(outputs)

    def _check_exceptions(self, outputs: Mapping[str, Operand]) -> None:
        """Without inversions an output is its product of factors on every input, and so is 0 where one of them is."""
        law, results = self.law, _by_name(outputs)
        domain = Domain(law, self.given, order_n=False)
        if factors := [f for value in self.inverted for f in value.factors if f not in law.value("z1*z2*z3").factors]:
            cause = "it inverts more than a z, so what it gives on its exceptional inputs is not proved"
            raise self._refusal(cause, "r", "", domain.zero_of(factors))

        def zeros(value: Rational) -> set[Polynomial]:
            return {factor for factor, power in value.factors.items() if power > 0} - domain.excluded

        for exception in self.contract.exceptions:
            pole = exception.pole.function
            for text in exception.zero:
                value, (name, _, key) = law.value(text, **results), text.partition(".")
                vanishes = zeros(pole) <= zeros(value) or zeros(law.algebra.expanded(pole**2)) <= zeros(value)
                if zeros(value**-1) or not vanishes:
                    cause = f"{self._slot(name, key)} is not 0 when {exception.pole.text} = 0"
                    raise self._refusal(cause, name, key, domain.zero_of(zeros(pole)))

    def _check_case(self, case: Case, outputs: Mapping[str, Operand]) -> None:
        law, results = self.law, _by_name(outputs)
        for value in self.inverted:
            if not value.is_zero:  # the inverse of 0 is proved to be 0
                self._require_unit(value, "", "an inverted value")
        for text in case.zero:
            self._require_equal(law.value(text, **results), law.value("0"), "r", text.removeprefix("r."), "0")
        for text in case.nonzero:
            self._require_unit(law.value(text, **results), "r", self._slot("r", text.removeprefix("r.")))
        for name, texts in case.values.items():
            wanted = [law.value(text, **_by_name(self.inputs)) for text in texts]
            # Factors are monic, so a constant ratio is that of the constants. The ordinary run showed that it is not 0.
            ratio = law.algebra.constant((outputs[name]["z"].constant / wanted[-1].constant).value)
            for (key, got), value, text in zip(outputs[name].items(), wanted, texts, strict=True):
                self._require_equal(got, ratio * value, name, key, f"a constant times {text}")

    def _find_scales(self, outputs: Mapping[str, Operand], points: Mapping[str, Point]) -> None:
        scales = {name: self.systems[self.formula.writes[name]].scale for name in points}
        found = {name: self.law.value(scale, **outputs[name]) for name, scale in scales.items() if scale}
        shared = next((z for name, z in found.items() if scales[name] != "1"), None)
        for name, point in points.items():
            if shared is None and name not in found:  # a z that is not stored is y*z^3 over x*z^2
                shared = outputs[name]["y"] * point.x / (outputs[name]["x"] * point.y)
            self.scales[name] = found.get(name) or shared or self.law.value("1")

    def _require_equal(self, got: Rational, wanted: Rational, name: str, key: str, meaning: str) -> None:
        if not (error := got - wanted).is_zero:
            wrong = next((x for x in self.domain.samples() if self.law.algebra.is_nonzero_at(error, x)), None)
            raise self._refusal(f"{self._slot(name, key)} is not {meaning}", name, key, wrong)

    def _require_unit(self, value: Rational, name: str, what: str) -> None:
        self.met.update(value.factors)
        if value.is_zero:
            cause = f"it is degenerate: {what} is zero for every input"
            raise self._refusal(cause, name, "", next(self.domain.samples(), None))
        if factors := self.domain.doubtful(value):
            cause = f"{what} has a factor that may vanish outside the operation's exceptional inputs"
            raise self._refusal(cause, name, "", self.domain.zero_of(factors))

    def _slot(self, name: str, key: str) -> str:
        """An output as the C names it. In a contract's product of two, the second is spelled in full."""
        return f"{name}.{key}".replace(f"{name}.", f"{self.homes[name]}->") if key else name

    def _refusal(self, cause: str, name: str, key: str, sample: Sample | None) -> Refusal:
        lines, algebra = self.lines.get(name, {}), self.law.algebra
        refusal = Refusal(cause, line=lines.get(key, max(lines.values(), default=0)))
        if sample:
            factors = (factor for value in _by_name(self.inputs).values() for factor in value.factors)
            refusal.failing_input = in_words(self.law, sample, set().union(*map(algebra.variables_of, factors)))
        return refusal


def _by_name(operands: Mapping[str, Operand]) -> dict[str, Rational]:
    """As a contract names them: "r.x", or "h" for an element."""
    return {f"{name}.{key}" if key else name: x for name, operand in operands.items() for key, x in operand.items()}
