"""Running independent tasks on every core."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pkbench_analysis.errors import AnalysisError

Answer = TypeVar("Answer")

# Each worker ends up with its own copy of the rows.
_MOST_WORKERS = 6
_inherited: list[Callable[[], Any]] = []


def run_all(tasks: Sequence[Callable[[], Answer]]) -> list[Answer]:
    """The tasks' answers, in order. Workers are forked, so only the answers need to pickle."""
    # Forking is not safe on macOS.
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    count = min(cores, len(tasks), _MOST_WORKERS)
    if count < 2:
        return [task() for task in tasks]
    others = set(multiprocessing.active_children())
    with multiprocessing.get_context("fork").Pool(count, _inherit, (tasks,)) as pool:
        workers = set(multiprocessing.active_children()) - others
        answers = pool.map_async(_run, range(len(tasks)), chunksize=1)
        while not answers.ready():
            # A pool waits for ever for the task of a worker that died.
            if not all(worker.is_alive() for worker in workers):
                raise AnalysisError("a drawing process was killed, perhaps for want of memory")
            answers.wait(0.2)
        return answers.get()


def _inherit(tasks: Sequence[Callable[[], Any]]) -> None:
    # The parent answers Ctrl-C, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Searching matplotlib's many small objects for cycles is slow, so it is done once a task.
    gc.freeze()
    gc.disable()
    _inherited[:] = tasks


def _run(index: int) -> Any:
    gc.collect()
    return _inherited[index]()
