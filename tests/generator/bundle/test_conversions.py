"""Bundles build under -Wconversion, which firmware projects often make an error."""

from itertools import product

import pytest

from curvetest.families import board_for
from curvetest.toolchain import Toolchain
from support.bundles import unproved
from support.engine import HEADER
from support.sweep import BACK_ENDS
from support.toy import TOYS, toy_file

FLAGS = ["-O0", "-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Wsign-conversion", "-Werror"]
# Each back end, and the part that it is built for. The width of int decides which conversions there are.
BUILDS = {
    **{name: (words, "host" if words[1] in ("c", "x86-64") else words[1]) for name, words in BACK_ENDS.items()},
    "c16-avr": (BACK_ENDS["c16"], "atmega2560"),
    "c32-arm": (BACK_ENDS["c32"], "cortex-m4"),
}
# Between them, these reach every operation and every method.
REQUESTS = [
    "toy_wm3 --inverse safegcd",
    "toy_wlong --opt size --double-mul jsf --scalar-mul ladder --inverse fermat --hook feed",
    "toy_wh --double-mul jsf5 --scalar-mul window --reduce barrett",
    "toy_sm2 --external-hash engine.h",
    "toy_mont",
    "toy_edinc --coords affine --double-mul wnaf3",
    "toy_jq --opt size",
    "toy_fp2",
    "p256",
    "p521 --opt size",
    "curve25519",
    "curve25519 --opt size --external-hash engine.h",
    "ted127-glv4",
]
QUICK = {(REQUESTS[0], "c64"), (REQUESTS[3], "avr")}


@pytest.mark.parametrize(
    ("asked", "build"),
    [each if each in QUICK else pytest.param(*each, marks=pytest.mark.long) for each in product(REQUESTS, BUILDS)],
)
def test_no_conversion_is_implicit(asked, build, tmp_path):
    (curve, *options), (target, part) = asked.split(), BUILDS[build]
    source = ("--spec", toy_file(curve, tmp_path)) if curve in TOYS else ("--curve", curve)
    files = sorted(unproved(*source, *target, "--prefix", "t", *options).glob("*.c"))
    (tmp_path / "engine.h").write_text(HEADER)
    for cc in [None] if part.startswith("msp430") else [None, "clang-19"]:
        assert Toolchain(board_for(part), tmp_path, cc, [*FLAGS, f"-I{tmp_path}"]).compile(files)
