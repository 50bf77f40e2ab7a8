"""`pkbench list`. It is to feel instant, and Typer and Rich would more than double its time."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from pkbench import catalog


def run(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="pkbench list",
        description="List the workloads, or those whose name or suite matches a pattern.",
    )
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="such as 'ec-dh.*'")
    parser.add_argument(
        "-w", "--workload", action="append", default=[], metavar="PATTERN", help="the same"
    )
    parser.add_argument(
        "--manifest",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a manifest of your own workloads; repeatable",
    )
    parser.add_argument("--experiments", action="store_true", help="list the experiments instead")
    asked = parser.parse_intermixed_args(arguments)
    if asked.experiments:
        from pkbench.sweep.experiment import load_experiment, shipped_experiments

        rows = [[name, load_experiment(name).description] for name in shipped_experiments()]
        _print([["experiment", "description"], *rows])
        return
    infos = [w.info for w in catalog.select(asked.patterns + asked.workload, asked.manifest)]
    rows = [[i.name, i.suite, i.family, str(i.security_bits or ""), i.description] for i in infos]
    _print([["workload", "suite", "family", "security", "description"], *rows])


def _print(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    print("\n".join(lines), flush=True)
