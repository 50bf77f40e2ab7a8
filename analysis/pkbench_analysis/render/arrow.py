"""Rows as typed columns, for Parquet and for pandas."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import pyarrow
import pyarrow.parquet

from pkbench_analysis.render.export import Page
from pkbench_analysis.rows.result import OF_WHOLE_ROWS, Result, sampled

_TYPES = {int: pyarrow.int64(), float: pyarrow.float64(), str: pyarrow.string()}
_DERIVED = {
    **dict.fromkeys(("l1", "memory_stall_cycles", "ideal_cycles"), int),
    **dict.fromkeys(("memory_stall_percent", "slowdown_percent", "ipc", *OF_WHOLE_ROWS), float),
}
# A reader wants groups of many rows, and the writer holds one group in memory.
_ROWS_PER_GROUP = 20_000


def schema_of(rows: Sequence[Result], keys: Sequence[str], last: str) -> pyarrow.Schema:
    """`last` names the caveats. A machine key is text if one of its values is a word."""

    def kind(key: str) -> type:
        if declared := Result.__annotations__.get(key) or _DERIVED.get(key):
            return next(iter(get_args(declared)), declared)
        found = {type(row.value(key)) for row in sampled(rows)} - {type(None)}
        return int if found == {int} else str

    return pyarrow.schema([*((key, _TYPES[kind(key)]) for key in keys), (last, _TYPES[str])])


def batch_of(page: Page, schema: pyarrow.Schema) -> pyarrow.RecordBatch:
    columns = [
        [value if value is None else str(value) for value in column]
        if "." in field.name and field.type == _TYPES[str]
        else column
        for field, column in zip(schema, page, strict=True)
    ]
    return pyarrow.record_batch(columns, schema=schema)


def to_parquet(pages: Iterable[Page], schema: pyarrow.Schema) -> Iterator[bytes]:
    """Columns that hold JSON are text."""
    sink = _Drain()
    group: list[pyarrow.RecordBatch] = []
    with pyarrow.parquet.ParquetWriter(sink, schema, compression="zstd") as writer:
        for page in pages:
            if sum(map(len, group)) >= _ROWS_PER_GROUP:
                writer.write_table(pyarrow.Table.from_batches(group))
                group.clear()
                yield sink.drained()
            group.append(batch_of(page, schema))
        writer.write_table(pyarrow.Table.from_batches(group, schema))
    yield sink.drained()


class _Drain(io.BytesIO):
    """A file that hands over what has been written. The writer counts its own position."""

    def drained(self) -> bytes:
        content = self.getvalue()
        self.seek(0)
        self.truncate()
        return content
