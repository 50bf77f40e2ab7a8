"""`pkbench figures`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import selecting
from pkbench.cli.terminal import print_notes
from pkbench.errors import PkbenchError
from pkbench.userfile import suggestion
from pkbench_analysis import exhibits
from pkbench_analysis.output import write_file
from pkbench_analysis.registry import MAKERS, Maker
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report import page
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.rows.wording import listing
from pkbench_analysis.studies.sweeps.curves import sweep_plots
from pkbench_analysis.studies.sweeps.heat_map import heat_map


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    backend: selecting.Backend = None,
    where: selecting.Where = None,
    out: selecting.Folder = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Only these, from: {', '.join(MAKERS)}."),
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
) -> None:
    """Draw every figure and table that the stored results support, and say what was skipped."""
    suffixes = _chosen(formats, exhibits.FORMATS, "format") or exhibits.FORMATS
    names = _chosen(only, MAKERS, "figure or table")
    if sum(map(bool, (names, against or (metric and not heat), heat))) > 1:
        raise PkbenchError("--only, --against and --heat-map each choose what to draw; give one")
    if with_report and (names or against or metric or heat):
        raise PkbenchError("the report holds every figure, so --report cannot go with a choice")
    rows = selecting.rows_of(db, patterns, build, backend, where)
    makers = _asked(rows, against, selecting.keys_of(metric, rows), heat)
    makers = makers or {name: MAKERS[name] for name in names or MAKERS}
    folder = out or selecting.figures_beside(db)
    saved: list[Drawing | Table] = []
    findings, skipped = [], []
    made = exhibits.draw(rows, makers, [*suffixes, *(page.FORMATS if with_report else ())])
    for each in made:
        if isinstance(each, exhibits.Skipped):
            skipped.append(f"{each.name} {each.reason}")
        elif isinstance(each, Finding):
            findings.append(each)
        else:
            exhibits.save(each, folder, suffixes)
            saved.append(each)
    if not saved:
        raise PkbenchError(f"nothing to draw: {'; '.join(skipped)}")
    if makers == MAKERS and findings and "md" in suffixes:
        exhibits.save_findings(findings, folder)
    if makers == MAKERS and {"pdf", "tex"} <= set(suffixes):
        exhibits.save_proof(saved, folder)
    report = (out or db.parent) / page.NAME
    if with_report:
        write_file(report, page.report_html(rows, db, made).encode())
    # Every file comes before any output, as a closed pipe ends the command.
    _tell(saved, skipped, folder)
    if with_report:
        print(f"Report: {report.resolve()}")


def _chosen(typed: Sequence[str] | None, known: Iterable[str], noun: str) -> list[str]:
    names = [name.lower() for name in selecting.comma_separated(typed)]
    for name in names:
        if name not in known:
            raise PkbenchError(f"unknown {noun} {name!r}; {suggestion(name, known)}")
    return names


def _asked(
    rows: Sequence[Result], against: str | None, metrics: Sequence[str], heat: bool
) -> Mapping[str, Maker]:
    if heat and metrics:
        return {f"the heat map of {name}": partial(heat_map, metric=name) for name in metrics}
    if heat:
        return {"the heat map": heat_map}
    if against or metrics:
        key = resolve_key(against or "l1", rows)
        return {f"a figure against {key}": partial(sweep_plots, key=key, metrics=metrics)}
    return {}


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
