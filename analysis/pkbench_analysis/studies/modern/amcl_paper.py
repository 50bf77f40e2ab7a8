"""AMCL's code size, stack and time at -O3 and -Os, beside those of its paper.

The paper is M. Scott, "The Apache Milagro Crypto Library (V3.3)", with benchmarks of October 2018.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.slices import one_slice
from pkbench_analysis.studies.modern import operations

_BUILDS = ("O3", "Os")
_PAPER_CYCLES_PER_MS = 1.2e6


@dataclass(frozen=True)
class _Published:
    code_bytes: int | None = None
    stack_bytes: int | None = None
    milliseconds: float | None = None


# Sizes are from its Table 1, and times from its Tables 2 and 5.
_PAPER = {
    ("ed25519.mul", "O3"): _Published(68085, 4140, 2.91),
    ("ed25519.mul", "Os"): _Published(31115, 3752, 3.85),
    ("bn254.pairing", "O3"): _Published(84031, 8140, 28.42),
    ("bn254.pairing", "Os"): _Published(46044, 7904, 37.33),
    ("rsa-2048.decrypt", "O3"): _Published(61461, 5332, 60.71),
    ("rsa-2048.decrypt", "Os"): _Published(23449, 5228, 80.83),
    ("bls12-383.pairing", "O3"): _Published(milliseconds=54.66),
    ("bls12-383.pairing", "Os"): _Published(milliseconds=74.45),
}
_COLUMNS = (
    Column("workload", "Workload"),
    Column("build", "Build"),
    Column("text_bytes", "Ours", ",", "Code (bytes)"),
    Column("paper_code_bytes", "Paper", ",", "Code (bytes)"),
    Column("peak_stack_bytes", "Ours", ",", "Stack (bytes)"),
    Column("paper_stack_bytes", "Paper", ",", "Stack (bytes)"),
    Column("mcycles", "Millions of cycles", ".2f"),
    Column("ms_at_1200_mhz", "Ours", ".2f", "ms at 1.2 GHz"),
    Column("paper_ms", "Paper", ".2f", "ms at 1.2 GHz"),
    Column("time_over_o3", "Ours", ".2f", "Time over O3's"),
    Column("paper_time_over_o3", "Paper", ".2f", "Time over O3's"),
)
_NOTES = (
    "The paper is Scott, The Apache Milagro Crypto Library (V3.3), Tables 1, 2 and 5: GCC 4.8 on a "
    "dual-issue Cortex-A53 at 1.2 GHz. Our cycles are shown at that clock only for comparison.",
    "Its sizes are of programs that test a whole API; ours are of one operation.",
    "It says only an Edwards curve and the 256-bit BN curve, which we take as Ed25519 and BN254.",
    "Our AMCL is a third party's lightly changed copy of milagro-crypto-c 2.0.0.",
)


def table(rows: Sequence[Result]) -> Iterator[Table]:
    chosen = [
        row
        for row in operations.measured(rows)
        if row.build in _BUILDS and "amcl" in json.loads(row.libraries)
    ]
    found = one_slice(chosen, ("build",), needs="AMCL's kernel regions built at O3 or Os")
    lines = []
    for own in operations.in_order(found):
        by_build = {row.build: row for row in own}
        lines += [_line(by_build[name], by_build.get("O3")) for name in _BUILDS if name in by_build]
    yield Table(
        "modern-amcl",
        "AMCL's code size, stack and time, beside its paper's",
        _COLUMNS,
        lines,
        (*_NOTES, "Our runs:", *found.notes),
        found.left_out,
    )


def _line(row: Result, at_o3: Result | None) -> list[Value]:
    paper = _PAPER.get((row.workload, row.build), _Published())
    paper_at_o3 = _PAPER.get((row.workload, "O3"), _Published()).milliseconds
    return [
        row.workload,
        row.build,
        row.text_bytes,
        paper.code_bytes,
        row.peak_stack_bytes,
        paper.stack_bytes,
        row.cycles / 1e6,
        row.cycles / _PAPER_CYCLES_PER_MS,
        paper.milliseconds,
        row.cycles / at_o3.cycles if at_o3 else None,
        paper.milliseconds / paper_at_o3 if paper.milliseconds and paper_at_o3 else None,
    ]
