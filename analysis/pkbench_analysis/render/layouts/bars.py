"""The layout of figures with one upright bar for each workload."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.pages import group_title, own_colour, own_group
from pkbench_analysis.render.layouts.stacks import spans
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    SMALLEST_POINTS,
    bar_style,
    new_figure,
    text_inches,
    text_points,
    width_inches,
)
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import mean_of, spread_of
from pkbench_analysis.rows.wording import short_number

BARS_PER_PAGE = 56
_BARS_PER_COLUMN = 20
_GROUP_GAP = 0.7
_BAR_WIDTH = 0.76


class WorkloadBars:
    """Panels, one above another, over a shared axis of workloads in titled groups."""

    def __init__(self, workloads: Sequence[Result], panels: int, panel_inches: float) -> None:
        self.names = [row.workload for row in workloads]
        groups = [(title, len(list(rows))) for title, rows in groupby(workloads, group_title)]
        gap = min(_GROUP_GAP, 3 / len(groups))
        self.places = [
            index + gap * number
            for index, number in enumerate(n for n, (_, k) in enumerate(groups) for _ in range(k))
        ]
        width = width_inches(COLUMN_WIDTH if len(workloads) <= _BARS_PER_COLUMN else PAGE_WIDTH)
        labels = plot_labels(self.names)
        label_inches = max(
            text_inches(label, SMALLEST_POINTS, "xtick.labelsize") for label in labels
        )
        # Padding keeps a few bars from growing absurdly wide.
        padding = 0.7 + max(0, 5 - len(workloads)) / 2
        slot_inches = (width - 0.55) / (self.places[-1] + 2 * padding)
        self._turn = 0 if max(label_inches, 0.35) < slot_inches else 90
        below = label_inches if self._turn else 0.1
        self.figure = new_figure(width, panels * panel_inches + below + 0.45)
        self.axes: list[Axes] = list(self.figure.subplots(panels, squeeze=False)[:, 0])
        for axes in self.axes:
            axes.set_xlim(-padding, self.places[-1] + padding)
            axes.tick_params(axis="x", length=0, bottom=False)
            axes.set_xticks([])
            axes.grid(axis="y")
        size = text_points(SMALLEST_POINTS, "xtick.labelsize")
        self.axes[-1].set_xticks(self.places, labels, rotation=self._turn, fontsize=size)
        self._title_groups(groups, slot_inches, set(map(own_group, workloads)))

    def _title_groups(
        self, groups: Sequence[tuple[str, int]], slot_inches: float, chosen: Container[str | None]
    ) -> None:
        """One of our titles is dropped where it does not fit, but one of the author's never is."""
        first = 0
        for title, count in groups:
            middle = (self.places[first] + self.places[first + count - 1]) / 2
            first += count
            forms = (plot_label(title), plot_label(title.removesuffix("-field ECC")))
            fitting = [form for form in forms if text_inches(form) <= count * slot_inches]
            if title in chosen or (fitting and len(groups) > 1):
                self.axes[0].annotate(
                    (fitting or forms)[0],
                    (middle, 1),
                    (0, 3),
                    xycoords=("data", "axes fraction"),
                    textcoords="offset points",
                    ha="center",
                )

    def share_scale(self) -> None:
        bottoms, tops = zip(*(axes.get_ylim() for axes in self.axes), strict=True)
        for axes in self.axes:
            axes.set_ylim(min(bottoms), max(tops))

    def stack(
        self,
        axes: Axes,
        rows: Mapping[str, Result],
        layers: Mapping[int, Callable[[Result], float]],
        *,
        totals: bool = False,
    ) -> None:
        """Stack `layers`, keyed by fill, for each workload. One without a row is marked missing."""
        placed = list(zip(self.places, self.names, strict=True))
        present = [(place, rows[name]) for place, name in placed if name in rows]
        lowest, highest = draw_stacks(axes, present, layers)
        top = highest * (1.24 if totals else 1.04) or 1
        axes.set_ylim(1.1 * lowest, top)
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
        total_of = partial(_total, layers)
        for place, name in placed:
            total = mean_of(rows[name], total_of) if name in rows else 0
            spread = spread_of(rows.get(name), total_of)
            if totals or name not in rows:
                axes.text(
                    place,
                    (spread.most if spread else total) + 0.025 * top,
                    short_number(total) if name in rows else "missing",
                    rotation=self._turn,
                    ha="center",
                    va="bottom",
                    fontsize=text_points(SMALLEST_POINTS),
                    style="normal" if name in rows else "italic",
                    in_layout=False,
                )


def _total(layers: Mapping[int, Callable[[Result], float]], row: Result) -> float:
    return sum(measure(row) for measure in layers.values())


def draw_stacks(
    axes: Axes,
    placed: Sequence[tuple[float, Result]],
    layers: Mapping[int, Callable[[Result], float]],
    *,
    upright: bool = True,
) -> tuple[float, float]:
    """Draw a stacked bar at each place, and return how far they reach below and above zero.

    A layer is one path, which draws many times faster than `Axes.bar`'s patch for each bar.
    A bar of one layer may have its workload's colour.
    """
    stacks = [spans([mean_of(row, measure) for measure in layers.values()]) for _, row in placed]
    for level, fill in enumerate(layers):
        boxes: dict[str | None, list[Path]] = {}
        for (place, row), stack in zip(placed, stacks, strict=True):
            start, end = stack[level]
            low, high = place - _BAR_WIDTH / 2, place + _BAR_WIDTH / 2
            corners = [(low, start), (high, start), (high, end), (low, end)]
            outline = [corner if upright else corner[::-1] for corner in (*corners, corners[0])]
            colour = own_colour(row) if len(layers) == 1 else None
            boxes.setdefault(colour, []).append(Path(outline, closed=True))
        for colour, own in boxes.items():
            look = bar_style(fill) | ({"facecolor": colour} if colour else {})
            layer = PathPatch(Path.make_compound_path(*own), snap=False, **look)
            axes.add_artist(layer).set_in_layout(False)
            axes.update_datalim(layer.get_path().vertices)
    spreads = [(place, spread_of(row, partial(_total, layers))) for place, row in placed]
    draw_whiskers(axes, spreads, upright=upright)
    ends = [0, *(end for stack in stacks for _, end in stack)]
    ends += [spread.most for _, spread in spreads if spread]
    return min(ends), max(ends)


def fill_legend(figure: Figure, labels: Mapping[int, str]) -> None:
    """A key to `bar_style`'s fills, above the figure."""
    needed = sum(
        text_inches(plot_label(label), 8, "legend.fontsize") + 0.3 for label in labels.values()
    )
    figure.legend(
        [Patch(**bar_style(fill)) for fill in labels],
        list(labels.values()),
        loc="outside upper center",
        ncols=len(labels) if needed <= figure.get_figwidth() else -(-len(labels) // 2),
        handlelength=1.4,
        handleheight=0.9,
        columnspacing=1.0,
        borderaxespad=0.1,
    )
