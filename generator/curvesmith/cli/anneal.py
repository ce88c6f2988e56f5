"""A maintainer's tool: anneals the order of a multiplication's limb products, and stores the best in specs/schedules.

It takes gen's options, for a target with a fused multiply-add; that target's page in docs/targets has an example.
The target's quick estimate guides the search, and its exact count of cycles decides what is stored. Few orders beat the
regular ones, so it takes about a million steps to find one from scratch.
"""

import argparse
import math
from collections.abc import Sequence
from random import Random

from curvesmith.arithmetic.orders import Pair, read_order, write_order
from curvesmith.cli.job import job_from_arguments
from curvesmith.cli.search import evaluate
from curvesmith.kernels import schedules
from curvesmith.kernels.compiler import write
from curvesmith.kernels.library import Library
from curvesmith.kernels.schedules import Schedule
from curvesmith.machine.backend import Backend
from curvesmith.machine.choices import Answers, Choices
from curvesmith.machine.variant import KernelVariant
from curvespec.kernels import KernelId

_QUESTION = "Product pairs"
_HOT, _COLD = 0.55, 0.1  # the first and last temperature, in cycles
_EXACT_EVERY = 50  # steps between exact counts, at the least


def _neighbour(random: Random, pairs: Sequence[Pair]) -> list[Pair]:
    """The order with two neighbouring runs of products exchanged."""
    lengths = [random.choice((1, 1, 1, 2, 4, 8)), random.randint(1, random.choice((6, 6, 30)))]
    random.shuffle(lengths)
    start = random.randrange(len(pairs))
    middle, stop = start + lengths[0], start + sum(lengths)
    return [*pairs[:start], *pairs[middle:stop], *pairs[start:middle], *pairs[stop:]]


def anneal(backend: Backend, variant: KernelVariant, size: int, start: Answers, steps: int, seed: int) -> Schedule:
    """The cheapest schedule that is met, which is no worse than `start`."""

    def answers(pairs: Sequence[Pair]) -> Answers:
        return {**start, _QUESTION: write_order(pairs)}

    def guess(pairs: Sequence[Pair]) -> float:
        return write(backend, variant, Choices(answers(pairs))).estimate_cycles()

    width = backend.builder((), Choices()).costs.blocks[0]
    by_blocks = sorted(((i, j) for j in range(size) for i in range(size)), key=lambda pair: pair[0] // width)
    random, pairs = Random(seed), read_order(str(start.get(_QUESTION, "")), size) or by_blocks
    best, checked = evaluate(backend, variant, start)[0], -_EXACT_EVERY
    cost = least = guess(pairs)
    for step in range(steps):
        trial = _neighbour(random, pairs)
        change = guess(trial) - cost
        if change <= 0 or random.random() < math.exp(-change / (_HOT + (_COLD - _HOT) * step / steps)):
            pairs, cost = trial, cost + change
            if cost < least or (cost <= least + 1 and step >= checked + _EXACT_EVERY):
                least, checked = min(least, cost), step
                best = min(best, evaluate(backend, variant, answers(pairs))[0], key=lambda schedule: schedule.cycles)
    return best


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Other options are gen's.", allow_abbrev=False)
    parser.add_argument("--kernel", default="fe_held_mul", choices=("fe_mul", "fe_held_mul", "fe_bare_mul"))
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments, rest = parser.parse_known_args(argv)
    job = job_from_arguments([*rest, "--mul", "operand-caching"])
    library = Library(job.options)
    if not library.backend.builder((), Choices()).costs.fused_multiply_add:
        parser.error("this target has no fused multiply-add, so its products cannot be reordered freely")
    size = library.field("fe", job.spec.prime).limbs
    kernel = KernelId.parse(arguments.kernel)
    assert kernel is not None
    variant = library.compiler.cheapest(kernel)
    stored = library.compiler.stored(variant)
    best = anneal(library.backend, variant, size, stored.answers if stored else {}, arguments.steps, arguments.seed)
    schedules.save(library.compiler.schedule_file(variant), variant.key, best)
    print(f"{variant.key}: {best.cycles}")


if __name__ == "__main__":
    main()
