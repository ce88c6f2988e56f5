"""A formula that is right in general, but breaks what its callers rely on, is refused with an input that shows it."""

import re
from dataclasses import replace
from itertools import product

import pytest

from curveproof.errors import Refusal
from curveproof.formula import contracts
from curveproof.formula.contracts import contract_for
from curveproof.formula.domain import zeros_on_curve
from curveproof.formula.law import Law
from curveproof.model.expression import evaluate
from curveproof.model.field import Field
from curvesmith.formula.fields import Fields
from curvesmith.options import Options
from curvesmith.source.builder import BundleBuilder
from curvesmith.targets.catalog import choose_target
from curvespec.formulas import FormulaId
from curvetest.reference.groups import group_of
from support.fields import Subject, fields_for
from support.groups import tiny
from support.toy import all_points, toy_spec


def planted(fields, name, steps=""):
    """A bundle of one shipped formula, with more steps at its end, and the formula's symbol."""
    [entry] = [each for each in fields.formulas.entries(fields.bundle.spec.curve.model) if each.name == name]
    more = [(*map(str.strip, step.split("=")), 0) for step in steps.split(";") if step]
    symbol = fields.formulas.specialise(replace(entry, steps=(*entry.steps, *more)), entry.id, False).symbol
    return Subject.of(fields), symbol


def proof(spec, name, steps="", version=None):
    subject, symbol = planted(fields_for(toy_spec(spec) if isinstance(spec, str) else spec, 16), name, steps)
    return replace(subject, bundle=replace(subject.bundle, version=version or subject.bundle.version)).prove()[symbol]


def refusal(subject, symbol):
    with pytest.raises(Refusal) as caught:
        subject.prove()
    assert caught.value.function == symbol and caught.value.line > 0
    return caught.value


def refused(toy, name, steps=""):
    return refusal(*planted(fields_for(toy_spec(toy), 16), name, steps))


def scaled(factor, **weights):
    """Steps that leave the same point wherever `factor` is not 0."""
    return f"extra = {factor};" + "".join(f"r.{key} = r.{key} * extra^{n};" for key, n in weights.items())


def jacobian(factor):
    return scaled(factor, x=2, y=3, z=1)


def projective(factor):
    return scaled(factor, x=1, y=1, z=1)


def where_zero(value, **changes):
    """Steps that add to outputs only where `value` is 0, since the inverse of 0 is 0."""
    hit = f"hit = 1 - ({value}) * (1 / ({value}));"
    return hit + "".join(f"r.{key} = r.{key} + hit * ({change});" for key, change in changes.items())


def named_point(group, text, name):
    """The point P or Q of a failing input."""
    multiple, x, y = re.search(rf"{name} = (?:(\d+)G|\(([^,]+), ([^)]+)\))", text).groups()
    if multiple:
        return group.mul(int(multiple), group.generator)
    names = {"i": group.field((0, 1))}
    return tuple(evaluate(each, names, group.field).value for each in (x, y))


@pytest.mark.parametrize(
    ("toy", "name", "steps", "vanishing"),
    [
        ("toy_wx0", "recover-by-x", "", "x1"),
        ("toy_wx0", "recover-by-equation", jacobian("d.x"), "x1"),
        ("toy_wx0", "add-mixed", jacobian("q.x - 2"), "x2 - 2"),
        ("toy_wh", "add-mixed", jacobian("q.y"), "y2"),
        ("toy_wa", "add-mixed", jacobian("p.x + q.x * p.z^2"), "x1 + x2"),
        ("toy_wa", "double", jacobian("p.y - 180 * p.z^3"), "y1 - 180"),
        ("toy_wx0", "compare-x", "r = r * p.x", "x1"),
        ("toy_ed", "projective-add", projective("q.x"), "x2"),
        ("toy_ed", "projective-add", projective("p.x * q.y - p.y * q.x"), "x1*y2 - y1*x2"),
        ("toy_tedm1", "add-halfniels", projective("q.td") + "r.ta = r.ta * extra", "x2*y2"),
        ("toy_fp2", "projective-double", projective("p.x - (36 + i) * p.z"), "x1 - 36 - i"),
        ("toy_jq", "projective-double", scaled("p.y - p.z^2", x=1, y=2, z=1), "y1 - 1"),
    ],
)
def test_a_factor_that_vanishes_on_a_permitted_input_is_refused_with_that_input(toy, name, steps, vanishing):
    error, group = refused(toy, name, steps), group_of(toy_spec(toy))
    assert "has a factor that may vanish" in error.cause
    names = {"i": group.field((0, 1))}
    for number, letter in enumerate("PQ", 1):
        if f"{letter} = " in error.failing_input:
            point = named_point(group, error.failing_input, letter)
            assert group.contains(point)
            names |= {f"x{number}": group.field(point[0]), f"y{number}": group.field(point[1])}
    assert evaluate(vanishing, names, group.field) == 0


