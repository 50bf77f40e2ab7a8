"""A finished figure with its numbers, and its forms as PDF, SVG, PNG and CSV."""

import io
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from pkbench_analysis.output import write_file
from pkbench_analysis.render.style import SMALLEST_POINTS, missing_glyphs_allowed
from pkbench_analysis.render.table import noted_csv
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.wording import one_line

# Without dates and versions, the same rows give the same bytes.
_METADATA: dict[str, dict[str, str | None]] = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
}
_FORMATS = (*_METADATA, "csv")
_MARGIN_INCHES = 0.03
_LINE_SPACING = 1.1
logging.getLogger("fontTools").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Drawing:
    """A plot as the contents of its files, by suffix."""

    name: str
    title: str
    width_inches: float
    files: Mapping[str, bytes]
    notes: Sequence[str]
    left_out: Sequence[str]

    def save(self, folder: Path, formats: Sequence[str] = _FORMATS) -> None:
        for suffix, content in self.files.items():
            if suffix in formats:
                write_file(folder / f"{self.name}.{suffix}", content)


@dataclass(frozen=True)
class Plot:
    """`name` is the files' stem, and `header` and `rows` are the plotted numbers.

    `notes` are drawn under the figure. `left_out` is for the terminal and the report.
    """

    name: str
    title: str
    figure: Figure
    header: Sequence[str]
    rows: Sequence[Sequence[Value]]
    notes: Sequence[str] = ()
    left_out: Sequence[str] = ()

    @cached_property
    def finished(self) -> Figure:
        """The figure with its notes, laid out once for every format."""
        figure = self.figure
        with missing_glyphs_allowed():
            if self.notes:
                _add_notes(figure, one_line(" ".join(self.notes)))
            for text in figure.findobj(Text):
                if "\n" in text.get_text():
                    text.set_linespacing(_LINE_SPACING)
            if engine := figure.get_layout_engine():
                engine.execute(figure)
        figure.set_layout_engine(None)
        return figure

    def render(self, suffix: str) -> bytes:
        if suffix == "csv":
            return noted_csv(self.header, self.rows, self.notes)
        content = io.BytesIO()
        with missing_glyphs_allowed():
            self.finished.savefig(content, format=suffix, metadata=_METADATA[suffix])
        return content.getvalue()

    def drawn(self, formats: Sequence[str] = _FORMATS) -> Drawing:
        files = {suffix: self.render(suffix) for suffix in _FORMATS if suffix in formats}
        width = self.figure.get_figwidth()
        return Drawing(self.name, self.title, width, files, self.notes, self.left_out)


def _add_notes(figure: Figure, notes: str) -> None:
    width, height = figure.get_size_inches()
    text = figure.text(
        0, 0, "", fontsize=SMALLEST_POINTS, color="#333333", va="bottom", linespacing=_LINE_SPACING
    )
    lines = [""]
    for word in notes.split():
        text.set_text(f"{lines[-1]} {word}".strip())
        if text.get_window_extent().width <= (width - 3 * _MARGIN_INCHES) * figure.dpi:
            lines[-1] = text.get_text()
        else:
            lines.append(word)
    text.set_text("\n".join(lines))
    strip = text.get_window_extent().height / figure.dpi + 2 * _MARGIN_INCHES
    height += strip
    figure.set_size_inches(width, height)
    text.set_position((_MARGIN_INCHES / width, _MARGIN_INCHES / height))
    engine = figure.get_layout_engine()
    if isinstance(engine, ConstrainedLayoutEngine):
        engine.set(rect=(0, strip / height, 1, 1 - strip / height))


def save_plot(plot: Plot, folder: Path, formats: Sequence[str] = _FORMATS) -> None:
    plot.drawn(formats).save(folder)
