"""`pkbench report`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import drawing, selecting
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.errors import PkbenchError
from pkbench_analysis.exhibits import draw
from pkbench_analysis.report import FORMATS, NAME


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
    energy: Energy = None,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Write one HTML page that opens offline: findings, figures, a chart to explore, methods."""
    page = out or db.parent / NAME
    if page.is_dir():
        raise PkbenchError(f"{page} is a folder; --out takes a file, such as {page / NAME}")
    styling.check()
    with priced(energy), styling.applied():
        rows = selecting.rows_of(db, patterns, build, backend, where)
        makers = drawing.chosen_makers(styling, db, rows, (), everything=True)
        drawing.write_report(page, rows, db, draw(rows, makers, FORMATS))
    print(f"Report: {page.resolve()}")
