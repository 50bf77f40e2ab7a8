"""Fonts and letters, looked up once. Matplotlib looks them up again for every text it draws."""

from functools import cache, cached_property, lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

_glyphs: dict[str, tuple[np.ndarray, np.ndarray]] = {}


class Lettering:
    """The first font of a list, which has the letters of nearly every text."""

    def __init__(self, wanted: FontProperties) -> None:
        first = wanted.copy()
        first.set_family(wanted.get_family()[0])
        self.file = findfont(first)
        self._points = wanted.get_size_in_points()
        self.properties = FontProperties(
            family=first.get_family(), fname=self.file, size=self._points
        )

    @cached_property
    def heights(self) -> tuple[float | None, ...]:
        """The ascent, descent and gap of a line, in points.

        Matplotlib before 3.11 cannot read these from a font, and never asks for them.
        """
        font = get_font(self.file)
        if (table := font.get_sfnt_table("OS/2")) is None:
            return None, None, None
        units = (table["sTypoAscender"], -table["sTypoDescender"], table["sTypoLineGap"])
        return tuple(each * self._points / font.units_per_EM for each in units)

    def has(self, text: str) -> bool:
        return _letters(self.file).issuperset(text)

    def outline(self, text: str) -> tuple[Path, float]:
        """The text's shape, and the points to each of its units."""
        return _outline(self.file, text), self._points / text_to_path.FONT_SCALE


@cache
def _letters(file: str) -> frozenset[str]:
    return frozenset(map(chr, get_font(file).get_charmap()))


@lru_cache(maxsize=4096)
def _outline(file: str, text: str) -> Path:
    font = get_font(file)
    font.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
    placed, _, _ = text_to_path.get_glyphs_with_font(font, text, _glyphs)
    inked = [(_glyphs[name], (x, y)) for name, x, y, _ in placed if len(_glyphs[name][0])]
    if not inked:
        return Path(np.empty((0, 2)))
    vertices = np.concatenate([shape + place for (shape, _), place in inked])
    return Path(vertices, np.concatenate([codes for (_, codes), _ in inked]))
