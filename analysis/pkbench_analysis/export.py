"""Rows as CSV or JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from pkbench_analysis import escaping
from pkbench_analysis.caveats import row_caveats
from pkbench_analysis.result import Result, Value, column_of

_JSON_COLUMNS = ("tags", "libraries", "inputs", "argv", "machine_json")
_ROWS_PER_CHUNK = 4000
ALL_COLUMNS = Result._fields
# The measurements and the names of their conditions, without what changes from host to host.
COMPACT_COLUMNS = (
    *("workload", "suite", "build", "region", "seed", "backend", "machine_id"),
    *ALL_COLUMNS[ALL_COLUMNS.index("icache_bytes") : ALL_COLUMNS.index("mix_unit")],
)


def to_csv(rows: Sequence[Result], keys: Sequence[str]) -> Iterator[bytes]:
    """The columns and `notes`, the row's caveats. What was not measured is an empty cell."""
    yield (",".join(map(_csv_cell, (*keys, "notes"))) + "\n").encode()
    for lines in _encoded(rows, keys, lambda _: _csv_cell):
        yield "".join(",".join(line) + "\n" for line in lines).encode()


def to_json(rows: Sequence[Result], keys: Sequence[str]) -> Iterator[bytes]:
    """A list of objects, one a line. Columns that hold JSON are nested, not quoted."""

    def encoder(key: str) -> Callable[[Value], str]:
        label = json.dumps(key) + ": "
        if key in _JSON_COLUMNS:
            return lambda value: label + json.dumps(json.loads(str(value)))
        return lambda value: (
            label + (repr(value) if isinstance(value, int | float) else json.dumps(value))
        )

    opening = "[\n"
    for lines in _encoded(rows, keys, encoder):
        yield (opening + ",\n".join("{" + ", ".join(line) + "}" for line in lines)).encode()
        opening = ",\n"
    yield b"\n]\n"


def _csv_cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else repr(value)
    text = escaping.csv_text(value)
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',"\r\n') else text


def _encoded(
    rows: Sequence[Result], keys: Sequence[str], encoder: Callable[[str], Callable[[Value], str]]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """Most columns repeat a few long values, so each distinct one is encoded once a chunk."""
    for start in range(0, len(rows), _ROWS_PER_CHUNK):
        chunk = rows[start : start + _ROWS_PER_CHUNK]
        columns = [map(cache(encoder(key)), column_of(chunk, key)) for key in keys]
        notes = map(cache(encoder("notes")), (" ".join(row_caveats(row)) for row in chunk))
        yield zip(*columns, notes, strict=True)
