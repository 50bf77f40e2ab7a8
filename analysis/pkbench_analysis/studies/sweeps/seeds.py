"""How far results move from one seed to another."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result, sampled
from pkbench_analysis.rows.seeds import unmoved_by_seed
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import SMALL_CACHES
from pkbench_analysis.rows.wording import short_number

_SPREAD = "Range over seeds"
_SUMMARY = ("least", "mean", "most")
_HOW = "A range is the highest less the lowest; percentages are of the median."


def _range(rows: Sequence[Result], key: str, *, percent: bool = False) -> float:
    values: list[float] = [getattr(row, key) for row in rows]
    return (max(values) - min(values)) * (100 / median(values) if percent else 1)


def _ranges(rows: Sequence[Result]) -> list[float]:
    relative = [_range(rows, key, percent=True) for key in ("cycles", "instructions")]
    return [*relative, _range(rows, "icache_mpki"), _range(rows, "dcache_mpki")]


def _cycles(rows: Sequence[Result], has_spread: bool) -> list[float | None]:
    cycles = [row.cycles for row in rows]
    least, most = (min(cycles), max(cycles)) if has_spread else (None, None)
    return [least, fmean(cycles), most]


def _percent(spread: float) -> str:
    return f"{spread:.1f}" if spread >= 1 else short_number(spread)


def _repeated(found: Slice) -> bool:
    return len(found.rows) > len({row.workload for row in found.rows})


def seed_spread(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    whole = one_slice(
        rows if len({row.seed for row in sampled(rows)}) > 1 else (),
        ("seed",),
        prefer=dict(zip(SIZE_KEYS, SMALL_CACHES, strict=True)),
        usable=_repeated,
        needs="a workload under two or more seeds, such as `pkbench sweep seeds`",
    )
    repeated = {name for name, own in whole.by_workload.items() if len(own) > 1}
    found = whole.only(repeated, "swept under one seed")
    unmoved = unmoved_by_seed(found.rows)
    ranges = {name: _ranges(own) for name, own in found.by_workload.items() if name not in unmoved}
    spreads = {name: own[0] for name, own in ranges.items()}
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
            *(Column(f"{each}_cycles", each.capitalize(), ",.0f", "Cycles") for each in _SUMMARY),
        ],
        [
            [
                name,
                len(own),
                median(row.cycles for row in own),
                *ranges.get(name, [None] * 4),
                *_cycles(own, name in ranges),
            ]
            for name, own in found.by_workload.items()
        ],
        (*found.notes, _HOW),
        found.left_out,
    )
    if not spreads:
        return
    widest = max(spreads, key=lambda name: spreads[name])
    headline = (
        f"Over {len(found.by_workload[widest])} seeds, the cycles of {widest} have a range of "
        f"{_percent(spreads[widest])}%"
    )
    if len(spreads) > 1:
        middle = _percent(median(spreads.values()))
        headline += f", the widest of {len(spreads)} workloads; their median range is {middle}%"
    yield Finding(f"{headline}.", " ".join((_HOW, *found.notes))).resting_on(found.rows)
