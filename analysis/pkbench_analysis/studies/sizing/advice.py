"""The smallest caches for a set of workloads, with the size-against-time Pareto front."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import caches, caches_text, one_by_one
from pkbench_analysis.rows.wording import listing, size_text
from pkbench_analysis.studies.sizing.designs import (
    MARGIN_PERCENT,
    Design,
    designs,
    pareto_front,
    smallest_within,
)

SUMMED = (
    "A summed design is an estimate, not simulated as a pair: its time adds the I-cache stalls at "
    "that I size to the D-cache stalls at that D size."
)
_SLOWDOWN = Column("slowdown_percent", "Extra time (%)", ",.2f")
_SOURCE = Column("source", "Source")


@dataclass(frozen=True)
class Advice:
    """`best` is None if no swept design is within the margin."""

    found: Slice
    margin_percent: float
    designs: Sequence[Design]
    front: Sequence[Design]
    best: Design | None

    @property
    def notes(self) -> tuple[str, ...]:
        names = list(self.found.by_workload)
        who = f"Time is that of whichever loses most of {listing(names, 4)}."
        sweeps = {frozenset(map(caches, own)) for own in self.found.by_workload.values()}
        pairs = [(design.icache_bytes, design.dcache_bytes) for design in self.designs]
        shared = [f"Sizes that every workload has: {_ranges(pairs)}."] * (len(sweeps) > 1)
        summed = [SUMMED] * any(not design.simulated for design in self.front)
        return (
            *self.found.notes,
            who if len(names) > 1 else f"Workload {names[0]}.",
            *shared,
            *summed,
        )


def _ranges(pairs: Sequence[tuple[int, int]]) -> str:
    return " and ".join(
        f"{side} {' to '.join(dict.fromkeys(map(size_text, (min(sizes), max(sizes)))))}"
        for side, sizes in zip("ID", zip(*pairs, strict=True), strict=True)
    )


def _sized(rows: Sequence[Result]) -> Slice:
    return one_slice(
        rows,
        SIZE_KEYS,
        usable=lambda found: len(set(map(caches, found.rows))) > 1,
        needs="a sweep of two or more cache sizes",
    )


def advise(rows: Sequence[Result], margin_percent: float) -> Advice:
    found = _sized(rows)
    every = designs(found.rows)
    if not every:
        raise Unsupported("needs cache sizes at which all of the chosen workloads were swept")
    best = smallest_within(found.rows, margin_percent)
    return Advice(found, margin_percent, every, pareto_front(every), best)


def goal(advice: Advice) -> str:
    names = list(advice.found.by_workload)
    who = listing(names) if len(names) < 3 else f"all {len(names)} workloads"
    return f"{who} within {advice.margin_percent:g}% of ideal memory"


def answer(advice: Advice) -> Finding:
    design = advice.best or advice.front[-1]
    details = [f"With them, {loss(design)}."]
    if not advice.best:
        return Finding(
            f"No swept caches keep {goal(advice)}.",
            f"The nearest are {_pair(design)}. {details[0]}",
        )
    if design.icache_bytes == min(d.icache_bytes for d in advice.designs):
        details.append("No smaller I-cache was compared.")
    if design.dcache_bytes == min(d.dcache_bytes for d in advice.designs):
        details.append("No smaller D-cache was compared.")
    verb = "are"
    if not design.simulated:
        verb = "are estimated to be"
        flags = (size_text(n).replace(" ", "") for n in (design.icache_bytes, design.dcache_bytes))
        details.append(
            "That pair was not simulated for every workload; to confirm it, sweep with "
            "--icache {} --dcache {}.".format(*flags)
        )
        within = (d for d in advice.designs if d.slowdown_percent <= advice.margin_percent)
        if sure := next((d for d in within if d.simulated), None):
            details.append(f"The smallest simulated pair within the margin is {_pair(sure)}.")
    return Finding(
        f"The smallest caches that keep {goal(advice)} {verb} {_pair(design)}.", " ".join(details)
    )


def _pair(design: Design) -> str:
    return caches_text((design.icache_bytes, design.dcache_bytes))


def loss(design: Design) -> str:
    percent = f"{design.slowdown_percent:.2f}%"
    if not design.simulated:
        percent = f"about {design.slowdown_percent:.1f}%"
    return f"{design.worst_workload} takes {percent} more time"


def _source(design: Design) -> str:
    return "simulated" if design.simulated else "summed"


def pareto_table(advice: Advice) -> Table:
    return Table(
        "advice-pareto-front",
        "Pareto front of total cache size against time",
        [
            Column("total_bytes", "I + D (bytes)", ","),
            Column("icache_bytes", "I-cache (bytes)", ","),
            Column("dcache_bytes", "D-cache (bytes)", ","),
            _SLOWDOWN,
            Column("worst_workload", "Loses most"),
            _SOURCE,
            Column("within_margin", f"Within {advice.margin_percent:g}%"),
        ],
        [
            [
                *(d.total_bytes, d.icache_bytes, d.dcache_bytes, d.slowdown_percent),
                *(d.worst_workload, _source(d)),
                "yes" if d.slowdown_percent <= advice.margin_percent else "no",
            ]
            for d in advice.front
        ],
        advice.notes,
        advice.found.left_out,
    )


def _need_cells(need: Design | None) -> Sequence[Value]:
    if need is None:
        return [None] * 4
    return [need.icache_bytes, need.dcache_bytes, need.slowdown_percent, _source(need)]


def cache_needs(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    """Each workload's own smallest caches, and the answer for all of them together."""
    whole = one_by_one(rows, _sized)
    names = {name for name, own in whole.by_workload.items() if len(own) > 1}
    found = whole.only(names, "swept at one pair of sizes")
    if not found.rows:
        raise Unsupported("needs a workload at two or more cache sizes")
    needs = {n: smallest_within(own, MARGIN_PERCENT) for n, own in found.by_workload.items()}
    ranges = {name: _ranges(list(map(caches, own))) for name, own in found.by_workload.items()}
    usual = Counter(ranges.values()).most_common(1)[0][0]
    others = [f"{name} ({own})" for name, own in ranges.items() if own != usual]
    but = f", but for {listing(others, 3)}" if others else ""
    notes = [*found.notes, f"Sizes swept: {usual}{but}."]
    if None in needs.values():
        notes.append("A dash means that no swept size is enough.")
    if any(need and not need.simulated for need in needs.values()):
        notes.append(SUMMED)
    yield Table(
        "cache-needs",
        f"Smallest caches that keep each workload within {MARGIN_PERCENT:g}% of ideal memory",
        [
            Column("workload", "Workload"),
            Column("icache_bytes", "I-cache (bytes)", ","),
            Column("dcache_bytes", "D-cache (bytes)", ","),
            _SLOWDOWN,
            _SOURCE,
        ],
        [[name, *_need_cells(need)] for name, need in needs.items()],
        notes,
        found.left_out,
    )
    if designs(found.rows):
        together = answer(advise(found.rows, MARGIN_PERCENT))
        detail = " ".join([together.detail, *found.notes])
        yield Finding(together.headline, detail).resting_on(found.rows)
