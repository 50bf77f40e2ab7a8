import errno
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from support.command import is_alive, wait_until

from pkbench.errors import PkbenchError, RunError
from pkbench.sweep import pool


def results(function, tasks, workers, **options):
    return dict(filter(None, pool.run(function, tasks, workers, **options)))


def test_two_workers_run_at_once(tmp_path):
    def meet(name):
        (tmp_path / name).touch()
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2, 30)
        return os.getpid()

    assert len(set(results(meet, ["a", "b"], 2).values()) - {os.getpid()}) == 2


def test_with_no_room_tasks_run_one_at_a_time():
    pids = results(lambda _: os.getpid(), range(6), 4, has_room=lambda: False)
    assert len(pids) == 6 and len(set(pids.values())) == 1


def test_a_crash_or_an_error_fails_its_own_task_alone():
    def work(task):
        if task == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if task == "refused":
            raise RunError("no good")
        return 1 // (task != "faulty")

    found = results(work, ["killed", "first", "refused", "faulty", "last"], 1)
    assert (found["first"], found["last"]) == (1, 1)
    assert "killed" in str(found["killed"])
    assert str(found["refused"]) == "no good"
    assert "ZeroDivisionError" in str(found["faulty"])


def test_a_full_disk_ends_the_sweep():
    def work(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(PkbenchError, match="free some space") as raised:
        results(work, [1, 2], 1)
    assert not isinstance(raised.value, RunError)


def test_closing_kills_grandchildren_and_removes_their_scratch_files():
    def work(task):
        if task == "slow":
            time.sleep(600)
        return subprocess.Popen(["sleep", "600"]).pid, tempfile.mkdtemp()

    events = pool.run(work, ["quick", "slow"], 2)
    _, (pid, scratch) = next(filter(None, events))
    grandchild = psutil.Process(pid)
    assert Path(scratch).is_dir()
    events.close()
    wait_until(lambda: not is_alive(grandchild), 30)
    assert not Path(scratch).exists()
