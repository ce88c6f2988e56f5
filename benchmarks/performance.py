"""`make performance`: measures the rows that match the patterns (by default all), pins them, and writes the page."""

import argparse
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatch
from functools import partial

from benchmarks import adapters, page, store
from benchmarks.cases import Case, by_bundle, comparisons, headlines
from benchmarks.measure import Figure, measure
from curvesmith.errors import UsageError
from curvetest.errors import MissingTool
from curvetest.tools import RunFailure, execute, find

_COMPILERS = ("avr-gcc", "clang-19", "arm-none-eabi-gcc", "riscv64-unknown-elf-gcc", "aarch64-linux-gnu-gcc", "cc")
_OTHER_ROWS = {"adapters-m4": adapters.cycles, "adapters-x86": adapters.race}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'm4-p256-*', 'coords-*' or 'double-*'")
    parser.add_argument("--jobs", type=int, help="bundles at a time (default: one a core)")
    arguments = parser.parse_args()
    known = [*headlines(), *comparisons()]
    names = [*(case.id for case in known), *_OTHER_ROWS]
    if unused := [each for each in arguments.patterns if not any(fnmatch(name, each) for name in names)]:
        parser.error(f"no row is called {unused[0]}; the names are in {store.FIGURES.name}")
    chosen = [case for case in known if any(fnmatch(case.id, each) for each in arguments.patterns)]
    stored = store.load(store.FIGURES)
    figures = {name: stored[name] for name in names if name in stored}
    figures["_setting"] = {"machine": store.machine(), "compilers": [_version(name) for name in _COMPILERS]}
    failed = []
    for group, result in _measuring(by_bundle(chosen), arguments.jobs):
        try:
            measured = result()
        except (RunFailure, MissingTool, UsageError) as error:
            print(f"gen {group[0].options}: {error}", file=sys.stderr)
            failed += [case.id for case in group]
            continue
        for name, figure in measured.items():
            print(f"{name:28}", ", ".join(f"{key} {value}" for key, value in sorted(figure.items())), flush=True)
        figures |= measured
        store.save(store.FIGURES, figures)
    for name, run in _OTHER_ROWS.items():
        if any(fnmatch(name, each) for each in arguments.patterns):
            figures[name] = run()
            store.save(store.FIGURES, figures)
    if failed:
        print(f"not measured; to try again: make performance ROWS='{' '.join(failed)}'", file=sys.stderr)
    return int(not page.write() or bool(failed))


def _measuring(
    groups: list[list[Case]], jobs: int | None
) -> Iterator[tuple[list[Case], Callable[[], dict[str, Figure]]]]:
    """Simulated bundles run side by side. Those that are timed come last, and have the machine to themselves."""
    with ProcessPoolExecutor(jobs) as pool:
        futures = {pool.submit(measure, group): group for group in groups if group[0].simulated}
        yield from ((futures[future], future.result) for future in as_completed(futures))
    yield from ((group, partial(measure, group)) for group in groups if not group[0].simulated)


def _version(compiler: str) -> str:
    return execute([find(compiler), "--version"]).splitlines()[0]


if __name__ == "__main__":
    sys.exit(main())
