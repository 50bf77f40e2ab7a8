"""Printing an analysis table on a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.database import failures_text
from pkbench_analysis.rows.wording import one_line


def print_table(table: Table) -> None:
    print(table_text(table), end="")


def table_text(table: Table) -> str:
    """Aligned plain text, so that no cell is cut short or read as markup."""
    # Column by column, so that the work is done once for each distinct value.
    texts = [
        {value: one_line(column.text(value)) for value in {row[index] for row in table.rows}}
        for index, column in enumerate(table.columns)
    ]
    widths = [
        max(1, *map(cell_len, [*column.heading.split(), *own.values(), ""]))
        for column, own in zip(table.columns, texts, strict=True)
    ]
    headings = [
        textwrap.wrap(one_line(column.heading), width, break_on_hyphens=False)
        for column, width in zip(table.columns, widths, strict=True)
    ]
    depth = max(map(len, headings))
    columns = []
    for index, (column, width) in enumerate(zip(table.columns, widths, strict=True)):
        header = [*[""] * (depth - len(headings[index])), *headings[index], "-" * width]
        padded = {value: _padded(text, column, width) for value, text in texts[index].items()}
        body = [padded[row[index]] for row in table.rows]
        columns.append([*(_padded(text, column, width) for text in header), *body])
    lines = [
        one_line(table.title),
        *("  ".join(row).rstrip() for row in zip(*columns, strict=True)),
    ]
    choices = f"Of the rows at hand, this {'; '.join(table.left_out)}." if table.left_out else ""
    notes = _wrapped([" ".join(table.notes), choices])
    return "\n".join([*lines, *notes, ""])


def _padded(text: str, column: Column, width: int) -> str:
    room = " " * (width - cell_len(text))
    return text + room if column.style is None else room + text


def print_notes(*paragraphs: str, bullet: bool = False) -> None:
    for line in _wrapped(paragraphs, bullet):
        print(line)


def print_failures(database: Path) -> None:
    if failures := failures_text(database):
        print(f"pkbench: note: {failures}", file=sys.stderr)


def _wrapped(paragraphs: Sequence[str], bullet: bool = False) -> list[str]:
    wrapper = textwrap.TextWrapper(
        min(shutil.get_terminal_size((100, 24)).columns, 100),
        initial_indent="  - " * bullet,
        subsequent_indent="    " * bullet,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(one_line(paragraph))]
