"""Ranking the libraries: every workload tagged with a library, group, operation and size."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.libraries import plots, tables
from pkbench_analysis.studies.libraries.comparison import Comparison, compare
from pkbench_analysis.studies.libraries.findings import findings
from pkbench_analysis.studies.libraries.published import beside_the_papers

__all__ = ["compare", "details", "exhibits", "rank_tables"]


def rank_tables(comparison: Comparison) -> Iterator[Table]:
    """The ranks, how the cache changes them, and the papers'."""
    yield tables.ranks(comparison)
    if comparison.swept:
        yield tables.order_by_size(comparison)
        if (changes := tables.order_changes(comparison)).rows:
            yield changes
    yield from beside_the_papers(comparison)


def details(comparison: Comparison) -> Iterator[Plot | Table]:
    """The figures, and the measurements behind the ranks."""
    yield plots.ranks(comparison)
    if comparison.swept:
        yield plots.ranks_by_cache(comparison)
    yield plots.ranks_by_operand(comparison)
    yield tables.cycles(comparison)
    yield tables.memory(comparison)


def exhibits(rows: Sequence[Result]) -> list[Plot | Table | Finding]:
    comparison = compare(rows)
    return [*findings(comparison), *rank_tables(comparison), *details(comparison)]
