"""Every design as a point, with the Pareto front drawn and its points named.

No design lies on the better side of the front, and no part of its line. So each point of the front
has its number on that side, and the legend gives the names, which may be of any length.
"""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import pts_to_poststep
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import Bbox

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLOURS,
    COLUMN_WIDTH,
    MARKERS,
    SMALLEST_POINTS,
    line_style,
    new_figure,
    plain_numbers,
    text_inches,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.seeds import WHISKERS, Spread
from pkbench_analysis.rows.wording import count_unit, in_sentence
from pkbench_analysis.studies.compare.legend import legend_above, wrapped_labels
from pkbench_analysis.studies.compare.lineup import Design
from pkbench_analysis.studies.compare.pareto import Tradeoff

_HEIGHT_INCHES = 2.3
_MOST_NAMED = 20
_MARKER_SHARE = 0.04
_GAP_POINTS = 4.3
# Up to this many designs behind the front have a marker and a name of their own.
_MOST_OTHERS_NAMED = len(MARKERS) - 1
_BETTER_MARGIN, _WORSE_MARGIN = 0.13, 0.05
_LOGARITHMIC_RATIO = 20
_GREY = "#666666"
_RING: dict[str, Any] = {
    "marker": "o",
    "markersize": 7,
    "markerfacecolor": "none",
    "color": "black",
}


class _Scale:
    """One axis, which fits every design, its whiskers and any limit."""

    def __init__(self, axes: Axes, found: Tradeoff, index: int, limit: float | None) -> None:
        aim, side = found.aims[index], "xy"[index]
        values = [own[index] for own in found.points.values()]
        reach = [end for value in values for end in value.spread or [value.mean]]
        reach += [] if limit is None else [limit]
        largest = max(map(abs, reach))
        self.divisor, unit = count_unit(largest) if largest >= 1e4 else (1, "")
        low, high = min(reach) / self.divisor, max(reach) / self.divisor
        self._is_log = low > 0 and high > _LOGARITHMIC_RATIO * low
        low, high = self._along(low), self._along(high)
        span = high - low or abs(high) or 1
        before, after = (_BETTER_MARGIN, _WORSE_MARGIN)[:: -1 if aim.is_maximised else 1]
        self._ends = (low - before * span, high + after * span)
        axis = getattr(axes, f"{side}axis")
        if self._is_log:
            axes.set(**{f"{side}scale": "log"})
            axis.set_major_locator(LogLocator(subs=(1, 3) if span < 2.5 else (1,), numticks=7))
        else:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5]))
        axes.set(**{f"{side}lim": [10**end if self._is_log else end for end in self._ends]})
        plain_numbers(axis)
        title = plot_label(found.title_of(aim), 60)
        if unit:
            title = title.replace("(", f"({unit} of ") if "(" in title else f"{title} ({unit})"
        axis.set_label_text(textwrap.fill(title, 36 if index else 60))

    def _along(self, value: float) -> float:
        return math.log10(value) if self._is_log else value

    def shows(self, spread: Spread | None) -> bool:
        """Whether a whisker would reach past its point's marker."""
        least, _, most = (self.share(end / self.divisor) for end in spread) if spread else (0, 0, 0)
        return most - least > _MARKER_SHARE

    def share(self, value: float) -> float:
        """How far along the axis a value that has been divided stands, from 0 to 1."""
        return (self._along(value) - self._ends[0]) / (self._ends[1] - self._ends[0])


