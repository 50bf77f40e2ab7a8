import os
import random
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from support.command import is_alive, measured, pkbench, query, start, wait_until

from pkbench.errors import RunError


def assert_whole(db, points_a_job=16):
    assert query(db, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    assert query(db, "PRAGMA foreign_key_check") == []
    jobs = query(db, "SELECT count(*) AS points FROM all_results GROUP BY workload, build")
    assert all(job["points"] == points_a_job for job in jobs)
    assert measured(db) == measured(db, "all_results")


def stored(db):
    try:
        return db.exists() and len(query(db, "SELECT * FROM results"))
    except sqlite3.OperationalError:
        return 0


def uninterrupted(tmp_path, *flags):
    db = tmp_path / "uninterrupted.db"
    assert pkbench(*flags, "--db", db).status == 0
    return measured(db)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_child_and_keeps_what_it_finished(db, suite, tmp_path, stop):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    flags = ("sweep", "--manifest", suite(endless=10**9, short=1), "--db", db, "-j", "2")
    process = start(*flags, "--max-instructions", "1e14", env=os.environ | {"TMPDIR": str(scratch)})
    try:
        wait_until(lambda: stored(db))
        children = psutil.Process(process.pid).children(recursive=True)
    finally:
        os.killpg(process.pid, stop)
    _, said = process.communicate(timeout=60)
    assert len(children) >= 2 and "Traceback" not in said
    if stop == signal.SIGINT:
        assert process.returncode == 130 and not any(map(is_alive, children))
    wait_until(lambda: not any(map(is_alive, children)) and not list(scratch.iterdir()), 30)
    assert_whole(db)
    assert "0 points simulated, 16 reused" in pkbench(*flags, "-w", "short").out


def test_kill_9_at_random_moments_then_the_same_command_finishes(db, suite, tmp_path):
    flags = ("sweep", "--manifest", suite(**{f"w{n}": 100 + n for n in range(24)}))
    moments = random.Random(1)
    for _ in range(3):
        before = stored(db)
        process = start(*flags, "--db", db)
        wait_until(lambda: stored(db) > before or process.poll() is not None)  # noqa: B023
        time.sleep(moments.uniform(0, 0.02))
        process.kill()
        process.communicate()
        assert_whole(db)
    assert pkbench(*flags, "--db", db).status == 0
    assert measured(db, "all_results") == uninterrupted(tmp_path, *flags)


# Dies once a transaction's pages are in the file, and before its commit: the worst moment.
DIE_IN_A_TRANSACTION = """
import contextlib, os, sys
from pkbench.cli import main
from pkbench.store.database import Database
whole, left = Database.transaction, [int(sys.argv[1])]
@contextlib.contextmanager
def cut_short(self):
    with whole(self) as connection:
        connection.execute("PRAGMA cache_size = 1")
        yield connection
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), 9)
Database.transaction = cut_short
main(sys.argv[2:])
"""


@pytest.mark.parametrize("transaction", [1, 5], ids=["making the file", "storing a job"])
def test_kill_9_inside_a_transaction_is_rolled_back(db, suite, tmp_path, transaction):
    flags = ("sweep", "--manifest", str(suite(a=1)))
    command = [sys.executable, "-c", DIE_IN_A_TRANSACTION, str(transaction), *flags, "--db", db]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert db.with_name("pkbench.db-journal").exists()
    assert "16 points simulated" in pkbench(*flags, "--db", db).out
    assert_whole(db)
    assert measured(db) == uninterrupted(tmp_path, *flags)


def test_a_full_disk_gets_one_message_and_the_same_command_finishes(db, suite, tmp_path):
    flags = ("sweep", "--manifest", suite(**{f"w{n}": n for n in range(1, 9)}))
    flags += ("--latency", "10..80:10")
    expected = uninterrupted(tmp_path, *flags)
    room = (tmp_path / "uninterrupted.db").stat().st_size - 24_000
    process = start(*flags, "--db", db, max_file_bytes=room)
    _, said = process.communicate()
    assert process.returncode == 2 and "Traceback" not in said
    assert "the same command finishes the rest" in said
    assert_whole(db, 64)
    assert 0 < stored(db) < len(expected)
    assert pkbench(*flags, "--db", db).status == 0
    assert measured(db, "all_results") == expected


def test_a_disk_that_fills_under_the_compiler_withdraws_no_result(db, suite, monkeypatch):
    def fill(*_):
        raise RunError("arm-none-eabi-gcc failed:\ncannot write walk.o: No space left on device")

    flags = ("sweep", "--manifest", suite(a=1), "--db", db)
    pkbench(*flags)
    monkeypatch.setattr("pkbench.build.build", fill)
    done = pkbench(*flags)
    assert done.status == 2 and "free some space" in done.err
    assert stored(db) == 16


def test_two_sweeps_share_a_new_database_and_a_new_cache(db, suite, tmp_path):
    flags = ("sweep", "--manifest", suite(**{f"w{n}": 50 + n for n in range(8)}))
    env = os.environ | {"PKBENCH_CACHE": str(tmp_path / "cache")}
    processes = [start(*flags, "--db", db, env=env) for _ in range(2)]
    for process in processes:
        _, said = process.communicate()
        assert process.returncode == 0, said
    assert_whole(db)
    assert measured(db, "all_results") == uninterrupted(tmp_path, *flags)


def test_a_sweep_waits_for_a_reader_that_holds_the_database(db, suite):
    flags = ("sweep", "--manifest", suite(a=1), "--db", db)
    pkbench(*flags, "--latency", "24")
    reader = sqlite3.connect(db)
    cursor = reader.execute("SELECT * FROM results")
    cursor.fetchone()
    process = start(*flags)
    wait_until(lambda: str(db) in [file.path for file in psutil.Process(process.pid).open_files()])
    # Longer than one of SQLite's own waits.
    time.sleep(0.5)
    cursor.close()
    reader.close()
    assert "8 points simulated, 8 reused" in process.communicate()[0]
