"""Total cache size against time, with the Pareto front and the advised design."""

import math
from collections.abc import Sequence
from typing import Any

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


def pareto_plot(advice: Advice) -> Plot:
    figure = new_figure(COLUMN_WIDTH, 2.5)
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
            sizes = [design.total_bytes for design in members]
            axes.plot(
                sizes, [d.slowdown_percent for d in members], label=label, clip_on=False, **look
            )
    margin = advice.margin_percent
    axes.axhline(margin, color=COLOURS[1], linestyle=(0, (4, 2)), label=f"{margin:g}% margin")
    totals = [design.total_bytes for design in advice.designs]
    powers = range(math.floor(math.log2(min(totals))), math.ceil(math.log2(max(totals))) + 1)
    size_axis(axes.xaxis, [1 << power for power in powers])
    # Linear below 1%, so that a design with no stalls still has a place.
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set_ylim(0, 1.4 * max(1, margin, *(d.slowdown_percent for d in advice.designs)))
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")
    axes.set_xlabel("I-cache + D-cache size (bytes)")
    axes.set_ylabel(key_title("slowdown_percent"))
    figure.legend(loc="outside upper center", ncols=2)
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
                *(d.worst_workload, int(d.simulated), int(d in advice.front), int(d in best)),
            ]
            for d in advice.designs
        ],
        advice.notes,
        advice.found.left_out,
    )
