"""`pkbench show`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import ListOptions
from pkbench.api.selecting import keys_of, stored_rows, warn_of_versions
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_notes, table_texts
from pkbench_analysis.output import write_file
from pkbench_analysis.render.browse import results_tables
from pkbench_analysis.render.table import table_bytes
from pkbench_analysis.rows.order import pages
from pkbench_analysis.rows.selection import resolve_key

_ROWS_ON_A_TERMINAL = 100
_ROWS_PER_PAGE = 5000


def command(
    asked: ListOptions,
    sort: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Sort by this column; -COLUMN puts the highest first."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help=f"At most N rows; 0 is all. On a terminal, {_ROWS_ON_A_TERMINAL} unless given.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the table here: .md, .tex, .csv or plain text."),
    ] = None,
    energy: Energy = None,
) -> None:
    """Print stored results as a table."""
    with priced(energy):
        rows = stored_rows(asked, superseded=asked.superseded)
        keys = keys_of(asked.columns, rows)
        key = resolve_key(sort.removeprefix("-"), rows) if sort else None
        limited = limit is not None
        if not limited and out is None and sys.stdout.isatty():
            limit = _ROWS_ON_A_TERMINAL
        count = min(limit or len(rows), len(rows))
        suffix = out.suffix.lower().removeprefix(".") if out else ""
        typeset = suffix in ("md", "tex", "csv")
        descending = bool(sort and sort.startswith("-"))
        listed = pages(
            rows, count if typeset else _ROWS_PER_PAGE, sort=key, descending=descending, limit=count
        )
        always = [*(["run_id"] if asked.superseded else []), *([key] if key else [])]
        parts = results_tables(rows, listed, count, keys, always)
        if out is not None or count > _ROWS_ON_A_TERMINAL:
            # The notes under the table say the same, but are then out of sight.
            warn_of_versions(rows)
        if out is None:
            sys.stdout.writelines(table_texts(parts))
            if count < len(rows) and not limited:
                print_notes("Choose rows with -w and --where, or see them all with --limit 0.")
            return
        texts = (text.encode() for text in table_texts(parts))
        write_file(out, table_bytes(next(parts), suffix) if typeset else texts)
        print(out)
