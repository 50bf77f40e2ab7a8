"""Figures of a frame's rows."""

import os

import pandas

from pkbench.api.calls import public, warn
from pkbench.api.frames import rows_in
from pkbench.api.values import File, Words, listed
from pkbench.looks import load_design
from pkbench_analysis import choosing
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.look import Look


@public
def figure(
    name: str,
    rows: pandas.DataFrame,
    *,
    against: str | None = None,
    metric: Words = (),
    style: File | None = None,
    look: File | None = None,
    notes: bool = True,
) -> StyledFigure:
    """A matplotlib Figure that has not been saved. Its `caption` is its title and notes.

    `name` is as for `pkbench figures --only`, or `sweep` with `against`, or `heat-map`.
    """
    drawn_in = look_of(look, style, notes)
    made = choosing.figure(name, rows_in(rows), drawn_in, against=against, metrics=listed(metric))
    warn(f"{name} {note}" for note in made.left_out)
    return made


def look_of(look: File | None, style: File | None, notes: bool) -> Look:
    look_file, style_file = (os.fspath(each) if each else None for each in (look, style))
    return load_design(look_file, style_file, notes).look
