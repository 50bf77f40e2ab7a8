"""The best design that keeps within a budget of area, energy or any other metric."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pkbench_analysis.energy.metrics import AREAS, TITLES
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import Condition
from pkbench_analysis.rows.wording import figures_text, listing
from pkbench_analysis.studies.compare.front_plot import front_plot
from pkbench_analysis.studies.compare.lineup import Design, line_up
from pkbench_analysis.studies.compare.naming import design_list
from pkbench_analysis.studies.compare.pareto import (
    Aim,
    Tradeoff,
    pareto_table,
    table_order,
    trade_off,
)

NAME = "advice-budget"
_BUDGET = re.compile(r"([^<=>]+?)\s*<?=\s*([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,2})?\s*(\S*)")
_MOST_CHARACTERS = 200
_TIMES = ("x", "×")
_AREA_UNITS = {"mm2": 1.0, "mm²": 1.0, "mm^2": 1.0}
_ENERGY_UNITS = {"nj": 1e-3, "uj": 1.0, "µj": 1.0, "μj": 1.0, "mj": 1e3}


@dataclass(frozen=True)
class Budgeted:
    """The second aim is the goal. `limits` are by the place of each other aim."""

    found: Tradeoff
    limits: dict[int, float]

    def fits(self, design: Design) -> bool:
        values = self.found.points[design]
        return all(values[index].mean <= limit for index, limit in self.limits.items())

    @cached_property
    def best(self) -> Design | None:
        """Of two that tie in the goal, it is the cheaper."""
        fitting = filter(self.fits, self.found.ordered)
        return min(fitting, key=lambda design: self.found.costs(design)[1], default=None)

    def _amount(self, index: int, value: float) -> str:
        aim = self.found.aims[index]
        unit = TITLES.get(aim.metric, "").partition("(")[2].rstrip(")")
        return f"{aim.heading} {figures_text(value, 4)} {unit}".strip()

    def _has(self, design: Design) -> str:
        values = enumerate(self.found.points[design])
        return listing(list(dict.fromkeys(self._amount(i, value.mean) for i, value in values)))

    @property
    def answer(self) -> Finding:
        found, goal = self.found, self.found.aims[1]
        budget = listing([self._amount(index, limit) for index, limit in self.limits.items()])
        unknown = design_list(list(map(found.label_of, found.unknown)), 4)
        unjudged = f" Not compared, for lack of a value: {unknown}." * bool(unknown)
        if self.best is None:
            cheapest = found.ordered[0]
            return Finding(
                f"No compared design keeps within {budget}.",
                f"The one with the least {found.aims[0].heading} is "
                f"{found.label_of(cheapest)}, with {self._has(cheapest)}.{unjudged}",
            )
        baseline = found.lineup.baseline
        rest = f" All else is as on: {found.label_of(baseline)}." * (self.best is not baseline)
        most = "most" if goal.is_maximised else "least"
        return Finding(
            f"Within {budget}, the design with the {most} {goal.heading} is: "
            f"{found.label_of(self.best)}.",
            f"It has {self._has(self.best)}.{rest}{unjudged}",
        )

    def exhibits(self) -> tuple[Table, Plot]:
        table = pareto_table(self.found, f"{NAME}-designs", in_words=True)
        verdicts = [
            "advised" if design is self.best else "yes" if self.fits(design) else "no"
            for design in table_order(self.found)
        ]
        table = replace(
            table,
            columns=[*table.columns, Column("within_budget", "Within budget")],
            rows=[[*row, word] for row, word in zip(table.rows, verdicts, strict=True)],
        )
        return table, front_plot(self.found, NAME, self.limits[0], self.best)


def within_budget(
    rows: Sequence[Result],
    budgets: Sequence[str],
    baseline: Sequence[Condition] | None,
    goal: str = "cycles",
) -> Budgeted:
    """A budget is `area=0.5`, `energy=20uJ`, or `area=1.2x` for that many times the baseline's.

    It holds for every workload.
    """
    first, *others = parsed = [_parsed(text, rows) for text in budgets]
    if len({aim.metric for aim, *_ in parsed}) < len(parsed):
        raise AnalysisError("give each metric one budget")
    if baseline is None and any(is_relative for *_, is_relative in parsed):
        raise AnalysisError("a budget with x is a multiple of the baseline's, so name a --baseline")
    aim = Aim.of(goal, rows)
    if any(aim.heading == each.heading for each, *_ in parsed):
        aim = replace(aim, heading=f"mean {aim.heading}")
    found = trade_off(line_up(rows, baseline), [first[0], aim, *(each[0] for each in others)])
    limits = {}
    for index, (_, limit, is_relative) in zip([0, *range(2, len(parsed) + 1)], parsed, strict=True):
        if is_relative and found.lineup.baseline not in found.points:
            raise AnalysisError(
                "the baseline lacks a value, so a budget cannot be a multiple of it"
            )
        limits[index] = limit * (
            found.points[found.lineup.baseline][index].mean if is_relative else 1
        )
    return Budgeted(found, limits)


def _parsed(text: str, rows: Sequence[Result]) -> tuple[Aim, float, bool]:
    """The aim, its limit in the metric's own unit, and whether that is a multiple."""
    if len(text) > _MOST_CHARACTERS or not (match := _BUDGET.fullmatch(text.strip().lower())):
        raise AnalysisError(f"{text[:60]!r} is not a budget; write it like area=0.5 or energy=20uJ")
    aim = Aim.of(match[1], rows)
    if aim.is_maximised:
        raise AnalysisError(f"a budget is an upper limit, but more {aim.heading} is better")
    units = (
        _AREA_UNITS if aim.metric in AREAS else _ENERGY_UNITS if aim.metric.endswith("_uj") else {}
    )
    scales = {"": 1.0, **dict.fromkeys(_TIMES, 1.0), **units}
    if match[4] not in scales:
        known = listing([*units, "x", "none"], 8, "or")
        raise AnalysisError(f"{match[4]!r} is not a unit of {aim.heading}; write {known}")
    limit = float(match[2] + (match[3] or "")) * scales[match[4]]
    return replace(aim, worst=True), limit, match[4] in _TIMES
