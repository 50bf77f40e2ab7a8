"""The marks that show how far a value moves over seeds."""

import math
from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from pkbench_analysis.rows.seeds import Spread


def draw_whiskers(
    axes: Axes,
    placed: Iterable[tuple[float, Spread | None]],
    *,
    divisor: float = 1,
    upright: bool = True,
    colour: Any = "black",
    cap_points: float = 3,
) -> None:
    """A capped line from the least to the most at each place."""
    places: list[float] = []
    ends: list[float] = []
    for place, spread in placed:
        if spread and not math.isclose(spread.least, spread.most):
            places += [place, place, math.nan]
            ends += [spread.least / divisor, spread.most / divisor, math.nan]
    line = (places, ends) if upright else (ends, places)
    if places and colour == "black":
        # A white edge keeps it in sight over a dark bar.
        axes.plot(*line, color="white", linewidth=1.1, solid_capstyle="butt", zorder=1.8)
    if places:
        axes.plot(
            *line,
            color=colour,
            linewidth=0.5,
            marker="_" if upright else "|",
            markersize=cap_points,
            markeredgewidth=0.5,
            zorder=1.9,
        )
