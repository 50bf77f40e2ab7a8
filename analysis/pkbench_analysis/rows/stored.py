"""Rows that stay in the database until they are needed."""

import gc
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from pkbench_analysis.rows.connection import connect
from pkbench_analysis.rows.result import (
    DERIVED,
    OF_WHOLE_ROWS,
    PLUGIN_COUNTER,
    Result,
    Sampled,
    Value,
)
from pkbench_analysis.rows.runs import Runs
from pkbench_analysis.rows.survey import Outline, Series, survey

_ROWS_PER_READ = 50_000
_SERIES_KEYS = ("region", "backend", "backend_version")


@dataclass(frozen=True)
class StoredRows(Sampled):
    """Counting and narrowing read few rows or none. Iterating or indexing reads them all, once."""

    runs: Runs
    series: Sequence[Series]
    outlines: Mapping[int, Outline]

    @classmethod
    def of(
        cls, path: Path, workloads: Collection[str] | None = None, *, superseded: bool = False
    ) -> Self:
        return cls(*survey(path, workloads, superseded=superseded))

    def __len__(self) -> int:
        return sum(len(each.machines) for each in self.series)

    @cached_property
    def loaded(self) -> list[Result]:
        with collector_paused():
            ids = sorted(self.run_ids([(s, row) for s in self.series for row in s.machines]))
            return [
                row
                for start in range(0, len(ids), _ROWS_PER_READ)
                for row in self.runs.read(ids[start : start + _ROWS_PER_READ])
            ]

    @cached_property
    def machine_lists(self) -> dict[int, Series]:
        """One series for each list of machines, by the list's identity."""
        return {id(each.machines): each for each in self.series}

    @cached_property
    def samples(self) -> list[Result]:
        kept = [each for each in self.series if each.sample_machine in each.machines]
        whole = set(map(id, kept))
        wanted = [(each, each.machines[-1]) for each in self.series if id(each) not in whole]
        for each in self.machine_lists.values():
            wanted += [(each, row) for row in self._covering(each.machines)]
        rows = [each.sample for each in kept] + self.runs.read(self.run_ids(wanted))
        return rows + self.runs.read(self.run_ids(self._with_other_notes(rows)))

    def _covering(self, machines: Sequence[int]) -> set[int]:
        """A machine for each latency and size, and the smallest of each shape."""
        outlines = sorted(
            ((self.outlines[row], row) for row in machines),
            key=lambda pair: -min(pair[0].icache_bytes, pair[0].dcache_bytes),
        )
        return {
            row
            for index in range(len(Outline._fields))
            for row in {outline[index]: row for outline, row in outlines}.values()
        }

    def _with_other_notes(self, rows: Sequence[Result]) -> list[tuple[Series, int]]:
        """A run for each note that these rows lack. Most series have one note or none."""
        seen = {(row.workload, row.notes) for row in rows}
        wanted: list[tuple[Series, int]] = []
        with connect(self.runs.path) as database:
            notes = self.runs.notes(database)
            for each in self.series:
                name = each.sample.workload
                if any((name, text) not in seen for text in notes.get(each.key[0], ())):
                    own = self.runs.values(database, each.key, each.machines, "notes")
                    wanted += {text: (each, row) for row, text in own.items()}.values()
        return wanted

    def run_ids(self, points: Sequence[tuple[Series, int]]) -> list[int]:
        return self.runs.ids([(each.key, row) for each, row in points])

    def of_programs(self, keep: Callable[[Result], object]) -> Self:
        """`keep` may look at a row's program, region and backend, but not at its machine."""
        return replace(self, series=[each for each in self.series if keep(each.sample)])

    def on_machines(self, keep: Callable[[Outline], object]) -> Self:
        return self._on(lambda row: keep(self.outlines[row]))

    def _on(self, keep: Callable[[int], object]) -> Self:
        lists = {
            identity: array("q", filter(keep, each.machines))
            for identity, each in self.machine_lists.items()
        }
        return self._with(lists[id(each.machines)] for each in self.series)

    def _with(self, lists: Iterable[Sequence[int]]) -> Self:
        pairs = zip(self.series, lists, strict=True)
        return replace(self, series=[replace(each, machines=own) for each, own in pairs if own])

    def where(self, key: str, test: Callable[[Value], bool]) -> Self:
        """The rows whose column or key passes the test."""
        if self._is_of_series(key):
            return self.of_programs(lambda row: test(row.value(key)))
        if of_machine := self._of_machines(key):
            passes = cache(test)
            return self._on(lambda row: passes(of_machine(row)))
        return self._with(
            array("q", (row for row, value in own.items() if test(value)))
            for own in self.values(key)
        )

    def values(self, key: str) -> Iterator[Mapping[int, Value]]:
        """For each series in turn, the column's or key's values by the row of the machine."""
        of_machine = None if self._is_of_series(key) else self._of_machines(key)
        with connect(self.runs.path) as database:
            for each in self.series:
                if self._is_of_series(key):
                    yield dict.fromkeys(each.machines, each.sample.value(key))
                elif of_machine:
                    yield {row: of_machine(row) for row in each.machines}
                elif key in OF_WHOLE_ROWS:
                    own = self.runs.read(self.run_ids([(each, row) for row in each.machines]))
                    yield {m: run.value(key) for m, run in zip(each.machines, own, strict=True)}
                else:
                    yield self.runs.values(database, each.key, each.machines, key)

    def _is_of_series(self, key: str) -> bool:
        return key in (*_SERIES_KEYS, *self.runs.columns["programs"]) or key.startswith("tags.")

    def _of_machines(self, key: str) -> Callable[[int], Value] | None:
        """The key's value for a machine's row, unless each run has its own."""
        if key in Outline._fields or key == "l1":
            return lambda row: self.outlines[row].value(key)
        if key in self.runs.columns["machines"]:
            return self.runs.machine_column(key).__getitem__
        if key in (*Result._fields, *DERIVED, *OF_WHOLE_ROWS) or key.startswith(PLUGIN_COUNTER):
            return None
        return lambda row: self.outlines[row].value(key)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes longer than reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
