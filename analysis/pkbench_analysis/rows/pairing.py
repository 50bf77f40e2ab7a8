"""Ratios of two points, taken seed by seed so that the seeds' own effect cancels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import Spread, has_spread, runs_of


@dataclass(frozen=True)
class Seeded:
    """A number, and what it was under each seed. No seed is given where they measure no spread."""

    mean: float
    by_seed: Mapping[int, float]

    @property
    def spread(self) -> Spread | None:
        if not self.by_seed:
            return None
        values = [self.mean, *self.by_seed.values()]
        return Spread(min(values), self.mean, max(values))


def over_workloads(each: Sequence[Seeded], summary: Callable[[list[float]], float]) -> Seeded:
    """A workload that lacks a seed counts under it with its own mean."""

    def summed_up(values: list[float]) -> float:
        # A mean of equal values, such as a machine's area, must not gain a rounding error.
        return values[0] if len(set(values)) == 1 else summary(values)

    seeds = sorted({seed for own in each for seed in own.by_seed})
    return Seeded(
        summed_up([own.mean for own in each]),
        {seed: summed_up([own.by_seed.get(seed, own.mean) for own in each]) for seed in seeds},
    )


def paired(above: Mapping[int, float], below: Mapping[int, float], *, is_moved: bool) -> Seeded:
    """The geometric mean of the ratios of two points' values, which are in order of seed.

    One seed's zero would make that mean zero or leave it none, so the totals are then divided.
    """
    pairs = dict(zip(above, zip(above.values(), below.values(), strict=True), strict=True))
    if min(map(min, pairs.values())) <= 0:
        return Seeded(sum(above.values()) / sum(below.values()), {})
    ratios = {seed: top / bottom for seed, (top, bottom) in pairs.items()}
    first, *others = set(ratios.values())
    return Seeded(geometric_mean(ratios.values()) if others else first, ratios if is_moved else {})


def ratio_of(row: Result, base: Result, key: str) -> Seeded:
    """For two points of one workload in a slice, which both have a number for the key."""
    above, below = (
        {run.seed: float(run.value(key) or 0) for run in runs_of(each)} for each in (row, base)
    )
    return paired(above, below, is_moved=has_spread(row))
