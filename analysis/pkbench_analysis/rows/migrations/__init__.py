"""Bringing a database of an older format up to the current one. README.md has the rules."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from pkbench_analysis.rows.migrations import old_rows

MIGRATIONS = {
    int(path.stem): path for path in Path(__file__).parent.glob("*.sql") if path.stem.isdigit()
}
# What must be done to the rows, once a format's script has run.
_ROW_STEPS = {3: old_rows.mark}


def migrate(connection: sqlite3.Connection, migrations: Mapping[int, Path] = MIGRATIONS) -> None:
    """Runs the steps that the database lacks, inside the caller's transaction."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    # Otherwise renaming a table fails on a user's own view of `results`, which is gone meanwhile,
    # and points their views of that table at the copy that is about to be dropped.
    connection.execute("PRAGMA legacy_alter_table = ON")
    for number in sorted(number for number in migrations if number > version):
        run_script(connection, migrations[number])
        if number in _ROW_STEPS:
            _ROW_STEPS[number](connection)
        connection.execute(f"PRAGMA user_version = {number}")


def run_script(connection: sqlite3.Connection, script: Path) -> None:
    """Unlike `executescript`, this stays inside the open transaction."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            connection.execute(statement)
            statement = ""
    connection.execute(statement)
