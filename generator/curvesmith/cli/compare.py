"""`gen compare`."""

import argparse
from functools import partial
from pathlib import Path

from curvesmith.bundle import write
from curvesmith.bundle.folder import check_writable
from curvesmith.cli.comparison.tradeoff import measure_tradeoff, peers_for
from curvesmith.cli.comparison.trials import Outcome, by_option, plan_trials, run_trial, time_unit
from curvesmith.cli.console import describe_prime, print_json, print_table
from curvesmith.cli.job import resolve
from curvesmith.cli.settings import settings_from
from curvesmith.cli.workers import run_all
from curvesmith.errors import UsageError
from curvetest.families import board_for

_PAGE_MARK = b'<meta name="generator" content="curvesmith'


def run(arguments: argparse.Namespace) -> int:
    job = resolve(settings_from(arguments))
    spec, options = job.spec, job.options
    trials = plan_trials(spec, options)
    if not trials:
        raise UsageError("there is nothing to compare", "leave a strategy at auto, and field, point or ecdh in --ops")
    if arguments.html:
        _check_page_path(arguments.html)
    is_timed = board_for(options.target.name).family.native  # trials side by side would slow each other
    outcomes = run_all(run_trial, trials, arguments.jobs or (1 if is_timed else None))
    if all(outcome.refused for outcome in outcomes):
        raise UsageError(str(outcomes[0].refused), "change the options that you fixed")
    title = f"{spec.name} on {options.target.title}, for {options.opt}"
    if arguments.json:
        rows = [_as_json(outcome) for outcome in outcomes]
        unit = time_unit(outcomes)
        print_json({"spec": spec.name, "cpu": options.target.name, "opt": options.opt, "unit": unit, "rows": rows})
    else:
        print(describe_prime(spec))
        _print_tables(title, outcomes)
    if arguments.html:
        from curvesmith.cli.comparison.page import render_page

        points = measure_tradeoff(spec, options, arguments.jobs)
        write.replace_file(arguments.html, render_page(title, outcomes, points, partial(peers_for, spec, options)))
        if not arguments.json:
            print(f"\nwrote {arguments.html}")
    return 0


def _check_page_path(path: Path) -> None:
    check_writable(path.parent)
    if path.exists() and not (path.is_file() and _PAGE_MARK in path.read_bytes()):
        raise UsageError(f"{path} exists, and is not a page that `gen compare` wrote", "give --html another file name")


def _as_json(outcome: Outcome) -> dict[str, object]:
    return {
        **{key: getattr(outcome.trial, key) for key in ("option", "value", "function")},
        "taken": outcome.taken or None,
        **{key: getattr(outcome, key) for key in ("cycles", "nanoseconds", "stack", "flash", "refused")},
    }


def _print_tables(title: str, outcomes: list[Outcome]) -> None:
    print(f"{title}. Stack and flash are in bytes, and count all that the function calls.")
    if all(outcome.time is None for outcome in outcomes):
        print("This core has no cycle model, so only stack and flash are compared.")
    for option, rows in by_option(outcomes).items():
        print()
        heading = (f"--{option}, in {rows[0].trial.function}", time_unit(outcomes), "stack", "flash", "")
        print_table(heading, [(row.label, row.time, row.stack, row.flash, row.refused or "") for row in rows])
