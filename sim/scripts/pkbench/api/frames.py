"""Stored rows as a pandas DataFrame, and back."""

import math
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
from pkbench_analysis.rows.metrics import Extended
from pkbench_analysis.rows.order import in_order
from pkbench_analysis.rows.result import (
    DERIVED,
    OF_WHOLE_ROWS,
    PLUGIN_COUNTER,
    Result,
    flattened,
    machine_values,
    plugin_counter_keys,
)
from pkbench_analysis.rows.selection import Selection, load
from pkbench_analysis.rows.slices import RUN_KEYS
from pkbench_analysis.rows.wording import listing

_POINT = ["workload", *RUN_KEYS, "machine_id"]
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
    extras = [
        *DERIVED,
        *OF_WHOLE_ROWS,
        *dotted,
        *export.later_keys(rows),
        *plugin_counter_keys(rows),
    ]
    keys = list(dict.fromkeys([*Result._fields, *extras]))
    (page,) = export.noted_pages(rows, [rows], keys, states_costs=False)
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
    added = _added_columns(frame)
    frame = frame[[*Result._fields, *added]].drop_duplicates()
    if len(twice := frame[frame.duplicated(_POINT)]):
        raise PkbenchError(
            f"the rows hold two runs of {twice['workload'].iloc[0]} with one build, variant, "
            "region, seed, backend and machine; keep one, or give one another workload name"
        )
    rows = zip(*(_values(frame, name) for name in Result._fields), strict=True)
    if not added:
        return list(map(Result._make, rows))
    numbers = frame[added].to_numpy(float, na_value=math.nan).tolist()
    return [
        Extended.of(
            row, {n: x if math.isfinite(x) else None for n, x in zip(added, own, strict=True)}
        )
        for row, own in zip(rows, numbers, strict=True)
    ]


def _added_columns(frame: pandas.DataFrame) -> list[str]:
    """The user's columns of numbers. Those that pkbench derives are worked out afresh."""
    if twice := list(frame.columns[frame.columns.duplicated()]):
        raise PkbenchError(f"the rows have two columns named {twice[0]}; keep one")
    stored = {key for text in set(frame["machine_json"]) for key in flattened(text)}
    ours = {*Result._fields, *DERIVED, *OF_WHOLE_ROWS, *MACHINE_KEYS, *stored}
    numeric = frame.infer_objects().select_dtypes(["number", "bool"], ["complex", "timedelta"])
    names = (name for name in numeric.columns if isinstance(name, str))
    return [name for name in names if name not in ours and not name.startswith(PLUGIN_COUNTER)]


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
