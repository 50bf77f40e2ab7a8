"""The keys that were swept, and the rows that differ in one of them alone."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value, machine_values
from pkbench_analysis.rows.slices import RUN_KEYS, Slice, one_slice, partition
from pkbench_analysis.rows.views import equal_caches

# Large caches hardly miss, which would hide the effect of the key being swept.
_TELLING_SIZES = dict.fromkeys(SIZE_KEYS, 4096)


def machine_keys(rows: Sequence[Result]) -> dict[str, int]:
    """Each machine key that has several values in the rows, and how many."""
    counts = {key: len(seen - {None}) for key, seen in machine_values(rows).items()}
    # A plug-in's source differs between rows when it was edited, which is no sweep.
    return {
        key: count
        for key, count in counts.items()
        if count > 1 and key != "machine_name" and not key.endswith(".source")
    }


def keys(rows: Sequence[Result]) -> list[str]:
    """`l1`, and every machine or run key that has several values."""
    runs = [key for key in RUN_KEYS if len(set(map(attrgetter(key), rows))) > 1]
    return ["l1", *machine_keys(rows), *runs]


def slices(rows: Sequence[Result], key: str) -> list[Slice]:
    """All those in which some workload has two values of the key."""
    return list(filter(_has_a_line, partition(_having(rows, key), _varied(key))))


def best_slice(rows: Sequence[Result], key: str) -> Slice:
    needs = f"a workload at two or more values of {key}, with all else equal"
    if key == "l1":
        needs = "a workload at two or more sizes, with I- and D-caches equal (--l1)"
    return one_slice(
        _having(rows, key), _varied(key), prefer=preferred(key), usable=_has_a_line, needs=needs
    )


def preferred(key: str) -> Mapping[str, Value]:
    return {} if key in ("l1", *SIZE_KEYS) else _TELLING_SIZES


def _varied(key: str) -> Sequence[str]:
    return SIZE_KEYS if key == "l1" else (key,)


def _having(rows: Sequence[Result], key: str) -> Sequence[Result]:
    """Unequal caches have no `l1`, and a machine without a plug-in has none of its parameters."""
    if key == "l1":
        return equal_caches(rows)
    if key in (*MACHINE_KEYS, *RUN_KEYS):
        return rows
    return [row for row in rows if row.value(key) is not None]


def _has_a_line(found: Slice) -> bool:
    return len(found.rows) > len({row.workload for row in found.rows})
