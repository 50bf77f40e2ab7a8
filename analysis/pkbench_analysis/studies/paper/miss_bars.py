"""The paper's Figure 6: misses in small caches, beside the MiBench-like programs."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from pkbench_analysis.render.layouts.bars import BARS_PER_PAGE, WorkloadBars
from pkbench_analysis.render.layouts.pages import pages
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.result import MISS_RATES, SIZE_KEYS, Result, values_of
from pkbench_analysis.rows.seeds import SpreadColumns
from pkbench_analysis.rows.views import at_small_caches, caches, caches_text, page_notes

_PANELS = (
    ("icache_mpki", "I-misses per\n1000 instructions", 0),
    ("dcache_mpki", "D-misses per\n1000 instructions", 1),
)


def miss_bars(rows: Sequence[Result]) -> Iterator[Plot]:
    whole, small = at_small_caches(rows)
    points = {row.workload: row for row in small.rows}
    sizes = caches(small.rows[0])
    for page in pages(whole.workloads, BARS_PER_PAGE):
        bars = WorkloadBars(page.items, panels=2, panel_inches=1.15)
        for axes, (metric, label, fill) in zip(bars.axes, _PANELS, strict=True):
            bars.stack(axes, points, {fill: attrgetter(metric)}, totals=True)
            axes.set_ylabel(label)
        bars.figure.align_ylabels()
        spreads = SpreadColumns(small.rows, MISS_RATES)
        yield Plot(
            f"fig6-misses-by-workload{page.suffix}",
            f"Instruction and data cache misses per 1000 instructions with {caches_text(sizes)}",
            bars.figure,
            ["workload", "suite", *SIZE_KEYS, *MISS_RATES, *spreads.header],
            [
                [row.workload, row.suite, *sizes, *values_of(own, MISS_RATES), *spreads.cells(own)]
                for row in page.items
                for own in [points.get(row.workload)]
            ],
            (
                *page_notes(small, page.items),
                *spreads.notes,
                "Each panel has its own scale.",
                *page.notes,
            ),
            (*small.left_out, *page.left_out),
        )
