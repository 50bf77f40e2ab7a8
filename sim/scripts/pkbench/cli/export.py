"""`pkbench export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_warnings
from pkbench.errors import PkbenchError
from pkbench_analysis.output import write_file
from pkbench_analysis.render import export
from pkbench_analysis.rows.order import pages
from pkbench_analysis.rows.wording import counted, listing

_KINDS = ("csv", "json", "parquet")
_ROWS_PER_PAGE = 1000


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
            "--format", metavar="|".join(_KINDS), help="The file's ending unless given, else csv."
        ),
    ] = None,
    columns: selecting.Columns = None,
    compact: Annotated[
        bool, typer.Option("--compact", help="Leave out static sizes, the mix and provenance.")
    ] = False,
    superseded: selecting.Superseded = False,
    energy: Energy = None,
) -> None:
    """Write stored results as CSV, JSON or Parquet, with every column and each row's caveats."""
    kind = _kind(file_format, out)
    if compact and columns:
        raise PkbenchError("--compact and --columns both choose the columns; give one")
    with priced(energy):
        rows = selecting.stored_rows(db, patterns, build, backend, where, superseded=superseded)
        print_warnings(rows)
        usual = [
            *(export.COMPACT_COLUMNS if compact else export.ALL_COLUMNS),
            *export.later_keys(rows),
        ]
        keys = [key for key in selecting.keys_of(columns, rows) or usual if key != "notes"]
        noted = export.noted_pages(rows, pages(rows, _ROWS_PER_PAGE), keys)
        if kind == "parquet":
            # pyarrow is slow to import, and the other formats do not need it.
            from pkbench_analysis.render import arrow

            chunks = arrow.to_parquet(noted, arrow.schema_of(rows, keys, "notes"))
        else:
            chunks = (export.to_csv if kind == "csv" else export.to_json)(noted, keys)
        if out is None or str(out) == "-":
            sys.stdout.buffer.writelines(chunks)
        else:
            write_file(out, chunks)
            print(f"Wrote {counted(len(rows), 'row')} to {out}", file=sys.stderr)


def _kind(file_format: str | None, out: Path | None) -> str:
    ending = out.suffix.removeprefix(".") if out else ""
    kind = (file_format or ending or "csv").strip().lower()
    if kind not in _KINDS:
        flag = "the formats are" if file_format else "change the ending, or give --format"
        known = listing(_KINDS, last="and" if file_format else "or")
        raise PkbenchError(f"cannot export as {kind!r}; {flag} {known}")
    if kind == "parquet" and (out is None or str(out) == "-") and sys.stdout.isatty():
        raise PkbenchError("Parquet is not text, so it cannot go to a terminal; write it to a file")
    return kind
