"""Stored rows as CSV, JSON or Parquet."""

from collections.abc import Iterable

from pkbench.api.options import ListOptions
from pkbench.api.selecting import keys_of, stored_rows, warn_of_versions
from pkbench.errors import PkbenchError
from pkbench_analysis.render import export
from pkbench_analysis.rows.order import pages
from pkbench_analysis.rows.result import PLAIN

FORMATS = ("csv", "json", "parquet")
_ROWS_PER_PAGE = 1000


def exported(asked: ListOptions, file_format: str, *, compact: bool) -> tuple[int, Iterable[bytes]]:
    """The number of rows, and the file in pieces, so that a large one is never whole in memory."""
    if compact and asked.columns:
        raise PkbenchError("--compact and --columns both choose the columns; give one")
    warn_of_versions(rows := stored_rows(asked, superseded=asked.superseded))
    usual = [*(export.COMPACT_COLUMNS if compact else export.ALL_COLUMNS), *export.later_keys(rows)]
    usual += ["variant"] * (compact and any(row.variant != PLAIN for row in rows.samples))
    keys = [key for key in keys_of(asked.columns, rows) or usual if key != "notes"]
    noted = export.noted_pages(rows, pages(rows, _ROWS_PER_PAGE), keys)
    if file_format == "parquet":
        # pyarrow is slow to import, and the other formats do not need it.
        from pkbench_analysis.render import arrow

        return len(rows), arrow.to_parquet(noted, arrow.schema_of(rows, keys, "notes"))
    return len(rows), (export.to_csv if file_format == "csv" else export.to_json)(noted, keys)
