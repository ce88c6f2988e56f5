"""A bundle holds no more than its part and its operations allow."""

import pytest

from curvesmith.bundle.build import render
from curvesmith.cli.job import job_from_arguments
from curvesmith.errors import OverBudget


def rendered(options):
    job = job_from_arguments(options.split())
    return render(job.spec, job.options)


@pytest.mark.parametrize("limits", ["--cpu atmega48 --max-flash 100K --max-stack 8K", "--cpu cortex-m4 --max-flash 0"])
def test_a_fit_keeps_to_the_lesser_of_the_budget_and_the_flash(limits):
    with pytest.raises(OverBudget, match="bytes of flash"):
        rendered(f"--curve p192 --ops ecdh --opt fit {limits}")


def test_a_bundle_without_formulas_has_no_private_kernels():
    assert "_held_" not in rendered("--curve p192 --cpu cortex-m4 --ops field,selftest").files["p192_kernels.S"]
