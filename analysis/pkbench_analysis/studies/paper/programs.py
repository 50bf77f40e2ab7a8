"""The paper's Tables 7 and 8: static and dynamic statistics of each program."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.caveats import STAND_IN_SUITE
from pkbench_analysis.rows.originals import ORIGINALS_SUITE
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.views import any_machine, page_notes

_COLUMNS = (
    Column("workload", "Workload"),
    Column("app_source_lines", "App.", ",", "Source lines"),
    Column("library_source_lines", "Library", ",", "Source lines"),
    Column("app_static_instructions", "App.", ",", "Static instructions"),
    Column("library_static_instructions", "Library", ",", "Static instructions"),
    Column("file_bytes", "File", ",", "Size (bytes)"),
    Column("text_bytes", "Text", ",", "Size (bytes)"),
    Column("data_bytes", "Data", ",", "Size (bytes)"),
    Column("instructions", "Instructions", ",", "Dynamic counts"),
    Column("loads", "Loads", ",", "Dynamic counts"),
    Column("stores", "Stores", ",", "Dynamic counts"),
)
_TABLES = {
    "public-key": ("table7-public-key", "Public-key benchmark statistics"),
    STAND_IN_SUITE: ("table8-mibench-like", "Statistics of the MiBench-like stand-ins"),
}
_OTHERS = ("table-other-workloads", "Statistics of the other workloads")
_HOW = (
    "Library columns cover the files that are linked. "
    "Loads and stores count one for each register moved."
)


def program_statistics(rows: Sequence[Result]) -> Iterator[Table]:
    found = any_machine(rows)
    tables: dict[tuple[str, str], list[Result]] = {}
    for row in found.rows:
        suite = STAND_IN_SUITE if row.suite == ORIGINALS_SUITE else row.suite
        tables.setdefault(_TABLES.get(suite, _OTHERS), []).append(row)
    for (name, title), members in tables.items():
        cells = [[row.value(column.key) for column in _COLUMNS] for row in members]
        dashes = ["A dash was not measured."] * any(None in line for line in cells)
        notes = (*page_notes(found, members), _HOW, *dashes)
        if ORIGINALS_SUITE in (suites := {row.suite for row in members}):
            title = "Statistics of MiBench" + "'s originals and our stand-ins" * (len(suites) > 1)
        yield Table(name, title, _COLUMNS, cells, notes, found.left_out)
