"""A table, and its forms as booktabs LaTeX, Markdown and CSV."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from pkbench_analysis.render import escaping
from pkbench_analysis.render.look import current
from pkbench_analysis.render.page_files import write_page
from pkbench_analysis.rows.result import Value

MISSING = "–"
_FORMATS = ("tex", "md", "csv")
_COLUMN_CHARACTERS = 62
_PAGE_CHARACTERS = 136
# Rows and lines of notes that fit on a page under a caption and a header.
_LINES_PER_FLOAT = 60


@dataclass(frozen=True)
class Column:
    """`key` heads the CSV and `title` the rest, under `group` where neighbours share one.

    `style` is a format specification for numbers, such as `,` or `.1f`; text has none.
    """

    key: str
    title: str
    style: str | None = None
    group: str = ""

    @property
    def heading(self) -> str:
        return f"{self.group}: {self.title}" if self.group else self.title

    def text(self, value: Value) -> str:
        if value is None:
            return MISSING
        if isinstance(value, str):
            return current().label(value) or value
        if isinstance(value, float) and self.style in (",", "d", ",d"):
            # A count's mean over seeds is seldom whole.
            value = round(value)
        return format(value, self.style or "")


@dataclass(frozen=True)
class Table:
    """`name` is the files' stem. A None cell is missing. `notes` are printed under the table."""

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]
    notes: Sequence[str] = ()
    left_out: Sequence[str] = ()

    def spans(self) -> list[tuple[str, int]]:
        """Each run of columns with one group, and its length."""
        runs = groupby(column.group for column in self.columns)
        return [(group, len(list(members))) for group, members in runs]

    def cells(self) -> list[list[str]]:
        return [
            [column.text(value) for column, value in zip(self.columns, row, strict=True)]
            for row in self.rows
        ]


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Numbers keep every digit, and a missing value is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escaping.csv_text, header))
    writer.writerows(
        [escaping.csv_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


def noted_csv(
    header: Sequence[str], rows: Sequence[Sequence[Value]], notes: Sequence[str]
) -> bytes:
    """A CSV whose last column, `notes`, has the conditions and caveats in its first row."""
    if not notes:
        return csv_bytes(header, rows)
    noted = ([*row, None if index else " ".join(notes)] for index, row in enumerate(rows))
    return csv_bytes([*header, "notes"], noted)


def to_markdown(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        f"**{escaping.markdown(table.title)}**",
        "",
        line(escaping.markdown(column.heading) for column in table.columns),
        line(":--" if column.style is None else "--:" for column in table.columns),
        *(line(map(escaping.markdown, row)) for row in table.cells()),
    ]
    if table.notes:
        lines += ["", escaping.markdown(" ".join(table.notes))]
    return "\n".join(lines) + "\n"


def to_latex(table: Table) -> str:
    """Floats for a two-column document that loads booktabs; a long table takes several."""
    cells = table.cells()
    widths = [
        max([*map(len, column.title.split()), *(len(row[index]) for row in cells)], default=0) + 2
        for index, column in enumerate(table.columns)
    ]
    environment = "table" if sum(widths) <= _COLUMN_CHARACTERS else "table*"
    layout = _latex_layout(table.columns, widths)
    note_lines = len(" ".join(table.notes)) // (135 if environment == "table*" else 64)
    floats = -(-len(cells) // max(_LINES_PER_FLOAT - note_lines, 10)) or 1
    step = -(-len(cells) // floats) or 1
    lines = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, len(cells) or 1, step):
        caption = escaping.latex_caption(table.title) + (" Continued." if start else "")
        lines += [
            rf"\begin{{{environment}}}[tp]",
            rf"\caption{{{caption}}}" + ("" if start else rf"\label{{tab:{table.name}}}"),
            r"\centering\footnotesize\setlength{\tabcolsep}{3.5pt}",
            rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{''.join(layout)}@{{}}}}",
            r"\toprule",
            *_latex_header(table, widths),
            r"\midrule",
            *(_latex_row(row, layout) for row in cells[start : start + step]),
            r"\bottomrule",
            r"\end{tabular*}",
        ]
        if table.notes:
            notes = escaping.latex(" ".join(table.notes))
            lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{{notes}}}")
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"


def _latex_layout(columns: Sequence[Column], widths: Sequence[int]) -> list[str]:
    """Past the page's width, the long text columns wrap and share the room that is left."""
    wrapped = [
        index
        for index, column in enumerate(columns)
        if sum(widths) > _PAGE_CHARACTERS and column.style is None and widths[index] > 20
    ]
    long = sum(widths[index] ** 0.5 for index in wrapped)
    room = max(1 - (sum(widths) - sum(widths[i] for i in wrapped)) / _PAGE_CHARACTERS, 0.3)
    room -= 0.015 * len(wrapped)
    return [
        rf"p{{{room * widths[index] ** 0.5 / long:.3f}\linewidth}}"
        if index in wrapped
        else "lr"[column.style is not None]
        for index, column in enumerate(columns)
    ]


def _latex_row(row: Sequence[str], layout: Sequence[str]) -> str:
    cells = []
    for cell, kind in zip(row, layout, strict=True):
        text = escaping.latex(re.sub(r"^-(?=[0-9])", "−", cell) if kind == "r" else cell)
        cells.append(text if kind in "lr" else rf"\raggedright {text}")
    return " & ".join(cells) + (r" \\" if layout[-1] in "lr" else r" \tabularnewline")


def _latex_header(table: Table, widths: Sequence[int]) -> list[str]:
    columns, lines = table.columns, []
    if any(column.group for column in columns):
        spans, rules, first = [], [], 1
        for group, count in table.spans():
            spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escaping.latex(group)}}}")
            if group:
                rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
            first += count
        lines += [" & ".join(spans) + r" \\", "".join(rules)]
    titles = []
    for column, width in zip(columns, widths, strict=True):
        parts = [escaping.latex(part) for part in textwrap.wrap(column.title, max(width, 8))]
        side = "l" if column.style is None else "r"
        stacked = (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}" + r"\\".join(parts) + r"\end{tabular}"
        )
        titles.append(stacked if len(parts) > 1 else "".join(parts))
    return [*lines, " & ".join(titles) + r" \\"]


def table_bytes(table: Table, suffix: str) -> bytes:
    if suffix == "csv":
        return noted_csv([column.key for column in table.columns], table.rows, table.notes)
    return {"tex": to_latex, "md": to_markdown}[suffix](table).encode()


def save_table(table: Table, folder: Path, formats: Sequence[str] = _FORMATS) -> list[str]:
    """Gives the names of the files."""
    wanted = (suffix for suffix in _FORMATS if suffix in formats)
    return [write_page(folder, table.name, each, table_bytes(table, each)) for each in wanted]
