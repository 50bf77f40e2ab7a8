"""Writing the figures and tables of stored rows into a folder, or into one page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.api.calls import public_with
from pkbench.api.options import DrawOptions, FigureOptions
from pkbench.api.selecting import rows_of, selection_of
from pkbench.api.values import path, paths, words
from pkbench.errors import PkbenchError
from pkbench.paths import DATA
from pkbench.userfile import suggestion
from pkbench.version import installed_version
from pkbench_analysis import choosing, exhibits
from pkbench_analysis.output import write_file
from pkbench_analysis.registry import makers_with
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.page_files import remove_stale
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report import FORMATS as REPORT_FORMATS
from pkbench_analysis.report import NAME as REPORT_NAME
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import select
from pkbench_analysis.rows.wording import listing
from pkbench_analysis.studies.entry import Maker


@dataclass(frozen=True)
class Written:
    """`unmatched` are the names in the look file that changed nothing."""

    folder: Path
    saved: Sequence[Drawing | Table]
    skipped: Sequence[str]
    unmatched: Sequence[str]
    report: Path | None


def write_figures(asked: FigureOptions) -> Written:
    formats, names, metrics = _formats(asked), words(asked.only), words(asked.metric)
    by_metric = bool(asked.against or metrics or asked.heat_map)
    if (names and by_metric) or (asked.against and asked.heat_map):
        raise PkbenchError("--only, --against and --heat-map each choose what to draw; give one")
    draws_all = not (names or by_metric)
    if asked.report and not draws_all:
        raise PkbenchError("the report holds every figure, so --report cannot go with a choice")
    asked.check()
    known = makers_with(paths(asked.study))
    rows = rows_of(asked, lazily=len(names) == 1 or by_metric)
    with asked.applied():
        makers = choosing.of_metrics(rows, asked.against, metrics, heat=asked.heat_map)
    makers = makers or _makers(asked, known, rows, names, everything=asked.report)
    folder = asked.database.parent / "figures" if asked.out is None else path(asked.out)
    page = (folder.parent if asked.out is None else folder) / REPORT_NAME if asked.report else None
    with asked.applied():
        by_maker = exhibits.draw_each(rows, makers, [*formats, *(REPORT_FORMATS if page else ())])
        made = [each for own in by_maker.values() for each in own]
        saved = list({e.name: e for e in made if isinstance(e, Drawing | Table)}.values())
        skipped = [f"{e.name} {e.reason}" for e in made if isinstance(e, exhibits.Skipped)]
        if not saved:
            raise PkbenchError(f"nothing to draw: {'; '.join(skipped)}")
        files = {each.name: exhibits.save(each, folder, formats) for each in saved}
        # What --against or --heat-map draws depends on --metric, so no later run makes it stale.
        written = {} if by_metric else _files_by_maker(by_maker, files)
        findings = [each for each in made if isinstance(each, Finding)]
        if makers.keys() >= known.keys() and "md" in formats:
            written["findings.md"] = exhibits.save_findings(findings, folder) if findings else []
        if draws_all and {"pdf", "tex"} <= set(formats):
            exhibits.save_proof(saved, folder)
        remove_stale(folder, written, made=files)
        if page:
            _write_page(page, rows, asked.database, by_maker)
    idle = []
    if asked.look and draws_all:
        from pkbench.looks.unmatched import unmatched

        idle = unmatched(asked.design.look, rows, saved, known)
    return Written(folder, saved, skipped, idle, page)


def _files_by_maker(
    made: Mapping[str, Sequence[exhibits.Made]], files: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    return {
        name: [
            file for each in own if isinstance(each, Drawing | Table) for file in files[each.name]
        ]
        for name, own in made.items()
    }


def write_report(asked: DrawOptions) -> Path:
    page = asked.database.parent / REPORT_NAME if asked.out is None else path(asked.out)
    if page.is_dir():
        raise PkbenchError(f"{page} is a folder; --out takes a file, such as {page / REPORT_NAME}")
    known = makers_with(paths(asked.study))
    with asked.applied():
        rows = rows_of(asked)
        makers = _makers(asked, known, rows, (), everything=True)
        _write_page(page, rows, asked.database, exhibits.draw_each(rows, makers, REPORT_FORMATS))
    return page


@public_with(DrawOptions)
def report(asked: DrawOptions) -> Path:
    """Writes one HTML page that opens offline, and gives its path."""
    from pkbench.api.recording import drawing

    with drawing("report", {"asked": asked}, asked.database):
        return write_report(asked)


def _formats(asked: FigureOptions) -> Sequence[str]:
    names = [name.lower() for name in words(asked.format)]
    for name in names:
        if name not in exhibits.FORMATS:
            raise PkbenchError(f"unknown format {name!r}; {suggestion(name, exhibits.FORMATS)}")
    return names or exhibits.FORMATS


def _makers(
    asked: DrawOptions,
    known: Mapping[str, Maker],
    rows: Sequence[Result],
    names: Sequence[str],
    *,
    everything: bool,
) -> Mapping[str, Maker]:
    """Those that are named, or else the look file's choice, or else all."""
    if not asked.look:
        return {
            name: choosing.named(name, known) for name in map(choosing.bare_name, names or known)
        }
    from pkbench.looks import Choice
    from pkbench.looks.sections import Sections

    def rows_for(choice: Choice) -> list[Result]:
        selected = {row.run_id for row in rows}
        selection = selection_of(choice.workloads, None, None, choice.where)
        # Only the part of the database that the flags select is read.
        near = select(asked.database, selection)
        for key in ("workload", "machine_id"):
            near = near.where(key, {row.value(key) for row in rows}.__contains__)
        if kept := [row for row in near if row.run_id in selected]:
            return kept
        own = listing([*choice.workloads, *choice.where])
        raise PkbenchError(f"{asked.look} asks for {own}, but the flags select no such row")

    design = asked.design
    sections = Sections(design.choices, rows_for, known)
    return sections.makers(names or (() if everything else design.only))


def _write_page(
    page: Path, rows: Sequence[Result], db: Path, made: Mapping[str, Sequence[exhibits.Made]]
) -> None:
    # Figures alone need neither the engine nor the templates, which are slow to import.
    from pkbench.backends import fast
    from pkbench_analysis.report.methods import Installed
    from pkbench_analysis.report.page import report_html

    installed = Installed(installed_version(), fast.version(), DATA / "results" / "reference")
    write_file(page, report_html(rows, db, made, installed).encode())
