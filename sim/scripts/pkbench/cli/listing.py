"""`pkbench list`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench import catalog


def command(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATTERN]...", help="Workloads or suites, such as 'ec-dh.*'."),
    ] = None,
    manifest: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A manifest of your own workloads. Repeatable."),
    ] = None,
    experiments: Annotated[
        bool, typer.Option("--experiments", help="List the shipped experiments instead.")
    ] = False,
) -> None:
    """List the workloads, or those whose name or suite matches a pattern."""
    if experiments:
        from pkbench.experiment import load_experiment, shipped_experiments

        rows = [[name, load_experiment(name).description] for name in shipped_experiments()]
        _print([["experiment", "description"], *rows])
        return
    infos = [workload.info for workload in catalog.select(patterns or (), manifest or ())]
    rows = [[i.name, i.suite, i.family, str(i.security_bits or ""), i.description] for i in infos]
    _print([["workload", "suite", "family", "security", "description"], *rows])


def _print(rows: Sequence[Sequence[str]]) -> None:
    """Plain columns, for grep and cut. Loading a table library would double the command's time."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    print("\n".join(lines))
