"""The project of each earlier release still proves, regenerates, and serves the C that was written for it."""

import hashlib
import shutil

import pytest
import yaml

from curveproof.folder import read_bundle
from curvesmith import __version__
from curvetest.calls import Out
from curvetest.program import build
from curvetest.reference import ecdsa, keys
from curvetest.reference.groups import byte_length
from releases.add import releases
from support.command import gen, snapshot
from support.images import sources_of
from support.protocols import STRICT

EARLIER = [release for release in releases() if release.name != __version__]
PARTS = {"avr": "atmega328p", "msp430": "msp430f1611", "armv7em": "cortex-m4", "x86-64": "host", "c": "host"}


def folders(release):
    return [target["out"] for target in yaml.safe_load((release / "gen.yaml").read_text())["targets"]]


@pytest.mark.parametrize(
    "folder",
    [pytest.param(release / out, id=f"{release.name}-{out}") for release in EARLIER for out in folders(release)],
)
def test_a_bundle_proves_as_it_was_written(folder):
    """The current version's are left to test_version.py, which generates and proves them and compares every byte."""
    assert read_bundle(folder).version == folder.parent.name
    result = gen("verify", folder)
    assert result.status == 0, result.out + result.err


@pytest.mark.parametrize("release", EARLIER, ids=lambda release: release.name)
def test_a_project_is_stale_then_regenerates_and_runs(release, tmp_path):
    project = shutil.copytree(release, tmp_path / "project")
    config = ("--config", project / "gen.yaml")

    result = gen(*config, "--check")
    causes = [line.strip() for line in result.out.splitlines() if line.startswith("  cause: ")]
    assert result.status == 1
    cause = f"cause: the generator's version changed: {release.name} -> {__version__}"
    assert causes == [cause] * len(folders(release))
    assert snapshot(project) == snapshot(release)

    result = gen(*config)
    assert result.status == 0, result.err
    assert {read_bundle(project / out).version for out in folders(release)} == {__version__}
    assert gen(*config, "--check").status == 0

    for out, part in PARTS.items():
        check_agreement(project, out, part)
    check_signing(project)
    check_signing(release)


def check_agreement(project, out, part):
    spec = read_bundle(project / out).spec
    size = byte_length(spec.prime if spec.curve.model == "montgomery" else spec.curve.order)
    ours, theirs = (number.to_bytes(size) for number in (23, 41))
    secret = keys.ecdh(spec, ours, keys.public_key(spec, theirs))
    files = [project / "program" / "agree.c", *sources_of(project / out)]
    with build(files, part, cflags=[*STRICT, f"-I{project / out}"], timed=False) as machine:
        result = machine.call("agree", Out(len(secret)), ours, theirs)
    assert (result.value, result.out) == (0, secret)


def check_signing(project):
    signature = ecdsa.sign(read_bundle(project / "c").spec, b"\x17", hashlib.sha256(b"image").digest())
    files = [project / "program" / "sign.c", *sources_of(project / "c", project / "external")]
    with build(files, "host", cflags=[*STRICT, f"-I{project / 'program'}"], timed=False) as machine:
        result = machine.call("sign", Out(len(signature)), b"\x17", b"image", 5)
    assert (result.value, result.out) == (0, signature)
