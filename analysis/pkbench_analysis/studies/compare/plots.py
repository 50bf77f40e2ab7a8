"""The ratios as groups of bars, and the stalls of the baseline and the designs side by side."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import product

from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.layouts.pages import even_chunks
from pkbench_analysis.render.layouts.stacks import BELOW_ZERO, spans
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.metrics import SPEEDUP
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import WHISKERS
from pkbench_analysis.rows.wording import key_title
from pkbench_analysis.studies.compare.comparison import MEAN, Comparison
from pkbench_analysis.studies.compare.grouped_bars import FILLS, GroupedBars, fill
from pkbench_analysis.studies.compare.legend import wrapped_labels
from pkbench_analysis.studies.compare.lineup import Design

_RATIOS_PER_PAGE = 150
_STACKS_PER_PAGE = 64
MOST_PARTS = 4
_DESIGNS_BESIDE_THE_BASELINE = 9
# The fills of the paper's Figure 4. A core's other stalls take those that are left.
_LAYER_FILLS = {"instructions": 4, "stall_core": 3, "stall_branch": 2, "stall_tlb": 5} | {
    "stall_icache": 0,
    "stall_dcache": 1,
}
_OF_MEANS = "Each bar is a mean over the seeds, divided by the baseline's mean."
_WITHOUT_L1S = {"stall_icache": "Fetch stalls", "stall_dcache": "Data stalls"}


def _parts(
    found: Comparison, most_designs: int, bars: int
) -> Iterator[tuple[str, Sequence[Design], Sequence[str], tuple[str, ...], tuple[str, ...]]]:
    """Each figure's suffix, designs, workloads, further notes, and what it leaves out."""
    chunks = even_chunks(found.arranged, most_designs)
    names = [row.workload for row in found.workloads]
    parts = list(product(chunks, even_chunks(names, min(48, bars // (len(chunks[0]) + 1)))))
    for number, (designs, workloads) in enumerate(parts[:MOST_PARTS], 1):
        yield (
            f"-{number}" * (number > 1),
            designs,
            workloads,
            *part_notes(found, number, len(parts)),
        )


def part_notes(
    found: Comparison, number: int, parts: int
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The further notes of one part of a figure, and what it leaves out."""
    cut = f"stops at part {MOST_PARTS} of {parts}; choose less with -w or --where"
    return (
        (f"Part {number} of {parts}, on its own scale.",) * (parts > 1),
        (*found.found.left_out, *[cut] * (parts > MOST_PARTS)),
    )


def _without_unit(title: str) -> str:
    return re.sub(r" \(.*\)$", "", title)


def ratio_label(found: Comparison) -> str:
    metric = plot_label(_without_unit(found.metric_title), 60)
    relation = " over" if found.metric == SPEEDUP else ", relative to"
    return textwrap.fill(f"{metric}{relation} the baseline", 26)


def _labels(designs: Sequence[Design]) -> list[str]:
    return wrapped_labels([design.label for design in designs])


def ratio_plots(found: Comparison) -> Iterator[Plot]:
    metric = _without_unit(found.metric_title)
    for suffix, designs, names, notes, left_out in _parts(found, FILLS, _RATIOS_PER_PAGE):
        marked = [name not in found.averaged for name in names]
        bars = GroupedBars(names, len(designs), marked=marked, summary=MEAN)
        looks, labels = {}, _labels(designs)
        for index, design in enumerate(designs):
            colour = current().colour(*design.names)
            look = fill(index) | ({"facecolor": colour} if colour else {})
            ratios = [*map(found.paired[design].get, names), found.seeded_mean(design)]
            bars.draw(index, [(0, each.mean) if each else None for each in ratios], look)
            bars.draw_spreads(index, [each.spread if each else None for each in ratios])
            looks[labels[index]] = look
        bars.finish(ratio_label(found), looks)
        shown = {each.name for each in designs}
        yield Plot(
            f"compare{suffix}",
            f"{metric} of each design, relative to the baseline",
            bars.figure,
            found.columns,
            [row for row in found.records() if row[1] in shown and row[0] in (*names, MEAN)],
            (
                *found.notes(),
                *[WHISKERS] * found.has_spread,
                *["A dagger marks a workload that is left out."] * any(marked),
                *notes,
            ),
            left_out,
        )


def stall_plots(found: Comparison) -> Iterator[Plot]:
    baseline = found.lineup.baseline
    stalls = [key for key in Result._fields if key.startswith("stall_")]
    # What a memory system changes goes on top, where it is easiest to compare.
    stalls.sort(key=lambda key: key.endswith("cache"))
    layers = ["instructions", *(k for k in stalls if any(r.value(k) for r in found.found.rows))]
    spare = (index for index in range(len(layers) + FILLS) if index not in _LAYER_FILLS.values())
    looks = {key: fill(_LAYER_FILLS[key] if key in _LAYER_FILLS else next(spare)) for key in layers}
    titles = {} if all(row.icache_bytes for row in found.found.rows) else _WITHOUT_L1S
    pages = _parts(found, _DESIGNS_BESIDE_THE_BASELINE, _STACKS_PER_PAGE)
    for suffix, proposals, names, notes, left_out in pages:
        designs = [baseline, *proposals]
        marks = ["B", *map(str, range(1, len(designs)))]
        bars = GroupedBars(names, len(designs), marks=marks)
        for index, design in enumerate(designs):
            stacks = [_stack(design.rows.get(n), layers, baseline.rows[n]) for n in names]
            for key in layers:
                bars.draw(index, [stack.get(key) for stack in stacks], looks[key])
        keyed = [f"{mark}: {label}" for mark, label in zip(marks, _labels(designs), strict=True)]
        legend = {titles.get(k) or _without_unit(key_title(k)): look for k, look in looks.items()}
        subject = "Cycles" if found.lineup.clocks_may_differ else "Execution time"
        bars.finish(f"{subject},\nrelative to the baseline", legend, keyed)
        yield Plot(
            f"compare-stalls{suffix}",
            "Where the time goes, on the baseline and on each design",
            bars.figure,
            ["workload", "design", "cycles", *layers],
            [
                [name, design.name, *map(design.rows[name].value, ("cycles", *layers))]
                for name, design in product(names, designs)
                if name in design.rows
            ],
            (
                *found.conditions,
                *[_OF_MEANS] * found.has_spread,
                *[BELOW_ZERO] * (bars.lowest < 0),
                *notes,
            ),
            left_out,
        )


def _stack(
    row: Result | None, layers: Sequence[str], baseline: Result
) -> dict[str, tuple[float, float]]:
    """A stall that a backend cannot tell apart is inside another, so it takes no room."""
    if row is None:
        return {}
    shares = [(getattr(row, key) or 0) / baseline.cycles for key in layers]
    return dict(zip(layers, spans(shares), strict=True))
