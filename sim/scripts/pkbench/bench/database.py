"""The reading commands on a million rows."""

import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from pkbench.bench.measure import TRIES, Measurement
from pkbench.bench.process import pkbench
from pkbench_analysis.rows.queries import named_queries

# Two builds on 10,240 machines. Its 49 copies are as many workloads, which one figure holds.
_SWEEP = (
    *("sweep", "-w", "rsae.1024", "--build", "O2,Os"),
    *("--icache", "256B..32KB", "--dcache", "256B..32KB"),
    *("--set", "l1.ways=1,2,4,32", "--latency", "8..320:8"),
)
# With no -w, these take all 49 workloads. With it, they choose from 20,480 or 225,280 rows.
_ON_A_SELECTION = (
    "compare --baseline l1.ways=1",
    "compare --baseline l1.ways=1 --against l1 -w rsae.1024-1*",
    "compare --pareto area,cycles -w rsae.1024",
    "advise",
    "advise --budget area=0.3",
    "report -w rsae.1024 --where latency=24",
    "report --where l1=4KB --where latency=24 --build O2",
)
_TENTH, _WHOLE = 5, 49
# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def million_rows() -> Iterator[Measurement]:
    """The rows are one real sweep's, copied under other names, since only reading is timed."""
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch) / "pkbench.db"
        _run(database, *_SWEEP)
        export = ("export", "--out", os.devnull)
        _copy(database, range(1, _TENTH))
        _, tenth_megabytes = _run(database, *export)
        rows = f"{_copy(database, range(_TENTH, _WHOLE)):,} rows"
        seconds, megabytes = min(_run(database, "show", "--limit", "100") for _ in range(TRIES))
        yield Measurement(f"pkbench show, on {rows}", seconds, "s", 1)
        yield Measurement("  its memory", megabytes, "MB", 150)
        seconds, megabytes = _run(database, *export)
        yield Measurement(f"pkbench export, on {rows}", seconds, "s")
        yield Measurement("  its memory", megabytes, "MB")
        yield Measurement("  over that for a tenth of them", megabytes / tenth_megabytes, "×", 1.1)
        figure = ("figures", "--only", "fig6", "--format", "pdf")
        seconds, _ = min(_run(database, *figure) for _ in range(TRIES))
        yield Measurement(f"Figure 6, on {rows}", seconds, "s", 2)
        for words in _ON_A_SELECTION:
            seconds, megabytes = min(_run(database, *words.split()) for _ in range(TRIES))
            yield Measurement(f"pkbench {words}, on them", seconds, "s", 3)
            yield Measurement("  its memory", megabytes, "MB", 300)
        # A report holds every row that it selects, so its cost grows with them.
        seconds, megabytes = _run(database, "report", "-w", "rsae.1024")
        yield Measurement("pkbench report of 20,480 of them", seconds, "s")
        yield Measurement("  its memory", megabytes, "MB")


def _copy(database: Path, numbers: range) -> int:
    """Adds a copy of the first sweep for each number, and gives the count of rows."""
    queries = named_queries(__package__)
    with closing(sqlite3.connect(database)) as connection:
        for number in numbers:
            connection.executescript(queries["copy"].format(number=number))
        return int(connection.execute(queries["count"]).fetchone()[0])


def _run(database: Path, *words: str) -> tuple[float, float]:
    """The command's seconds, and the most megabytes that it had in memory."""
    start = time.perf_counter()
    kilobytes = pkbench(*words, "--db", str(database), under=(sys.executable, "-S", "-c", _METER))
    return time.perf_counter() - start, int(kilobytes) / 1024
