"""Naming designs in a legend, which may take as many lines as their names need."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.look import current
from pkbench_analysis.render.style import SMALLEST_POINTS, text_inches, text_points

_LETTERS_PER_LINE = 64
_LABEL_LETTERS = 1000
_LINE_INCHES, _HANDLE_INCHES = 0.135, 0.33


def wrapped_labels(names: Sequence[str]) -> list[str]:
    """A long name takes several lines, since any word of it may be the one that matters."""
    labels = plot_labels(names, _LABEL_LETTERS)
    letters = int(_LETTERS_PER_LINE * SMALLEST_POINTS / text_points(SMALLEST_POINTS)) - 8
    return [
        textwrap.fill(label, letters) if len(label) > _LETTERS_PER_LINE else label
        for label in labels
    ]


def _columns(labels: Sequence[str], count: int) -> list[list[str]]:
    """As matplotlib fills them."""
    return [[labels[i] for i in own] for own in np.array_split(range(len(labels)), count)]


def _inches(labels: Sequence[str], columns: int) -> float:
    texts = ("\n".join(column).split("\n") for column in _columns(labels, columns))
    widths = (max(text_inches(line, 7.5, "legend.fontsize") for line in own) for own in texts)
    return sum(widths) + columns * _HANDLE_INCHES * text_points(1)


def legend_above(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """The figure grows to make room, unless the author has set its height."""
    width, height = figure.get_size_inches()
    columns = next(n for n in range(len(labels), 0, -1) if n == 1 or _inches(labels, n) <= width)
    lines = max("\n".join(column).count("\n") + 1 for column in _columns(labels, columns))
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
        figure.set_size_inches(width, height + lines * _LINE_INCHES * text_points(1))
