"""The slices that several figures and tables take of the selected rows."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from operator import attrgetter

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.originals import with_originals
from pkbench_analysis.rows.result import SIZE_KEYS, Result, machine_values, sampled
from pkbench_analysis.rows.seeds import averaged_again, runs_of, with_other_seeds
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.wording import size_text

SMALL_CACHES = (1024, 1024)
# A Cortex-M's.
NO_CACHES = (0, 0)
_MOST_BIGNUM_WORKLOADS = 56


def caches(row: Result) -> tuple[int, int]:
    return row.icache_bytes, row.dcache_bytes


def narrowed(whole: Slice, keep: Callable[[Result], bool]) -> Slice:
    return replace(whole, rows=tuple(filter(keep, whole.rows)))


def of_programs(rows: Sequence[Result], keep: Callable[[Result], object]) -> Sequence[Result]:
    """A filter on a row's program, region or backend, which leaves stored rows unread."""
    return rows.of_programs(keep) if isinstance(rows, StoredRows) else list(filter(keep, rows))


def equal_caches(rows: Sequence[Result]) -> Sequence[Result]:
    """The rows whose two caches have one size. It leaves stored rows unread."""
    if isinstance(rows, StoredRows):
        return rows.on_machines(lambda machine: machine.icache_bytes == machine.dcache_bytes)
    return [row for row in rows if row.icache_bytes == row.dcache_bytes]


def one_by_one(rows: Sequence[Result], choose: Callable[[Sequence[Result]], Slice]) -> Slice:
    """The slice to show workload by workload. The whole bignum suite is ranked instead."""
    bignum = {row.workload for row in sampled(rows) if row.suite == "bignum"}
    if len(bignum) <= _MOST_BIGNUM_WORKLOADS:
        return choose(rows)
    if others := of_programs(rows, lambda row: row.suite != "bignum"):
        found = choose(others)
        ranked = f"leaves out {len(bignum)} bignum workloads, which are too many; choose with -w"
        return replace(found, left_out=(*found.left_out, ranked))
    raise Unsupported(f"needs at most {_MOST_BIGNUM_WORKLOADS} bignum workloads; select fewer")


def any_machine(rows: Sequence[Result]) -> Slice:
    """One row of each workload, for the counts that no machine value changes."""
    # Another core runs another binary.
    vary = machine_values(rows).keys() - {"core.model"}
    found = one_by_one(rows, lambda own: one_slice(sampled(own), vary))
    newest = [
        runs_of(max(own, key=lambda row: row.run_id))[0] for own in found.by_workload.values()
    ]
    program = attrgetter(
        "workload", "build", "variant", "region", "backend", "backend_version", "elf_sha256"
    )
    found = with_originals(replace(found, rows=with_other_seeds(newest, sampled(rows), program)))
    return replace(found, rows=tuple(found.workloads))


def at_small_caches(rows: Sequence[Result], vary: Collection[str] = ()) -> tuple[Slice, Slice]:
    """Every workload's rows, and those at 1 KB + 1 KB or else the smallest caches that most have.

    A workload that is in the first alone is a missing point of the second.
    """
    vary = (*SIZE_KEYS, *vary)
    whole = with_originals(one_by_one(rows, lambda own: one_slice(_small_if_complete(own), vary)))
    have = Counter(pair for pair, _ in {(caches(row), row.workload) for row in whole.rows})
    chosen = max(have, key=lambda pair: (pair == SMALL_CACHES, have[pair], -sum(pair), pair))
    small = narrowed(whole, lambda row: caches(row) == chosen)
    sizes = dict(zip(SIZE_KEYS, chosen, strict=True)) if chosen != NO_CACHES else {}
    return whole, replace(small, rows=averaged_again(small.rows), fixed={**whole.fixed, **sizes})


def _small_if_complete(rows: Sequence[Result]) -> Sequence[Result]:
    """Where every run was also made with the small caches, the other sizes need not be read."""
    if not isinstance(rows, StoredRows):
        return rows
    for series in rows.machine_lists.values():
        machines = [rows.outlines[row] for row in series.machines]
        small = {each[:2] for each in machines if each[2:] == SMALL_CACHES}
        if any(each[:2] not in small for each in machines):
            return rows
    return rows.on_machines(lambda machine: machine[2:] == SMALL_CACHES)


def caches_text(sizes: tuple[int, int]) -> str:
    if sizes == NO_CACHES:
        return "no L1 caches"
    return f"{size_text(sizes[0])} of I-cache and {size_text(sizes[1])} of D-cache"


def page_notes(found: Slice, shown: Sequence[Result]) -> tuple[str, ...]:
    """The slice's notes, with the caveats of the shown workloads alone."""
    names = {row.workload for row in shown}
    return narrowed(found, lambda row: row.workload in names).notes
