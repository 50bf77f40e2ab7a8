"""The paper's Figure 5, and its general form: any metric against any swept key."""

import re
from collections.abc import Iterator, Sequence

from pkbench_analysis.energy.metrics import why_missing
from pkbench_analysis.energy.unknown import unpriced_changes
from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.render.layouts.curves import curve_plots
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.metrics import inputs_of
from pkbench_analysis.rows.originals import with_originals
from pkbench_analysis.rows.result import MISS_RATES, SIZE_KEYS, Result, machine_values
from pkbench_analysis.rows.slices import RUN_KEYS, Slice
from pkbench_analysis.rows.views import one_by_one
from pkbench_analysis.rows.wording import in_sentence, key_title, listing
from pkbench_analysis.studies.sweeps import swept

_TIME = ("cpi", "memory_stall_percent")
_CACHES = (*MISS_RATES, "cpi")
_PREFETCHES = ("useful_prefetches", "late_prefetches", "memory_read_bytes", "cpi")
# What a key bears on, by the start of its name. The first that fits is taken.
_METRICS: dict[str | tuple[str, ...], Sequence[str]] = {
    "icache.prefetch": ("icache_mpki", *_PREFETCHES),
    "dcache.prefetch": ("dcache_mpki", *_PREFETCHES),
    ("icache.victim", "dcache.victim"): ("victim_hits", "cpi"),
    ("dcache.write", "dcache.allocate"): ("dcache_mpki", "memory_write_bytes", "cpi"),
    "icache.": ("icache_mpki", "cpi"),
    "dcache.": ("dcache_mpki", "cpi"),
    "l2.hit_cycles": _TIME,
    ("flash.", "core.model"): ("cycles", *_TIME),
    "l2.": ("memory_read_bytes", "cpi"),
    ("l1", *SIZE_KEYS, "line_bytes", "replacement", "scratchpad.", "core.fetch_ahead"): _CACHES,
}


def miss_curves(rows: Sequence[Result]) -> Iterator[Plot]:
    title = "Instruction and data cache misses per 1000 instructions against cache size"
    return curve_plots(
        with_originals(one_by_one(rows, lambda own: swept.best_slice(own, "l1"))),
        "l1",
        MISS_RATES,
        "fig5-misses",
        title,
    )


def sweep_plots(rows: Sequence[Result], key: str, metrics: Sequence[str] = ()) -> Iterator[Plot]:
    """The metrics, or those that the key bears on, for the workloads that were swept over it."""
    if key not in ("l1", *RUN_KEYS, *MACHINE_KEYS, *machine_values(rows)) or key == "machine_name":
        raise AnalysisError(
            f"{key} is not something that a sweep sets; give a machine key such as l1.ways, "
            f"or l1, {', '.join(RUN_KEYS)}"
        )
    if len(metrics) > 4:
        raise AnalysisError("one figure holds at most four metrics")
    if unpriced_changes(inputs_of(metrics), [key]):
        raise AnalysisError(f"the area that {key} would change is not known, so it is not drawn")
    found = swept.best_slice(rows, key)
    if key != "l1":
        names = {name for name, own in found.by_workload.items() if len(own) > 1}
        found = found.only(names, f"swept at one value of {key}")
    name = file_name("sweep", key, *metrics)
    metrics = metrics or [each for each in _usual_metrics(key) if _measured(found, each)]
    require_measured(found, metrics)
    words = [in_sentence(key_title(each)) for each in (*metrics, key)]
    title = f"{key_title(metrics[0])}{listing(['', *words[1:-1]])} against {words[-1]}"
    return curve_plots(found, key, metrics, name, title)


def every_sweep(rows: Sequence[Result]) -> Iterator[Plot]:
    """A figure for each machine key that was swept, past what the paper's figures show."""
    counts = swept.machine_keys(rows)
    drawn = False
    for key, count in counts.items():
        on_grid = key in SIZE_KEYS and counts.keys() >= {*SIZE_KEYS}
        if on_grid or (key == "mem_latency" and count < 3):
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
        if not _measured(found, metric):
            fault = f"{metric} is not a number that these rows have, so it cannot be drawn."
            raise AnalysisError(" ".join([fault, *why_missing(found.rows, inputs_of([metric]))]))


def file_name(*words: str) -> str:
    return re.sub("[^a-z0-9]+", "-", "-".join(words).lower())


def _measured(found: Slice, metric: str) -> bool:
    return any(isinstance(row.value(metric), int | float) for row in found.rows)


def _usual_metrics(key: str) -> Sequence[str]:
    # An undeclared key is a parameter of a plug-in, which is a part of a cache.
    otherwise = _TIME if key in (*MACHINE_KEYS, *RUN_KEYS) else _CACHES
    return next((own for start, own in _METRICS.items() if key.startswith(start)), otherwise)
