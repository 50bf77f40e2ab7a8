import shutil
import sqlite3
from contextlib import closing

import pytest
from support.results import result, write_database

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.connection import connect
from pkbench_analysis.rows.database import read_open_failures, read_results
from pkbench_analysis.rows.result import Result


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.fixture
def database(tmp_path):
    return write_database(tmp_path / "résultats #1?.db", [result()])


@pytest.mark.parametrize("view", ["results", "all_results"])
def test_a_row_has_every_column_of_the_view(database, view):
    with connect(database) as connection:
        columns = {column[0] for column in connection.execute(f"SELECT * FROM {view}").description}
    assert columns == set(Result._fields)


def test_rows_come_back_as_they_were_stored(database):
    assert read_results(database) == [result(run_id=1)]


def test_superseded_runs_are_read_only_on_request(tmp_path):
    rows = [result(backend_version="1"), result(backend_version="2")]
    path = write_database(tmp_path / "a.db", rows)
    assert [row.backend_version for row in read_results(path)] == ["2"]
    assert len(read_results(path, superseded=True)) == 2


def test_the_connection_cannot_write(database):
    with pytest.raises(AnalysisError, match="readonly"), connect(database) as connection:
        connection.execute("DELETE FROM latest")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("workload,cycles\n"), "not a pkbench database"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "cut short"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer pkbench"),
        (
            lambda path: run_sql(path, "PRAGMA application_id = 7; PRAGMA journal_mode = WAL"),
            "not a pkbench database",
        ),
    ],
)
@pytest.mark.parametrize("command", ["show", "export", "figures", "report", "advise", "rank"])
def test_another_file_is_refused_and_left_untouched(pkbench, database, command, spoil, message):
    spoil(database)
    before = database.read_bytes()
    status, _, errors = pkbench(command, "--db", database)
    assert (status, message in errors, errors.count("\n")) == (2, True, 1)
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


def test_a_missing_database_is_not_created(pkbench, tmp_path):
    status, _, errors = pkbench("show", "--db", tmp_path / "none.db")
    assert status == 2 and "pkbench sweep" in errors
    assert not list(tmp_path.iterdir())


def test_half_a_transaction_left_by_a_killed_writer_is_not_read(database, tmp_path):
    with closing(sqlite3.connect(database)) as writer:
        # A tiny page cache makes the writer spill its unfinished change into the file.
        writer.execute("PRAGMA cache_size = 1")
        writer.execute("DELETE FROM latest")
        writer.execute("UPDATE programs SET description = zeroblob(200000)")
        shutil.copy(database, tmp_path / "killed.db")
        shutil.copy(f"{database}-journal", tmp_path / "killed.db-journal")
    left = {path: path.read_bytes() for path in tmp_path.glob("killed.db*")}
    assert read_results(tmp_path / "killed.db") == [result(run_id=1)]
    assert {path: path.read_bytes() for path in tmp_path.glob("killed.db*")} == left


def test_a_file_cut_short_is_not_padded_from_a_killed_writers_journal(database, tmp_path):
    whole = database.read_bytes()
    with closing(sqlite3.connect(database)) as writer:
        writer.execute("PRAGMA cache_size = 1")
        writer.execute("UPDATE programs SET description = zeroblob(200000)")
        shutil.copy(f"{database}-journal", tmp_path / "killed.db-journal")
    (tmp_path / "killed.db").write_bytes(whole[:-1])
    with pytest.raises(AnalysisError, match="cut short"):
        read_results(tmp_path / "killed.db")
    assert (tmp_path / "killed.db").read_bytes() == whole[:-1]


def test_a_failure_is_open_until_its_points_have_results(pkbench, database):
    run_sql(
        database,
        "INSERT INTO failures (workload, build, region, seed, backend, backend_version,"
        " machine_ids, reason) VALUES "
        + ", ".join(
            f"('{name}', 'O2', 'whole', 1, 'fast', '1', '[\"{result().machine_id}\"]', 'crashed')"
            for name in ("dh.1024", "sha")
        ),
    )
    assert read_open_failures(database) == [("sha", "O2", "whole", 1, "fast", "crashed")]
    assert "1 failed run, of sha" in pkbench("show", "--db", database)[2]
