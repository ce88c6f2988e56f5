"""--opt fit: which upgrades to take.

They are put in one order, which does not depend on the flash budget, and the bundle takes as many from the front as
fit. No upgrade slows any function, so more flash is never slower.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import reduce
from math import inf

from curvesmith.bundle.estimate import Estimate, measured_isas
from curvesmith.bundle.prospects import prospects
from curvesmith.errors import OverBudget, UsageError
from curvesmith.options import STEPS, STRATEGIES, Options, Upgrade
from curvesmith.source.builder import BundleBuilder
from curvesmith.targets.catalog import in_words
from curvespec.spec import Spec

Upgrades = tuple[Upgrade, ...]

# Each needs those of its list that apply to the target.
_NEEDS = {
    Upgrade.HALF_SQUARE: [Upgrade.HALF_PRODUCT],
    Upgrade.PRODUCT: [Upgrade.HALF_SQUARE],
    Upgrade.SQUARE: [Upgrade.PRODUCT],
    Upgrade.ASSEMBLY: [Upgrade.SUMS, Upgrade.CALLS],
    Upgrade.FORMULAS: [Upgrade.SUMS],
    Upgrade.FUSION: [Upgrade.FORMULAS, Upgrade.ASSEMBLY],
    Upgrade.INVERSE: [Upgrade.CHAIN],
    Upgrade.DETAILS: [Upgrade.SQUARE, Upgrade.FUSION, Upgrade.INVERSE, Upgrade.LIMBS, Upgrade.SCANS],
}
_WITH_PRODUCT = (Upgrade.ASSEMBLY, Upgrade.FORMULAS)  # these gain only once the product is more than a short loop
_SUPERSEDED = {Upgrade.HALF_PRODUCT: Upgrade.PRODUCT, Upgrade.HALF_SQUARE: Upgrade.SQUARE}
# Given up in this order, while the stack is too short.
_TAKING_STACK = (Upgrade.WINDOW, Upgrade.PADS, Upgrade.WINDOW, Upgrade.INVERSE, Upgrade.CHAIN, Upgrade.FUSION)


def fastest_within(spec: Spec, options: Options, estimate: Callable[[Upgrades], Estimate]) -> Upgrades:
    """`estimate` renders a bundle. Raises OverBudget if even the smallest is too large."""
    target = options.target
    if target.isa not in measured_isas():
        cause = f"--opt fit knows the size of compiled C only on {in_words(measured_isas(), 'and')}"
        raise UsageError(cause, "use --opt speed or --opt size")
    flash = min((limit for limit in (options.max_flash, target.flash) if limit is not None), default=inf)
    # A stack budget may exceed the part's RAM, since the stack may lie in FRAM or external RAM.
    stack = (target.ram or inf) if options.max_stack is None else options.max_stack
    order = in_order(spec, options)
    for upgrade in _TAKING_STACK:
        if stack < inf and estimate(order).stack > stack:
            order = _without(order, upgrade)

    def is_too_large(count: int) -> bool:
        used = estimate(order[:count])
        return used.flash > flash or used.stack > stack

    count = bisect_left(range(1, len(order) + 1), True, key=is_too_large)
    if count == 0 and is_too_large(0):
        raise OverBudget(_refusal(options, estimate(()), flash, stack))
    return order[:count]


def in_order(spec: Spec, options: Options) -> Upgrades:
    """Every step of every upgrade, by the share of time that it saves for a byte, and after those that it needs."""
    worth: dict[Upgrade, list[float]] = {}
    for upgrade, steps in prospects(spec, options).items():
        needs = [*_NEEDS.get(upgrade, ()), *([next(iter(worth))] if upgrade in _WITH_PRODUCT else [])]
        ceiling = min((worth[each][0] for each in needs if each in worth), default=inf)
        worth[upgrade] = [ceiling := min(ceiling, saving / size) for saving, size in steps]
    ranked = sorted(((each, upgrade) for upgrade in worth for each in worth[upgrade]), key=lambda pair: -pair[0])
    return tuple(upgrade for _, upgrade in ranked)


def describe(builder: BundleBuilder) -> str:
    """Such as "product + comb 2/9". It leaves out the upgrades of parts that the finished bundle does not have."""
    upgrades, kernels, strategies = builder.options.upgrades, builder.kernels.included, builder.strategies
    applies = {
        Upgrade.SCALAR_INVERSE: any(each.field == "sc" for each in kernels),
        Upgrade.WINDOW: strategies.get("scalar-mul") != "ladder" or "double-mul" in strategies,
        Upgrade.COMB: any(each.table == "comb" for each in kernels),
        Upgrade.ODD: any(each.table == "odd" for each in kernels),
        Upgrade.SCANS: any(each.operation in ("scan", "pick") for each in kernels),
        **dict.fromkeys((Upgrade.PADS, Upgrade.HASH), "_hash.c" in builder.sources),
    }
    counts = Counter(each for each in upgrades if applies.get(each, True) and _SUPERSEDED.get(each) not in upgrades)
    words = [f"{each} {counts[each]}/{STEPS[each]}" if each in STEPS else each for each in Upgrade if counts[each]]
    return " + ".join(words) or "none"


def _without(order: Upgrades, upgrade: Upgrade) -> Upgrades:
    """Without its last step, and without what then lacks something that it needs."""
    last = max((at for at, each in enumerate(order) if each is upgrade), default=len(order))
    dependents = (each for each, needs in _NEEDS.items() if upgrade in needs)
    return reduce(_without, dependents, order[:last] + order[last + 1 :])


def _refusal(options: Options, smallest: Estimate, flash: float, stack: float) -> str:
    limits = {"flash": (smallest.flash, flash), "stack": (smallest.stack, stack)}
    short = {name: (least, limit) for name, (least, limit) in limits.items() if least > limit}
    causes = [f"{least:,} bytes of {name}, and there are {limit:,}" for name, (least, limit) in short.items()]
    budgets = " ".join(f"--max-{name} {least}" for name, (least, _) in short.items())
    fixed = [f"--{name}" for name in STRATEGIES if options.by_long_name()[name] != "auto"]
    freed = f", or leave {in_words(fixed, 'and')} at auto" if fixed else ""
    return (
        f"no bundle fits {options.target.title}: the smallest is estimated at {'; '.join(causes)}\n"
        f"  fix: the least that would do is {budgets}; or leave out what is not needed with --ops{freed}"
    )
