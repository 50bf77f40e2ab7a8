"""What each operation takes: time, stack, heap and code."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.slices import one_slice
from pkbench_analysis.studies.modern import operations

_COLUMNS = (
    Column("workload", "Workload"),
    Column("security_bits", "Security (bits)", "d"),
    Column("instructions", "Instructions", ","),
    Column("cycles", "Cycles", ","),
    Column("peak_stack_bytes", "Stack", ",", "Peak (bytes)"),
    Column("peak_heap_bytes", "Heap", ",", "Peak (bytes)"),
    Column("library_code_bytes", "Library", ",", "Linked code (bytes)"),
    Column("text_bytes", "Program", ",", "Linked code (bytes)"),
)
_NOTES = (
    "Code includes constants, and only the functions that the operation can reach.",
    "The program adds start-up code and the C library.",
    "Keys, ciphertexts and signatures are static data, outside the stack and the heap.",
)


def table(rows: Sequence[Result]) -> Iterator[Table]:
    found = one_slice(operations.measured(rows), needs="the modern suite's kernel region")
    yield Table(
        "modern-footprint",
        "Time, memory and code of one operation",
        _COLUMNS,
        [[own[0].value(column.key) for column in _COLUMNS] for own in operations.in_order(found)],
        (*_NOTES, *operations.one_seed_caveat(found.rows), *found.notes),
        found.left_out,
    )
