"""Finds the stored schedules, and the answers in them, that no kernel of a shipped curve uses."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from curvesmith.arithmetic import linear
from curvesmith.arithmetic.field import FieldKernels, plans, shape_key
from curvesmith.cli.job import job_from_arguments
from curvesmith.kernels.compiler import write
from curvesmith.kernels.library import Library
from curvesmith.machine.choices import Choices
from curvesmith.machine.private import privately
from curvesmith.options import Upgrade
from curvesmith.resources import SPECS
from curvesmith.spec.load import load_shipped
from curvespec.kernels import Convention, factors_of

# The options under which each file of specs/schedules is read.
FILES = {
    "aarch64": ("--isa", "aarch64"),
    "armv6m": ("--isa", "armv6m"),
    "armv7em": ("--isa", "armv7em"),
    "armv7em-fpu": ("--cpu", "cortex-m4", "--fpu"),
    "avr": ("--cpu", "atmega128"),
    "avr-size": ("--isa", "avr", "--opt", "size"),
    "msp430": ("--cpu", "msp430f1611"),
    "rv32": ("--isa", "rv32"),
}
_HALVES = (Upgrade.HALF_PRODUCT, Upgrade.HALF_SQUARE, Upgrade.SUMS, Upgrade.CALLS, Upgrade.ASSEMBLY)


@cache
def _primes():
    return sorted({load_shipped(path.stem).prime for path in (SPECS / "curves").glob("*.yaml")})


@cache
def backend_of(file, halves=False):
    options = job_from_arguments([*FILES[file], "--prime", "2^127 - 1"]).options
    backend = Library(replace(options, opt="fit", upgrades=_HALVES) if halves else options).backend
    assert backend.schedule_name == file.removesuffix("-size")
    return backend


@cache
def _plans(file, halves):
    return [plan for prime in _primes() for plan in plans(prime, backend_of(file, halves), compact=False)]


def readers(file, key):
    """The variants that take their answers from this key, with private ones that fall back on it last."""
    halves, found = "karatsuba looped" in key, []
    backend = backend_of(file, halves)
    for plan in _plans(file, halves):
        if key.startswith(f"{shape_key(plan)} "):
            operation, *rest = key.removeprefix(shape_key(plan)).split()
            field = FieldKernels("fe", plan, backend.options, None)
            if operation in ("mul", "sqr", "add", "sub", "scale"):
                variants = field.variants(operation, *(int(word) for word in rest if word.isdigit()))
            else:
                variants = [linear.variant(field, factors)] if (factors := factors_of(operation)) else []
            if (convention := backend.convention(plan.limbs, plan.has_loops)) is not Convention.PLATFORM:
                variants += [privately(variant, convention) for variant in variants]
            found += [replace(variant, small=file.endswith("-size")) for variant in variants]
    return sorted((v for v in found if key in (v.key, v.like)), key=lambda variant: variant.key != key)


class _AllUsed(Exception):
    pass


class _Audit(Choices):
    """Strikes each answer off `unused` when it is taken, and stops the work when none is left."""

    def __init__(self, answers, unused):
        super().__init__(answers)
        self.unused = unused

    def __call__(self, question, options):
        if question in self.unused and self.answers[question] in options:
            self.unused.remove(question)
        if not self.unused:
            raise _AllUsed
        return super().__call__(question, options)


def unused(file, stored):
    """A line for each schedule or answer that goes unused. A kernel is compiled only as far as answers are left."""
    backend, faults = backend_of(file), []
    for key, schedule in stored.items():
        variants = [v for v in readers(file, key) if v.key == key or v.key not in stored]
        if not any(variant.key == key for variant in variants):
            faults.append(f"{key}: no such kernel")
            continue
        left = set(schedule.answers)
        with suppress(_AllUsed):
            for variant in variants if left else ():
                backend.compile(write(backend, variant, _Audit(schedule.answers, left)))
        faults += [f"{key}: {question}" for question in sorted(left)]
    return faults
