"""The flags with which every command that reads the database chooses its rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import DEFAULT_DATABASE as DEFAULT_DATABASE
from pkbench.api.selecting import selection_of as selection_of
from pkbench.cli.flags import FLAGS
from pkbench.cli.terminal import print_failures, print_warnings
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import resolve_key, select
from pkbench_analysis.rows.stored import StoredRows

_MOST_ROWS_READ_WHOLE = 30_000

Database = Annotated[Path, FLAGS["db"]]
Patterns = Annotated[list[str] | None, FLAGS["workloads"]]
Build = Annotated[str | None, typer.Option("--build", metavar="NAME", help="Only this build.")]
Backend = Annotated[
    str | None, typer.Option("--backend", metavar="NAME", help="Only this backend: fast or gem5.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(
        "--where",
        metavar="COLUMN=VALUE",
        help="Only rows with this value of a column or machine key, such as l1=4KB or "
        "l1.ways=1,2. Also != < <= > >=.",
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--columns", metavar="LIST", help="These columns or machine keys, with commas."),
]
Superseded = Annotated[
    bool, typer.Option("--all", help="Include the runs that a later sweep has superseded.")
]
Folder = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", help="The folder; figures/ beside the database unless given."
    ),
]


def figures_beside(database: Path) -> Path:
    return database.parent / "figures"


def comma_separated(typed: Sequence[str] | None) -> list[str]:
    """The items of a flag that may be repeated, or hold a list, or both."""
    return [item.strip() for text in typed or () for item in text.split(",") if item.strip()]


def keys_of(typed: Sequence[str] | None, rows: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(resolve_key(name, rows) for name in comma_separated(typed)))


def rows_of(
    database: Path,
    patterns: Sequence[str] | None,
    build: str | None,
    backend: str | None,
    where: Sequence[str] | None,
    *,
    lazily: bool = False,
) -> Sequence[Result]:
    """The rows that the flags choose, after a word on failed runs and on mixed versions.

    Ask for them `lazily` to draw one figure, which then reads only its part of a large database.
    """
    rows = stored_rows(database, patterns, build, backend, where)
    print_warnings(rows)
    return rows if lazily and len(rows) > _MOST_ROWS_READ_WHOLE else rows.loaded


def stored_rows(
    database: Path,
    patterns: Sequence[str] | None,
    build: str | None,
    backend: str | None,
    where: Sequence[str] | None,
    *,
    superseded: bool = False,
) -> StoredRows:
    selection = selection_of(patterns, build, backend, where)
    print_failures(database)
    return select(database, selection, superseded=superseded)
