"""Rows as a table for reading: what tells them apart, then the main measurements."""

from collections.abc import Sequence
from operator import attrgetter

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.caveats import caveats
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value, columns_of, machine_values
from pkbench_analysis.rows.slices import RUN_KEYS, describe, value_order, workload_order
from pkbench_analysis.rows.wording import counted

MEASUREMENTS = (
    "instructions",
    "cycles",
    "cpi",
    "icache_mpki",
    "dcache_mpki",
    "memory_stall_percent",
)
_TITLES = {
    "icache_bytes": "I-cache bytes",
    "dcache_bytes": "D-cache bytes",
    "mem_latency": "Latency",
    "cpi": "CPI",
    "icache_mpki": "I-miss /1000",
    "dcache_mpki": "D-miss /1000",
    "memory_stall_percent": "Memory stall %",
}


def conditions(rows: Sequence[Result]) -> tuple[list[str], dict[str, Value]]:
    """The run and machine keys in which the rows differ, and the values of the others."""
    runs = set(map(attrgetter(*RUN_KEYS), rows))
    values = {key: {run[index] for run in runs} for index, key in enumerate(RUN_KEYS)}
    values |= machine_values(rows)
    varied = [key for key, seen in values.items() if len(seen) > 1]
    varied.sort(key=lambda key: key in SIZE_KEYS)
    return varied, {key: seen.pop() for key, seen in values.items() if key not in varied}


def in_order(rows: Sequence[Result]) -> list[Result]:
    """By workload, then by how it was run, then by machine, with cache sizes changing fastest."""
    values = machine_values(rows)
    varied = [key for key in values if len(values[key]) > 1]
    varied.sort(key=lambda key: key in SIZE_KEYS)
    names = sorted({row.workload: row for row in rows}.values(), key=workload_order)
    machines = sorted(
        {row.machine_json: row for row in rows}.values(),
        key=lambda row: [value_order(row.value(key)) for key in varied],
    )
    name_rank = {row.workload: rank for rank, row in enumerate(names)}
    machine_rank = {row.machine_json: rank for rank, row in enumerate(machines)}
    run_of = attrgetter(*RUN_KEYS)
    return sorted(
        rows, key=lambda r: (name_rank[r.workload], run_of(r), machine_rank[r.machine_json])
    )


def results_table(
    rows: Sequence[Result],
    keys: Sequence[str] = (),
    limit: int | None = None,
    also: Sequence[str] = (),
) -> Table:
    """The first `limit` rows. Whatever differs between rows is a column, whichever `keys` are."""
    varied, fixed = conditions(rows)
    shown = list(dict.fromkeys(["workload", *varied, *(keys or MEASUREMENTS), *also]))
    head = rows[:limit]
    cells = columns_of(head, shown)
    columns = [
        Column(
            key, _TITLES.get(key, key.capitalize() if key.isalpha() else key), _style(key, values)
        )
        for key, values in zip(shown, cells, strict=True)
    ]
    title = counted(len(rows), "result")
    if len(head) < len(rows):
        title = f"The first {len(head):,} of {title}"
    return Table(
        "results",
        title,
        columns,
        list(zip(*cells, strict=True)),
        (describe(fixed, rows), *caveats(rows)),
    )


def _style(key: str, values: Sequence[Value]) -> str | None:
    kinds = set(map(type, values))
    if float in kinds:
        return ",.2f"
    return None if int not in kinds else "d" if key in ("seed", "run_id", *SIZE_KEYS) else ","
