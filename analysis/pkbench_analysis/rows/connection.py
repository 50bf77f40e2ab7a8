"""Opening a results database without ever changing it.

A file of an older format, or one that a killed sweep left half written, is read through a private
copy that has been put right. So the rest of the analysis knows only the current format.
"""

import atexit
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.header import FORMAT_VERSION, check_header, read_header
from pkbench_analysis.rows.migrations import migrate
from pkbench_analysis.rows.queries import named_queries

SQL = named_queries(__package__)
_WAIT_FOR_WRITER_SECONDS = 60


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Open our own kind of database read-only, and refuse any other file."""
    try:
        _refuse_unless_ours(path)
        with closing(_open(path.resolve())) as database:
            if _format_of(database) == FORMAT_VERSION:
                yield database
                return
        with closing(_open(_current_copy(path.resolve(), _state_of(path)))) as database:
            yield database
    except (sqlite3.Error, OSError) as error:
        raise AnalysisError(f"cannot read the database {path}: {error}") from error


def _open(path: Path) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?mode=ro"
    return sqlite3.connect(uri, uri=True, timeout=_WAIT_FOR_WRITER_SECONDS)


def _format_of(database: sqlite3.Connection) -> int | None:
    """None if a killed writer's journal must first be rolled back."""
    try:
        return int(database.execute("PRAGMA user_version").fetchone()[0])
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
            raise
        return None


def _state_of(path: Path) -> tuple[object, ...]:
    """Changes whenever the file does. The header counts its transactions."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, read_header(path)


@cache
def _current_copy(path: Path, state: tuple[object, ...]) -> Path:
    """It lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="pkbench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, "results.db")
    with closing(_open(path)) as source, closing(sqlite3.connect(copy)) as database:
        if _format_of(source) is None:
            shutil.copyfile(f"{path}-journal", f"{copy}-journal")
            shutil.copyfile(path, copy)
            if _state_of(path) != state:
                raise AnalysisError(f"a sweep began to repair {path}; run the command again")
        else:
            source.backup(database)
        database.execute("PRAGMA synchronous = OFF")
        database.execute("BEGIN")
        migrate(database)
        database.commit()
    return copy


def _refuse_unless_ours(path: Path) -> None:
    if not path.exists():
        raise AnalysisError(f"there is no database at {path}; `pkbench sweep` makes one")
    if not (header := read_header(path)):
        raise AnalysisError(f"{path} is empty; run `pkbench sweep` to fill it")
    check_header(path, header)
