"""Unusual programs and grids, on which the engine could be many times slower than usual."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pkbench.backends import fast
from pkbench.bench import odd_programs, qemu
from pkbench.bench.engine import checked, machines
from pkbench.bench.measure import Measurement, least_cpu_seconds
from pkbench.bench.process import pkbench
from pkbench.errors import RunError
from pkbench.job import Job, Limits
from pkbench.program import Program

_LIMITS = Limits(memory_bytes=256 << 20)
_PROGRAMS: dict[str, tuple[Callable[[int], Program], float | None]] = {
    "2 MB of hot code": (odd_programs.large_code, 8),
    "200 KB of Thumb code": (odd_programs.thumb_code, None),
    "a call with 1,000 targets": (odd_programs.indirect_calls, None),
    "code on 1,000 pages": (odd_programs.many_pages, None),
    "16 MB of data": (odd_programs.large_data, None),
}


def large_programs() -> Iterator[Measurement]:
    """The larger ones are not run on qemu-arm, which takes many minutes over 20 MB of code."""
    for what, (make, at_most) in _PROGRAMS.items():
        usual, larger = (Job(make(scale), machines(), limits=_LIMITS) for scale in (1, 10))
        theirs, ours, ours_larger = least_cpu_seconds(
            partial(_on_qemu, usual.program), partial(fast.run, usual), partial(fast.run, larger)
        )
        yield Measurement(f"{what}, against qemu-arm", ours / theirs, "×", at_most)
        growth = ours_larger / _instructions(larger) / (ours / _instructions(usual))
        yield Measurement("  an instruction's time at ten times the size", growth, "×")
    program = odd_programs.large_data(1)
    fifo, lru = least_cpu_seconds(
        *(partial(fast.run, Job(program, machines(policy))) for policy in ("fifo", "lru"))
    )
    yield Measurement("16 MB of data: LRU against FIFO", lru / fifo, "×", 2)


def _instructions(job: Job) -> int:
    return fast.run(replace(job, machines=job.machines[:1])).counters[0].instructions


def _on_qemu(program: Program) -> None:
    if status := qemu.run(program).exit_status:
        raise RunError(f"qemu-arm ended with status {status}")


def short_jobs() -> Iterator[Measurement]:
    """Whole commands, with a job of 16 points for each seed of a short workload."""

    def sweep(jobs: int) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            chosen = ("-w", "rsae.1024", "--seed", f"1..{jobs}:1")
            pkbench("sweep", *chosen, "-j", "1", "--db", f"{scratch}/r.db")

    one, *times = least_cpu_seconds(*(partial(sweep, 1 + more) for more in (0, 100, 1000)))
    for more, seconds in zip((100, 1000), times, strict=True):
        yield Measurement(f"each of {more:,} more short jobs", 1000 * (seconds - one) / more, "ms")


def large_grids() -> Iterator[Measurement]:
    program, _ = checked("ec-dh.b571", "O2")
    tlbs = tuple(m.with_values({"tlb.miss_cycles": 10 * n}) for n in range(8) for m in machines())
    grid = machines(latencies=range(12, 204, 12), crossed=True)
    usual, with_tlbs, on_grid = least_cpu_seconds(
        *(partial(fast.run, Job(program, points)) for points in (machines(), tlbs, grid))
    )
    yield Measurement("eight values of tlb.miss_cycles against one", with_tlbs / usual, "×", 1.2)
    yield Measurement(f"{len(grid):,} points against 16", on_grid / usual, "×", 2)
