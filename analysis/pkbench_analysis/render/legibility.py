"""An automatic check that a figure can be printed as it is."""

from pkbench_analysis.render.collisions import collisions, drawn_texts
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import COLUMN_WIDTH, PAGE_WIDTH, SMALLEST_POINTS, applied

_TALLEST_INCHES = 8.8


def faults(plot: Plot) -> list[str]:
    """A wrong size, and each text that is too small, clipped or over another."""
    figure = plot.finished
    with applied(plot.look):
        found = collisions(figure)
    width, height = figure.get_size_inches()
    if width not in (COLUMN_WIDTH, PAGE_WIDTH) or height > _TALLEST_INCHES:
        found.append(f"{width:.2f} × {height:.2f} in fits neither a column nor a page")
    for text in drawn_texts(figure):
        words = text.get_text()
        if text.get_fontproperties().get_size_in_points() < SMALLEST_POINTS:
            found.append(f"{words!r} is smaller than {SMALLEST_POINTS:g} pt")
        if "\\mathdefault" in words:
            found.append(f"{words!r} is raw mathtext; give its axis plain_numbers")
    return found
