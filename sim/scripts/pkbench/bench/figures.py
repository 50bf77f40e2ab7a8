"""How long the paper's figures take to draw."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial

from pkbench.bench.measure import TRIES, Measurement, least_cpu_seconds, wall_seconds
from pkbench.bench.process import pkbench


def paper_figures() -> Iterator[Measurement]:
    """Every figure and table of `make paper`, in every format."""
    with tempfile.TemporaryDirectory() as scratch:

        def run(*words: str) -> None:
            pkbench(*words, "--db", f"{scratch}/pkbench.db")

        run("sweep", "paper")
        run("sweep", "security-levels")
        draw = partial(run, "figures")
        seconds = min(wall_seconds(draw) for _ in range(TRIES))
        cores = len(os.sched_getaffinity(0))
        yield Measurement(f"pkbench figures, of the paper, on {cores} cores", seconds, "s", 3)
        yield Measurement("The same, in CPU time", least_cpu_seconds(draw)[0], "s")
