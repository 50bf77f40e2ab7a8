"""Running the makers over the selected rows, and writing what they make into a folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.parallel import run_all
from pkbench_analysis.render import escaping
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.look import current
from pkbench_analysis.render.page_files import write_page
from pkbench_analysis.render.plot import Drawing, Plot, caption
from pkbench_analysis.render.style import COLUMN_WIDTH, applied
from pkbench_analysis.render.table import Table, save_table
from pkbench_analysis.rows.caveats import CHANGED
from pkbench_analysis.rows.result import PLAIN, Result, sampled
from pkbench_analysis.studies.entry import Exhibit, Maker

FORMATS = ("pdf", "svg", "png", "csv", "tex", "md")


@dataclass(frozen=True)
class Skipped:
    """A maker for which the rows hold nothing, and what it needs."""

    name: str
    reason: str


Made = Drawing | Table | Finding | Skipped


def make(rows: Sequence[Result], makers: Mapping[str, Maker]) -> Iterator[Exhibit | Skipped]:
    has_variants = any(row.variant != PLAIN for row in sampled(rows))
    for name, maker in makers.items():
        try:
            made = _in_own_looks(maker, rows)
            yield from _owning_to_variants(made) if has_variants else made
        except Unsupported as reason:
            yield Skipped(name, str(reason))


def _owning_to_variants(made: Iterator[Exhibit]) -> Iterator[Exhibit]:
    """A finding is read apart from its figures, so it too must say if they are of variants."""
    findings = []
    notes: dict[str, None] = {}
    for each in made:
        if isinstance(each, Finding):
            findings.append(each)
        else:
            notes |= dict.fromkeys(note for note in each.notes if note.endswith(CHANGED))
            yield each
    yield from (replace(each, detail=" ".join([each.detail, *notes]).strip()) for each in findings)


def _in_own_looks(maker: Maker, rows: Sequence[Result]) -> Iterator[Exhibit]:
    """A figure's name is known only once it is made, so one with its own look is made again."""
    shared, done = current(), set()
    for each in maker(rows):
        if not isinstance(each, Plot) or each.look is shared:
            yield each
        elif each.look not in done:
            done.add(each.look)
            with applied(each.look):
                again = [plot for plot in maker(rows) if isinstance(plot, Plot)]
            yield from (plot for plot in again if shared.of(plot.name) is each.look)


def draw(rows: Sequence[Result], makers: Mapping[str, Maker], formats: Sequence[str]) -> list[Made]:
    return list(chain.from_iterable(draw_each(rows, makers, formats).values()))


def draw_each(
    rows: Sequence[Result], makers: Mapping[str, Maker], formats: Sequence[str]
) -> dict[str, list[Made]]:
    """What `make` gives for each maker, with each plot drawn in these formats, on every core."""

    def task(name: str) -> list[Made]:
        made = make(rows, {name: makers[name]})
        return [each.drawn(formats) if isinstance(each, Plot) else each for each in made]

    if "pdf" in formats:
        # Once here, or else once in every worker.
        import_module("matplotlib.backends.backend_pdf")
    made = run_all([partial(task, name) for name in makers])
    _refuse_shared_names(list(chain.from_iterable(made)))
    return dict(zip(makers, made, strict=True))


def _refuse_shared_names(made: Sequence[Made]) -> None:
    """One would overwrite the other's files. Only a figure that was asked for twice may repeat."""
    titles: dict[str, str] = {}
    for each in (each for each in made if isinstance(each, Drawing | Table)):
        if (first := titles.setdefault(each.name, each.title)) != each.title:
            raise AnalysisError(f"{first!r} and {each.title!r} are both named {each.name}")


def save(exhibit: Drawing | Table, folder: Path, formats: Sequence[str]) -> list[str]:
    """Gives the names of the files, as the next two functions do."""
    if isinstance(exhibit, Drawing):
        return exhibit.save(folder, formats)
    return save_table(exhibit, folder, formats)


def save_findings(findings: Sequence[Finding], folder: Path) -> list[str]:
    items = [
        f"- **{escaping.markdown(finding.headline)}** {escaping.markdown(finding.detail)}".strip()
        for finding in findings
    ]
    return [
        write_page(folder, "findings", "md", "\n".join(["# Findings", "", *items, ""]).encode())
    ]


def save_proof(exhibits: Sequence[Drawing | Table], folder: Path) -> list[str]:
    """A two-column document of everything, at ACM's widths, to look over and to copy from."""
    lines = [
        r"\documentclass[10pt,twocolumn]{article}",
        r"\usepackage[letterpaper,textwidth=7in,textheight=9.25in,columnsep=0.33in]{geometry}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{mathptmx,graphicx,booktabs}",
        r"\extrafloats{200}",
        r"\begin{document}",
        r"\noindent The figures and tables of this folder follow, at their printed size.",
    ]
    for exhibit in exhibits:
        if isinstance(exhibit, Table):
            lines.append(rf"\input{{{exhibit.name}}}")
            continue
        environment = "figure*" if exhibit.width_inches > COLUMN_WIDTH else "figure"
        words = caption(exhibit.title, () if exhibit.shows_notes else exhibit.notes)
        lines += [
            rf"\begin{{{environment}}}[tp]",
            rf"\centering\includegraphics{{{exhibit.name}.pdf}}",
            rf"\caption{{{escaping.latex(words)}}}\label{{fig:{exhibit.name}}}",
            rf"\end{{{environment}}}",
        ]
    return [write_page(folder, "proof", "tex", "\n".join([*lines, r"\end{document}", ""]).encode())]
