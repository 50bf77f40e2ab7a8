"""The baseline and the designs of a comparison, named and in order, with their values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pkbench_analysis.energy.metrics import why_missing
from pkbench_analysis.energy.unknown import unpriced_changes
from pkbench_analysis.render.look import current
from pkbench_analysis.rows.caveats import caveats
from pkbench_analysis.rows.describing import describe
from pkbench_analysis.rows.last_swept import blaming, last_swept
from pkbench_analysis.rows.metrics import SPEEDUP, inputs_of, metric_notes, resolve_metric
from pkbench_analysis.rows.result import PLUGIN_COUNTER, Result, Value
from pkbench_analysis.rows.seeds import runs_of, seed_notes
from pkbench_analysis.rows.selection import Condition, canonical_key
from pkbench_analysis.rows.slices import Slice, value_order
from pkbench_analysis.rows.wording import in_sentence, key_title, listing, value_text
from pkbench_analysis.studies.compare import naming
from pkbench_analysis.studies.compare.against import Against
from pkbench_analysis.studies.compare.matching import Line, Matched, match, match_all, sample_of

BASELINE = "baseline"


@dataclass(frozen=True, eq=False)
class Design:
    """`name` is its settings, and `title` says them in words. `rows` are by workload.

    Against a key, there is one for each value of it, which is `at`.
    """

    name: str
    title: str
    rows: Mapping[str, Result]
    changes: naming.Changes = field(default_factory=dict)
    has_namesake: bool = False
    at: Value = None

    @property
    def sample(self) -> Result:
        return next(iter(self.rows.values()))

    @property
    def names(self) -> tuple[str, ...]:
        """Those by which a look file may know it. A machine's own name will do, if unique."""
        filed = (f"machine={self.sample.machine_name}", self.sample.machine_name)
        is_filed = f"{self.name} ".startswith(f"{filed[0]} ") and not self.has_namesake
        return (self.name, self.title, *filed * is_filed)

    @property
    def label(self) -> str:
        return next(filter(None, map(current().label, self.names)), self.title)


@dataclass(frozen=True)
class Measured:
    """One metric's value in each run, by design, workload and seed, under one table of energy.

    A point that lacks it under any seed is absent. `hints` say why, where that is known.
    """

    metric: str
    values: Mapping[tuple[Design, str], Mapping[int, float]]
    notes: Sequence[str]
    hints: Sequence[str]


@dataclass(frozen=True)
class Lineup:
    """`baselines` are by the value of the key that the designs are drawn against, or None."""

    found: Slice
    against: Against
    baselines: Mapping[Value, Design]
    designs: Sequence[Design]

    @property
    def baseline(self) -> Design:
        return next(iter(self.baselines.values()))

    @property
    def everyone(self) -> list[Design]:
        """The baselines, and then the designs in the author's order."""
        arranged = sorted(self.designs, key=lambda each: current().rank(*each.names))
        return [*self.baselines.values(), *arranged]

    @cached_property
    def clocks_may_differ(self) -> bool:
        """No machine states its clock, so on another chip more cycles may take less time."""
        return len({row.machine_name for row in self.found.rows}) > 1

    def title_of(self, metric: str) -> str:
        if metric in ("cycles", SPEEDUP) and self.clocks_may_differ:
            return "Cycles" if metric == "cycles" else "Speedup in cycles"
        return key_title(metric).removeprefix(PLUGIN_COUNTER)

    def label_of(self, design: Design) -> str:
        """With its place along the key, if there is one."""
        label = "the baseline" if design in self.baselines.values() else design.label
        key = self.against.key
        return f"{label} at {key} = {value_text(key, design.at)}" if key else label

    def conditions(self, workloads: Sequence[str]) -> tuple[str, ...]:
        rows = [row for name in workloads for row in self.found.by_workload[name]]
        bases = [row for base in self.baselines.values() for row in base.rows.values()]
        baseline = describe(self.found.fixed, bases)
        along = []
        if key := self.against.key:
            key = in_sentence(key_title(key))
            stays = len({id(base.rows) for base in self.baselines.values()}) == 1
            along = [
                f"The baseline is one machine, whatever the {key}."
                if stays
                else f"Each point is over the baseline with the same {key}."
            ]
        return (
            f"Baseline: {baseline[:1].lower()}{baseline[1:]}",
            *along,
            *["Cycles are compared, whatever each machine's clock."] * self.clocks_may_differ,
            *caveats(rows),
            *seed_notes(rows),
            *self.found.version_notes,
        )

    def measured(self, metric: str) -> Measured:
        """For a speedup, the values are cycles."""
        key, rows = "cycles" if metric == SPEEDUP else metric, self.found.rows
        hints = why_missing(rows, inputs_of([key]))
        values: dict[tuple[Design, str], Mapping[int, float]] = {}
        for design in self.everyone:
            if unpriced := unpriced_changes(inputs_of([key]), self._changed(design)):
                hints.append(f"The area that {listing(unpriced)} would change is not known.")
                continue
            for name, row in design.rows.items():
                own = {run.seed: run.value(key) for run in runs_of(row)}
                numbers = {seed: v for seed, v in own.items() if isinstance(v, int | float)}
                if len(numbers) == len(own):
                    values[design, name] = numbers
        notes = dict.fromkeys([*metric_notes(rows, [key]), *hints])
        return Measured(metric, values, list(notes), list(dict.fromkeys(hints)))

    def _changed(self, design: Design) -> list[str]:
        base = self.baselines[design.at].sample
        moved = [*self.against.keys, "core.model"]
        keys = [*design.changes, *(k for k in moved if design.sample.value(k) != base.value(k))]
        return list(dict.fromkeys(keys))


