"""Printing an analysis table on a terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from rich.cells import cell_len

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.wording import one_line


def print_table(table: Table) -> None:
    print(table_text(table), end="")


def table_text(table: Table) -> str:
    """Aligned plain text, so that no cell is cut short or read as markup."""
    return "".join(table_texts([table]))


def table_texts(parts: Iterable[Table]) -> Iterator[str]:
    """One long table, part by part. A column widens from the part in which it has to."""
    widths: list[int] = []
    for number, table in enumerate(parts):
        # Column by column, so that the work is done once for each distinct value.
        texts = [
            {value: one_line(column.text(value)) for value in {row[index] for row in table.rows}}
            for index, column in enumerate(table.columns)
        ]
        widths = [
            max(least, *map(cell_len, [*column.heading.split(), *own.values(), ""]))
            for column, own, least in zip(table.columns, texts, widths or repeat(1), strict=False)
        ]
        padded = [
            {value: _padded(text, column, width) for value, text in own.items()}
            for column, own, width in zip(table.columns, texts, widths, strict=True)
        ]
        body = ("  ".join(map(dict.__getitem__, padded, row)).rstrip() for row in table.rows)
        yield "\n".join([*([] if number else _head(table, widths)), *body, ""])
    choices = f"Of the rows at hand, this {'; '.join(table.left_out)}." if table.left_out else ""
    yield "".join(f"{line}\n" for line in _wrapped([" ".join(table.notes), choices]))


def _head(table: Table, widths: Sequence[int]) -> list[str]:
    headings = [
        textwrap.wrap(one_line(column.heading), width, break_on_hyphens=False)
        for column, width in zip(table.columns, widths, strict=True)
    ]
    depth = max(map(len, headings))
    columns = [
        [_padded(text, column, width) for text in [*[""] * (depth - len(own)), *own, "-" * width]]
        for column, own, width in zip(table.columns, headings, widths, strict=True)
    ]
    return [one_line(table.title), *("  ".join(row).rstrip() for row in zip(*columns, strict=True))]


def _padded(text: str, column: Column, width: int) -> str:
    room = " " * (width - cell_len(text))
    return text + room if column.style is None else room + text


def print_notes(*paragraphs: str, bullet: bool = False) -> None:
    for line in _wrapped(paragraphs, bullet):
        print(line)


def _wrapped(paragraphs: Sequence[str], bullet: bool = False) -> list[str]:
    wrapper = textwrap.TextWrapper(
        min(shutil.get_terminal_size((100, 24)).columns, 100),
        initial_indent="  - " * bullet,
        subsequent_indent="    " * bullet,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(one_line(paragraph))]
