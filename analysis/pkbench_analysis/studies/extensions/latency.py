"""Time against a unit's latency, with a line for each workload."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.style import COLUMN_WIDTH, line_style, new_figure
from pkbench_analysis.rows.slices import Slice

# For each workload, its time over that without the unit, by the unit's latency in rising order.
Curves = Mapping[str, Mapping[int, float]]


def curves(found: Slice, key: str) -> Curves:
    """The rows differ in `key`, which the one without the unit lacks."""
    return {
        name: dict(sorted((int(r.value(key) or 0), r.cycles / before.cycles) for r in after))
        for name, own in found.by_workload.items()
        for before in own
        if key not in before.machine and (after := [row for row in own if key in row.machine])
    }


def drawn(every: Curves, label: str) -> tuple[Figure, Axes]:
    figure = new_figure(COLUMN_WIDTH, 2.9)
    axes = figure.subplots()
    for index, (name, times) in enumerate(every.items()):
        axes.plot(list(times), list(times.values()), label=plot_label(name), **line_style(index))
    axes.set_xlabel(label)
    axes.set_ylabel("Time, relative to software")
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=2)
    return figure, axes


def points(every: Curves) -> list[tuple[str, int, float]]:
    return [(name, *point) for name, times in every.items() for point in times.items()]
