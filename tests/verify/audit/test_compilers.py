"""Whole images pass the audit under each compiler and its flags, and the stack bound is close to what is measured."""

from itertools import product

import pytest

from curveproof.audit.check import audit
from curveproof.folder import read_bundle
from curveproof.machine.elf import LinkedImage
from curvespec.api import functions_of
from curvetest.subject import Subject
from curvetest.workloads import Workloads
from support.auditing import CLANG, PARTS, audited, linked
from support.bundles import unproved

SAMPLE = [("p256", "cortex-m4", CLANG, "-O2 -flto")]
PORTABLE = [("atmega2560", 16), ("cortex-m0", 16), ("cortex-m4", 32), ("host", 64)]


def builds():
    levels = [f"-O{level}{lto}" for level in "0gs23" for lto in ("", " -flto")]
    for each in product(("p256", "curve25519"), PARTS, (None, CLANG), levels):
        if each[2] or not each[1].startswith("msp430"):  # clang is the usual compiler there
            yield pytest.param(*each, marks=() if each in SAMPLE else pytest.mark.long)


def passes(folder, found):
    assert list(map(str, found.faults)) == [] and found.absent == []
    for function, verdict in zip(functions_of(read_bundle(folder)), found.functions, strict=True):
        assert verdict.constant_time == ("proved" if any(each.secret for each in function.parameters) else "not needed")
        assert verdict.wiped == ("proved" if function.wipes else "not needed")


@pytest.mark.parametrize(("curve", "cpu", "cc", "flags"), list(builds()))
def test_a_whole_image_passes(curve, cpu, cc, flags, tmp_path):
    folder = unproved("--curve", curve, *PARTS[cpu])
    found = audited(folder, linked(folder, cpu, tmp_path, *flags.split(), cc=cc), results=True)
    passes(folder, found)
    keys = [each for each in found.functions if each.function.endswith(("_keypair", "_public_key", "_ecdh"))]
    assert "-flto" in flags or {each.result for each in keys if "eddsa" not in each.function} == {"proved"}


@pytest.mark.long
@pytest.mark.parametrize("cc", [None, CLANG])
@pytest.mark.parametrize("flags", ["-O0", "-Os", "-O3 -flto"])
@pytest.mark.parametrize(("cpu", "bits"), PORTABLE)
def test_portable_c_passes(cpu, bits, flags, cc, tmp_path):
    folder = unproved("--curve", "p192", "--isa", "c", "--limb-bits", bits, "--opt", "size")
    passes(folder, audited(folder, linked(folder, cpu, tmp_path, *flags.split(), cc=cc)))


def stack_cases():
    yield "p192", "atmega2560", "ecdh,sign,verify"
    for curve, cpu in product(("p256", "curve25519"), PARTS):
        yield pytest.param(curve, cpu, "ecdh,sign,verify,hash", marks=pytest.mark.long)


@pytest.mark.parametrize(("curve", "cpu", "ops"), list(stack_cases()))
def test_the_stack_bound_is_never_below_what_is_measured_and_not_far_above(curve, cpu, ops):
    built = read_bundle(unproved("--curve", curve, *PARTS[cpu], "--ops", ops))
    names = [each.name for each in functions_of(built) if each.name.endswith(("ecdh", "keypair", "sign", "verify"))]
    with Subject(built, cpu) as subject:
        found = audit(built, LinkedImage(subject.program.image(subject.symbol(names[0])).path), only=names)
        for name, verdict in zip(names, found.functions, strict=True):
            measured = max(subject.call(name, *call).stack for call in Workloads(subject, 0, 2).of(name).calls)
            assert measured <= verdict.stack <= 1.1 * measured, name


@pytest.mark.long
@pytest.mark.parametrize("flags", ["-O0", "-Os", "-O2", "-O3 -flto"])
@pytest.mark.parametrize("cpu", PARTS)
@pytest.mark.parametrize(("curve", "ops"), [("secp256k1", "scalar,group,kdf,recover,schnorr"), ("ed448", "sign,hash")])
def test_the_operations_for_protocols_pass(curve, ops, cpu, flags, tmp_path):
    folder = unproved("--curve", curve, *PARTS[cpu], "--ops", ops, "--opt", "size")
    passes(folder, audited(folder, linked(folder, cpu, tmp_path, *flags.split())))
