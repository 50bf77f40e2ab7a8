"""The cures' time and energy against their area, the best of each for one area, and the answer."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    SMALLEST_POINTS,
    line_style,
    new_figure,
    plain_numbers,
    text_points,
)
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.designs.cures import SLACK_PERCENT, Cure, Gain, Study, study

_MEASURES = {"time": "Time", "energy": "Memory energy"}
_NOT_KNOWN = "Not known"


def designs(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    found = study(rows)
    yield _plot(found)
    yield _table(found)
    yield from (_finding(found, group) for group in found.groups)


def _plot(found: Study) -> Plot:
    groups = found.groups
    figure = new_figure(PAGE_WIDTH if len(groups) > 1 else COLUMN_WIDTH, 3.7)
    # Cures of unknown area have a strip of their own, beside each group's panel.
    widths = [1, 9] if found.unpriced else [9]
    grid = figure.subplots(
        len(_MEASURES),
        len(groups) * len(widths),
        squeeze=False,
        sharex="col",
        sharey="row",
        width_ratios=widths * len(groups),
    )
    panels = grid[:, len(widths) - 1 :: len(widths)]
    for measure, row, strips in zip(_MEASURES, panels, grid[:, :: len(widths)], strict=True):
        for group, axes, strip in zip(groups, row, strips, strict=True):
            _draw_priced(axes, found, group, measure)
            if found.unpriced:
                _draw_unpriced(strip, found, group, measure)
        strips[0].set_ylim(bottom=0)
        strips[0].set_ylabel(f"{_MEASURES[measure]},\nrelative to the baseline")
        plain_numbers(strips[0].yaxis)
    for group, top, bottom in zip(groups, panels[0], panels[-1], strict=True):
        top.set_title(plot_label(group))
        bottom.set_xlabel("Added area (mm²)")
        for budget in found.budgets:
            top.annotate(
                plot_label(budget.title.removesuffix(" I-cache")),
                (budget.added_mm2, 0),
                (-2, 2),
                textcoords="offset points",
                ha="right",
                fontsize=text_points(SMALLEST_POINTS),
                in_layout=False,
            )
    kinds = list(dict.fromkeys(cure.kind for cure in found.cures))
    priced = {cure.kind for cure in found.cures if cure.added_mm2 is not None}
    figure.legend(
        [Line2D([], [], **_look(found, kind, joined=kind in priced)) for kind in kinds],
        plot_labels(kinds),
        loc="outside upper center",
        ncols=6 if len(groups) > 1 else 2,
    )
    return Plot(
        "designs",
        "Cures for instruction stalls: time and memory energy against area",
        figure,
        ["workloads", "cure", "design", "added_mm2", "time", "energy", "icache_stall_percent"],
        [
            [group, cure.kind, cure.title, cure.added_mm2, *_numbers(cure.gains[group])]
            for group in groups
            for cure in (found.baseline, *found.cures)
        ],
        ("A dotted line is the area of a larger I-cache.", *found.notes),
        found.left_out,
    )


def _numbers(gain: Gain) -> list[float | None]:
    return [gain.time, gain.energy, gain.stall_percent]


def _look(found: Study, kind: str, *, joined: bool = True) -> dict[str, Any]:
    colour = current().colour(kind)
    own = {"color": colour, "markerfacecolor": colour} if colour else {}
    return line_style(found.kinds.index(kind)) | own | ({} if joined else {"linestyle": ""})


def _heights(cures: Sequence[Cure], group: str, measure: str) -> list[float]:
    return [getattr(cure.gains[group], measure) or math.nan for cure in cures]


def _draw_priced(axes: Axes, found: Study, group: str, measure: str) -> None:
    for budget in found.budgets:
        axes.axvline(budget.added_mm2 or 0, color="#999999", linewidth=0.5, linestyle=":")
    for kind in found.kinds:
        if own := [c for c in found.cures if c.kind == kind and c.added_mm2 is not None]:
            areas = [0, *(cure.added_mm2 or 0 for cure in own)]
            heights = _heights([found.baseline, *own], group, measure)
            axes.plot(areas, heights, clip_on=False, markevery=slice(1, None), **_look(found, kind))
            spreads = [(c.added_mm2 or 0, c.gains[group].spreads[measure]) for c in own]
            draw_whiskers(axes, spreads, colour=_look(found, kind)["color"])
    axes.grid(axis="y")


def _draw_unpriced(axes: Axes, found: Study, group: str, measure: str) -> None:
    kinds = list(dict.fromkeys(cure.kind for cure in found.unpriced))
    for place, kind in enumerate(kinds):
        own = [cure for cure in found.unpriced if cure.kind == kind]
        heights = _heights(own, group, measure)
        look = _look(found, kind, joined=False)
        axes.plot([place] * len(heights), heights, clip_on=False, **look)
        spreads = [(place, cure.gains[group].spreads[measure]) for cure in own]
        draw_whiskers(axes, spreads, colour=look["color"])
    axes.set_xlim(-0.7, len(kinds) - 0.3)
    axes.set_xticks([(len(kinds) - 1) / 2], [_NOT_KNOWN.replace(" ", "\n")])
    axes.tick_params(axis="x", length=0)
    axes.grid(axis="y")


def _table(found: Study) -> Table:
    return Table(
        "designs-same-area",
        "The fastest cure of each kind that takes no more area than a larger I-cache",
        [
            Column("workloads", "Workloads"),
            Column("budget", "Area of"),
            Column("design", "Design"),
            Column("added_mm2", "Added area (mm²)", ".3f"),
            Column("time", "Time", ".3f"),
            Column("energy", "Memory energy", ".3f"),
            Column("icache_stall_percent", "I-stalls (% of time)", ".1f"),
        ],
        [
            [group, budget, cure.title, cure.added_mm2, gain.time, gain.energy, gain.stall_percent]
            for group in found.groups
            for budget, cures in (
                (None, [found.baseline]),
                *((each.title, found.within(each, group)) for each in found.budgets),
                (_NOT_KNOWN, found.unpriced),
            )
            for cure in cures
            for gain in [cure.gains[group]]
        ],
        (
            f"An area may be {SLACK_PERCENT}% over. Time and energy are over the baseline's.",
            *found.notes,
        ),
        found.left_out,
    )


def _finding(found: Study, group: str) -> Finding:
    details, winners = [], []
    for budget in found.budgets:
        fastest, larger = found.within(budget, group)[0], budget.gains[group]
        leanest = min(found.fitting(budget), key=lambda cure: cure.gains[group].energy or 0)
        winners.append(f"{fastest.title} in {budget.added_mm2:.2f} mm²")
        details.append(
            f"In {budget.added_mm2:.2f} mm², the {budget.title} takes {larger.time:.2f} of the "
            f"baseline's time and {larger.energy:.2f} of its memory energy; the least are "
            f"{fastest.gains[group].time:.2f} ({fastest.title}) and "
            f"{leanest.gains[group].energy:.2f} ({leanest.title})."
        )
    if found.unpriced:
        other = min(found.unpriced, key=lambda cure: cure.gains[group].time)
        details.append(
            f"Of the cures whose area is not known, the fastest takes "
            f"{other.gains[group].time:.2f} of the time ({other.title})."
        )
    headline = f"{group}: the fastest cure for instruction stalls is the {'; the '.join(winners)}."
    return Finding(headline, " ".join(details)).resting_on(found.rows)
