"""A maintainer's tool: hill-climbs over a kernel's choices by exact cost, and stores the best in specs/schedules.

It takes gen's options for the curve and the target; docs/architecture.md has an example.
"""

import argparse
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from curvesmith.cli.job import job_from_arguments
from curvesmith.kernels import schedules
from curvesmith.kernels.compiler import write
from curvesmith.kernels.library import Library
from curvesmith.kernels.schedules import Schedule
from curvesmith.machine.backend import Backend
from curvesmith.machine.choices import Answers, Choices
from curvesmith.machine.ir import Unschedulable
from curvesmith.machine.variant import KernelVariant
from curvesmith.options import Upgrade
from curvespec.kernels import KernelId

_LAST = "last: "  # such questions turn on slow polishing, which waits until the climb is over
_FEW = 6  # of a question with more options than this, only a sample is tried
_HEAT = 0.0005  # the share of the cost by which an early change may be worse, on average
Questions = Mapping[str, Sequence[int | str]]


def evaluate(backend: Backend, variant: KernelVariant, answers: Answers) -> tuple[Schedule, Questions]:
    """The cost under these answers, with only those that were used and are not the default; and what was asked."""
    choices = Choices(answers)
    cost = backend.cost(backend.compile(write(backend, variant, choices)), variant.small)
    asked = {question: options for question, options in choices.asked.items() if len(options) > 1}
    return Schedule(cost, {q: answers[q] for q in asked if q in answers and answers[q] in asked[q][1:]}), asked


def climb(backend: Backend, variant: KernelVariant, start: Answers, steps: int, seed: int, only: str = "") -> Schedule:
    """Try changes to the questions that match the pattern `only`, and keep each one that is at most slightly worse."""
    random = Random(seed)
    best, asked = evaluate(backend, variant, {q: answer for q, answer in start.items() if not q.startswith(_LAST)})
    current = best
    changes: list[Answers] = []
    for step in range(steps):
        changes = changes or sorted(_changes(random, asked, current.answers, only), key=lambda _: random.random())
        if not changes:
            break
        try:
            trial, questions = evaluate(backend, variant, {**current.answers, **changes.pop()})
        except Unschedulable:
            continue
        slack = int(random.expovariate(1) * _HEAT * best.cycles * (1 - step / steps))
        if (trial.cycles, len(trial.answers)) <= (current.cycles + slack, len(current.answers) + random.getrandbits(1)):
            current, asked = trial, questions
            best = min(current, best, key=lambda schedule: schedule.cycles)
    for question in sorted((q for q in asked if q.startswith(_LAST)), reverse=True):
        options = asked[question][1:] if steps else asked[question][1:2]
        polished = [evaluate(backend, variant, {**best.answers, question: option})[0] for option in options]
        best = min(best, *polished, key=lambda schedule: schedule.cycles)
    return min(best, evaluate(backend, variant, start)[0], key=lambda schedule: schedule.cycles)


def _changes(random: Random, asked: Questions, answers: Answers, only: str) -> Iterator[Answers]:
    """Changes to try: other answers to one question, and one answer to its namesakes in every sub-product."""
    topics: dict[str, list[str]] = {}
    for question, options in asked.items():
        if question.startswith(_LAST) or not re.search(only, question):
            continue
        current = answers.get(question, options[0])
        others = [option for option in options if option != current]
        if len(others) > _FEW:
            near = sorted(others, key=lambda option: abs(int(option) - int(current)))[:_FEW]
            others = [random.choice(near), random.choice(others)]
        yield from ({question: option} for option in others)
        topics.setdefault(f"{question.count('.')} {question.partition(' ')[2]}", []).append(question)
    for alike in topics.values():
        if len(alike) > 1 and len(asked[alike[0]]) <= _FEW:
            yield from (dict.fromkeys(alike, option) for option in asked[alike[0]])


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Other options are gen's.", allow_abbrev=False)
    parser.add_argument("--kernels", default="fe_mul,fe_sqr,fe_add,fe_sub")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern for the questions to ask afresh")
    parser.add_argument("--upgrades", nargs="*", type=Upgrade, default=(), help="with --opt fit: those to take")
    arguments, rest = parser.parse_known_args(argv)
    job = job_from_arguments(rest)
    library = Library(replace(job.options, upgrades=tuple(arguments.upgrades)))
    library.field("fe", job.spec.prime)
    if job.spec.curve:
        library.field("sc", job.spec.curve.order, compact=True)
    for name in arguments.kernels.split(","):
        kernel = KernelId.parse(name)
        if kernel is None:
            parser.error(f"{name} is not the name of a kernel")
        if not kernel.field or kernel.operation in ("select", "cswap", "negate_if", "divide"):
            parser.error(f"{name} has no stored schedule: only a field's arithmetic has")
        ranked = sorted(library.compiler.variants(kernel), key=library.compiler.cost)
        for variant in ranked:
            stored = library.compiler.stored(variant) or library.compiler.stored(replace(variant, key=variant.like))
            steps = arguments.steps if variant is ranked[0] else 0
            start = stored.answers if stored else {}
            best = climb(library.backend, variant, start, steps, arguments.seed, arguments.only)
            schedules.save(library.compiler.schedule_file(variant), variant.key, best)
            print(f"{variant.key}: {best.cycles}", flush=True)


if __name__ == "__main__":
    main()
