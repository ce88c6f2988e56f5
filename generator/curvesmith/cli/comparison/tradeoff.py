"""Cycles against flash: each bundle that --opt fit can give for a request, measured, and the peers beside them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from curvesmith.bundle.build import render_as_told
from curvesmith.bundle.estimate import measured_isas
from curvesmith.bundle.upgrades import in_order
from curvesmith.cli.comparison.peers import Peer, peers
from curvesmith.cli.job import job_from_arguments
from curvesmith.cli.workers import run_all
from curvesmith.errors import UsageError
from curvesmith.options import Options
from curvespec.api import public_functions
from curvespec.bundle import Bundle
from curvespec.spec import Spec
from curvetest.bench import bench_bundle
from curvetest.families import board_for
from curvetest.subject import Subject
from curvetest.tools import RunFailure

# Of each group, the first that the bundle has is measured.
_FUNCTIONS = (
    ("ecdh", "point_mul"),
    ("ecdsa_sign", "eddsa_sign", "dsa_sign", "schnorr_sign"),
    ("ecdsa_verify", "eddsa_verify", "dsa_verify", "schnorr_verify"),
)


@dataclass(frozen=True)
class FitPoint:
    """`added` names what this bundle has beyond the one before. Its flash is that of all its public functions."""

    added: str
    flash: int
    cycles: dict[str, int]  # by function, without the prefix


def measure_tradeoff(spec: Spec, options: Options, workers: int | None) -> list[FitPoint]:
    """Nothing, where --opt fit does not serve, or the core has no cycle model. One too large to run is left out."""
    if options.target.isa not in measured_isas() or board_for(options.target.name).timing is None or not spec.curve:
        return []
    options = replace(options, opt="fit", adapters=(), layout="flat")
    order, bundles = in_order(spec, options), dict[tuple[str, ...], tuple[str, Bundle]]()
    for count in range(len(order) + 1):
        try:
            bundle = render_as_told(spec, replace(options, upgrades=order[:count])).bundle
        except UsageError:  # a strategy that was fixed needs more than this
            continue
        bundles.setdefault(tuple(bundle.files.values()), (order[count - 1] if count else "the smallest", bundle))
    return [point for point in run_all(_measure, list(bundles.values()), workers) if point]


def _measure(task: tuple[str, Bundle], progress: Callable[[str], None]) -> FitPoint | None:
    added, bundle = task
    progress(f"--opt fit, with {added}")
    symbols = public_functions(bundle)
    found = ([name for name in group if f"{bundle.prefix}_{name}" in symbols] for group in _FUNCTIONS)
    names = {f"{bundle.prefix}_{group[0]}": group[0] for group in found if group}
    try:
        with Subject(bundle) as subject:
            flash = subject.program.flash(*symbols)
        rows = bench_bundle(bundle, functions=names).rows
    except RunFailure:
        return None
    cycles = {names[row.function]: row.cycles for row in rows if row.cycles}
    return FitPoint(added, flash, cycles) if cycles else None


def peers_for(spec: Spec, options: Options, function: str) -> Sequence[Peer]:
    """Those whose flash is known, on this curve and on a core with the same timing."""
    found: dict[tuple[int | None, int | None], Peer] = {}
    for peer in peers():
        if peer.function == function and peer.flash and peer.cycles and not peer.unlike:
            job = job_from_arguments(peer.options.split())
            if job.spec == spec and board_for(job.options.target.name).timing == board_for(options.target.name).timing:
                found.setdefault((peer.cycles, peer.flash), peer)
    return list(found.values())
