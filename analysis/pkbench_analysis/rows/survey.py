"""Which runs a database holds, learnt from its indexes without reading the runs.

A sweep runs a few programs on many machines. So a million rows are a few series, each with the
numbers of its machines, and most series share one such list.
"""

import json
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from pkbench_analysis.rows.connection import SQL, connect
from pkbench_analysis.rows.result import Result, Value, flattened, machine_value
from pkbench_analysis.rows.runs import Runs, SeriesKey


class Outline(NamedTuple):
    """A machine. `shape` is its JSON less the three keys that multiply a sweep's machines."""

    shape: str
    mem_latency: int
    icache_bytes: int
    dcache_bytes: int

    @property
    def l1(self) -> int | None:
        return self.icache_bytes if self.icache_bytes == self.dcache_bytes else None

    def stored(self, key: str) -> Value:
        """As `Result.machine` has it: None for an optional key that changes nothing."""
        found: Value = getattr(self, key) if key in _OWN_KEYS else flattened(self.shape).get(key)
        return found

    def value(self, key: str) -> Value:
        return self.stored(key) if key in _OWN_KEYS else machine_value(flattened(self.shape), key)


_OWN_KEYS = ("l1", *Outline._fields[1:])


@dataclass(frozen=True)
class Series:
    """The runs of one program, region and backend version, by the rows of their machines.

    `sample` is its run on `sample_machine`, which narrowing may have dropped from `machines`.
    """

    key: SeriesKey
    machines: Sequence[int]
    sample: Result
    sample_machine: int


def survey(
    path: Path, workloads: Collection[str] | None, *, superseded: bool
) -> tuple[Runs, list[Series], dict[int, Outline]]:
    """These workloads' part of `results`, or of `all_results`, as it is at one moment."""
    with connect(path) as database:
        database.execute("BEGIN")
        runs = Runs.of(path, database)
        found = dict(_current(database, workloads, superseded))
        lists = {id(machines): machines for machines in found.values()}
        used = {"machines": json.dumps(list(set().union(*lists.values())))}
        outlines = {
            row: Outline(sys.intern(shape), latency, icache, dcache)
            for row, shape, latency, icache, dcache in database.execute(SQL["outlines"], used)
        }
    samples = runs.read(runs.ids([(key, machines[-1]) for key, machines in found.items()]))
    series = [
        Series(key, machines, row, machines[-1])
        for (key, machines), row in zip(found.items(), samples, strict=True)
    ]
    return runs, series, outlines


def _current(
    database: Connection, workloads: Collection[str] | None, superseded: bool
) -> Iterator[tuple[SeriesKey, Sequence[int]]]:
    """Each series that has runs to show, with their machines. Equal lists are one object."""
    lists: dict[Sequence[int], Sequence[int]] = {}
    replaced = () if superseded else database.execute(SQL["superseded"])
    dropped = {tuple(key): machines for *key, machines in replaced}
    names = {"workloads": None if workloads is None else json.dumps(sorted(workloads))}
    for (program,) in database.execute(SQL["programs"], names).fetchall():
        key: SeriesKey = (program, "", "", "", -1)
        while following := database.execute(SQL["next_series"], key).fetchone():
            key = following[:-1]
            machines = _machines(database, key, first=following[-1])
            if key in dropped:
                machines = tuple(sorted(set(machines) - set(json.loads(dropped[key]))))
            if machines:
                yield key, lists.setdefault(machines, machines)


def _machines(database: Connection, key: SeriesKey, first: int) -> Sequence[int]:
    """A sweep's new machines get consecutive rows, and then counting them is enough."""

    def aggregate(text: str) -> Any:
        return database.execute(SQL["aggregate"].format(aggregate=text), key).fetchone()[0]

    span = range(first, aggregate("max(machine_row)") + 1)
    if aggregate("count(*)") == len(span):
        return span
    return tuple(json.loads(aggregate("json_group_array(machine_row)")))
