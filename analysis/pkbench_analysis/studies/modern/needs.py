"""How much cache each operation needs, and what it loses with little."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import size_text
from pkbench_analysis.studies.modern import operations
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT, Design, smallest_within

SMALL_BYTES = 1024
_USUAL_SECURITY_BITS = 128
_NEEDS = f"the modern suite's kernel region at {size_text(SMALL_BYTES)} and other cache sizes"
_COLD_START = "Each operation runs once, so its first touches of code and data count as misses."
_TABLE_NOTE = (
    "Loss is the extra time over ideal memory. The least loss is that of the best swept pair; "
    "where even that is over the margin, no size is given."
)


@dataclass(frozen=True)
class Need:
    """One workload. `small` is its run with two small caches. With no `design`, none suffices."""

    rows: Sequence[Result]
    small: Result
    design: Design | None


def needs_of(found: Slice) -> list[Need]:
    """Those workloads of the slice that were swept at the small size and at another."""
    return [
        Need(own, small, smallest_within(own, MARGIN_PERCENT))
        for own in operations.in_order(found)
        for small in own
        if small.l1 == SMALL_BYTES and len(own) > 1
    ]


def at_equal_security(rows: Sequence[Result]) -> tuple[Slice, list[Need]]:
    """The workloads of the security level that the most families reach, and their slice."""
    found = one_slice(
        operations.measured(rows),
        SIZE_KEYS,
        usable=lambda offered: bool(_widest_level(offered)),
        needs=_NEEDS,
    )
    needs = _widest_level(found)
    why = f"of another security level, or not swept at {size_text(SMALL_BYTES)} and another size"
    return found.only({need.small.workload for need in needs}, why), needs


def _widest_level(found: Slice) -> list[Need]:
    levels: dict[int, list[Need]] = {}
    for need in needs_of(found):
        if need.small.security_bits is not None:
            levels.setdefault(need.small.security_bits, []).append(need)

    def merit(bits: int) -> tuple[int, int]:
        return len({need.small.family for need in levels[bits]}), -abs(bits - _USUAL_SECURITY_BITS)

    return levels[max(levels, key=merit)] if levels else []


def method(needs: Sequence[Need]) -> list[str]:
    """What a reader must know of how the sizes were chosen."""
    notes = [
        f"The caches needed are the swept pair with the least I + D that runs within "
        f"{MARGIN_PERCENT}% of ideal memory.",
        _COLD_START,
    ]
    if any(need.design and not need.design.simulated for need in needs):
        notes.append("A pair that was not swept is estimated by adding its I and D stalls.")
    return notes


def findings(needs: Sequence[Need], conditions: str) -> Iterator[Finding]:
    """The answer for one security level: for each family, caches that suit all its operations."""
    families: dict[str, list[Need]] = {}
    for need in needs:
        families.setdefault(operations.family_title(need.small), []).append(need)
    sizes, losses = [], []
    for title, members in families.items():
        design = smallest_within([row for need in members for row in need.rows], MARGIN_PERCENT)
        sizes.append(f"{title}, {_pair_text(design)}")
        lost = sorted(round(need.small.slowdown_percent) for need in members)
        span = f"{lost[0]}" if lost[0] == lost[-1] else f"{lost[0]}–{lost[-1]}"
        losses.append(f"{title}, {span}%")
    yield Finding(
        f"At {needs[0].small.security_bits}-bit security, these caches keep every operation within "
        f"{MARGIN_PERCENT}% of ideal memory: {'; '.join(sizes)}.",
        f"With {size_text(SMALL_BYTES)} caches, the extra time over ideal memory is: "
        f"{'; '.join(losses)}. {conditions}",
    ).resting_on(row for need in needs for row in need.rows)


def _pair_text(design: Design | None) -> str:
    if design is None:
        return "none of the swept sizes"
    pair = f"{size_text(design.icache_bytes)} I and {size_text(design.dcache_bytes)} D"
    return pair if design.simulated else f"{pair} (an estimate)"


def table(rows: Sequence[Result]) -> Iterator[Table]:
    """Every operation, at every memory latency swept."""
    found = one_slice(
        operations.measured(rows),
        (*SIZE_KEYS, "mem_latency"),
        usable=lambda offered: any(map(needs_of, _by_latency(offered).values())),
        needs=_NEEDS,
    )
    by_latency = {
        latency: {need.small.workload: need for need in needs}
        for latency, part in _by_latency(found).items()
        if (needs := needs_of(part))
    }
    columns = [Column("workload", "Workload"), Column("security_bits", "Security (bits)", "d")]
    small_loss = f"Loss at {size_text(SMALL_BYTES)} (%)"
    for latency in by_latency:
        group = f"{latency}-cycle memory"
        columns += [
            Column(f"icache_kb_{latency}", "I-cache (KB)", "g", group),
            Column(f"dcache_kb_{latency}", "D-cache (KB)", "g", group),
            Column(f"loss_percent_{latency}", small_loss, ".1f", group),
            Column(f"least_loss_percent_{latency}", "Least loss (%)", ".1f", group),
        ]
    lines: list[list[Value]] = []
    for first, *_ in operations.in_order(found):
        own = [needs.get(first.workload) for needs in by_latency.values()]
        if any(own):
            cells = [cell for need in own for cell in _cells(need)]
            lines.append([first.workload, first.security_bits, *cells])
    every = [need for needs in by_latency.values() for need in needs.values()]
    why = f"not swept at {size_text(SMALL_BYTES)} and another size"
    found = found.only({need.small.workload for need in every}, why)
    yield Table(
        "modern-cache-sizes",
        f"Caches that keep each operation within {MARGIN_PERCENT}% of ideal memory",
        columns,
        lines,
        (*method(every), _TABLE_NOTE, *operations.one_seed_caveat(found.rows), *found.notes),
        found.left_out,
    )


def _by_latency(found: Slice) -> dict[int, Slice]:
    return {
        latency: Slice(tuple(row for row in found.rows if row.mem_latency == latency), found.fixed)
        for latency in sorted({row.mem_latency for row in found.rows})
    }


def _cells(need: Need | None) -> list[Value]:
    if need is None:
        return [None] * 4
    losses = (need.small.slowdown_percent, min(row.slowdown_percent for row in need.rows))
    if need.design is None:
        return [None, None, *losses]
    sizes = (need.design.icache_bytes, need.design.dcache_bytes)
    return [*(size / 1024 for size in sizes), *losses]
