"""The lemma for EdDSA's decoding of a point, and what the formula that it calls gives."""

import re
from dataclasses import dataclass
from typing import Any

from curveproof.formula.contracts import contract_for
from curveproof.formula.law import Law
from curveproof.model.field import Field
from curveproof.whole.failures import require
from curveproof.whole.fields import arguments as elements
from curveproof.whole.fields.algebra import Product
from curveproof.whole.fields.elements import FieldValues
from curveproof.whole.fields.mathematics import UnknownField
from curveproof.whole.kernels.calls import own_object
from curveproof.whole.language.integers import UNSIGNED, known
from curveproof.whole.language.interpreter import Effect
from curveproof.whole.language.objects import require_apart
from curveproof.whole.language.run import Context, Run
from curveproof.whole.language.types import BYTES
from curveproof.whole.numbers.forms import Form
from curveproof.whole.obligations import Lemma
from curveproof.whole.signatures.mathematics import UnknownScalars
from curveproof.whole.signatures.operands import input_bytes, read_bytes
from curveproof.whole.signatures.points import Pair, UnknownSignatures
from curveproof.whole.specifications import eddsa
from curvespec.formulas import FormulaId
from curvespec.operations import OPERATIONS


class _Decoding(UnknownScalars):
    """A point is its x and y."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.values = run.theory(FieldValues)
        self.field = UnknownField(self.values)

    def x_squared(self, y: Product) -> tuple[Product, Product]:
        """As a numerator and a denominator, by the curve's equation a x^2 + y^2 = 1 + d x^2 y^2."""
        curve = self.curve.edwards or self.curve
        return 1 - y * y, self.values.constant(curve.a) - self.values.constant(curve.d) * y * y

    def point_with(self, number: Form) -> Pair | None:
        u, v = self.x_squared(y := self.values.residue_of(number))
        x = None if self.field.is_zero(v) else self.field.sqrt(u * self.field.inverse(v))
        return None if x is None else (x, y)

    def x_is_zero(self, point: Pair) -> bool:
        return self.field.is_zero(point[0])

    def x_is_odd(self, point: Pair) -> bool:
        return self.field.is_odd(point[0])

    def negative(self, point: Pair) -> Pair:
        return -point[0], point[1]


@dataclass(frozen=True)
class Decode(Lemma):
    """(x, y, in, negate): it returns whether `in` decodes. If so (x, y) is that point, negated if negate is 1."""

    outline = "n:pppn"

    def applies(self, run: Run, *arguments: Any) -> bool:
        return self.file == f"{run.bundle.prefix}_eddsa.c"

    def prove(self, run: Run) -> None:
        m, element = run.theory(_Decoding), run.pointer_to("fe")
        self.require_prototype(run, UNSIGNED, element, element, BYTES, UNSIGNED)
        data, negate = m.unknown_bytes("in", m.digest_bytes // 2), run.case.choose(2)
        outputs = [elements.new_output(m.values, name) for name in "xy"]
        result = known(run.case, run.call(*outputs, input_bytes("in", data), negate))
        point = eddsa.decode(m, data)
        require(result == (point is not None), "it returns whether the bytes are a point's canonical encoding")
        for at, wanted in zip(outputs, (m.negative(point) if negate else point) if point else ()):
            require(m.values.are_equal(elements.read(m.values, at), wanted), "it gives the point that is encoded")

    def stand_in(self, run: Run, *arguments: Any) -> int:
        (x, y, data, negate), m, values = arguments, run.theory(UnknownSignatures), run.theory(FieldValues)
        require((negate := known(run.case, negate)) in (0, 1), "negate is 0 or 1")
        elements.require_apart(values, x, y)
        require_apart(data, x, y)
        pair = m.decode(read_bytes(run, data, m.digest_bytes // 2))
        for place, (at, sign) in enumerate(((x, (-1) ** negate), (y, 1))):
            own_object(at).write(values.width, values.cells_for(pair[place] * sign) if pair else [None] * values.limbs)
        return int(pair is not None)


def effect(context: Context, symbol: str) -> Effect | None:
    """That of the formula for x^2, where its contract has no exception: s is not 0, and r/s is the quotient."""
    spec, name = context.bundle.spec, symbol.removeprefix(f"{context.bundle.prefix}_")
    if symbol not in context.proofs or not re.match("law_(edwards_)?x_squared", name):
        return None
    formula = FormulaId.from_name(name, spec)
    assert spec.curve
    curve = formula.curve(spec)
    require(curve == (spec.curve.edwards or spec.curve) and curve.model == "edwards", f"{symbol} is for EdDSA's curve")
    require(not contract_for(formula, Law(Field(spec.prime, spec.extension), curve, True)).exceptions, "it is complete")
    assert OPERATIONS[formula.operation].quotient == "(1 - k^2)/(a - d*k^2)"
    names = [name for name, _ in context.definitions.prototype("", symbol).parameters]
    require(names == ["r", "s", "k"], f"{symbol} has three operands")

    def call(run: Run, r: Any, s: Any, k: Any) -> None:
        m = run.theory(_Decoding)
        for pair in ((r, s), (r, k), (s, k)):
            elements.require_apart(m.values, *pair)
        u, v = m.x_squared(elements.read(m.values, k))
        m.values.assume_zero(v, False)
        elements.write(m.values, s, scale := m.values.fresh("unit"))
        elements.write(m.values, r, scale * u * m.values.inverse(v))

    return call
