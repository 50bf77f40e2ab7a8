"""Choosing stored rows by conditions, such as `l1<=4KB`."""

import re
from collections.abc import Mapping, Sequence

from pkbench.api.calls import warn
from pkbench.api.options import RowOptions
from pkbench.api.values import Values, Words, listed, words
from pkbench.errors import FailedRunsWarning, PkbenchError, VersionsWarning
from pkbench.sizes import parse_size
from pkbench_analysis.rows.caveats import stale_warnings
from pkbench_analysis.rows.database import failures_text
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import Condition, Selection, canonical_key, resolve_key, select
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.wording import is_size

_MOST_ROWS_READ_WHOLE = 5_000


def stored_rows(asked: RowOptions, *, superseded: bool = False) -> StoredRows:
    """The chosen rows, which are read only as they are needed."""
    selection = selection_of(asked.workloads, asked.build, asked.backend, asked.where)
    warn([failures_text(asked.database)], FailedRunsWarning)
    return select(asked.database, selection, superseded=superseded)


def rows_of(asked: RowOptions, *, lazily: bool = False) -> Sequence[Result]:
    """Ask for them `lazily` to draw one figure, which then reads only its part of a large table."""
    warn_of_versions(rows := stored_rows(asked))
    return rows if lazily and len(rows) > _MOST_ROWS_READ_WHOLE else rows.loaded


def warn_of_versions(rows: Sequence[Result]) -> None:
    warn(stale_warnings(rows), VersionsWarning)


def keys_of(columns: Words | None, rows: Sequence[Result]) -> list[str]:
    return list(dict.fromkeys(resolve_key(name, rows) for name in words(columns)))


def selection_of(
    patterns: Words | None, build: str | None, backend: str | None, where: Words | None
) -> Selection:
    named = {"build": build, "backend": backend}
    typed = [f"{key}={value}" for key, value in named.items() if value is not None]
    return Selection(tuple(listed(patterns)), tuple(map(_parsed, [*typed, *listed(where)])))


def baseline_of(given: Mapping[str, Values] | Words) -> list[Condition]:
    """One text may hold several settings, with commas or spaces between them."""
    if isinstance(given, Mapping):
        return [condition(key, values) for key, values in given.items()]
    texts = (re.split(r"[,\s]+(?=[\w.-]+\s*=)", text.strip()) for text in listed(given))
    return [_parsed(setting) for settings in texts for setting in settings]


def _parsed(text: str) -> Condition:
    match = re.fullmatch(r"\s*([\w.-]+)\s*(!=|<=|>=|==|=|<|>)(.*\S.*)", text, re.DOTALL)
    if not match:
        raise PkbenchError(f"{text!r} is not a condition; write it like mem_latency=96")
    return condition(match[1], match[3].split(","), match[2].replace("==", "="))


def condition(key: str, given: object, relation: str = "=") -> Condition:
    """A size may have any spelling, such as `4KB`. None is what was not measured."""
    each = [None] if given is None else listed(given)
    values = ["null" if value is None else str(value).strip() for value in each]
    if is_size(canonical_key(key)):
        values = [value if value.lower() == "null" else str(parse_size(value)) for value in values]
    return Condition(key, tuple(values), relation)
