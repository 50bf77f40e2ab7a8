"""The two axes of a panel of lines: a swept key across, and a metric up."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Transform

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.style import plain_numbers, text_inches
from pkbench_analysis.rows.result import PLUGIN_COUNTER, SIZE_KEYS, Value
from pkbench_analysis.rows.wording import count_unit, is_size, key_title, scaled_title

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
    largest = max(top, -least)
    divisor, unit = count_unit(largest) if largest >= 1e4 else (1, "")
    if may_be_log and least > 0 and top > 20 * min(map(max, known)):
        axes.set_yscale("log")
        axes.set_ylim(least / divisor / 1.5, top / divisor * 1.5)
    else:
        axes.set_ylim(
            min(least, 0) / divisor * 1.06, max(top, 0) / divisor * 1.06 or int(not least)
        )
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")
    label = metric_title(metric, unit).replace(" per 1000 instructions", " / 1000 instr.")
    axes.set_ylabel(textwrap.fill(label, 23))
    return divisor


def metric_title(metric: str, unit: str) -> str:
    """With its unit, for values that have been divided as `count_unit` says."""
    if is_size(metric) and "(" not in key_title(metric):
        return f"{key_title(metric)} ({f'{unit} of ' if unit else ''}bytes)"
    return scaled_title(metric, unit).removeprefix(PLUGIN_COUNTER)


def swept_axis(axes: Axes, key: str, values: Sequence[Value], inches: float) -> dict[Value, float]:
    """Label the swept values, or fewer if they do not fit, and return where each one stands.

    A number stands at itself, in the label's unit. Words stand at 0, 1, 2 and so on.
    """
    in_kb = is_size(key) and (key in ("l1", *SIZE_KEYS) or key.endswith(".bytes"))
    shown = [x / 1024 if in_kb and isinstance(x, int) else x for x in values]
    labels = [plot_label(f"{x:g}" if isinstance(x, float) else str(x), 12) for x in shown]
    if in_kb and inches < 1.6:
        labels = [re.sub(r"^0\.", ".", label) for label in labels]
    numbers = [x for x in shown if isinstance(x, int | float)]
    numeric = len(numbers) == len(values)
    places = numbers if numeric else list(range(len(values)))
    geometric = is_geometric(key, values)
    if geometric and numbers[0] > 0:
        axes.set_xscale("log", base=2)
    elif geometric and len(numbers) > 1:
        # Zero, as in "no L2", stands one step before the least size.
        axes.set_xscale("symlog", base=2, linthresh=numbers[1], linscale=0.5)
    along = axes.xaxis.get_transform()
    first, last = along.transform([places[0], places[-1]])
    span = last - first or 1
    margin = 0.04 * span if numeric else 0.5
    scale = inches / (span + 2 * margin)
    ticks = dict(zip(places, labels, strict=True))
    if numeric and len(_spaced(ticks, along, scale, _TIGHT_INCHES)) < len(ticks):
        if not geometric:
            rounds = MaxNLocator(5, steps=[1, 2, 5], integer=True).tick_values(first, last)
            ticks = {x: f"{x:.0f}" for x in rounds if first - margin <= x <= last}
        ticks = _spaced(ticks, along, scale, _ROOMY_INCHES)
    crowded = not numeric and max(map(_tick_inches, labels)) > 0.9 * scale
    axes.set_xticks(list(ticks), list(ticks.values()), rotation=90 * crowded)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(*along.inverted().transform([first - margin, last + margin]))
    unit = " (KB)" if in_kb else " (bytes)" if is_size(key) else ""
    axes.set_xlabel(key_title(key) + unit)
    return dict(zip(values, places, strict=True))


def is_geometric(key: str, values: Sequence[Value]) -> bool:
    """For sizes and ways, and for rising powers of two that a linear axis would crowd."""
    numbers = [x for x in values if isinstance(x, int | float) and x >= 0]
    if len(numbers) < len(values):
        return False
    powers = [x for x in numbers if x]
    wide = len(powers) > 2 and powers[-1] >= 16 * powers[0]
    doubling = wide and all(math.log2(x).is_integer() for x in powers)
    return is_size(key) or key.endswith("ways") or doubling


def _tick_inches(label: str) -> float:
    return text_inches(label, 7.5, "xtick.labelsize")


def _spaced(
    ticks: Mapping[float, str], along: Transform, scale: float, gap_inches: float
) -> dict[float, str]:
    """From the left, the ticks whose labels clear the one before. `scale` is inches a step."""
    kept = {}
    edge = -math.inf
    for (place, label), step in zip(ticks.items(), along.transform(list(ticks)), strict=True):
        half = _tick_inches(label) / 2
        if step * scale - half >= edge:
            kept[place] = label
            edge = step * scale + half + gap_inches
    return kept
