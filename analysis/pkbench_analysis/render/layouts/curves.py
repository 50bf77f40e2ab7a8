"""The layout of figures with one line for each workload: metrics against a swept key."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.axes import metric_axis, swept_axis
from pkbench_analysis.render.layouts.pages import (
    arranged,
    even_chunks,
    group_title,
    own_colour,
    own_group,
    pages,
)
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    MARKERS,
    PAGE_WIDTH,
    line_style,
    new_figure,
    text_inches,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.metrics import metric_notes
from pkbench_analysis.rows.result import MISS_RATES, Result, Value, values_of
from pkbench_analysis.rows.seeds import SpreadColumns, spread_of
from pkbench_analysis.rows.slices import Slice, value_order
from pkbench_analysis.rows.views import page_notes

_LINES_PER_PANEL = 10
_BANDS_PER_PAGE = 4
_MOST_MARKERS = 16
_MOST_SHARED_RATIO = 4
_PANEL_INCHES = 1.42
_LEGEND_ROW_INCHES = 0.125
_FIELDS = ("binary-field", "prime-field")

# Workload -> value of the swept key -> its row, or None for a missing point.
Series = Mapping[str, Mapping[Value, Result | None]]
# Metric -> the lines that its axis must fit.
Scales = Mapping[str, Sequence[Sequence[float]]]


@dataclass(frozen=True)
class _Group:
    title: str
    workloads: Sequence[Result]
    labels: Sequence[str]

    def legend_columns(self, inches: float) -> int:
        entry = max(text_inches(label, 7.5, "legend.fontsize") for label in self.labels) + 0.36
        rows = math.ceil(len(self.labels) / max(1, int(inches / entry)))
        return math.ceil(len(self.labels) / rows)

    def legend_rows(self, inches: float) -> int:
        return math.ceil(len(self.labels) / self.legend_columns(inches))


def curve_plots(
    found: Slice, key: str, metrics: Sequence[str], name: str, title: str
) -> Iterator[Plot]:
    """`found` holds one row for each workload and value of `key`."""
    series = _series(found, key)
    groups = _groups(arranged(found.workloads))
    wide = width_inches(PAGE_WIDTH) > 1.5 * COLUMN_WIDTH
    across = 2 if len(metrics) <= 2 and len(groups) > 1 and wide else 1
    long_labels = any(len(label) > 16 for group in groups for label in group.labels)
    heights = _scales(series, metrics)
    is_shared = all(own is heights[metrics[0]] for own in heights.values())
    scales = ["Each metric has its own scale."] * (not is_shared)
    for page in pages(groups, across * (_BANDS_PER_PAGE - long_labels), one_scale=True):
        shown = [row for group in page.items for row in group.workloads]
        points = [(row, x, point) for row in shown for x, point in series[row.workload].items()]
        spreads = SpreadColumns((point for *_, point in points), metrics)
        table = [
            [row.workload, row.suite, x, *values_of(point, metrics), *spreads.cells(point)]
            for row, x, point in points
        ]
        has_gap = any(None in line[: 3 + len(metrics)] for line in table)
        gaps = ["A point that is not drawn is missing, not zero."] * has_gap
        yield Plot(
            name + page.suffix,
            title,
            _draw(page.items, series, key, heights, across),
            ["workload", "suite", "l1_bytes" if key == "l1" else key, *metrics, *spreads.header],
            table,
            (
                *page_notes(found, shown),
                *metric_notes(found.rows, metrics),
                *spreads.notes,
                *gaps,
                *scales,
                *page.notes,
            ),
            (*found.left_out, *page.left_out),
        )


def _series(found: Slice, key: str) -> Series:
    """A workload's line breaks at each value that half of the workloads have and it lacks."""
    own = {name: {row.value(key): row for row in rows} for name, rows in found.by_workload.items()}
    have = Counter(x for points in own.values() for x in points)
    usual = {x for x, count in have.items() if 2 * count >= len(own)}
    return {
        name: {x: points.get(x) for x in sorted(usual | set(points), key=value_order)}
        for name, points in own.items()
    }


def _scales(series: Series, metrics: Sequence[str]) -> Scales:
    """A metric has one scale on every page. The two miss rates share it if both stay readable."""
    own = {metric: [_reach(line, metric) for line in series.values()] for metric in metrics}
    if set(metrics) == set(MISS_RATES):
        tops = [
            max(y for line in lines for y in line if not math.isnan(y)) for lines in own.values()
        ]
        if max(tops) <= _MOST_SHARED_RATIO * min(tops):
            return dict.fromkeys(metrics, tuple(line for lines in own.values() for line in lines))
    return own


def _groups(workloads: Sequence[Result]) -> list[_Group]:
    if len(workloads) <= _LINES_PER_PANEL and not any(map(own_group, workloads)):
        return [_Group("", workloads, plot_labels([row.workload for row in workloads]))]
    titled: dict[str, list[Result]] = {}
    for row in workloads:
        on_curve = row.suite == "public-key" and row.family in _FIELDS
        title = row.workload.rpartition(".")[0] if on_curve and own_group(row) is None else ""
        titled.setdefault(title or group_title(row), []).append(row)
    return [
        _titled_group(title, chunk)
        for title, members in titled.items()
        for chunk in even_chunks(members, _LINES_PER_PANEL)
    ]


def _titled_group(title: str, workloads: Sequence[Result]) -> _Group:
    """What all the names share goes in the title."""
    labels = [row.workload.removeprefix(f"{title}.") for row in workloads]
    bits = workloads[0].workload.rpartition(".")[2]
    classic = workloads[0].family == "classic" and own_group(workloads[0]) is None
    if classic and all(name.endswith(f".{bits}") for name in labels):
        title, labels = f"{title}, {bits} bits", [name.removesuffix(f".{bits}") for name in labels]
    names = [
        label if current().label(row.workload) is None else row.workload
        for row, label in zip(workloads, labels, strict=True)
    ]
    return _Group(plot_label(title), workloads, plot_labels(names))


