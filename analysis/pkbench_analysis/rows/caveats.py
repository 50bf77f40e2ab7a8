"""What a reader must be told wherever certain rows show."""

import json
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from pkbench_analysis.rows.result import PREBUILT, Result
from pkbench_analysis.rows.wording import listing

STAND_IN_SUITE = "mibench-like"
PAPER_BUILD = (
    "The paper build (-O0 for public-key, -O3 for mibench-like) is an inference: "
    "the paper gives no flags."
)
STAND_IN = "The mibench-like programs are stand-ins for MiBench, not the originals."
PGP = "The pgp stand-in was not compared with its original."
HASHING = "Whole signing and verifying programs include hashing their input file."
_HASHING_KERNELS = ("dssign", "dsverify", "ec-sign", "ec-verify")
_RUN = attrgetter(
    *("workload", "build", "region", "seed", "backend_version"),
    *("elf_sha256", "inputs", "stdin_sha256", "argv"),
)


def row_caveats(row: Result) -> tuple[str, ...]:
    inferred = (PAPER_BUILD,) if row.build == "paper" else ()
    if row.suite != STAND_IN_SUITE:
        return inferred
    return (*inferred, STAND_IN, PGP) if row.family == "pgp" else (*inferred, STAND_IN)


def caveats(rows: Sequence[Result]) -> tuple[str, ...]:
    """The rows' own caveats, and a warning if some were measured before a change."""
    runs = _one_of_each_run(rows)
    present = {text for row in runs for text in row_caveats(row)}
    notes = [text for text in (PAPER_BUILD, STAND_IN, PGP) if text in present]
    if any(row.region == "whole" and row.tag("kernel") in _HASHING_KERNELS for row in runs):
        notes.append(HASHING)
    finished = sorted({row.workload for row in runs if row.build == PREBUILT})
    if finished and len({row.build for row in runs}) > 1:
        notes.append(f"Given as a finished binary, in no build of ours: {listing(finished, 3)}.")
    return (*notes, *stale_warnings(runs))


def stale_warnings(rows: Sequence[Result]) -> list[str]:
    """What differs between the rows although no sweep asked it to."""
    tools: dict[str, set[str]] = defaultdict(set)
    programs: dict[tuple[str, str, int | None], set[tuple[str | None, ...]]] = defaultdict(set)
    for row in _one_of_each_run(rows):
        tools[f"the {row.backend} backend"].add(row.backend_version)
        if row.build != PREBUILT:
            tools["the compiler"].add(row.compiler)
        for library, version in json.loads(row.libraries).items():
            tools[library].add(version)
        # A seed changes the inputs, and never the binary.
        programs[row.workload, row.build, None].add((row.elf_sha256,))
        programs[row.workload, row.build, row.seed].add((row.inputs, row.stdin_sha256, row.argv))
    warnings = [
        f"Rows come from {len(seen)} versions of {tool}; sweep again to renew them."
        for tool, seen in sorted(tools.items())
        if len(seen) > 1
    ]
    if changed := sorted({name for (name, _, _), seen in programs.items() if len(seen) > 1}):
        warnings.append(
            f"Rows of {listing(changed, 3)} come from different binaries or inputs; "
            "sweep again to renew them."
        )
    return warnings


def _one_of_each_run(rows: Sequence[Result]) -> list[Result]:
    return list(dict(zip(map(_RUN, rows), rows, strict=True)).values())
