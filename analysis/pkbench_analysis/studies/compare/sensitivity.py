"""A line for each design against a swept key: the geometric means, and each workload apart."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.layouts.axes import swept_axis
from pkbench_analysis.render.layouts.pages import even_chunks
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    line_style,
    new_figure,
    plain_numbers,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.pairing import Seeded
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.seeds import WHISKERS
from pkbench_analysis.rows.wording import in_sentence, key_title
from pkbench_analysis.studies.compare.comparison import MEAN, Comparison, listed_name
from pkbench_analysis.studies.compare.legend import legend_above, wrapped_labels
from pkbench_analysis.studies.compare.lineup import Design
from pkbench_analysis.studies.compare.plots import MOST_PARTS, part_notes, ratio_label

# The markers tell this many lines apart.
_MOST_LINES = 14
_MOST_MARKERS = 16
_PANELS_PER_PAGE = 20
_LEAST_PANEL_INCHES = 1.35
_GAP = "A point that is not drawn is missing."

# One design, by the value of the key.
Points = Mapping[Value, Design]


def mean_lines(found: Comparison) -> Iterator[Plot]:
    """With no mean to draw, there is no such figure."""
    parts = even_chunks(_lines(found), _MOST_LINES) if found.averaged else []
    for number, lines in enumerate(parts[:MOST_PARTS], 1):
        width = width_inches(COLUMN_WIDTH)
        figure = new_figure(width, 2.0)
        axes = figure.subplots()
        _draw(axes, found, lines, found.seeded_mean, width - 0.6)
        axes.set_ylabel(ratio_label(found))
        legend_above(figure, *_legend(lines))
        yield _plot(found, "compare", figure, lines, [MEAN], number, len(parts))


def workload_lines(found: Comparison) -> Iterator[Plot]:
    names = [row.workload for row in found.workloads]
    width = width_inches(COLUMN_WIDTH if len(names) <= 4 else PAGE_WIDTH)
    most_across = max(1, int(width / _LEAST_PANEL_INCHES))
    pages = even_chunks(names, min(_PANELS_PER_PAGE, 5 * most_across))
    parts = list(product(even_chunks(_lines(found), _MOST_LINES), pages))
    for number, (lines, shown) in enumerate(parts[:MOST_PARTS], 1):
        down = math.ceil(len(shown) / most_across)
        across = math.ceil(len(shown) / down)
        figure = new_figure(width, 1.15 * down + 0.55)
        panels = list(figure.subplots(down, across, sharey=True, squeeze=False).flat)
        inches = (width - 0.55) / across - 0.1
        titles = plot_labels(shown, int(15 * inches / text_points(1)))
        for axes, name, title in zip(panels, shown, titles, strict=False):
            _draw(axes, found, lines, partial(_ratio, found, name), inches)
            axes.set_title(title)
        for axes in panels[: len(shown) - across]:
            axes.set_xlabel("")
        for axes in panels[len(shown) :]:
            axes.set_visible(False)
        panels[(down - 1) // 2 * across].set_ylabel(ratio_label(found))
        legend_above(figure, *_legend(lines))
        listed = list(map(listed_name, shown))
        yield _plot(found, "compare-workloads", figure, lines, listed, number, len(parts))


def _ratio(found: Comparison, workload: str, design: Design) -> Seeded | None:
    return found.paired[design].get(workload)


def _lines(found: Comparison) -> list[Points]:
    lines: dict[str, dict[Value, Design]] = {}
    for design in found.arranged:
        lines.setdefault(design.name, {})[design.at] = design
    return list(lines.values())


def _styles(lines: Sequence[Points]) -> list[dict[str, Any]]:
    styles = [line_style(index, hollow=index % 7 % 2 == 1) for index in range(len(lines))]
    for line, style in zip(lines, styles, strict=True):
        if colour := current().colour(*next(iter(line.values())).names):
            style |= {key: colour for key, value in style.items() if value == style["color"]}
    return styles


def _legend(lines: Sequence[Points]) -> tuple[list[Line2D], list[str]]:
    labels = wrapped_labels([next(iter(line.values())).label for line in lines])
    return [Line2D([], [], **style) for style in _styles(lines)], labels


def _draw(
    axes: Axes,
    found: Comparison,
    lines: Sequence[Points],
    ratio_of: Callable[[Design], Seeded | None],
    inches: float,
) -> None:
    places = swept_axis(axes, found.lineup.against.key, list(found.lineup.baselines), inches)
    # Policies and builds have no order, so their points stand side by side, unjoined.
    unordered = all(isinstance(at, str) for at in places)
    for index, (line, style) in enumerate(zip(lines, _styles(lines), strict=True)):
        shift = 0.6 * ((index + 0.5) / len(lines) - 0.5) if unordered else 0
        across = [place + shift for place in places.values()]
        ratios = [ratio_of(line[at]) if at in line else None for at in places]
        step = math.ceil(len(places) / _MOST_MARKERS) if all(ratios) else 1
        look: dict[str, Any] = {**style, "linestyle": ""} if unordered else style
        heights = [ratio.mean if ratio else math.nan for ratio in ratios]
        axes.plot(across, heights, clip_on=False, markevery=(index % step, step), **look)
        spreads = [ratio.spread if ratio else None for ratio in ratios]
        draw_whiskers(axes, zip(across, spreads, strict=True), colour=style["color"])
    axes.axhline(1, color="black", linewidth=0.6, linestyle=(0, (4, 2)), zorder=1.5)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")


def _plot(
    found: Comparison,
    name: str,
    figure: Figure,
    lines: Sequence[Points],
    workloads: Sequence[str],
    number: int,
    parts: int,
) -> Plot:
    shown = {design.name for line in lines for design in line.values()}
    rows = [row for row in found.records() if row[0] in workloads and row[1] in shown]
    has_gap = sum(row[2] is not None for row in rows) < (
        len(lines) * len(workloads) * len(found.lineup.baselines)
    )
    notes, left_out = part_notes(found, number, parts)
    against = in_sentence(key_title(found.lineup.against.key))
    return Plot(
        name + f"-{number}" * (number > 1),
        f"{found.metric_title} of each design, relative to the baseline, against {against}",
        figure,
        found.columns,
        rows,
        (*found.notes(), *[WHISKERS] * found.has_spread, *[_GAP] * has_gap, *notes),
        left_out,
    )
