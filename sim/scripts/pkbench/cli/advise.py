"""`pkbench advise`."""

from pathlib import Path
from typing import Annotated

from pkbench.api.options import RowOptions
from pkbench.api.selecting import rows_of
from pkbench.api.studying import advised
from pkbench.api.styling import Styling
from pkbench.cli.flags import FLAGS, flag
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_notes, print_table
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT


def command(
    *,
    asked: RowOptions,
    within: Annotated[
        str | None,
        flag(
            "--within",
            "PERCENT",
            f"The time allowed over that of ideal memory. Default: {MARGIN_PERCENT:g}%.",
        ),
    ] = None,
    budget: Annotated[
        list[str] | None,
        flag("--budget", "METRIC=LIMIT", "Choose among all designs, within area=0.5 or the like."),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        flag(
            "--baseline", "KEY=VALUE", "With a budget: the design that area=1.2x is a multiple of."
        ),
    ] = None,
    metric: Annotated[
        str | None, flag("--metric", "COLUMN", "Seek the least of this, such as energy or area.")
    ] = None,
    out: Annotated[Path | None, FLAGS["FigureOptions.out"]] = None,
    energy: Energy = None,
    styling: Styling,
) -> None:
    """Find the smallest caches that come close to ideal memory, or the best design in a budget."""
    folder = out or asked.database.parent / "figures"
    with styling.applied(), priced(energy):
        rows = rows_of(asked, lazily=True)
        found = advised(rows, within, metric, budget or None, baseline or None)
        (table,) = found.exhibits.save(folder, styling)
        print_table(table)
    print(f"The table and its figure are {folder / found.name}*\n")
    print(found.answer.headline)
    print_notes(found.answer.detail)
