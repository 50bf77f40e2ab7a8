"""The layout of Figure 4: a lying bar of cycles for each workload, a panel for each latency."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby, pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.bars import draw_stacks
from pkbench_analysis.render.layouts.pages import even_chunks, group_title, own_group
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    SMALLEST_POINTS,
    new_figure,
    plain_numbers,
    text_inches,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import runs_of
from pkbench_analysis.rows.wording import count_unit, figures_text

_ROWS_PER_STACK = 34
_ROW_INCHES = 0.112
_TOTAL_INCHES = 0.32

# Latency -> workload -> row.
Points = Mapping[int, Mapping[str, Result]]


@dataclass(frozen=True)
class _Block:
    """Workloads that share one scale across the latencies."""

    title: str
    workloads: Sequence[Result]

    def longest(self, points: Points) -> list[int]:
        return [
            max(
                (_longest(own[row.workload]) for row in self.workloads if row.workload in own),
                default=0,
            )
            for own in points.values()
        ]

    def places(self) -> list[float]:
        steps = (1 + 0.5 * (group_title(a) != group_title(b)) for a, b in pairwise(self.workloads))
        return list(accumulate(steps, initial=0.0))


def _longest(row: Result) -> int:
    return max(run.cycles for run in runs_of(row))


def _stacks_of_blocks(workloads: Sequence[Result]) -> list[list[_Block]]:
    """Side by side. Short keys, long keys and other suites differ too much to share a scale."""
    if any(map(own_group, workloads)):
        runs = groupby(workloads, own_group)
        return [[_Block(title or "Others", list(rows)) for title, rows in runs]]
    keyed = [row for row in workloads if row.suite == "public-key"]
    short = [row for row in keyed if (row.security_bits or 0) <= 80]
    long = [row for row in keyed if row not in short]
    others = [row for row in workloads if row not in keyed]
    balanced = short and long and max(len(short) + len(others), len(long)) <= _ROWS_PER_STACK
    if len(workloads) <= 24 or not balanced:
        return [[_Block("", chunk)] for chunk in even_chunks(workloads, _ROWS_PER_STACK)]
    titles = {group_title(row) for row in others}
    left = [_Block("80-bit security", short)]
    if others:
        left.append(_Block(titles.pop() if len(titles) == 1 else "Others", others))
    return [left, [_Block("Longer keys", long)]]


def scale_notes(workloads: Sequence[Result]) -> list[str]:
    blocks = sum(map(len, _stacks_of_blocks(workloads)))
    return ["Each block of workloads has its own scale."] * (blocks > 1)


def time_bars(workloads: Sequence[Result], points: Points, fills: Mapping[str, int]) -> Figure:
    stacks = _stacks_of_blocks(workloads)
    names = [row.workload for row in workloads]
    labels = dict(zip(names, plot_labels(names), strict=True))
    tick_size = (SMALLEST_POINTS, "ytick.labelsize")
    label_inches = max(text_inches(label, *tick_size) for label in labels.values()) + 0.15
    width = width_inches(COLUMN_WIDTH if len(stacks) == 1 and label_inches < 1.1 else PAGE_WIDTH)
    tallest = max(sum(len(block.workloads) + 5 for block in stack) for stack in stacks)
    figure = new_figure(width, max(tallest, 9) * _ROW_INCHES + 0.45)
    room = width / len(stacks) - label_inches - len(points) * (_TOTAL_INCHES + 0.08)
    room = max(room, _TOTAL_INCHES)
    # Each panel is about as wide as its longest bar needs.
    bar_inches = []
    for stack in stacks:
        lengths = stack[0].longest(points)
        bar_inches.append(
            [room * (0.3 / len(lengths) + 0.7 * n / (sum(lengths) or 1)) for n in lengths]
        )
    grid = figure.add_gridspec(
        len(stacks[0]),
        len(stacks) * len(points),
        width_ratios=[each + _TOTAL_INCHES for stack in bar_inches for each in stack],
        height_ratios=[block.places()[-1] + 1.4 for block in stacks[0]],
    )
    for across, (stack, inches) in enumerate(zip(stacks, bar_inches, strict=True)):
        for down, block in enumerate(stack):
            lengths, places = block.longest(points), block.places()
            divisor, unit = count_unit(max(lengths))
            per_inch = max(n / divisor / each for n, each in zip(lengths, inches, strict=True)) or 1
            for index, (latency, own) in enumerate(points.items()):
                band = down if len(stack) > 1 else slice(None)
                axes = figure.add_subplot(grid[band, across * len(points) + index])
                rows = [own.get(row.workload) for row in block.workloads]
                lowest = _draw_times(axes, places, rows, fills, divisor)
                axes.set_xlim(lowest, (inches[index] + _TOTAL_INCHES) * per_inch)
                axes.tick_params(axis="y", length=0, left=False, labelsize=text_points(*tick_size))
                named = [] if index else [labels[row.workload] for row in block.workloads]
                axes.set_yticks(places[: len(named)], named)
                axes.xaxis.set_major_locator(MultipleLocator(_tick_step(per_inch)))
                axes.set_title(
                    f"{latency}-cycle memory",
                    loc="left",
                    fontsize=text_points(7.5, "axes.titlesize"),
                )
                axes.set_xlabel(
                    f"Cycles ({unit})" if divisor > 1 else "Cycles",
                    fontsize=text_points(7.5, "axes.labelsize"),
                )
                if block.title and not index:
                    axes.annotate(
                        plot_label(block.title, 15),
                        (0, 1),
                        (-4, 3),
                        xycoords="axes fraction",
                        textcoords="offset points",
                        ha="right",
                        fontsize=text_points(7.5),
                        weight="bold",
                    )
    return figure


def _tick_step(per_inch: float) -> float:
    """The least round step that leaves room for the tick labels."""
    least = 0.3 * per_inch
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least)


def _draw_times(
    axes: Axes,
    places: Sequence[float],
    rows: Sequence[Result | None],
    fills: Mapping[str, int],
    divisor: int,
) -> float:
    """Returns how far the bars reach below zero."""
    present = [(place, row) for place, row in zip(places, rows, strict=True) if row]
    layers = {fill: partial(_scaled, key, divisor) for key, fill in fills.items()}
    lowest, _ = draw_stacks(axes, present, layers, upright=False)
    for place, row in zip(places, rows, strict=True):
        total = row.cycles / divisor if row else 0
        axes.annotate(
            figures_text(total, 2) if row else "missing",
            (_longest(row) / divisor if row else 0, place),
            (2, -0.5),
            textcoords="offset points",
            va="center",
            fontsize=text_points(SMALLEST_POINTS),
            style="normal" if row else "italic",
            in_layout=False,
        )
    axes.set_ylim(places[-1] + 0.7, -0.7)
    plain_numbers(axes.xaxis)
    axes.grid(axis="x")
    return lowest


def _scaled(key: str, divisor: int, row: Result) -> float:
    return float(getattr(row, key) / divisor)
