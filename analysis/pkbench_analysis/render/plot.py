"""A finished figure with its numbers, and its forms as PDF, SVG, PNG and CSV."""

import io
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from matplotlib import rcParams, rcParamsDefault
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from pkbench_analysis.render.collisions import collisions
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.look import USUAL, Look, current
from pkbench_analysis.render.page_files import write_page
from pkbench_analysis.render.recording import Recording, measuring, record
from pkbench_analysis.render.retouching import retouch
from pkbench_analysis.render.style import SMALLEST_POINTS, applied, text_inches, text_points
from pkbench_analysis.render.svg_fonts import with_fonts
from pkbench_analysis.render.table import noted_csv
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.wording import listing, one_line

# Without dates and versions, the same rows give the same bytes.
_OPTIONS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
    "svg": {"metadata": {"Date": None, "Creator": None, "Format": None, "Type": None}},
    # Harder compression takes far longer, and saves about a tenth of the file.
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 2}},
}
_FORMATS = (*_OPTIONS, "csv")
_MARGIN_INCHES = 0.03
_LINE_SPACING = 1.1
logging.getLogger("fontTools").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Drawing:
    """A plot as the contents of its files, by suffix.

    Where an author has changed the look, `words` has its texts and `collisions` their faults.
    """

    name: str
    title: str
    width_inches: float
    files: Mapping[str, bytes]
    notes: Sequence[str]
    left_out: Sequence[str]
    shows_notes: bool = True
    collisions: Sequence[str] = ()
    words: frozenset[str] = frozenset()

    def save(self, folder: Path, formats: Sequence[str] = _FORMATS) -> list[str]:
        """Gives the names of the files."""
        files = {suffix: content for suffix, content in self.files.items() if suffix in formats}
        # A caption from an earlier run is renewed, or it would state that run's conditions.
        if not self.shows_notes or (folder / f"{self.name}.caption.txt").exists():
            files["caption.txt"] = f"{caption(self.title, self.notes)}\n".encode()
        if self.collisions:
            logging.getLogger("pkbench").warning(
                "pkbench: in %s, %s; a larger width or height may mend that",
                self.name,
                listing(self.collisions, 2),
            )
        return [write_page(folder, self.name, *each) for each in files.items()]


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
    made_in: Look = field(default_factory=current, repr=False)

    @property
    def look(self) -> Look:
        return self.made_in.of(self.name)

    @cached_property
    def _dressed(self) -> tuple[str, ...]:
        """Gives the figure its look and its notes, once, and returns all of the notes."""
        with applied(self.look), measuring(self.figure):
            notes = (*self.notes, *retouch(self.figure, self.look, self.name))
            if notes and self.look.notes:
                _add_notes(self.figure, one_line(" ".join(notes)))
            for text in self.figure.findobj(Text):
                if "\n" in text.get_text():
                    text.set_linespacing(_LINE_SPACING)
        return notes

    @property
    def editable(self) -> StyledFigure:
        """The figure with its notes. It is laid out when it is saved, so changes get their room."""
        if not isinstance(self.figure, StyledFigure):
            raise TypeError("the figure must come from style.new_figure")
        self.figure.caption = caption(self._title, self._dressed)
        self.figure.left_out = self.left_out
        return self.figure

    @cached_property
    def finished(self) -> Figure:
        """The figure with its notes, laid out once for every format."""
        _ = self._dressed
        with applied(self.look), measuring(self.figure):
            _fix_empty_labels(self.figure)
            if engine := self.figure.get_layout_engine():
                engine.execute(self.figure)
            self.figure.set_layout_engine(None)
        return self.figure

    @cached_property
    def _recording(self) -> Recording:
        return record(self.finished)

    @property
    def _title(self) -> str:
        return self.look.label(self.title) or self.title

    def render(self, suffix: str) -> bytes:
        if suffix == "csv":
            return noted_csv(self.header, self.rows, self.notes)
        content = io.BytesIO()
        with applied(self.look):
            dpi = rcParams["savefig.dpi"]
            dpi = self.figure.dpi if dpi == "figure" else dpi
            with measuring(self.finished):
                copy = self._recording.copy
                saved = copy if copy and _copy_will_do() else self.finished
                saved.savefig(content, format=suffix, dpi=dpi, **_OPTIONS[suffix])
            if suffix == "svg" and rcParams["svg.fonttype"] == "none":
                return with_fonts(content.getvalue(), self._recording.letters)
        return content.getvalue()

    def drawn(self, formats: Sequence[str] = _FORMATS) -> Drawing:
        with applied(self.look):
            files = {suffix: self.render(suffix) for suffix in _FORMATS if suffix in formats}
            checked = self.look.moves_text and files.keys() & _OPTIONS
            return Drawing(
                self.name,
                self._title,
                notes=self._dressed,
                width_inches=self.figure.get_figwidth(),
                files=files,
                left_out=self.left_out,
                shows_notes=self.look.notes,
                collisions=collisions(self.finished) if checked else (),
                words=self._words() if self.look is not USUAL else frozenset(),
            )

    def _words(self) -> frozenset[str]:
        return frozenset((self._title, *(text.get_text() for text in self.figure.findobj(Text))))


def caption(title: str, notes: Sequence[str]) -> str:
    return one_line(" ".join([title if title.endswith((".", "?")) else f"{title}.", *notes]))


def _copy_will_do() -> bool:
    """Matplotlib applies these settings to a figure's own artists, while it saves them."""
    keys: Any = ("savefig.transparent", "savefig.bbox", "savefig.facecolor", "savefig.edgecolor")
    return all(rcParams[key] == rcParamsDefault[key] for key in keys)


def _fix_empty_labels(figure: Figure) -> None:
    """Matplotlib would measure every tick label, several times, to place a label that is empty."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if not axis.get_label_text():
                axis.set_label_coords(0.5, 0.5)


def _add_notes(figure: Figure, notes: str) -> None:
    width, height = figure.get_size_inches()
    text = figure.text(
        0,
        0,
        "",
        fontsize=text_points(SMALLEST_POINTS),
        alpha=0.8,
        va="bottom",
        linespacing=_LINE_SPACING,
    )
    room = width - 3 * _MARGIN_INCHES
    space = text_inches("n n", SMALLEST_POINTS) - text_inches("nn", SMALLEST_POINTS)
    lines, used = [""], 0.0
    for word in notes.split():
        # A word's box ends at its ink, and the letters' own margins add a part of a space.
        inches = text_inches(word, SMALLEST_POINTS) + 1.25 * space
        if used + inches > room and used:
            lines, used = [*lines, ""], 0.0
        lines[-1], used = f"{lines[-1]} {word}".strip(), used + inches
    text.set_text("\n".join(lines))
    strip = text.get_window_extent().height / figure.dpi + 2 * _MARGIN_INCHES
    height += strip
    figure.set_size_inches(width, height)
    text.set_position((_MARGIN_INCHES / width, _MARGIN_INCHES / height))
    engine = figure.get_layout_engine()
    if isinstance(engine, ConstrainedLayoutEngine):
        engine.set(rect=(0, strip / height, 1, 1 - strip / height))


def save_plot(plot: Plot, folder: Path, formats: Sequence[str] = _FORMATS) -> list[str]:
    return plot.drawn(formats).save(folder)
