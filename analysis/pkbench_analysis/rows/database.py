"""Reading a results database without ever changing it."""

import gc
import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from operator import itemgetter
from pathlib import Path

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.header import check_header, read_header
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.wording import counted, listing, one_line

_WAIT_FOR_WRITER_SECONDS = 60
_VIEWS = {False: "results", True: "all_results"}


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open our own kind of database read-only, and refuse any other file."""
    try:
        _check_header(path)
        # Not mode=ro: that cannot roll back the journal that a killed sweep leaves behind.
        uri = f"{path.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=_WAIT_FOR_WRITER_SECONDS)) as database:
            database.execute("PRAGMA query_only = ON")
            yield database
    except (sqlite3.Error, OSError) as error:
        raise AnalysisError(f"cannot read the database {path}: {error}") from error


def _check_header(path: Path) -> None:
    if not path.exists():
        raise AnalysisError(f"there is no database at {path}; `pkbench sweep` makes one")
    if not (header := read_header(path)):
        raise AnalysisError(f"{path} is empty; run `pkbench sweep` to fill it")
    check_header(path, header)


def read_workloads(path: Path, *, superseded: bool = False) -> list[tuple[str, str]]:
    """The name and suite of each workload that has results."""
    with connect(path) as database:
        return database.execute(_query("workloads").format(view=_VIEWS[superseded])).fetchall()


def read_results(
    path: Path, workloads: Collection[str] | None = None, *, superseded: bool = False
) -> list[Result]:
    """These workloads' rows of `results`, or of `all_results` with `superseded`."""
    names = None if workloads is None else json.dumps(sorted(workloads), ensure_ascii=False)
    with connect(path) as database, _collector_paused():
        # One snapshot, whatever a sweep adds meanwhile.
        database.execute("BEGIN")
        # Half of a row is its program's or its machine's, and those are read once each.
        program_columns, programs = _shared(database, "programs")
        machine_columns, machines = _shared(database, "machines")
        own = [name for name in Result._fields if name not in program_columns + machine_columns]
        joined = [*own, "program_row", "machine_row", *program_columns, *machine_columns]
        arranged = itemgetter(*map(joined.index, Result._fields))
        # An older format lacks the later columns, and is read as it is.
        present = {
            each[0] for each in database.execute("SELECT * FROM results LIMIT 0").description
        }
        columns = ", ".join(name if name in present else "NULL" for name in own)
        query = _query("results").format(columns=columns, view=_VIEWS[superseded])
        return [
            Result._make(arranged(run + programs[run[-2]] + machines[run[-1]]))
            for run in database.execute(query, {"workloads": names})
        ]


def _shared(
    database: sqlite3.Connection, table: str
) -> tuple[list[str], dict[int, tuple[Value, ...]]]:
    """A table's column names, and its rows by their first column."""
    cursor = database.execute(_query("shared").format(table=table))
    return [column[0] for column in cursor.description], {row[0]: row for row in cursor}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some takes longer than reading them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def read_open_failures(path: Path) -> list[tuple[Value, ...]]:
    """Workload, build, region, seed, backend and reason of runs that still have no result."""
    with connect(path) as database:
        return database.execute(_query("open_failures")).fetchall()


def failures_text(path: Path) -> str:
    """A failed run has no row, so nothing else would show that it is absent. Empty if none has."""
    failures = read_open_failures(path)
    names = listing(sorted({one_line(str(failure[0])) for failure in failures}))
    return f"no results for {counted(len(failures), 'failed run')}, of {names}" if failures else ""


def read_sweeps(path: Path) -> list[tuple[Value, ...]]:
    """Number, start time, experiment, pkbench version and command of every sweep."""
    with connect(path) as database:
        return database.execute(_query("sweeps")).fetchall()


def _query(name: str) -> str:
    return (files(__package__) / "sql" / f"{name}.sql").read_text()
