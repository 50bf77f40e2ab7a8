"""What Thumb's denser code does to I-cache misses."""

import math
from collections.abc import Iterator, Sequence

from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.render.escaping import plot_labels
from pkbench_analysis.render.layouts.pages import pages
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    line_style,
    new_figure,
    plain_numbers,
    size_axis,
    text_points,
)
from pkbench_analysis.rows.result import SIZE_KEYS, Result, sampled, values_of
from pkbench_analysis.rows.seeds import WHISKERS, has_spread, mean_of, runs_of, spread_of
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import equal_caches, of_programs, page_notes

_BUILDS = {"O2": "ARM, -O2", "thumb": "Thumb, -O2", "Os": "ARM, -Os"}
_COLUMNS = ("icache_misses", "icache_mpki", "instructions", "text_bytes")
_WHY = (
    "Thumb has no long multiply and runs more instructions, so all misses are per 1000 "
    "instructions of ARM at -O2. "
    "Titles give Thumb's code size and instructions relative to that build."
)


def _in_both(found: Slice) -> set[str]:
    arm, thumb = ({row.workload for row in found.rows if row.build == b} for b in ("O2", "thumb"))
    return arm & thumb


def code_density(rows: Sequence[Result]) -> Iterator[Plot]:
    thumbed = {row.workload for row in sampled(rows) if row.build == "thumb"}
    whole = one_slice(
        equal_caches(of_programs(rows, lambda r: r.workload in thumbed and r.build in _BUILDS)),
        (*SIZE_KEYS, "build"),
        usable=lambda found: bool(_in_both(found)),
        needs="a workload in the builds O2 and thumb, such as `pkbench sweep code-density`",
    )
    found = whole.only(_in_both(whole), "not swept in both O2 and thumb")
    sizes = sorted({row.icache_bytes for row in found.rows})
    builds = [build for build in _BUILDS if any(row.build == build for row in found.rows)]
    points = {(row.workload, row.build, row.icache_bytes): row for row in found.rows}
    runs = {(row.workload, row.build): row for row in found.rows}

    arm_counts = {
        (n, r.seed): r.instructions for n in found.by_workload for r in runs_of(runs[n, "O2"])
    }

    def per_thousand(run: Result) -> float:
        return 1000 * run.icache_misses / arm_counts[run.workload, run.seed]

    def rate(name: str, build: str, size: int) -> float | None:
        point = points.get((name, build, size))
        return mean_of(point, per_thousand) if point else None

    for page in pages(found.workloads, 12):
        shown = [row.workload for row in page.items]
        across = min(len(shown), 3 if len(shown) in (3, 5, 6, 9) else 4)
        down = math.ceil(len(shown) / across)
        figure = new_figure(COLUMN_WIDTH if across == 1 else PAGE_WIDTH, 1.35 * down + 0.6)
        panels = list(figure.subplots(down, across, squeeze=False).flat)
        for axes, name, label in zip(panels, shown, plot_labels(shown), strict=False):
            for index, build in enumerate(builds):
                rates = [rate(name, build, size) for size in sizes]
                heights = [math.nan if each is None else each for each in rates]
                style = line_style(index, hollow=bool(index))
                axes.plot(sizes, heights, clip_on=False, **style)
                ranges = ((x, spread_of(points.get((name, build, x)), per_thousand)) for x in sizes)
                draw_whiskers(axes, ranges, colour=style["color"])
            arm, thumb = runs[name, "O2"], runs[name, "thumb"]
            axes.set_title(
                f"{label}\ncode ×{thumb.text_bytes / arm.text_bytes:.2f}, "
                f"instructions ×{thumb.instructions / arm.instructions:.2f}",
                fontsize=text_points(7.5, "axes.titlesize"),
            )
            size_axis(axes.xaxis, sizes, most_labels=4 if across == 4 else 7)
            axes.set_ylim(bottom=0)
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5]))
            plain_numbers(axes.yaxis)
            axes.grid(axis="y")
        for axes in panels[len(shown) :]:
            axes.set_visible(False)
        for axes in panels[::across]:
            axes.set_ylabel("I-misses per 1000\nARM instructions")
        for axes in panels[: len(shown)][-across:]:
            axes.set_xlabel("I-cache size (bytes)")
        labels = [_BUILDS[build] for build in builds]
        marks = [Line2D([], [], **line_style(n, hollow=bool(n))) for n in range(len(builds))]
        figure.legend(marks, labels, loc="outside upper center", ncols=len(labels))
        yield Plot(
            f"code-density{page.suffix}",
            "Instruction cache misses of ARM and Thumb code",
            figure,
            [
                "workload",
                "suite",
                "build",
                "l1_bytes",
                "misses_per_1000_arm_instructions",
                *_COLUMNS,
            ],
            [
                [
                    row.workload,
                    row.suite,
                    build,
                    size,
                    rate(row.workload, build, size),
                    *values_of(points.get((row.workload, build, size)), _COLUMNS),
                ]
                for row in page.items
                for build in builds
                for size in sizes
            ],
            (
                *page_notes(found, page.items),
                *[WHISKERS] * any(map(has_spread, found.rows)),
                _WHY,
                *["Each panel has its own scale."] * (len(shown) > 1),
                *page.notes,
            ),
            (*found.left_out, *page.left_out),
        )
