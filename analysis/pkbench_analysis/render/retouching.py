"""The changes of a look that any drawn figure can take: words, colours and axis ranges."""

import math
from collections.abc import Sequence
from itertools import cycle

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator, MaxNLocator, MultipleLocator

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.look import Look, Range

CUT = "An axis range cuts off some values; the CSV has them all."
_SUFFIXES = {"K": 1 << 10, "M": 1 << 20}


def retouch(figure: Figure, look: Look, name: str) -> list[str]:
    """Changes the figure, and returns the notes that it now needs."""
    width, height = figure.get_size_inches()
    figure.set_size_inches(look.width or width, look.height or height)
    if look.colours:
        _recolour(figure, look)
    if look.labels:
        _relabel(figure, look)
    panels = [a for a in figure.axes if a.get_visible() and a.get_label() != "<colorbar>"]
    cut = False
    for side, ranges in (("x", look.x), ("y", look.y)):
        if len(panels) % (len(ranges) or 1):
            raise AnalysisError(
                f"{name} has {len(panels)} panels, so {len(ranges)} ranges for {side} do not repeat"
            )
        for axes, limits in zip(panels, cycle(ranges)):
            cut |= _limit(axes, side, limits, name)
    return [CUT] * cut


def _relabel(figure: Figure, look: Look) -> None:
    def renamed(words: str) -> str:
        # The layouts have already named the workloads, and a label must not be renamed in turn.
        new = None if words in look.labels.values() else look.label(words)
        return words if new is None else new

    for axis in figure.findobj(Axis):
        # Tick labels are remade at every drawing, so they are changed at their source.
        if isinstance(axis.get_major_locator(), FixedLocator):
            old = _tick_texts(axis)
            if (new := [renamed(words) for words in old]) != old:
                axis.set_ticks(axis.get_majorticklocs(), new)
    for text in dict.fromkeys(figure.findobj(Text)):
        text.set_text(renamed(text.get_text()))


def _tick_texts(axis: Axis) -> list[str]:
    return axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))


def _marks(artist: Artist | None) -> object:
    """What tells one series from another, and is the same in its legend."""
    if isinstance(artist, Line2D):
        return to_rgba(artist.get_color()), artist.get_marker(), artist.get_markerfacecolor()
    if isinstance(artist, Patch):
        return artist.get_facecolor(), artist.get_hatch() or ""
    return None


def _recolour(figure: Figure, look: Look) -> None:
    """A series is known by its entry in a legend."""
    changes: dict[Artist, str] = {}
    for legend in figure.findobj(Legend):
        part = legend.figure or figure
        drawn = [artist for axes in part.axes for artist in (*axes.lines, *axes.patches)]
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
            words = text.get_text()
            before = [old for old, new in look.labels.items() if new == words]
            if words.strip() and handle and (colour := look.colour(*before, words)):
                series = [artist for artist in drawn if _marks(artist) == _marks(handle)]
                changes |= dict.fromkeys([handle, *series], colour)
    for artist, colour in changes.items():
        if isinstance(artist, Line2D):
            if to_rgba(artist.get_markerfacecolor()) == to_rgba(artist.get_color()):
                artist.set_markerfacecolor(colour)
            artist.set(color=colour, markeredgecolor=colour)
        elif isinstance(artist, Patch):
            artist.set_facecolor(colour)


def _limit(axes: Axes, side: str, limits: Range, name: str) -> bool:
    """Sets one axis's range, and says whether that hides any value."""
    axis: Axis = getattr(axes, f"{side}axis")
    low, high = limits
    locator = axis.get_major_locator()
    if isinstance(locator, FixedLocator) and not _is_a_scale(axis):
        raise AnalysisError(
            f"the {side} axis of {name} is a list, not a scale, so it takes no range; "
            "choose its rows instead"
        )
    if axis.get_scale() == "log" and low <= 0:
        raise AnalysisError(
            f"the {side} axis of {name} is logarithmic, so its range starts above 0"
        )
    if isinstance(locator, MultipleLocator):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5]))
    least, most = getattr(axes.dataLim, f"interval{side}")
    axes.set(**{f"{side}lim": limits})
    cut = bool(least < low or most > high)
    for line in axes.lines if cut else ():
        line.set_clip_on(True)
    for text in axes.texts:
        place: Sequence[float] = text.get_position()
        if not isinstance(text, Annotation) and not low <= place[side == "y"] <= high:
            text.set_visible(False)
    return cut


def _is_a_scale(axis: Axis) -> bool:
    """Whether each tick stands at the number that it shows."""
    for place, words in zip(axis.get_majorticklocs(), _tick_texts(axis), strict=True):
        try:
            number = float(words.replace(",", "").rstrip("KM")) * _SUFFIXES.get(words[-1:], 1)
        except ValueError:
            return False
        if not math.isclose(number, place, rel_tol=1e-4):
            return False
    return True
