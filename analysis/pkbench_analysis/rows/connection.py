"""Opening a results database without ever changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.header import check_header, read_header
from pkbench_analysis.rows.queries import named_queries

SQL = named_queries(__package__)
_WAIT_FOR_WRITER_SECONDS = 60


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open our own kind of database read-only, and refuse any other file."""
    try:
        _refuse_unless_ours(path)
        # Not mode=ro: that cannot roll back the journal that a killed sweep leaves behind.
        uri = f"{path.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True, timeout=_WAIT_FOR_WRITER_SECONDS)) as database:
            database.execute("PRAGMA query_only = ON")
            yield database
    except (sqlite3.Error, OSError) as error:
        raise AnalysisError(f"cannot read the database {path}: {error}") from error


def _refuse_unless_ours(path: Path) -> None:
    if not path.exists():
        raise AnalysisError(f"there is no database at {path}; `pkbench sweep` makes one")
    if not (header := read_header(path)):
        raise AnalysisError(f"{path} is empty; run `pkbench sweep` to fill it")
    check_header(path, header)
