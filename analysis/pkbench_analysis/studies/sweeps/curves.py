"""The paper's Figure 5, and its general form: any metric against any swept key."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.render.layouts.curves import curve_plots
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import MISS_RATES, SIZE_KEYS, Result, machine_values
from pkbench_analysis.rows.slices import RUN_KEYS, Slice, one_slice
from pkbench_analysis.rows.views import narrowed, one_by_one
from pkbench_analysis.rows.wording import key_title, listing

_TIME = ("cpi", "memory_stall_percent")
# Large caches hardly miss, which would hide the effect of the key being swept.
_TELLING_SIZES = dict.fromkeys(SIZE_KEYS, 4096)


def miss_curves(rows: Sequence[Result]) -> Iterator[Plot]:
    title = "Instruction and data cache misses per 1000 instructions against cache size"
    return curve_plots(_swept(one_by_one(rows), "l1"), "l1", MISS_RATES, "fig5-misses", title)


def sweep_plots(rows: Sequence[Result], key: str, metrics: Sequence[str] = ()) -> Iterator[Plot]:
    """The metrics, or those that the key bears on, for the workloads that were swept over it."""
    if key not in ("l1", *RUN_KEYS, *MACHINE_KEYS, *machine_values(rows)) or key == "machine_name":
        raise AnalysisError(
            f"{key} is not something that a sweep sets; give a machine key such as l1.ways, "
            f"or l1, {', '.join(RUN_KEYS)}"
        )
    if len(metrics) > 4:
        raise AnalysisError("one figure holds at most four metrics")
    found = _swept(rows, key)
    if key != "l1":
        names = {name for name, own in found.by_workload.items() if len(own) > 1}
        found = narrowed(found, lambda row: row.workload in names)
    name = "-".join(["sweep", key, *metrics]).replace(".", "-").replace("_", "-")
    if not metrics:
        on_caches = key.startswith("l1") or key in (*SIZE_KEYS, "line_bytes", "replacement")
        metrics = (*MISS_RATES, "cpi") if on_caches or key == "core.fetch_ahead" else _TIME
    require_measured(found, metrics)
    words = [_in_sentence(key_title(each)) for each in (*metrics, key)]
    title = f"{key_title(metrics[0])}{listing(['', *words[1:-1]])} against {words[-1]}"
    return curve_plots(found, key, metrics, name, title)


def every_sweep(rows: Sequence[Result]) -> Iterator[Plot]:
    """A figure for each machine key that was swept, past what the paper's figures show."""
    values = machine_values(rows)
    drawn = False
    for key, seen in values.items():
        if key == "machine_name" or len(seen) < (3 if key == "mem_latency" else 2):
            continue
        if key in SIZE_KEYS and len(values[SIZE_KEYS[key == SIZE_KEYS[0]]]) > 1:
            continue
        try:
            yield from sweep_plots(rows, key)
            drawn = True
        except Unsupported:
            continue
    if not drawn:
        raise Unsupported("needs a sweep of a machine key, such as `pkbench sweep associativity`")


def require_measured(found: Slice, metrics: Sequence[str]) -> None:
    for metric in metrics:
        if not any(isinstance(row.value(metric), int | float) for row in found.rows):
            raise AnalysisError(
                f"{metric} is not a number that these rows have, so it cannot be drawn"
            )


def _in_sentence(title: str) -> str:
    return title if title.startswith(("I-", "D-", "TLB")) else title[0].lower() + title[1:]


def _swept(rows: Sequence[Result], key: str) -> Slice:
    def has_a_line(found: Slice) -> bool:
        return len(found.rows) > len({row.workload for row in found.rows})

    if key == "l1":
        equal = [row for row in rows if row.icache_bytes == row.dcache_bytes]
        needs = "a workload at two or more sizes, with I- and D-caches equal (--l1)"
        return one_slice(equal, SIZE_KEYS, usable=has_a_line, needs=needs)
    return one_slice(
        rows,
        (key,),
        prefer={} if key in SIZE_KEYS else _TELLING_SIZES,
        usable=has_a_line,
        needs=f"a workload at two or more values of {key}, with all else equal",
    )
