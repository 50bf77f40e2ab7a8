"""`pkbench validate --silicon`."""

import sys
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

import typer

from pkbench.cli import EXIT_RUN_FAILED
from pkbench.cli.terminal import print_table
from pkbench.errors import PkbenchError
from pkbench.validate import silicon, silicon_runs, silicon_tables
from pkbench_analysis.render.table import save_table


def against_silicon(folder: Path, patterns: Sequence[str], out: Path, *, all_runs: bool) -> None:
    """A pattern may match a benchmark's whole name, or any one part of it."""
    archives = silicon_runs.archives(folder)
    for pattern in patterns:
        if not any(_matches(each.benchmark, pattern) for each in archives):
            raise PkbenchError(f"no benchmark in {folder} matches {pattern!r}")
    chosen = [a for a in archives if any(_matches(a.benchmark, p) for p in patterns or ["*"])]
    if out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")

    points: list[silicon.Point] = []
    for done, found in enumerate(silicon.compare(chosen, all_runs=all_runs), start=1):
        points += found
        if sys.stderr.isatty():
            end = "\n" if done == len(chosen) else "\r"
            print(f"{done} of {len(chosen)} benchmarks", end=end, file=sys.stderr)

    summary = silicon_tables.summary(points)
    for table in (summary, silicon_tables.by_benchmark(points)):
        save_table(table, out)
    for table in (silicon_tables.every_point(points), silicon_tables.left_out(points)):
        save_table(table, out, ["csv"])
    print_table(summary)
    print(f"\nEvery run compared, and every run left out, is in {out}.")
    if not silicon_tables.passes(points):
        raise typer.Exit(EXIT_RUN_FAILED)


def _matches(benchmark: str, pattern: str) -> bool:
    name = benchmark.lower()
    return any(fnmatch(part, pattern.strip().lower()) for part in (name, *name.split("/")))
