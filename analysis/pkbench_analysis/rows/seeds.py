"""A point's runs under several seeds: their mean, which a figure draws, and their spread."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple, Self

from pkbench_analysis.rows.declarations import DECLARATIONS, MACHINE_KEYS
from pkbench_analysis.rows.result import MISS_RATES, Result, Value
from pkbench_analysis.rows.wording import listing, natural_key

_POINT = attrgetter("workload", "build", "variant", "region", "backend", "machine_id")
_COUNTERS = tuple(key for key in DECLARATIONS if key not in MACHINE_KEYS)
_COUNTS = attrgetter(*_COUNTERS)
_MEASURED = (*_COUNTERS, "cpi", *MISS_RATES)
# Both ends of a narrower range of cycles could be printed as 1.
_NARROW_SPREAD = 0.01
WHISKERS = "A whisker spans the least and the most over the seeds."


class Spread(NamedTuple):
    least: float
    mean: float
    most: float


class Averaged(Result):
    """The mean of one point's `runs`, which are in order of seed.

    An attribute that is a count is rounded, so that it keeps its type, but `value` is exact.
    `offered` also has the seeds that were left out because another point lacks them.
    """

    runs: Sequence[Result]
    offered: Mapping[int, Result]
    is_moved_by_seed: bool

    @classmethod
    def of(cls, offered: Mapping[int, Result], seeds: Iterable[int], *, is_moved: bool) -> Self:
        runs = [offered[seed] for seed in sorted(seeds)]
        fields = runs[0]._asdict()
        for key in _MEASURED:
            mean: Any = _mean([getattr(run, key) for run in runs])
            fields[key] = round(mean) if isinstance(mean, float) and key in _COUNTERS else mean
        row = cls(**fields)
        row.runs, row.offered, row.is_moved_by_seed = runs, offered, is_moved
        return row

    def value(self, key: str) -> Value:
        if key in ("seed", "run_id"):
            return super().value(key)
        return _mean([run.value(key) for run in self.runs])


def _mean(values: Sequence[Value]) -> Value:
    """None if any run lacks the value, since the others would be a mean of other seeds."""
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) == len(values) and len(set(numbers)) > 1:
        return fmean(numbers)
    return None if None in values else values[0]


def renamed(row: Result, **columns: Any) -> Result:
    """The row with other labels, and still with its seeds and any columns that a user added."""
    changed = row._replace(**columns)
    if type(row) is not Result:
        vars(changed).update(vars(row))
    if isinstance(row, Averaged):
        offered = {seed: renamed(run, **columns) for seed, run in row.offered.items()}
        vars(changed).update(offered=offered, runs=[offered[run.seed] for run in row.runs])
    return changed


def with_other_seeds(
    rows: Sequence[Result], others: Iterable[Result], point_of: Callable[[Result], object]
) -> tuple[Result, ...]:
    """Each row as the mean of itself and of the `others` that are of its point."""
    offered: dict[object, dict[int, Result]] = defaultdict(dict)
    for row in others:
        offered[point_of(row)][row.seed] = row
    return _averaged([offered[point_of(row)] | {row.seed: row} for row in rows])


def averaged_again(rows: Iterable[Result], *, all_alike: bool = False) -> tuple[Result, ...]:
    """For a part of a slice's points, which may have more seeds in common than the whole.

    Workloads whose times are divided by one another need their seeds `all_alike`.
    """
    points = [row.offered if isinstance(row, Averaged) else {row.seed: row} for row in rows]
    return _averaged(points, all_alike=all_alike)


def _averaged(
    points: Sequence[Mapping[int, Result]], *, all_alike: bool = False
) -> tuple[Result, ...]:
    """All points of a workload take the same seeds, or a line would show the seeds' effect."""
    names = [next(iter(runs.values())).workload for runs in points]
    shared: dict[str, set[int]] = {}
    for name, runs in zip(names, points, strict=True):
        shared[name] = shared.get(name, set(runs)) & set(runs)
    if all_alike:
        shared = dict.fromkeys(shared, set.intersection(*shared.values()))
    moved = {
        name
        for name, runs in zip(names, points, strict=True)
        if len({_COUNTS(runs[seed]) for seed in shared[name]}) > 1
    }
    return tuple(
        Averaged.of(runs, shared[name], is_moved=name in moved)
        if len(runs) > 1
        else next(iter(runs.values()))
        for name, runs in zip(names, points, strict=True)
    )


def runs_of(row: Result) -> Sequence[Result]:
    return row.runs if isinstance(row, Averaged) else (row,)


def every_run(rows: Iterable[Result]) -> list[Result]:
    return [run for row in rows for run in runs_of(row)]


