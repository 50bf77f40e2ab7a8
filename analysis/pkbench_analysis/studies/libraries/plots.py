"""The library comparison's figures."""

import math
from collections.abc import Iterable
from statistics import geometric_mean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.result import Value
from pkbench_analysis.studies.libraries.comparison import Caches, Comparison, Group, title
from pkbench_analysis.studies.libraries.method import OVERALL
from pkbench_analysis.studies.libraries.tables import METHOD, coverage_notes, operation_label

_PANELS_ACROSS = 5
_LABEL_CHARACTERS = 11
# Libraries that share their arithmetic would hide each other, so marks spread over this much of
# the step between two operand sizes.
_SPREAD = 0.4
_HATCHES = ("", "//////", "......", "", "", "xxxxxx")


def ranks(comparison: Comparison) -> Plot:
    figure = style.new_figure(style.PAGE_WIDTH, 2.2)
    rankings = comparison.rankings
    widths = [len(ranking.operations) + 1 for ranking in rankings.values()]
    panels = figure.subplots(1, len(rankings), sharey=True, squeeze=False, width_ratios=widths)[0]
    rows: list[tuple[Value, ...]] = []
    highest = 2.0
    for axes, (group, ranking) in zip(panels, rankings.items(), strict=True):
        operations = [*ranking.operations, OVERALL]
        width = 0.82 / len(ranking.libraries)
        ordered = sorted(ranking.libraries, key=current().rank)
        for place, operation in enumerate(operations):
            for library, rank in ranking.ranks(operation).items():
                offset = ordered.index(library) - (len(ordered) - 1) / 2
                look = _bar_style(comparison.libraries.index(library))
                axes.bar(place + offset * width, rank, width, label=plot_label(library), **look)
                rows.append((group, operation, library, rank))
                highest = max(highest, rank)
        labels = [_stacked(operation_label(ranking, operation)) for operation in operations]
        axes.set_xticks(range(len(operations)), labels)
        axes.set(title=plot_label(title(group)), xlim=(-0.55, len(operations) - 0.45))
        axes.grid(axis="y")
    _ratio_axis(panels[0], highest, lowest=0.7)
    panels[0].set_ylabel("Rank (time / fastest time)")
    _legend(figure, comparison)
    return Plot(
        "library-ranks-by-operation",
        f"Library ranks with L1 caches of {comparison.caches}",
        figure,
        ("group", "operation", "library", "rank"),
        rows,
        (METHOD, *coverage_notes(comparison), *comparison.notes),
        comparison.source.left_out,
    )


def ranks_by_cache(comparison: Comparison) -> Plot:
    groups = comparison.swept
    figure = style.new_figure(style.PAGE_WIDTH if len(groups) > 1 else style.COLUMN_WIDTH, 3.6)
    panels = figure.subplots(2, len(groups), sharex="col", squeeze=False)
    rows: list[tuple[Value, ...]] = []
    worst_rank = slowest = 1.0
    for (above, below), group in zip(panels.T, groups, strict=True):
        sizes = list(group.by_size)
        overall = [ranking.ranks(OVERALL) for ranking in group.by_size.values()]
        for library in overall[0]:
            found = [each[library] for each in overall]
            slowdowns = [_slowdown(group, size, library) for size in sizes]
            look = style.line_style(comparison.libraries.index(library))
            above.plot(sizes, found, label=plot_label(library), **look)
            below.plot(sizes, slowdowns, **look)
            rows += [(group.name, library, *p) for p in zip(sizes, found, slowdowns, strict=True)]
            slowest = max(slowest, *slowdowns)
        for size in {s for r in group.reversals if r.operation == OVERALL for s in r.sizes}:
            above.axvspan(size / 2**0.5, size * 2**0.5, color="#E8E8E8", linewidth=0, zorder=0)
        worst_rank = max(worst_rank, *(max(each.values()) for each in overall))
        style.size_axis(below.xaxis, sizes)
        above.set_title(plot_label(title(group.name)))
        below.set_xlabel("Size of each L1 cache (bytes)")
    for above, below in panels.T:
        _ratio_axis(above, worst_rank)
        _ratio_axis(below, slowest)
    panels[0, 0].set_ylabel("Overall rank")
    panels[1, 0].set_ylabel("Time / ideal-memory time")
    _legend(figure, comparison)
    return Plot(
        "library-ranks-by-cache",
        "Overall rank, and the cost of cache misses, by cache size",
        figure,
        ("group", "library", "l1_bytes", "rank", "time_over_ideal"),
        rows,
        (
            METHOD,
            "In the shaded sizes the order differs from that with the largest caches.",
            *comparison.fairness,
            *comparison.source.notes,
        ),
        comparison.source.left_out,
    )


