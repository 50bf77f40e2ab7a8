"""Misses over time, as a figure."""

from collections.abc import Sequence
from dataclasses import astuple, fields

from pkbench.profile.model import CACHES, Interval, Profile
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import COLOURS, COLUMN_WIDTH, new_figure, plain_numbers
from pkbench_analysis.rows.wording import count_unit, counted


def misses_over_time(profile: Profile, notes: Sequence[str]) -> Plot:
    intervals, instructions = _steps(profile.intervals), profile.total["instructions"]
    divisor, unit = count_unit(instructions)
    edges = [each / divisor for each in (*(each.start for each in intervals), instructions)]
    figure = new_figure(COLUMN_WIDTH, 2.6)
    panels = figure.subplots(len(CACHES), sharex=True)
    has_l1s = profile.machine.has("l1")
    counted_events = "Flash reads" if profile.machine.has("flash") and not has_l1s else "Misses"
    titles = CACHES if has_l1s else {"icache": "Code", "dcache": "Data"}
    for axes, (cache, title), colour in zip(panels, titles.items(), COLOURS, strict=False):
        key = f"{cache}_misses"
        rates = [1000 * getattr(each, key) / each.instructions for each in intervals]
        axes.stairs(rates, edges, fill=True, color=colour, linewidth=0)
        mean = 1000 * profile.total[key] / instructions
        axes.axhline(mean, color="black", linewidth=0.6, linestyle=(0, (4, 2)))
        axes.set_title(f"{title}: mean {mean:,.2f} (dashed)", loc="left")
        axes.set_xlim(0, edges[-1])
        axes.set_ylim(0, 1.05 * max(rates) or 1)
        axes.grid(axis="y")
        plain_numbers(axes.xaxis)
        plain_numbers(axes.yaxis)
    panels[-1].set_xlabel("Instructions" + (f" ({unit})" if divisor > 1 else ""))
    figure.supylabel(f"{counted_events} per 1000 instructions")
    return Plot(
        "misses-over-time",
        "Misses over time",
        figure,
        [field.name for field in fields(Interval)],
        [astuple(each) for each in intervals],
        [
            *notes,
            "Each panel has its own scale.",
            f"Each step is {counted(intervals[0].instructions, 'instruction')}.",
        ],
    )


def _steps(intervals: Sequence[Interval]) -> Sequence[Interval]:
    """A short last interval joins the one before, or its few instructions would set the scale."""
    if intervals[-1].instructions == intervals[0].instructions:
        return intervals
    *others, before, last = intervals
    joined = Interval(
        before.start,
        before.instructions + last.instructions,
        before.icache_misses + last.icache_misses,
        before.dcache_misses + last.dcache_misses,
    )
    return [*others, joined]
