"""Adapters and layouts in the command, in gen.yaml and in the record."""

import json

import pytest

from benchmarks import adapters, store
from curvesmith.bundle.build import render
from curvesmith.cli.job import job_from_arguments
from curvesmith.resources import SPECS
from support.command import append, copy_of, gen, snapshot

SMALL = ("--curve", "p256", "--cpu", "cortex-m4", "--opt", "size", "--ops", "verify")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--curve fourq --isa c --adapter psa", "has no curve with the numbers of fourq"),
        ("--prime 251 --isa c --adapter micro-ecc", "has no curve"),
        ("--curve p521 --isa c --adapter mcuboot", "choose from p256, p384, curve25519"),
        ("--curve p256 --isa c --adapter pssa", "psa"),
        ("--curve p256 --isa c --adapter psa --ops hash", "would have no function"),
        ("--curve ed448 --isa c --adapter psa --ops ecdh --opt size", "would have no function"),
        ("--curve p192 --isa c --adapter micro-ecc --ops ecdh --opt size --hook draw", "already uses"),
        ("--curve p256 --isa c --adapter psa --prefix p256", "prefix"),
        ("--curve p256 --isa c --adapter psa --layout cargo", "a Rust crate"),
        ("--curve p256 --isa c --adapter mcuboot --external-hash h.h", "could boot a forgery"),
        ("--curve p256 --isa c --layout cargo --external-hash h.h", "cannot be given a hash in C"),
        ("--prime 251 --isa c --layout cargo", "a crate has no field arithmetic"),
        ("--curve p256 --isa avr --layout zephyr", "Zephyr does not run on avr"),
    ],
)
def test_what_cannot_work_is_refused(workdir, options, cause):
    result = gen(*options.split())
    assert result.status == 2 and cause in result.err and "fix:" in result.err and not snapshot(workdir)


def test_another_edwards_generator_is_not_ed25519(workdir):
    text = (SPECS / "curves" / "curve25519.yaml").read_text()
    (workdir / "mine.yaml").write_text(text.replace("x: 0x2169", "x: -0x2169"))
    result = gen("--spec", "mine.yaml", "--isa", "c", "--adapter", "mcuboot")
    assert result.status == 2 and "has no curve with the numbers" in result.err


def test_a_file_given_as_a_curve_is_pointed_to_the_right_option(workdir):
    assert "use --spec mine.yaml" in gen("--curve", "mine.yaml", "--isa", "c").err


def test_an_adapter_may_call_the_hook():
    options = "--curve ed25519 --isa c --opt size --ops verify --adapter mcuboot,psa --hook feed"
    job = job_from_arguments(options.split())
    assert any(" feed();" in text for text in render(job.spec, job.options).files.values())


@pytest.mark.parametrize("layout", ["flat", pytest.param("zephyr", marks=pytest.mark.long)])
def test_gen_yaml_check_and_verify(workdir, layout):
    folder = copy_of(workdir / "out", *SMALL, "--adapter", "psa,mcuboot,micro-ecc", "--layout", layout)
    target = f"curve: p256, cpu: cortex-m4, opt: size, ops: verify, layout: {layout}, out: out"
    (workdir / "gen.yaml").write_text(f"targets:\n  - {{{target}, adapter: [micro-ecc, psa, mcuboot]}}\n")
    assert gen("--check").status == 0

    record = json.loads((folder / "cs_p256.json").read_text())
    claimed = record["adapter_functions"]
    assert {"cs_p256_transparent_verify_hash", "bootutil_ecdsa_verify", "uECC_verify"} <= claimed.keys()
    assert {each["status"] for each in claimed.values()} == {"tested"}

    append(next(folder.rglob("cs_p256_uecc.c")), "int mine;\n")
    checked, verified = gen("--check"), gen("verify", folder, "--strict")
    assert checked.status == 1 and "cs_p256_uecc.c" in checked.out + checked.err
    assert verified.status == 0 and "cs_p256_uecc.c" in verified.out + verified.err


def test_proved_code_cannot_include_an_adapters_file(workdir):
    folder = copy_of(workdir / "out", *SMALL, "--adapter", "psa,mcuboot,micro-ecc", "--layout", "flat")
    append(folder / "cs_p256_ecdsa.c", '#include "uECC.h"\n')
    result = gen("verify", folder)
    assert result.status == 1 and "cs_p256_ecdsa.c" in result.err


def test_the_record_cannot_call_an_adapter_proved(workdir):
    folder = copy_of(workdir / "out", *SMALL, "--adapter", "psa,mcuboot,micro-ecc", "--layout", "flat")
    record = json.loads((folder / "cs_p256.json").read_text())
    record["adapter_functions"]["uECC_verify"]["status"] = "proved"
    (folder / "cs_p256.json").write_text(json.dumps(record))
    result = gen("verify", folder)
    assert result.status != 0 and "uECC_verify" in result.err


def test_an_adapter_adds_under_two_percent_on_the_cortex_m4():
    cycles = adapters.cycles()
    for name, count in cycles.items():
        assert count < 1.02 * cycles[f"direct_{name.partition('_')[2]}"], name
    assert cycles == pytest.approx(store.load(store.FIGURES)["adapters-m4"], rel=0.002)
