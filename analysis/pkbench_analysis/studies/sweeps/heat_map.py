"""A metric over every pair of I- and D-cache sizes."""

import math
from collections.abc import Iterator, Sequence

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize, PowerNorm
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.layouts.axes import metric_title
from pkbench_analysis.render.layouts.pages import pages
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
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
from pkbench_analysis.render.table import MISSING
from pkbench_analysis.rows.metrics import metric_notes
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.seeds import SpreadColumns
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import caches, page_notes
from pkbench_analysis.rows.wording import count_unit, key_title, short_number
from pkbench_analysis.studies.sweeps.curves import file_name, require_measured

# Its lightness falls steadily, so it reads the same in greyscale.
_COLOURS = "YlGnBu"
# Below this lightness of a cell, white text is the easier to read.
_DARK = 0.52


def _is_grid(rows: Sequence[Result]) -> bool:
    counts = (len({row.icache_bytes for row in rows}), len({row.dcache_bytes for row in rows}))
    return min(counts) > 1 and len(rows) > max(counts)


def _has_grid(found: Slice) -> bool:
    unequal = any(row.icache_bytes != row.dcache_bytes for row in found.rows)
    return unequal and any(map(_is_grid, found.by_workload.values()))


def heat_map(rows: Sequence[Result], metric: str = "slowdown_percent") -> Iterator[Plot]:
    needs = "I- and D-cache sizes swept apart, such as `pkbench sweep cache-grid`"
    whole = one_slice(rows, SIZE_KEYS, usable=_has_grid, needs=needs)
    names = {name for name, own in whole.by_workload.items() if _is_grid(own)}
    found = whole.only(names, "not swept over such a grid")
    require_measured(found, [metric])
    values = {
        (row.workload, *caches(row)): value
        for row in found.rows
        if isinstance(value := row.value(metric), int | float)
    }
    isizes, dsizes = sorted({i for _, i, _ in values}), sorted({d for _, _, d in values})
    least, top = min(0, *values.values()), max(0, *values.values())
    divisor, unit = count_unit(top - least) if top - least >= 1e4 else (1, "")
    norm = PowerNorm(1 if least else 0.5, least / divisor, top / divisor or int(not least))
    shades = colormaps[current().style.get("image.cmap", _COLOURS)]
    points = {(row.workload, *caches(row)): row for row in found.rows}
    spreads = SpreadColumns(found.rows, [metric])
    for page in pages(found.workloads, 9, one_scale=True):
        count = len(page.items)
        across = 2 if count == 4 else min(count, 3)
        down = math.ceil(count / across)
        width = width_inches(COLUMN_WIDTH if count == 1 else PAGE_WIDTH)
        figure = new_figure(width, 1.85 * down + 0.25)
        panels = list(
            figure.subplots(down, across, squeeze=False, gridspec_kw={"hspace": 0.07}).flat
        )
        titles = plot_labels([row.workload for row in page.items])
        for axes, row, title in zip(panels, page.items, titles, strict=False):
            cells = [
                [values.get((row.workload, i, d), math.nan) / divisor for i in isizes]
                for d in dsizes
            ]
            _draw(axes, cells, norm, shades, isizes, dsizes, (width - 0.65) / across - 0.45)
            axes.set_title(title, weight="bold")
        for axes in panels[count:]:
            axes.set_visible(False)
        bar = figure.colorbar(ScalarMappable(norm, shades), ax=panels, aspect=18 * down, pad=0.015)
        bar.set_label(metric_title(metric, unit))
        bar.ax.yaxis.set_major_locator(MaxNLocator(5))
        plain_numbers(bar.ax.yaxis)
        if bar.solids:
            bar.solids.set(rasterized=False, edgecolor="face")
        table = [
            [
                row.workload,
                row.suite,
                i,
                d,
                values.get((row.workload, i, d)),
                *spreads.cells(points.get((row.workload, i, d))),
            ]
            for row in page.items
            for i in isizes
            for d in dsizes
        ]
        gaps = ["A blank or dashed cell is missing."] * any(row[4] is None for row in table)
        yield Plot(
            file_name("heat-map", metric) + page.suffix,
            f"{key_title(metric)} for each pair of I- and D-cache sizes",
            figure,
            ["workload", "suite", *SIZE_KEYS, metric, *spreads.header],
            table,
            (
                *page_notes(found, page.items),
                *metric_notes(found.rows, [metric]),
                *gaps,
                *page.notes,
            ),
            (*found.left_out, *page.left_out),
        )


def _cell_text(value: float) -> str:
    return MISSING if math.isnan(value) else short_number(value)


def _ink(cell: Sequence[float]) -> str:
    red, green, blue, _ = cell
    return "white" if 0.299 * red + 0.587 * green + 0.114 * blue < _DARK else "black"


def _draw(
    axes: Axes,
    cells: list[list[float]],
    norm: Normalize,
    shades: Colormap,
    isizes: Sequence[int],
    dsizes: Sequence[int],
    inches: float,
) -> None:
    axes.pcolormesh(cells, cmap=shades, norm=norm, edgecolor="white", linewidth=0.4)
    texts = {
        (x, y): _cell_text(value) for y, line in enumerate(cells) for x, value in enumerate(line)
    }
    widest = text_inches(max(texts.values(), key=len), SMALLEST_POINTS)
    if widest <= inches / len(isizes) and len(dsizes) <= 12:
        for (x, y), text in texts.items():
            axes.text(
                x + 0.5,
                y + 0.46,
                text,
                ha="center",
                va="center",
                fontsize=text_points(SMALLEST_POINTS),
                color="black" if math.isnan(cells[y][x]) else _ink(shades(norm(cells[y][x]))),
                in_layout=False,
            )
    for axis, sizes, key in zip((axes.xaxis, axes.yaxis), (isizes, dsizes), SIZE_KEYS, strict=True):
        shown = range(0, len(sizes), math.ceil(len(sizes) / 8))
        axis.set_ticks(
            [index + 0.5 for index in shown], [f"{sizes[index] / 1024:g}" for index in shown]
        )
        axis.set_label_text(f"{key_title(key)} (KB)")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
