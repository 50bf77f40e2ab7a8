"""The layout of figures with a group of upright bars for each workload."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, Literal

from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    SMALLEST_POINTS,
    bar_style,
    new_figure,
    plain_numbers,
    text_inches,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.seeds import Spread

_USUAL_FILLS = 7
_FURTHER_FILLS = (
    ("#CC79A7", "\\\\\\\\\\\\"),
    ("#009E73", ""),
    ("#FFFFFF", "------"),
    ("#000000", ""),
    ("#E69F00", "++++++"),
)
FILLS = _USUAL_FILLS + len(_FURTHER_FILLS)
_SLOTS_PER_COLUMN = 32
_NUMBER_SHARE = 0.2
_GROUP_WIDTH = 0.8
_LEGEND_LINE_INCHES = 0.135


def fill(index: int) -> dict[str, Any]:
    if index % FILLS < _USUAL_FILLS:
        return bar_style(index % FILLS)
    colour, hatch = _FURTHER_FILLS[index % FILLS - _USUAL_FILLS]
    return bar_style(index) | {"facecolor": colour, "hatch": hatch}


class GroupedBars:
    """`marks` go under the bars of each group. A `summary` is a last group, set apart.

    A workload that is `marked` has a dagger after its name.
    """

    def __init__(
        self,
        workloads: Sequence[str],
        bars: int,
        *,
        marked: Sequence[bool] = (),
        marks: Sequence[str] = (),
        summary: str = "",
    ) -> None:
        labels = plot_labels(workloads)
        for index, is_marked in enumerate(marked):
            labels[index] += "†" * is_marked
        self._places = [*range(len(labels)), *[len(labels) + 0.2] * bool(summary)]
        labels += [plot_label(summary)] * bool(summary)
        self._bars, self._summary = bars, bool(summary)
        self._tops: dict[float, float | None] = {}
        self._whisker_tops: dict[float, float] = {}
        self.lowest = 0.0
        slots = len(labels) * (bars + 1)
        width = width_inches(COLUMN_WIDTH if slots <= _SLOTS_PER_COLUMN else PAGE_WIDTH)
        padding = 0.55 + max(0, 10 - slots) / (bars + 1) / 2
        group_inches = (width - 0.6) / (self._places[-1] + 2 * padding)
        self._bar_inches = group_inches * _GROUP_WIDTH / bars
        longest = max(text_inches(each, SMALLEST_POINTS, "xtick.labelsize") for each in labels)
        turned = longest > 0.95 * group_inches
        self._inches = 1.75 + (longest if turned else 0.1) + 0.12 * bool(marks)
        self.figure = new_figure(width, self._inches)
        self.axes = self.figure.subplots()
        self.axes.set_xlim(-padding, self._places[-1] + padding)
        size = text_points(SMALLEST_POINTS, "xtick.labelsize")
        self.axes.set_xticks(self._places, labels, rotation=90 * turned, fontsize=size)
        self.axes.tick_params(axis="x", length=0, pad=2 + 1.3 * size * bool(marks))
        self._marks = marks
        if summary:
            self.axes.axvline(len(workloads) - 0.4, color="#888888", linewidth=0.5)

    def _middle(self, place: float, index: int) -> float:
        return place + _GROUP_WIDTH * ((index + 0.5) / self._bars - 0.5)

    def draw(
        self, index: int, spans: Sequence[tuple[float, float] | None], look: Mapping[str, Any]
    ) -> None:
        """One layer of the bar of this index in each group, from end to end. None is missing."""
        half, boxes = _GROUP_WIDTH / self._bars / 2, []
        for place, span in zip(self._places, spans, strict=True):
            x = self._middle(place, index)
            self._tops[x] = None if span is None else max(self._tops.get(x) or 0, *span)
            if span is not None:
                low, top = span
                self.lowest = min(self.lowest, top)
                corners = [(x - half, low), (x + half, low), (x + half, top), (x - half, top)]
                boxes.append(Path([*corners, corners[0]], closed=True))
        if boxes:
            layer = PathPatch(Path.make_compound_path(*boxes), snap=False, **look)
            self.axes.add_artist(layer).set_in_layout(False)

    def draw_spreads(self, index: int, spreads: Sequence[Spread | None]) -> None:
        placed = [
            (self._middle(x, index), own) for x, own in zip(self._places, spreads, strict=True)
        ]
        draw_whiskers(self.axes, placed, cap_points=min(3, 50 * self._bar_inches))
        for x, spread in placed:
            if spread:
                self._whisker_tops[x] = spread.most

    def finish(
        self, label: str, legend: Mapping[str, Mapping[str, Any]], key: Sequence[str] = ()
    ) -> None:
        """Adds the baseline's level, the scale, the legend above, and the `key` to the marks."""
        highest = max(1, *(top or 0 for top in self._tops.values()), *self._whisker_tops.values())
        self.axes.set_ylim(1.1 * self.lowest, highest * (1.18 if self._summary else 1.04))
        if self.lowest < 0:
            self.axes.axhline(0, color="black", linewidth=0.5)
        for (index, mark), place in product(enumerate(self._marks), self._places):
            self._write(mark, self._middle(place, index), 1.1 * self.lowest, "top")
        self.axes.axhline(1, color="black", linewidth=0.6, linestyle=(0, (4, 2)), zorder=0.9)
        self.axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5]))
        plain_numbers(self.axes.yaxis)
        self.axes.grid(axis="y")
        self.axes.set_ylabel(label)
        has_room = self._bar_inches * 72 >= 0.85 * text_points(SMALLEST_POINTS)
        for x, top in self._tops.items():
            if top is None:
                self._write("missing" if has_room else "×", x, 0, "bottom", 90 * has_room)
            elif has_room and self._summary and x > self._places[-1] - 0.5:
                above = self._whisker_tops.get(x, top)
                # A number that the baseline's level would strike through stands above it.
                above = 1 if 1 - _NUMBER_SHARE * highest < above < 1 else above
                self._write(f"{top:.2f}", x, above, "bottom", 90 * (self._bar_inches < 0.22))
        lines = self._legend([Patch(**look) for look in legend.values()], list(legend))
        if key:
            lines += self._legend([Patch(visible=False) for _ in key], key, swatches=False)
        width, height = self.figure.get_size_inches()
        if height == self._inches:
            self.figure.set_size_inches(width, height + lines * _LEGEND_LINE_INCHES)

    def _legend(
        self, handles: Sequence[Patch], labels: Sequence[str], *, swatches: bool = True
    ) -> int:
        """Returns how many lines it takes. The key to the marks has no swatches."""
        texts = [line for label in labels for line in label.split("\n")]
        widest = max(text_inches(each, 7.5, "legend.fontsize") for each in texts)
        room = self.figure.get_figwidth() / (widest + (0.3 if swatches else 0.13))
        lines = -(-len(labels) // max(1, int(room)))
        options: dict[str, Any] = {
            "ncols": -(-len(labels) // lines),
            "handlelength": 1.4 * swatches,
            "handletextpad": 0.5 * swatches,
            "handleheight": 0.9,
            "columnspacing": 1.0,
            "borderaxespad": 0.1,
        }
        if swatches:
            self.figure.legend(handles, labels, loc="outside upper center", **options)
        else:
            self.axes.legend(
                handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), **options
            )
        return lines + -(-(len(texts) - len(labels)) // int(options["ncols"]))

    def _write(
        self, text: str, x: float, y: float, side: Literal["top", "bottom"], turn: int = 0
    ) -> None:
        self.axes.annotate(
            text,
            (x, y),
            (0, 2 if side == "bottom" else -2),
            textcoords="offset points",
            ha="center",
            va=side,
            rotation=turn,
            fontsize=text_points(SMALLEST_POINTS),
            # The grid would otherwise strike through the text.
            bbox={"boxstyle": "square,pad=0", "facecolor": "white", "linewidth": 0},
            zorder=0.95,
            in_layout=False,
        )
