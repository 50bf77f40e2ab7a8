"""Many checks as tables: workloads against cores and builds, and the verdict on AMCL's claim."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkbench.catalog import Workload
from pkbench.leaks.model import KINDS, Kind, Report
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import PLAIN, Value
from pkbench_analysis.rows.wording import listing

SEEDS_COMPARED = 4


@dataclass(frozen=True)
class Cell:
    """One check. With no `report`, `failure` says why.

    `lengths` has the operation's count of instructions with each of several seeds' operands.
    """

    workload: Workload
    machine: str
    build: str
    report: Report | None
    failure: str = ""
    lengths: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.workload.info.name

    @property
    def built_as(self) -> str:
        """`O2`, or `clang O2`."""
        return f"{self.workload.variant.name} {self.build}".removeprefix(f"{PLAIN} ")

    @property
    def text(self) -> str:
        if self.report is None:
            return "not checked"
        places = self.report.places()
        return " ".join(f"{k[0].upper()}{places[k]}" for k in KINDS if places[k]) or "pass"


def claims_constant_time(workload: Workload) -> bool:
    return "amcl" in {use.name for use in workload.libraries}


def tables(cells: Sequence[Cell], conditions: str) -> Iterator[Table]:
    yield _grid(cells, conditions)
    if amcl := [cell for cell in cells if claims_constant_time(cell.workload)]:
        yield _amcl_claim(amcl, conditions)


def _grid(cells: Sequence[Cell], conditions: str) -> Table:
    machines = list(dict.fromkeys(cell.machine for cell in cells))
    columns = sorted(
        dict.fromkeys((cell.machine, cell.built_as) for cell in cells),
        key=lambda column: machines.index(column[0]),
    )
    texts = {(cell.name, cell.machine, cell.built_as): cell.text for cell in cells}
    return Table(
        "leaks",
        "Instructions at which a secret decides the timing",
        [
            Column("workload", "Workload"),
            *(Column(f"{machine} {build}", build, group=machine) for machine, build in columns),
        ],
        [
            [name, *(texts.get((name, *column)) for column in columns)]
            for name in dict.fromkeys(cell.name for cell in cells)
        ],
        [
            "B is a branch, A an address and L a latency. A dash is not built for that core.",
            conditions,
        ],
    )


def by_function(cells: Sequence[Cell]) -> Table:
    rows: list[list[Value]] = []
    for cell in cells:
        for kind in KINDS:
            rows += [
                [cell.name, cell.machine, cell.built_as, kind, function, len(addresses), count]
                for function, (addresses, count) in _functions(cell, kind).items()
            ]
    keys = ("workload", "machine", "build", "kind", "function", "instructions", "count")
    return Table("leaks-by-function", "Leaks by function", [Column(k, k) for k in keys], rows)


def _functions(cell: Cell, kind: Kind) -> dict[str, tuple[set[int], int]]:
    """The leaking instructions of each, and how often they ran. The commonest is first."""
    found: dict[str, tuple[set[int], int]] = defaultdict(lambda: (set(), 0))
    for each in cell.report.findings if cell.report else ():
        if each.kind == kind:
            addresses, count = found[each.function]
            found[each.function] = (addresses.union(each.addresses), count + each.count)
    return dict(sorted(found.items(), key=lambda item: -item[1][1]))


def _verdict(report: Report, lengths: Sequence[int]) -> str:
    """A finding shows that the time can vary. Only runs of different lengths show that it does."""
    if not report.findings:
        return "holds"
    return "fails" if len(set(lengths)) > 1 else "in doubt"


def _amcl_claim(cells: Sequence[Cell], conditions: str) -> Table:
    def where(cell: Cell, kind: Kind) -> str:
        return listing(list(_functions(cell, kind)), 3) or "none"

    checked = [(cell, _verdict(cell.report, cell.lengths)) for cell in cells if cell.report]
    tally = Counter(verdict for _, verdict in checked)
    return Table(
        "leaks-amcl",
        "AMCL's claim that its code is constant-time",
        [
            Column("workload", "Workload"),
            Column("machine", "Machine"),
            Column("build", "Build"),
            Column("verdict", "Claim"),
            Column("shortest", "Fewest instructions", ","),
            Column("spread", "Spread", ","),
            *(Column(kind, f"Secret {kind} in") for kind in KINDS),
        ],
        [
            [
                *(cell.name, cell.machine, cell.built_as, verdict),
                *(min(cell.lengths), max(cell.lengths) - min(cell.lengths)),
                *(where(cell, kind) for kind in KINDS),
            ]
            for cell, verdict in checked
        ],
        [
            "AMCL's paper says that its code takes one path whatever the data, and so runs in "
            f"constant time. Of these {len(checked)} checks, that holds in {tally['holds']}, fails "
            f"in {tally['fails']} and is in doubt in {tally['in doubt']}.",
            "It holds with no finding. It fails if the operation's count of instructions also "
            f"differs among {SEEDS_COMPARED} seeds' operands; Spread is the most less the fewest.",
            conditions,
        ],
    )
