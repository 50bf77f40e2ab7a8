"""The stand-ins against measurements of the originals. `-s` prints docs/mibench-like.md's rows."""

import tomllib

import pytest

from pkbench import build, catalog, checks
from pkbench.backends import fast
from pkbench.job import Job
from pkbench.machine import load_machine
from pkbench.paths import BENCHMARKS

ORIGINALS = tomllib.loads((BENCHMARKS / "mibench-like/originals.toml").read_text())
SIZES = ORIGINALS["l1_bytes"]


def falls_off_at(mpki):
    """The smallest size with under one miss per 1000 instructions."""
    return next(size for size, rate in zip(SIZES, mpki, strict=True) if rate < 1)


@pytest.mark.parametrize("name", ORIGINALS["workload"])
def test_counts_and_miss_curves_are_close_to_the_originals(name):
    original = ORIGINALS["workload"][name]
    (workload,) = catalog.select([name])
    program = build.build(workload, "paper", 1).program
    base = load_machine(None, {"core.fetch_ahead": 0})
    machines = (base.with_values({"l1.icache_bytes": s, "l1.dcache_bytes": s}) for s in SIZES)
    outcome = fast.run(Job(program, tuple(machines)))
    checks.check(workload, program, outcome.output)

    ours = outcome.counters
    counts = [(getattr(ours[0], k), original[k]) for k in ("instructions", "loads", "stores")]
    print(f"\n| {name} |", *(f"{a:,} | {b:,} | {a / b - 1:+.1%} |" for a, b in counts))
    for count, target in counts:
        assert count == pytest.approx(target, rel=0.15)

    for key in ("icache_misses", "dcache_misses"):
        mpki = [1000 * getattr(point, key) / point.instructions for point in ours]
        target = [1000 * misses / original["instructions"] for misses in original[key]]
        cells = (f"{a:.1f} / {b:.1f} |" for a, b in zip(mpki, target, strict=True))
        print(f"| {name} | {key[0].upper()} |", *cells)
        assert mpki == pytest.approx(target, rel=0.2, abs=1)
        assert falls_off_at(mpki) == falls_off_at(target)
