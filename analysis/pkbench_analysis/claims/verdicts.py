"""Judging the claims under the `paper` and `O2` builds, and setting our counts beside its own."""

import math
from collections.abc import Iterator, Mapping, Sequence

from pkbench_analysis.claims import measures
from pkbench_analysis.claims.catalogue import CLAIMS, Claim, Verdict
from pkbench_analysis.claims.evidence import COUNTS, Evidence, NotMeasured, from_paper, from_rows
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.finding import Finding
from pkbench_analysis.result import SIZE_KEYS, Result, Value
from pkbench_analysis.slices import Slice, one_slice
from pkbench_analysis.table import Column, Table
from pkbench_analysis.wording import counted, listing

_BUILDS = {"paper": "Build paper (inferred)", "O2": "Build O2"}
_IN_BUILD = {"O2": "At -O2", "paper": "In the paper build, an inference"}
_NEEDS = "whole runs of the paper's workloads in the builds paper or O2: `pkbench sweep paper`"
_HOW = (
    "Unless a claim says otherwise, caches are 1 KB + 1 KB and memory takes 24 cycles. "
    "Value is the worst case, and Cases counts those that hold. "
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


def _shown(claim: Claim, verdict: Verdict | None) -> Value:
    """Two decimals, or as many more as keep the shown number on its side of the threshold."""
    if verdict is None:
        return None
    value = verdict.worst.value
    if math.isinf(value):
        return "none" if claim.relation == "=" else "infinite"
    digits = 2
    while claim.holds(round(value, digits)) != claim.holds(value):
        digits += 1
    return round(value, digits)


def _cells(claim: Claim, verdict: Verdict | None) -> list[Value]:
    if verdict is None:
        return [None, None, "no data"]
    cases = f"{verdict.cases_holding} of {verdict.cases}" if verdict.cases > 1 else ""
    return [_shown(claim, verdict), cases, "holds" if verdict.holds else "fails"]


def paper_claims(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    found, evidence = _evidence(rows)
    ours = {build: [claim.judge(own) for claim in CLAIMS] for build, own in evidence.items()}
    if not any(map(any, ours.values())):
        raise Unsupported(f"needs {_NEEDS}")
    columns = [
        Column("number", "No.", "d"),
        Column("claim", "Claim"),
        Column("holds_if", "Holds if"),
        Column("paper", "Paper", "g"),
    ]
    for build, group in _BUILDS.items():
        columns += [
            Column(f"value_{build}", "Value", "g", group),
            Column(f"cases_holding_{build}", "Cases", "", group),
            Column(f"verdict_{build}", "Verdict", None, group),
        ]
    table = [
        [
            *(index + 1, claim.statement, f"{claim.test} {claim.relation} {claim.threshold:g}"),
            claim.paper_says or _shown(claim, claim.judge(from_paper())),
            *(cell for verdicts in ours.values() for cell in _cells(claim, verdicts[index])),
        ]
        for index, claim in enumerate(CLAIMS)
    ]
    yield from _tallies(ours)
    yield from _worked_example(evidence)
    notes = (_HOW, *found.notes)
    yield Table("claims", "Does the paper hold?", columns, table, notes, found.left_out)


def _tallies(ours: Mapping[str, Sequence[Verdict | None]]) -> Iterator[Finding]:
    failing = {}
    for build, where in _IN_BUILD.items():
        judged = {number: verdict for number, verdict in enumerate(ours[build], 1) if verdict}
        failing[build] = {number for number, verdict in judged.items() if not verdict.holds}
        failures = [
            f"{number} (worst on {verdict.worst.case})" if verdict.worst.case else str(number)
            for number, verdict in judged.items()
            if not verdict.holds
        ]
        untested = len(CLAIMS) - len(judged)
        if judged:
            yield Finding(
                f"{where}, {len(judged) - len(failures)} of the paper's {len(CLAIMS)} claims hold"
                + (f", and {untested} lack the rows to be tested." if untested else "."),
                f"Failing: {listing(failures, len(CLAIMS))}." if failures else "",
            )
    if both := sorted(set.intersection(*failing.values())):
        quoted = [f'{number}, "{CLAIMS[number - 1].statement}"' for number in both]
        yield Finding(
            f"Neither build bears out {counted(len(both), 'claim')}.", f"{'; '.join(quoted)}."
        )


def _worked_example(evidence: Mapping[str, Evidence]) -> Iterator[Finding]:
    """The one workload for which the paper gives numbers."""
    sentences = []
    for build, where in _IN_BUILD.items():
        try:
            (stalls,) = measures.ecdh_stalls(evidence[build])
            (icache,) = measures.ecdh_icache_need(evidence[build])
            (dcache,) = measures.ecdh_dcache_need(evidence[build])
        except NotMeasured:
            continue
        needs = [
            f"{n.value:g} KB" if n.value < math.inf else "over 32 KB" for n in (icache, dcache)
        ]
        sentences.append(
            f"{where}, ec-dh.b163 stalls on memory {stalls.value:.1f}% of the time at 1 KB, and "
            f"needs {needs[0]} of I-cache and {needs[1]} of D-cache."
        )
    if sentences:
        paper = "The paper has over 75%, 16 KB and 2 KB."
        yield Finding(sentences[0], " ".join([*sentences[1:], paper]))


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
