"""The look of every figure: print sizes, fonts, and marks that survive greyscale."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, NullFormatter, NullLocator

from pkbench_analysis.rows.wording import size_text

# ACM's widths in inches. IEEE's are 3.5 and 7.16, so neither template has to shrink a figure.
COLUMN_WIDTH = 3.33
PAGE_WIDTH = 7.0
SMALLEST_POINTS = 7.0

# Okabe and Ito's palette for colour-blind readers, without its yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
# Neighbours differ in lightness, and hatches tell apart those of like lightness.
_FILLS = (
    ("#08457E", ""),
    ("#F5C766", ""),
    ("#D55E00", ""),
    ("#BFE1F5", "//////"),
    ("#F2F2F2", ""),
    ("#7FCEB9", "xxxxxx"),
    ("#999999", "......"),
)

_SETTINGS: dict[str, Any] = {
    # Both fonts ship with matplotlib, so a figure is the same on every host.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "figure.labelsize": 8,
    "figure.titlesize": 8,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7.5,
    "legend.title_fontsize": 8,
    "text.parse_math": False,
    "text.hinting": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "pkbench",
    "figure.dpi": 300,
    "figure.constrained_layout.h_pad": 0.03,
    "figure.constrained_layout.w_pad": 0.03,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlepad": 3,
    "axes.labelpad": 2.5,
    "axes.formatter.useoffset": False,
    "grid.color": "#DDDDDD",
    "grid.linewidth": 0.4,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.2,
    "lines.markeredgewidth": 0.6,
    "patch.linewidth": 0.35,
    "hatch.linewidth": 0.35,
    "legend.frameon": False,
    "legend.borderpad": 0.1,
    "legend.labelspacing": 0.25,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in
       (("width", 0.5), ("size", 2.5), ("pad", 2))},
    **{f"{axis}tick.minor.{key}": value for axis in "xy" for key, value in
       (("width", 0.35), ("size", 1.3))},
}  # fmt: skip


@cache
def _apply() -> None:
    matplotlib.style.use(["default", _SETTINGS])


def new_figure(width: float, height: float) -> Figure:
    """An empty figure in inches, with constrained layout. Notes are added below that height."""
    _apply()
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


@cache
def text_inches(text: str, points: float = 8) -> float:
    """The width of one line of text."""
    _apply()
    with missing_glyphs_allowed():
        width = text_to_path.get_text_width_height_descent(text, FontProperties(size=points), False)
    return width[0] / 72


@contextmanager
def missing_glyphs_allowed() -> Iterator[None]:
    """A letter that neither font has is drawn as a box, and is whole in the CSV."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        yield


def line_style(index: int, *, hollow: bool = False) -> dict[str, Any]:
    """Arguments of `Axes.plot` for a series. The marker alone tells fourteen series apart."""
    hollow ^= index // len(MARKERS) % 2 == 1
    colour = COLOURS[index % len(COLOURS)]
    return {
        "color": colour,
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": (0, (3, 1.5)) if hollow else "-",
        "markerfacecolor": "white" if hollow else colour,
    }


def bar_style(index: int) -> dict[str, Any]:
    """Arguments of `Axes.bar` for a series or a layer of a stack."""
    colour, hatch = _FILLS[index % len(_FILLS)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "black"}


def short_size(size_bytes: int) -> str:
    """`256`, `1K`: a tick label for an axis in bytes."""
    return size_text(size_bytes).replace(" ", "").removesuffix("B")


def size_axis(axis: Axis, sizes: Sequence[int], most_labels: int = 9) -> None:
    """Make an axis logarithmic, with ticks at cache sizes. Its label should say "bytes"."""
    getattr(axis.axes, f"set_{'x' if axis is axis.axes.xaxis else 'y'}scale")("log", base=2)
    ordered = sorted(set(sizes))
    gap = (ordered[-1] / ordered[0]) ** (0.99 / most_labels)
    ticks = ordered[:1]
    for size in ordered[1:]:
        if size >= ticks[-1] * gap:
            ticks.append(size)
    axis.set_ticks(ticks, [short_size(size) for size in ticks])
    axis.set_minor_locator(NullLocator())


def plain_numbers(axis: Axis) -> None:
    """Tick labels such as 0.1, 10 and 1,000. A logarithmic axis needs this, having no mathtext."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.12g}"))
    axis.set_minor_formatter(NullFormatter())
