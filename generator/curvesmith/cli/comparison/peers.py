"""Other libraries' figures, from specs/peers.tsv. Each row also names the bundle and the function to set beside it."""

import csv
from dataclasses import dataclass

from curvesmith.resources import SPECS


@dataclass(frozen=True)
class Peer:
    """`evidence` for its cycles is published or simulated. A raced peer has none: it is timed beside us.

    `aws_lc` is that library's time over the raced peer's, from an earlier run. `unlike` says why the peer's figure
    is not for the same core and curve as ours, if it is not.
    """

    id: str
    options: str
    function: str
    cycles: int | None
    flash: int | None
    evidence: str
    source: str
    aws_lc: float | None
    remark: str
    unlike: str


def peers() -> list[Peer]:
    with (SPECS / "peers.tsv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [_peer(*("" if cell == "-" else cell for cell in row)) for row in rows]


def _peer(*cells: str) -> Peer:
    name, options, function, cycles, flash, evidence, source, aws_lc, remark, unlike = cells
    figures = int(cycles) if cycles else None, int(flash) if flash else None
    return Peer(name, options, function, *figures, evidence, source, float(aws_lc) if aws_lc else None, remark, unlike)
