"""The numbers that a claim is judged on: one build's rows, or the paper's own tables."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice

BUILDS = ("paper", "O2")
NEEDS = "whole runs of the paper's workloads in the builds paper or O2: `pkbench sweep paper`"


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


def _from_rows(rows: Sequence[Result]) -> Evidence:
    """The rows must differ in workload, cache sizes and latency alone."""
    points = {(row.workload, row.l1, row.mem_latency): row for row in rows if row.l1}
    counts = {name: row._asdict() for name, row in {r.workload: r for r in rows}.items()}
    return Evidence(counts, points)


def by_build(rows: Sequence[Result]) -> tuple[Slice, dict[str, Evidence]]:
    """The paper measures whole programs, so other regions are no evidence."""
    suites = ("public-key", "mibench-like")
    found = one_slice(
        [r for r in rows if r.region == "whole" and r.build in BUILDS and r.suite in suites],
        (*SIZE_KEYS, "mem_latency", "build"),
        needs=NEEDS,
    )
    return found, {b: _from_rows([row for row in found.rows if row.build == b]) for b in BUILDS}


@cache
def from_paper() -> Evidence:
    """Its Tables 7 and 8. The latter's bf, rj and pgp are taken to be the encryptions."""
    lines = (files(__package__) / "paper_counts.csv").read_text().splitlines()
    counts = {
        row.pop("workload"): {key: int(text) for key, text in row.items() if text}
        for row in csv.DictReader(lines)
    }
    return Evidence(counts, {})
