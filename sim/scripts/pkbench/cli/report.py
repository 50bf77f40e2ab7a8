"""`pkbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.figures import chosen_makers
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.errors import PkbenchError
from pkbench_analysis.exhibits import draw
from pkbench_analysis.output import write_file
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
    styling: Styling = USUAL_STYLING,
) -> None:
    """Write one HTML page that opens offline: findings, figures, results and provenance."""
    page = out or db.parent / NAME
    if page.is_dir():
        raise PkbenchError(f"{page} is a folder; --out takes a file, such as {page / NAME}")
    styling.check()
    rows = selecting.rows_of(db, patterns, build, backend, where)
    makers = chosen_makers(styling, db, rows, (), everything=True)
    with styling.applied():
        write_file(page, report_html(rows, db, draw(rows, makers, FORMATS)).encode())
    print(f"Report: {page.resolve()}")
