"""How the API tells its caller of errors and warnings."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pkbench.errors import PkbenchError, PkbenchWarning
from pkbench_analysis.errors import AnalysisError


@contextmanager
def own_errors() -> Iterator[None]:
    """Whatever would give the command line's exit status 2 is a PkbenchError."""
    try:
        yield
    except AnalysisError as error:
        raise PkbenchError(str(error)) from None
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise PkbenchError(f"{where}{error.strerror or error}") from error


def warn(texts: Iterable[str]) -> None:
    """Call it from a public function, so that the warning names that function's caller."""
    for text in filter(None, texts):
        warnings.warn(text, PkbenchWarning, stacklevel=3)
