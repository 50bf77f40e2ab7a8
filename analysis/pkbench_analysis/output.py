"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from pkbench_analysis.errors import AnalysisError


def write_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """A failed or interrupted write leaves the file as it was. A database is never replaced."""
    try:
        if path.exists() and not path.is_file():
            _write(path, content)  # A pipe or a device, such as /dev/stdout.
            return
        if path.is_file():
            with path.open("rb") as file:
                if file.read(16) == b"SQLite format 3\0":
                    raise AnalysisError(f"{path} is a database; give --out another file")
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            _write(partial, content)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise AnalysisError(f"cannot write {path}: {error.strerror}") from error


def _write(path: Path, content: bytes | Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
