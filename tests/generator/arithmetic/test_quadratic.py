"""The fused kernels of Fp²: every method is proved, and is refused when broken."""

from random import Random

import pytest

from curveproof.errors import Refusal
from curvesmith.kernels.compiler import KernelCompiler
from support.kernels import generate

OPERATIONS = ["fe2_add", "fe2_sub", "fe2_sqr", "fe2_mul"]
PRIMES = ["2^127 - 5997", "2^127 - 1", "131", "2^64 - 189", "2^89 - 1", "2^160 - 2^31 - 1", "2^255 - 765"]
TARGETS = ["cortex-m4", "x86-64"]


def kernels(prime, isa, folder, operations=OPERATIONS, *options):
    (folder / "q.yaml").write_text(f"name: q\nprime: {prime}\nextension: i^2 + 1\n")
    return generate(["--spec", folder / "q.yaml", "--isa", isa, *options], operations)


@pytest.mark.parametrize("isa", TARGETS)
@pytest.mark.parametrize("prime", [*PRIMES[:3], *(pytest.param(p, marks=pytest.mark.long) for p in PRIMES[3:])])
def test_every_method_is_proved(prime, isa, tmp_path, monkeypatch):
    chosen = kernels(prime, isa, tmp_path)
    assert all(chosen.library.catalog.offers(operation, "fe2") for operation in ("add", "sub", "sqr", "mul"))
    assert len(chosen.prove().proofs) == len(OPERATIONS)
    everything = KernelCompiler.variants
    for method in [variant.method for variant in chosen.variants("fe2_mul")]:
        only = lambda *arguments, method=method: [r for r in everything(*arguments) if r.method == method]  # noqa: E731
        monkeypatch.setattr(KernelCompiler, "variants", only)
        forced = kernels(prime, isa, tmp_path, ["fe2_mul"])
        assert forced.compiled("fe2_mul").variant.method == method
        forced.prove()


@pytest.mark.long
@pytest.mark.parametrize("isa", TARGETS)
@pytest.mark.parametrize("reduction", ["pseudo-mersenne", "montgomery", "barrett"])
def test_with_every_reduction(reduction, isa, tmp_path):
    assert kernels("2^192 - 2^64 - 1", isa, tmp_path, OPERATIONS, "--reduce", reduction).prove().proofs


@pytest.mark.parametrize("kernel_name", OPERATIONS)
def test_a_dropped_instruction_is_refused(kernel_name, tmp_path):
    good = kernels(PRIMES[0], TARGETS[0], tmp_path, [kernel_name])
    lines = good.text.splitlines(keepends=True)
    work = [
        at
        for at, line in enumerate(lines)
        if line.split() and line.split()[0][:3] in ("uma", "adc", "sbc", "str", "stm")
    ]
    for at in Random(kernel_name).sample(work, 6):
        with pytest.raises(Refusal):
            good.edited("".join(lines[:at] + lines[at + 1 :])).prove()


@pytest.mark.parametrize(
    ("kernel_name", "claimed"), [("fe2_add", "fe2_sub"), ("fe2_sub", "fe2_add"), ("fe2_add", "fe2_mul")]
)
def test_the_contract_comes_from_the_name(kernel_name, claimed, tmp_path):
    good = kernels(PRIMES[0], TARGETS[0], tmp_path, [kernel_name])
    with pytest.raises(Refusal, match="does not follow"):
        good.edited(good.text.replace(kernel_name, claimed)).prove()
