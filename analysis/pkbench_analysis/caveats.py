"""What a reader must be told wherever certain rows show."""

from collections.abc import Sequence
from operator import attrgetter

from pkbench_analysis.result import PREBUILT, Result
from pkbench_analysis.wording import listing

STAND_IN_SUITE = "mibench-like"
PAPER_BUILD = (
    "The paper build (-O0 for public-key, -O3 for mibench-like) is an inference: "
    "the paper gives no flags."
)
STAND_IN = "The mibench-like programs are stand-ins for MiBench, not the originals."
PGP = "The pgp stand-in was not compared with its original."
_PROGRAM = attrgetter(
    "workload", "build", "seed", "elf_sha256", "inputs", "argv", "backend_version"
)


def row_caveats(row: Result) -> tuple[str, ...]:
    stand_in = row.suite == STAND_IN_SUITE
    applies = (
        (PAPER_BUILD, row.build == "paper"),
        (STAND_IN, stand_in),
        (PGP, stand_in and row.family == "pgp"),
    )
    return tuple(text for text, wanted in applies if wanted)


def caveats(rows: Sequence[Result]) -> tuple[str, ...]:
    """The rows' own caveats, and a warning if some were measured before a change."""
    runs = dict(zip(map(_PROGRAM, rows), rows, strict=True)).values()
    present = {text for row in runs for text in row_caveats(row)}
    notes = [text for text in (PAPER_BUILD, STAND_IN, PGP) if text in present]
    if len({row.build for row in runs}) > 1:
        finished = sorted({row.workload for row in runs if row.build == PREBUILT})
        notes += [
            f"Given as a finished binary, in no build of ours: {listing(finished, 3)}."
        ] * bool(finished)
    own_level = sorted({f"{row.workload} ({level})" for row in runs if (level := _own_level(row))})
    notes += [f"Built at another level: {listing(own_level, 3)}."] * bool(own_level)
    versions: dict[str, set[str]] = {}
    programs: dict[tuple[str, str, int], set[tuple[str, str, str]]] = {}
    for row in runs:
        versions.setdefault(row.backend, set()).add(row.backend_version)
        program = (row.elf_sha256, row.inputs, row.argv)
        programs.setdefault((row.workload, row.build, row.seed), set()).add(program)
    notes += [
        f"Rows come from {len(seen)} versions of the {backend} backend; sweep again to renew them."
        for backend, seen in sorted(versions.items())
        if len(seen) > 1
    ]
    changed = sorted({workload for (workload, _, _), seen in programs.items() if len(seen) > 1})
    if changed:
        notes.append(
            f"Rows of {listing(changed, 3)} come from different binaries or inputs; "
            "sweep again to renew them."
        )
    return tuple(notes)


def _own_level(row: Result) -> str | None:
    """The optimisation flag with which a workload's own flags override its build's."""
    levels = [flag for flag in row.cflags.split() if flag.startswith("-O")]
    return levels[-1] if levels and levels[-1] != levels[0] else None
