"""Measures the functions of one bundle, as `gen bench` does. The bundle is thrown away, so it is not proved."""

import re
from collections.abc import Sequence
from typing import Any

from benchmarks.cases import DOUBLE_FUNCTION, FOLDER, Case, Headline
from curvesmith.bundle.build import render
from curvesmith.cli.job import job_from_arguments
from curvespec.bundle import Bundle
from curvetest.bench import Bench, Figures, bench_bundle
from curvetest.calls import FunctionPointer, Out
from curvetest.subject import Subject
from curvetest.tools import RunFailure
from curvetest.workloads import Workloads

Figure = dict[str, Any]

PAIRS = 16  # of scalars, for a double multiplication
_BATCHES = 150
_RECODING = re.compile(r"mul2|interleave|digit|recode|joint(?!_table)")  # functions that only recode scalars


def measure(cases: Sequence[Case]) -> dict[str, Figure]:
    """The figures of cases that share their options, by id."""
    job = job_from_arguments([*cases[0].options.split(), "--prefix", "t"])
    bundle = render(job.spec, job.options).bundle
    symbols = [f"t_{case.function}" for case in cases]
    if cases[0].function == DOUBLE_FUNCTION:
        bench = bench_bundle(bundle, functions=symbols, samples=PAIRS, profile=True)
    else:
        bench = bench_bundle(bundle, functions=symbols, peers=True)
    rows = {row.function: row for row in bench.rows}
    return {case.id: _figure(case, bundle, bench, rows[symbol]) for case, symbol in zip(cases, symbols)}


def _figure(case: Case, bundle: Bundle, bench: Bench, row: Figures) -> Figure:
    figure: Figure = {"stack": row.stack, "flash": row.flash}
    if case.simulated:
        figure["cycles"] = row.cycles
    elif isinstance(case, Headline):
        peer = "libsodium" if case.peer.source == "libsodium" else "libcrypto"
        race = next((each for each in bench.peers if (each.function, each.peer) == (row.function, peer)), None)
        if race is None:
            raise RunFailure(" ".join([f"{row.function} was not raced against {peer}.", *bench.notes]))
        figure |= {"nanoseconds": round(race.ours), "peer": round(race.theirs)}
    else:
        figure["nanoseconds"] = _batched(bundle)
    if row.profile:
        figure["recoding"] = sum(each.cycles for each in row.profile.functions if _RECODING.search(each.function))
    if case.options.endswith(" auto"):
        figure["took"] = bundle.strategies[case.options.split()[-2].removeprefix("--")]
    return figure


def _batched(bundle: Bundle) -> int:
    """Nanoseconds for a double multiplication on this machine: the mean over the pairs, in the best batch."""
    with Subject(bundle, harness=[FOLDER / "batch.c"]) as subject:
        workload = Workloads(subject, 0, PAIRS).of(DOUBLE_FUNCTION)
        assert workload is not None
        inputs = b"".join(part for call in workload.calls for part in call if isinstance(part, bytes))
        scalar, point = subject.key_bytes
        arguments = FunctionPointer(subject.symbol(DOUBLE_FUNCTION)), Out(point), inputs, PAIRS, scalar, point
        results = [subject.program.call("batch", *arguments, repeat=2) for _ in range(_BATCHES)]
    if results[0].value:
        raise RunFailure(f"{DOUBLE_FUNCTION} refused a valid input")
    return round(min(result.nanoseconds or 0 for result in results) / (2 * PAIRS))
