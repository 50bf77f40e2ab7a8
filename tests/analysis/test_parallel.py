import multiprocessing
import os
import signal

import pytest

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.parallel import run_all


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    if not hasattr(os, "sched_getaffinity"):
        pytest.skip("tasks run one by one here")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


def test_tasks_run_at_once_and_answer_in_order():
    both = multiprocessing.get_context("fork").Barrier(2, timeout=60)

    def task(answer):
        both.wait()
        return answer

    assert run_all([lambda n=n: task(n) for n in range(4)]) == [0, 1, 2, 3]


def test_a_tasks_error_reaches_the_caller():
    def refuse():
        raise AnalysisError("no such metric")

    with pytest.raises(AnalysisError, match="no such metric"):
        run_all([int, refuse])


def test_a_killed_worker_is_an_error_and_not_a_hang():
    with pytest.raises(AnalysisError, match="was killed"):
        run_all([int, lambda: os.kill(os.getpid(), signal.SIGKILL)])
