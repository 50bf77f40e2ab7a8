"""`pkbench leaks`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.leaking import checked, save_survey, surveyed
from pkbench.api.options import LeakOptions
from pkbench.api.values import refuse_unless_folder
from pkbench.cli.flags import flag
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError, RunError
from pkbench.leaks import tables
from pkbench_analysis.output import write_file
from pkbench_analysis.rows.wording import counted, one_line

EXIT_LEAK = 1


def command(
    asked: LeakOptions,
    out: Annotated[Path | None, flag("--out", "FILE.json", "Write every finding here.")] = None,
    folder: Annotated[
        Path | None,
        flag("--survey", "DIR", "Check several workloads, builds and machines; write tables here."),
    ] = None,
) -> None:
    """Follow what a program marks with pkbench_secret(), and report where it decides a branch, an
    address or an instruction's latency. Exit status: 0 for no leak, 1 for a leak, and 2 if the
    program could not be checked.
    """
    if out and folder:
        raise PkbenchError("--out is for one program, so it cannot go with --survey")
    try:
        leaks = _survey(asked, folder) if folder else _check_one(asked, out)
    except RunError as error:
        # Here status 1 means a leak, and nothing else.
        raise PkbenchError(str(error)) from error
    if leaks:
        raise typer.Exit(EXIT_LEAK)


def _check_one(asked: LeakOptions, out: Path | None) -> bool:
    if out and out.is_dir():
        raise PkbenchError(f"{out} is a folder; --out names a JSON file")
    if out and out.suffix == ".json" and out.is_file():
        # An earlier run's empty list must not stand for a run that fails.
        out.resolve().unlink()
    title, report = checked(asked)
    if out:
        write_file(out, tables.json_bytes(report))
    if report.findings:
        print_table(tables.findings_table(report, title))
    else:
        print(title)
    print_notes(tables.summary(report), *report.warnings)
    return bool(report.findings)


def _survey(asked: LeakOptions, folder: Path) -> bool:
    refuse_unless_folder(folder)
    cells = []
    for cell in surveyed(asked):
        cells.append(cell)
        said = [cell.failure or cell.text, *(cell.report.warnings if cell.report else ())]
        point = f"{cell.name}, {cell.built_as}, {cell.machine}"
        print(one_line(f"{point}: {'; '.join(said)}"), file=sys.stderr)
    print_table(save_survey(cells, asked, folder))
    print(f"\nThe tables are in {folder}")
    if failures := sum(cell.report is None for cell in cells):
        raise PkbenchError(f"{counted(failures, 'point')} could not be checked")
    return any(cell.report and cell.report.findings for cell in cells)
