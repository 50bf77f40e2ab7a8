"""A table of what each array costs, and the table that is in force."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

USUAL = "90nm-lstp"
TABLES = Path(__file__).parent / "tables"
# The kinds of array in a table, and the keys that give one's shape.
KINDS = {
    "l1": ("bytes", "ways", "line_bytes"),
    "l2": ("bytes", "ways", "line_bytes"),
    "ram": ("bytes",),
    "cam": ("entries",),
}

# A kind, and the values of its keys.
Shape = tuple[str, tuple[int, ...]]


class Cost(NamedTuple):
    """An L2's access is of a line, and the others' of a word. A CAM's `read_pj` is a search."""

    read_pj: float
    write_pj: float
    leakage_mw: float
    area_mm2: float


# None is a shape that CACTI refuses. One that is absent has not been tried.
Arrays = Mapping[Shape, Cost | None]


@dataclass(frozen=True, eq=False)
class Technology:
    description: str
    clock_mhz: float
    memory_read_pj_per_byte: float
    memory_write_pj_per_byte: float
    arrays: Arrays
    cure_for_gaps: str = "`pkbench cacti` adds what a database needs"


def over_base(
    base: Technology, description: str, arrays: Arrays, *, same_technology: bool
) -> Technology:
    """A user's arrays, with the base's too only if they are known to be of one technology.

    Otherwise a ratio of two designs could be that of two processes.
    """
    description = description.rstrip(".")
    if same_technology or not any(arrays.values()):
        description = f"{description}, over {base.description}"
        return replace(base, description=description, arrays={**base.arrays, **arrays})
    cure = "add it, since its base is another technology unless it says `same_technology = true`"
    return replace(base, description=description, arrays=arrays, cure_for_gaps=cure)


def arrays_of(table: Mapping[str, Any]) -> dict[Shape, Cost | None]:
    """The arrays of a table file that is known to be well formed."""
    return {
        (kind, tuple(entry[key] for key in keys)): (
            None if entry.get("refused") else Cost(*(entry[key] for key in Cost._fields))
        )
        for kind, keys in KINDS.items()
        for entry in table.get(kind, ())
    }


def shipped_names() -> list[str]:
    return sorted(path.stem for path in TABLES.glob("*.toml"))


@cache
def shipped(name: str) -> Technology:
    table = tomllib.loads((TABLES / f"{name}.toml").read_text(encoding="utf-8"))
    scalars = {key: value for key, value in table.items() if key not in (*KINDS, "format")}
    return Technology(**scalars, arrays=arrays_of(table))


_IN_FORCE: ContextVar[Technology | None] = ContextVar("technology", default=None)


def current() -> Technology:
    return _IN_FORCE.get() or shipped(USUAL)


@contextmanager
def applied(technology: Technology | None) -> Iterator[None]:
    """Rows are priced with this table meanwhile. None is the usual one."""
    token = _IN_FORCE.set(technology)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)
