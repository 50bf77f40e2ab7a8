"""Stored rows as a pandas DataFrame, and back."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

import pandas
import pyarrow

from pkbench.api.calls import public, warn
from pkbench.api.options import DEFAULT_DATABASE
from pkbench.api.selecting import condition, selection_of
from pkbench.api.values import File, Words, path
from pkbench.errors import PkbenchError
from pkbench_analysis.render import arrow, export
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.caveats import run_notes, stale_warnings
from pkbench_analysis.rows.database import failures_text
from pkbench_analysis.rows.declarations import COLUMN_OF_KEY, MACHINE_KEYS
from pkbench_analysis.rows.order import in_order
from pkbench_analysis.rows.result import DERIVED, Result, machine_values, plugin_counter_keys
from pkbench_analysis.rows.selection import Selection, load
from pkbench_analysis.rows.wording import listing

_POINT = ["workload", "build", "variant", "region", "seed", "backend", "machine_id"]
# A keyword cannot hold a dot, so `l2_bytes` stands for `l2.bytes` unless it is a column.
_DOTTED = {
    spelt: key
    for key in (*MACHINE_KEYS, *COLUMN_OF_KEY)
    if (spelt := key.replace(".", "_")) not in Result._fields
}


@public
def results(
    db: File = DEFAULT_DATABASE,
    workloads: Words | None = None,
    *,
    where: Words = (),
    superseded: bool = False,
    **equal: float | str | Iterable[float | str | None] | None,
) -> pandas.DataFrame:
    """The stored rows that match: `results(db, ["ec-dh.*"], l1="4KB", where="cpi>2")`.

    Each other keyword is a column or machine key, with its value or a list of values.
    """
    chosen = selection_of(workloads, None, None, where)
    conditions = [condition(_DOTTED.get(key, key), values) for key, values in equal.items()]
    selection = Selection(chosen.patterns, (*conditions, *chosen.conditions))
    rows = load(path(db), selection, superseded=superseded)
    warn([failures_text(path(db)), *warnings_of(rows)])
    return frame_of(rows)


def warnings_of(rows: Sequence[Result]) -> list[str]:
    """A frame is often shown without its last columns, so what they say is also raised."""
    return [*run_notes(rows), *stale_warnings(rows)]


def frame_of(rows: Sequence[Result]) -> pandas.DataFrame:
    """The view's columns, derived values, every machine key, plug-in counters and `caveats`."""
    rows = in_order(rows)
    dotted = [key for key in machine_values(rows) if "." in key]
    extras = [*DERIVED, *dotted, *export.later_keys(rows), *plugin_counter_keys(rows)]
    keys = list(dict.fromkeys([*Result._fields, *extras]))
    (page,) = export.noted_pages(rows, [rows], keys)
    batch = arrow.batch_of(page, arrow.schema_of(rows, keys, "caveats"))
    frame: pandas.DataFrame = batch.to_pandas(
        types_mapper={pyarrow.int64(): pandas.Int64Dtype()}.get
    )
    # Only a column with a gap needs pandas' own integers, which some libraries do not take.
    whole = [
        name for name, column in frame.items() if column.dtype == "Int64" and not column.hasnans
    ]
    return frame.astype(dict.fromkeys(whole, "int64"))


def rows_in(frame: pandas.DataFrame) -> list[Result]:
    """The rows of a frame, as its owner has filtered, joined or renamed them."""
    if missing := [name for name in Result._fields if name not in frame.columns]:
        raise PkbenchError(f"the rows lack {listing(missing, 3)}; drop rows, but keep the columns")
    frame = frame[list(Result._fields)].drop_duplicates()
    if len(twice := frame[frame.duplicated(_POINT)]):
        raise PkbenchError(
            f"the rows hold two runs of {twice['workload'].iloc[0]} with one build, variant, "
            "region, seed, backend and machine; keep one, or give one another workload name"
        )
    return list(map(Result._make, zip(*(_values(frame, n) for n in Result._fields), strict=True)))


def _values(frame: pandas.DataFrame, name: str) -> list[Any]:
    """pandas turns whole numbers into floats where a column has a gap."""
    declared = Result.__annotations__[name]
    kind = next(iter(get_args(declared)), declared)
    pairs = zip(frame[name].tolist(), frame[name].isna().tolist(), strict=True)
    try:
        return [None if is_gap else kind(value) for value, is_gap in pairs]
    except (TypeError, ValueError) as error:
        raise PkbenchError(f"the column {name} has a wrong value: {error}") from None


def table_frame(table: Table) -> pandas.DataFrame:
    """With the columns of the table's CSV."""
    return pandas.DataFrame(list(table.rows), columns=[column.key for column in table.columns])
