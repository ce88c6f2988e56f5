"""`make sizes`: measures compiled C for specs/sizes, by which --opt fit estimates a bundle's flash."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from curvesmith.bundle.build import render_as_told
from curvesmith.bundle.estimate import SIZES, Estimate, Sizes, measured
from curvesmith.bundle.upgrades import in_order
from curvesmith.cli.job import job_from_arguments
from curvespec.api import public_functions
from curvetest.subject import Subject

CPUS = ("atmega2560", "msp430fr5969", "cortex-m0plus", "cortex-m3", "cortex-m4", "rv32imc")
REQUESTS = {  # each with the number of budgets at which it is measured
    "p256 ecdh": 24,
    "p256 verify": 12,
    "p256 ecdh,sign,verify": 8,
    "p256 all": 4,
    "curve25519 ecdh": 24,
    "curve25519 verify": 4,
    "curve25519 all": 4,
    "secp256k1 default,schnorr": 3,
    "p192 default": 2,
    "p384 default": 2,
    "curve448 ecdh": 3,
    "ted127-glv4 point": 3,
}
_SWEEPS = 300


class Sample(NamedTuple):
    """One bundle as it was linked: the bytes of each of its pieces, of each library routine, and of the whole."""

    estimate: Estimate
    pieces: list[int]
    routines: dict[str, int]
    flash: int


def samples_of(case: tuple[str, str]) -> list[Sample]:
    cpu, request = case
    curve, ops = request.split()
    job = job_from_arguments(["--curve", curve, "--cpu", cpu, "--ops", ops, "--opt", "fit", "--prefix", "t"])
    order, samples, seen = in_order(job.spec, job.options), [], set[str]()
    for count in sorted({len(order) * i // (REQUESTS[request] - 1) for i in range(REQUESTS[request])}):
        built = render_as_told(job.spec, replace(job.options, upgrades=order[:count]))
        pieces = built.estimate.pieces
        if seen.issuperset(piece.key for piece in pieces):
            continue
        seen.update(piece.key for piece in pieces)
        with Subject(built.bundle) as subject:
            image = subject.program.alone(*public_functions(built.bundle))
        own = Counter[str]()
        for name, size in image.function_sizes:
            own[name.partition(".")[0]] += size  # with the parts and clones that a compiler makes
        sizes = [sum(own.pop(symbol, 0) for symbol in piece.symbols) for piece in pieces]
        routines = {name: size for name, size in own.items() if size and not name.startswith("t_")}
        samples.append(Sample(built.estimate, sizes, routines, image.flash))
    return samples


def weights_for(rows: Sequence[tuple[Mapping[str, int], int]]) -> dict[str, int]:
    """Least squares with no negative weight, by coordinate descent. A large piece may be further off in bytes."""
    weights = dict.fromkeys(sorted({name for counts, _ in rows for name in counts}), 0.0)
    errors = [float(size) for _, size in rows]
    for _, name in product(range(_SWEEPS), weights):
        column = [(i, counts[name], 1 / (size + 50)) for i, (counts, size) in enumerate(rows) if counts.get(name)]
        step = sum(errors[i] * n * share for i, n, share in column) / (
            sum(n * n * share for _, n, share in column) or 1
        )
        step = max(step, -weights[name])
        weights[name] += step
        for i, n, _ in column:
            errors[i] -= step * n
    return {name: round(100 * weight) for name, weight in weights.items()}


def fitted(samples: Sequence[Sample]) -> Sizes:
    """A piece may call any routine that was linked whenever the piece was."""
    pieces: dict[str, tuple[int, list[str]]] = {}
    counts = {}
    for sample in samples:
        for piece, size in zip(sample.estimate.pieces, sample.pieces):
            most, called = pieces.get(piece.key, (0, sorted(sample.routines)))
            pieces[piece.key] = max(most, size), [name for name in called if name in sample.routines]
            counts[piece.key] = piece.counts
    routines = {name: size for sample in samples for name, size in sample.routines.items()}
    return Sizes(weights_for([(counts[key], size) for key, (size, _) in pieces.items()]), routines, pieces)


def as_json(sizes: Sizes) -> str:
    """One line for each entry."""
    tables = (
        f' "{name}": {{\n' + ",\n".join(f'  "{key}": {json.dumps(table[key])}' for key in sorted(table)) + "\n }"
        for name, table in sizes._asdict().items()
    )
    return "{\n" + ",\n".join(tables) + "\n}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="*", default=CPUS, help=f"one for each ISA (default: {' '.join(CPUS)})")
    for cpu in parser.parse_args().cpus:
        with ProcessPoolExecutor() as pool:
            samples = [each for found in pool.map(samples_of, product([cpu], REQUESTS)) for each in found]
        (SIZES / f"{samples[0].estimate.isa}.json").write_text(as_json(fitted(samples)), encoding="utf-8")
        measured.cache_clear()
        excess = sorted(each.estimate.flash / each.flash - 1 for each in samples)
        print(f"{cpu}: {excess[0]:.1%} to {excess[-1]:.1%} high; the median is {excess[len(excess) // 2]:.1%}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
