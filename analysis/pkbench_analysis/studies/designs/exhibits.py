"""The cures' time and energy against their area, the best of each for one area, and the answer."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.finding import Finding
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
from pkbench_analysis.studies.designs.cures import KINDS, PREFETCH, SLACK_PERCENT, Study, study

_MEASURES = {"time": "Time", "energy": "Memory energy"}


def designs(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    found = study(rows)
    yield _plot(found)
    yield _table(found)
    yield from (_finding(found, group) for group in found.groups)


def _plot(found: Study) -> Plot:
    groups = found.groups
    figure = new_figure(PAGE_WIDTH if len(groups) > 1 else COLUMN_WIDTH, 3.7)
    panels = figure.subplots(len(_MEASURES), len(groups), squeeze=False, sharex=True, sharey="row")
    for (measure, label), row in zip(_MEASURES.items(), panels, strict=True):
        for group, axes in zip(groups, row, strict=True):
            for budget in found.budgets:
                axes.axvline(budget.added_mm2, color="#999999", linewidth=0.5, linestyle=":")
            for index, kind in enumerate(KINDS):
                if own := [cure for cure in found.cures if cure.kind == kind]:
                    look = line_style(index) | {"clip_on": False, "label": plot_label(kind)}
                    if colour := current().colour(kind):
                        look |= {"color": colour, "markerfacecolor": colour}
                    # Prefetchers take no area, so their points make no curve.
                    own = own if kind == PREFETCH else [found.baseline, *own]
                    axes.plot(
                        [cure.added_mm2 for cure in own],
                        [getattr(cure.gains[group], measure) for cure in own],
                        **look
                        | (
                            {"linestyle": ""} if kind == PREFETCH else {"markevery": slice(1, None)}
                        ),
                    )
            axes.grid(axis="y")
        row[0].set_ylim(bottom=0)
        row[0].set_ylabel(f"{label},\nrelative to the baseline")
        plain_numbers(row[0].yaxis)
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
    handles, labels = panels[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=6 if len(groups) > 1 else 2)
    return Plot(
        "designs",
        "Cures for instruction stalls: time and memory energy against area",
        figure,
        ["workloads", "cure", "design", "added_mm2", "time", "energy", "icache_stall_percent"],
        [
            [group, cure.kind, cure.title, cure.added_mm2, *vars(cure.gains[group]).values()]
            for group in groups
            for cure in (found.baseline, *found.cures)
        ],
        ("A dotted line is the area of a larger I-cache.", *found.notes),
        found.left_out,
    )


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
            [group, budget, cure.title, cure.added_mm2, *vars(cure.gains[group]).values()]
            for group in found.groups
            for budget, cures in (
                (None, [found.baseline]),
                *((each.title, found.within(each, group)) for each in found.budgets),
            )
            for cure in cures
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
        leanest = min(found.fitting(budget), key=lambda cure: cure.gains[group].energy)
        winners.append(f"{fastest.title} in {budget.added_mm2:.2f} mm²")
        details.append(
            f"In {budget.added_mm2:.2f} mm², the {budget.title} takes {larger.time:.2f} of the "
            f"baseline's time and {larger.energy:.2f} of its memory energy; the least are "
            f"{fastest.gains[group].time:.2f} ({fastest.title}) and "
            f"{leanest.gains[group].energy:.2f} ({leanest.title})."
        )
    headline = f"{group}: the fastest cure for instruction stalls is the {'; the '.join(winners)}."
    return Finding(headline, " ".join(details))
