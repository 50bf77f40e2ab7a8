"""Each public-key operation's cycles, code and cache needs, on each core."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from statistics import geometric_mean
from typing import NamedTuple

from matplotlib.lines import Line2D

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.layouts.pages import pages
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value, values_of
from pkbench_analysis.rows.seeds import WHISKERS, has_spread, spread_of
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.risc_v.cores import BASELINE, NEEDS, TITLES, Cores, cores_of

_SIZES = tuple(256 << step for step in range(8))
_LATENCY = 24
_NEED_MARGIN = 0.05
_MOST_PANELS, _ACROSS = 16, 4
_PLOTTED = ("cycles", "instructions", "icache_misses", "dcache_misses")
_HOW = (
    f"Memory takes {_LATENCY} cycles. Code is MIRACL's, as far as it is linked, with no C library. "
    "A cache's need is the least size at which its stalls add at most 5% to the time with ideal "
    "memory."
)

# By workload, core, size of each cache, and latency.
Points = Mapping[tuple[str, str, int, int], Result]


class Costs(NamedTuple):
    """Of one operation on one core. A need is infinite if no size will do."""

    instructions: float
    cycles_32kb: float
    cycles_1kb: float
    code_bytes: float
    icache_need_kb: float
    dcache_need_kb: float


_RATIOS = {
    "instructions": "Instructions",
    "cycles_32kb": "Cycles at 32 KB",
    "cycles_1kb": "Cycles at 1 KB",
    "code_bytes": "Code (bytes)",
}
_NEEDS = {"icache_need_kb": "I-cache", "dcache_need_kb": "D-cache"}


def kernels_by_core(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    cores = cores_of(rows, "O2", "kernel")
    points = {
        (row.workload, core, row.icache_bytes, row.mem_latency): row
        for core, own in cores.rows.items()
        for row in own
    }
    complete = [
        row.workload
        for row in cores.source.workloads
        if row.suite == "public-key"
        and all((row.workload, *each, _LATENCY) in points for each in product(cores.rows, _SIZES))
    ]
    if not complete:
        raise Unsupported(f"needs every size of {NEEDS}")
    cores = Cores(cores.source.only(complete, "not public-key, or not swept at every point"))
    costs = {
        core: {name: _costs([points[name, core, s, _LATENCY] for s in _SIZES]) for name in complete}
        for core in cores.rows
    }
    yield _finding(cores, costs).resting_on(cores.source.rows)
    yield _summary(cores, costs)
    for latency in sorted({row.mem_latency for row in cores.source.rows}):
        yield from _figures(cores, points, latency)
    yield _each_operation(cores, costs)


def _costs(by_size: Sequence[Result]) -> Costs:
    def need_kb(side: int) -> float:
        enough = (r for r in by_size if r.memory_stalls[side] <= _NEED_MARGIN * r.ideal_cycles)
        return min((row.icache_bytes / 1024 for row in enough), default=math.inf)

    small, large = by_size[_SIZES.index(1024)], by_size[-1]
    code_bytes = large.library_code_bytes or math.nan
    return Costs(large.instructions, large.cycles, small.cycles, code_bytes, need_kb(0), need_kb(1))


def _over_baseline(costs: Mapping[str, Mapping[str, Costs]], core: str, field: str) -> float:
    return geometric_mean(
        getattr(own, field) / getattr(costs[BASELINE][name], field)
        for name, own in costs[core].items()
    )


def _need(kilobytes: float) -> Value:
    return kilobytes if kilobytes < math.inf else "over 32"


def _finding(cores: Cores, costs: Mapping[str, Mapping[str, Costs]]) -> Finding:
    def times(field: str) -> str:
        ratios = [_over_baseline(costs, core, field) for core in cores.risc_v]
        return " to ".join(dict.fromkeys(f"{each:.2f}" for each in (min(ratios), max(ratios))))

    return Finding(
        f"RISC-V cores take {times('cycles_32kb')} times XScale's cycles with 32 KB caches, and "
        f"{times('cycles_1kb')} times with 1 KB.",
        f"They run {times('instructions')} times its instructions, from {times('code_bytes')} "
        f"times its code. These are geometric means over "
        f"{counted(len(costs[BASELINE]), 'public-key operation')}, on "
        f"{listing([TITLES[core] for core in cores.risc_v])}. {' '.join([_HOW, *cores.notes])}",
    )


def _summary(cores: Cores, costs: Mapping[str, Mapping[str, Costs]]) -> Table:
    return Table(
        "risc-v-cores",
        f"Each core beside XScale, over {counted(len(costs[BASELINE]), 'public-key operation')}",
        [
            Column("core", "Core"),
            *(
                Column(f"{key}_ratio", title.removesuffix(" (bytes)"), ".2f", "Over XScale's")
                for key, title in _RATIOS.items()
            ),
            *(Column(key, title, "g", "Largest need (KB)") for key, title in _NEEDS.items()),
        ],
        [
            [
                TITLES[core],
                *(_over_baseline(costs, core, key) for key in _RATIOS),
                *(_need(max(getattr(each, key) for each in own.values())) for key in _NEEDS),
            ]
            for core, own in costs.items()
        ],
        ("Ratios are geometric means.", _HOW, *cores.notes),
        cores.source.left_out,
    )


def _each_operation(cores: Cores, costs: Mapping[str, Mapping[str, Costs]]) -> Table:
    return Table(
        "risc-v-kernels",
        "Each public-key operation on each core",
        [
            Column("workload", "Workload"),
            Column("core", "Core"),
            *(Column(key, title, ",") for key, title in _RATIOS.items()),
            *(Column(key, title, "g", "Need (KB)") for key, title in _NEEDS.items()),
        ],
        [
            [
                name,
                TITLES[core],
                *(getattr(own[name], key) for key in _RATIOS),
                *(_need(getattr(own[name], key)) for key in _NEEDS),
            ]
            for name in costs[BASELINE]
            for core, own in costs.items()
        ],
        (_HOW, *cores.notes),
        cores.source.left_out,
    )


def _million_cycles(row: Result) -> float:
    return row.cycles / 1e6


def _figures(cores: Cores, points: Points, latency: int) -> Iterator[Plot]:
    # The ARM cores are dashed, and each core keeps its look whichever others were swept.
    looks = {
        core: style.line_style(list(TITLES).index(core), hollow=core not in cores.risc_v)
        for core in cores.rows
    }
    for page in pages(cores.source.workloads, _MOST_PANELS):
        names = [row.workload for row in page.items]
        across = min(len(names), _ACROSS)
        down = math.ceil(len(names) / across)
        figure = style.new_figure(style.PAGE_WIDTH, 1.3 * down + 0.5)
        panels = list(figure.subplots(down, across, squeeze=False).flat)
        for axes, name, label in zip(panels, names, plot_labels(names), strict=False):
            for core, look in looks.items():
                line = {size: points.get((name, core, size, latency)) for size in _SIZES}
                heights = [_million_cycles(row) if row else math.nan for row in line.values()]
                axes.plot(_SIZES, heights, **look)
                spreads = ((size, spread_of(row, _million_cycles)) for size, row in line.items())
                draw_whiskers(axes, spreads, colour=look["color"])
            axes.set_title(label)
            style.size_axis(axes.xaxis, _SIZES, most_labels=4)
            axes.set_ylim(bottom=0)
            style.plain_numbers(axes.yaxis)
            axes.grid(axis="y")
        for axes in panels[len(names) :]:
            axes.set_visible(False)
        for axes in panels[::across]:
            axes.set_ylabel("Cycles (millions)")
        for axes in panels[: len(names)][-across:]:
            axes.set_xlabel("Each cache's size (bytes)")
        marks = [Line2D([], [], **look) for look in looks.values()]
        labels = plot_labels([TITLES[core] for core in looks])
        figure.legend(marks, labels, loc="outside upper center", ncols=len(labels))
        yield Plot(
            f"risc-v-caches-{latency}{page.suffix}",
            f"Cycles against cache size on each core, with {latency}-cycle memory",
            figure,
            ["workload", "core", "l1_bytes", *_PLOTTED],
            [
                [name, core, size, *values_of(points.get((name, core, size, latency)), _PLOTTED)]
                for name, core, size in product(names, looks, _SIZES)
            ],
            (
                f"Memory takes {latency} cycles. Each panel has its own scale.",
                *cores.notes,
                *[WHISKERS] * any(map(has_spread, cores.source.rows)),
                *page.notes,
            ),
            (*cores.source.left_out, *page.left_out),
        )
