"""The metrics of the Explore view's menu, with each row's value."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.browse import MEASUREMENTS
from pkbench_analysis.render.layouts.axes import metric_title
from pkbench_analysis.render.look import current
from pkbench_analysis.rows.declarations import DECLARATIONS, MACHINE_KEYS
from pkbench_analysis.rows.formulas import FormulaKey
from pkbench_analysis.rows.metrics import SPEEDUP, inputs_of, metric_notes, resolve_metric
from pkbench_analysis.rows.result import (
    DERIVED,
    OF_PREFETCHES,
    Result,
    columns_of,
    plugin_counter_keys,
)


def metrics(rows: Sequence[Result], *, every: bool) -> Iterator[dict[str, Any]]:
    """A metric that is zero or missing in every row is left out."""
    groups = {"Main": ["cpi", *MEASUREMENTS, *_formulas(rows)]}
    if every:
        groups |= {
            "Derived": [key for key in (*DERIVED, *OF_PREFETCHES) if key != "l1"],
            "Energy and area": list(energy.TITLES),
            "Counts": [k for k in DECLARATIONS if k not in MACHINE_KEYS and k in Result._fields],
            "Plug-ins' counts": plugin_counter_keys(rows),
        }
    group_of: dict[str, str] = {}
    for group, keys in groups.items():
        group_of |= {key: group for key in keys if key not in group_of}
    plain = [key for key in group_of if not isinstance(key, FormulaKey)]
    columns = dict(zip(plain, columns_of(rows, plain), strict=True))
    for key, group in group_of.items():
        values = columns.get(key) or [row.value(key) for row in rows]
        if any(value and not isinstance(value, str) for value in values):
            # The notes tell of machines and of gaps, so one row of each will do.
            kinds = {(r.machine_json, v is None): r for r, v in zip(rows, values, strict=True)}
            yield {
                "key": key,
                "title": current().label(key) or metric_title(key, ""),
                "group": group,
                "values": values,
                "notes": metric_notes(list(kinds.values()), [key]),
                "needsArea": energy.AREA in inputs_of([key]),
            }
        if key == "cycles":
            # The page works it out from the cycles, once a baseline is chosen.
            yield {"key": SPEEDUP, "title": "Speed-up", "group": group, "inverseOf": key}


def _formulas(rows: Sequence[Result]) -> Iterator[str]:
    """A look file may serve several databases, so a formula need not suit these rows."""
    for name in current().formulas:
        with suppress(AnalysisError):
            yield resolve_metric(name, rows, current().formulas)
