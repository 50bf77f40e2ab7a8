"""The two axes of a panel of lines: a swept key across, and a metric up."""

import math
import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.style import plain_numbers, text_inches
from pkbench_analysis.rows.result import SIZE_KEYS, Value
from pkbench_analysis.rows.wording import count_unit, key_title, scaled_title

# Room between tick labels: the least if every swept value then has one, and otherwise.
_TIGHT_INCHES, _ROOMY_INCHES = 0.012, 0.06


def metric_axis(
    axes: Axes, metric: str, lines: Sequence[Sequence[float]], *, may_be_log: bool
) -> int:
    """Fit the axis to these lines, and return what to divide their values by.

    It is logarithmic where one line would flatten another, if no value is zero.
    """
    known = [own for line in lines if (own := [y for y in line if not math.isnan(y)])] or [[0.0]]
    least, top = min(map(min, known)), max(map(max, known))
    divisor, unit = count_unit(top) if top >= 1e4 else (1, "")
    if may_be_log and least > 0 and top > 20 * min(map(max, known)):
        axes.set_yscale("log")
        axes.set_ylim(least / divisor / 1.5, top / divisor * 1.5)
    else:
        axes.set_ylim(0, top / divisor * 1.06 or 1)
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")
    label = scaled_title(metric, unit).replace(" per 1000 instructions", " / 1000 instr.")
    axes.set_ylabel(textwrap.fill(label, 23))
    return divisor


def swept_axis(axes: Axes, key: str, values: Sequence[Value], inches: float) -> dict[Value, float]:
    """Label the swept values, or fewer if they do not fit, and return where each one stands."""
    numbers = [x for x in values if isinstance(x, int | float)]
    in_kb = key in ("l1", *SIZE_KEYS)
    labels = [
        plot_label(f"{x / 1024:g}" if in_kb and isinstance(x, int) else str(x), 12) for x in values
    ]
    if in_kb and inches < 1.6:
        labels = [label.removeprefix("0") for label in labels]
    places: list[float] = list(range(len(values)))
    if len(numbers) == len(values):
        geometric = numbers[0] > 0 and (key.endswith(("_bytes", "ways")) or in_kb)
        places = [math.log2(x) if geometric else x for x in numbers]
    span = places[-1] - places[0] or 1
    margin = 0.04 * span if numbers else 0.5
    scale = inches / (span + 2 * margin)
    ticks = dict(zip(places, labels, strict=True))
    if numbers and len(_spaced(ticks, scale, _TIGHT_INCHES)) < len(ticks):
        if places == numbers:
            rounds = MaxNLocator(5, steps=[1, 2, 5], integer=True).tick_values(
                places[0], places[-1]
            )
            ticks = {x: f"{x:.0f}" for x in rounds if places[0] - margin <= x <= places[-1]}
        ticks = _spaced(ticks, scale, _ROOMY_INCHES)
    crowded = not numbers and max(text_inches(label, 7.5) for label in labels) > 0.9 * scale
    axes.set_xticks(list(ticks), list(ticks.values()), rotation=90 * crowded)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(places[0] - margin, places[-1] + margin)
    unit = " (KB)" if in_kb else " (bytes)" if key == "line_bytes" else ""
    axes.set_xlabel(key_title(key) + unit)
    return dict(zip(values, places, strict=True))


def _spaced(ticks: Mapping[float, str], scale: float, gap_inches: float) -> dict[float, str]:
    """From the left, the ticks whose labels clear the one before. `scale` is inches a unit."""
    kept = {}
    edge = -math.inf
    for place, label in ticks.items():
        half = text_inches(label, 7.5) / 2
        if place * scale - half >= edge:
            kept[place] = label
            edge = place * scale + half + gap_inches
    return kept