def test_a_factor_in_z_is_refused_with_that_z():
    assert "z1 = 100" in refused("toy_wa", "double", jacobian("p.z - 100")).failing_input


def test_a_factor_with_no_zero_among_the_inputs_is_harmless():
    group = group_of(toy_spec("toy_wa"))
    x = next(x for x in range(9) if not group.lift(x))
    assert proof("toy_wa", "add-mixed", jacobian(f"3 * p.z * (q.x - {x})")) == proof("toy_wa", "add-mixed")


def test_z_may_be_recovered_from_x_only_where_no_point_of_order_n_has_x_0():
    spec = next(spec for spec in (tiny("weierstrass", n) for n in (5, 7, 11, 13)) if group_of(spec).lift(0))
    assert not any(map(group_of(spec).in_subgroup, group_of(spec).lift(0)))
    assert "order n" in proof(spec, "recover-by-x").assumptions[0]
    with pytest.raises(Refusal, match="has a factor"):  # an addition is also given points of any other order
        proof(spec, "add-mixed", jacobian("q.x"))


def test_an_on_curve_test_may_vanish_nowhere_else_in_the_plane():
    group = group_of(toy_spec("toy_wa"))
    x = next(x for x in range(9) if not group.lift(x))
    assert f"P = ({x}, " in refused("toy_wa", "on-curve", f"r = r * (p.x - {x})").failing_input


RUN = "q.x * p.z^2 - p.x"
EDWARDS_POLE = "(p.z * q.z)^2 - d * p.x * q.x * p.y * q.y"
INVERTS = "it inverts more than a z"
BROKEN = [
    # z = 1 after a conversion
    ("toy_wa", "from-affine", jacobian("2"), "r->z is not 1"),
    ("toy_ed", "projective-from-affine", projective("-1"), "r->z is not 1"),
    ("toy_ed", "extensible-from-affine", projective("2") + "r.ta = 2 * r.ta", "r->z is not 1"),
    ("toy_jq", "unit-z", "r.x = p.x; r.y = p.y; r.z = p.z", "r->z is not 1"),
    # P = Q and P = -Q
    ("toy_wa", "add-mixed", jacobian("r.z"), "r->x is zero for every input, when Q = -P"),
    ("toy_wa", "add-mixed", where_zero(RUN, x="1"), INVERTS),
    ("toy_wa", "double-add", where_zero("r.z", z="p.x"), INVERTS),
    ("toy_wa", "add-sub", "h = h + 1 - h * (1 / h)", INVERTS),
    ("toy_wh", "double", where_zero("p.y", z="1"), INVERTS),
    # the identity
    ("toy_wa", "double", where_zero("p.z", z="1"), "r->z is not 0, when p.z = 0"),
    ("toy_wa", "add-mixed", where_zero("p.z", z="q.y"), "r->z is not 0, when p.z = 0"),
    ("toy_wa", "double-add", where_zero("p.z", z="p.x"), "r->z is not 0, when p.z = 0"),
    ("toy_edinc", "unit-z", "r.z = 1", "r->z is not 0, when p.z = 0"),
    ("toy_ed", "inverted-from-affine", where_zero("p.x", z="1"), INVERTS),
    ("toy_ed", "inverted-add", where_zero("r.z", y="1"), INVERTS),
    ("toy_ed", "inverted-double", where_zero("p.z", z="1"), "an inverted value has a factor"),
    ("toy_edinc", "inverted-to-affine", where_zero("p.x", x="1", y="1"), "r->x*r->y is not 0, when p.x = 0"),
    # incomplete laws
    ("toy_edinc", "projective-add", where_zero(EDWARDS_POLE, z="p.x"), INVERTS),
    ("toy_jqinc", "projective-add", where_zero("r.z", z="1"), INVERTS),
    # x alone
    ("toy_mont", "double", scaled("p.x", x=1, z=1), "the identity, x = 0 and the twist"),
    ("toy_mont", "double", scaled("p.z", x=1, z=1), "r->x is not a constant times"),
    ("toy_mont", "double", where_zero("p.z", z="1"), "an inverted value has a factor"),
    ("toy_mont", "ladder-step", "s.x = s.x * d.x; s.z = s.z * d.x", "s->x is not a constant times"),
    ("toy_mont", "ladder-step", "s.x = s.x * q.z * p.z; s.z = s.z * q.z * p.z", "s->x is not a constant times"),
]


@pytest.mark.parametrize(("toy", "name", "steps", "cause"), BROKEN, ids=[f"{c[1]}-{i}" for i, c in enumerate(BROKEN)])
def test_what_callers_rely_on_is_required(toy, name, steps, cause):
    error = refused(toy, name, steps)
    assert cause in error.cause and error.failing_input


