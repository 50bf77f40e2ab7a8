"""Advice on cache sizes, the libraries' ranks and the engine's accuracy, as DataFrames."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas

from pkbench.api.calls import public, public_with, warn
from pkbench.api.drawn import Drawn
from pkbench.api.frames import rows_in, table_frame
from pkbench.api.options import ValidateOptions
from pkbench.api.studying import Baseline, Exhibits, advised, ranked
from pkbench.api.styling import Styling
from pkbench.api.values import File, Words
from pkbench.errors import PkbenchError
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.table import Table


@dataclass(frozen=True)
class _Answer(Drawn):
    """A table or a figure has the name of the file that the command writes for it."""

    _exhibits: Exhibits = field(repr=False)

    @cached_property
    def _tables(self) -> list[Table]:
        return [each for each in self._exhibits.make() if isinstance(each, Table)]

    @cached_property
    def tables(self) -> Mapping[str, pandas.DataFrame]:
        return {table.name: table_frame(table) for table in self._tables}

    @property
    def notes(self) -> tuple[str, ...]:
        """The conditions and caveats that the command prints under its tables."""
        return tuple(dict.fromkeys(note for table in self._tables for note in table.notes))

    def _figure(self, name: str | None, styling: Styling) -> StyledFigure:
        with styling.applied():
            plots = {e.name: e for e in self._exhibits.make() if not isinstance(e, Table)}
            if plot := plots.get(name or next(iter(plots), "")):
                return plot.editable
        raise PkbenchError(f"there is no such figure; the figures are {list(plots)}")

    def _save(self, folder: Path, styling: Styling) -> None:
        self._exhibits.save(folder, styling)

    def _warn_of_rows_left_out(self, subject: str) -> None:
        warn(dict.fromkeys(f"{subject} {note}" for t in self._tables for note in t.left_out))


@dataclass(frozen=True)
class Advice(_Answer):
    """The sizes are None if nothing that was swept will do. Only a budget chooses a `design`."""

    icache_bytes: int | None
    dcache_bytes: int | None
    text: str
    design: str | None


@public
def advise(
    rows: pandas.DataFrame,
    within: float | str | None = None,
    *,
    metric: str | None = None,
    budget: Mapping[str, float | str] | Words | None = None,
    baseline: Baseline | None = None,
    look: File | None = None,
) -> Advice:
    """The smallest caches that keep every workload `within` this percentage of ideal memory, or 5.

    With a `metric`, such as energy or area, they are those with the least of it. With a `budget`,
    such as `{"area": 0.5}`, it is the fastest of all designs within it, or the best by `metric`.
    """
    if isinstance(budget, Mapping):
        budget = [f"{key}={limit}" for key, limit in budget.items()]
    with Styling(look=look).applied():
        found = advised(rows_in(rows), within, metric, budget, baseline)
    text = f"{found.answer.headline} {found.answer.detail}"
    sizes = (found.icache_bytes, found.dcache_bytes)
    advice = Advice(found.exhibits, *sizes, text, found.design, _look=look)
    advice._warn_of_rows_left_out("advise")
    return advice


@dataclass(frozen=True)
class Ranking(_Answer):
    @property
    def ranks(self) -> pandas.DataFrame:
        return self.tables["library-ranks"]


@public
def rank(rows: pandas.DataFrame, *, l1: int | str | None = None) -> Ranking:
    """Ranks the multiprecision libraries, from the rows of `sweep("libraries")`."""
    ranking = Ranking(ranked(rows_in(rows), l1))
    ranking._warn_of_rows_left_out("rank")
    return ranking


@dataclass(frozen=True)
class Validation(_Answer):
    passed: bool


@public_with(ValidateOptions)
def validate(asked: ValidateOptions) -> Validation:
    """Compares the built-in engine with gem5, chips or RTL. A missed target raises nothing."""
    from pkbench.api.validating import validated

    validation = Validation(*validated(asked, lambda text: warn([text]), lambda *_: None))
    validation._warn_of_rows_left_out("validate")
    return validation