def front_plot(
    found: Tradeoff, name: str, budget: float | None = None, advised: Design | None = None
) -> Plot:
    """A `budget` is a limit on the first aim."""
    figure = new_figure(COLUMN_WIDTH, _HEIGHT_INCHES)
    axes = figure.subplots()
    across, up = _Scale(axes, found, 0, budget), _Scale(axes, found, 1, None)
    places = {
        d: (x.mean / across.divisor, y.mean / up.divisor) for d, (x, y, *_) in found.points.items()
    }

    def draw(designs: Sequence[Design], **look: Any) -> Line2D:
        xs, ys = zip(*(places[design] for design in designs), strict=True)
        return axes.plot(xs, ys, **{"linestyle": "", **look})[0]

    entries = [
        (draw(found.front, **line_style(0), drawstyle="steps-post", zorder=3), "Pareto front")
    ]
    shares = {design: (across.share(x), up.share(y)) for design, (x, y) in places.items()}
    whiskered = {
        d: (across.shows(x.spread), up.shows(y.spread)) for d, (x, y, *_) in found.points.items()
    }
    numbered, named = _number_offsets(found, shares, whiskered), dict(enumerate(found.front, 1))
    for number, offset in numbered.items():
        _write(axes, number, places[named[number]], offset)
    if len(named) > _MOST_NAMED:
        named = {number: named[number] for number in numbered}
    labels = dict(zip(places, wrapped_labels(list(map(found.label_of, places))), strict=True))
    for number, design in named.items():
        if colour := current().colour(*design.names):
            draw([design], marker=MARKERS[0], color=colour, zorder=3.5)
        entries.append((Line2D([], [], linestyle=""), f"{number}: {labels[design]}"))
    front = set(found.front)
    others = [design for design in places if design not in front]
    apart = others if len(others) <= _MOST_OTHERS_NAMED else [d for d in others if not d.changes]
    for marker, design in zip(MARKERS[1:], apart, strict=False):
        colour = current().colour(*design.names) or "black"
        mark = draw([design], marker=marker, markerfacecolor="white", color=colour, zorder=2.5)
        entries.append((mark, labels[design]))
    if rest := [design for design in others if design not in apart]:
        entries.append((draw(rest, marker="x", markersize=2.8, color=_GREY), "Other designs"))
    for design in (*found.front, *apart):
        (x, y), (wide, high, *_) = places[design], found.points[design]
        draw_whiskers(axes, [(y, wide.spread)], divisor=across.divisor, upright=False, colour=_GREY)
        draw_whiskers(axes, [(x, high.spread)], divisor=up.divisor, colour=_GREY)
    if budget is not None:
        line = axes.axvline(budget / across.divisor, color=COLOURS[1], linestyle=(0, (4, 2)))
        entries.append((line, "Budget"))
    if advised:
        entries.append((draw([advised], **_RING, zorder=4), "Advised"))
    legend_above(figure, [mark for mark, _ in entries], [label for _, label in entries])
    crowded = "Where the front is crowded, only some of its points are numbered; the table has all."
    return Plot(
        name,
        f"{found.title_of(found.aims[1])} against {in_sentence(found.title_of(found.aims[0]))}",
        figure,
        found.columns,
        found.records(),
        (
            *found.notes,
            *[WHISKERS] * bool(found.spread_aims),
            *[crowded] * (len(numbered) < len(found.front)),
        ),
        found.lineup.found.left_out,
    )


def _number_offsets(
    found: Tradeoff,
    shares: Mapping[Design, tuple[float, float]],
    whiskered: Mapping[Design, Sequence[bool]],
) -> dict[int, tuple[float, float]]:
    """How many points from its design each number stands, if it has room even in a small panel.

    It goes beside the design, or else above or below it, or else between the two, and if it can it
    avoids the directions in which the design is `whiskered`.
    """
    width = 72 * (width_inches(COLUMN_WIDTH) - 0.75)
    height = 72 * (0.45 * own if (own := current().height) else 0.8 * _HEIGHT_INCHES)
    places = [(shares[design][0] * width, shares[design][1] * height) for design in found.front]
    steps = Path(np.transpose(pts_to_poststep(*zip(*places, strict=True))))
    across, up = (1 if aim.is_maximised else -1 for aim in found.aims[:2])
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in places]
    offsets = {}
    for number, (design, (x, y)) in enumerate(zip(found.front, places, strict=True), 1):
        wide, high = (
            72 * text_inches(str(number), SMALLEST_POINTS),
            text_points(SMALLEST_POINTS),
        )
        aside, above = across * (wide / 2 + _GAP_POINTS), up * (high / 2 + _GAP_POINTS)
        sides = [(aside, 0.0), (0.0, above)]
        clear = [side for side, long in zip(sides, whiskered[design], strict=True) if not long]
        for dx, dy in (*clear, (0.9 * aside, 0.9 * above), *sides):
            box = Bbox.from_bounds(x + dx - wide / 2, y + dy - high / 2, wide, high).padded(0.4)
            if not box.count_overlaps(taken) and not steps.intersects_bbox(box, filled=False):
                offsets[number] = (dx, dy)
                taken.append(box)
                break
    return dict(list(offsets.items())[:: math.ceil(len(offsets) / _MOST_NAMED) or 1])


def _write(
    axes: Axes, number: int, place: tuple[float, float], offset: tuple[float, float]
) -> None:
    """The white ground hides any whisker or budget line that passes behind the number."""
    axes.annotate(
        str(number),
        place,
        offset,
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=text_points(SMALLEST_POINTS),
        bbox={"boxstyle": "square,pad=0.05", "facecolor": "white", "linewidth": 0},
        zorder=2.2,
        in_layout=False,
    )
