"""Designs by two or more metrics at once, and those that no other beats in both of two."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.metrics import HIGHER_IS_BETTER, SPEEDUP
from pkbench_analysis.rows.pairing import Seeded, over_workloads
from pkbench_analysis.rows.result import PROGRAM_KEYS, Result, Value
from pkbench_analysis.rows.wording import counted, in_sentence, listing
from pkbench_analysis.studies.compare import naming
from pkbench_analysis.studies.compare.comparison import Comparison
from pkbench_analysis.studies.compare.lineup import Design, Lineup, metric_of
from pkbench_analysis.studies.compare.tables import end_columns, ends_of

# What tells a newcomer which machine the baseline is, where the designs differ in it.
_TELLING_KEYS = ("machine_name", "icache_bytes", "dcache_bytes", "l1.ways", "mem_latency")


@dataclass(frozen=True)
class Aim:
    """`heading` is the metric as the user typed it.

    A design's value is a mean over the workloads, or that of the `worst` workload.
    """

    metric: str
    heading: str
    is_maximised: bool
    worst: bool = False

    @classmethod
    def of(cls, typed: str, rows: Sequence[Result]) -> "Aim":
        """`max:NAME` or `min:NAME` says which way is better."""
        way, heading = re.split(r"(?<=:)|^(?!max:|min:)", typed.strip(), maxsplit=1)
        metric = metric_of(heading, rows)
        return cls(metric, heading.strip(), way == "max:" if way else metric in HIGHER_IS_BETTER)

    def cost(self, value: Seeded) -> float:
        return -value.mean if self.is_maximised else value.mean


@dataclass(frozen=True)
class Tradeoff:
    """`points` has each design's value for each aim. The front is that of the first two aims."""

    lineup: Lineup
    aims: Sequence[Aim]
    points: Mapping[Design, Sequence[Seeded]]
    notes: Sequence[str]
    unknown: Sequence[Design]

    def costs(self, design: Design) -> tuple[float, ...]:
        return tuple(map(Aim.cost, self.aims[:2], self.points[design]))

    @cached_property
    def ordered(self) -> list[Design]:
        """The best by the first aim comes first."""
        return sorted(self.points, key=self.costs)

    @cached_property
    def front(self) -> list[Design]:
        """Designs that tie in both aims are on it together."""
        front: list[Design] = []
        for design in self.ordered:
            own, last = self.costs(design), self.costs(front[-1]) if front else None
            if last is None or own[1] < last[1] or own == last:
                front.append(design)
        return front

    @cached_property
    def spread_aims(self) -> list[Aim]:
        """Those that the seed moves, which a machine's area never is."""
        spreads = (
            (aim, value.spread)
            for own in self.points.values()
            for aim, value in zip(self.aims, own, strict=True)
        )
        return list({aim: None for aim, spread in spreads if spread and spread.least < spread.most})

    def title_of(self, aim: Aim) -> str:
        return "Cycles" if aim.metric == "cycles" else self.lineup.title_of(aim.metric)

    def label_of(self, design: Design) -> str:
        """The baseline is one of the points, so its name says what it is."""
        if design is not self.lineup.baseline or design.label != design.title:
            return design.label
        others, own = [each.sample for each in self.lineup.designs], design.sample
        keys = (*_TELLING_KEYS, *PROGRAM_KEYS)
        values = {k: own.value(k) for k in keys if any(r.value(k) != own.value(k) for r in others)}
        words = naming.title(naming.with_l1({k: v for k, v in values.items() if v}, own))
        return f"{design.title} ({words})" if words else design.title

    @property
    def columns(self) -> list[str]:
        """Those of pareto.csv."""
        return ["design", *(aim.heading for aim in self.aims), "on_front"]

    def records(self) -> list[list[Value]]:
        front = set(self.front)
        return [
            [design.name, *(value.mean for value in self.points[design]), int(design in front)]
            for design in self.ordered
        ]


