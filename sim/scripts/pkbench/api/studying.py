"""The studies that have a command of their own. They import matplotlib only once they run."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pkbench.api.selecting import baseline_of
from pkbench.api.styling import Styling
from pkbench.api.values import Values, Words
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Table, save_table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.studies.sizing.designs import Design

if TYPE_CHECKING:
    from pkbench_analysis.render.plot import Plot
    from pkbench_analysis.studies.compare.comparison import Comparison


@dataclass(frozen=True)
class Exhibits:
    """A figure takes its look when it is made, so `make` makes them all afresh.

    The first `leading` tables give the answer, and the others its detail. Those named in
    `csv_only` are too long to typeset.
    """

    make: Callable[[], Iterable["Table | Plot"]]
    leading: int | None = None
    csv_only: Collection[str] = ()

    def save(self, folder: Path, styling: Styling) -> list[Table]:
        """Writes every file, and gives the leading tables."""
        from pkbench_analysis.render.plot import save_plot

        with styling.applied():
            made = list(self.make())
            for each in made:
                if not isinstance(each, Table):
                    save_plot(each, folder)
                elif each.name in self.csv_only:
                    save_table(each, folder, ["csv"])
                else:
                    save_table(each, folder)
        return [each for each in made if isinstance(each, Table)][: self.leading]


@contextmanager
def explaining(subject: str) -> Iterator[None]:
    """A study that lacks rows says only "needs ...", so this gives that sentence its subject."""
    try:
        yield
    except Unsupported as reason:
        raise PkbenchError(f"{subject} {reason}") from None


def compared(
    rows: Sequence[Result], baseline: Mapping[str, Values] | Words, metric: str
) -> "Comparison":
    from pkbench_analysis.studies.compare.comparison import compare

    with explaining("compare"):
        return compare(rows, baseline_of(baseline), metric)


def percent_of(within: float | str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", str(within))
    if not match:
        raise PkbenchError(f"--within {within!r} is not a percentage; write it like 5% or 2.5%")
    value = float(match[1])
    if 0 < value < 1 and not match[2]:
        raise PkbenchError(f"--within {within} is ambiguous; write {value:g}% or {100 * value:g}%")
    return value


def advised(
    rows: Sequence[Result], percent: float, metric: str | None
) -> tuple[Exhibits, Finding, Design | None]:
    """Also gives the answer in words, and the best design, if one is within the margin."""
    from pkbench_analysis.render.look import current
    from pkbench_analysis.render.style import applied
    from pkbench_analysis.studies.sizing import cheapest
    from pkbench_analysis.studies.sizing.advice import advise, answer, pareto_table
    from pkbench_analysis.studies.sizing.pareto import pareto_plot

    with explaining("advise"):
        advice = advise(rows, percent)
    costed = None if metric is None else cheapest.cheapest(advice, resolve_key(metric, rows))

    def make() -> tuple[Table, "Plot"]:
        with applied(current().of("advice-pareto")):
            if costed:
                return cheapest.exhibits(costed)
            return pareto_table(advice), pareto_plot(advice)

    if costed:
        return Exhibits(make), cheapest.answer(costed), costed.advice.best
    return Exhibits(make), answer(advice), advice.best


def ranked(rows: Sequence[Result], l1: int | str | None) -> Exhibits:
    from pkbench_analysis.studies import libraries

    with explaining("ranking"):
        comparison = libraries.compare(rows, None if l1 is None else parse_size(l1))
    ranks = list(libraries.rank_tables(comparison))
    return Exhibits(lambda: [*ranks, *libraries.details(comparison)], leading=len(ranks))
