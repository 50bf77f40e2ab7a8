"""Rows as CSV or JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from pkbench_analysis.render import escaping
from pkbench_analysis.rows.caveats import row_caveats
from pkbench_analysis.rows.result import Result, Value, columns_of

_JSON_COLUMNS = ("tags", "libraries", "inputs", "argv", "machine_json", "env", "plugin_counters")
_ROWS_PER_CHUNK = 500
# Every export ends with `notes`, which holds the row's own and its caveats.
ALL_COLUMNS = tuple(name for name in Result._fields if name != "notes")
# The measurements and the names of their conditions, without what changes from host to host.
COMPACT_COLUMNS = (
    *("workload", "suite", "build", "region", "seed", "backend", "machine_id"),
    *ALL_COLUMNS[ALL_COLUMNS.index("icache_bytes") : ALL_COLUMNS.index("mix_unit")],
)


def to_csv(rows: Sequence[Result], keys: Sequence[str]) -> Iterator[bytes]:
    """The columns and `notes`, the row's caveats. What was not measured is an empty cell."""
    yield (",".join(map(_csv_cell, (*keys, "notes"))) + "\n").encode()
    for lines in _encoded(rows, keys, lambda _, value: _csv_cell(value)):
        yield ("\n".join(map(",".join, lines)) + "\n").encode()


def to_json(rows: Sequence[Result], keys: Sequence[str]) -> Iterator[bytes]:
    """A list of objects, one a line. Columns that hold JSON are nested, not quoted."""
    labels = (json.dumps(key).replace("%", "%%") for key in (*keys, "notes"))
    template = "{" + ", ".join(f"{label}: %s" for label in labels) + "}"
    opening = "[\n"
    for lines in _encoded(rows, keys, _json_cell):
        yield (opening + ",\n".join(template % line for line in lines)).encode()
        opening = ",\n"
    yield b"\n]\n"


def _csv_cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else repr(value)
    text = escaping.csv_text(value)
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',"\r\n') else text


def _json_cell(key: str, value: Value) -> str:
    return json.dumps(json.loads(str(value)) if value and key in _JSON_COLUMNS else value)


def _encoded(
    rows: Sequence[Result], keys: Sequence[str], cell: Callable[[str, Value], str]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """Most columns repeat a few long values, so each distinct one is encoded once."""
    remembered = cache(cell)

    def texts(key: str, column: Sequence[Value]) -> Iterator[str]:
        known = {
            value: repr(value) if isinstance(value, int | float) else remembered(key, value)
            for value in set(column)
        }
        return map(known.__getitem__, column)

    for start in range(0, len(rows), _ROWS_PER_CHUNK):
        chunk = rows[start : start + _ROWS_PER_CHUNK]
        notes = [" ".join(row_caveats(row)) for row in chunk]
        columns = map(texts, keys, columns_of(chunk, keys))
        yield zip(*columns, texts("notes", notes), strict=True)
