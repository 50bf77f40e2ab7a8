"""Drawing a figure once, and playing that back in each format.

Matplotlib works out every tick and text again for each file that it saves, and that takes longer
than writing the file. A recording is the list of calls that the renderer received, in points.
Saving each format directly makes the paper's figures take about 1.5 times the CPU time.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, cast

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedPath

from pkbench_analysis.render.lettering import Lettering
from pkbench_analysis.render.look import Look, current

_POINTS_PER_INCH = 72
# Text is measured this many times as large, so that rounding to pixels does not show.
_MAGNIFICATION = 8

# Repeats one call on a renderer that has this many units to the point.
_Call = Callable[[RendererBase, float], None]


class _Recorder(RendererBase):
    """Matplotlib's base class turns collections and meshes into these few calls."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[_Call] = []
        self.letters: dict[str, set[str]] = {}
        self.needs_real_renderer = False
        dpi = _POINTS_PER_INCH * _MAGNIFICATION
        self._ruler: RendererBase = RendererAgg(1, 1, dpi)  # type: ignore[no-untyped-call]
        self._letterings: dict[int, Lettering] = {}

    def _lettering(self, prop: FontProperties) -> Lettering:
        key = hash(prop)
        return self._letterings.get(key) or self._letterings.setdefault(key, Lettering(prop))

    def _get_font_height_metrics(self, prop: FontProperties) -> tuple[float | None, ...]:
        """Matplotlib asks a renderer that has this method, and otherwise searches for the font."""
        return self._lettering(prop).heights

    def flipy(self) -> bool:
        return False

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        if (lettering := self._lettering(prop)).has(s):
            prop = lettering.properties
        width, height, descent = self._ruler.get_text_width_height_descent(s, prop, ismath)
        return width / _MAGNIFICATION, height / _MAGNIFICATION, descent / _MAGNIFICATION

    def open_group(self, s: str, gid: str | None = None) -> None:
        """An SVG's groups let an editor take a legend or a panel as a whole."""
        self.calls.append(lambda renderer, _: renderer.open_group(s, gid))

    def close_group(self, s: str) -> None:
        self.calls.append(lambda renderer, _: renderer.close_group(s))

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        self.calls.append(partial(_path, _copy(gc), path, _fixed(transform), rgbFace))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        marker = (marker_path, _fixed(marker_trans))
        self.calls.append(partial(_markers, _copy(gc), *marker, path, _fixed(trans), rgbFace))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        lettering = self._lettering(prop)
        text = _Text(gc, x, y, s, prop, angle, mtext, lettering if lettering.has(s) else None)
        self.calls.append(text.play)
        self.letters.setdefault(lettering.file, set()).update(s)
        self.needs_real_renderer |= bool(ismath)

    def draw_image(self, *_: Any, **__: Any) -> None:
        self.needs_real_renderer = True

    def draw_gouraud_triangles(self, *_: Any, **__: Any) -> None:
        self.needs_real_renderer = True


@lru_cache(maxsize=1)
def _recorder(_: Look) -> _Recorder:
    """Matplotlib remembers the size of each text for as long as the renderer lives."""
    return _Recorder()


class _Canvas(FigureCanvasBase):
    def get_renderer(self) -> _Recorder:
        return _recorder(current())


@contextmanager
def measuring(figure: Figure) -> Iterator[None]:
    """Meanwhile the figure is in points, and is measured without any pixels being set aside."""
    canvas, dpi = figure.canvas, figure.dpi
    _Canvas(figure)
    figure.set_dpi(_POINTS_PER_INCH)
    try:
        yield
    finally:
        figure.set_dpi(dpi)
        figure.set_canvas(canvas)


class _Playback(Artist):
    def __init__(self, calls: list[_Call]) -> None:
        super().__init__()
        self._calls = calls

    def draw(self, renderer: RendererBase) -> None:
        scale = cast(float, renderer.points_to_pixels(1))
        for call in self._calls:
            call(renderer, scale)


@dataclass(frozen=True)
class Recording:
    """`copy` looks like the figure and is quick to save. It is None if the figure has an image.

    `letters` are those drawn from each font file.
    """

    copy: Figure | None
    letters: Mapping[str, set[str]]


def record(figure: Figure) -> Recording:
    """Both this and the saving go inside `measuring`, as an SVG asks each text for its anchor."""
    recorder = _recorder(current())
    recorder.calls, recorder.letters, recorder.needs_real_renderer = [], {}, False
    figure.draw(recorder)
    copy = Figure((figure.get_figwidth(), figure.get_figheight()), frameon=False)
    copy.set_layout_engine("none")
    copy.add_artist(_Playback(recorder.calls))
    return Recording(None if recorder.needs_real_renderer else copy, recorder.letters)


def _fixed(transform: Transform) -> Transform:
    """As it is now. An artist may change its transform and use it again."""
    return cast(Transform, transform.frozen())


def _copy(gc: GraphicsContextBase) -> GraphicsContextBase:
    """An artist may change its context and use it again."""
    copy = GraphicsContextBase()
    copy.copy_properties(gc)
    return copy


def _context(gc: GraphicsContextBase, renderer: RendererBase, scale: float) -> GraphicsContextBase:
    own = renderer.new_gc()
    own.copy_properties(gc)
    if scale != 1:
        if (box := gc.get_clip_rectangle()) is not None:
            own.set_clip_rectangle(Bbox(box.get_points() * scale))
        path, transform = gc.get_clip_path()
        if path is not None and transform is not None:
            own.set_clip_path(TransformedPath(cast(Path, path), _scaled(transform, scale)))
    return own


def _scaled(transform: Transform, scale: float) -> Transform:
    return transform if scale == 1 else Affine2D(transform.get_matrix()).scale(scale)


def _path(
    gc: GraphicsContextBase,
    path: Path,
    transform: Transform,
    face: Any,
    renderer: RendererBase,
    scale: float,
) -> None:
    renderer.draw_path(_context(gc, renderer, scale), path, _scaled(transform, scale), face)


def _markers(
    gc: GraphicsContextBase,
    marker: Path,
    size: Transform,
    path: Path,
    transform: Transform,
    face: Any,
    renderer: RendererBase,
    scale: float,
) -> None:
    own = _context(gc, renderer, scale)
    renderer.draw_markers(own, marker, _scaled(size, scale), path, _scaled(transform, scale), face)


@dataclass(frozen=True)
class _Text:
    """`lettering` is None if the text needs a second font."""

    gc: GraphicsContextBase
    x: float
    y: float
    words: str
    font: FontProperties
    angle: float
    artist: Text | None
    lettering: Lettering | None

    def play(self, renderer: RendererBase, scale: float) -> None:
        gc, font = _context(self.gc, renderer, scale), self.font
        if self.lettering and isinstance(renderer, RendererAgg):
            # A PNG keeps no text, and one outline is filled sooner than a bitmap for each letter.
            shape, size = self.lettering.outline(self.words)
            place = Affine2D().scale(size).rotate_deg(self.angle).translate(self.x, self.y)
            gc.set_linewidth(0)
            gc.set_snap(False)
            cast(RendererBase, renderer).draw_path(gc, shape, place.scale(scale), gc.get_rgb())
            return
        # A PDF embeds one font's file. An SVG, whose y runs down, names the whole list of fonts.
        if self.lettering and not renderer.flipy() and not rcParams["pdf.use14corefonts"]:
            font = self.lettering.properties
        y = self.y * scale
        y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
        renderer.draw_text(gc, self.x * scale, y, self.words, font, self.angle, False, self.artist)
