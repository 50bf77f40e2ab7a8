"""`pkbench figures`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import drawing, selecting
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes
from pkbench.errors import PkbenchError
from pkbench.userfile import suggestion
from pkbench_analysis import choosing, exhibits
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report import FORMATS as REPORT_FORMATS
from pkbench_analysis.report import NAME as REPORT_NAME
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
    energy: Energy = None,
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
    one_figure = bool(len(names) == 1 or against or metrics or heat)
    with priced(energy):
        rows = selecting.rows_of(db, patterns, build, backend, where, lazily=one_figure)
        asked = choosing.of_metrics(rows, against, metrics, heat=heat)
        makers = asked or drawing.chosen_makers(styling, db, rows, names, everything=with_report)
    folder = out or selecting.figures_beside(db)
    report = (out or db.parent) / REPORT_NAME
    with priced(energy), styling.applied():
        made = exhibits.draw(rows, makers, [*suffixes, *(REPORT_FORMATS if with_report else ())])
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
            drawing.write_report(report, rows, db, made)
    # Every file comes before any output, as a closed pipe ends the command.
    _tell(saved, skipped, folder)
    if styling.look and not (names or asked):
        drawing.print_unmatched(styling, rows, saved)
    if with_report:
        print(f"Report: {report.resolve()}")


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
