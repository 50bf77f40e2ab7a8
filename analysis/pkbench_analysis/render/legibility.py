"""An automatic check that a figure can be printed as it is."""

from itertools import combinations

from matplotlib.figure import Figure
from matplotlib.text import Text

from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import COLUMN_WIDTH, PAGE_WIDTH, SMALLEST_POINTS

_TALLEST_INCHES = 8.8
# A text's box includes blank room above and below its letters, so boxes may touch by this much.
_SLACK_POINTS = 0.3


def faults(plot: Plot) -> list[str]:
    """A wrong size, and each text that is too small, clipped or over another.

    Texts are compared by their upright boxes, so rotate labels by 90 degrees or not at all.
    """
    figure = plot.finished
    figure.draw_without_rendering()
    width, height = figure.get_size_inches()
    found = []
    if width not in (COLUMN_WIDTH, PAGE_WIDTH) or height > _TALLEST_INCHES:
        found.append(f"{width:.2f} × {height:.2f} in fits neither a column nor a page")
    slack = _SLACK_POINTS * figure.dpi / 72
    boxes = [(text, Text.get_window_extent(text).padded(-slack)) for text in _drawn_texts(figure)]
    for text, box in boxes:
        words = text.get_text()
        if text.get_fontproperties().get_size_in_points() < SMALLEST_POINTS:
            found.append(f"{words!r} is smaller than {SMALLEST_POINTS:g} pt")
        if figure.bbox.count_contains(box.corners()) < 4:
            found.append(f"{words!r} is clipped")
        if "\\mathdefault" in words:
            found.append(f"{words!r} is raw mathtext; give its axis plain_numbers")
    found += [
        f"{first.get_text()!r} overlaps {second.get_text()!r}"
        for (first, one), (second, other) in combinations(boxes, 2)
        if one.overlaps(other)
    ]
    return found


def _drawn_texts(figure: Figure) -> list[Text]:
    """Matplotlib keeps labels for ticks out of view, and for axes that are switched off."""
    hidden: set[Text] = set()
    for axes in figure.axes:
        if not axes.get_visible():
            hidden.update(axes.findobj(Text))
        for axis in (axes.xaxis, axes.yaxis):
            if not (axes.axison and axis.get_visible()):
                hidden.update(axis.findobj(Text))
            low, high = sorted(axis.get_view_interval())
            tolerance = 1e-9 * (high - low)
            for tick in (*axis.get_major_ticks(), *axis.get_minor_ticks()):
                if not low - tolerance <= tick.get_loc() <= high + tolerance:
                    hidden.update((tick.label1, tick.label2))
    return [
        text
        for text in dict.fromkeys(figure.findobj(Text))
        if text.get_visible() and text.get_text().strip() and text not in hidden
    ]
