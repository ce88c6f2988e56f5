"""--opt fit: each budget is met by the real compiler, more flash is never slower, and every mixture proves."""

import json
import re
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from curveproof.prove.kernels import prove_kernels
from curveproof.verify import verify
from curvesmith.bundle.build import render, render_as_told
from curvesmith.bundle.estimate import measured
from curvesmith.bundle.upgrades import in_order
from curvesmith.cli.job import job_from_arguments
from curvesmith.kernels.library import Library
from curvesmith.options import STEPS, Upgrade
from curvespec.api import public_functions
from curvespec.kernels import KernelId
from curvetest.api import handles_secrets
from curvetest.bench import footprint
from curvetest.subject import Subject
from curvetest.workloads import Workloads
from support.command import gen, snapshot
from support.sweep import check
from support.toy import toy_file

CPUS = ("cortex-m4", "atmega2560", "cortex-m0plus", "cortex-m3", "rv32imc", "msp430f1611")
# The sizes of the first two have been measured, and those of the others are in part estimated.
REQUESTS = {
    "curve25519 ecdh": ["ecdh"],
    "p256 ecdh,sign,verify": ["ecdh", "ecdsa_sign"],
    "secp256k1 verify,encode": ["ecdsa_verify"],
    "curve1174 point": ["point_mul", "point_mul_base"],
}
QUICK = (("cortex-m4", "curve25519 ecdh"),)
ALIGNMENT = 1.001  # code that moves may gain a few cycles of padding
X25519 = ("--curve", "curve25519", "--cpu", "cortex-m4", "--ops", "ecdh", "--opt", "fit")


def job_for(cpu, request):
    curve, ops = request.split()
    return job_from_arguments(["--curve", curve, "--cpu", cpu, "--ops", ops, "--opt", "fit", "--prefix", "t"])


def cycles_of(subject, name):
    calls = Workloads(subject, 0, 1 if handles_secrets(subject.functions[name]) else 4).of(name).calls
    return sum(subject.program.call(subject.symbol(name), *call).cycles for call in calls)


@pytest.mark.parametrize(
    ("cpu", "asked"),
    [
        pytest.param(cpu, each, marks=[pytest.mark.long] * ((cpu, each) not in QUICK))
        for cpu in CPUS
        for each in REQUESTS
    ],
)
def test_drawn_budgets_are_met_and_more_flash_is_never_slower(cpu, asked):
    job, random, cycles = job_for(cpu, asked), Random(cpu + asked), []
    least, most = render_as_told(job.spec, job.options).estimate.flash, render(job.spec, job.options).estimate.flash
    for budget in (least, *sorted(random.randrange(least, most) for _ in range(2)), most):
        bundle = render(job.spec, replace(job.options, max_flash=budget)).bundle
        with Subject(bundle, timed=True) as subject:
            assert subject.program.flash(*public_functions(bundle)) <= budget
            cycles.append([cycles_of(subject, name) for name in REQUESTS[asked]])
    assert all(new <= ALIGNMENT * old for pair in pairwise(cycles) for old, new in zip(*pair, strict=True)), cycles
    assert cycles[-1][0] < 0.7 * cycles[0][0]


@pytest.mark.parametrize(
    ("cpu", "toy"),
    [
        pytest.param(cpu, toy, marks=[pytest.mark.long] * ((cpu, toy) != ("cortex-m0plus", "toy_mont")))
        for cpu in CPUS
        for toy in ("toy_wm3", "toy_w0", "toy_ed", "toy_mont", "toy_fp2")
    ],
)
def test_mixtures_of_upgrades_prove_and_run(tmp_path, cpu, toy):
    job = job_from_arguments(["--spec", str(toy_file(toy, tmp_path)), "--cpu", cpu, "--opt", "fit"])
    order = in_order(job.spec, job.options)
    for count in Random(cpu + toy).sample(range(1, len(order)), 2):
        bundle = render_as_told(job.spec, replace(job.options, upgrades=order[:count])).bundle
        unproved = {*public_functions(bundle)} - {proof.function for proof in verify(bundle).proofs}
        assert {name.rpartition("_")[2] for name in unproved} <= {"supported", "selftest"}
        check(bundle)


@pytest.mark.parametrize("cpu", CPUS)
def test_the_order_has_every_step_once_and_each_after_what_it_needs(cpu):
    job = job_for(cpu, "p256 default")
    order = in_order(job.spec, job.options)
    left_out = () if cpu not in ("cortex-m4", "rv32imc") else (Upgrade.HALF_PRODUCT, Upgrade.HALF_SQUARE)
    assert sorted(order) == sorted(each for each in Upgrade if each not in left_out for _ in range(STEPS.get(each, 1)))
    assert order.index("product") < order.index("square") and order.index("calls") < order.index("formulas")


@pytest.mark.parametrize(
    ("cpu", "asked"),
    [
        pytest.param(cpu, each, marks=[pytest.mark.long] * ((cpu, each) != ("cortex-m0plus", "curve25519 ecdh")))
        for cpu in CPUS
        for each in (*REQUESTS, "p384 ecdh", "p521 verify")
    ],
)
def test_every_step_of_the_order_renders_and_none_frees_much_flash(cpu, asked):
    """The search for a budget bisects the order."""
    job = job_for(cpu, asked)
    order = in_order(job.spec, job.options)
    bundles = (render_as_told(job.spec, replace(job.options, upgrades=order[:n])) for n in range(len(order) + 1))
    sizes = [each.estimate.flash for each in bundles]
    assert all(new >= 0.95 * old for old, new in pairwise(sizes)), [*zip(("none", *order), sizes, strict=True)]


