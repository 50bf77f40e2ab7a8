"""What `figures` and `report` share: choosing what to draw, and writing the page."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pkbench.cli import selecting
from pkbench.cli.styling import Styling
from pkbench.cli.terminal import print_notes
from pkbench.errors import PkbenchError
from pkbench.paths import DATA
from pkbench.version import installed_version
from pkbench_analysis import choosing
from pkbench_analysis.exhibits import Made
from pkbench_analysis.output import write_file
from pkbench_analysis.registry import MAKERS, Maker
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import load
from pkbench_analysis.rows.wording import listing


def chosen_makers(
    styling: Styling, db: Path, rows: Sequence[Result], names: Sequence[str], *, everything: bool
) -> Mapping[str, Maker]:
    """Those that are named, or else the look file's choice, or else all."""
    if not styling.look:
        return {name: choosing.named(name) for name in map(choosing.bare_name, names or MAKERS)}
    from pkbench.looks import Choice
    from pkbench.looks.sections import Sections

    def rows_for(choice: Choice) -> list[Result]:
        selected = {row.run_id for row in rows}
        selection = selecting.selection_of(choice.workloads, None, None, choice.where)
        if kept := [row for row in load(db, selection) if row.run_id in selected]:
            return kept
        own = listing([*choice.workloads, *choice.where])
        raise PkbenchError(f"{styling.look} asks for {own}, but the flags select no such row")

    design = styling.design
    return Sections(design.choices, rows_for).makers(names or (() if everything else design.only))


def print_unmatched(
    styling: Styling, rows: Sequence[Result], saved: Sequence[Drawing | Table]
) -> None:
    from pkbench.looks.unmatched import unmatched

    if idle := unmatched(styling.design.look, rows, saved):
        print_notes(f"In {styling.look}, nothing that was drawn matches {listing(idle, 12, 'or')}.")


def write_report(page: Path, rows: Sequence[Result], db: Path, made: Sequence[Made]) -> None:
    # Figures alone need neither the engine nor the templates, which are slow to import.
    from pkbench.backends import fast
    from pkbench_analysis.report.methods import Installed
    from pkbench_analysis.report.page import report_html

    installed = Installed(installed_version(), fast.version(), DATA / "results" / "reference")
    write_file(page, report_html(rows, db, made, installed).encode())