def trade_off(lineup: Lineup, aims: Sequence[Aim]) -> Tradeoff:
    """Every design is judged on the same workloads. One that never has some metric is left out."""
    measures = [Comparison(lineup, lineup.measured(aim.metric)) for aim in aims]
    names = list(lineup.found.by_workload)
    values = {
        design: {
            name: own
            for name in design.rows
            if len(own := [*filter(None, (_value(m, design, name) for m in measures))]) == len(aims)
        }
        for design in lineup.everyone
    }
    known = {design: own for design, own in values.items() if own}
    wanted = listing(list(dict.fromkeys(aim.heading for aim in aims)))
    hints = dict.fromkeys(hint for each in measures for hint in each.measured.hints)
    if not known:
        raise AnalysisError(" ".join([f"no design has a number for each of {wanted}.", *hints]))
    shared = [name for name in names if all(name in own for own in known.values())]
    if not shared:
        raise AnalysisError(f"no workload has {wanted} on every design; choose with -w or --where")
    notes = [*lineup.conditions(shared), *(n for each in measures for n in each.measured.notes)]
    points: dict[Design, list[Seeded]] = {design: [] for design in known}
    summaries = []
    for index, aim in enumerate(aims):
        columns = {design: [own[name][index] for name in shared] for design, own in known.items()}
        word, summary = _summary(aim, [value for own in columns.values() for value in own])
        for design, own in columns.items():
            points[design].append(over_workloads(own, summary))
        if any(len({value.mean for value in own}) > 1 for own in columns.values()):
            summaries.append(f"{aim.heading} is their {word}")
    names_text = f"Of {counted(len(shared), 'workload')}, {listing(shared, 3)}"
    notes.append(f"{'; '.join([names_text, *summaries])}.")
    if left := [name for name in names if name not in shared]:
        notes.append(f"Left out, for lack of a value on some design: {listing(left, 12)}.")
    if unknown := [design for design in values if design not in known]:
        labels = naming.design_list(list(map(lineup.label_of, unknown)), 6)
        notes.append(f"Not compared, for lack of a value: {labels}.")
    return Tradeoff(lineup, aims, points, list(dict.fromkeys(notes)), unknown)


def _value(found: Comparison, design: Design, workload: str) -> Seeded | None:
    if found.metric != SPEEDUP:
        return found.seeded_value(design, workload)
    return (
        Seeded(1.0, {}) if design is found.lineup.baseline else found.paired[design].get(workload)
    )


def _summary(aim: Aim, values: Sequence[Seeded]) -> tuple[str, Callable[[list[float]], float]]:
    """A geometric mean weighs short and long workloads alike, but one zero would make it zero."""
    if aim.worst:
        return "highest", max
    if all(min([value.mean, *value.by_seed.values()]) > 0 for value in values):
        return "geometric mean", geometric_mean
    return "arithmetic mean", fmean


def pareto_table(found: Tradeoff, name: str, *, in_words: bool) -> Table:
    """The front comes first, in the order of the figure's numbers."""
    front = {design: number for number, design in enumerate(found.front, 1)}
    columns = [Column("design", "Design")]
    for index, aim in enumerate(found.aims):
        largest = max(abs(own[index].mean) for own in found.points.values())
        style = ",.0f" if largest >= 1e4 else ",.3f" if largest >= 0.1 else ".3g"
        whole = [Column(aim.heading, found.title_of(aim), style)]
        columns += (
            end_columns(aim.heading, whole[0].title, style) if aim in found.spread_aims else whole
        )
    return Table(
        name,
        f"Designs by {listing([in_sentence(found.title_of(aim)) for aim in found.aims])}",
        [*columns, Column("place_on_front", "Place on the front", "d")],
        [
            [
                found.label_of(design) if in_words else design.name,
                *(
                    cell
                    for aim, value in zip(found.aims, found.points[design], strict=True)
                    for cell in (ends_of(value) if aim in found.spread_aims else [value.mean])
                ),
                front.get(design, ""),
            ]
            for design in table_order(found)
        ],
        found.notes,
        found.lineup.found.left_out,
    )


def table_order(found: Tradeoff) -> list[Design]:
    return list(dict.fromkeys([*found.front, *found.ordered]))
