"""Writing a figure's or table's files, so that no further page of an earlier run stays beside them.

A folder may hold the user's files too. So each further page is recorded with its digest, and only
one that is still as it was written is ever removed.
"""

import hashlib
import re
from pathlib import Path

from pkbench_analysis.output import write_file

_RECORD = ".pkbench-pages"
_FURTHER_PAGE = re.compile(r"(.+)-[0-9]{1,2}")


def write_page(folder: Path, name: str, suffix: str, content: bytes) -> None:
    """Pages are NAME, NAME-2 and so on, and must be written in that order."""
    record = folder / _RECORD
    before = record.read_text(errors="replace").splitlines() if record.is_file() else []
    digests = {file: digest for digest, _, file in (line.partition(" ") for line in before)}
    write_file(folder / f"{name}.{suffix}", content)
    further = re.compile(rf"{re.escape(name)}-[0-9]+\.({re.escape(suffix)}|caption\.txt)")
    for file in list(filter(further.fullmatch, digests)):
        path, digest = folder / file, digests.pop(file)
        if path.is_file() and _digest(path.read_bytes()) == digest:
            path.unlink()
    if _FURTHER_PAGE.fullmatch(name):
        digests[f"{name}.{suffix}"] = _digest(content)
    after = [f"{digest} {file}" for file, digest in sorted(digests.items())]
    if after and after != before:
        write_file(record, "\n".join([*after, ""]).encode())
    elif before and not after:
        record.unlink()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
