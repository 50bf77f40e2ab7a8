"""Designs against a baseline, and against each other."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas

from pkbench.api.calls import public, warn
from pkbench.api.drawn import Drawn
from pkbench.api.frames import rows_in, table_frame
from pkbench.api.studying import Baseline, compared
from pkbench.api.styling import Styling
from pkbench.api.values import File, Words
from pkbench.errors import PkbenchError
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.style import applied
from pkbench_analysis.studies.compare import comparison, files
from pkbench_analysis.studies.compare.pareto import Tradeoff
from pkbench_analysis.studies.compare.tables import seed_table, value_table


@dataclass(frozen=True)
class Comparison(Drawn):
    """Each frame is one of the command's CSV files, and is empty if the command writes none.

    `ratios` is compare.csv, `values` compare-values.csv, `seeds` compare-seeds.csv, and `pareto`
    pareto.csv.
    """

    ratios: pandas.DataFrame
    notes: tuple[str, ...]
    values: pandas.DataFrame = field(repr=False)
    seeds: pandas.DataFrame = field(repr=False)
    pareto: pandas.DataFrame = field(repr=False)
    _found: comparison.Comparison | None = field(repr=False)
    _front: Tradeoff | None = field(repr=False)

    def _figure(self, name: str | None, styling: Styling) -> StyledFigure:
        figures = files.figures_of(self._found, self._front)
        name = name or next(iter(figures))
        kind = name.rstrip("0123456789").removesuffix("-")
        if kind not in figures:
            raise PkbenchError(
                f"a comparison has the figures {' and '.join(figures)}, not {name!r}"
            )
        with applied(styling.design.look.of(kind)):
            plots = {plot.name: plot for plot in figures[kind]()}
            if name not in plots:
                raise PkbenchError(f"there is no figure {name!r}, only {list(plots)}")
            return plots[name].editable

    def _save(self, folder: Path, styling: Styling) -> None:
        with styling.applied():
            files.save(self._found, self._front, folder)


@public
def compare(
    rows: pandas.DataFrame,
    baseline: Baseline | None = None,
    *,
    metric: str = "cycles",
    against: str | None = None,
    pareto: Words | None = None,
    look: File | None = None,
) -> Comparison:
    """`pkbench compare` on these rows: `compare(rows, {"l2.bytes": 0}, against="l1")`.

    A metric may be a column that you added to the rows, or a formula in the `look` file.
    """
    with Styling(look=look).applied():
        found, front = compared(rows_in(rows), baseline, metric, against, pareto)
    left_out = (note for each in (found, front) if each for note in each.lineup.found.left_out)
    warn(f"compare {note}" for note in dict.fromkeys(left_out))
    notes = [*(found.notes(len(rows)) if found else ()), *(front.notes if front else ())]
    none = pandas.DataFrame
    return Comparison(
        ratios=pandas.DataFrame(list(found.records()), columns=found.columns) if found else none(),
        notes=tuple(dict.fromkeys(notes)),
        values=table_frame(value_table(found)) if found else none(),
        seeds=table_frame(seed_table(found)) if found and found.has_spread else none(),
        pareto=pandas.DataFrame(front.records(), columns=front.columns) if front else none(),
        _found=found,
        _front=front,
        _look=look,
    )
