"""Carries lowered to a flag are checked, and carries lowered to comparisons give the right results."""

from dataclasses import replace
from itertools import product
from random import Random

import pytest

from curvesmith.arithmetic import logic
from curvesmith.arithmetic.field import FieldKernels
from curvesmith.arithmetic.shape import Plan, reductions
from curvesmith.cli.job import job_from_arguments
from curvesmith.kernels.library import Library
from curvesmith.machine.builder import KernelBuilder
from curvesmith.machine.carries import LostCarry
from curvesmith.machine.choices import Choices
from curvesmith.machine.costs import KernelCosts
from curvesmith.machine.variant import Table, parameters
from support.evaluation import evaluate
from support.kernels import TARGETS, edgy

WITH_A_FLAG = [target for target in TARGETS if target != "rv32"]
PRIMES = [2**127 - 5997, 2**128 - 159, 2**192 - 2**64 - 1, 2 * 3**80 + 217]
RESULTS = {
    "mul": lambda a, b: a * b,
    "sqr": lambda a, b: a * a,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "neg": lambda a, b: -a,
    "freeze": lambda a, b: a,
}


def options_for(target):
    return job_from_arguments([*TARGETS[target], "--prime", "2^61 - 1"]).options


def builder_for(target):
    b = Library(options_for(target)).backend.builder(parameters("P_limb x, P_limb y"), Choices())
    return b, *b.arguments


def without_flag(variant, bits, costs=None):
    """The variant as the plain builder writes it, which has no flag."""
    b = KernelBuilder(bits, variant.parameters, Choices())
    b.costs = costs or b.costs
    variant.write(b)
    b.lower_carries()
    return b


@pytest.mark.parametrize("target", WITH_A_FLAG)
def test_a_carry_straight_from_its_addition_goes_into_the_flag(target):
    b, x, y = builder_for(target)
    b.add(x, y, b.add(x, y)[1])
    b.lower_carries()
    assert [(op.name, op.carry_in, op.carry_out) for op in b.ops] == [("add", None, None), ("adc", None, None)]


@pytest.mark.parametrize(
    ("target", "between"),
    [
        *product(WITH_A_FLAG, ("add", "sub", "loop")),
        ("avr", "mul"),
        ("msp430", "and"),
        ("x86-64", "xor"),
        ("x86-64", "shl"),
    ],
)
def test_an_overwritten_flag_is_refused(target, between):
    b, x, y = builder_for(target)
    _, carry = b.add(x, y)
    b.op(between, x, y)
    b.add(x, y, carry)
    with pytest.raises(LostCarry, match=f"{between} overwrites the flag before adc"):
        b.lower_carries()


@pytest.mark.parametrize("target", ["armv7em", "msp430"])
def test_a_borrow_is_no_carry_where_the_flag_holds_it_inverted(target):
    b, x, y = builder_for(target)
    b.add(x, y, b.subtract(x, y)[1])
    with pytest.raises(LostCarry, match="adc cannot take the carry of sub"):
        b.lower_carries()


def test_a_carry_must_be_named():
    b, x, y = builder_for("avr")
    b.add(x, y)
    b.op("adc", x, y)
    with pytest.raises(LostCarry, match="adc names no carry"):
        b.lower_carries()


def test_the_two_flags_of_x86_are_kept_apart():
    b, x, y = builder_for("x86-64")
    _, cleared = b.op_with_carry("clear")
    _, carry = b.op_with_carry("adcx", x, y, carry=cleared)
    b.op("adox", x, y, carry=carry)
    with pytest.raises(LostCarry, match="adox"):
        b.lower_carries()


@pytest.mark.parametrize(("name", "sign"), [("add", 1), ("sub", -1)])
def test_comparisons_find_every_carry_of_tiny_limbs(name, sign):
    b = KernelBuilder(2, parameters("void *r, const void *a, const void *b"), Choices())
    xs, ys = b.read(b.pointer("a"), 3), b.read(b.pointer("b"), 3)
    b.write(b.pointer("r"), b.chain(name, b.pad(xs, 5), b.pad(ys, 5)))
    b.lower_carries()
    for x, y in product(range(64), repeat=2):
        assert evaluate(b, {"a": x, "b": y})[0] == (x + sign * y) % 4**5


@pytest.mark.parametrize("bits", [16, 32, 64])
@pytest.mark.parametrize("p", PRIMES, ids=hex)
def test_field_kernels_are_right_with_comparisons(p, bits):
    plans = [Plan(p, bits, reduction) for reduction in reductions(p, bits)]
    plans += [replace(plans[0], looped=True), Plan(p, bits, "montgomery", looped=True, compact=True)]
    random, tables = Random(0), {"modulus": p}
    for plan, operation in product(plans, RESULTS):
        if plan.looped and operation == "sqr":  # it calls the product
            continue
        field = FieldKernels("fe", plan, options_for("c32"), lambda name, _, plan=plan: Table(name, plan.limbs))
        radix = plan.radix if operation in ("mul", "sqr") else 1
        for variant in field.variants(operation):
            kernel = without_flag(variant, bits)
            assert any(op.name == "less" for op in kernel.ops)
            for _ in range(8):
                a, b = edgy(random, plan.bound, p), edgy(random, plan.bound, p)
                r, _ = evaluate(kernel, {"a": a, "b": b, **tables})
                assert r < (p if operation == "freeze" else plan.bound)
                assert (r * radix - RESULTS[operation](a, b)) % p == 0, variant.key


@pytest.mark.parametrize("limbs", [3, 20])
def test_integer_kernels_are_right_with_comparisons(limbs):
    random, bound = Random(0), 1 << 32 * limbs
    add, sub, less, is_zero = (without_flag(logic.PLAIN[name](limbs), 32) for name in ("add", "sub", "less", "is_zero"))
    for a, b in [(0, 0), (bound - 1, 1), *((edgy(random, bound), edgy(random, bound)) for _ in range(40))]:
        inputs = {"a": a, "b": b}
        assert evaluate(add, inputs) == ((a + b) % bound, a + b >= bound)
        assert evaluate(sub, inputs) == ((a - b) % bound, a < b)
        assert evaluate(less, inputs)[1] == (a < b)
        assert evaluate(is_zero, inputs)[1] == (a == 0)


@pytest.mark.parametrize("costs", [KernelCosts(), KernelCosts(scan_by_sign_up_to=8)])
def test_a_table_scan_is_right_with_comparisons(costs):
    kernel, table = without_flag(logic.scan(5, 3, is_unrolled=False), 32, costs), Random(0).getrandbits(5 * 96)
    for index in range(5):
        assert evaluate(kernel, {"table": table, "index": index})[0] == (table >> 96 * index) % 2**96
