"""The marks of secrets: a shipped workload has them only in the build that is checked for leaks.

A call would move its code and change its counts, so every other build is as if it had no marks.
"""

import re
from dataclasses import dataclass, fields, replace
from pathlib import Path

from pkbench.catalog.workload import LibraryUse, Workload
from pkbench.paths import BENCHMARKS

# Line tables and inlined calls. GCC makes the same code with and without it.
_LINES = "-g1"
_MARKS = re.compile(
    rb"^ *pkbench_(?:secret|public)\(.*\n|^#ifndef PKBENCH_NO_MARKS\n(?s:.*?)^#endif.*\n",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Marked(Workload):
    """A workload that is built with its marks and its source lines.

    Without `library_lines` it links the archives that sweeps use, and so compiles again only a
    library that has marks of its own.
    """

    library_lines: bool = True


def marked(workload: Workload, *, library_lines: bool = True) -> Marked:
    values = {field.name: getattr(workload, field.name) for field in fields(Workload)}
    values["libraries"] = tuple(map(_with_marks, workload.libraries))
    return Marked(**values, library_lines=library_lines)


def _with_marks(use: LibraryUse) -> LibraryUse:
    """A library that has marks of its own is listed with the variable `marks`."""
    return (
        replace(use, variables={**use.variables, "marks": 1}) if "marks" in use.variables else use
    )


def own_flags(workload: Workload, *, shipped: bool) -> tuple[str, ...]:
    if isinstance(workload, Marked):
        return (_LINES,)
    return ("-DPKBENCH_NO_MARKS",) if shipped else ()


def library_flags(workload: Workload) -> tuple[str, ...]:
    return (_LINES,) if isinstance(workload, Marked) and workload.library_lines else ()


def link_flag(workload: Workload) -> str:
    return _LINES if isinstance(workload, Marked) else "-Wl,--strip-debug"


def as_measured(source: Path) -> bytes:
    """The text that a program's size and version go by, which for a shipped one has no marks."""
    text = source.read_bytes()
    # A variant compiles copies, which keep their whole paths under a folder of the cache.
    return _MARKS.sub(b"", text) if f"{BENCHMARKS}/" in str(source) else text
