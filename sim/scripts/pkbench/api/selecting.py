"""Choosing rows by the words that the command line and the API share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.rows.selection import Condition, Selection, canonical_key
from pkbench_analysis.rows.wording import is_size

DEFAULT_DATABASE = Path("results/pkbench.db")

Database = Annotated[Path, typer.Option("--db", metavar="FILE", help="The results database.")]
Patterns = Annotated[
    list[str] | None,
    typer.Option(
        "--workload", "-w", metavar="PATTERN", help="Workloads or suites, such as 'ec-dh.*'."
    ),
]


def selection_of(
    patterns: Sequence[str] | None,
    build: str | None,
    backend: str | None,
    where: Sequence[str] | None,
) -> Selection:
    named = {"build": build, "backend": backend}
    typed = [f"{key}={value}" for key, value in named.items() if value is not None]
    return Selection(tuple(patterns or ()), tuple(map(_parsed, [*typed, *(where or ())])))


def baseline_of(typed: Sequence[str]) -> Sequence[Condition]:
    """One text may hold several settings, apart by commas or spaces."""
    settings = (each for text in typed for each in re.split(r"[,\s]+(?=[\w.-]+\s*=)", text.strip()))
    return tuple(map(_parsed, settings))


def _parsed(text: str) -> Condition:
    match = re.fullmatch(r"\s*([\w.-]+)\s*(!=|<=|>=|==|=|<|>)(.*\S.*)", text, re.DOTALL)
    if not match:
        raise PkbenchError(f"{text!r} is not a condition; write it like mem_latency=96")
    return condition(match[1], match[3].split(","), match[2].replace("==", "="))


def condition(key: str, typed: Sequence[str], relation: str = "=") -> Condition:
    """A size may have any spelling, such as `4KB`."""
    values = [value.strip() for value in typed]
    if is_size(canonical_key(key)):
        values = [value if value.lower() == "null" else str(parse_size(value)) for value in values]
    return Condition(key, tuple(values), relation)
