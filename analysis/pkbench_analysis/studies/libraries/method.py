"""The ranking method of the multiprecision library comparison paper.

A time is divided by the fastest library's. An operation's rank is the geometric mean of that over
operand sizes, and a library's is the geometric mean over operations. So 1 is fastest throughout.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from statistics import geometric_mean
from typing import NamedTuple

OVERALL = "overall"
# In a small cache, the same code at other addresses can differ by about this much, so a smaller
# lead decides nothing.
TIE = 1.05


class Case(NamedTuple):
    """One operation at one operand size or on one curve."""

    operation: str
    size: str


Ranks = Mapping[str, float]


@dataclass(frozen=True)
class Ranking:
    """The libraries of one group on one machine. `cycles` is by case, then by library."""

    cycles: Mapping[Case, Mapping[str, int]]

    @cached_property
    def libraries(self) -> list[str]:
        return sorted({library for times in self.cycles.values() for library in times})

    @cached_property
    def operations(self) -> list[str]:
        return list(dict.fromkeys(case.operation for case in self.cycles))

    @cached_property
    def common(self) -> list[Case]:
        """The cases that every library has. Only these count in the overall rank."""
        return [case for case, times in self.cycles.items() if len(times) == len(self.libraries)]

    @cached_property
    def common_operations(self) -> list[str]:
        return list(dict.fromkeys(case.operation for case in self.common))

    def relative(self, case: Case) -> Ranks:
        fastest = min(self.cycles[case].values())
        return {library: time / fastest for library, time in self.cycles[case].items()}

    def ranks(self, operation: str) -> Ranks:
        """One operation's ranks, or with OVERALL the libraries'.

        An operation that some library lacks is ranked among those that have it.
        """
        if operation == OVERALL:
            parts = [self.ranks(name) for name in self.common_operations]
        else:
            own = Ranking(
                {c: times for c, times in self.cycles.items() if c.operation == operation}
            )
            parts = [own.relative(case) for case in own.common]
        return {
            library: geometric_mean([part[library] for part in parts])
            for library in (parts[0] if parts else ())
        }

    def only(self, cases: Collection[Case], libraries: Collection[str]) -> "Ranking":
        kept = {
            case: {library: time for library, time in times.items() if library in libraries}
            for case, times in self.cycles.items()
            if case in cases
        }
        return Ranking({case: times for case, times in kept.items() if times})


def fastest_first(ranks: Ranks) -> list[str]:
    return sorted(ranks, key=lambda library: (ranks[library], library))


def reversals(before: Ranks, after: Ranks) -> list[tuple[str, str]]:
    """Each (winner, loser) such that the winner clearly trailed before and clearly leads after."""
    return [
        (winner, loser)
        for winner, loser in permutations(fastest_first(before), 2)
        if before[winner] > TIE * before[loser] and after[loser] > TIE * after[winner]
    ]
