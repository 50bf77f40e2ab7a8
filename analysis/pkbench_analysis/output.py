"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pkbench_analysis.errors import AnalysisError


def write_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    with whole_file(path) as file:
        file.writelines([content] if isinstance(content, bytes) else content)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A failed or interrupted write leaves the file as it was. A database is never replaced."""
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as pipe:  # Or a device, such as /dev/stdout.
                yield pipe
            return
        if path.is_file():
            with path.open("rb") as old:
                if old.read(16) == b"SQLite format 3\0":
                    raise AnalysisError(f"{path} is a database; write to another file")
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise AnalysisError(f"cannot write {path}: {error.strerror}") from error
