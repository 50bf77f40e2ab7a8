"""The numbers that a claim is judged on: one build's rows, or the paper's own tables."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pkbench_analysis.result import Result, Value

COUNTS = ("instructions", "loads", "stores")


class NotMeasured(Exception):
    """A claim needs a number that is absent. It is then not judged, even in part."""


@dataclass(frozen=True)
class Evidence:
    """`counts` are by workload, and `points` by workload, size of each cache, and latency."""

    counts: Mapping[str, Mapping[str, Value]]
    points: Mapping[tuple[str, int, int], Result]

    def count(self, workloads: str, *columns: str) -> float:
        """The sum of these columns over `a` or `a+b`."""
        return _total(
            self.counts.get(name, {}).get(column)
            for name in workloads.split("+")
            for column in columns
        )

    def at(self, workloads: str, *columns: str, size: int = 1024, latency: int = 24) -> float:
        """The same sum, on one machine."""
        rows = [self.points.get((name, size, latency)) for name in workloads.split("+")]
        return _total(row.value(column) if row else None for row in rows for column in columns)


def _total(values: Iterable[Value]) -> float:
    total = 0.0
    for value in values:
        if not isinstance(value, int | float):
            raise NotMeasured
        total += value
    return total


def from_rows(rows: Iterable[Result]) -> Evidence:
    """The rows must differ in workload, cache sizes and latency alone."""
    points = {(row.workload, row.l1, row.mem_latency): row for row in rows if row.l1}
    counts = {row.workload: {key: row.value(key) for key in COUNTS} for row in points.values()}
    return Evidence(counts, points)


@cache
def from_paper() -> Evidence:
    """Its Tables 7 and 8. The latter's bf, rj and pgp are taken to be the encryptions."""
    lines = (files(__package__) / "paper_counts.csv").read_text().splitlines()
    counts = {row["workload"]: {k: int(row[k]) for k in COUNTS} for row in csv.DictReader(lines)}
    return Evidence(counts, {})
