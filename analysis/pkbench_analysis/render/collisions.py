"""Finding the texts of a figure that are clipped, or lie over one another."""

from matplotlib.figure import Figure
from matplotlib.text import Text

# A text's box includes blank room above and below its letters, so boxes may touch by this much.
_SLACK_POINTS = 0.3


def collisions(figure: Figure) -> list[str]:
    """Texts are compared by their upright boxes, so rotate labels by 90 degrees or not at all."""
    figure.draw_without_rendering()
    slack = _SLACK_POINTS * figure.dpi / 72
    texts = drawn_texts(figure)
    boxes = [tuple(map(float, Text.get_window_extent(t).padded(-slack).extents)) for t in texts]
    placed = list(zip(boxes, map(Text.get_text, texts), strict=True))
    width, height = figure.bbox.size
    found = []
    for index, ((left, bottom, right, top), words) in enumerate(placed):
        if min(left, bottom) < 0 or right > width or top > height:
            found.append(f"{words!r} is clipped")
        found += [
            f"{words!r} overlaps {other!r}"
            for (x0, y0, x1, y1), other in placed[index + 1 :]
            if x0 <= right and left <= x1 and y0 <= top and bottom <= y1
        ]
    return found


def drawn_texts(figure: Figure) -> list[Text]:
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
