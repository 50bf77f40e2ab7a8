"""Stopwatches, and the form of a result."""

import resource
import time
from collections.abc import Callable
from dataclasses import dataclass

# The least of several tries is the one that other work on the host disturbed least.
TRIES = 3


@dataclass(frozen=True)
class Measurement:
    """A value with the most that it should be, if it has a target."""

    what: str
    value: float
    unit: str
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        return self.at_most is not None and self.value > self.at_most


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process, and of those that the work starts and waits for."""
    start = _cpu_clock()
    work()
    return _cpu_clock() - start


def least_cpu_seconds(*works: Callable[[], object]) -> list[float]:
    """Each one's least time. Taking turns spreads a slow spell of the host over all of them."""
    tries = [[cpu_seconds(work) for work in works] for _ in range(TRIES)]
    return [min(each) for each in zip(*tries, strict=True)]


def wall_seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _cpu_clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
