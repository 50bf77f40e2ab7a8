"""One metric of each workload on each design, over its value on the baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import geometric_mean

from pkbench_analysis.energy.metrics import AREA, assumptions, why_missing
from pkbench_analysis.energy.unknown import changes_unpriced_area
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.layouts.pages import arranged
from pkbench_analysis.render.look import current
from pkbench_analysis.rows.caveats import caveats
from pkbench_analysis.rows.describing import describe
from pkbench_analysis.rows.last_swept import blaming, last_swept
from pkbench_analysis.rows.result import PLUGIN_COUNTER, Result, Value, plugin_counter_keys
from pkbench_analysis.rows.seeds import seed_notes
from pkbench_analysis.rows.selection import Condition, canonical_key, resolve_key
from pkbench_analysis.rows.slices import Slice, value_order
from pkbench_analysis.rows.wording import counted, key_title, listing
from pkbench_analysis.studies.compare import naming
from pkbench_analysis.studies.compare.matching import match

MEAN = "geomean"
COLUMNS = ("workload", "design", "ratio")
_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class Design:
    """`name` is its settings, and `title` says them in words. `rows` are by workload."""

    name: str
    title: str
    rows: Mapping[str, Result]
    has_namesake: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """Those by which a look file may know it. A machine's own name will do, if unique."""
        row = next(iter(self.rows.values()))
        filed = (f"machine={row.machine_name}", row.machine_name)
        is_filed = f"{self.name} ".startswith(f"{filed[0]} ") and not self.has_namesake
        return (self.name, self.title, *filed * is_filed)

    @property
    def label(self) -> str:
        return next(filter(None, map(current().label, self.names)), self.title)


@dataclass(frozen=True)
class Comparison:
    """`values` are by design and workload. They and `assumed` are of one table of energy."""

    metric: str
    baseline: Design
    designs: Sequence[Design]
    found: Slice
    values: Mapping[tuple[Design, str], Value]
    assumed: Sequence[str]

    def value(self, design: Design, workload: str) -> float | None:
        value = self.values.get((design, workload))
        return value if isinstance(value, int | float) else None

    @cached_property
    def ratios(self) -> Mapping[Design, Mapping[str, float]]:
        """By workload. There is none where a value is missing or negative, or a base is zero."""
        bases = {name: self.value(self.baseline, name) for name in self.found.by_workload}
        return {
            design: {
                name: value / base
                for name, base in bases.items()
                if base
                and (value := self.value(design, name)) is not None
                and min(base, value) >= 0
            }
            for design in self.designs
        }

    @property
    def workloads(self) -> list[Result]:
        """A row of each workload that has a ratio, in the order in which they are shown."""
        names = {name for own in self.ratios.values() for name in own}
        return arranged([row for row in self.found.workloads if row.workload in names])

    @property
    def arranged(self) -> list[Design]:
        return sorted(self.designs, key=lambda each: current().rank(*each.names))

    @cached_property
    def averaged(self) -> Sequence[str]:
        """The workloads of every design's mean. A design with no ratio at all has no say."""
        measured = [own for own in self.ratios.values() if own]
        return [n for n in self.found.by_workload if all(own.get(n, 0) > 0 for own in measured)]

    def mean(self, design: Design) -> float | None:
        own = self.ratios[design]
        return geometric_mean(own[n] for n in self.averaged) if own and self.averaged else None

    def records(self) -> Iterator[tuple[str, str, float | None]]:
        """The rows of compare.csv."""
        for row in self.workloads:
            name = f"{MEAN} (a workload)" if row.workload == MEAN else row.workload
            for design in self.arranged:
                if (ratio := self.ratios[design].get(row.workload)) is not None:
                    yield name, design.name, ratio
        for design in self.arranged:
            yield MEAN, design.name, self.mean(design)

    @property
    def metric_title(self) -> str:
        if self.metric == "cycles" and self.clocks_may_differ:
            return "Cycles"
        return key_title(self.metric).removeprefix(PLUGIN_COUNTER)

    @property
    def clocks_may_differ(self) -> bool:
        """No machine states its clock, so on another chip more cycles may take less time."""
        return len({row.machine_name for row in self.found.rows}) > 1

    @property
    def conditions(self) -> tuple[str, ...]:
        shown = {row.workload for row in self.workloads}
        rows = [row for row in self.found.rows if row.workload in shown]
        baseline = describe(self.found.fixed, list(self.baseline.rows.values()))
        return (
            f"Baseline: {baseline[:1].lower()}{baseline[1:]}",
            *["Cycles are compared, whatever each machine's clock."] * self.clocks_may_differ,
            *caveats(rows),
            *seed_notes(rows),
            *self.found.version_notes,
        )

    def notes(self, most_named: int = _MOST_NAMED) -> tuple[str, ...]:
        """The conditions, and which workloads the means leave out and why."""
        reasons: dict[str, list[str]] = {}
        for name in self.found.by_workload:
            if name not in self.averaged:
                reasons.setdefault(self._why_left_out(name), []).append(name)
        left = "; ".join(f"{listing(own, most_named)} ({why})" for why, own in reasons.items())
        notes = [*self.conditions, *self.assumed]
        if self.averaged:
            notes.append(f"The geometric mean is of {counted(len(self.averaged), 'workload')}.")
        else:
            notes.append("No workload has a ratio on every design, so there is no mean.")
        if left:
            notes.append(f"Left out of every design's mean: {left}.")
        if blank := [each.label for each in self.designs if not self.ratios[each]]:
            notes.append(f"No ratio of {self.metric} for {listing(blank, most_named, 'or')}.")
        return tuple(notes)

    def _why_left_out(self, name: str) -> str:
        measured = [self.baseline, *(each for each in self.designs if self.ratios[each])]
        for fault, faulty in (
            ("no point", [each for each in measured if name not in each.rows]),
            ("no value", [each for each in measured if self.value(each, name) is None]),
            ("zero", [each for each in measured if self.value(each, name) == 0]),
        ):
            if faulty:
                labels = ["the baseline" if d is self.baseline else d.label for d in faulty]
                return f"{fault} on {listing(labels, 2)}"
        return "a negative value"