def metric_of(typed: str, rows: Sequence[Result]) -> str:
    if typed.strip().lower() == SPEEDUP:
        return SPEEDUP
    return resolve_metric(typed, rows, current().formulas)


def line_up(
    rows: Sequence[Result], baseline: Sequence[Condition] | None, against: str | None = None
) -> Lineup:
    """With no baseline, every design takes part. Raises Unsupported if there are not two."""
    along = Against.of(against, rows)
    # Every machine key may differ between designs, but a plug-in's version only if it is named.
    named = [*(canonical_key(each.key) for each in baseline or ()), along.key]
    rows, outdated = last_swept(rows, named)
    with blaming(outdated):
        matched = match_all(rows) if baseline is None else match(rows, baseline, along)
    found = matched.found.also_without(outdated)
    lines = _named_lines(matched)
    swept = {at for _, line in lines for at in line} | set(matched.baseline)
    places = sorted(swept - {None}, key=value_order) or [None]
    plain = Design(BASELINE, "Baseline", {})
    baselines = {each.at: each for each in _points(plain, matched.baseline, places)}
    if lacking := [value_text(along.key, at) for at in places if at not in baselines]:
        note = f"leaves out {along.key} = {listing(lacking, 3)}, where the baseline was not swept"
        found = replace(found, left_out=(*found.left_out, note))
    designs = [point for each, line in lines for point in _points(each, line, list(baselines))]
    return Lineup(found, along, baselines, designs)


def _points(design: Design, line: Line, places: Sequence[Value]) -> list[Design]:
    """A design that has no use for the key is the same at every value of it."""
    return [
        replace(design, rows=rows, at=at)
        for at in places
        if (rows := line.get(at) or line.get(None))
    ]


def _named_lines(matched: Matched) -> list[tuple[Design, Line]]:
    """The designs with the fewest changes come first. None has its rows yet."""
    base, *samples = map(sample_of, (matched.baseline, *matched.designs))
    changes = naming.changes(base, samples, matched.run_keys, matched.unnamed)
    keys = list(dict.fromkeys(key for own in sorted(changes, key=sorted) for key in own))

    def place(own: naming.Changes) -> tuple[object, ...]:
        return (len(own), sorted(map(keys.index, own)), [*map(value_order, own.values())])

    ordered = sorted(zip(changes, matched.designs, strict=True), key=lambda pair: place(pair[0]))
    machines = Counter(own.get("machine_name") for own in changes)
    lines = [
        (
            Design(
                naming.settings_text(c), naming.title(c), {}, c, machines[c.get("machine_name")] > 1
            ),
            line,
        )
        for c, line in ordered
    ]
    if matched.moved:
        lines.insert(0, (Design("unchanged", "No other change", {}), matched.moved))
    return lines
