"""Reading a matplotlib style. Matplotlib's own reader only logs a bad line, and goes on."""

import re
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.font_manager import FontProperties, fontManager

from pkbench.errors import PkbenchError
from pkbench.userfile import read_text, suggestion

_SETTING = re.compile(r'([^:#]+):((?:"[^"]*"|[^#])*)(#.*)?')
_REFUSED = {
    "text.usetex": "LaTeX would run the names as commands; `font.family: cmr10` is its font",
    "text.parse_math": "a name that holds `$` would be read as mathematics",
}


def read_style(source: str | Path, folder: Path = Path()) -> dict[str, Any]:
    """The settings of a `.mplstyle` file in the folder, or of a style that matplotlib names."""
    path = folder / source
    if not path.exists() and str(source) in matplotlib.style.library:
        settings = {str(key): value for key, value in matplotlib.style.library[str(source)].items()}
    elif path.suffix == ".toml":
        raise PkbenchError(f"{path} is not a matplotlib style; a TOML file goes with --look")
    else:
        settings = _parsed(path)
    for key, reason in _REFUSED.items():
        if settings.get(key):
            raise PkbenchError(f"{source}: {key} cannot be on, since {reason}")
    _require_font(settings, source)
    if (shades := settings.get("image.cmap", "viridis")) not in matplotlib.colormaps:
        raise PkbenchError(
            f"{source}: no image.cmap {shades!r}; {suggestion(shades, matplotlib.colormaps)}"
        )
    return settings


def _parsed(path: Path) -> dict[str, Any]:
    checked: Any = matplotlib.RcParams()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not (line := line.strip()) or line.startswith("#"):
            continue
        where = f"{path}: line {number}"
        if not (match := _SETTING.fullmatch(line)):
            raise PkbenchError(f"{where} is not a setting; write it like `font.size: 9`")
        key, value = match[1].strip().lower(), match[2].strip()
        if key not in matplotlib.rcParams:
            raise PkbenchError(
                f"{where}: no setting {key!r}; {suggestion(key, matplotlib.rcParams)}"
            )
        if key in checked:
            raise PkbenchError(f"{where}: {key} is given twice")
        if not value and re.match(r"#[0-9A-Fa-f]{3,8}\b", match[3] or ""):
            raise PkbenchError(f"{where}: `#` starts a comment, so put the colour in double quotes")
        # These say how a session shows figures, not how they look.
        if key not in ("backend", "interactive"):
            try:
                checked[key] = re.sub(r'^"([^"]*)"$', r"\1", value)
            except ValueError as error:
                raise PkbenchError(f"{where}: {error}") from None
    return dict(checked)


def _require_font(settings: dict[str, Any], source: str | Path) -> None:
    """Drops each font that is not installed. With none left, matplotlib would pick one quietly."""
    if "font.family" not in settings and "font.serif" not in settings:
        return
    installed = {font.name.lower(): font.name for font in fontManager.ttflist}
    wanted, found = [], []
    for family in settings.get("font.family", ["serif"]):
        generic = f"font.{family.lower()}".replace("font.sans serif", "font.sans-serif")
        names = settings.get(generic, [family])
        wanted += names
        meanings: Any = {generic: names} if generic in settings else {}
        with matplotlib.rc_context(meanings):
            try:
                fontManager.findfont(FontProperties(family=[family]), fallback_to_default=False)
                found.append(family)
            except ValueError:
                continue
    if not found:
        raise PkbenchError(
            f"{source}: the font {wanted[0]!r} is not installed; "
            + suggestion(wanted[0], sorted(installed.values()))
        )
    if "font.family" in settings:
        settings["font.family"] = found
