"""`pkbench compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.selecting import baseline_of
from pkbench.cli import selecting
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError
from pkbench_analysis.errors import Unsupported


def command(
    baseline: Annotated[
        list[str],
        typer.Option(
            metavar="KEY=VALUE", help="The values that name the baseline, such as l2.bytes=0."
        ),
    ],
    further: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    metric: Annotated[
        str, typer.Option(metavar="COLUMN", help="A column, energy, area or a plug-in's counter.")
    ] = "cycles",
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder; compare/ beside the database unless given."),
    ] = None,
    energy: Energy = None,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Draw a metric for each workload and design, relative to a baseline, and where the time goes.

    The baseline is the plainest machine with the given values, and every other is a design. A key
    that the baseline leaves open, such as a second latency, is held at one value.
    """
    # matplotlib is slow to import, and --help does not need it.
    from pkbench_analysis.studies.compare.comparison import compare
    from pkbench_analysis.studies.compare.files import save
    from pkbench_analysis.studies.compare.tables import ratio_tables

    conditions = baseline_of([*baseline, *(further or ())])
    styling.check()
    out = out or db.parent / "compare"
    with priced(energy), styling.applied():
        rows = selecting.rows_of(db, patterns, build, backend, where)
        try:
            found = compare(rows, conditions, metric)
        except Unsupported as reason:
            raise PkbenchError(f"compare {reason}") from reason
        left_out = save(found, out)
        *earlier, last = ratio_tables(found)
        for table in earlier:
            print_table(replace(table, notes=(), left_out=()))
        print_table(replace(last, notes=found.notes(len(rows)), left_out=left_out))
    print_notes(f"Wrote the figures and tables to {out}")
