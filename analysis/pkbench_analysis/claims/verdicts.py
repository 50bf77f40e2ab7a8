"""Judging the claims under the `paper` and `O2` builds, and setting our counts beside its own."""

import math
from collections.abc import Iterator, Mapping, Sequence

from pkbench_analysis.claims.catalogue import CLAIMS, Claim
from pkbench_analysis.claims.evidence import COUNTS, Evidence, NotMeasured, from_paper, from_rows
from pkbench_analysis.claims.measures import Measure
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.finding import Finding
from pkbench_analysis.result import SIZE_KEYS, Result, Value
from pkbench_analysis.slices import Slice, one_slice
from pkbench_analysis.table import Column, Table
from pkbench_analysis.wording import listing

_BUILDS = {"paper": "Build paper (inferred)", "O2": "Build O2"}
_NEEDS = "whole runs of the paper's workloads in the builds paper or O2: `pkbench sweep paper`"
_HOW = (
    "Unless a claim says otherwise, caches are 1 KB + 1 KB and memory takes 24 cycles. "
    "The paper's numbers are worked out from its Tables 7 and 8."
)


def _evidence(rows: Sequence[Result]) -> tuple[Slice, dict[str, Evidence]]:
    suites = ("public-key", "mibench-like")
    found = one_slice(
        [r for r in rows if r.region == "whole" and r.build in _BUILDS and r.suite in suites],
        (*SIZE_KEYS, "mem_latency", "build"),
        needs=_NEEDS,
    )
    return found, {b: from_rows(row for row in found.rows if row.build == b) for b in _BUILDS}


def _measured(claim: Claim, evidence: Evidence) -> Measure | None:
    try:
        return claim.measure(evidence)
    except NotMeasured:
        return None


def _verdict(claim: Claim, found: Measure | None) -> str:
    return "no data" if found is None else "holds" if claim.holds(found.value) else "fails"


def _shown(claim: Claim, found: Measure | None) -> Value:
    """Two decimals, or as many more as keep the shown number on its side of the threshold."""
    if found is None:
        return None
    if math.isinf(found.value):
        return "none" if claim.relation == "=" else "infinite"
    digits = 2
    while claim.holds(round(found.value, digits)) != claim.holds(found.value):
        digits += 1
    return round(found.value, digits)


def paper_claims(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    found, evidence = _evidence(rows)
    ours = {build: [_measured(claim, own) for claim in CLAIMS] for build, own in evidence.items()}
    if not any(any(measures) for measures in ours.values()):
        raise Unsupported(f"needs {_NEEDS}")
    table = []
    for index, claim in enumerate(CLAIMS):
        line: list[Value] = [
            index + 1,
            claim.statement,
            f"{claim.test} {claim.relation} {claim.threshold:g}",
            claim.paper_says or _shown(claim, _measured(claim, from_paper())),
        ]
        for measures in ours.values():
            line += [_shown(claim, measures[index]), _verdict(claim, measures[index])]
        table.append(line)
    columns = [
        Column("number", "No.", "d"),
        Column("claim", "Claim"),
        Column("holds_if", "Holds if"),
        Column("paper", "Paper", "g"),
    ]
    for build, group in _BUILDS.items():
        columns += [
            Column(f"value_{build}", "Value", "g", group),
            Column(f"verdict_{build}", "Verdict", None, group),
        ]
    yield from _summary(ours)
    notes = (_HOW, *found.notes)
    yield Table("claims", "Does the paper hold?", columns, table, notes, found.left_out)


def _summary(ours: Mapping[str, Sequence[Measure | None]]) -> Iterator[Finding]:
    for build in reversed(_BUILDS):
        judged = [(c, m) for c, m in zip(CLAIMS, ours[build], strict=True) if m is not None]
        failed = [(claim, found) for claim, found in judged if not claim.holds(found.value)]
        if not judged:
            continue
        which = "the paper's" if len(judged) == len(CLAIMS) else "the"
        scope = "" if len(judged) == len(CLAIMS) else " of the paper that these rows can test"
        where = "At -O2" if build == "O2" else "In the paper build, an inference"
        failures = [
            f"{CLAIMS.index(claim) + 1}" + (f" (on {found.case})" if found.case else "")
            for claim, found in failed
        ]
        yield Finding(
            f"{where}, {len(judged) - len(failed)} of {which} {len(judged)} claims{scope} hold.",
            f"Failing: {listing(failures, len(CLAIMS))}." if failed else "",
        )


def counts_beside_paper(rows: Sequence[Result]) -> Iterator[Table]:
    found, evidence = _evidence(rows)
    sources = {"published": from_paper(), **evidence}
    published = from_paper().counts
    if not set(published) & set(found.by_workload):
        raise Unsupported(f"needs {_NEEDS}")
    titles = {"published": "Published", "paper": "Build paper", "O2": "Build O2"}
    columns = [Column("workload", "Workload")]
    for key in COUNTS:
        group = f"{key.capitalize()} (millions)"
        columns += [Column(f"{key}_millions_{s}", titles[s], ",.2f", group) for s in sources]

    def millions(source: Evidence, name: str, key: str) -> float | None:
        count = source.counts.get(name, {}).get(key)
        return count / 1e6 if isinstance(count, int) else None

    yield Table(
        "counts-beside-paper",
        "Dynamic counts beside those of the paper's Tables 7 and 8",
        columns,
        [
            [name, *(millions(source, name, key) for key in COUNTS for source in sources.values())]
            for name in published
        ],
        (*found.notes, "The paper's bf, rj and pgp are set beside our encryptions."),
        found.left_out,
    )
