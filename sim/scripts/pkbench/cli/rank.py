"""`pkbench rank`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.errors import Unsupported


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    l1: Annotated[
        str | None,
        typer.Option("--l1", metavar="SIZE", help="Rank at this size of each cache, such as 1KB."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder; rank/ beside the database unless given."),
    ] = None,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Rank the multiprecision libraries, and show where a small cache changes the order.

    Each time is divided by the fastest library's, and a rank is a geometric mean of those. The
    rows come from `pkbench sweep libraries`.
    """
    # matplotlib is slow to import, and --help does not need it.
    from pkbench_analysis.render.plot import Plot, save_plot
    from pkbench_analysis.render.table import save_table
    from pkbench_analysis.studies import libraries

    l1_bytes = None if l1 is None else parse_size(l1)
    rows = selecting.rows_of(db, patterns, build, backend, where)
    out = out or db.parent / "rank"
    try:
        comparison = libraries.compare(rows, l1_bytes)
    except Unsupported as error:
        raise PkbenchError(f"ranking {error}") from None
    tables = list(libraries.rank_tables(comparison))
    with styling.applied():
        for exhibit in (*tables, *libraries.details(comparison)):
            if isinstance(exhibit, Plot):
                save_plot(exhibit, out)
            else:
                save_table(exhibit, out)
    for table in tables:
        print_table(table)
        print()
    print_notes(f"Wrote the figures and tables to {out}")
