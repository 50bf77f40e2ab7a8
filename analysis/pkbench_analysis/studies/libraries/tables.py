"""The library comparison's tables: ranks, changes of order, cycles and memory."""

from collections.abc import Iterator, Mapping, Sequence

from pkbench_analysis.render.table import MISSING, Column, Table
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.wording import listing, size_text
from pkbench_analysis.studies.libraries.comparison import Comparison, title
from pkbench_analysis.studies.libraries.method import OVERALL, TIE, Ranking, fastest_first

METHOD = "A rank is time over the fastest library's, as a geometric mean; 1 is best."
TIES = f"A lead of under {TIE - 1:.0%} counts as a tie."
_GROUP, _OPERATION = Column("group", "Group"), Column("operation", "Operation")
_CASE = (_GROUP, _OPERATION, Column("size", "Size"))
_MEMORY = {"peak_stack_bytes": "Stack", "peak_heap_bytes": "Heap", "library_code_bytes": "Code"}


def operation_label(ranking: Ranking, operation: str) -> str:
    """The name has a star if it is not part of the overall rank."""
    counted = operation == OVERALL or operation in ranking.common_operations
    return title(operation) + ("" if counted else " *")


def coverage_notes(comparison: Comparison) -> Iterator[str]:
    """The notes that say which cases the mean ranks leave out."""
    for group, ranking in comparison.rankings.items():
        if absent := [name for name in comparison.libraries if name not in ranking.libraries]:
            yield f"{title(group)} are ranked without {listing(absent)}."
        skipped = [
            f"{title(case.operation)} at {case.size}"
            for case in ranking.cycles
            if case not in ranking.common and case.operation in ranking.common_operations
        ]
        if skipped:
            yield f"{title(group)}: not every library has {listing(skipped)}, so no mean has."
    if any(r.operations != r.common_operations for r in comparison.rankings.values()):
        yield "* Not every library has this operation, so the overall rank leaves it out."


def ranks(comparison: Comparison) -> Table:
    rows: list[list[Value]] = [
        [title(group), operation_label(ranking, operation), *_cells(comparison, found)]
        for group, ranking in comparison.rankings.items()
        for operation in (*ranking.operations, OVERALL)
        for found in [ranking.ranks(operation)]
    ]
    return Table(
        "library-ranks",
        f"Library ranks with L1 caches of {comparison.caches}",
        [_GROUP, _OPERATION, *_columns(comparison, ".2f")],
        rows,
        (METHOD, *coverage_notes(comparison), *comparison.notes),
        comparison.source.left_out,
    )


def order_by_size(comparison: Comparison) -> Table:
    rows: list[list[Value]] = []
    for group in comparison.swept:
        changed = {size for r in group.reversals if r.operation == OVERALL for size in r.sizes}
        for size, ranking in reversed(list(group.by_size.items())):
            overall = ranking.ranks(OVERALL)
            order = ", ".join(fastest_first(overall)) + (" *" if size in changed else "")
            rows.append([title(group.name), size_text(size), *_cells(comparison, overall), order])
    return Table(
        "library-order",
        "Overall rank by cache size",
        [_GROUP, Column("l1", "Each L1"), *_columns(comparison, ".2f"), Column("order", "Order")],
        rows,
        ("* The order differs from that with the largest caches.", TIES, *comparison.source.notes),
        comparison.source.left_out,
    )


def order_changes(comparison: Comparison) -> Table:
    rows: list[list[Value]] = [
        [
            title(group.name),
            title(found.operation),
            found.winner,
            found.loser,
            group.span(found.sizes),
            found.largest_ratio,
            found.lowest_ratio,
        ]
        for group in comparison.swept
        for found in group.reversals
    ]
    return Table(
        "library-order-changes",
        "Where a small cache changes the order",
        [
            _GROUP,
            _OPERATION,
            Column("winner", "Library"),
            Column("loser", "Overtakes"),
            Column("sizes", "With each L1"),
            Column("largest_ratio", "largest caches", ".2f", "Ratio"),
            Column("lowest_ratio", "lowest", ".2f", "Ratio"),
        ],
        rows,
        ("A ratio is the first library's time over the second's.", TIES, *comparison.source.notes),
    )


def cycles(comparison: Comparison) -> Table:
    return Table(
        "library-cycles",
        f"Cycles for one operation with L1 caches of {comparison.caches}",
        [*_CASE, *_columns(comparison, ",")],
        [[*case, *_measured(comparison, runs, "cycles")] for case, runs in _cases(comparison)],
        (f"{MISSING} The library lacks the operation, or it was not swept.", *comparison.notes),
    )


def memory(comparison: Comparison) -> Table:
    return Table(
        "library-memory",
        "Peak stack, peak heap and linked library code, in bytes",
        [
            *_CASE,
            Column("library", "Library"),
            *(Column(key, name, ",") for key, name in _MEMORY.items()),
        ],
        [
            [*case, library, *map(row.value, _MEMORY)]
            for case, runs in _cases(comparison)
            for library, row in runs.items()
        ],
        (
            "Stack is the operation's own. Heap includes the operands and the library's workspace, "
            "and code includes the library's set-up and conversions.",
            "In C++, heap also includes the runtime's reserve for exceptions.",
            *comparison.source.notes,
        ),
    )


def _columns(comparison: Comparison, style: str) -> list[Column]:
    return [Column(library, library, style) for library in comparison.libraries]


def _cells(comparison: Comparison, values: Mapping[str, Value]) -> list[Value]:
    return [values.get(library) for library in comparison.libraries]


def _measured(comparison: Comparison, runs: Mapping[str, Result], key: str) -> list[Value]:
    return _cells(comparison, {library: row.value(key) for library, row in runs.items()})


def _cases(comparison: Comparison) -> Iterator[tuple[Sequence[Value], Mapping[str, Result]]]:
    for group in comparison.groups:
        for case, runs in group.runs.get(comparison.caches, {}).items():
            yield (title(group.name), title(case.operation), case.size), runs
