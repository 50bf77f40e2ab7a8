"""The look of every figure: print sizes, fonts, and marks that survive greyscale."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, NullFormatter, NullLocator

from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.look import IN_FORCE, USUAL, Look, current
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

_FALLBACK_FONT = "DejaVu Sans"
_TEXT_SIZES = ("labelsize", "titlesize", "fontsize")
_SETTINGS: dict[str, Any] = {
    # STIX and DejaVu ship with matplotlib, so a figure is the same on every host. An SVG also names
    # the other serif fonts, which have the same widths, for a viewer that has no STIX.
    "font.family": ["STIXGeneral", "serif", _FALLBACK_FONT],
    "font.serif": ["STIXGeneral", "Times New Roman", "Times", "Liberation Serif", "Nimbus Roman"],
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
    "svg.fonttype": "none",
    "svg.hashsalt": "pkbench",
    "figure.dpi": 300,
    "figure.constrained_layout.h_pad": 0.03,
    "figure.constrained_layout.w_pad": 0.03,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    # A fixed height spares matplotlib a search for room, each time that it measures the axes.
    "axes.titley": 1.0,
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


@contextmanager
def applied(look: Look) -> Iterator[None]:
    """Figures that are made or saved meanwhile have this look. The session's settings return."""
    if IN_FORCE.get() is look:
        yield
        return
    token = IN_FORCE.set(look)
    try:
        with matplotlib.style.context(["default", _settings(look)]), missing_glyphs_allowed():
            if any(key.startswith("font.") for key in look.style):
                _prepare_fonts(look)
            yield
    finally:
        IN_FORCE.reset(token)


@lru_cache(maxsize=64)
def _prepare_fonts(_: Look) -> None:
    # fontTools is slow to import, and the usual fonts are TrueType already.
    from pkbench_analysis.render.opentype import use_truetype_copies

    use_truetype_copies()


def _settings(look: Look) -> dict[str, Any]:
    """Ours under the author's. Every size of text follows `font.size`, unless it is set too."""
    sizes = {k: v * _text_scale(look) for k, v in _SETTINGS.items() if k.endswith(_TEXT_SIZES)}
    settings = _SETTINGS | sizes | dict(look.style)
    if look.style.keys() & {"font.family", "font.serif"}:
        settings["font.family"] = [*look.style.get("font.family", ["serif"]), _FALLBACK_FONT]
    return settings


def _text_scale(look: Look) -> float:
    return float(look.style.get("font.size", _SETTINGS["font.size"]) / _SETTINGS["font.size"])


def _require_style() -> None:
    if IN_FORCE.get() is None:
        _use_for_good()


@cache
def _use_for_good() -> None:
    """For a maker that is called by itself, which leaves no moment at which to undo the style."""
    matplotlib.style.use(["default", _settings(USUAL)])


def text_points(usual: float, setting: str = "") -> float:
    """A size of text, scaled with the author's `font.size`, or their own for this `setting`."""
    look = current()
    if setting in look.style:
        return FontProperties(size=look.style[setting]).get_size_in_points()
    return usual * _text_scale(look)


def width_inches(usual: float) -> float:
    """The width that a figure will have, for a layout that depends on it."""
    return current().width or usual


def new_figure(width: float, height: float) -> StyledFigure:
    """An empty figure in inches, with constrained layout. Notes are added below that height."""
    _require_style()
    look = current()
    size = (width_inches(width), look.height or height * _text_stretch())
    figure = StyledFigure(figsize=size, layout="constrained")
    figure.settings = _settings(look)
    FigureCanvasAgg(figure)
    return figure


def _text_stretch() -> float:
    """Upright labels set a figure's height, so it grows with a larger or wider font."""
    if not current().style:
        return 1
    sample, usual = "Misses per 1000 instructions", FontProperties(family=["STIXGeneral"], size=8)
    usual_points = text_to_path.get_text_width_height_descent(sample, usual, False)[0]
    return max(1, 72 * text_inches(sample) / usual_points)


def text_inches(text: str, usual: float = 8, setting: str = "") -> float:
    """The width of one line of text, of the size that `text_points` gives."""
    _require_style()
    return _text_inches(text, text_points(usual, setting), current())


@lru_cache(maxsize=4096)
def _text_inches(text: str, size: float, _: Look) -> float:
    with missing_glyphs_allowed():
        width = text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)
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
    palette = _own_palette() or COLOURS
    colour = palette[index % len(palette)]
    return {
        "color": colour,
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": (0, (3, 1.5)) if hollow else "-",
        "markerfacecolor": "white" if hollow else colour,
    }


def bar_style(index: int) -> dict[str, Any]:
    """Arguments of `Axes.bar` for a series or a layer of a stack."""
    colour, hatch = _FILLS[index % len(_FILLS)]
    if palette := _own_palette():
        colour = palette[index % len(palette)]
    return {"facecolor": colour, "hatch": hatch, "edgecolor": "black"}


def _own_palette() -> Sequence[Any]:
    cycle = current().style.get("axes.prop_cycle")
    return cycle.by_key().get("color", ()) if cycle else ()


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
