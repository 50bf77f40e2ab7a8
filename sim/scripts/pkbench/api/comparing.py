"""Designs against a baseline."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas

from pkbench.api.calls import public, warn
from pkbench.api.frames import rows_in, table_frame
from pkbench.api.studying import compared
from pkbench.api.styling import Styling
from pkbench.api.values import File, Values, Words
from pkbench.errors import PkbenchError
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.style import applied
from pkbench_analysis.studies.compare import comparison
from pkbench_analysis.studies.compare.plots import ratio_plots, stall_plots
from pkbench_analysis.studies.compare.tables import value_table

_PLOTS = {"compare": ratio_plots, "compare-stalls": stall_plots}


@dataclass(frozen=True)
class Comparison:
    """`ratios` is the command's compare.csv, and `values` its compare-values.csv."""

    ratios: pandas.DataFrame
    notes: tuple[str, ...]
    values: pandas.DataFrame = field(repr=False)
    _found: comparison.Comparison = field(repr=False)

    @public
    def figure(
        self,
        name: str = "compare",
        *,
        style: File | None = None,
        look: File | None = None,
        notes: bool = True,
    ) -> StyledFigure:
        """A matplotlib Figure, by the name of the command's file. It has not been saved."""
        kind = name.rstrip("0123456789").removesuffix("-")
        if kind not in _PLOTS:
            raise PkbenchError(f"a comparison has the figures {' and '.join(_PLOTS)}, not {name!r}")
        with applied(Styling(style=style, look=look, notes=notes).design.look.of(kind)):
            plots = {plot.name: plot for plot in _PLOTS[kind](self._found)}
            if name not in plots:
                raise PkbenchError(f"there is no figure {name!r}, only {', '.join(plots)}")
            return plots[name].editable


@public
def compare(
    rows: pandas.DataFrame,
    baseline: Mapping[str, Values] | Words,
    *,
    metric: str = "cycles",
) -> Comparison:
    """`pkbench compare` on these rows: `compare(rows, {"l2.bytes": 0})`."""
    found = compared(rows_in(rows), baseline, metric)
    warn(f"compare {note}" for note in found.found.left_out)
    return Comparison(
        ratios=pandas.DataFrame(list(found.records()), columns=list(comparison.COLUMNS)),
        notes=found.notes(len(rows)),
        values=table_frame(value_table(found)),
        _found=found,
    )
