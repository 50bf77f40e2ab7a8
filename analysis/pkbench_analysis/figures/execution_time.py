"""The paper's Figure 4: time in small caches by cause, whole and per instruction."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pkbench_analysis.escaping import plot_labels
from pkbench_analysis.figures.bars import BARS_PER_PAGE, WorkloadBars, draw_stacks, fill_legend
from pkbench_analysis.figures.pages import even_chunks, group_title, pages
from pkbench_analysis.plot import Plot
from pkbench_analysis.result import Result, Value
from pkbench_analysis.style import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    SMALLEST_POINTS,
    new_figure,
    plain_numbers,
    text_inches,
)
from pkbench_analysis.views import at_small_caches, caches, caches_text, page_notes
from pkbench_analysis.wording import count_unit, figures_text

# Column -> (fill, label), from the foot of a bar. Memory stalls come last, as in the paper.
_CAUSES = {
    "instructions": (4, "Issue"),
    "stall_core": (3, "Core stalls"),
    "stall_branch": (2, "Branch stalls"),
    "stall_tlb": (5, "TLB stalls"),
    "stall_icache": (0, "I-cache stalls"),
    "stall_dcache": (1, "D-cache stalls"),
}
_PAPER_LATENCIES = (24, 96)
_ROWS_PER_BLOCK = 34
_ROW_INCHES = 0.112
_TOTAL_INCHES = 0.32

# Latency -> workload -> row.
Points = Mapping[int, Mapping[str, Result]]


def execution_time(rows: Sequence[Result]) -> Iterator[Plot]:
    whole, small = at_small_caches(rows, vary=("mem_latency",))
    swept = {row.mem_latency for row in small.rows}
    latencies = _PAPER_LATENCIES if swept >= {*_PAPER_LATENCIES} else {min(swept), max(swept)}
    points = {
        latency: {row.workload: row for row in small.rows if row.mem_latency == latency}
        for latency in sorted(latencies)
    }
    causes = [key for key in _CAUSES if all(row.value(key) is not None for row in small.rows)]
    unsplit = ["Core stalls include branch stalls, and there is no TLB."] * (len(causes) < 6)
    kinds = (
        ("fig4-execution-time", "Execution time", _time_figure, ["cycles", *_CAUSES]),
        ("cpi-stack", "Cycles per instruction", _cpi_figure, ["cpi", *_CAUSES]),
    )
    for name, subject, draw, columns in kinds:
        for page in pages(whole.workloads, BARS_PER_PAGE):
            figure = draw(page.items, points, causes)
            fill_legend(figure, dict(_CAUSES[key] for key in causes))
            yield Plot(
                name + page.suffix,
                f"{subject} by cause with {caches_text(caches(small.rows[0]))}",
                figure,
                ["workload", "suite", "mem_latency", *map(partial(_heading, columns), columns)],
                [
                    [row.workload, row.suite, latency, *_numbers(own.get(row.workload), columns)]
                    for row in page.items
                    for latency, own in points.items()
                ],
                (*page_notes(small, page.items), *unsplit, *page.notes),
                (*small.left_out, *page.left_out),
            )


def _heading(columns: Sequence[str], key: str) -> str:
    return f"{key.replace('instructions', 'issue')}_cpi" if columns[0] == "cpi" != key else key


def _numbers(row: Result | None, columns: Sequence[str]) -> list[Value]:
    if row is None:
        return [None] * len(columns)
    if columns[0] != "cpi":
        return [row.value(key) for key in columns]
    return [row.cpi, *(None if row.value(k) is None else _cpi(k, row) for k in columns[1:])]


def _cpi(key: str, row: Result) -> float:
    return float(getattr(row, key) / row.instructions)


def _scaled(key: str, divisor: int, row: Result) -> float:
    return float(getattr(row, key) / divisor)


def _cpi_figure(workloads: Sequence[Result], points: Points, causes: Sequence[str]) -> Figure:
    bars = WorkloadBars(workloads, panels=len(points), panel_inches=1.25)
    for axes, (latency, own) in zip(bars.axes, points.items(), strict=True):
        bars.stack(axes, own, {_CAUSES[key][0]: partial(_cpi, key) for key in causes})
        axes.set_ylabel(f"Cycles per instruction,\n{latency}-cycle memory")
    bars.figure.align_ylabels()
    return bars.figure


def _blocks(workloads: Sequence[Result]) -> Sequence[Sequence[Result]]:
    """Long keys take far more time, so where there are two blocks they get their own scale."""
    long = [row for row in workloads if row.suite == "public-key" and (row.security_bits or 0) > 80]
    short = [row for row in workloads if row not in long]
    if len(workloads) > 24 and all(0 < len(part) <= _ROWS_PER_BLOCK for part in (short, long)):
        return [short, long]
    return even_chunks(workloads, _ROWS_PER_BLOCK)


def _time_figure(workloads: Sequence[Result], points: Points, causes: Sequence[str]) -> Figure:
    blocks = _blocks(workloads)
    names = [row.workload for row in workloads]
    labels = dict(zip(names, plot_labels(names, 22), strict=True))
    label_inches = max(text_inches(label, SMALLEST_POINTS) for label in labels.values()) + 0.15
    narrow = len(blocks) == 1 and label_inches < 1.1
    width = COLUMN_WIDTH if narrow else PAGE_WIDTH
    figure = new_figure(width, max(4, *map(len, blocks)) * _ROW_INCHES + (1.1 if narrow else 1.0))
    room = width / len(blocks) - label_inches - len(points) * (_TOTAL_INCHES + 0.08)
    longest = [
        [
            max((own[r.workload].cycles for r in block if r.workload in own), default=0)
            for own in points.values()
        ]
        for block in blocks
    ]
    # The panels of a block share one scale, each as wide as its longest bar needs.
    inches = [
        max(room * each / (sum(block) or 1), 0.35) + _TOTAL_INCHES
        for block in longest
        for each in block
    ]
    panels = iter(
        zip(
            figure.subplots(1, len(inches), squeeze=False, width_ratios=inches)[0],
            inches,
            strict=True,
        )
    )
    for block, lengths in zip(blocks, longest, strict=True):
        divisor, unit = count_unit(max(lengths))
        places = [0.0]
        for above, below in pairwise(block):
            places.append(places[-1] + 1 + 0.5 * (group_title(above) != group_title(below)))
        for index, (latency, own) in enumerate(points.items()):
            axes, panel_inches = next(panels)
            _draw_times(axes, places, [own.get(row.workload) for row in block], causes, divisor)
            axes.set_xlim(0, panel_inches * (sum(lengths) or 1) / divisor / room)
            axes.set_ylim(places[-1] + 0.7, -0.7)
            axes.set_yticks(places, [labels[row.workload] for row in block], size=SMALLEST_POINTS)
            axes.tick_params(axis="y", length=0, labelleft=index == 0)
            axes.xaxis.set_major_locator(
                MaxNLocator(max(2, int(panel_inches * 2.6)), steps=[1, 2, 5])
            )
            plain_numbers(axes.xaxis)
            axes.set_title(f"Latency {latency}", loc="left")
            gap = " " if min(inches) > 0.9 else "\n"
            axes.set_xlabel("Cycles" + ("" if divisor == 1 else f"{gap}({unit})"))
    return figure


def _draw_times(
    axes: Axes,
    places: Sequence[float],
    rows: Sequence[Result | None],
    causes: Sequence[str],
    divisor: int,
) -> None:
    present = [(place, row) for place, row in zip(places, rows, strict=True) if row]
    layers = {_CAUSES[key][0]: partial(_scaled, key, divisor) for key in causes}
    draw_stacks(axes, present, layers, upright=False)
    for place, row in zip(places, rows, strict=True):
        total = row.cycles / divisor if row else 0
        axes.annotate(
            figures_text(total, 2) if row else "missing",
            (total, place),
            (2, -0.5),
            textcoords="offset points",
            va="center",
            fontsize=SMALLEST_POINTS,
            style="normal" if row else "italic",
            in_layout=False,
        )
    axes.grid(axis="x")
