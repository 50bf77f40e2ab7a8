"""`pkbench advise`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import RowOptions
from pkbench.api.selecting import rows_of
from pkbench.api.studying import advised, percent_of
from pkbench.api.styling import Styling
from pkbench.cli.flags import FLAGS, flag
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_notes, print_table
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT


def command(
    *,
    asked: RowOptions,
    within: Annotated[
        str, typer.Option(metavar="PERCENT", help="The time allowed over that of ideal memory.")
    ] = f"{MARGIN_PERCENT:g}%",
    metric: Annotated[
        str | None, flag("--metric", "COLUMN", "Seek the least of this, such as energy or area.")
    ] = None,
    out: Annotated[Path | None, FLAGS["FigureOptions.out"]] = None,
    energy: Energy = None,
    styling: Styling,
) -> None:
    """Find the smallest I- and D-cache that keep every chosen workload close to ideal memory."""
    percent, folder = percent_of(within), out or asked.database.parent / "figures"
    styling.check()
    with priced(energy):
        exhibits, finding, _ = advised(rows_of(asked), percent, metric)
        (table,) = exhibits.save(folder, styling)
    print_table(table)
    print(f"The table and its figure are {folder / 'advice-pareto'}*\n")
    print(finding.headline)
    print_notes(finding.detail)
