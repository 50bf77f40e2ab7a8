"""`pkbench advise`."""

import re
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import save_plot
from pkbench_analysis.render.style import applied
from pkbench_analysis.render.table import save_table
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.studies.sizing import cheapest
from pkbench_analysis.studies.sizing.advice import advise, answer, pareto_table
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT
from pkbench_analysis.studies.sizing.pareto import pareto_plot


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    within: Annotated[
        str, typer.Option(metavar="PERCENT", help="The time allowed over that of ideal memory.")
    ] = f"{MARGIN_PERCENT:g}%",
    metric: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Seek the least of this, such as energy or area."),
    ] = None,
    out: selecting.Folder = None,
    energy: Energy = None,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Find the smallest I- and D-cache that keep every chosen workload close to ideal memory."""
    margin, folder = _percent(within), out or selecting.figures_beside(db)
    styling.check()
    with priced(energy), styling.applied():
        rows = selecting.rows_of(db, patterns, build, backend, where)
        try:
            advice = advise(rows, margin)
        except Unsupported as reason:
            raise PkbenchError(f"advise {reason}") from reason
        with applied(current().of("advice-pareto")):
            if metric is None:
                table, plot, finding = pareto_table(advice), pareto_plot(advice), answer(advice)
            else:
                found = cheapest.cheapest(advice, resolve_key(metric, rows))
                (table, plot), finding = cheapest.exhibits(found), cheapest.answer(found)
        save_table(table, folder)
        save_plot(plot, folder)
    print_table(table)
    print(f"The table and its figure are {folder / 'advice-pareto'}*\n")
    print(finding.headline)
    print_notes(finding.detail)


def _percent(typed: str) -> float:
    match = re.fullmatch(r"\s*([0-9]{1,6}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", typed)
    if not match:
        raise PkbenchError(f"--within {typed!r} is not a percentage; write it like 5% or 2.5%")
    value = float(match[1])
    if 0 < value < 1 and not match[2]:
        raise PkbenchError(f"--within {typed} is ambiguous; write {value:g}% or {100 * value:g}%")
    return value
