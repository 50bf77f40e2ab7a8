"""Writing the files of figures and tables, so that none of an earlier run stays stale beside them.

A folder may hold the user's files too. So a hidden record has the digest of each file that may need
to be removed, and only one that is still as it was written ever is.
"""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pkbench_analysis.output import write_file

_RECORD = ".pkbench-pages"
_LINE = re.compile(r"([0-9a-f]{64}) (\w[\w.-]*)(?: (.+))?")
_FURTHER_PAGE = re.compile(r"(.+)-[0-9]{1,2}")


class _Written(NamedTuple):
    digest: str
    maker: str = ""


def write_page(folder: Path, name: str, suffix: str, content: bytes) -> str:
    """Gives the file's name. Pages are NAME, NAME-2 and so on, and are written in that order."""
    file = f"{name}.{suffix}"
    further = re.compile(rf"{re.escape(name)}-[0-9]+\.({re.escape(suffix)}|caption\.txt)")
    write_file(folder / file, content)
    with _record(folder) as record:
        _remove(folder, record, filter(further.fullmatch, record))
        if _FURTHER_PAGE.fullmatch(name) or file in record:
            record[file] = _Written(_digest(content), record[file].maker if file in record else "")
    return file


def remove_stale(
    folder: Path, written: Mapping[str, Collection[str]], made: Iterable[str] = ()
) -> None:
    """Removes each figure or table that one of these makers wrote before, but not this time.

    `written` has the files of every maker that ran, even if it made none. A figure that was
    written, or `made` but not written, keeps its files of the formats that were not asked for.
    """
    renewed = {_stem(file) for files in written.values() for file in files}.union(made)
    with _record(folder) as record:
        theirs = (file for file, each in record.items() if each.maker in written)
        _remove(folder, record, (file for file in theirs if _stem(file) not in renewed))
        for maker, files in written.items():
            paths = filter(Path.is_file, (folder / file for file in files))
            for path in paths:
                # A figure that is asked for again by its file's name stays its first maker's.
                is_own_name = maker == _stem(path.name) and path.name in record
                first = record[path.name].maker if is_own_name else ""
                record[path.name] = _Written(_digest(path.read_bytes()), first or maker)


def _stem(file: str) -> str:
    return file.partition(".")[0]


def _remove(folder: Path, record: dict[str, _Written], files: Iterable[str]) -> None:
    for file in list(files):
        path, digest = folder / file, record.pop(file).digest
        if path.is_file() and _digest(path.read_bytes()) == digest:
            path.unlink()


@contextmanager
def _record(folder: Path) -> Iterator[dict[str, _Written]]:
    """The record by file, which is saved again if it changes. It names no other folder's file."""
    path = folder / _RECORD
    lines = path.read_text(errors="replace").splitlines() if path.is_file() else []
    before = {m[2]: _Written(m[1], m[3] or "") for m in map(_LINE.fullmatch, lines) if m}
    record = dict(before)
    yield record
    if record and record != before:
        lines = [
            f"{each.digest} {file} {each.maker}".strip() for file, each in sorted(record.items())
        ]
        write_file(path, "\n".join([*lines, ""]).encode())
    elif before and not record:
        path.unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
