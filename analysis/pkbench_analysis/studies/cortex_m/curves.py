"""Each family's cost against wait states, and against the size of the flash cache."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.axes import swept_axis
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.pairing import ratio_of
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.seeds import WHISKERS, has_spread
from pkbench_analysis.rows.wording import counted, size_text
from pkbench_analysis.studies.cortex_m.costs import (
    CACHE_BYTES,
    WAIT_STATES,
    Costs,
    Flash,
    Operation,
    costs_of,
)
from pkbench_analysis.studies.modern.operations import family_title

_PANEL_INCHES, _LEGEND_LINE_INCHES = 1.75, 0.14


def figure(rows: Sequence[Result]) -> Iterator[Plot]:
    costs = costs_of(rows)
    families: dict[str, list[Operation]] = {}
    for operation in costs.operations:
        families.setdefault(family_title(operation.row), []).append(operation)
    sweeps = _sweeps(costs)
    heights = [_PANEL_INCHES] * len(sweeps) + [
        _LEGEND_LINE_INCHES * max(map(len, families.values()))
    ]
    drawn = style.new_figure(style.PAGE_WIDTH, sum(heights))
    grid = drawn.subplots(
        len(heights), len(families), sharey="row", squeeze=False, height_ratios=heights
    )
    inches = style.width_inches(style.PAGE_WIDTH) / len(families) - 0.4
    plotted: dict[tuple[Value, ...], None] = {}
    for (*panels, below), (title, members) in zip(grid.T, families.items(), strict=True):
        labels = plot_labels([each.label for each in members], 32)
        for axes, (key, flashes) in zip(panels, sweeps.items(), strict=True):
            places = swept_axis(axes, key, list(flashes), inches)
            for index, each in enumerate(members):
                ideal = each.points[costs.ideal]
                known = {x: flash for x, flash in flashes.items() if flash in each.cycles}
                ratios = [ratio_of(each.points[f], ideal, "cycles") for f in known.values()]
                across, look = [places[x] for x in known], style.line_style(index)
                axes.plot(across, [ratio.mean for ratio in ratios], label=labels[index], **look)
                spreads = [ratio.spread for ratio in ratios]
                draw_whiskers(axes, zip(across, spreads, strict=True), colour=look["color"])
                for flash, ratio in zip(known.values(), ratios, strict=True):
                    plotted[each.row.workload, *flash, each.cycles[flash], ratio.mean] = None
            axes.grid(axis="y")
        panels[0].set_title(plot_label(title, 24))
        below.set_axis_off()
        below.legend(*panels[0].get_legend_handles_labels(), loc="upper left", borderaxespad=0)
    # Both rows of panels show one ratio, so they have one scale.
    top = max(axes.get_ylim()[1] for axes in grid[:-1, 0])
    bottom = min(1, *(axes.dataLim.ymin for axes in grid[:-1].flat))
    for axes in grid[:-1, 0]:
        axes.set_ylabel("Cycles, over those\nwith no wait states")
        axes.set_ylim(bottom, top)

    size = costs.usual.cache_bytes
    held = [f"Wait states vary with {f'a {size_text(size)}' if size else 'no'} flash cache."]
    held += [f"Its size varies with {counted(costs.usual.wait_states, 'wait state')}."] * (
        CACHE_BYTES in sweeps
    )
    yield Plot(
        "cortex-m-flash",
        "The cost of flash, by wait states and cache size",
        drawn,
        ["workload", WAIT_STATES, CACHE_BYTES, "cycles", "ratio"],
        list(plotted),
        [*held, *costs.notes, *[WHISKERS] * any(map(has_spread, costs.source.rows))],
        costs.source.left_out,
    )


def _sweeps(costs: Costs) -> dict[str, dict[Value, Flash]]:
    """For each key that has more than one value, the flash at each of them."""
    flashes = sorted({flash for each in costs.operations for flash in each.cycles})
    sweeps: dict[str, dict[Value, Flash]] = {
        WAIT_STATES: {
            f.wait_states: f for f in flashes if f.cache_bytes == costs.usual.cache_bytes
        },
        CACHE_BYTES: {
            f.cache_bytes: f for f in flashes if f.wait_states == costs.usual.wait_states
        },
    }
    return {key: values for key, values in sweeps.items() if len(values) > 1}
