"""The database file: telling ours from others', creating it, upgrading it and locking it."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pkbench.errors import PkbenchError
from pkbench_analysis.rows.header import check_format, check_header, read_header
from pkbench_analysis.rows.migrations import MIGRATIONS, migrate, run_script

LOCK_WAIT_SECONDS = 600.0

_SCHEMA = Path(__file__).with_name("schema.sql")


def refuse_unless_ours(path: Path, migrations: Mapping[int, Path] = MIGRATIONS) -> None:
    """Reads only the header, since merely opening a file with SQLite can change it."""
    if not path.exists():
        return
    header = read_header(path)
    # A sweep that died while making the file may have left no header yet. The journal undoes that.
    unborn = not any(header) and Path(f"{path.resolve()}-journal").exists()
    if header and not unborn:
        check_header(path, header, max(migrations))


class Database:
    """A connection to a results file of the current format."""

    def __init__(
        self,
        path: Path,
        migrations: Mapping[int, Path] = MIGRATIONS,
        wait_seconds: float | None = None,
    ) -> None:
        self.path = path
        self._wait_seconds = wait_seconds or LOCK_WAIT_SECONDS
        refuse_unless_ours(path, migrations)
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            # SQLite's own wait is short because Ctrl-C cannot interrupt it.
            self._connection = sqlite3.connect(path.resolve(), timeout=0.2, isolation_level=None)
        try:
            self._make_current(migrations)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. The lock is exclusive from the start, so only the start can wait."""
        with self._explained():
            self._begin()
            with self._connection:
                yield self._connection

    def _begin(self) -> None:
        deadline = time.monotonic() + self._wait_seconds
        while True:
            try:
                self._connection.execute("BEGIN EXCLUSIVE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise

    def _make_current(self, migrations: Mapping[int, Path]) -> None:
        # Look again under the lock: another sweep may have made or upgraded the file meanwhile.
        with self.transaction() as connection:
            (application,) = connection.execute("PRAGMA application_id").fetchone()
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            (schema_changes,) = connection.execute("PRAGMA schema_version").fetchone()
            if not application and not schema_changes:
                run_script(connection, _SCHEMA)
                return
            check_format(self.path, application, version, max(migrations))
            if version < max(migrations):
                backup = self.path.with_name(f"{self.path.name}.format-{version}")
                backup.write_bytes(connection.serialize())
                migrate(connection, migrations)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            advice = {
                sqlite3.SQLITE_FULL: "free some space, and the same command finishes the rest",
                sqlite3.SQLITE_IOERR: "check its disk, and the same command finishes the rest",
                sqlite3.SQLITE_BUSY: "close the program that holds it, and run the command again",
                sqlite3.SQLITE_CORRUPT: "restore a copy, or sweep into a new database",
            }.get(code, "sweep into another database")
            raise PkbenchError(f"cannot use {self.path}: {error}; {advice}") from error
