"""`pkbench export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.errors import PkbenchError
from pkbench_analysis.output import write_file
from pkbench_analysis.render import export
from pkbench_analysis.render.browse import in_order
from pkbench_analysis.rows.wording import counted

_WRITERS = {"csv": export.to_csv, "json": export.to_json}


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file; standard output unless given.")
    ] = None,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="csv|json", help="The file's ending unless given, else csv."
        ),
    ] = None,
    columns: selecting.Columns = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Leave out static sizes, the mix and provenance.")
    ] = False,
    superseded: selecting.Superseded = False,
) -> None:
    """Write stored results as CSV or JSON, with every column and each row's caveats."""
    ending = out.suffix.removeprefix(".") if out else ""
    kind = (file_format or ending or "csv").strip().lower()
    if kind not in _WRITERS:
        raise PkbenchError(f"cannot export as {kind!r}; give --format csv or --format json")
    if compact and columns:
        raise PkbenchError("--compact and --columns both choose the columns; give one")
    rows = in_order(selecting.rows_of(db, patterns, build, backend, where, superseded=superseded))
    usual = export.COMPACT_COLUMNS if compact else export.ALL_COLUMNS
    chunks = _WRITERS[kind](rows, selecting.keys_of(columns, rows) or usual)
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(chunks)
    else:
        write_file(out, chunks)
        print(f"Wrote {counted(len(rows), 'row')} to {out}", file=sys.stderr)
