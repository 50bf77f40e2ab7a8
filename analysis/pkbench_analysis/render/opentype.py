"""Drawing with a TrueType copy of an OpenType font.

Matplotlib declares any font that it embeds in a PDF as TrueType, so one with PostScript outlines
makes the file invalid. Its other way of embedding, Type 3, is refused by ACM and IEEE.
"""

import hashlib
import io
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib
from fontTools.pens.cu2quPen import Cu2QuPen  # type: ignore[import-untyped]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]
from fontTools.ttLib import TTFont, newTable  # type: ignore[import-untyped]
from matplotlib.font_manager import FontProperties, fontManager

from pkbench_analysis.output import write_file

# How far a quadratic curve may stray from the cubic, as a share of the em.
_TOLERANCE = 0.001
# TrueType's limits on hinting programs, of which the copy has none.
_NO_HINTS = (
    *("maxTwilightPoints", "maxStorage", "maxFunctionDefs", "maxInstructionDefs"),
    *("maxStackElements", "maxSizeOfInstructions", "maxComponentElements"),
)


def use_truetype_copies() -> None:
    """For each face that matplotlib's present settings may choose. A copy is made only once."""
    settings: Any = matplotlib.rcParams
    weights = {"normal", "bold", *(v for k, v in settings.items() if k.endswith("weight"))}
    slants = {"normal", "italic", settings["font.style"]}
    for family, weight, slant in product(settings["font.family"], weights, slants):
        file = fontManager.findfont(FontProperties(family=[family], weight=weight, style=slant))
        face = getattr(file, "face_index", 0)
        with TTFont(str(file), fontNumber=face, lazy=True) as font:
            if font.sfntVersion == "OTTO":
                _substitute(str(file), face, _copy_of(Path(file), face))


def _substitute(file: str, face: int, copy: Path) -> None:
    """The copy takes the original's place in the list, where the first of equal faces wins."""
    for place, entry in enumerate(fontManager.ttflist):
        if (str(Path(entry.fname).resolve()), getattr(entry, "index", 0)) == (file, face):
            first_face: dict[str, Any] = {"index": 0} if face else {}
            fontManager.ttflist[place] = replace(entry, fname=str(copy), **first_face)
    # This is the public way to make matplotlib forget the files that it has found.
    fontManager.addfont(copy)


def _copy_of(file: Path, face: int) -> Path:
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    copy = Path(matplotlib.get_cachedir(), "pkbench", f"{digest}-{face}.ttf")
    if not copy.exists():
        with TTFont(file, fontNumber=face, recalcTimestamp=False) as font:
            write_file(copy, _as_truetype(font))
    return copy


def _as_truetype(font: TTFont) -> bytes:
    outlines, glyphs = font.getGlyphSet(), newTable("glyf")
    glyphs.glyphOrder, glyphs.glyphs = font.getGlyphOrder(), {}
    for name in glyphs.glyphOrder:
        pen = TTGlyphPen(None)
        # The two formats wind their contours in opposite directions.
        error = _TOLERANCE * font["head"].unitsPerEm
        outlines[name].draw(Cu2QuPen(pen, error, reverse_direction=True))
        glyphs[name] = glyph = pen.glyph()
        glyph.recalcBounds(glyphs)
        font["hmtx"][name] = (font["hmtx"][name][0], glyph.xMin)
    for table in {"CFF ", "CFF2", "VORG"}.intersection(font.keys()):
        del font[table]
    font["glyf"], font["loca"], font.sfntVersion = glyphs, newTable("loca"), "\0\1\0\0"
    vars(font["maxp"]).update(dict.fromkeys(_NO_HINTS, 0), tableVersion=0x10000, maxZones=1)
    content = io.BytesIO()
    font.save(content)
    return content.getvalue()
