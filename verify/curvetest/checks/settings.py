"""The same calls in other settings: interrupted, on a second simulator, and with the hook."""

import re

from curvetest.checks.trial import NotRun, Trial
from curvetest.subject import Mismatch, Subject
from curvetest.workloads import Workloads

_MULTIPLIES_A_POINT = re.compile(
    r"keypair|eddsa_keypair_from_seed|(schnorr_)?public_key|ecdh(_randomized)?|point_mul.*"
    r"|(.*dsa|schnorr)_(sign|verify)|ecdsa_recover|ecdsa_sign_recoverable|eddsa_verify_final"
)


def _same_results(trial: Trial, other: Subject) -> str:
    subject, workloads, compared = trial.subject, Workloads(trial.subject, trial.seed, 1), 0
    for name in subject.testable:
        workload = None if name == "selftest" else workloads.of(name)  # that only repeats the others, at length
        for call in workload.calls if workload else ():
            wanted, got = subject.call(name, *call), other.call(name, *call)
            subject.expect(name, call, got.buffers, wanted.buffers)
            if name.endswith(("verify", "verify_final", "check")):  # these have no other output
                subject.expect(name, call, got.value, wanted.value)
            compared += 1
    return f"{compared} functions give the same results"


def under_interrupts(trial: Trial) -> str:
    """The results stay the same while the simulator disturbs each call as an interrupt handler would."""
    if reason := trial.subject.program.board.why_no_interrupts:
        raise NotRun(reason)
    with trial.subject.rebuilt(interrupts=True) as interrupted:
        return _same_results(trial, interrupted)


def on_witness(simulator: str, trial: Trial) -> str:
    """A second simulator, written by others, gives the same results as the default one."""
    if reason := trial.subject.program.board.why_no_witness(trial.subject.portable):
        raise NotRun(reason)
    with trial.subject.rebuilt(simulator=simulator) as witness:
        return _same_results(trial, witness)


def hook_is_called(trial: Trial) -> str:
    """Every scalar multiplication calls the hook."""
    subject, workloads, counts = trial.subject, Workloads(trial.subject, trial.seed, 1), []
    for name in subject.testable:
        if _MULTIPLIES_A_POINT.fullmatch(name):
            workload = workloads.of(name)
            if workload is None:
                continue
            counts.append(subject.call(name, *workload.calls[0]).hook_calls)
            if not counts[-1]:
                raise Mismatch(f"{subject.symbol(name)} never calls {subject.hook}")
    if not counts:
        raise NotRun("the bundle has no scalar multiplication")
    return f"{min(counts)} to {max(counts)} calls in each of {len(counts)} functions"
