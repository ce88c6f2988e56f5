"""Where the marks of the page's figures go, in SVG coordinates."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 84, 500, 16, 216
RHOMBUS_WIDTH, RHOMBUS_HEIGHT = 480, 300
_LABEL_HEIGHT, _LETTER_WIDTH, _LABEL_GAP = 14, 7.5, 10


@dataclass(frozen=True)
class Dot:
    """A point of a plot. Its label may have been moved down, to `label_y`, to keep clear of the others."""

    label: str
    x: float
    y: float
    label_y: float
    label_left: bool


@dataclass(frozen=True)
class Plot:
    """Ticks are (position, value). `stairs` are the places of points that a line joins."""

    dots: list[Dot]
    x_ticks: list[tuple[float, int]]
    y_ticks: list[tuple[float, int]]
    stairs: list[tuple[float, float]]


@dataclass(frozen=True)
class Rhombus:
    """The limb products of a multiplication. Each run has an operand block's number, and its products in order.

    `elsewhere` counts the products that cannot be drawn, such as Karatsuba's products of differences.
    """

    runs: list[tuple[int, list[tuple[float, float]]]]
    radius: float
    products: int
    elsewhere: int


def scatter(points: Sequence[tuple[str, int, int]]) -> Plot:
    """Labelled (x, y) values, with no label over another."""
    return _plot(points, [], _ticks([x for _, x, _ in points]), _ticks([y for _, _, y in points]), float)


def staircase(steps: Sequence[tuple[int, int]], points: Sequence[tuple[str, int, int]]) -> Plot:
    """Steps that a line joins, and labelled points beside them. x starts at 0, and y has a logarithmic scale."""
    xs, ys = zip(*steps, *((x, y) for _, x, y in points))
    ticks = [factor * 10**power for power in range(len(str(max(ys))) + 1) for factor in (1, 2, 3, 5)]
    y_ticks = ticks[bisect_right(ticks, min(ys)) - 1 : bisect_right(ticks, max(ys)) + 1]
    return _plot(points, steps, _ticks([0, max(xs)]), y_ticks, math.log)


def _plot(
    points: Sequence[tuple[str, int, int]],
    steps: Sequence[tuple[int, int]],
    x_ticks: list[int],
    y_ticks: list[int],
    scale: Callable[[int], float],
) -> Plot:
    def across(value: int) -> float:
        return round(PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (value - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]), 1)

    def up(value: int) -> float:
        share = (scale(value) - scale(y_ticks[0])) / (scale(y_ticks[-1]) - scale(y_ticks[0]))
        return round(PLOT_BOTTOM - (PLOT_BOTTOM - PLOT_TOP) * share, 1)

    places = sorted((up(y), across(x), label) for label, x, y in points)
    stairs = [(across(x), up(y)) for x, y in steps]
    # The left, the right and the middle height of all that is drawn.
    taken = [(x - 5, x + 5, y) for x, y in (*stairs, *((x, y) for y, x, _ in places))]
    dots = []
    for y, x, label in places:
        width = len(label) * _LETTER_WIDTH
        on_left = x + _LABEL_GAP + width > PLOT_RIGHT
        left = x - _LABEL_GAP - width if on_left else x + _LABEL_GAP
        label_y = y
        while any(a < left + width and left < b and abs(label_y - height) < _LABEL_HEIGHT for a, b, height in taken):
            label_y += 2
        taken.append((left, left + width, label_y))
        dots.append(Dot(label, x, y, round(label_y, 1), on_left))
    return Plot(dots, [(across(tick), tick) for tick in x_ticks], [(up(tick), tick) for tick in y_ticks], stairs)


def rhombus(products: Sequence[tuple[int, int, int]]) -> Rhombus:
    """The products a[i] * b[j], given as (i, j, block). Each column of the result is upright, the lowest at right."""
    placed = [(i, j, block) for i, j, block in products if min(i, j) >= 0]
    last = max([1, *(max(i, j) for i, j, _ in placed)])

    def place(i: int, j: int) -> tuple[float, float]:
        x, y = 1 - (i + j) / (2 * last), (1 + (j - i) / last) / 2
        return round(x * RHOMBUS_WIDTH, 1), round(y * RHOMBUS_HEIGHT, 1)

    runs = [
        (block, [place(i, j) for i, j, _ in run])
        for block, run in itertools.groupby(placed, lambda product: product[2])
    ]
    return Rhombus(runs, round(min(4, 56 / last), 1), len(products), len(products) - len(placed))


def _ticks(values: list[int]) -> list[int]:
    """Round steps from just below the values to just above. They span a tenth or more, so a tie looks like one."""
    least, most = min(values), max(values)
    span = max(most - least, most // 10)
    steps = (factor * 10**power for power in itertools.count() for factor in (1, 2, 5))
    step = next(step for step in steps if step * 4 >= span)
    first, last = max(0, (most + least - span) // 2 - step // 2) // step, (most + least + span) // 2 // step + 1
    return [step * count for count in range(first, last + 1)]