def compare(
    rows: Sequence[Result], baseline: Sequence[Condition], metric: str = "cycles"
) -> Comparison:
    """Raises Unsupported if the rows hold nothing to set against the baseline."""
    counters = {key.removeprefix(PLUGIN_COUNTER).lower(): key for key in plugin_counter_keys(rows)}
    metric = counters.get(metric.strip().lower()) or resolve_key(metric, rows)
    # Every machine key may differ between designs, but a plug-in's version only if it is named.
    rows, outdated = last_swept(rows, [canonical_key(each.key) for each in baseline])
    with blaming(outdated):
        matched = match(rows, baseline)
    compared = matched.found.also_without(outdated)
    base, *samples = (next(iter(own.values())) for own in (matched.baseline, *matched.designs))
    changes = naming.changes(base, samples, matched.run_keys)
    keys = list(dict.fromkeys(key for own in sorted(changes, key=sorted) for key in own))

    def place(own: naming.Changes) -> tuple[object, ...]:
        return (len(own), sorted(map(keys.index, own)), [*map(value_order, own.values())])

    ordered = sorted(zip(changes, matched.designs, strict=True), key=lambda pair: place(pair[0]))
    names = [own.get("machine_name") for own in changes]
    designs = [
        Design(
            naming.settings_text(c), naming.title(c), own, names.count(c.get("machine_name")) > 1
        )
        for c, own in ordered
    ]
    plain = Design("baseline", "Baseline", matched.baseline)
    values = {(d, n): row.value(metric) for d in (plain, *designs) for n, row in d.rows.items()}
    assumed = assumptions(matched.found.rows, [metric])
    hints = why_missing(matched.found.rows, [metric])
    for design, (own, _) in zip(designs, ordered, strict=True):
        if metric == AREA and (unpriced := list(filter(changes_unpriced_area, own))):
            values |= {(design, name): None for name in design.rows}
            hints.append(f"The area that {listing(unpriced)} would change is not known.")
    assumed = list(dict.fromkeys([*assumed, *hints]))
    found = Comparison(metric, plain, designs, compared, values, assumed)
    if not found.workloads:
        bases = {found.value(found.baseline, name) for name in matched.baseline}
        fault = "is not a number that the other designs have"
        if not any(bases):
            fault = "is zero on the baseline" if 0 in bases else "is not a number on the baseline"
        elif all(base is None or base <= 0 for base in bases):
            fault = "is negative on the baseline"
        hint = " ".join(dict.fromkeys(hints)) or f"`pkbench show --columns {metric}` lists it"
        raise AnalysisError(f"{metric} {fault}, so it has no ratio. {hint}")
    return found
