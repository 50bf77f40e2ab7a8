"""How far results move from one seed to another."""

from collections.abc import Iterator, Sequence
from statistics import median

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import SMALL_CACHES, narrowed
from pkbench_analysis.studies.modern.operations import varies_with_seed

_SPREAD = "Range over seeds"
_HOW = "A range is the highest less the lowest; percentages are of the median."


def _range(rows: Sequence[Result], key: str, *, percent: bool = False) -> float:
    values: list[float] = [getattr(row, key) for row in rows]
    return (max(values) - min(values)) * (100 / median(values) if percent else 1)


def _repeated(found: Slice) -> bool:
    return len(found.rows) > len({row.workload for row in found.rows})


def seed_spread(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    # ML-DSA's signing varies by design, and the modern suite has its own figure of that.
    rows = [row for row in rows if not varies_with_seed(row)]
    whole = one_slice(
        rows if len({row.seed for row in rows}) > 1 else (),
        ("seed",),
        prefer=dict(zip(SIZE_KEYS, SMALL_CACHES, strict=True)),
        usable=_repeated,
        needs="a workload under two or more seeds, such as `pkbench sweep seeds`",
    )
    found = narrowed(whole, lambda row: len(whole.by_workload[row.workload]) > 1)
    spreads = {name: _range(own, "cycles", percent=True) for name, own in found.by_workload.items()}
    yield Table(
        "seed-spread",
        "How far results move over seeds",
        [
            Column("workload", "Workload"),
            Column("seeds", "Seeds", "d"),
            Column("median_cycles", "Median cycles", ",.0f"),
            Column("cycles_range_percent", "Cycles (%)", ".2f", _SPREAD),
            Column("instructions_range_percent", "Instructions (%)", ".2f", _SPREAD),
            Column("icache_mpki_range", "I-misses per 1000", ".2f", _SPREAD),
            Column("dcache_mpki_range", "D-misses per 1000", ".2f", _SPREAD),
        ],
        [
            [
                *(name, len(own), median(row.cycles for row in own), spreads[name]),
                _range(own, "instructions", percent=True),
                *(_range(own, "icache_mpki"), _range(own, "dcache_mpki")),
            ]
            for name, own in found.by_workload.items()
        ],
        (*found.notes, _HOW),
        found.left_out,
    )
    widest = max(spreads, key=lambda name: spreads[name])
    headline = (
        f"Over {len(found.by_workload[widest])} seeds, the cycles of {widest} have a range of "
        f"{spreads[widest]:.1f}%"
    )
    if len(spreads) > 1:
        middle = median(spreads.values())
        headline += f", the widest of {len(spreads)} workloads; their median range is {middle:.1f}%"
    yield Finding(f"{headline}.", " ".join((_HOW, *found.notes)))
