"""Our counts beside those of the paper's Tables 7 and 8."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.caveats import PGP
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.paper.claims.evidence import (
    BUILDS,
    NEEDS,
    Evidence,
    by_build,
    from_paper,
    originals_text,
)

_DYNAMIC = ("instructions", "loads", "stores")
# Column -> (heading, divisor).
_STATIC = {
    "app_source_lines": ("App. lines", 1),
    "library_source_lines": ("Library lines", 1),
    "app_static_instructions": ("App. instr.", 1),
    "library_static_instructions": ("Library instr.", 1),
    "file_bytes": ("File (KB)", 1024),
    "text_bytes": ("Text (KB)", 1024),
    "data_bytes": ("Data (KB)", 1024),
}
_PAIRING = "The paper's bf, rj and pgp are set beside our encryptions."
_PGP = "The paper's pgp ran far more instructions than our build of the original does."
_UNLIKE = (
    "The compiler and C library differ from the paper's. "
    "It calls its text and data sizes dynamic; ours are read from the binary."
)


def _count(source: Evidence, name: str, key: str, divisor: int) -> float | None:
    count = source.counts.get(name, {}).get(key)
    if not isinstance(count, int):
        return None
    return count if divisor == 1 else count / divisor


def counts_beside_paper(rows: Sequence[Result]) -> Iterator[Table]:
    found, evidence = by_build(rows)
    published = from_paper()
    if not set(published.counts) & {name for own in evidence.values() for name in own.counts}:
        raise Unsupported(f"needs {NEEDS}")
    notes = (*found.notes, *originals_text(evidence), _PAIRING)
    sources = {"Published": published} | {f"Build {build}": evidence[build] for build in BUILDS}
    yield Table(
        "counts-beside-paper",
        "Dynamic counts beside those of the paper's Tables 7 and 8",
        [Column("workload", "Workload")]
        + [
            Column(
                f"{key}_millions_{title.split()[-1].lower()}",
                title,
                ",.2f",
                f"{key.title()} (millions)",
            )
            for key in _DYNAMIC
            for title in sources
        ],
        [
            [name, *(_count(s, name, key, 10**6) for key in _DYNAMIC for s in sources.values())]
            for name in published.counts
        ],
        (*notes, *[_PGP] * (PGP in notes)),
        found.left_out,
    )
    build = next(build for build in BUILDS if evidence[build].counts)
    pair = {"Publ.": published, "Ours": evidence[build]}
    yield Table(
        "sizes-beside-paper",
        f"Static sizes in the {build} build beside those of the paper's Tables 7 and 8",
        [Column("workload", "Workload")]
        + [
            Column(f"{key.replace('bytes', 'kb')}_{whose}", title, ",.0f", heading)
            for key, (heading, _) in _STATIC.items()
            for whose, title in zip(("published", "ours"), pair, strict=True)
        ],
        [
            [
                name,
                *(
                    _count(s, name, key, by)
                    for key, (_, by) in _STATIC.items()
                    for s in pair.values()
                ),
            ]
            for name in published.counts
        ],
        (*notes, _UNLIKE),
        found.left_out,
    )
