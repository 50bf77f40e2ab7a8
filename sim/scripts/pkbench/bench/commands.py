"""How long a user waits for the commands."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from pkbench.bench.measure import TRIES, Measurement, wall_seconds
from pkbench.errors import RunError
from pkbench.paths import cache_dir
from pkbench_analysis.rows.database import read_results

_MAKE_PAPER = (("sweep", "paper"), ("sweep", "security-levels"), ("figures", "--report"))
_LARGE_SWEEP = (
    *("-w", "rsae.*,rsad.1024,dh.1024,ec-dh.b163,ec-dh.p192,rj.enc,sha,pgp.enc"),
    *("--icache", "256B..32KB", "--dcache", "256B..32KB"),
    *("--set", "l1.ways=1,2,4,32", "--latency", "8..320:8"),
)


def start_up() -> Iterator[Measurement]:
    for word in ("--help", "list"):
        seconds = min(wall_seconds(partial(_pkbench, word)) for _ in range(TRIES))
        yield Measurement(f"pkbench {word}", seconds, "s", 0.3)


def make_paper() -> Iterator[Measurement]:
    """From an empty database and an empty build cache. Only the download is at hand."""
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch) / "cache"
        shutil.copytree(cache_dir() / "sources", cache / "sources", symlinks=True)
        env = {**os.environ, "PKBENCH_CACHE": str(cache)}

        def run() -> None:
            for words in _MAKE_PAPER:
                _pkbench(*words, "--db", f"{scratch}/pkbench.db", env=env)

        cores = len(os.sched_getaffinity(0))
        yield Measurement(f"make paper, on {cores} cores", wall_seconds(run), "s", 120)
        yield Measurement("make paper again", wall_seconds(run), "s")


def large_database() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch) / "pkbench.db"
        _pkbench("sweep", *_LARGE_SWEEP, "--db", str(database))
        rows = len(read_results(database))
        for words in (
            ("show", "--limit", "100"),
            ("export", "--out", f"{scratch}/results.csv"),
            ("figures",),
        ):
            seconds = wall_seconds(partial(_pkbench, *words, "--db", str(database)))
            yield Measurement(f"pkbench {words[0]}, on {rows:,} rows", seconds, "s")


def _pkbench(*words: str, env: Mapping[str, str] | None = None) -> None:
    command = [sys.executable, "-m", "pkbench", *words]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RunError(f"pkbench {' '.join(words)} failed: {done.stderr.strip()}")
