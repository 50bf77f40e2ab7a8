"""Loads a user's curve file, in whichever layout it is."""

from pathlib import Path

from pkbench import userfile
from pkbench.crypto.curves import der, layouts, pem, printout
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft
from pkbench.crypto.curves.validate import validate
from pkbench.errors import PkbenchError

_MAX_BYTES = 64 << 10


def load(path: Path) -> Curve:
    """A curve whose field, base point and order have been checked."""
    try:
        found = _read(path)
        return found if isinstance(found, Curve) else validate(found)
    except CurveError as error:
        raise PkbenchError(f"{path}: {error}") from error


def _read(path: Path) -> Draft | Curve:
    # A pipe can be read only once, so it is taken to be text.
    if path.is_file() and der.is_der(content := userfile.read_bytes(path, _MAX_BYTES)):
        return der.read(content)
    text = userfile.read_text(path, _MAX_BYTES)
    if pem.is_pem(text):
        return pem.read(text)
    return printout.read(text) if printout.is_printout(text) else layouts.read(text)
