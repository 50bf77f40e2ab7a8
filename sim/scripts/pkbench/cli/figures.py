"""`pkbench figures`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes
from pkbench.errors import PkbenchError
from pkbench.userfile import suggestion
from pkbench_analysis import choosing, exhibits
from pkbench_analysis.output import write_file
from pkbench_analysis.registry import MAKERS, Maker
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report import page
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import load
from pkbench_analysis.rows.wording import listing


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    out: selecting.Folder = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only these: a file's name, or {', '.join(MAKERS)}."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="Draw only the metrics against this swept key."),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="What --against or --heat-map draws; alone, against l1."
        ),
    ] = None,
    heat: Annotated[
        bool, typer.Option("--heat-map", help="Draw only the metric over I- and D-cache sizes.")
    ] = False,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", metavar="LIST", help=f"Only these of {','.join(exhibits.FORMATS)}."
        ),
    ] = None,
    with_report: Annotated[
        bool,
        typer.Option("--report", help="Also write report.html, in --out or beside the database."),
    ] = False,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Draw every figure and table that the stored results support, and say what was skipped."""
    suffixes = _formats(formats)
    names, metrics = selecting.comma_separated(only), selecting.comma_separated(metric)
    if sum(map(bool, (names, against or (metrics and not heat), heat))) > 1:
        raise PkbenchError("--only, --against and --heat-map each choose what to draw; give one")
    if with_report and (names or against or metrics or heat):
        raise PkbenchError("the report holds every figure, so --report cannot go with a choice")
    styling.check()
    rows = selecting.rows_of(db, patterns, build, backend, where)
    asked = choosing.of_metrics(rows, against, metrics, heat=heat)
    makers = asked or chosen_makers(styling, db, rows, names, everything=with_report)
    folder = out or selecting.figures_beside(db)
    report = (out or db.parent) / page.NAME
    with styling.applied():
        made = exhibits.draw(rows, makers, [*suffixes, *(page.FORMATS if with_report else ())])
        saved = list({e.name: e for e in made if isinstance(e, Drawing | Table)}.values())
        skipped = [f"{e.name} {e.reason}" for e in made if isinstance(e, exhibits.Skipped)]
        if not saved:
            raise PkbenchError(f"nothing to draw: {'; '.join(skipped)}")
        for each in saved:
            exhibits.save(each, folder, suffixes)
        findings = [each for each in made if isinstance(each, Finding)]
        if makers.keys() >= MAKERS.keys() and findings and "md" in suffixes:
            exhibits.save_findings(findings, folder)
        if not (names or asked) and {"pdf", "tex"} <= set(suffixes):
            exhibits.save_proof(saved, folder)
        if with_report:
            write_file(report, page.report_html(rows, db, made).encode())
    # Every file comes before any output, as a closed pipe ends the command.
    _tell(saved, skipped, folder)
    if styling.look and not (names or asked):
        _tell_unmatched(styling, rows, saved)
    if with_report:
        print(f"Report: {report.resolve()}")


def chosen_makers(
    styling: Styling, db: Path, rows: Sequence[Result], names: Sequence[str], *, everything: bool
) -> Mapping[str, Maker]:
    """Those that are named, or else the look file's choice, or else all."""
    if not styling.look:
        return {name: choosing.named(name) for name in map(choosing.bare_name, names or MAKERS)}
    from pkbench.looks import Choice
    from pkbench.looks.sections import Sections

    selected = {row.run_id for row in rows}

    def rows_for(choice: Choice) -> list[Result]:
        selection = selecting.selection_of(choice.workloads, None, None, choice.where)
        if kept := [row for row in load(db, selection) if row.run_id in selected]:
            return kept
        own = listing([*choice.workloads, *choice.where])
        raise PkbenchError(f"{styling.look} asks for {own}, but the flags select no such row")

    design = styling.design
    return Sections(design.choices, rows_for).makers(names or (() if everything else design.only))


def _tell_unmatched(
    styling: Styling, rows: Sequence[Result], saved: Sequence[Drawing | Table]
) -> None:
    from pkbench.looks.unmatched import unmatched

    if idle := unmatched(styling.design.look, rows, saved):
        print_notes(f"In {styling.look}, nothing that was drawn matches {listing(idle, 12, 'or')}.")


def _formats(typed: Sequence[str] | None) -> Sequence[str]:
    names = [name.lower() for name in selecting.comma_separated(typed)]
    for name in names:
        if name not in exhibits.FORMATS:
            raise PkbenchError(f"unknown format {name!r}; {suggestion(name, exhibits.FORMATS)}")
    return names or exhibits.FORMATS


def _tell(saved: Sequence[Drawing | Table], skipped: Sequence[str], folder: Path) -> None:
    print_notes(f"Wrote {', '.join(each.name for each in saved)}.")
    choices: dict[str, list[str]] = {}
    for each in saved:
        for note in each.left_out:
            choices.setdefault(note, []).append(each.name)
    if choices:
        print("No figure mixes conditions; choose others with -w, --build, --backend and --where:")
    for note, names in choices.items():
        print_notes(f"{note} ({listing(names, 2)})", bullet=True)
    if skipped:
        print("Skipped:")
    print_notes(*skipped, bullet=True)
    print(f"Figures and tables are in {folder}")
