"""`pkbench run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import RunOptions
from pkbench.api.point import run_to_its_end
from pkbench.api.values import refuse_unless_folder
from pkbench.cli.flags import flag
from pkbench.errors import RunError
from pkbench_analysis.rows.wording import counted


def command(
    asked: RunOptions,
    out: Annotated[
        Path | None, flag("--out", "DIR", "Where to put the files that it creates or changes.")
    ] = None,
) -> None:
    """Run one program once on the built-in engine, and store nothing. Its standard output,
    standard error and exit status are this command's.
    """
    refuse_unless_folder(out)
    run, fault = run_to_its_end(asked)
    typer.echo(run.stdout, nl=False)
    typer.echo(run.stderr, nl=False, err=True)
    notes = list(run.notes)
    if out:
        run.save(out)
    elif run.files:
        notes.append(f"the program wrote {counted(len(run.files), 'file')}, which --out keeps")
    for note in notes:
        typer.echo(f"pkbench: note: {note}", err=True)
    if fault:
        raise RunError(fault)
    sys.exit(run.exit_status)
