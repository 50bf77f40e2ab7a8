"""How much cache a set of workloads needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.slices import partition

# What "within reach of ideal memory" means, unless the user gives a margin.
MARGIN_PERCENT = 5


@dataclass(frozen=True)
class Design:
    """A pair of caches, and the time over ideal memory of the workload that loses most.

    Unless `simulated`, some workload's time is its I-cache stalls at this I size plus its D-cache
    stalls at this D size, each taken from a point with another size of the other cache.
    """

    icache_bytes: int
    dcache_bytes: int
    slowdown_percent: float
    worst_workload: str
    simulated: bool

    @property
    def total_bytes(self) -> int:
        return self.icache_bytes + self.dcache_bytes


def designs(rows: Sequence[Result]) -> list[Design]:
    """Each pair of an I size and a D size that every workload has, the smallest total first.

    The rows must differ in workload and cache sizes alone.
    """
    slices = partition(rows, SIZE_KEYS)
    if len(slices) != 1:
        raise AnalysisError("cache sizes can be compared only within one machine, build and run")
    each = {name: _slowdowns(own) for name, own in slices[0].by_workload.items()}
    found = []
    for pair in set.intersection(*map(set, each.values())):
        worst = max(each, key=lambda name: each[name][pair][0])
        simulated = all(points[pair][1] for points in each.values())
        found.append(Design(*pair, each[worst][pair][0], worst, simulated))
    return sorted(found, key=lambda d: (d.total_bytes, d.slowdown_percent, d.icache_bytes))


def _slowdowns(rows: Sequence[Result]) -> dict[tuple[int, int], tuple[float, bool]]:
    # Where there is a choice, a cache's stalls come from beside the largest other cache.
    by_icache = {row.icache_bytes: row for row in sorted(rows, key=lambda row: row.dcache_bytes)}
    by_dcache = {row.dcache_bytes: row for row in sorted(rows, key=lambda row: row.icache_bytes)}
    summed = {
        (i.icache_bytes, d.dcache_bytes): (
            100 * (i.memory_stalls[0] + d.memory_stalls[1]) / i.ideal_cycles,
            False,
        )
        for i, d in product(by_icache.values(), by_dcache.values())
    }
    return summed | {(r.icache_bytes, r.dcache_bytes): (r.slowdown_percent, True) for r in rows}


def smallest_within(rows: Sequence[Result], margin_percent: float) -> Design | None:
    """The least I + D that keeps every workload within the margin; None if no swept size does."""
    return next((d for d in designs(rows) if d.slowdown_percent <= margin_percent), None)


def pareto_front(ordered: Sequence[Design]) -> list[Design]:
    """Those of `designs`' answer that are faster than every design of their size or smaller."""
    front: list[Design] = []
    for design in ordered:
        if not front or design.slowdown_percent < front[-1].slowdown_percent:
            front.append(design)
    return front