def _styles(workloads: Sequence[Result]) -> list[dict[str, Any]]:
    styles = _usual_styles(workloads)
    for row, style in zip(workloads, styles, strict=True):
        if colour := own_colour(row):
            style |= {key: colour for key, value in style.items() if value == style["color"]}
    return styles


def _usual_styles(workloads: Sequence[Result]) -> list[dict[str, Any]]:
    """Among curves alone, binary fields are solid and prime fields hollow, in like order."""
    families = [row.family for row in workloads]
    if set(families) == set(_FIELDS) and max(Counter(families).values()) <= 7:
        return [
            line_style(families[:index].count(family), hollow=family == _FIELDS[1])
            for index, family in enumerate(families)
        ]
    # Every other line is dashed with open markers, so that a twin under it shows through.
    styles = [line_style(n, hollow=n % len(MARKERS) % 2 == 1) for n in range(len(workloads))]
    return [
        s if s["linestyle"] == "-" else s | {"markerfacecolor": "none", "markersize": 4}
        for s in styles
    ]


def _draw(
    groups: Sequence[_Group], series: Series, key: str, heights: Scales, across: int
) -> Figure:
    metrics = list(heights)
    width = width_inches(COLUMN_WIDTH if len(metrics) <= 2 and across == 1 else PAGE_WIDTH)
    group_inches = width / across
    bands = [groups[start : start + across] for start in range(0, len(groups), across)]
    panel_inches = _PANEL_INCHES * (1.25 if len(bands) == 1 else 1)
    legend_rows = [max(group.legend_rows(group_inches) for group in band) for band in bands]
    titled = bool(groups[0].title)
    inches = [panel_inches + _LEGEND_ROW_INCHES * (rows + titled) for rows in legend_rows]
    figure = new_figure(width, sum(inches))
    grid = figure.add_gridspec(len(bands), across, height_ratios=inches)
    values = sorted({x for own in series.values() for x in own}, key=value_order)
    for index, group in enumerate(groups):
        part = figure.add_subfigure(grid[divmod(index, across)])
        styles = _styles(group.workloads)
        panels = part.subplots(1, len(metrics), squeeze=False, gridspec_kw={"wspace": 0.05})[0]
        for axes, metric in zip(panels, metrics, strict=True):
            places = swept_axis(axes, key, values, group_inches / len(metrics) - 0.42)
            lines = [series[row.workload] for row in group.workloads]
            may_be_log = key != "l1" or metric not in MISS_RATES
            divisor = metric_axis(axes, metric, heights[metric], may_be_log=may_be_log)
            _draw_lines(axes, lines, styles, places, metric, divisor)
        _legend(part, group, group.legend_columns(group_inches), legend_rows[index // across])
    return figure


def _legend(part: SubFigure, group: _Group, columns: int, rows: int) -> None:
    """Blank entries fill it to `rows`, so that the panels of a band line up."""
    handles = [Line2D([], [], **style) for style in _styles(group.workloads)]
    entries = list(zip(handles, group.labels, strict=True))
    entries += [(Line2D([], [], linestyle=""), " ")] * (columns * rows - len(entries))
    # A legend fills its columns first; this order makes it read along its rows.
    ordered = [entry for column in range(columns) for entry in entries[column::columns]]
    part.legend(
        *zip(*ordered, strict=True),
        title=group.title or None,
        title_fontproperties={"weight": "bold", "size": text_points(8, "legend.title_fontsize")},
        loc="outside upper center",
        ncols=columns,
        handlelength=1.9,
        handletextpad=0.35,
        columnspacing=0.9,
        labelspacing=0.15,
        borderaxespad=0.1,
    )


def _heights(line: Mapping[Value, Result | None], metric: str) -> list[float]:
    values = (point.value(metric) if point else None for point in line.values())
    return [value if isinstance(value, int | float) else math.nan for value in values]


def _reach(line: Mapping[Value, Result | None], metric: str) -> list[float]:
    """The heights of a line's points and of their whiskers' ends."""
    spreads = filter(None, (spread_of(point, metric) for point in line.values()))
    return [*_heights(line, metric), *(end for spread in spreads for end in spread)]


def _draw_lines(
    axes: Axes,
    lines: Sequence[Mapping[Value, Result | None]],
    styles: Sequence[Mapping[str, Any]],
    places: Mapping[Value, float],
    metric: str,
    divisor: int,
) -> None:
    # Policies and builds have no order, so their points stand side by side, unjoined.
    unordered = all(isinstance(x, str) for x in places)
    for index, (line, style) in enumerate(zip(lines, styles, strict=True)):
        shift = 0.6 * ((index + 0.5) / len(lines) - 0.5) if unordered else 0
        look = {**style, "linestyle": ""} if unordered else style
        heights = [height / divisor for height in _heights(line, metric)]
        # Markers at every point of a long sweep would bury the lines. A lone point needs its own.
        step = math.ceil(len(line) / _MOST_MARKERS) if math.isfinite(sum(heights)) else 1
        across = [places[x] + shift for x in line]
        axes.plot(across, heights, clip_on=False, markevery=(index % step, step), **look)
        spreads = [spread_of(point, metric) for point in line.values()]
        draw_whiskers(
            axes, zip(across, spreads, strict=True), divisor=divisor, colour=look["color"]
        )
    if unordered:
        axes.set_xticks([place + 0.5 for place in places.values()][:-1], minor=True)
        axes.tick_params(axis="x", which="both", length=0)
        axes.grid(axis="x", which="minor")
