"""Figures of a frame's rows."""

import pandas

from pkbench.api.calls import public, warn
from pkbench.api.frames import rows_in
from pkbench.api.styling import Styling
from pkbench.api.values import File, Files, Words, listed, paths
from pkbench_analysis import choosing
from pkbench_analysis.registry import makers_with
from pkbench_analysis.render.figure import StyledFigure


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
    study: Files = (),
) -> StyledFigure:
    """A matplotlib Figure that has not been saved. Its `caption` is its title and notes.

    `name` is as for `pkbench figures --only`, or `sweep` with `against`, or `heat-map`.
    `study` is a folder of your own, whose `study.py` is run.
    """
    drawn_in = Styling(style=style, look=look, notes=notes).design.look
    made = choosing.figure(
        name,
        rows_in(rows),
        drawn_in,
        against=against,
        metrics=listed(metric),
        makers=makers_with(paths(study)),
    )
    warn(f"{name} {note}" for note in made.left_out)
    return made
