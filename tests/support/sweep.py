"""A user's whole path, for the sweeps: generate a bundle, prove it, and run it against the model."""

import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis.strategies import SearchStrategy

from curvesmith.arithmetic.shape import reductions
from curvesmith.bundle.build import build
from curvesmith.cli.job import job_from_arguments
from curvesmith.curve.coordinates import choices
from curvesmith.errors import UsageError
from curvesmith.options import STRATEGIES
from curvespec.api import public_functions
from curvespec.bundle import Bundle
from curvespec.spec import Spec
from curvetest.reference.groups import ByteGroup, group_of
from curvetest.suite import MODEL_CHECKS, PASSED, check_bundle
from support.kernels import check_field

# The roomiest part of each back end, and portable C at each width.
BACK_ENDS = {
    "avr": ("--cpu", "atmega2560"),
    "msp430": ("--cpu", "msp430f1611"),
    "mpy32": ("--cpu", "msp430fr5994"),
    "armv6m": ("--cpu", "cortex-m0plus"),
    "armv7m": ("--cpu", "cortex-m3"),
    "rv32": ("--cpu", "rv32imc"),
    "aarch64": ("--isa", "aarch64"),
    "armv7em": ("--cpu", "cortex-m4"),
    "x86-64": ("--isa", "x86-64"),
    "c16": ("--isa", "c", "--limb-bits", "16"),
    "c32": ("--isa", "c", "--limb-bits", "32"),
    "c64": ("--isa", "c", "--limb-bits", "64"),
}


def limb_bits(back_end: str) -> int:
    return job_from_arguments(["--prime", "251", *BACK_ENDS[back_end]]).options.target.limb_bits


def strategies(spec: Spec, limb_bits: int) -> tuple[dict[str, Sequence[str]], str]:
    """Each option's values for this spec, and the operations that use them all."""
    values = {name: STRATEGIES[name][1:] for name in ("mul", "sqr", "inverse")}
    values["reduce"] = reductions(spec.prime, limb_bits)
    curve = spec.curve
    if curve is None or (curve.model == "montgomery" and curve.edwards is None):
        return values, "field,ecdh" if curve else "field"
    signs = curve.edwards is not None
    group = ByteGroup(group_of(spec).field, curve.edwards) if signs else group_of(spec)
    values["coords"] = [each.name for each in choices(group) if not (signs and each.infinite_identity)]
    halves = curve.model == "weierstrass" and not spec.extension and curve.a == 0 and spec.prime % 3 == 1
    values["scalar-mul"] = ["ladder"] if signs else ["ladder", "window", *["glv"] * (spec.extension or halves)]
    values["double-mul"] = ["wnaf", "wnaf3", *["jsf", "jsf5"] * (curve.model == "weierstrass"), *["glv"] * halves]
    values["double-mul"] += ["full"] * signs
    return values, "field,ecdh,sign,verify" if signs else "field,point"


def proved(*arguments: object) -> Bundle:
    """What `gen ARGUMENTS` writes, with every function proved. The command is printed, so that a failure shows it."""
    words = [str(argument) for argument in arguments]
    print("gen", shlex.join(words))
    target = job_from_arguments(words)
    built = build(target.spec, target.options)
    claims = json.loads(built.files[next(name for name in built.files if name.endswith(".json"))])["functions"]
    tested = {
        name.removeprefix(f"{built.bundle.prefix}_") for name, each in claims.items() if each["status"] == "tested"
    }
    assert tested <= {"cpu_supported", "selftest"}
    return built.bundle


def check_strategies(arguments: Sequence[object], strategies: Mapping[str, str], folder: Path) -> None:
    """A product that is asked for by name is unrolled. Where the two outgrow the part, `gen` must say so; then each is
    proved and run alone, and the bundle is made with `auto` for them."""

    def words(*left_out: str) -> list[object]:
        return [*arguments, *(f"--{name}={value}" for name, value in strategies.items() if name not in left_out)]

    try:
        bundle = proved(*words())
        asked = {name: strategies[name] for name in ("mul", "sqr", "reduce") if strategies.get(name, "auto") != "auto"}
        assert asked.items() <= bundle.strategies.items()
    except UsageError as error:
        if "the bundle cannot fit" not in error.cause:
            raise
        for operation in ("fe_mul", "fe_sqr"):
            check_field(words(), folder / operation, [operation], trials=6)
        bundle = proved(*words("mul", "sqr"))
    check(bundle)


def check(bundle: Bundle, *others: str, cpu: str | None = None) -> None:
    """The smoke test of `gen test` for every public function, and the `others` of its checks that apply."""
    report = check_bundle(bundle, cpu=cpu, effort=0, only=[*MODEL_CHECKS, *others])
    assert report.passed, report.text()
    passed = {name for verdict in report.checks if verdict.status == PASSED for name in verdict.name.split(", ")}
    assert {name.removeprefix(f"{bundle.prefix}_") for name in public_functions(bundle)} <= passed


def for_each(strategy: SearchStrategy, examples: int, name: str, test: Callable) -> None:
    """Run the test on so many draws, seeded by the name. Each is too slow to shrink."""
    seen = []

    @seed(name)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def run(drawn):
        seen.append(drawn)
        assume(drawn != seen[0])  # Hypothesis always starts with the smallest
        test(drawn)

    run()
