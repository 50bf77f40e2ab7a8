"""The types of the API's arguments. Most take one value or several."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar, overload

from pkbench.errors import PkbenchError

File = str | os.PathLike[str]
Files = File | Iterable[File]
Words = str | Iterable[str]
# Text may stand for several values, as "1KB,4KB" and "1KB..8KB" do.
Values = int | str | Iterable[int | str]
T = TypeVar("T")


@overload
def listed(given: Words | None) -> list[str]: ...
@overload
def listed(given: Files | None) -> list[File]: ...
@overload
def listed(given: object) -> list[object]: ...
def listed(given: object) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def words(given: Words | None) -> list[str]:
    """Text may hold several words, with commas between them."""
    return [word.strip() for text in listed(given) for word in text.split(",") if word.strip()]


def path(given: File) -> Path:
    """A leading `~` is expanded, as no shell has done it. A file may still be named `~a.c`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def paths(given: Files | None) -> list[Path]:
    return list(map(path, listed(given)))


def names(given: Files | None) -> list[str]:
    """For an option that takes a shipped name or a file. As a Path, `./name` would be `name`."""
    return [os.fspath(each) for each in listed(given)]


def only(name: str, values: Sequence[T]) -> T:
    if len(set(values)) != 1:
        raise PkbenchError(f"this command runs one point, but {name} has {len(values)} values")
    return values[0]


def refuse_unless_folder(out: Path | None) -> None:
    """Checked before long work, so that the work is not lost for want of a place to write."""
    if out and out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
