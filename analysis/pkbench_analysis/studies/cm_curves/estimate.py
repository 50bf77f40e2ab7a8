"""A mean over seeds with its standard error, and sums and ratios of such means."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import fmean, stdev

# With fewer seeds, the standard error would itself be little more than a guess.
LEAST_SEEDS = 5


@dataclass(frozen=True)
class Estimate:
    """The operators take the two errors to be independent, and carry them to first order."""

    mean: float
    error: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean + other.mean, hypot(self.error, other.error))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, hypot(self.error, other.error))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        ratio = self.mean / other.mean
        return Estimate(ratio, hypot(self.error, ratio * other.error) / other.mean)


def mean_of(values: Sequence[float]) -> Estimate:
    return Estimate(fmean(values), stdev(values) / sqrt(len(values)))
