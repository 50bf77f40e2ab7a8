"""Running the `pkbench` command as a user does, and reading what it stored."""

import io
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass

import psutil

from pkbench.cli import main


@dataclass(frozen=True)
class Finished:
    status: int
    out: str
    err: str


def pkbench(*arguments):
    """Runs the command in this process, which saves starting Python."""
    out, err = _stream(), _stream()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return Finished(stop.code, _text(out), _text(err))


def _stream():
    return io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", "", write_through=True)


def _text(stream):
    return stream.buffer.getvalue().decode(errors="backslashreplace")


def start(*arguments, max_file_bytes=None, **options):
    """Starts the command as a terminal would: in a process group of its own, heeding Ctrl-C."""

    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if max_file_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    return subprocess.Popen(
        [sys.executable, "-m", "pkbench", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=prepare,
        **options,
    )


def query(db, sql, *parameters):
    with closing(sqlite3.connect(db, timeout=60)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, parameters)]


def measured(db, view="results"):
    """The rows, less the columns that say when they were stored, in an order of their own."""
    rows = query(db, f"SELECT * FROM {view} ORDER BY workload, build, region, seed, machine_id")
    when = ("run_id", "sweep_id", "created_at")
    return [{key: value for key, value in row.items() if key not in when} for row in rows]


def wait_until(condition, seconds=120):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def is_alive(process):
    """A zombie is dead: a container may have nothing to reap an orphan."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