def has_spread(row: Result | None) -> bool:
    """Seeds that change nothing measure no spread, not a spread of zero."""
    return isinstance(row, Averaged) and row.is_moved_by_seed


def mean_of(row: Result, measure: Callable[[Result], float]) -> float:
    return fmean(map(measure, row.runs)) if isinstance(row, Averaged) else measure(row)


def spread_of(row: Result | None, measure: str | Callable[[Result], float]) -> Spread | None:
    """Of a key's values, or of what a function makes of each run."""
    if row is None or not has_spread(row):
        return None
    values = [
        run.value(measure) if isinstance(measure, str) else measure(run) for run in runs_of(row)
    ]
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < len(values):
        return None
    return Spread(min(numbers), min(max(fmean(numbers), min(numbers)), max(numbers)), max(numbers))


class SpreadColumns:
    """The further columns of a figure's CSV: none, unless some of its rows have a spread."""

    def __init__(self, rows: Iterable[Result | None], keys: Sequence[str]) -> None:
        self._keys = keys if any(map(has_spread, rows)) else ()
        ends = [f"{key}_{end}" for key in self._keys for end in ("least", "most")]
        self.header = ["seeds", *ends] if ends else []
        self.notes = [WHISKERS] * bool(ends)

    def cells(self, row: Result | None) -> list[Value]:
        spreads = [spread_of(row, key) for key in self._keys]
        ends = [end for each in spreads for end in (each[::2] if each else (None, None))]
        return [len(runs_of(row)) if row else None, *ends] if ends else []


def seeds_text(seeds: Collection[int]) -> str:
    """`seed 2`, `seeds 1 to 5` or `seeds 1, 2 and 7`."""
    if len(seeds) > 2 and max(seeds) - min(seeds) == len(seeds) - 1:
        return f"seeds {min(seeds)} to {max(seeds)}"
    return f"seed{'s' * (len(seeds) > 1)} {listing([str(seed) for seed in sorted(seeds)])}"


def seed_phrase(rows: Iterable[Result], seed: int) -> str:
    """For the sentence of conditions. `seed` is that of a row that is no mean."""
    taken = {tuple(run.seed for run in runs_of(row)) for row in rows}
    if all(len(seeds) == 1 for seeds in taken):
        return f"seed {seed}"
    return f"mean of {seeds_text(*taken)}" if len(taken) == 1 else "mean of each workload's seeds"


def unmoved_by_seed(rows: Iterable[Result]) -> list[str]:
    """The workloads that were run under several seeds, none of which changed any count."""
    rows = every_run(rows)
    if len(set(map(attrgetter("seed"), rows))) < 2:
        return []
    points: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for row in rows:
        points[_POINT(row)].append(row)
    repeated = [own for own in points.values() if len({row.seed for row in own}) > 1]
    moved = {own[0].workload for own in repeated if len(set(map(_COUNTS, own))) > 1}
    return sorted({own[0].workload for own in repeated} - moved, key=natural_key)


def seed_notes(rows: Iterable[Result]) -> list[str]:
    """It must be given every row."""
    rows = list(rows)
    names = unmoved_by_seed(rows)
    unmoved = [
        f"The seed changes no count of {listing(names, 4)}, so no spread was measured: either it "
        "does not reach the program, or the program runs alike on any input."
    ] * bool(names)
    return [*_mean_notes(rows), *unmoved]


def _mean_notes(rows: Sequence[Result]) -> list[str]:
    means = [row for row in rows if isinstance(row, Averaged)]
    if not means:
        return []
    having: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for row in rows:
        having[tuple(run.seed for run in runs_of(row))].add(row.workload)
    notes = []
    if len(having) > 1:
        each = [f"{_named(names)}, {seeds_text(seeds)}" for seeds, names in sorted(having.items())]
        notes.append(f"Seeds: {'; '.join(each)}.")
    if short := {row.workload for row in means if len(row.offered) > len(row.runs)}:
        notes.append(f"Seeds of {_named(short)} that only some points have are left out.")
    spreads = [(found, row.workload) for row in means if (found := spread_of(row, "cycles"))]
    if spreads:
        widest, name = max(spreads, key=lambda pair: pair[0].most / pair[0].least)
        notes.append(_widest_text(widest, name))
    return notes


def _widest_text(cycles: Spread, workload: str) -> str:
    least, most = cycles.least / cycles.mean, cycles.most / cycles.mean
    if most - least < _NARROW_SPREAD:
        return f"Cycles vary by under {_NARROW_SPREAD:.0%} over the seeds."
    return f"Cycles vary most in {workload}, from {least:.3g} to {most:.3g} of their mean."


def _named(workloads: Collection[str]) -> str:
    return listing(sorted(workloads, key=natural_key), 3)
