"""The long matrix: every shipped spec, on every back end, with every strategy that applies to it.

Each spec and back end gets the default bundle, the one for --opt size, and as many mixed bundles as its longest list
of strategies has entries. Between them those take each value of each option once; they do not take each combination.
"""

from zlib import crc32

import pytest

from curvesmith.spec.load import load_shipped, shipped
from support.sweep import BACK_ENDS, check, check_strategies, limb_bits, proved, strategies

pytestmark = pytest.mark.long
LIMB_BITS = {back_end: limb_bits(back_end) for back_end in BACK_ENDS}


def workable(mix, spec, back_end):
    """The mix, or two that share its values between them where they do not go together."""
    if spec.extension and mix.get("scalar-mul") == "glv" and mix["coords"] not in ("extended", "projective"):
        return [mix | {"coords": "extended"}, mix | {"scalar-mul": "window"}]  # `gen` refuses it
    slow = back_end in ("avr", "msp430", "mpy32") and spec.prime.bit_length() > 256
    if slow and (mix.get("coords"), mix["inverse"]) == ("affine", "fermat"):
        # A power for each sum of points takes more cycles than the simulators allow a call.
        return [mix | {"coords": "projective"}, mix | {"inverse": "safegcd"}]
    return [mix]


def mixes():
    for name in shipped():
        spec = load_shipped(name)
        for back_end in BACK_ENDS:
            values, ops = strategies(spec, LIMB_BITS[back_end])
            starts = {option: crc32(f"{name} {back_end} {option}".encode()) >> 8 for option in values}
            for row in range(max(map(len, values.values()))):
                mix = {option: each[(starts[option] + row) % len(each)] for option, each in values.items()}
                for each in workable(mix, spec, back_end):
                    yield pytest.param(name, back_end, ops, each, id="-".join([name, back_end, *each.values()]))


@pytest.mark.parametrize("opt", ["speed", "size"])
@pytest.mark.parametrize("back_end", BACK_ENDS)
@pytest.mark.parametrize("name", shipped())
def test_the_whole_bundle(name, back_end, opt):
    check(proved("--curve", name, *BACK_ENDS[back_end], "--opt", opt), "OpenSSL")


@pytest.mark.parametrize(("name", "back_end", "ops", "mix"), list(mixes()))
def test_each_strategy(name, back_end, ops, mix, tmp_path):
    check_strategies(["--curve", name, *BACK_ENDS[back_end], "--ops", ops], mix, tmp_path)
