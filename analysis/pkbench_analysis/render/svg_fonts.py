"""Putting a figure's fonts into its SVG, whose text would otherwise collide in a wider font."""

import base64
import io
import string
from collections.abc import Mapping
from functools import cache
from xml.sax.saxutils import escape

from fontTools import subset  # type: ignore[import-untyped]
from matplotlib.font_manager import get_font, ttfFontProperty

# With these an author can retype any label, and most figures can share one subset of a font.
_ALWAYS = frozenset(string.ascii_letters + string.digits + string.punctuation + " ")


def with_fonts(svg: bytes, letters: Mapping[str, set[str]]) -> bytes:
    """`letters` are those that the figure takes from each font file."""
    faces = "".join(_face(file, _ALWAYS | own) for file, own in sorted(letters.items()))
    return svg.replace(b"</style>", f"{escape(faces)}</style>".encode(), 1)


@cache
def _face(file: str, letters: frozenset[str]) -> str:
    entry = ttfFontProperty(get_font(file))
    options = subset.Options(flavor="woff", hinting=False, layout_features=["kern", "liga"])
    options.font_number = getattr(file, "face_index", 0)
    content = io.BytesIO()
    with subset.load_font(file, options, dontLoadGlyphNames=True) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text="".join(letters))
        subsetter.subset(font)
        subset.save_font(font, content, options)
    source = base64.b64encode(content.getvalue()).decode()
    return (
        f"\n@font-face{{font-family: {entry.name!r}; font-style: {entry.style}; "
        f"font-weight: {entry.weight}; src: url(data:font/woff;base64,{source})}}"
    )
