"""Reading a results database without ever changing it."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.result import Result, Value

APPLICATION_ID = 0x504B424E
FORMAT_VERSION = 1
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
    """Read the header directly, as SQLite may write to a file (WAL, journal) on opening it."""
    if not path.exists():
        raise AnalysisError(f"there is no database at {path}; run `pkbench sweep`, or give --db")
    if not path.is_file():
        raise AnalysisError(f"{path} is not a file; --db takes a pkbench database")
    with path.open("rb") as file:
        header = file.read(100)
    if not header:
        raise AnalysisError(f"{path} is empty; run `pkbench sweep` to fill it")
    # Offsets are those of https://sqlite.org/fileformat.html, section 1.3.
    version, application = int.from_bytes(header[60:64]), int.from_bytes(header[68:72])
    if not header.startswith(b"SQLite format 3\0") or application != APPLICATION_ID:
        raise AnalysisError(f"{path} is not a pkbench database")
    if version != FORMAT_VERSION:
        fix = "a newer pkbench wrote it" if version > FORMAT_VERSION else "a sweep will upgrade it"
        raise AnalysisError(
            f"{path} has database format {version} and this pkbench reads {FORMAT_VERSION}: {fix}"
        )


def read_workloads(path: Path, *, superseded: bool = False) -> list[tuple[str, str]]:
    """The name and suite of each workload that has results."""
    with connect(path) as database:
        return database.execute(_query("workloads").format(view=_VIEWS[superseded])).fetchall()


def read_results(
    path: Path, workloads: Collection[str] | None = None, *, superseded: bool = False
) -> list[Result]:
    """These workloads' rows of `results`, or of `all_results` with `superseded`."""
    query = _query("results").format(columns=", ".join(Result._fields), view=_VIEWS[superseded])
    names = None if workloads is None else json.dumps(sorted(workloads), ensure_ascii=False)
    with connect(path) as database:
        # Rows repeat their run's and machine's long strings; one copy of each is enough.
        database.text_factory = cache(bytes.decode)
        return list(map(Result._make, database.execute(query, {"workloads": names})))


def read_open_failures(path: Path) -> list[tuple[Value, ...]]:
    """Workload, build, region, seed, backend and reason of runs that still have no result."""
    with connect(path) as database:
        return database.execute(_query("open_failures")).fetchall()


def read_sweeps(path: Path) -> list[tuple[Value, ...]]:
    """Number, start time, experiment, pkbench version and command of every sweep."""
    with connect(path) as database:
        return database.execute(_query("sweeps")).fetchall()


def _query(name: str) -> str:
    return (files(__package__) / "sql" / f"{name}.sql").read_text()
