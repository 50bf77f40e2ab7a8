"""`pkbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.errors import PkbenchError
from pkbench_analysis.exhibits import draw
from pkbench_analysis.output import write_file
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.report.page import FORMATS, NAME, report_html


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
    page = out or db.parent / NAME
    if page.is_dir():
        raise PkbenchError(f"{page} is a folder; --out takes a file, such as {page / NAME}")
    rows = selecting.rows_of(db, patterns, build, backend, where)
    write_file(page, report_html(rows, db, draw(rows, MAKERS, FORMATS)).encode())
    print(f"Report: {page.resolve()}")
