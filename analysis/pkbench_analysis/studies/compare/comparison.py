"""One metric of each workload on each design, over its value on the baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.layouts.pages import arranged
from pkbench_analysis.rows.metrics import SPEEDUP
from pkbench_analysis.rows.pairing import Seeded, over_workloads, paired
from pkbench_analysis.rows.result import OF_PREFETCHES, Result, Value
from pkbench_analysis.rows.seeds import has_spread
from pkbench_analysis.rows.selection import Condition
from pkbench_analysis.rows.slices import Slice
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.compare.lineup import Design, Lineup, Measured, line_up, metric_of
from pkbench_analysis.studies.compare.naming import design_list

MEAN = "geomean"
_MOST_NAMED = 12
_PAIRED = "A workload's ratio is the geometric mean of its seeds' ratios."
_TOTALS = "Where a seed's value is not above zero, it is the ratio of the totals."


@dataclass(frozen=True)
class Comparison:
    lineup: Lineup
    measured: Measured

    @property
    def metric(self) -> str:
        return self.measured.metric

    @property
    def found(self) -> Slice:
        return self.lineup.found

    @property
    def designs(self) -> Sequence[Design]:
        return self.lineup.designs

    @property
    def arranged(self) -> list[Design]:
        return self.lineup.everyone[len(self.lineup.baselines) :]

    @property
    def metric_title(self) -> str:
        return self.lineup.title_of(self.metric)

    @property
    def value_key(self) -> str:
        """What `value` gives."""
        return "cycles" if self.metric == SPEEDUP else self.metric

    def seeded_value(self, design: Design, workload: str) -> Seeded | None:
        if not (own := self.measured.values.get((design, workload))):
            return None
        first, *others = set(own.values())
        mean = fmean(own.values()) if others else first
        return Seeded(mean, own if has_spread(design.rows[workload]) else {})

    def value(self, design: Design, workload: str) -> float | None:
        own = self.seeded_value(design, workload)
        return own.mean if own else None

    def _paired(self, design: Design, workload: str) -> Seeded | None:
        """There is none where a value is missing or negative, or the divisor is zero."""
        base = self.lineup.baselines[design.at]
        above, below = (self.measured.values.get((each, workload)) for each in (design, base))
        if self.metric == SPEEDUP:
            above, below = below, above
        if not above or not below or sum(above.values()) < 0 or sum(below.values()) <= 0:
            return None
        return paired(above, below, is_moved=has_spread(design.rows[workload]))

    @cached_property
    def paired(self) -> Mapping[Design, Mapping[str, Seeded]]:
        """The ratios, by workload."""
        return {
            design: {n: own for n in self.found.by_workload if (own := self._paired(design, n))}
            for design in self.designs
        }

    @cached_property
    def ratios(self) -> Mapping[Design, Mapping[str, float]]:
        return {d: {n: each.mean for n, each in own.items()} for d, own in self.paired.items()}

    @property
    def workloads(self) -> list[Result]:
        """A row of each workload that has a ratio, in the order in which they are shown."""
        names = {name for own in self.ratios.values() for name in own}
        return arranged([row for row in self.found.workloads if row.workload in names])

    @cached_property
    def averaged(self) -> Sequence[str]:
        """The workloads of every design's mean. A design with no ratio at all has no say."""
        measured = [own for own in self.ratios.values() if own]
        return [n for n in self.found.by_workload if all(own.get(n, 0) > 0 for own in measured)]

    def seeded_mean(self, design: Design) -> Seeded | None:
        own = self.paired[design]
        if not own or not self.averaged:
            return None
        return over_workloads([own[name] for name in self.averaged], geometric_mean)

    def mean(self, design: Design) -> float | None:
        own = self.seeded_mean(design)
        return own.mean if own else None

    @cached_property
    def has_spread(self) -> bool:
        return any(map(has_spread, self.found.rows))

    @property
    def columns(self) -> list[str]:
        """Those of compare.csv."""
        return ["workload", "design", "ratio", *self.place_heading]

    @property
    def place_heading(self) -> list[str]:
        return [self.lineup.against.heading] * bool(self.lineup.against.key)

    def place(self, design: Design) -> list[Value]:
        """The cell under `place_heading`, if there is one."""
        return [design.at] * bool(self.lineup.against.key)

    def records(self) -> Iterator[tuple[Value, ...]]:
        """The rows of compare.csv."""
        designs = self.arranged
        for row in self.workloads:
            for design in designs:
                if (ratio := self.ratios[design].get(row.workload)) is not None:
                    yield listed_name(row.workload), design.name, ratio, *self.place(design)
        for design in designs:
            yield MEAN, design.name, self.mean(design), *self.place(design)

    @cached_property
    def conditions(self) -> tuple[str, ...]:
        return self.lineup.conditions([row.workload for row in self.workloads])

    def notes(self, most_named: int = _MOST_NAMED) -> tuple[str, ...]:
        """The conditions, and which workloads the means leave out and why."""
        reasons: dict[str, list[str]] = {}
        for name in self.found.by_workload:
            if name not in self.averaged:
                reasons.setdefault(self._why_left_out(name), []).append(name)
        left = "; ".join(f"{listing(own, most_named)} ({why})" for why, own in reasons.items())
        notes = [*self.conditions, *self.measured.notes]
        if self.has_spread:
            repeated = (own for own in self.measured.values.values() if len(own) > 1)
            notes += [_PAIRED, *[_TOTALS] * any(min(own.values()) <= 0 for own in repeated)]
        if self.averaged:
            notes.append(f"The geometric mean is of {counted(len(self.averaged), 'workload')}.")
        else:
            notes.append("No workload has a ratio on every design, so there is no mean.")
        if left:
            notes.append(f"Left out of every design's mean: {left}.")
        if blank := [self.lineup.label_of(d) for d in self.designs if not self.ratios[d]]:
            notes.append(f"No ratio of {self.metric} for {design_list(blank, most_named)}.")
        return tuple(notes)

    def _why_left_out(self, name: str) -> str:
        measured = [*self.lineup.baselines.values(), *(d for d in self.designs if self.ratios[d])]
        for fault, faulty in (
            ("no point", [each for each in measured if name not in each.rows]),
            ("no value", [each for each in measured if self.value(each, name) is None]),
            ("zero", [each for each in measured if self.value(each, name) == 0]),
        ):
            if faulty:
                return f"{fault} on {listing(list(map(self.lineup.label_of, faulty)), 2)}"
        return "a negative value"


def listed_name(workload: str) -> str:
    return f"{MEAN} (a workload)" if workload == MEAN else workload


def compare(
    rows: Sequence[Result],
    baseline: Sequence[Condition] | None,
    metric: str = "cycles",
    against: str | None = None,
) -> Comparison:
    """Raises Unsupported if the rows hold nothing to set against the baseline."""
    metric = metric_of(metric, rows)
    lineup = line_up(rows, baseline, against)
    found = Comparison(lineup, lineup.measured(metric))
    if found.workloads:
        return found
    if not lineup.designs:
        raise AnalysisError(f"no design was swept at a value of {against} that the baseline has")
    bases = {found.value(base, name) for base in lineup.baselines.values() for name in base.rows}
    fault = "is not a number that the other designs have"
    if not any(bases):
        fault = "is zero on the baseline" if 0 in bases else "is not a number on the baseline"
    elif all(base is None or base <= 0 for base in bases):
        fault = "is negative on the baseline"
    hint = " ".join(found.measured.hints) or f"`pkbench show --columns {metric}` lists it"
    if metric in OF_PREFETCHES:
        hint = f"--pareto speedup,{metric} draws each design's own"
    raise AnalysisError(f"{metric} {fault}, so it has no ratio. {hint}")
