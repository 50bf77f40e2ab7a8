"""The paper's claims, judged on each core with the same measures and thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.paper.claims.catalogue import CLAIMS, Verdict
from pkbench_analysis.studies.paper.claims.evidence import from_rows
from pkbench_analysis.studies.paper.claims.measures import CASES_TEXT
from pkbench_analysis.studies.paper.claims.verdicts import number_text
from pkbench_analysis.studies.risc_v.cores import BASELINE, NEEDS, TITLES, Cores, cores_of


class Scope(NamedTuple):
    name: str
    build: str
    region: str
    title: str


_SCOPES = (
    Scope("risc-v-claims", "O2", "whole", "whole programs at -O2"),
    Scope("risc-v-claims-kernel", "O2", "kernel", "the operations alone at -O2"),
    Scope("risc-v-claims-paper-build", "paper", "whole", "whole programs in the paper's build"),
    Scope(
        "risc-v-claims-paper-build-kernel",
        "paper",
        "kernel",
        "the operations alone in the paper's build",
    ),
)
_HOW = (
    "Unless a claim says otherwise, caches are 1 KB + 1 KB and memory takes 24 cycles. "
    "Value is the worst case. A claim is left out unless every core has its rows."
)
_C_LIBRARY = (
    "Whole programs include their C library, and picolibc takes more instructions than newlib to "
    "read or write a byte."
)

# By the claim's number, then by core.
Verdicts = Mapping[int, Mapping[str, Verdict]]


def claims_by_core(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    judged = []
    for scope in _SCOPES:
        with suppress(Unsupported):
            cores = cores_of(rows, scope.build, scope.region)
            if verdicts := _verdicts(cores):
                judged.append((scope, cores, verdicts))
    if not judged:
        raise Unsupported(f"needs {NEEDS}")
    yield from (_finding(*each) for each in judged)
    yield from (_table(*each) for each in judged)


def _verdicts(cores: Cores) -> Verdicts:
    evidence = {core: from_rows(own) for core, own in cores.rows.items()}
    every = {
        number: {core: verdict for core, own in evidence.items() if (verdict := claim.judge(own))}
        for number, claim in enumerate(CLAIMS, 1)
    }
    return {number: own for number, own in every.items() if len(own) == len(evidence)}


def _finding(scope: Scope, cores: Cores, verdicts: Verdicts) -> Finding:
    changes = []
    for number, own in verdicts.items():
        before = own[BASELINE].holds
        if differing := [TITLES[core] for core in cores.risc_v if own[core].holds != before]:
            where = "RISC-V" if len(differing) == len(cores.risc_v) else listing(differing)
            changes.append(f"claim {number} {'fails' if before else 'holds'} on {where}")
    holding = [
        f"{sum(own[core].holds for own in verdicts.values())} on {TITLES[core]}"
        for core in cores.rows
    ]
    return Finding(
        f"For {scope.title}, {len(verdicts) - len(changes)} of {counted(len(verdicts), 'claim')} "
        f"get XScale's verdict on {listing([TITLES[core] for core in cores.risc_v])}.",
        " ".join(
            [
                *[f"Unlike on XScale, {'; '.join(changes)}."] * bool(changes),
                f"Those that hold are {listing(holding)}.",
                *_notes(scope, cores),
            ]
        ),
        frozenset(
            run for own in verdicts.values() for each in own.values() for run in each.run_ids
        ),
        (scope.name,),
    )


def _table(scope: Scope, cores: Cores, verdicts: Verdicts) -> Table:
    columns = [
        Column("number", "No.", "d"),
        Column("claim", "Claim"),
        Column("holds_if", "Holds if"),
    ]
    for core in cores.rows:
        columns += [
            Column(f"value_{core}", "Value", "g", TITLES[core]),
            Column(f"verdict_{core}", "Verdict", None, TITLES[core]),
        ]
    table = []
    for number, own in verdicts.items():
        claim = CLAIMS[number - 1]
        cells: list[Value] = [number, claim.statement, f"{claim.relation} {claim.threshold:g}"]
        for verdict in own.values():
            cells += [number_text(claim, verdict), "holds" if verdict.holds else "fails"]
        table.append(cells)
    title = f"The paper's claims on each core, for {scope.title}"
    notes = (_HOW, CASES_TEXT, *_notes(scope, cores))
    return Table(scope.name, title, columns, table, notes, cores.source.left_out)


def _notes(scope: Scope, cores: Cores) -> tuple[str, ...]:
    return (*cores.notes, *[_C_LIBRARY] * (scope.region == "whole"))