def test_an_output_that_does_not_show_an_exception_is_refused(monkeypatch):
    """A right formula without inversions cannot fail this, so the contract is made to ask for more."""
    monkeypatch.setattr(contracts, "_signs_of_failure", lambda operation, source: ("r.x",))
    assert "r->x is not 0 when x(P) - x(Q) = 0" in refused("toy_wa", "add-mixed").cause


def test_a_complete_law_may_divide_by_its_denominators():
    assert len(proof("toy_ed", "projective-add", where_zero(EDWARDS_POLE, z="p.x")).assumptions) == 1


def test_a_step_may_scale_its_results_by_constants():
    assert proof("toy_mont", "ladder-step", scaled("3", x=1, z=1)).assumptions == ()


def test_the_contract_holds_under_the_interpreter():
    fields = fields_for(toy_spec("toy_wa"), opt="size")
    for name in ("double", "double-add"):  # enough to pay for an interpreter
        str(fields.formulas.named("weierstrass", name))
    subject, symbol = planted(fields, "add-mixed", jacobian("r.z"))
    assert "formula_steps" in subject.tables and "when Q = -P" in refusal(subject, symbol).cause


def test_the_contract_holds_in_assembly():
    fields = Fields(BundleBuilder(toy_spec("toy_wa"), Options(choose_target(None, "cortex-m4"), "t", frozenset())))
    subject, symbol = planted(fields, "add-mixed", jacobian("r.z"))
    assert symbol in subject.kernels.sequences and "when Q = -P" in refusal(subject, symbol).cause


def test_a_proof_states_its_contract():
    added = proof("toy_wa", "add-mixed")
    assert added.statement.endswith(
        "z = 0 when x(P) - x(Q) = 0; x = 0 when Q = P; x other than 0 when Q = -P and y(P) is not 0; z = 0 when p.z = 0"
    )
    assert added.assumptions[-1] == "none of these is 0: x(P) - x(Q)"
    assert "the new z = 1" in proof("toy_wa", "from-affine").statement


@pytest.mark.parametrize(
    ("toy", "name", "nonzero"),
    [
        ("toy_w0", "recover-by-x", "x(P); y(P)"),
        ("toy_wa", "recover-by-equation", "y(P); x(P) - x(Q)"),
        ("toy_ed", "x-squared", "a - d*k^2"),
        ("toy_mont", "ladder-step", "x(P) - x(-Q); x(P-Q); y(P); x(P) - x(Q)"),
    ],
)
def test_a_bundle_of_the_first_release_keeps_its_words(toy, name, nonzero):
    old = proof(toy, name, version="0.1.0")
    assert old.assumptions[-1] == f"none of these is 0: {nonzero}" and "RFC" not in old.statement


def test_the_version_buys_nothing():
    with pytest.raises(Refusal, match="when Q = -P"):
        proof("toy_wa", "add-mixed", jacobian("r.z"), version="0.1.0")


def law_of(spec):
    return Law(Field(spec.prime, spec.extension), spec.curve, on_curve=True)


@pytest.mark.parametrize("toy", ["toy_wh", "toy_mont", "toy_teda", "toy_edinc", "toy_jqinc"])
def test_every_zero_of_a_factor_is_found(toy):
    spec = toy_spec(toy)
    law, points = law_of(spec), all_points(spec)
    for text in ("x1", "y1", "x1^2 - 9", "y1 - x1 - 1", "x1*y1 - 7", "y1^3 + x1^2*y1 - 5*x1", "y1^4 - x1 - 1"):
        [factor, *_] = law.value(text).factors
        values = ({"x1": law.group.field(x), "y1": law.group.field(y)} for x, y in points)
        wanted = [point for point, at in zip(points, values) if law.algebra.value_at(factor, at) == 0]
        assert sorted(zeros_on_curve(law, factor)) == sorted(wanted)


@pytest.mark.parametrize("toy", ["toy_teda", "toy_edinc", "toy_jq", "toy_jqinc"])
def test_no_point_meets_a_pole_that_a_contract_rules_out(toy):
    """On a complete curve none does, and on any curve none of order n."""
    spec = toy_spec(toy)
    law, points = law_of(spec), all_points(spec)
    contract = contract_for(FormulaId(spec.curve.model, "add", ("projective",) * 2, ("projective",)), law)
    assert bool(contract.units) == law.group.complete != bool(contract.exceptions)
    poles = [*contract.units, *(each.pole for each in contract.exceptions)]
    met = [
        pair
        for pair in product(points[::40], points)
        for at in [dict(zip(("x1", "y1", "x2", "y2"), map(law.group.field, sum(pair, ()))))]
        if not all(law.algebra.is_nonzero_at(pole.function, at) for pole in poles)
    ]
    assert bool(met) != law.group.complete and not any(all(map(law.group.in_subgroup, pair)) for pair in met)
