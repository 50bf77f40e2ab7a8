"""The flags with which every command that reads the database chooses its rows."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli.terminal import print_failures
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import Condition, Selection, canonical_key, load, resolve_key
from pkbench_analysis.rows.wording import is_size

DEFAULT_DATABASE = Path("results/pkbench.db")

Database = Annotated[Path, typer.Option("--db", metavar="FILE", help="The results database.")]
Patterns = Annotated[
    list[str] | None,
    typer.Option(
        "--workload", "-w", metavar="PATTERN", help="Workloads or suites, such as 'ec-dh.*'."
    ),
]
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
    superseded: bool = False,
) -> list[Result]:
    """The rows that the flags choose, after a note of any runs that failed."""
    selection = selection_of(patterns, build, backend, where)
    print_failures(database)
    return load(database, selection, superseded=superseded)


def selection_of(
    patterns: Sequence[str] | None,
    build: str | None,
    backend: str | None,
    where: Sequence[str] | None,
) -> Selection:
    named = {"build": build, "backend": backend}
    typed = [f"{key}={value}" for key, value in named.items() if value is not None]
    return Selection(tuple(patterns or ()), tuple(map(_condition, [*typed, *(where or ())])))


def _condition(text: str) -> Condition:
    match = re.fullmatch(r"\s*([\w.-]+)\s*(!=|<=|>=|==|=|<|>)(.*\S.*)", text, re.DOTALL)
    if not match:
        raise PkbenchError(f"{text!r} is not a condition; write it like mem_latency=96")
    key, relation = canonical_key(match[1]), match[2].replace("==", "=")
    values = [value.strip() for value in match[3].split(",")]
    if is_size(key):
        values = [value if value.lower() == "null" else str(parse_size(value)) for value in values]
    return Condition(key, tuple(values), relation)
