"""An answer in words, for the top of the report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import every_run


@dataclass(frozen=True)
class Finding:
    """`headline` is one sentence, and `detail` gives its numbers and conditions. Plain text.

    The report links it to the rows with the `run_ids`, and to the figures and tables that are
    named in `shown_in`, or else to all that its maker gave.
    """

    headline: str
    detail: str = ""
    run_ids: frozenset[int] = frozenset()
    shown_in: tuple[str, ...] = ()

    def resting_on(self, rows: Iterable[Result], *shown_in: str) -> Self:
        return replace(self, run_ids=run_ids_of(rows), shown_in=shown_in)


def run_ids_of(rows: Iterable[Result]) -> frozenset[int]:
    """A mean over seeds stands for each of its runs."""
    return frozenset(run.run_id for run in every_run(rows))
