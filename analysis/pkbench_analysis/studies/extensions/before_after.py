"""One workload on one design: its cycles, its stalls and the caches that it needs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value, machine_values
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import size_text
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT, smallest_within

BEFORE = "Before"
# The caches behind which time is given, where a core has any, and those that show its stalls.
USUAL_BYTES, SMALL_BYTES = 32 << 10, 1 << 10
_NEEDS = "the rows of `pkbench sweep extensions`"


@dataclass(frozen=True)
class Outcome:
    """`timed` is the run whose time counts. Those in `sized`, if any, differ in their caches."""

    design: str
    timed: Result
    before: Result
    sized: Sequence[Result]

    @property
    def time(self) -> float:
        return self.timed.cycles / self.before.cycles

    @property
    def needs(self) -> tuple[int, int] | None:
        design = smallest_within(self.sized, MARGIN_PERCENT) if len(self.sized) > 1 else None
        return (design.icache_bytes, design.dcache_bytes) if design else None


# By its title, whether a row is of a design. The first is that before the change.
Designs = Mapping[str, Callable[[Result], bool]]


def refuse_without(rows: Sequence[Result], key: str) -> None:
    if not machine_values(rows).get(key, set()) - {None, "none"}:
        raise Unsupported(f"needs {_NEEDS}")


def slice_of(rows: Iterable[Result], vary: Collection[str], designs: Designs) -> Slice:
    """The workloads that have the first design and another, under one set of conditions."""
    is_before, *others = designs.values()

    def compared(found: Slice) -> set[str]:
        return {
            name
            for name, own in found.by_workload.items()
            if any(map(is_before, own)) and any(test(row) for test in others for row in own)
        }

    found = one_slice(
        list(rows),
        vary,
        prefer={"region": "kernel"},
        usable=lambda s: bool(compared(s)),
        needs=_NEEDS,
    )
    return found.only(compared(found), "with no run both before and after")


def outcomes(timed: Iterable[Result], sized: Sequence[Result], designs: Designs) -> list[Outcome]:
    """`timed` has at most one row for each workload and design."""
    by_workload = Slice(tuple(timed), {}).by_workload
    found = [
        Outcome(title, row, before, [r for r in sized if r.workload == name and test(r)])
        for name, own in by_workload.items()
        for before in filter(designs[BEFORE], own)
        for title, test in designs.items()
        for row in filter(test, own)
    ]
    if all(each.design == BEFORE for each in found):
        raise Unsupported(f"needs {_NEEDS}")
    return found


def usual(found: Slice) -> Slice:
    rows = tuple(row for row in found.rows if row.l1 == USUAL_BYTES)
    sizes = {"icache_bytes": USUAL_BYTES, "dcache_bytes": USUAL_BYTES}
    return Slice(rows, {**found.fixed, **sizes}, found.left_out, found.outdated)


def table(
    name: str, title: str, found: Sequence[Outcome], notes: Sequence[str], left_out: Sequence[str]
) -> Table:
    stalls, needs = f"Stalls at {size_text(SMALL_BYTES)} (% of time)", "Needs (KB)"
    return Table(
        name,
        title,
        [
            Column("workload", "Workload"),
            Column("design", "Design"),
            Column("cycles", "Cycles", ","),
            Column("time", "Time", ".3f"),
            Column("icache_stall_percent", "I", ".1f", stalls),
            Column("dcache_stall_percent", "D", ".1f", stalls),
            Column("other_stall_percent", "Other", ".1f", stalls),
            Column("icache_kb", "I", "g", needs),
            Column("dcache_kb", "D", "g", needs),
        ],
        [
            [
                *(each.timed.workload, each.design, each.timed.cycles, each.time),
                *_stalls(each),
                *([size / 1024 for size in sizes] if (sizes := each.needs) else [None, None]),
            ]
            for each in found
        ],
        (
            f"A workload needs the least I + D that runs within {MARGIN_PERCENT}% of ideal memory, "
            "from cold. A pair of unequal sizes is estimated by adding its I and D stalls. A dash "
            "means that no swept size is enough, or that sizes were not swept.",
            *notes,
        ),
        left_out,
    )


def _stalls(outcome: Outcome) -> list[Value]:
    for row in outcome.sized:
        if row.l1 == SMALL_BYTES:
            other = row.cycles - row.instructions - row.memory_stall_cycles
            return [100 * cycles / row.cycles for cycles in (*row.memory_stalls, other)]
    return [None] * 3


def span(values: Iterable[float], style: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(each, style) for each in (ordered[0], ordered[-1])))


def icache_sentence(found: Sequence[Outcome], design: str) -> str:
    """Empty if no workload has a size that is enough both before and after."""
    sizes = {(e.timed.workload, e.design): needs[0] / 1024 for e in found if (needs := e.needs)}
    names = [name for name, own in sizes if own == design and (name, BEFORE) in sizes]
    if not names:
        return ""
    before, after = (span((sizes[name, own] for name in names), "g") for own in (BEFORE, design))
    return f"The I-cache needed is {before} KB before, and {after} KB after."
