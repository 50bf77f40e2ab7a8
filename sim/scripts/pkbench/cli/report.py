"""`pkbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.errors import PkbenchError
from pkbench_analysis.output import write_file
from pkbench_analysis.report.page import report_html
from pkbench_analysis.selection import load


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The page; report.html beside the database unless given."
        ),
    ] = None,
) -> None:
    """Write one HTML page that opens offline: findings, figures, results and provenance."""
    page = out or db.parent / "report.html"
    if page.is_dir():
        raise PkbenchError(
            f"{page} is a folder; --out takes a file, such as {page / 'report.html'}"
        )
    rows = load(db, selecting.selection_of(patterns, build, backend, where))
    write_file(page, report_html(rows, db).encode())
    print(f"Report: {page.resolve()}")
