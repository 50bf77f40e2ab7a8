"""The numbers that a claim is judged on: one build's rows, or the paper's own tables."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

from pkbench_analysis.rows.caveats import STAND_IN_SUITE
from pkbench_analysis.rows.originals import place_of, with_originals
from pkbench_analysis.rows.result import PLAIN, PREBUILT, SIZE_KEYS, Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import of_programs
from pkbench_analysis.rows.wording import listing

BUILDS = ("paper", "O2")
NEEDS = "whole runs of the paper's workloads in the builds paper or O2: `pkbench sweep paper`"


class NotMeasured(Exception):
    """A claim needs a number that is absent. It is then not judged, even in part."""


@dataclass(frozen=True)
class Evidence:
    """`counts` are by workload, and `points` by workload, size of each cache, and latency.

    `counted` has the rows that the counts are from. `read` gathers the rows that were asked for.
    """

    counts: Mapping[str, Mapping[str, Value]]
    points: Mapping[tuple[str, int, int], Result]
    counted: Mapping[str, Result] = field(default_factory=dict)
    read: list[Result] = field(default_factory=list)

    @property
    def rows(self) -> list[Result]:
        return [*self.points.values(), *self.counted.values()]

    def count(self, workloads: str, *columns: str) -> float:
        """The sum of these columns over `a` or `a+b`."""
        self.read.extend(filter(None, map(self.counted.get, workloads.split("+"))))
        return _total(
            self.counts.get(name, {}).get(column)
            for name in workloads.split("+")
            for column in columns
        )

    def at(self, workloads: str, *columns: str, size: int = 1024, latency: int = 24) -> float:
        """The same sum, on one machine."""
        rows = [self.points.get((name, size, latency)) for name in workloads.split("+")]
        self.read.extend(filter(None, rows))
        return _total(row.value(column) if row else None for row in rows for column in columns)


def _total(values: Iterable[Value]) -> float:
    total = 0.0
    for value in values:
        if not isinstance(value, int | float):
            raise NotMeasured
        total += value
    return total


def from_rows(rows: Sequence[Result]) -> Evidence:
    """The rows must differ in workload, cache sizes and latency alone."""
    points = {(place_of(row), row.l1, row.mem_latency): row for row in rows if row.l1}
    # Any machine gives the same counts, so they are read from that of the other claims if it ran.
    usual_last = sorted(rows, key=lambda row: (row.l1, row.mem_latency) == (1024, 24))
    counted = {place_of(row): row for row in usual_last}
    return Evidence({name: row._asdict() for name, row in counted.items()}, points, counted)


def by_build(rows: Sequence[Result]) -> tuple[Slice, dict[str, Evidence]]:
    """The paper measures whole programs, so other regions and variants are no evidence.

    An original that was given as a finished binary takes its stand-in's place in both builds.
    """

    def counts(row: Result) -> bool:
        builds = (*BUILDS, PREBUILT) if row.replaces else BUILDS
        known = bool(row.replaces) or row.suite in ("public-key", STAND_IN_SUITE)
        return known and (row.region, row.variant) == ("whole", PLAIN) and row.build in builds

    found = one_slice(of_programs(rows, counts), (*SIZE_KEYS, "mem_latency", "build"), needs=NEEDS)
    builds = {
        build: with_originals(replace(found, rows=_in_build(found.rows, build))) for build in BUILDS
    }
    used = tuple(dict.fromkeys(row for each in builds.values() for row in each.rows))
    left_out = tuple(dict.fromkeys(note for each in builds.values() for note in each.left_out))
    evidence = {build: from_rows(each.rows) for build, each in builds.items()}
    return replace(found, rows=used, left_out=left_out), evidence


def _in_build(rows: Sequence[Result], build: str) -> tuple[Result, ...]:
    compiled = {row.workload for row in rows if row.build == build}
    return tuple(
        row
        for row in rows
        if row.build == build or (row.build == PREBUILT and row.workload not in compiled)
    )


def originals_text(evidence: Mapping[str, Evidence]) -> list[str]:
    """Which of the paper's workloads are the originals, in each build that has some."""
    names = {
        build: listing(sorted(name for name, row in own.counts.items() if row["replaces"]), 7)
        for build, own in evidence.items()
        if own.counts
    }
    if len(set(names.values())) == 1:
        return [f"The original is used for {each}." for each in set(names.values()) if each]
    return [f"In build {b}, the original is used for {each}." for b, each in names.items() if each]


@cache
def from_paper() -> Evidence:
    """The paper's Tables 7 and 8. Table 8's bf, rj and pgp are taken to be the encryptions."""
    lines = (files(__package__) / "paper_counts.csv").read_text().splitlines()
    counts = {
        row.pop("workload"): {key: int(text) for key, text in row.items() if text}
        for row in csv.DictReader(lines)
    }
    return Evidence(counts, {})
