"""The build cache: folders named by a hash of all that went into them."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from pkbench.errors import RunError
from pkbench.paths import cache_dir

# Part of every key. Raise it when the same inputs would give an entry other contents.
_LAYOUT = 1
# In each entry, a hash of its other files.
_SEAL = ".seal"
UNWRITABLE = "cannot fill the build cache"

_Answer = TypeVar("_Answer")
_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


def key_of(*parts: object) -> str:
    text = json.dumps([_LAYOUT, parts], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_hashes(folders: Iterable[Path]) -> list[tuple[str, str]]:
    """The relative name and hash of every file in the folders."""
    return [
        (str(path.relative_to(folder)), file_hash(path))
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path != folder / _SEAL
    ]


@contextmanager
def one_look() -> Iterator[None]:
    """In this context files are taken not to change, so a sweep checks each build only once."""
    token = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(token)


def once(question: Hashable, answer: Callable[[], _Answer]) -> _Answer:
    """Within `one_look`, the first answer stands. Elsewhere each is worked out afresh."""
    answers = _answers.get()
    if answers is None:
        return answer()
    if question not in answers:
        answers[question] = answer()
    known: _Answer = answers[question]
    return known


def entry(
    kind: str,
    name: str,
    make: Callable[[Path], None],
    is_current: Callable[[Path], bool] | None = None,
) -> Path:
    """The folder `<cache>/<kind>/<name>`, which `make` fills unless it is undamaged and current.

    One process makes it while the others wait. It appears by a rename, so it is whole or absent.
    """
    final = cache_dir() / kind / name

    def is_good() -> bool:
        try:
            return (final / _SEAL).read_text() == _seal(final) and (
                not is_current or is_current(final)
            )
        except (OSError, ValueError):
            return False

    def ensure() -> Path:
        try:
            if not is_good():
                _fill(final, make, is_good)
        except OSError as error:
            raise RunError(f"{UNWRITABLE} in {cache_dir()}: {error}") from error
        return final

    return ensure() if is_current else once(final, ensure)


def _seal(folder: Path) -> str:
    return key_of(folder_hashes([folder]))


def _fill(final: Path, make: Callable[[Path], None], is_good: Callable[[], bool]) -> None:
    # Imported here because it is slow to load, and `pkbench cc` starts once for each file.
    from filelock import FileLock

    parent, name = final.parent, final.name
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / f".{name}.lock"):
        if is_good():
            return
        for abandoned in parent.glob(f".{name}.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(
            prefix=f".{name}.partial-", dir=parent, ignore_cleanup_errors=True
        ) as scratch:
            partial = Path(scratch) / "new"
            partial.mkdir()
            make(partial)
            (partial / _SEAL).write_text(_seal(partial))
            if os.path.lexists(final):
                final.rename(Path(scratch) / "old")
            partial.rename(final)
