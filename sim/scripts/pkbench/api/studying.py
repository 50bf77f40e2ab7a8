"""The studies that have a command of their own. They import matplotlib only once they run."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pkbench.api.selecting import baseline_of
from pkbench.api.styling import Styling
from pkbench.api.values import Values, Words, words
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.page_files import remove_stale
from pkbench_analysis.render.table import Table, save_table
from pkbench_analysis.rows.metrics import resolve_metric
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.views import caches
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT

if TYPE_CHECKING:
    from pkbench_analysis.render.plot import Plot
    from pkbench_analysis.studies.compare.comparison import Comparison
    from pkbench_analysis.studies.compare.pareto import Tradeoff

Baseline = Mapping[str, Values] | Words


@dataclass(frozen=True)
class Exhibits:
    """A figure takes its look when it is made, so `make` makes them all afresh.

    The first `leading` tables give the answer, and the others its detail. Those named in
    `csv_only` are too long to typeset. With a `maker`, saving removes what an earlier run of it
    wrote and this one does not.
    """

    make: Callable[[], Iterable["Table | Plot"]]
    leading: int | None = None
    csv_only: Collection[str] = ()
    maker: str | None = None

    def save(self, folder: Path, styling: Styling) -> list[Table]:
        """Writes every file, and gives the leading tables."""
        from pkbench_analysis.render.plot import save_plot

        with styling.applied():
            made, files = list(self.make()), []
            for each in made:
                if not isinstance(each, Table):
                    files += save_plot(each, folder)
                elif each.name in self.csv_only:
                    files += save_table(each, folder, ["csv"])
                else:
                    files += save_table(each, folder)
        if self.maker:
            remove_stale(folder, {self.maker: files})
        return [each for each in made if isinstance(each, Table)][: self.leading]


@contextmanager
def explaining(subject: str) -> Iterator[None]:
    """A study that lacks rows says only "needs ...", so this gives that sentence its subject."""
    try:
        yield
    except Unsupported as reason:
        raise PkbenchError(f"{subject} {reason}") from None


def compared(
    rows: Sequence[Result],
    baseline: Baseline | None,
    metric: str,
    against: str | None,
    pareto: Words | None,
) -> tuple["Comparison | None", "Tradeoff | None"]:
    """The ratios to a baseline, and the Pareto front, each if it was asked for."""
    from pkbench_analysis.studies.compare.comparison import compare
    from pkbench_analysis.studies.compare.lineup import line_up
    from pkbench_analysis.studies.compare.pareto import Aim, trade_off

    if baseline is None and pareto is None:
        raise PkbenchError("name the baseline by its values, like --baseline l2.bytes=0")
    if pareto is not None and against is not None:
        raise PkbenchError("--against and --pareto each choose what to draw; give one")
    aims = [Aim.of(each, rows) for each in words(pareto)]
    if pareto is not None and (len(aims) != 2 or aims[0].metric == aims[1].metric):
        raise PkbenchError("--pareto takes two different metrics, like --pareto area,cycles")
    with explaining("compare"):
        found = None if baseline is None else compare(rows, baseline_of(baseline), metric, against)
        if not aims:
            return found, None
        return found, trade_off(found.lineup if found else line_up(rows, None), aims)


def percent_of(within: float | str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", str(within))
    if not match:
        raise PkbenchError(f"--within {within!r} is not a percentage; write it like 5% or 2.5%")
    value = float(match[1])
    if 0 < value < 1 and not match[2]:
        raise PkbenchError(f"--within {within} is ambiguous; write {value:g}% or {100 * value:g}%")
    return value


@dataclass(frozen=True)
class Advised:
    """`name` begins the files' names. The sizes and `design` are None if nothing will do."""

    name: str
    exhibits: Exhibits
    answer: Finding
    icache_bytes: int | None = None
    dcache_bytes: int | None = None
    design: str | None = None


def advised(
    rows: Sequence[Result],
    within: float | str | None,
    metric: str | None,
    budget: Words | None,
    baseline: Baseline | None,
) -> Advised:
    """Chooses among all designs if there is a budget, and otherwise among sizes of cache."""
    if budget is None and baseline is not None:
        raise PkbenchError("--baseline goes with a --budget, such as --budget area=1.2x")
    if budget is not None and within is not None:
        raise PkbenchError(
            "--within chooses cache sizes, and --budget a design; for both, add --budget "
            "slowdown_percent=5"
        )
    with explaining("advise"):
        if budget is not None:
            return _best_design(rows, words(budget), baseline, metric or "cycles")
        return _best_sizes(rows, percent_of(MARGIN_PERCENT if within is None else within), metric)


def _best_design(
    rows: Sequence[Result], budgets: Sequence[str], baseline: Baseline | None, metric: str
) -> Advised:
    from pkbench_analysis.render.look import current
    from pkbench_analysis.render.style import applied
    from pkbench_analysis.studies.compare.budget import NAME, within_budget

    if not budgets:
        raise PkbenchError("the budget is empty; write it like area=0.5")
    found = within_budget(
        rows, budgets, None if baseline is None else baseline_of(baseline), metric
    )

    def make() -> tuple[Table, "Plot"]:
        with applied(current().of(NAME)):
            return found.exhibits()

    if not found.best:
        return Advised(NAME, Exhibits(make), found.answer)
    return Advised(NAME, Exhibits(make), found.answer, *caches(found.best.sample), found.best.name)


def _best_sizes(rows: Sequence[Result], percent: float, metric: str | None) -> Advised:
    from pkbench_analysis.render.look import current
    from pkbench_analysis.render.style import applied
    from pkbench_analysis.studies.sizing import cheapest
    from pkbench_analysis.studies.sizing.advice import advise, answer, pareto_table
    from pkbench_analysis.studies.sizing.pareto import pareto_plot

    advice = advise(rows, percent)
    key = None if metric is None else resolve_metric(metric, rows, current().formulas)
    costed = None if key is None else cheapest.cheapest(advice, key)

    def make() -> tuple[Table, "Plot"]:
        with applied(current().of("advice-pareto")):
            if costed:
                return cheapest.exhibits(costed)
            return pareto_table(advice), pareto_plot(advice)

    best = costed.advice.best if costed else advice.best
    finding = cheapest.answer(costed) if costed else answer(advice)
    sizes = (best.icache_bytes, best.dcache_bytes) if best else (None, None)
    return Advised("advice-pareto", Exhibits(make), finding, *sizes)


def ranked(rows: Sequence[Result], l1: int | str | None) -> Exhibits:
    from pkbench_analysis.studies import libraries

    with explaining("ranking"):
        comparison = libraries.compare(rows, None if l1 is None else parse_size(l1))
    ranks = list(libraries.rank_tables(comparison))
    return Exhibits(
        lambda: [*ranks, *libraries.details(comparison)], leading=len(ranks), maker="rank"
    )
