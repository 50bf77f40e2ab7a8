import csv
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from support.command import pkbench, query

from pkbench.errors import PkbenchError
from pkbench.machine.counters import COUNTERS, Counters
from pkbench.store.database import MIGRATIONS, Database
from pkbench_analysis.rows.database import read_results
from pkbench_analysis.rows.header import APPLICATION_ID, FORMAT_VERSION
from pkbench_analysis.rows.result import Result

HERE = Path(__file__).parent
FIXTURES = sorted(HERE.glob("format-*.db"))
CURRENT = max(MIGRATIONS, default=1)
QUICK_SWEEP = ("sweep", "-w", "rsae.1024", "--l1", "4KB", "--latency", "24")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def shape(path):
    """The version, and the columns of every table, view and index."""
    names = query(path, "SELECT name, type FROM sqlite_master ORDER BY name")
    pragmas = {"index": "pragma_index_info"}
    columns = {
        n["name"]: query(
            path, f"SELECT * FROM {pragmas.get(n['type'], 'pragma_table_info')}(?)", n["name"]
        )
        for n in names
    }
    return query(path, "PRAGMA user_version"), columns


def recorded(fixture):
    with fixture.with_suffix(".csv").open(newline="") as file:
        return list(csv.DictReader(file))


def as_text(rows, columns):
    return [{key: "" if row[key] is None else str(row[key]) for key in columns} for row in rows]


@pytest.fixture
def old(tmp_path):
    path = Path(shutil.copy(HERE / "format-2.db", tmp_path / "old.db"))
    Database(path).close()
    return path


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_database_of_each_format_opens_with_its_rows(tmp_path, fixture):
    path = Path(shutil.copy(fixture, tmp_path))
    Database(path).close()
    Database(tmp_path / "new.db").close()
    assert shape(path) == shape(tmp_path / "new.db"), "schema.sql changed: it needs a migration"
    expected = recorded(fixture)
    assert as_text(query(path, "SELECT * FROM results ORDER BY run_id"), expected[0]) == expected
    assert query(path, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert query(path, "PRAGMA foreign_key_check") == []


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_a_database_of_each_format_is_read_as_it_is(tmp_path, fixture):
    path = Path(shutil.copy(fixture, tmp_path))
    expected = recorded(fixture)
    rows = [row._asdict() for row in read_results(path)]
    assert as_text(rows, expected[0]) == expected
    inferred = ("notes", "source_sha256") if "edited" in fixture.name else ()
    assert {row[key] for row in rows for key in set(row) - {*expected[0], *inferred}} <= {
        None,
        "plain",
    }
    for words in (["show", "--where", "l2_misses!=-1", "--sort", "env"], ["show", "--all"]):
        assert pkbench(*words, "--db", path).status == 0
    assert path.read_bytes() == fixture.read_bytes() and list(tmp_path.iterdir()) == [path]


def test_a_sweep_upgrades_a_released_database_and_loses_nothing(tmp_path):
    path = Path(shutil.copy(HERE / "format-1.db", tmp_path))
    tables = ("all_results", "sweeps", "failures", "latest", "machines", "programs")
    before = {table: query(path, f"SELECT * FROM {table}") for table in tables}
    assert pkbench(*QUICK_SWEEP, "--db", path).status == 0
    assert query(path, "PRAGMA user_version") == [{"user_version": CURRENT}]
    for table, rows in before.items():
        now = query(path, f"SELECT {', '.join(rows[0])} FROM {table}")
        assert all(row in now for row in rows)
        assert query(tmp_path / "format-1.db.format-1", f"SELECT * FROM {table}") == rows


def test_the_schema_and_the_row_hold_each_declared_counter(tmp_path):
    Database(path := tmp_path / "new.db").close()
    stored = {c["name"]: c for c in query(path, "SELECT * FROM pragma_table_info('runs')")}
    identity = {"run_id", "sweep_id", "program_row", "machine_row", "memory_limit_bytes"}
    identity |= {"region", "backend", "backend_version", "artifacts", "created_at"}
    identity |= {"notes", "allowed"}
    assert set(stored) - identity == set(COUNTERS)
    viewed = query(path, "SELECT name FROM pragma_table_info('results')")
    assert {column["name"] for column in viewed} == set(Result._fields) > set(COUNTERS)
    for name, declared in get_type_hints(Counters).items():
        optional, counts = type(None) in get_args(declared), int in (declared, *get_args(declared))
        assert stored[name]["type"] == ("INTEGER" if counts else "TEXT"), name
        assert stored[name]["notnull"] != optional, name
        kind = int if counts else str
        assert Result.__annotations__[name] == (kind | None if optional else kind), name
    assert FORMAT_VERSION == CURRENT


def test_a_sweep_only_adds_to_an_existing_database(old):
    before = query(old, "SELECT * FROM runs ORDER BY run_id")
    assert pkbench(*QUICK_SWEEP, "--db", old).status == 0
    after = query(old, "SELECT * FROM runs ORDER BY run_id")
    assert after[:-1] == before


def test_a_run_with_no_digest_of_its_sources_is_reused_and_given_one(tmp_path):
    pkbench(*QUICK_SWEEP, "--db", path := tmp_path / "a.db")
    (before,) = query(path, "SELECT * FROM all_results")
    run_sql(path, "UPDATE programs SET source_sha256 = NULL")
    pkbench(*QUICK_SWEEP, "--db", path)
    assert before["source_sha256"] and query(path, "SELECT * FROM all_results") == [before]


def test_a_sweep_points_out_the_builds_and_seeds_that_an_edit_left_behind(tmp_path):
    source, data = tmp_path / "k.c", tmp_path / "n.txt"

    def outdated(*words):
        given = ("--source", source, "--file", data, "--args", "{seed}", "--db", tmp_path / "a.db")
        done = pkbench("sweep", *given, "--l1", "1KB", "--latency", "24", *words)
        assert done.status == 0, done.err
        return re.findall(r"also holds (\d+) point", done.err)

    source.write_text("volatile int n; int main(void) { n = 1; return 0; }")
    data.write_text("1")
    assert outdated("--build", "O2,Os") == outdated("--seed", "2") == []
    source.write_text(source.read_text().replace("1", "2"))
    assert outdated("--seed", "1,2") == ["1"]
    assert outdated("--build", "Os") == []
    data.write_text("5")
    assert outdated("--build", "O2,Os") == ["1"]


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
    "one byte short": lambda path: path.write_bytes(FIXTURES[0].read_bytes()[:-1]),
    "half a header": lambda path: path.write_bytes(FIXTURES[0].read_bytes()[:50]),
}


@pytest.mark.parametrize("kind", OTHERS)
def test_any_other_file_is_refused_and_left_untouched(tmp_path, kind):
    path = tmp_path / "theirs.db"
    OTHERS[kind](path)
    before = (path.read_bytes(), path.stat().st_mtime_ns)
    done = pkbench(*QUICK_SWEEP, "--db", path)
    causes = dict.fromkeys(("cut short", "one byte short", "half a header"), "is cut short")
    cause = (causes | {"newer": "newer pkbench"}).get(kind, "not a pkbench database")
    assert done.status == 2 and cause in done.err
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_not_a_database(tmp_path):
    done = pkbench(*QUICK_SWEEP, "--db", tmp_path)
    assert done.status == 2 and "is not a file" in done.err
