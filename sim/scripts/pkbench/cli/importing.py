"""`pkbench import`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.importing import import_script
from pkbench.api.options import LimitOptions
from pkbench.catalog.manifest import MANIFEST_NAME
from pkbench.cli import EXIT_RUN_FAILED
from pkbench.cli.flags import flag
from pkbench.importing.rehearsal import Rehearsed
from pkbench_analysis.rows.wording import counted


def command(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="Such as runme_small.sh.")],
    asked: LimitOptions,
    out: Annotated[
        Path, flag("--out", "MANIFEST", f"The manifest to write. Default: {MANIFEST_NAME}.")
    ] = Path(MANIFEST_NAME),
    replaces: Annotated[
        list[str] | None,
        flag("--replaces", "WORKLOADS", "The stand-in that each line is the original of."),
    ] = None,
    expect_exit: Annotated[
        list[str] | None,
        flag("--expect-exit", "STATUSES", "A good run's status: one for each line, or for all."),
    ] = None,
) -> None:
    """Make a workload of each command line in a run script, with its arguments, redirects and
    inputs. The script is never run on the host: its programs run on the engine, to find what
    they read.
    """
    out, failures = import_script(script, out, replaces, expect_exit, asked, _print_line)
    print(
        f"Wrote {counted(len(failures), 'workload')}. "
        f"To time them: pkbench sweep --manifest {shlex.quote(str(out))}"
    )
    if any(failures):
        raise typer.Exit(EXIT_RUN_FAILED)


def _print_line(run: Rehearsed, failure: str | None) -> None:
    workload, line = run.workload, f"{run.workload.info.name} (line {run.line.number})"
    if failure:
        typer.echo(f"FAILED {line}: {failure}", err=True)
        return
    inputs = sum(not file.name.endswith("/") for file in workload.files) + bool(workload.stdin)
    typer.echo(f"{line}: {round(workload.cost * 1e6):,} instructions, {counted(inputs, 'input')}")
