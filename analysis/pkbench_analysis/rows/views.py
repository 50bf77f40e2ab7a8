"""The slices that several figures and tables take of the selected rows."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.result import SIZE_KEYS, Result, machine_values
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import size_text

SMALL_CACHES = (1024, 1024)
_MOST_BIGNUM_WORKLOADS = 56


def caches(row: Result) -> tuple[int, int]:
    return row.icache_bytes, row.dcache_bytes


def narrowed(whole: Slice, keep: Callable[[Result], bool]) -> Slice:
    return replace(whole, rows=tuple(filter(keep, whole.rows)))


def one_by_one(rows: Sequence[Result]) -> Sequence[Result]:
    """The rows to show workload by workload. The whole bignum suite is ranked instead."""
    if len({row.workload for row in rows if row.suite == "bignum"}) <= _MOST_BIGNUM_WORKLOADS:
        return rows
    if others := [row for row in rows if row.suite != "bignum"]:
        return others
    raise Unsupported(f"needs at most {_MOST_BIGNUM_WORKLOADS} bignum workloads, chosen with -w")


def any_machine(rows: Sequence[Result]) -> Slice:
    """One row of each workload, for the counts that no machine value changes."""
    found = one_slice(one_by_one(rows), machine_values(rows))
    newest = (max(own, key=lambda row: row.run_id) for own in found.by_workload.values())
    return replace(found, rows=tuple(newest))


def at_small_caches(rows: Sequence[Result], vary: Collection[str] = ()) -> tuple[Slice, Slice]:
    """Every size's rows, and those at 1 KB + 1 KB or else the smallest caches that most have.

    A workload that is in the first alone is a missing point of the second.
    """
    whole = one_slice(one_by_one(rows), (*SIZE_KEYS, *vary))
    have = Counter(pair for pair, _ in {(caches(row), row.workload) for row in whole.rows})
    chosen = max(have, key=lambda pair: (pair == SMALL_CACHES, have[pair], -sum(pair), pair))
    small = narrowed(whole, lambda row: caches(row) == chosen)
    fixed = {**whole.fixed, **dict(zip(SIZE_KEYS, chosen, strict=True))}
    return whole, replace(small, fixed=fixed)


def caches_text(sizes: tuple[int, int]) -> str:
    return f"{size_text(sizes[0])} of I-cache and {size_text(sizes[1])} of D-cache"


def page_notes(found: Slice, shown: Sequence[Result]) -> tuple[str, ...]:
    """The slice's notes, with the caveats of the shown workloads alone."""
    names = {row.workload for row in shown}
    return narrowed(found, lambda row: row.workload in names).notes