@pytest.mark.parametrize("cpu", ["atmega2560", "cortex-m0plus", pytest.param("msp430f1611", marks=pytest.mark.long)])
def test_a_product_in_halves_lies_between_the_loop_and_the_unrolled_one(cpu):
    def product(*upgrades):
        job = job_from_arguments(["--curve", "p192", "--cpu", cpu, "--ops", "ecdh", "--opt", "fit"])
        library = Library(replace(job.options, upgrades=upgrades))
        library.field("fe", job.spec.prime)
        return library.compiler.kernel(KernelId("mul", field="fe")).routine

    looped, halves, unrolled = product(), product(Upgrade.HALF_PRODUCT), product(Upgrade.PRODUCT)
    assert looped.size < halves.size < unrolled.size and looped.cycles > halves.cycles > unrolled.cycles


@pytest.mark.parametrize(
    ("cpu", "curve"),
    [
        pytest.param(cpu, curve, marks=[pytest.mark.long] * ((cpu, curve) != ("cortex-m0plus", "p256")))
        for cpu in ("atmega2560", "cortex-m0plus", "cortex-m3", "msp430f1611", "msp430fr5969")
        for curve in ("p256", "curve25519", "p224", "brainpoolp256r1")
    ],
)
def test_products_in_halves_prove(cpu, curve):
    job = job_for(cpu, f"{curve} ecdh")
    bundle = render_as_told(job.spec, replace(job.options, upgrades=(Upgrade.HALF_PRODUCT, Upgrade.HALF_SQUARE))).bundle
    assert "each of Karatsuba's products" in bundle.files["t_kernels.S"]
    assert {"t_fe_mul", "t_fe_sqr"} <= {proof.function for proof in prove_kernels(bundle).proofs}


def test_a_loops_counter_is_not_set_before_the_argument_in_its_register_is_stored():
    job = job_for("cortex-m3", "curve25519 ecdh")
    upgrades = (Upgrade.HALF_PRODUCT, Upgrade.HALF_SQUARE, Upgrade.SUMS, Upgrade.CALLS, Upgrade.ASSEMBLY)
    bundle = render_as_told(job.spec, replace(job.options, upgrades=upgrades)).bundle
    assert "t_fe_bare_sqr" in {proof.function for proof in prove_kernels(bundle).proofs}


def test_without_room_for_a_square_formulas_in_assembly_call_the_product():
    job = job_for("cortex-m0plus", "p192 ecdh")
    upgrades = (Upgrade.HALF_PRODUCT, Upgrade.SUMS, Upgrade.CALLS, Upgrade.ASSEMBLY)
    kernels = render_as_told(job.spec, replace(job.options, upgrades=upgrades)).bundle.files["t_kernels.S"]
    assert "t_fe_bare_mul:" in kernels and "t_fe_bare_sqr" not in kernels


def test_the_sizes_of_the_usual_pieces_are_stored():
    job = job_for("cortex-m4", "p256 ecdh,sign,verify")
    for upgrades in ((), in_order(job.spec, job.options)):
        pieces = render_as_told(job.spec, replace(job.options, upgrades=upgrades)).estimate.pieces
        assert [each.key for each in pieces if each.key not in measured("armv7em").pieces] == [], "run `make sizes`"


def test_the_command_says_what_it_chose_and_needs_no_toolchain(workdir, monkeypatch):
    result = gen(*X25519, "--max-flash", "4K", "--out", "a")
    assert result.status == 0 and re.search(r"fit took: product \+ .*about [\d,]+ bytes", result.out)
    command = json.loads((workdir / "a" / "curve25519.json").read_text())["request"]["command"]
    monkeypatch.setenv("PATH", "")
    assert gen(*command.split()[1:], "--out", "b").status == 0
    assert snapshot(workdir / "a") == snapshot(workdir / "b")
    assert gen(*X25519, "--max-flash", "6K", "--out", "a", "--check").status == 1


@pytest.mark.parametrize("budget", ["flash", "stack"])
def test_a_budget_that_nothing_meets_names_the_least_that_would_do(workdir, budget):
    result = gen(*X25519, f"--max-{budget}", "100")
    assert result.status == 1 and not snapshot(workdir)
    least = int(re.search(rf"--max-{budget} (\d+)", result.err)[1])
    job = job_from_arguments([*X25519, f"--max-{budget}", str(least)])
    assert getattr(footprint(render(job.spec, job.options).bundle), budget) <= least


def test_it_names_no_upgrade_of_a_part_that_the_bundle_lacks():
    job = job_from_arguments(X25519)
    taken = render(job.spec, job.options).bundle.strategies["upgrades"]
    assert "square" in taken and not re.search("window|comb|odd|scans|hash|pads|scalar-inverse", taken)


def test_a_refusal_names_the_strategies_that_are_fixed(workdir):
    assert "leave --mul at auto" in gen(*X25519, "--max-flash", "100", "--mul", "karatsuba").err


def test_a_short_stack_costs_the_window_and_not_the_rest():
    job = job_for("cortex-m4", "p256 ecdh")
    bundle = render(job.spec, replace(job.options, max_stack=900)).bundle
    assert footprint(bundle).stack <= 900
    assert "product" in bundle.strategies["upgrades"] and "window 2/2" not in bundle.strategies["upgrades"]


def test_it_is_refused_where_the_size_of_c_is_unknown(workdir):
    result = gen("--curve", "p256", "--isa", "c", "--opt", "fit")
    assert result.status == 2 and "use --opt speed or --opt size" in result.err
