"""`pkbench import`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import LimitOptions
from pkbench.api.reading import limits_of
from pkbench.catalog.manifest import MANIFEST_NAME
from pkbench.checks import files
from pkbench.cli import EXIT_RUN_FAILED
from pkbench.cli.flags import flag
from pkbench.errors import PkbenchError
from pkbench.importing.manifest_text import manifest_text
from pkbench.importing.rehearsal import Rehearsed
from pkbench.importing.workloads import failure, rehearse
from pkbench.sweep.experiment import read_words
from pkbench_analysis.output import write_file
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
) -> None:
    """Make a workload of each command line in a run script, with its arguments, redirects and
    inputs. The script is never run on the host: its programs run on the engine, to find what
    they read.
    """
    limits = limits_of(asked)
    out = out / MANIFEST_NAME if out.is_dir() else out
    if out.resolve() == script.resolve():
        raise PkbenchError(f"--out {out} is the script itself")
    runs = []
    failed = 0
    for run in rehearse(script, read_words(replaces or []), limits):
        runs.append(run)
        failed += not _report(run)
    text = manifest_text(runs, script.parent.resolve() / script.name, out.parent.resolve()).encode()
    if out.is_file() and out.read_bytes() != text:
        write_file(backup := out.with_name(f"{out.name}~"), out.read_bytes())
        typer.echo(f"note: the earlier {out} is kept as {backup}", err=True)
    write_file(out, text)
    print(
        f"Wrote {counted(len(runs), 'workload')}. "
        f"To time them: pkbench sweep --manifest {shlex.quote(str(out))}"
    )
    if failed:
        raise typer.Exit(EXIT_RUN_FAILED)


def _report(run: Rehearsed) -> bool:
    """Says how a line ran, and gives whether it ran well."""
    workload, where = run.workload, f"line {run.line.number}"
    if reason := failure(run):
        typer.echo(f"FAILED {workload.info.name} ({where}): {reason}", err=True)
        had_files = not files.notes(workload, run.program, run.output)
        if had_files and not run.fault and run.output.exit_status != workload.expect_exit:
            advice = f"if that is success, add `expect_exit = {run.output.exit_status}` to it"
            typer.echo(f"note: {advice}", err=True)
        return False
    inputs = sum(not file.name.endswith("/") for file in workload.files) + bool(workload.stdin)
    print(
        f"{workload.info.name} ({where}): {round(workload.cost * 1e6):,} instructions, "
        f"{counted(inputs, 'input')}",
        flush=True,
    )
    notes = files.notes(workload, run.program, run.output)
    if workload.expect_exit:
        notes.append(
            f"the program exited with status {workload.expect_exit}, which is taken for success "
            "since it wrote output and no error; `pkbench run` shows that output"
        )
    for note in notes:
        typer.echo(f"note: {workload.info.name}: {note}", err=True)
    return True
