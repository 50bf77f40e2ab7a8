"""`pkbench compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import RowOptions
from pkbench.api.selecting import rows_of
from pkbench.api.studying import compared
from pkbench.api.styling import Styling
from pkbench.cli.flags import flag
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_notes, print_table


def command(
    *,
    baseline: Annotated[
        list[str] | None,
        flag("--baseline", "KEY=VALUE", "The baseline's values, such as l2.bytes=0."),
    ] = None,
    further: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    metric: Annotated[
        str, typer.Option(metavar="COLUMN", help="A column, speedup, energy, area or your own.")
    ] = "cycles",
    against: Annotated[
        str | None, flag("--against", "KEY", "Draw a line for each design against this key.")
    ] = None,
    pareto: Annotated[
        str | None, flag("--pareto", "METRIC,METRIC", "Draw the designs' Pareto front.")
    ] = None,
    asked: RowOptions,
    out: Annotated[
        Path | None, flag("--out", "DIR", "The folder. Default: compare/ beside the database.")
    ] = None,
    energy: Energy = None,
    styling: Styling,
) -> None:
    """Draw a metric for each workload and design, relative to a baseline, and where the time goes.

    The baseline is the plainest machine with the given values, and every other is a design. A key
    that the baseline leaves open, such as a second latency, is held at one value, unless it is the
    key of --against. With --pareto and no baseline, every design takes part.
    """
    # matplotlib is slow to import, and --help does not need it.
    from pkbench_analysis.studies.compare.files import save
    from pkbench_analysis.studies.compare.pareto import pareto_table
    from pkbench_analysis.studies.compare.tables import ratio_tables

    out = out or asked.database.parent / "compare"
    with styling.applied(), priced(energy):
        rows = rows_of(asked, lazily=True)
        named = [*(baseline or ()), *(further or ())] or None
        found, front = compared(rows, named, metric, against, pareto)
        left_out = save(found, front, out)
        if front:
            print_table(pareto_table(front, "pareto", in_words=True))
        elif found:
            *earlier, last = ratio_tables(found)
            for table in earlier:
                print_table(replace(table, notes=(), left_out=()))
            print_table(replace(last, notes=found.notes(len(rows)), left_out=left_out))
    print_notes(f"Wrote the figures and tables to {out}")
