"""Loads a user's curve file, in whichever layout it is."""

from pathlib import Path

from pkbench import userfile
from pkbench.curves import layouts, pem
from pkbench.curves.curve import Curve
from pkbench.curves.draft import CurveError
from pkbench.curves.validate import validate
from pkbench.errors import PkbenchError

_MAX_BYTES = 64 << 10


def load(path: Path) -> Curve:
    """A curve whose field, base point and order have been checked."""
    text = userfile.read_text(path, _MAX_BYTES)
    try:
        found = pem.read(text) if pem.is_pem(text) else layouts.read(text)
        return found if isinstance(found, Curve) else validate(found)
    except CurveError as error:
        raise PkbenchError(f"{path}: {error}") from error
