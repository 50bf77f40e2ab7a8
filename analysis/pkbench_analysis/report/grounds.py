"""The figures, tables and rows that each finding and claim rests on, and the captions' numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pkbench_analysis.exhibits import Made, draw
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render.finding import Finding, run_ids_of
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report import FORMATS
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.slices import one_slice
from pkbench_analysis.rows.wording import counted, natural_key
from pkbench_analysis.studies.paper.claims.catalogue import CLAIMS
from pkbench_analysis.studies.paper.claims.verdicts import ClaimsTable

Shown = Drawing | Table
# The maker of each figure that a claim may be shown in.
_MAKER_OF = {
    "fig3-instruction-mix": "fig3",
    "fig4-execution-time": "fig4",
    "cpi-stack": "fig4",
    "fig5-misses": "fig5",
    "fig6-misses-by-workload": "fig6",
}


@dataclass(frozen=True)
class Grounds:
    """`key` names the rows in the page's address, and `title` says whose they are."""

    key: str
    title: str
    shown: Sequence[Shown]
    run_ids: frozenset[int]

    @property
    def rows_text(self) -> str:
        return counted(len(self.run_ids), "row")


@dataclass(frozen=True)
class Contents:
    """`of_claims` is by a claim's number and a build. `numbers` has "Figure 2" by its name."""

    findings: Sequence[tuple[Finding, Grounds]]
    claims: ClaimsTable | None
    of_claims: Mapping[tuple[int, str], Grounds]
    plots: Sequence[Drawing]
    tables: Sequence[Table]
    numbers: Mapping[str, str]

    @property
    def grounds(self) -> list[Grounds]:
        return [*(own for _, own in self.findings), *self.of_claims.values()]

    def in_order(self, shown: Sequence[Shown]) -> list[Shown]:
        return sorted(shown, key=lambda each: natural_key(self.numbers[each.name]))


def contents(rows: Sequence[Result], made: Mapping[str, Sequence[Made]]) -> Contents:
    """`made` is by maker. The claims' figures are drawn too, for each build that lacks them."""
    shown = {each.name: each for own in made.values() for each in own if isinstance(each, Shown)}
    claims = next((each for each in shown.values() if isinstance(each, ClaimsTable)), None)
    of_build = _figures_by_build(rows, claims, shown) if claims else {}
    further = [each for own in of_build.values() for each in own.values()]
    plots = {each.name: each for each in (*shown.values(), *further) if isinstance(each, Drawing)}
    tables = [each for each in shown.values() if isinstance(each, Table) and each is not claims]

    def showing(names: Sequence[str], run_ids: frozenset[int]) -> list[Shown]:
        """Where the rows are those of claims, a figure must be of the rows' own build."""
        builds = [b for b in of_build if claims and not claims.run_ids[b].isdisjoint(run_ids)]
        found = [
            each
            for name in names
            for among in (
                [of_build[b] for b in builds] if name in _MAKER_OF and builds else [shown]
            )
            for each in _parts(name, among)
        ]
        return list({each.name: each for each in found}.values())

    findings: list[tuple[Finding, Grounds]] = []
    for own in made.values():
        beside = [each for each in own if isinstance(each, Shown)]
        for each in (each for each in own if isinstance(each, Finding)):
            number = len(findings) + 1
            places = showing(each.shown_in, each.run_ids) or beside
            grounds = Grounds(f"finding-{number}", f"finding {number}", places, each.run_ids)
            findings.append((each, grounds))
    of_claims = {
        (number, build): Grounds(
            f"claim-{number}-{build}",
            f"claim {number} in the build {build}",
            [e for n in claim.shown_in for e in _parts(n, own if n in _MAKER_OF else shown)],
            verdict.run_ids,
        )
        for build, own in of_build.items()
        if claims
        for number, (claim, verdict) in enumerate(
            zip(CLAIMS, claims.verdicts[build], strict=True), 1
        )
        if verdict
    }
    numbers = {name: f"Figure {number}" for number, name in enumerate(plots, 1)}
    in_order = [claims, *tables] if claims else tables
    numbers |= {each.name: f"Table {number}" for number, each in enumerate(in_order, 1)}
    return Contents(findings, claims, of_claims, list(plots.values()), tables, numbers)


def _parts(name: str, among: Mapping[str, Shown]) -> Iterator[Shown]:
    """A figure's further pages have a number after its name."""
    pattern = re.compile(rf"{re.escape(name)}(-[0-9]+)?")
    return (each for key, each in among.items() if pattern.fullmatch(key))


def _figures_by_build(
    rows: Sequence[Result], claims: ClaimsTable, shown: Mapping[str, Shown]
) -> dict[str, dict[str, Shown]]:
    """The figures of each build's verdicts, by their usual names.

    They are the report's own where those draw the rows that were judged, and otherwise new.
    """
    usual = run_ids_of(one_slice(rows, (*SIZE_KEYS, "mem_latency")).rows)
    by_build = {}
    for build, verdicts in claims.verdicts.items():
        names = {
            n for claim, own in zip(CLAIMS, verdicts, strict=True) if own for n in claim.shown_in
        }
        fitting = {
            name: each
            for name, each in shown.items()
            if claims.run_ids[build] <= usual and f"Build {build}," in " ".join(each.notes)
        }
        lacking = [name for name in _MAKER_OF if name in names and name not in fitting]
        judged = [row for row in rows if row.run_id in claims.run_ids[build]]
        by_build[build] = fitting | _drawn(judged, lacking, build)
    return by_build


def _drawn(rows: Sequence[Result], names: Sequence[str], build: str) -> dict[str, Shown]:
    makers = {_MAKER_OF[name]: MAKERS[_MAKER_OF[name]] for name in names}
    drawn = {each.name: each for each in draw(rows, makers, FORMATS) if isinstance(each, Drawing)}
    return {
        each.name: replace(
            each, name=f"{each.name}-build-{build}", title=f"{each.title}, in the build {build}"
        )
        for name in names
        for each in _parts(name, drawn)
    }
