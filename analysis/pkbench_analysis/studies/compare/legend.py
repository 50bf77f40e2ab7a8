"""Naming designs in a legend, which may take as many lines as their names need."""

import textwrap
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.look import current
from pkbench_analysis.render.style import SMALLEST_POINTS, text_inches, text_points

_LETTERS_PER_LINE = 64
_LABEL_LETTERS = 1000
_LINE_INCHES, _HANDLE_INCHES = 0.135, 0.37


def wrapped_labels(names: Sequence[str]) -> list[str]:
    """A long name takes several lines, since any word of it may be the one that matters."""
    labels = plot_labels(names, _LABEL_LETTERS)
    letters = int(_LETTERS_PER_LINE * SMALLEST_POINTS / text_points(SMALLEST_POINTS)) - 8
    return [
        textwrap.fill(label, letters) if len(label) > _LETTERS_PER_LINE else label
        for label in labels
    ]


def legend_above(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """The figure grows to make room, unless the author has set its height."""
    texts = [line for label in labels for line in label.split("\n")]
    widest = max(text_inches(each, 7.5, "legend.fontsize") for each in texts)
    width, height = figure.get_size_inches()
    lines = -(-len(labels) // max(1, int(width / (widest + _HANDLE_INCHES))))
    columns = -(-len(labels) // lines)
    figure.legend(
        handles,
        labels,
        loc="outside upper center",
        ncols=columns,
        handlelength=1.9,
        handletextpad=0.35,
        columnspacing=0.9,
        borderaxespad=0.1,
    )
    if not current().height:
        lines += -(-(len(texts) - len(labels)) // columns)
        figure.set_size_inches(width, height + lines * _LINE_INCHES * text_points(1))
