"""One trial for each strategy: render a bundle with it, and measure the function that it affects most."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from curvesmith.bundle.build import render
from curvesmith.errors import UsageError
from curvesmith.options import FIXED_WIDTHS, STRATEGIES, Options
from curvespec.api import kind_of
from curvespec.api_types import SpecKind
from curvespec.spec import Spec
from curvetest.bench import bench_bundle
from curvetest.tools import RunFailure

# By option: the operations that can show its effect, the best first, each with its function.
_SUBJECTS = {
    "mul": {"field": "fe_mul"},
    "sqr": {"field": "fe_sqr"},
    "reduce": {"field": "fe_mul"},
    "inverse": {"field": "fe_inv"},
    "scalar-mul": {"ecdh": "ecdh", "point": "point_mul"},
    "double-mul": {"point": "point_mul2_vartime"},
    "coords": {"ecdh": "ecdh", "point": "point_mul"},
}


@dataclass(frozen=True)
class StrategyTrial:
    """A measurement of `function` (named without the prefix) under `--option value`, which `options` includes."""

    spec: Spec
    options: Options
    option: str
    value: str
    function: str


@dataclass(frozen=True)
class Outcome:
    """Either the figures, or why the strategy cannot work here. Flash counts all that the function needs."""

    trial: StrategyTrial
    taken: str = ""
    cycles: int | None = None
    nanoseconds: float | None = None
    stack: int | None = None
    flash: int | None = None
    refused: str | None = None
    unit: str = "cycles"  # what `cycles` count

    @property
    def time(self) -> int | None:
        """In the unit that `time_unit` gives."""
        return self.cycles if self.nanoseconds is None else round(self.nanoseconds)

    @property
    def label(self) -> str:
        return f"auto ({self.taken})" if self.trial.value == "auto" and self.taken else self.trial.value


def plan_trials(spec: Spec, options: Options) -> list[StrategyTrial]:
    """Each value of each option that is left at `auto`, varied on its own."""
    trials = []
    for option, subjects in _SUBJECTS.items():
        unaffected = "ecdh" if option == "coords" and SpecKind.X_ONLY in kind_of(spec) else ""
        op = next((op for op in subjects if op in options.ops and op != unaffected), None)
        if op is None or options.by_long_name()[option] != "auto":
            continue
        for value in STRATEGIES[option]:
            if value not in (*FIXED_WIDTHS, "full"):  # these are forms of wnaf
                changes: dict[str, Any] = {option.replace("-", "_"): value, "ops": frozenset({op})}
                if options.double_mul == "full":  # which is for verifying, and no trial does that
                    changes["double_mul"] = "auto"
                trials.append(StrategyTrial(spec, replace(options, **changes), option, value, subjects[op]))
    return trials


def run_trial(trial: StrategyTrial, progress: Callable[[str], None]) -> Outcome:
    """The bundle is measured and thrown away, so it is not proved."""
    progress(f"--{trial.option} {trial.value}")
    try:
        bundle = render(trial.spec, trial.options).bundle
        bench = bench_bundle(bundle, functions=[f"{bundle.prefix}_{trial.function}"])
    except UsageError as error:
        return Outcome(trial, refused=error.cause)
    except RunFailure as failure:  # most often, it does not fit the part
        return Outcome(trial, refused="did not run: " + " ".join(str(failure).splitlines()[:2]))
    (row,), taken = bench.rows, bundle.strategies.get(trial.option, "")
    return Outcome(trial, taken, row.cycles, row.nanoseconds, row.stack, row.flash, unit=bench.unit)


def time_unit(outcomes: list[Outcome]) -> str:
    """Code that runs on this machine is timed; on a simulator its cycles or instructions are counted."""
    measured = next((outcome for outcome in outcomes if not outcome.refused), outcomes[0])
    return measured.unit if measured.nanoseconds is None else "ns"


def by_option(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    options = dict.fromkeys(outcome.trial.option for outcome in outcomes)
    return {option: [each for each in outcomes if each.trial.option == option] for option in options}
