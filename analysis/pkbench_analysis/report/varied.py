"""Putting into words what some rows vary: which keys, which of them together, and how fully."""

from collections.abc import Iterator, Sequence
from math import prod

from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.slices import RUN_KEYS, value_order
from pkbench_analysis.rows.wording import in_sentence, key_title, listing, value_text

_MOST_VALUES = 4
_MACHINE = "machine_name"


def varied_sentences(rows: Sequence[Result], keys: Sequence[str]) -> Iterator[str]:
    """A list of keys alone would read as their whole grid, so this says how much of it was run."""
    if not keys:
        return
    runs = [key for key in keys if key in RUN_KEYS]
    points = {(row.machine_json, *map(row.value, runs)): row for row in rows}.values()
    columns = {key: [row.value(key) for row in points] for key in keys}
    of_machines = _set_by_machine(columns)
    axes = _changing_together({k: v for k, v in columns.items() if k not in of_machines})
    yield f"We varied {'; '.join(_axis_text(axis, columns) for axis in axes)}."
    settings = set(zip(*columns.values(), strict=True))
    grid = prod(len(set(columns[axis[0]])) for axis in axes)
    if len(axes) > 1:
        share = "all" if len(settings) == grid else f"{len(settings):,} of the"
        yield f"We ran {share} {grid:,} combinations of those."
    if of_machines:
        titles = [_title(key) for key in of_machines]
        yield f"The machines themselves differ in {listing(titles)}."
    ran = {(row.workload, row.machine_id, *map(row.value, runs)) for row in rows}
    if len(ran) < len({each[0] for each in ran}) * len({each[1:] for each in ran}):
        yield "Not every workload ran at every one of those points."


def _set_by_machine(columns: dict[str, list[Value]]) -> list[str]:
    """The keys that have one value on each named machine, and so were not swept."""
    if not (names := columns.get(_MACHINE)):
        return []
    keys = (key for key in columns if key != _MACHINE and key not in RUN_KEYS)
    return [k for k in keys if len(set(zip(names, columns[k], strict=True))) == len(set(names))]


def _title(key: str) -> str:
    return "machine" if key == _MACHINE else in_sentence(key_title(key))


def _changing_together(columns: dict[str, list[Value]]) -> list[list[str]]:
    """Keys that divide the points in the same way are one axis of the sweep."""
    axes: dict[tuple[int, ...], list[str]] = {}
    for key, values in columns.items():
        seen: dict[Value, int] = {}
        axes.setdefault(tuple(seen.setdefault(v, len(seen)) for v in values), []).append(key)
    return list(axes.values())


def _axis_text(axis: Sequence[str], columns: dict[str, list[Value]]) -> str:
    titles = [_title(key) for key in axis]
    spans = [_span(key, columns[key]) for key in axis]
    if len(axis) > 1 and all(columns[key] == columns[axis[0]] for key in axis):
        return f"{listing(titles, len(axis))} together, always equal, over {spans[0]}"
    first, *others = (f"{title} over {span}" for title, span in zip(titles, spans, strict=True))
    return f"{first}, and with it {listing(others, len(others))}" if others else first


def _span(key: str, values: Sequence[Value]) -> str:
    own = sorted(set(values) - {None}, key=value_order)
    texts = [value_text(key, value) for value in own]
    ranged = len(own) > _MOST_VALUES and not isinstance(own[-1], str)
    return f"{len(own)} values from {texts[0]} to {texts[-1]}" if ranged else listing(texts, 12)
