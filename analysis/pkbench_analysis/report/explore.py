"""The data of the report's Explore view.

The page never groups rows itself. It is given each key's slices, as the guard against mixing made
them, and draws one slice at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.browse import MEASUREMENTS
from pkbench_analysis.render.layouts.axes import is_geometric, metric_title
from pkbench_analysis.render.layouts.pages import arranged, group_title, own_colour
from pkbench_analysis.render.look import current
from pkbench_analysis.render.style import COLOURS
from pkbench_analysis.rows.declarations import DECLARATIONS, MACHINE_KEYS
from pkbench_analysis.rows.parts import applies
from pkbench_analysis.rows.result import (
    DERIVED,
    Result,
    Value,
    columns_of,
    plugin_counter_keys,
)
from pkbench_analysis.rows.slices import (
    RUN_KEYS,
    Slice,
    one_slice,
    partition,
    value_order,
    workload_order,
)
from pkbench_analysis.rows.wording import key_title, value_text
from pkbench_analysis.studies.sweeps import swept

# Past this, every metric of every row would make the page too large to open.
_MOST_ROWS_FOR_ALL_METRICS = 50_000
_FIRST = ("machine_name", *RUN_KEYS)


def explore_data(rows: Sequence[Result]) -> dict[str, Any]:
    workloads = arranged(sorted({row.workload: row for row in rows}.values(), key=workload_order))
    places = {row.workload: place for place, row in enumerate(workloads)}
    numbers = {row.run_id: number for number, row in enumerate(rows)}
    all_metrics = len(rows) <= _MOST_ROWS_FOR_ALL_METRICS
    notes: dict[str, int] = {}
    axes = [_axis(rows, key, numbers, notes) for key in swept.keys(rows)]
    return {
        "workloads": [
            {
                "name": row.workload,
                "label": current().label(row.workload) or row.workload,
                "suite": row.suite,
                "group": group_title(row),
                "colour": own_colour(row),
            }
            for row in workloads
        ],
        "workloadOf": [places[row.workload] for row in rows],
        "metrics": list(_metrics(rows, all_metrics)),
        "allMetrics": all_metrics,
        "axes": [*filter(None, axes), _axis(rows, "workload", numbers, notes)],
        "notes": list(notes),
        "colours": COLOURS,
    }


def _metrics(rows: Sequence[Result], every: bool) -> Iterator[dict[str, Any]]:
    counters = [key for key in DECLARATIONS if key not in MACHINE_KEYS and key in Result._fields]
    others = [*DERIVED, *counters, *plugin_counter_keys(rows)] if every else []
    keys = list(dict.fromkeys(["cpi", *MEASUREMENTS, *others]))
    columns = dict(zip(keys, columns_of(rows, keys), strict=True))
    for key in energy.TITLES if every else ():
        columns[key] = [energy.value(row, key) for row in rows]
    for key, values in columns.items():
        if key != "l1" and any(isinstance(value, int | float) for value in values):
            title = energy.TITLES.get(key) or metric_title(key, "")
            notes = energy.assumptions(rows, [key])
            yield {"key": key, "title": title, "values": values, "notes": notes}


def _axis(
    rows: Sequence[Result], key: str, numbers: dict[int, int], notes: dict[str, int]
) -> dict[str, Any] | None:
    """None if no workload has two values of the key with all else equal."""
    try:
        first = one_slice(rows) if key == "workload" else swept.best_slice(rows, key)
    except Unsupported:
        return None
    offered = partition(rows) if key == "workload" else swept.slices(rows, key)
    offered.sort(key=lambda found: found.fixed != first.fixed)
    values = sorted({row.value(key) for each in offered for row in each.rows}, key=value_order)
    steps = {value: step for step, value in enumerate(values)}
    conditions = _conditions(offered)
    return {
        "key": key,
        "title": key_title(key),
        "values": values,
        "texts": [value_text(key, value) for value in values],
        "geometric": is_geometric(key, values),
        "conditions": [
            {"title": title, "choices": list(dict.fromkeys(text for _, text in sorted(own)))}
            for title, own in conditions.items()
        ],
        "slices": [
            {
                "at": [own[number][1] for own in conditions.values()],
                "rows": [numbers[row.run_id] for row in found.rows],
                "steps": [steps[row.value(key)] for row in found.rows],
                "notes": notes.setdefault(" ".join(found.notes), len(notes)),
            }
            for number, found in enumerate(offered)
        ],
    }


def _conditions(offered: Sequence[Slice]) -> dict[str, list[tuple[tuple[float, str], str]]]:
    """What tells the slices apart: by title, each slice's place in order and its value in words.

    Keys that always change together are one condition, and a machine's name stands for its keys.
    """
    keys = dict.fromkeys([*_FIRST, *(key for found in offered for key in found.fixed)])
    together: dict[tuple[int, ...], list[str]] = {}
    for key in keys:
        seen: dict[Value, int] = {}
        pattern = tuple(seen.setdefault(found.fixed.get(key), len(seen)) for found in offered)
        if len(seen) > 1:
            together.setdefault(pattern, []).append(key)
    return {
        ", ".join(map(_title, own)): [
            (
                value_order(found.fixed.get(own[0]) or 0),
                ", ".join(_text(key, found.fixed) for key in own),
            )
            for found in offered
        ]
        for own in (each[:1] if each[0] == _FIRST[0] else each for each in together.values())
    }


def _title(key: str) -> str:
    return "Machine" if key == "machine_name" else key_title(key)


def _text(key: str, fixed: Mapping[str, Value]) -> str:
    """A stored machine leaves out a key that changes nothing."""
    if (value := fixed.get(key)) is not None:
        return value_text(key, value)
    if key not in MACHINE_KEYS:
        return "unused"
    declared = MACHINE_KEYS[key]
    if not applies(key, fixed):
        return "does not apply"
    return f"as {declared.follows}" if declared.follows else value_text(key, declared.usual)
