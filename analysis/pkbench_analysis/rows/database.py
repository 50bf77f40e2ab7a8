"""What a database holds: its workloads, rows, failures and sweeps."""

from collections.abc import Sequence
from pathlib import Path

from pkbench_analysis.rows.connection import SQL, connect
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.runs import Runs
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.wording import counted, listing, one_line


def read_workloads(path: Path, *, superseded: bool = False) -> list[tuple[str, str]]:
    """The name and suite of each workload that has results."""
    with connect(path) as database:
        return database.execute(SQL["workloads"], {"superseded": superseded}).fetchall()


def read_results(path: Path, *, superseded: bool = False) -> list[Result]:
    """Every row of `results`, or of `all_results` with `superseded`."""
    return StoredRows.of(path, superseded=superseded).loaded


def read_runs(path: Path, run_ids: Sequence[int]) -> list[Result]:
    with connect(path) as database:
        runs = Runs.of(path, database)
    return runs.read(run_ids)


def read_open_failures(path: Path) -> list[tuple[Value, ...]]:
    """Workload, build, region, seed, backend and reason of runs that still have no result."""
    with connect(path) as database:
        return database.execute(SQL["open_failures"]).fetchall()


def failures_text(path: Path) -> str:
    """A failed run has no row, so nothing else would show that it is absent. Empty if none has."""
    failures = read_open_failures(path)
    names = listing(sorted({one_line(str(failure[0])) for failure in failures}))
    return f"no results for {counted(len(failures), 'failed run')}, of {names}" if failures else ""


def read_sweeps(path: Path) -> list[tuple[Value, ...]]:
    """Number, start time, experiment, pkbench version and command of every sweep."""
    with connect(path) as database:
        return database.execute(SQL["sweeps"]).fetchall()
