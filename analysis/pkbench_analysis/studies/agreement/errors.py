"""How far the built-in engine is from gem5, point by point and against the targets."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import inf
from operator import attrgetter
from statistics import fmean
from typing import Protocol

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.wording import counted, listing

# Below this a handful of misses is a large share of all, and says nothing about the model.
LEAST_ICACHE_MPKI = 0.5

_POINT = attrgetter("workload", "build", "region", "seed", "machine_id")
_PROGRAM = attrgetter("elf_sha256", "inputs", "argv", "stdin_sha256")


class Counts(Protocol):
    """What both backends measure. A database row has it all."""

    @property
    def instructions(self) -> int: ...
    @property
    def cycles(self) -> int: ...
    @property
    def icache_misses(self) -> int: ...
    @property
    def dcache_misses(self) -> int: ...
    @property
    def stall_icache(self) -> int: ...
    @property
    def stall_dcache(self) -> int: ...
    @property
    def stall_tlb(self) -> int | None: ...


def cycles_without_tlb(counts: Counts) -> int:
    """gem5 has no TLB in syscall emulation, so the engine's TLB stalls are left out."""
    return counts.cycles - (counts.stall_tlb or 0)


def stall_percent(counts: Counts) -> float:
    return 100 * (counts.stall_icache + counts.stall_dcache) / cycles_without_tlb(counts)


def _percent_over(value: int, reference: int) -> float:
    if reference == 0:
        return inf if value else 0.0
    return 100 * (value - reference) / reference


@dataclass(frozen=True)
class Pair:
    """One program on one machine, by both backends. An error is the engine's less gem5's."""

    workload: str
    build: str
    region: str
    seed: int
    machine: str
    engine: Counts
    gem5: Counts
    held_out: bool = False

    @property
    def instruction_error(self) -> float:
        return self.engine.instructions - self.gem5.instructions

    @property
    def dcache_error(self) -> float:
        return _percent_over(self.engine.dcache_misses, self.gem5.dcache_misses)

    @property
    def icache_error(self) -> float | None:
        """None where both backends find too few misses to compare."""
        most = max(self.engine.icache_misses, self.gem5.icache_misses)
        if 1000 * most <= LEAST_ICACHE_MPKI * self.gem5.instructions:
            return None
        return _percent_over(self.engine.icache_misses, self.gem5.icache_misses)

    @property
    def cycle_error(self) -> float:
        return _percent_over(cycles_without_tlb(self.engine), cycles_without_tlb(self.gem5))

    @property
    def stall_error(self) -> float:
        return stall_percent(self.engine) - stall_percent(self.gem5)


@dataclass(frozen=True)
class Target:
    """Bounds on the size of an error: on its mean over the points, if any, and on its worst."""

    quantity: str
    unit: str
    error: Callable[[Pair], float | None]
    mean: float | None
    worst: float


TARGETS = (
    Target("Instructions", "count", attrgetter("instruction_error"), None, 0),
    Target("D-misses", "%", attrgetter("dcache_error"), None, 1),
    Target("I-misses", "%", attrgetter("icache_error"), 3, 8),
    Target("Cycles", "%", attrgetter("cycle_error"), 3, 8),
    Target("Memory stall share", "points", attrgetter("stall_error"), None, 3),
)


@dataclass(frozen=True)
class Verdict:
    target: Target
    points: int
    mean: float
    worst: float

    @property
    def met(self) -> bool:
        mean_is_met = self.target.mean is None or self.mean <= self.target.mean
        return mean_is_met and self.worst <= self.target.worst


def verdicts(pairs: Sequence[Pair]) -> list[Verdict]:
    """One for each target that any of the points bears on."""
    found = []
    for target in TARGETS:
        errors = [abs(error) for error in map(target.error, pairs) if error is not None]
        if errors:
            found.append(Verdict(target, len(errors), fmean(errors), max(errors)))
    return found


def pair_rows(
    rows: Sequence[Result], describe: Callable[[Result], str], held_out: Collection[str] = ()
) -> tuple[list[Pair], list[str]]:
    """The points that both backends ran, and what was left out. `describe` names the machine."""
    engine = {_POINT(row): row for row in rows if row.backend == "fast"}
    pairs: list[Pair] = []
    alone: list[str] = []
    stale: list[str] = []
    for row in (row for row in rows if row.backend == "gem5"):
        twin = engine.get(_POINT(row))
        if twin is None:
            alone.append(row.workload)
        elif _PROGRAM(twin) != _PROGRAM(row):
            stale.append(row.workload)
        else:
            name = (row.workload, row.build, row.region, row.seed, describe(row))
            pairs.append(Pair(*name, twin, row, row.workload in held_out))
    left_out = [
        f"leaves out {counted(len(names), 'gem5 point')} of {listing(sorted(set(names)), 3)}, {why}"
        for names, why in (
            (alone, "with no row from the fast backend"),
            (stale, "where the two backends ran different binaries or inputs"),
        )
        if names
    ]
    if not pairs:
        found = "".join(f"; it {note}" for note in left_out)
        raise Unsupported(f"needs one sweep run with both --backend gem5 and --backend fast{found}")
    return pairs, left_out
