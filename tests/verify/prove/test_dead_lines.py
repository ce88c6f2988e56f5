"""The assembler also reads the lines that never run."""

import re

import pytest

from curveproof.errors import Refusal
from support.kernels import generate


@pytest.mark.parametrize(
    ("dead", "cause"),
    [
        (".macro adc a, b\n.endm", "unknown instruction"),
        ("nop $ .set r2, r3", "unknown instruction"),
        ("nop", "no path reaches"),
    ],
)
def test_a_line_after_the_return_is_refused(dead, cause):
    kernels = generate(["--prime", "2^31 - 1", "--cpu", "atmega328p"], ["fe_add", "fe_sub"])
    with pytest.raises(Refusal, match=cause):
        kernels.edited(kernels.text.replace("    ret\n", f"    ret\n{dead}\n", 1)).prove()


def test_a_statement_after_the_return_of_a_portable_kernel_is_refused():
    kernels = generate(["--prime", "2^31 - 1", "--isa", "c", "--limb-bits", "32"], ["add_1"])
    kernels.prove()
    with pytest.raises(Refusal, match="a return must end its function"):
        kernels.edited(re.sub(r"    return .*\n", r"\g<0>    x0 = 0x1u;\n", kernels.text, count=1)).prove()
