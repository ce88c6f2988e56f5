"""Records what this version writes, as a release: see README.md."""

import hashlib
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from curvesmith import __version__, main
from curvesmith.bundle.build import render
from curvesmith.cli.job import job_from_arguments

FOLDER = Path(__file__).resolve().parent
# What the toy bundles leave out: real sizes on each ISA, each signature scheme, each model and each kind of prime.
REQUESTS = (
    "--curve p256 --cpu atmega2560",
    "--curve curve25519 --cpu cortex-m4",
    "--curve secp256k1 --isa x86-64",
    "--curve sm2 --cpu msp430f5529 --opt size",
    "--curve curve25519 --isa c --limb-bits 16 --opt size --external-hash my_hash.h",
    "--curve bp256 --isa c --limb-bits 64 --layout arduino",
    "--curve fourq --isa c",
    "--curve jq251 --isa c --limb-bits 64",
    "--curve p192 --cpu cortex-m0plus --ops ecdh --opt fit --max-flash 5K",
    "--curve curve25519 --cpu rv32imc --ops ecdh",
    "--curve p256 --isa aarch64 --ops verify",
)


def number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def releases() -> list[Path]:
    """The releases' folders, oldest first."""
    return sorted((config.parent for config in FOLDER.glob("*/gen.yaml")), key=lambda folder: number(folder.name))


def digests(requests: Iterable[str]) -> dict[str, str]:
    """For each request, a digest of every file but the record."""
    found = {}
    for request in requests:
        target = job_from_arguments(request.split())
        texts = render(target.spec, target.options).texts
        found[request] = hashlib.sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()
    return found


def add(last: Path, new: Path) -> None:
    """Write the folder `new`, for the project in the folder `last`."""
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch, new.name)
        for name in "specs", "program":
            shutil.copytree(last / name, stage / name)
        if main(["--config", str(shutil.copy(last / "gen.yaml", stage))]):
            sys.exit("the bundles were not generated, so no release is recorded")
        (stage / "digests.json").write_text(json.dumps(digests(REQUESTS), indent=2) + "\n")
        shutil.copytree(stage, new)


if __name__ == "__main__":
    if number(__version__) <= number(releases()[-1].name):
        sys.exit(f"{releases()[-1].name} is already released: raise curvesmith.__version__ first")
    add(releases()[-1], FOLDER / __version__)