def ranks_by_operand(comparison: Comparison) -> Plot:
    shown = [(g, r, name) for g, r in comparison.rankings.items() for name in r.operations]
    across = min(len(shown), _PANELS_ACROSS)
    down = math.ceil(len(shown) / across)
    width = style.PAGE_WIDTH if across > 2 else style.COLUMN_WIDTH
    figure = style.new_figure(width, 0.2 + 1.7 * down)
    rows: list[tuple[Value, ...]] = []
    for index, (group, ranking, operation) in enumerate(shown):
        axes = figure.add_subplot(down, across, index + 1)
        cases = [case for case in ranking.cycles if case.operation == operation]
        relative = [ranking.relative(case) for case in cases]
        for turn, library in enumerate(ranking.libraries):
            shift = _SPREAD * ((turn + 0.5) / len(ranking.libraries) - 0.5)
            places = [place + shift for place in range(len(cases))]
            found = [each.get(library, math.nan) for each in relative]
            look = style.line_style(comparison.libraries.index(library))
            axes.plot(places, found, label=plot_label(library), **look)
        rows += [
            (group, *case, library, ranking.cycles[case][library], ratio)
            for case, each in zip(cases, relative, strict=True)
            for library, ratio in each.items()
        ]
        axes.set_xticks(range(len(cases)), [plot_label(case.size) for case in cases], rotation=90)
        axes.set_title(plot_label(title(operation)))
        axes.set_xlabel("Operand bits" if cases[0].size.isdecimal() else "Curve")
        if index % across == 0:
            axes.set_ylabel("Time / fastest time")
        _ratio_axis(axes, max(max(each.values()) for each in relative))
    _legend(figure, comparison)
    return Plot(
        "library-ranks-by-operand",
        "Time relative to the fastest library, by operand size",
        figure,
        ("group", "operation", "size", "library", "cycles", "time_over_fastest"),
        rows,
        (*["Each panel has its own scale."] * (len(shown) > 1), *comparison.notes),
        comparison.source.left_out,
    )


def _slowdown(group: Group, size: int, library: str) -> float:
    """Weighted as the overall rank is: over operand sizes, then over operations."""
    runs, ranking = group.runs[Caches(size, size)], group.by_size[size]

    def mean(operation: str) -> float:
        rows = [runs[case][library] for case in ranking.common if case.operation == operation]
        return geometric_mean([row.cycles / row.ideal_cycles for row in rows])

    return geometric_mean(map(mean, ranking.operations))


def _stacked(label: str) -> str:
    label = plot_label(label)
    return label.replace(" ", "\n", 1) if len(label) > _LABEL_CHARACTERS else label


def _bar_style(index: int) -> dict[str, Any]:
    """A library keeps the colour of its lines, and hatches tell neighbours apart in greyscale."""
    hatch = _HATCHES[index % len(_HATCHES)]
    return {"facecolor": style.line_style(index)["color"], "hatch": hatch, "edgecolor": "black"}


def _ratio_axis(axes: Axes, highest: float, lowest: float = 0.92) -> None:
    top = max(1.15 * highest, 2.1)
    steps: Iterable[float] = (1,) if top > 300 else (1, 2, 5) if top > 8 else (1, 1.5, 2, 3, 4, 6)
    axes.set_yscale("log")
    axes.set_ylim(lowest, top)
    axes.yaxis.set_major_locator(LogLocator(subs=tuple(steps), numticks=20))
    axes.yaxis.set_minor_locator(NullLocator())
    style.plain_numbers(axes.yaxis)
    axes.grid(True, axis="y")


def _legend(figure: Figure, comparison: Comparison) -> None:
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    ordered = map(plot_label, sorted(comparison.libraries, key=current().rank))
    labels = [label for label in ordered if label in handles]
    most = 6 if figure.get_figwidth() > 1.5 * style.COLUMN_WIDTH else 3
    across = math.ceil(len(labels) / math.ceil(len(labels) / most))
    figure.legend(
        [handles[label] for label in labels], labels, loc="outside upper center", ncols=across
    )
