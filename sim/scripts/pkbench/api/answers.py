"""Advice on cache sizes, the libraries' ranks and the engine's accuracy, as DataFrames."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas

from pkbench.api.calls import public, public_with, warn
from pkbench.api.frames import rows_in, table_frame
from pkbench.api.options import ValidateOptions
from pkbench.api.studying import Baseline, Exhibits, advised, ranked
from pkbench.api.styling import Styling
from pkbench.api.values import File, Words, path
from pkbench.errors import PkbenchError
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.table import Table


@dataclass(frozen=True)
class _Answer:
    """A table or a figure has the name of the file that the command writes for it."""

    _exhibits: Exhibits = field(repr=False)
    _look: File | None = field(default=None, repr=False, kw_only=True)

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

    @public
    def figure(
        self,
        name: str | None = None,
        *,
        style: File | None = None,
        look: File | None = None,
        notes: bool = True,
    ) -> StyledFigure:
        """A matplotlib Figure that has not been saved. With no name, it is the first."""
        with Styling(style=style, look=look or self._look, notes=notes).applied():
            plots = {e.name: e for e in self._exhibits.make() if not isinstance(e, Table)}
            if plot := plots.get(name or next(iter(plots), "")):
                return plot.editable
        raise PkbenchError(f"there is no such figure; the figures are {list(plots)}")

    @public
    def save(
        self,
        folder: File,
        *,
        style: File | None = None,
        look: File | None = None,
        notes: bool = True,
    ) -> None:
        """Writes what the command writes to its --out."""
        self._exhibits.save(
            path(folder), Styling(style=style, look=look or self._look, notes=notes)
        )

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
