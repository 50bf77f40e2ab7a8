"""`pkbench rank`."""

from pathlib import Path
from typing import Annotated

from pkbench.api.options import RowOptions
from pkbench.api.selecting import rows_of
from pkbench.api.studying import ranked
from pkbench.api.styling import Styling
from pkbench.cli.flags import flag
from pkbench.cli.terminal import print_notes, print_table


def command(
    *,
    asked: RowOptions,
    l1: Annotated[str | None, flag("--l1", "SIZE", "Rank at this size of each cache.")] = None,
    out: Annotated[
        Path | None, flag("--out", "DIR", "The folder. Default: rank/ beside the database.")
    ] = None,
    styling: Styling,
) -> None:
    """Rank the multiprecision libraries, and show where a small cache changes the order.

    Each time is divided by the fastest library's, and a rank is a geometric mean of those. The
    rows come from `pkbench sweep libraries`.
    """
    out = out or asked.database.parent / "rank"
    for table in ranked(rows_of(asked), l1).save(out, styling):
        print_table(table)
        print()
    print_notes(f"Wrote the figures and tables to {out}")
