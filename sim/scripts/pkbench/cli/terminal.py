"""Printing an analysis table on a terminal."""

import shutil
import textwrap

from rich.cells import cell_len

from pkbench_analysis.escaping import one_line
from pkbench_analysis.table import Table


def print_table(table: Table) -> None:
    """Aligned plain text, so that no cell is cut short or read as markup, however long the table."""
    body = [[one_line(cell) for cell in row] for row in table.cells()]
    widths = [
        max([*map(cell_len, column.heading.split()), *(cell_len(row[index]) for row in body), 1])
        for index, column in enumerate(table.columns)
    ]
    headings = [
        textwrap.wrap(one_line(column.heading), width, break_on_hyphens=False)
        for column, width in zip(table.columns, widths, strict=True)
    ]
    depth = max(map(len, headings))
    header = zip(*([""] * (depth - len(lines)) + lines for lines in headings), strict=True)
    lines = [one_line(table.title)]
    for row in (*header, ["-" * width for width in widths], *body):
        padded = []
        for column, width, cell in zip(table.columns, widths, row, strict=True):
            room = " " * (width - cell_len(cell))
            padded.append(cell + room if column.style is None else room + cell)
        lines.append("  ".join(padded).rstrip())
    print("\n".join(lines))
    print_notes(" ".join(table.notes), *(f"It {note}." for note in table.left_out))


def print_notes(*paragraphs: str) -> None:
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    for paragraph in filter(None, paragraphs):
        print(
            textwrap.fill(
                one_line(paragraph), width, break_on_hyphens=False, break_long_words=False
            )
        )
