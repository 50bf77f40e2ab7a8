"""Total cache size against time, with the Pareto front and the advised design."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLOURS,
    COLUMN_WIDTH,
    line_style,
    new_figure,
    plain_numbers,
    size_axis,
)
from pkbench_analysis.rows.wording import key_title, size_text
from pkbench_analysis.studies.sizing.advice import Advice
from pkbench_analysis.studies.sizing.designs import Design


def draw_front(figure: Figure, advice: Advice, cost: Callable[[Design], float]) -> Axes:
    """The caller labels the axis of cost."""
    axes = figure.subplots()
    others = [design for design in advice.designs if design not in advice.front]
    best = [advice.best] if advice.best else []
    ring = {"marker": "o", "markersize": 7.5, "markerfacecolor": "none", "color": "black", "ls": ""}
    advised = [f"{size_text(d.icache_bytes)} I + {size_text(d.dcache_bytes)} D" for d in best]
    front = line_style(0) | {"drawstyle": "steps-post", "zorder": 3}
    summed = [design for design in advice.front if not design.simulated]
    series: Sequence[tuple[Sequence[Design], str, dict[str, Any]]] = (
        (advice.front, "Pareto front", front),
        (
            summed,
            "On the front, summed",
            line_style(0, hollow=True) | {"linestyle": "", "zorder": 3},
        ),
        (others, "Other designs", {"marker": "x", "markersize": 2.5, "color": "#888888", "ls": ""}),
        (best, f"Advised: {''.join(advised)}", ring | {"markeredgewidth": 0.9, "zorder": 4}),
    )
    for members, label, look in series:
        if members:
            times = [design.slowdown_percent for design in members]
            axes.plot(list(map(cost, members)), times, label=label, clip_on=False, **look)
    margin = advice.margin_percent
    axes.axhline(margin, color=COLOURS[1], linestyle=(0, (4, 2)), label=f"{margin:g}% margin")
    # Linear below 1%, so that a design with no stalls still has a place.
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set_ylim(0, 1.4 * max(1, margin, *(d.slowdown_percent for d in advice.designs)))
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")
    axes.set_ylabel(key_title("slowdown_percent"))
    figure.legend(loc="outside upper center", ncols=2)
    return axes


def pareto_plot(advice: Advice) -> Plot:
    figure = new_figure(COLUMN_WIDTH, 2.5)
    axes = draw_front(figure, advice, lambda design: design.total_bytes)
    totals = [design.total_bytes for design in advice.designs]
    powers = range(math.floor(math.log2(min(totals))), math.ceil(math.log2(max(totals))) + 1)
    size_axis(axes.xaxis, [1 << power for power in powers])
    axes.set_xlabel("I-cache + D-cache size (bytes)")
    return Plot(
        "advice-pareto",
        "Total cache size against time",
        figure,
        [
            "total_bytes",
            "icache_bytes",
            "dcache_bytes",
            "slowdown_percent",
            "worst_workload",
            "simulated",
            "on_front",
            "advised",
        ],
        [
            [
                *(d.total_bytes, d.icache_bytes, d.dcache_bytes, d.slowdown_percent),
                *(
                    d.worst_workload,
                    int(d.simulated),
                    int(d in advice.front),
                    int(d == advice.best),
                ),
            ]
            for d in advice.designs
        ],
        advice.notes,
        advice.found.left_out,
    )
