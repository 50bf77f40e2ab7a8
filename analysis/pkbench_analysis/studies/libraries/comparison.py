"""The rows that can be ranked together, arranged by group, cache size and case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.rows.seeds import averaged_again
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import listing, natural_key, size_text
from pkbench_analysis.studies.libraries.method import OVERALL, Case, Ranking, reversals

_TAGS = ("library", "group", "operation", "size")
_TITLES = {
    "integer": "Integers",
    "prime-curve": "Prime curves",
    "binary-curve": "Binary curves",
    "mul": "multiply",
    "exp3": "e = 3",
    "exp65537": "e = 65537",
    "exp": "full-size e",
    "gcd": "GCD",
    "inv": "inverse",
    "point-add": "point add",
    "point-mul": "scalar multiply",
}
_USUAL_BYTES = 32768
_GUARDED = ("mbedtls", "openssl")


def title(name: str) -> str:
    """A group or an operation as a reader sees it."""
    return _TITLES.get(name, name)


class Caches(NamedTuple):
    icache_bytes: int
    dcache_bytes: int

    def __str__(self) -> str:
        if self.icache_bytes == self.dcache_bytes:
            return size_text(self.icache_bytes)
        return f"{size_text(self.icache_bytes)} I + {size_text(self.dcache_bytes)} D"


# By case, then by library.
Runs = Mapping[Case, Mapping[str, Result]]


@dataclass(frozen=True)
class Reversal:
    """`winner` trails `loser` with the largest caches, and leads with each of `sizes`.

    The ratios are the winner's time over the loser's: with the largest caches, and at its lowest.
    """

    operation: str
    winner: str
    loser: str
    sizes: tuple[int, ...]
    largest_ratio: float
    lowest_ratio: float


@dataclass(frozen=True)
class Group:
    """Operations that are ranked together, such as those on prime curves."""

    name: str
    runs: Mapping[Caches, Runs]

    def ranking(self, caches: Caches) -> Ranking:
        return Ranking(
            {
                case: {library: row.cycles for library, row in rows.items()}
                for case, rows in self.runs.get(caches, {}).items()
            }
        )

    @cached_property
    def by_size(self) -> Mapping[int, Ranking]:
        """Rankings of the same libraries on the same cases, by the size of each cache, rising.

        The fullest size sets the libraries and cases, and a size that lacks one is left out.
        """
        rankings = {i: self.ranking(Caches(i, d)) for i, d in sorted(self.runs) if i == d}
        if not rankings:
            return {}
        fullest = max(rankings.values(), key=lambda r: len(r.common) * len(r.libraries))
        cases, libraries = fullest.common, fullest.libraries
        cut = {size: ranking.only(cases, libraries) for size, ranking in rankings.items()}
        return {
            size: ranking
            for size, ranking in cut.items()
            if len(libraries) > 1 and ranking.libraries == libraries and ranking.common == cases
        }

    @cached_property
    def reversals(self) -> list[Reversal]:
        """Where a smaller cache changes the order, overall and then by operation."""
        if not self.by_size:
            return []
        largest = self.by_size[max(self.by_size)]
        return [
            found
            for operation in (OVERALL, *largest.operations)
            for found in self._reversals_of(operation)
        ]

    def _reversals_of(self, operation: str) -> Iterator[Reversal]:
        ranks = {size: ranking.ranks(operation) for size, ranking in self.by_size.items()}
        largest = ranks[max(ranks)]
        sizes: dict[tuple[str, str], list[int]] = {}
        for size, smaller in ranks.items():
            for pair in reversals(largest, smaller):
                sizes.setdefault(pair, []).append(size)
        for (winner, loser), where in sizes.items():
            lowest = min(ranks[size][winner] / ranks[size][loser] for size in where)
            ratio = largest[winner] / largest[loser]
            yield Reversal(operation, winner, loser, tuple(where), ratio, lowest)

    def span(self, sizes: Sequence[int]) -> str:
        """`256 B to 2 KB` for three or more neighbouring sizes, and otherwise a list."""
        between = [size for size in self.by_size if sizes[0] <= size <= sizes[-1]]
        if len(sizes) > 2 and between == list(sizes):
            return f"{size_text(sizes[0])} to {size_text(sizes[-1])}"
        return listing([size_text(size) for size in sizes], len(sizes))


@dataclass(frozen=True)
class Comparison:
    """`caches` is the point at which the libraries are ranked."""

    source: Slice
    groups: Sequence[Group]
    caches: Caches

    @cached_property
    def rankings(self) -> Mapping[str, Ranking]:
        """By group, for the groups in which two libraries or more ran at `caches`."""
        rankings = {group.name: group.ranking(self.caches) for group in self.groups}
        return {name: found for name, found in rankings.items() if len(found.libraries) > 1}

    @cached_property
    def libraries(self) -> list[str]:
        return sorted({_tags(row)[0] for row in self.source.rows})

    @property
    def swept(self) -> list[Group]:
        """The groups that can be ranked at several cache sizes."""
        return [group for group in self.groups if len(group.by_size) > 1]

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """The conditions, with the cache sizes of `caches`."""
        fixed = {**self.source.fixed, **self.caches._asdict()}
        return (*self.fairness, *replace(self.source, fixed=fixed).notes)

    @property
    def fairness(self) -> list[str]:
        """docs/libraries.md lists what each library protects."""
        guarded = listing([name for name in self.libraries if name in _GUARDED])
        note = f"Protection differs: some operations of {guarded} are constant-time or blinded."
        return [note] if guarded else []


def compare(rows: Sequence[Result], l1_bytes: int | None = None) -> Comparison:
    """Raises Unsupported unless two libraries ran the same operation under the same conditions."""
    tagged = [row for row in rows if row.region == "kernel" and all(_tags(row))]
    source = one_slice(
        tagged,
        SIZE_KEYS,
        usable=lambda found: bool(_comparable_run_counts(found.rows)),
        needs="two libraries on one operation, in the kernel region: `pkbench sweep libraries`",
    )
    source = replace(source, rows=averaged_again(source.rows, all_alike=True))
    contested = _comparable_run_counts(source.rows)
    if l1_bytes is None:
        usual = Caches(_USUAL_BYTES, _USUAL_BYTES)
        caches = max(contested, key=lambda c: (contested[c], c == usual, sum(c), c))
    elif (caches := Caches(l1_bytes, l1_bytes)) not in contested:
        swept = listing([str(other) for other in sorted(contested)], 12)
        raise AnalysisError(f"the libraries were not swept at {caches}, only at {swept}")
    return Comparison(source, _groups(source.rows), caches)


def _tags(row: Result) -> tuple[str, ...]:
    return tuple(row.tag(name) or "" for name in _TAGS)


def _caches(row: Result) -> Caches:
    return Caches(row.icache_bytes, row.dcache_bytes)


def _comparable_run_counts(rows: Sequence[Result]) -> dict[Caches, int]:
    """At each pair of cache sizes, how many runs have another library's to be compared with."""
    entrants: dict[tuple[Caches, tuple[str, ...]], set[str]] = {}
    for row in rows:
        library, *case = _tags(row)
        entrants.setdefault((_caches(row), tuple(case)), set()).add(library)
    counts: dict[Caches, int] = {}
    for (caches, _), libraries in entrants.items():
        if len(libraries) > 1:
            counts[caches] = counts.get(caches, 0) + len(libraries)
    return counts


def _order(row: Result) -> tuple[object, ...]:
    library, group, operation, size = _tags(row)
    known = list(_TITLES)
    places = [(known.index(n) if n in known else len(known), n) for n in (group, operation)]
    return (*places, natural_key(size), library)


def _groups(rows: Sequence[Result]) -> list[Group]:
    groups: dict[str, dict[Caches, dict[Case, dict[str, Result]]]] = {}
    for row in sorted(rows, key=_order):
        library, group, operation, size = _tags(row)
        runs = groups.setdefault(group, {}).setdefault(_caches(row), {})
        entrants = runs.setdefault(Case(operation, size), {})
        for other, rival in entrants.items():
            if other == library and rival.workload != row.workload:
                raise Unsupported(
                    f"needs one workload for each library, operation and size, but "
                    f"{rival.workload} and {row.workload} have the same tags"
                )
            if rival.inputs != row.inputs:
                raise Unsupported(
                    f"needs the same operands for every library, but {rival.workload} and "
                    f"{row.workload} had different inputs; sweep them again"
                )
        entrants[library] = row
    return [Group(name, runs) for name, runs in groups.items()]
