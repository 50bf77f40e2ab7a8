"""The ratios as groups of bars, and the stalls of the baseline and the designs side by side."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import product

from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.layouts.pages import even_chunks
from pkbench_analysis.render.layouts.stacks import BELOW_ZERO, spans
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import SMALLEST_POINTS, text_points
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.wording import key_title
from pkbench_analysis.studies.compare.comparison import COLUMNS, MEAN, Comparison, Design
from pkbench_analysis.studies.compare.grouped_bars import FILLS, GroupedBars, fill

_RATIOS_PER_PAGE = 150
_STACKS_PER_PAGE = 64
_MOST_PARTS = 4
_DESIGNS_BESIDE_THE_BASELINE = 9
_LETTERS_PER_LINE = 64
_LABEL_LETTERS = 1000
# The fills of the paper's Figure 4. A core's other stalls take those that are left.
_LAYER_FILLS = {"instructions": 4, "stall_core": 3, "stall_branch": 2, "stall_tlb": 5} | {
    "stall_icache": 0,
    "stall_dcache": 1,
}
_WITHOUT_L1S = {"stall_icache": "Fetch stalls", "stall_dcache": "Data stalls"}


def _parts(
    found: Comparison, most_designs: int, bars: int
) -> Iterator[tuple[str, Sequence[Design], Sequence[str], tuple[str, ...], tuple[str, ...]]]:
    """Each figure's suffix, designs, workloads, further notes, and what it leaves out."""
    chunks = even_chunks(found.arranged, most_designs)
    names = [row.workload for row in found.workloads]
    parts = list(product(chunks, even_chunks(names, min(48, bars // (len(chunks[0]) + 1)))))
    cut = f"stops at part {_MOST_PARTS} of {len(parts)}; choose less with -w or --where"
    for number, (designs, workloads) in enumerate(parts[:_MOST_PARTS], 1):
        yield (
            f"-{number}" * (number > 1),
            designs,
            workloads,
            (f"Part {number} of {len(parts)}, on its own scale.",) * (len(parts) > 1),
            (*found.found.left_out, *[cut] * (len(parts) > _MOST_PARTS)),
        )


def _without_unit(title: str) -> str:
    return re.sub(r" \(.*\)$", "", title)


def _labels(designs: Sequence[Design]) -> list[str]:
    """A long name takes several lines, since any word of it may be the one that matters."""
    labels = plot_labels([design.label for design in designs], _LABEL_LETTERS)
    letters = int(_LETTERS_PER_LINE * SMALLEST_POINTS / text_points(SMALLEST_POINTS)) - 8
    return [
        textwrap.fill(label, letters) if len(label) > _LETTERS_PER_LINE else label
        for label in labels
    ]


def ratio_plots(found: Comparison) -> Iterator[Plot]:
    metric = _without_unit(found.metric_title)
    for suffix, designs, names, notes, left_out in _parts(found, FILLS, _RATIOS_PER_PAGE):
        marked = [name not in found.averaged for name in names]
        bars = GroupedBars(names, len(designs), marked=marked, summary=MEAN)
        looks, labels = {}, _labels(designs)
        for index, design in enumerate(designs):
            colour = current().colour(*design.names)
            look = fill(index) | ({"facecolor": colour} if colour else {})
            heights = [*map(found.ratios[design].get, names), found.mean(design)]
            bars.draw(index, [None if y is None else (0, y) for y in heights], look)
            looks[labels[index]] = look
        bars.finish(textwrap.fill(f"{plot_label(metric, 60)}, relative to the baseline", 26), looks)
        shown = {each.name for each in designs}
        yield Plot(
            f"compare{suffix}",
            f"{metric} of each design, relative to the baseline",
            bars.figure,
            COLUMNS,
            [row for row in found.records() if row[1] in shown and row[0] in (*names, MEAN)],
            (
                *found.notes(),
                *["A dagger marks a workload that is left out."] * any(marked),
                *notes,
            ),
            left_out,
        )


def stall_plots(found: Comparison) -> Iterator[Plot]:
    stalls = [key for key in Result._fields if key.startswith("stall_")]
    # What a memory system changes goes on top, where it is easiest to compare.
    stalls.sort(key=lambda key: key.endswith("cache"))
    layers = ["instructions", *(k for k in stalls if any(r.value(k) for r in found.found.rows))]
    spare = (index for index in range(len(layers) + FILLS) if index not in _LAYER_FILLS.values())
    looks = {key: fill(_LAYER_FILLS[key] if key in _LAYER_FILLS else next(spare)) for key in layers}
    titles = {} if all(row.icache_bytes for row in found.found.rows) else _WITHOUT_L1S
    pages = _parts(found, _DESIGNS_BESIDE_THE_BASELINE, _STACKS_PER_PAGE)
    for suffix, proposals, names, notes, left_out in pages:
        designs = [found.baseline, *proposals]
        marks = ["B", *map(str, range(1, len(designs)))]
        bars = GroupedBars(names, len(designs), marks=marks)
        for index, design in enumerate(designs):
            stacks = [_stack(design.rows.get(n), layers, found.baseline.rows[n]) for n in names]
            for key in layers:
                bars.draw(index, [stack.get(key) for stack in stacks], looks[key])
        keyed = [f"{mark}: {label}" for mark, label in zip(marks, _labels(designs), strict=True)]
        legend = {titles.get(k) or _without_unit(key_title(k)): look for k, look in looks.items()}
        subject = "Cycles" if found.clocks_may_differ else "Execution time"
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
            (*found.conditions, *[BELOW_ZERO] * (bars.lowest < 0), *notes),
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
