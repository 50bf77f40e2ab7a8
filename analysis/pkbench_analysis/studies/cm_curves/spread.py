"""How far the time to generate a curve moves with the seed. It needs only one workload."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from matplotlib.figure import Figure

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.studies.cm_curves.estimate import LEAST_SEEDS, mean_of
from pkbench_analysis.studies.cm_curves.times import kernel_rows, mcycles

_LINE_INCHES = 0.16
_STATISTICS = {
    "min": "Least",
    "median": "Median",
    "mean": "Mean",
    "standard_error": "±",
    "max": "Most",
}


def exhibits(rows: Sequence[Result]) -> Iterator[Plot | Table]:
    found = one_slice(
        kernel_rows(rows),
        ("seed",),
        usable=lambda offered: bool(_samples(offered)),
        needs=f"the kernel region of a workload that generates curves, with {LEAST_SEEDS} seeds",
    )
    samples = _samples(found)
    found = found.only(samples, f"with under {LEAST_SEEDS} seeds, or that draw nothing at random")
    searching = {name: own for name, own in samples.items() if own[0].tag("step") != "equation"}
    if searching:
        yield Plot(
            "cm-curves-seeds",
            "The search for a suitable order, seed by seed",
            _draw(searching),
            ("workload", "seed", "instructions", "cycles"),
            [
                (row.workload, row.seed, row.instructions, row.cycles)
                for own in searching.values()
                for row in own
            ],
            found.notes,
            found.left_out,
        )
    yield Table(
        "cm-curves-spread",
        "The time to generate a curve, over seeds",
        [
            Column("workload", "Workload"),
            Column("seeds", "Seeds", "d"),
            *(
                Column(f"{key}_mcycles", title, ",.0f", "Millions of cycles")
                for key, title in _STATISTICS.items()
            ),
        ],
        [[name, len(own), *_statistics(mcycles(own))] for name, own in samples.items()],
        ("± is the mean's standard error. The search has no worst case.", *found.notes),
        found.left_out,
    )


def _samples(found: Slice) -> dict[str, list[Result]]:
    """Constructing a polynomial uses no random numbers, so its time has no spread."""
    return {
        name: sorted(own, key=lambda row: row.seed)
        for name, own in found.by_workload.items()
        if len(own) >= LEAST_SEEDS and own[0].tag("step") != "polynomial"
    }


def _statistics(ordered: Sequence[float]) -> list[Value]:
    estimate = mean_of(ordered)
    return [ordered[0], median(ordered), estimate.mean, estimate.error, ordered[-1]]


def _draw(samples: Mapping[str, Sequence[Result]]) -> Figure:
    drawn = style.new_figure(style.COLUMN_WIDTH, 0.7 + _LINE_INCHES * len(samples))
    axes = drawn.subplots()
    times = [mcycles(own) for own in samples.values()]
    places = [place for place, own in enumerate(times) for _ in own]
    seeds, means = style.line_style(0, hollow=True), style.line_style(1)
    seeds.update(linestyle="none", markerfacecolor="none")
    means.update(linestyle="none")
    axes.plot([time for own in times for time in own], places, label="One seed", **seeds)
    axes.plot(list(map(fmean, times)), range(len(times)), label="Mean", **means)
    axes.set_yticks(range(len(times)), list(map(plot_label, samples)))
    axes.set(xscale="log", xlabel="Millions of cycles", ylim=(len(times) - 0.5, -0.5))
    style.plain_numbers(axes.xaxis)
    axes.grid(axis="x")
    drawn.legend(loc="outside upper right", ncols=2)
    return drawn
