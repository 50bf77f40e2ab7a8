import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.command import pkbench, query

from pkbench.errors import PkbenchError
from pkbench.store.database import MIGRATIONS, Database
from pkbench_analysis.rows.header import APPLICATION_ID

HERE = Path(__file__).parent
FIXTURES = sorted(HERE.glob("format-*.db"))
CURRENT = max(MIGRATIONS, default=1)
QUICK_SWEEP = ("sweep", "-w", "rsae.1024", "--l1", "4KB", "--latency", "24")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def shape(path):
    """The version, and every table's and view's columns."""
    names = query(path, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY 1")
    columns = {
        n["name"]: query(path, "SELECT * FROM pragma_table_info(?)", n["name"]) for n in names
    }
    return query(path, "PRAGMA user_version"), columns


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(HERE / f"format-{CURRENT}.db", tmp_path / "old.db"))


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_database_of_each_format_opens_with_its_rows(tmp_path, fixture):
    path = Path(shutil.copy(fixture, tmp_path))
    Database(path).close()
    Database(tmp_path / "new.db").close()
    assert shape(path) == shape(tmp_path / "new.db"), "schema.sql changed: it needs a migration"
    with fixture.with_suffix(".csv").open(newline="") as file:
        expected = list(csv.DictReader(file))
    rows = query(path, f"SELECT {', '.join(expected[0])} FROM results ORDER BY run_id")
    assert [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows] == expected


def test_a_sweep_only_adds_to_an_existing_database(old):
    before = query(old, "SELECT * FROM all_results ORDER BY run_id")
    assert pkbench(*QUICK_SWEEP, "--db", old).status == 0
    after = query(old, "SELECT * FROM all_results ORDER BY run_id")
    assert after[:-1] == before


def migrations(tmp_path, *scripts):
    paths = {CURRENT + n: tmp_path / f"{CURRENT + n}.sql" for n in range(1, len(scripts) + 1)}
    for path, script in zip(paths.values(), scripts, strict=True):
        path.write_text(script)
    return paths


def test_migrations_run_in_order_once_and_leave_a_backup(tmp_path, old):
    rows = query(old, "SELECT * FROM all_results")
    steps = migrations(
        tmp_path, "ALTER TABLE runs ADD joules DEFAULT 1;\n", "UPDATE runs SET joules = joules + 1"
    )
    for _ in range(2):
        Database(old, steps).close()
    assert query(old, "SELECT DISTINCT joules FROM runs") == [{"joules": 2}]
    assert query(old, "PRAGMA user_version") == [{"user_version": CURRENT + 2}]
    backup = tmp_path / f"old.db.format-{CURRENT}"
    assert query(backup, "SELECT * FROM all_results") == rows
    assert query(backup, "PRAGMA user_version") == [{"user_version": CURRENT}]


def test_a_migration_that_fails_changes_nothing(tmp_path, old):
    before = old.read_bytes()
    steps = migrations(tmp_path, "DELETE FROM latest;\n", "UPDATE nowhere SET x = 1;\n")
    with pytest.raises(PkbenchError, match="no such table"):
        Database(old, steps)
    assert old.read_bytes() == before


def test_the_database_refuses_cycles_that_do_not_add_up(old):
    with pytest.raises(sqlite3.IntegrityError, match="every_cycle_has_one_cause"):
        run_sql(old, "UPDATE runs SET cycles = cycles + 1")


def test_a_new_database_is_marked_and_has_no_wal(tmp_path):
    path = tmp_path / "dossier é?#%" / "a b.db"
    Database(path).close()
    assert query(path, "PRAGMA application_id") == [{"application_id": int.from_bytes(b"PKBN")}]
    assert query(path, "PRAGMA journal_mode") == [{"journal_mode": "delete"}]


OTHERS = {
    "text": lambda path: path.write_text("workload,cycles\n" * 20),
    "tiny": lambda path: path.write_text("\n"),
    "zeros": lambda path: path.write_bytes(bytes(4096)),
    "foreign": lambda path: run_sql(path, "CREATE TABLE results (x); PRAGMA user_version = 1"),
    "foreign with WAL": lambda path: run_sql(path, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"),
    "newer": lambda path: run_sql(
        path, f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {CURRENT + 1}"
    ),
    "cut short": lambda path: path.write_bytes(FIXTURES[-1].read_bytes()[:6000]),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_any_other_file_is_refused_and_left_untouched(tmp_path, kind):
    path = tmp_path / "theirs.db"
    OTHERS[kind](path)
    before = (path.read_bytes(), path.stat().st_mtime_ns)
    done = pkbench(*QUICK_SWEEP, "--db", path)
    cause = {"newer": "newer pkbench", "cut short": "malformed"}.get(kind, "not a pkbench database")
    assert done.status == 2 and cause in done.err
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_not_a_database(tmp_path):
    done = pkbench(*QUICK_SWEEP, "--db", tmp_path)
    assert done.status == 2 and "is not a file" in done.err
