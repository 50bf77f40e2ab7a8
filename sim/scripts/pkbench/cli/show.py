"""`pkbench show`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.terminal import print_notes, print_table, table_text
from pkbench_analysis.output import write_file
from pkbench_analysis.render.browse import in_order, results_table
from pkbench_analysis.render.table import table_bytes
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.rows.slices import value_order

_ROWS_ON_A_TERMINAL = 100


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    columns: selecting.Columns = None,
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
    superseded: selecting.Superseded = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the table here: .md, .tex, .csv or plain text."),
    ] = None,
) -> None:
    """Print stored results as a table."""
    rows = in_order(selecting.rows_of(db, patterns, build, backend, where, superseded=superseded))
    keys = selecting.keys_of(columns, rows)
    if sort:
        key, descending = resolve_key(sort.removeprefix("-"), rows), sort.startswith("-")
        rows.sort(key=lambda row: value_order(row.value(key)), reverse=descending)
        rows.sort(key=lambda row: row.value(key) is None)
    if limit is None and out is None and sys.stdout.isatty():
        limit = _ROWS_ON_A_TERMINAL
    always = [*(["run_id"] if superseded else []), *([key] if sort else [])]
    table = results_table(rows, keys, limit or None, also=always)
    if out is None:
        print_table(table)
        if len(table.rows) < len(rows):
            print_notes("Choose rows with -w and --where, or see them all with --limit 0.")
        return
    suffix = out.suffix.lower().removeprefix(".")
    known = suffix in ("md", "tex", "csv")
    write_file(out, table_bytes(table, suffix) if known else table_text(table).encode())
    print(out)
