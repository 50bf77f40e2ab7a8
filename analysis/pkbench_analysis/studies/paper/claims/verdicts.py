"""Judging the claims under the `paper` and `O2` builds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.finding import Finding, run_ids_of
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.caveats import run_notes
from pkbench_analysis.rows.last_swept import blaming
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.slices import describe
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.paper.claims import measures
from pkbench_analysis.studies.paper.claims.catalogue import CLAIMS, Claim, Verdict
from pkbench_analysis.studies.paper.claims.evidence import (
    NEEDS,
    Evidence,
    NotMeasured,
    by_build,
    from_paper,
    originals_text,
)

_BUILDS = {"paper": "Build paper (inferred)", "O2": "Build O2"}
_IN_BUILD = {"O2": "At -O2", "paper": "In the inferred paper build"}
_HOW = (
    "Unless a claim says otherwise, caches are 1 KB + 1 KB and memory takes 24 cycles. "
    "Value is the worst case, and Cases counts those that hold. "
    "The paper's numbers are worked out from its Tables 7 and 8."
)


@dataclass(frozen=True)
class ClaimsTable(Table):
    """By build, `verdicts` has one for each of CLAIMS, and `run_ids` the rows that were offered."""

    verdicts: Mapping[str, Sequence[Verdict | None]] = field(default_factory=dict)
    run_ids: Mapping[str, frozenset[int]] = field(default_factory=dict)


def number_text(claim: Claim, verdict: Verdict | None) -> Value:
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
    return [number_text(claim, verdict), cases, "holds" if verdict.holds else "fails"]


def paper_claims(rows: Sequence[Result]) -> Iterator[Table | Finding]:
    found, evidence = by_build(rows)
    ours = {build: [claim.judge(own) for claim in CLAIMS] for build, own in evidence.items()}
    if not any(map(any, ours.values())):
        with blaming(found.outdated):
            raise Unsupported(f"needs {NEEDS}")
    columns = [
        Column("number", "No.", "d"),
        Column("claim", "Claim"),
        Column("measure", "Measure"),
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
            *(index + 1, claim.statement, claim.test, f"{claim.relation} {claim.threshold:g}"),
            claim.paper_says or number_text(claim, claim.judge(from_paper())),
            *(cell for verdicts in ours.values() for cell in _cells(claim, verdicts[index])),
        ]
        for index, claim in enumerate(CLAIMS)
    ]
    # Another compiler may give another verdict, so the notes name this one.
    compilers = sorted({row.compiler for row in found.rows if row.build in _BUILDS})
    programs = [f"Built with {' or '.join(compilers)}."] * bool(compilers) + originals_text(
        evidence
    )
    warnings = [*run_notes(found.rows), *found.version_notes]
    conditions = " ".join([describe(found.fixed, found.rows), *programs, *warnings])
    yield from _tallies(ours, conditions)
    yield from _worked_example(evidence, conditions)
    notes = (_HOW, measures.CASES_TEXT, *found.notes, *programs)
    run_ids = {build: run_ids_of(own.rows) for build, own in evidence.items()}
    yield ClaimsTable(
        "claims", "Does the paper hold?", columns, table, notes, found.left_out, ours, run_ids
    )


def _tallies(ours: Mapping[str, Sequence[Verdict | None]], conditions: str) -> Iterator[Finding]:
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
                f"Failing: {listing(failures, len(CLAIMS)) or 'none'}. {conditions}",
                _run_ids(judged.values()),
                ("claims",),
            )
    if both := sorted(set.intersection(*failing.values())):
        quoted = [f'{number}, "{CLAIMS[number - 1].statement}"' for number in both]
        yield Finding(
            f"Neither build bears out {counted(len(both), 'claim')}.",
            f"{'; '.join(quoted)}.",
            _run_ids(own[number - 1] for own in ours.values() for number in both),
            ("claims",),
        )


def _run_ids(verdicts: Iterable[Verdict | None]) -> frozenset[int]:
    return frozenset(run for verdict in verdicts if verdict for run in verdict.run_ids)


def _worked_example(evidence: Mapping[str, Evidence], conditions: str) -> Iterator[Finding]:
    """The one workload for which the paper gives numbers."""
    sentences, rows = [], []
    for build, where in _IN_BUILD.items():
        own = replace(evidence[build], read=[])
        try:
            (stalls,) = measures.ecdh_stalls(own)
            (icache,) = measures.ecdh_icache_need(own)
            (dcache,) = measures.ecdh_dcache_need(own)
        except NotMeasured:
            continue
        rows += own.read
        needs = [
            f"{n.value:g} KB" if n.value < math.inf else "over 32 KB" for n in (icache, dcache)
        ]
        sentences.append(
            f"{where}, ec-dh.b163 stalls on memory {stalls.value:.1f}% of the time at 1 KB, and "
            f"needs {needs[0]} of I-cache and {needs[1]} of D-cache."
        )
    if sentences:
        paper = "The paper has over 75%, 16 KB and 2 KB. Memory takes 24 cycles."
        finding = Finding(sentences[0], " ".join([*sentences[1:], paper, conditions]))
        yield finding.resting_on(rows, "cpi-stack", "fig5-misses")
