"""A progress bar with the time remaining, or occasional lines where there is no terminal."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

_LOG_EVERY_SECONDS = 15.0


def say(console: Console, text: str, style: str = "") -> None:
    """Prints text as it is, whatever markup it seems to hold."""
    console.print(text, style=style, markup=False, highlight=False, emoji=False, soft_wrap=True)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.{0 if unit == 'min' else 1}f} {unit}"
    return f"{seconds:.{1 if seconds < 10 else 0}f} s"


class Bar:
    """Tasks weigh what they cost, so that the long ones at the start do not skew the estimate.

    It redraws only when told to: a drawing thread would make forking the workers unsafe.
    """

    def __init__(
        self, console: Console, label: str, costs: list[float], expected_seconds: float = 0.0
    ) -> None:
        self._console = console
        self._label = label
        self._count, self._total = len(costs), sum(costs)
        self._finished, self._done = 0, 0.0
        self._started = self._logged = time.monotonic()
        self._expected_seconds = expected_seconds
        self._progress = Progress(
            TextColumn(label),
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not console.is_interactive or console.quiet,
        )
        self._task = self._progress.add_task("", total=self._total)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def advance(self, cost: float) -> None:
        self._finished += 1
        self._done += cost
        if self._done:
            self._expected_seconds = (time.monotonic() - self._started) * self._total / self._done
        self.redraw()

    def redraw(self) -> None:
        now = time.monotonic()
        elapsed = now - self._started
        status = f"{self._finished:,}/{self._count:,}, {duration(elapsed)} so far"
        if self._expected_seconds > elapsed:
            status += f", about {duration(self._expected_seconds - elapsed)} left"
        self._progress.update(self._task, completed=self._done, description=status, refresh=True)
        if self._progress.disable and now - self._logged > max(_LOG_EVERY_SECONDS, elapsed / 10):
            self._logged = now
            say(self._console, f"{self._label} {status}")
