"""Of the caches that are fast enough, those with the least energy, area or other metric."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from pkbench_analysis.energy.metrics import why_missing
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import COLUMN_WIDTH, new_figure, plain_numbers
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.metrics import HIGHER_IS_BETTER, inputs_of, metric_notes
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.views import caches, caches_text
from pkbench_analysis.rows.wording import figures_text, key_title
from pkbench_analysis.studies.sizing.advice import Advice, goal, loss
from pkbench_analysis.studies.sizing.designs import Design, pareto_front
from pkbench_analysis.studies.sizing.pareto import draw_front


@dataclass(frozen=True)
class Cheapest:
    """`advice` holds the designs that have a cost, the cheapest first."""

    advice: Advice
    metric: str
    costs: dict[Design, float]
    notes: Sequence[str]


def cheapest(sizes: Advice, metric: str) -> Cheapest:
    """A design's cost is the mean over the workloads, so it must have been simulated on each."""
    if metric in HIGHER_IS_BETTER:
        raise AnalysisError(f"this seeks the least of a cost, but more {metric} is better")
    values: dict[tuple[int, int], list[Value]] = {}
    for row in sizes.found.rows:
        values.setdefault(caches(row), []).append(row.value(metric))
    costs, unknown = {}, []
    for design in (each for each in sizes.designs if each.simulated):
        own = values[design.icache_bytes, design.dcache_bytes]
        numbers = [value for value in own if isinstance(value, int | float)]
        if len(numbers) == len(own):
            costs[design] = fmean(numbers)
        else:
            unknown.append(_pair(design))
    if not costs:
        fault = f"no pair of caches has a number for {metric} on every workload."
        raise AnalysisError(" ".join([fault, *why_missing(sizes.found.rows, inputs_of([metric]))]))
    ordered = sorted(costs, key=lambda design: (costs[design], design.slowdown_percent))
    best = next((d for d in ordered if d.slowdown_percent <= sizes.margin_percent), None)
    advice = Advice(sizes.found, sizes.margin_percent, ordered, pareto_front(ordered), best)
    notes = [*advice.notes, *metric_notes(sizes.found.rows, [metric])]
    if len(sizes.found.by_workload) > 1:
        notes.append(f"{key_title(metric)} is the mean over the workloads.")
    if not all(design.simulated for design in sizes.designs):
        notes.append("Only pairs of sizes that were simulated together are compared.")
    if unknown:
        named = "; ".join(unknown[:3]) + "; and more" * (len(unknown) > 3)
        notes.append(f"Not compared, for lack of a value: {named}.")
    return Cheapest(advice, metric, costs, notes)


def _pair(design: Design) -> str:
    return caches_text((design.icache_bytes, design.dcache_bytes))


def answer(found: Cheapest) -> Finding:
    design = found.advice.best or found.advice.front[-1]
    detail = (
        f"With them, {found.metric} is {figures_text(found.costs[design])}, and {loss(design)}."
    )
    if not found.advice.best:
        return Finding(
            f"No compared caches keep {goal(found.advice)}.",
            f"The nearest are {_pair(design)}. {detail}",
        )
    return Finding(
        f"Of the caches that keep {goal(found.advice)}, those with the least {found.metric} are "
        f"{_pair(design)}.",
        detail,
    )


def _table(found: Cheapest, name: str, title: str, designs: Sequence[Design]) -> Table:
    margin = found.advice.margin_percent
    return Table(
        name,
        title,
        [
            Column(found.metric, key_title(found.metric), ",.3f"),
            Column("icache_bytes", "I-cache (bytes)", ","),
            Column("dcache_bytes", "D-cache (bytes)", ","),
            Column("slowdown_percent", "Extra time (%)", ",.2f"),
            Column("worst_workload", "Loses most"),
            Column("within_margin", f"Within {margin:g}%"),
        ],
        [
            [
                *(found.costs[d], d.icache_bytes, d.dcache_bytes, d.slowdown_percent),
                *(d.worst_workload, "yes" if d.slowdown_percent <= margin else "no"),
            ]
            for d in designs
        ],
        found.notes,
        found.advice.found.left_out,
    )


def exhibits(found: Cheapest) -> tuple[Table, Plot]:
    """The Pareto front's table, and the figure of every design."""
    title = f"{key_title(found.metric)} against time"
    figure = new_figure(COLUMN_WIDTH, 2.5)
    axes = draw_front(figure, found.advice, found.costs.__getitem__)
    axes.set_xlabel(key_title(found.metric))
    plain_numbers(axes.xaxis)
    every = _table(found, "advice-pareto", title, found.advice.designs)
    header = [column.key for column in every.columns]
    return (
        _table(found, "advice-pareto-front", f"{title}: the Pareto front", found.advice.front),
        Plot(every.name, title, figure, header, every.rows, every.notes, every.left_out),
    )
