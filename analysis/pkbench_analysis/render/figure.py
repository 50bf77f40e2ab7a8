"""A matplotlib figure that keeps its look after it has left pkbench."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure


class StyledFigure(Figure):
    """`caption` is the figure's title with its notes. `left_out` says what else the rows offered.

    Matplotlib reads some settings only on saving, such as whether text stays text. So the figure
    carries its `settings`, and uses each one that the session has left at matplotlib's default.
    """

    caption = ""
    left_out: Sequence[str] = ()
    settings: Mapping[Any, Any] = {}

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        now, default = matplotlib.rcParams, matplotlib.rcParamsDefault
        own = {key: value for key, value in self.settings.items() if now[key] == default[key]}
        with matplotlib.rc_context(own):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Jupyter shows other figures only once pyplot has been used."""
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=150)
        return content.getvalue()
