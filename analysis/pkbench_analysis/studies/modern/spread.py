"""ML-DSA signing over many seeds. It repeats until a candidate passes, so its time varies."""

from collections.abc import Iterator, Sequence
from math import ceil
from statistics import fmean, median

from matplotlib.figure import Figure

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value
from pkbench_analysis.rows.slices import Slice, one_slice, partition
from pkbench_analysis.rows.wording import size_text
from pkbench_analysis.studies.modern import operations
from pkbench_analysis.studies.modern.needs import SMALL_BYTES, Need, method, needs_of
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT

_LEAST_SEEDS = 5
_NEEDS = f"ML-DSA signing's kernel region with at least {_LEAST_SEEDS} seeds"
_TOO_FEW = f"with under {_LEAST_SEEDS} seeds"
_SEEDS = "Each seed draws another key, message and signing randomness."


def _signing(rows: Sequence[Result]) -> list[Result]:
    return list(filter(operations.varies_with_seed, operations.measured(rows)))


def _samples(found: Slice) -> list[list[Result]]:
    """Each parameter set's runs, the fastest first."""
    return [
        sorted(own, key=lambda row: row.cycles)
        for own in operations.in_order(found)
        if len(own) >= _LEAST_SEEDS
    ]


def times(rows: Sequence[Result]) -> Iterator[Plot | Table]:
    found = one_slice(
        _signing(rows), ("seed",), usable=lambda offered: bool(_samples(offered)), needs=_NEEDS
    )
    samples = _samples(found)
    found = found.only({own[0].workload for own in samples}, _TOO_FEW)
    notes = (_SEEDS, *found.notes)
    yield Plot(
        "modern-signing-spread",
        "ML-DSA signing time over seeds",
        _draw(samples),
        ("workload", "seed", "instructions", "cycles"),
        [(row.workload, row.seed, row.instructions, row.cycles) for own in samples for row in own],
        ("Marks are at the median and the slowest.", *notes),
        found.left_out,
    )
    statistics = ("Least", "Median", "Mean", "95th percentile", "Most", "Seed 1")
    keys = ("min", "median", "mean", "p95", "max", "seed_1")
    yield Table(
        "modern-signing-times",
        "ML-DSA signing time over seeds",
        [
            Column("workload", "Workload"),
            Column("seeds", "Seeds", "d"),
            *(
                Column(f"{key}_mcycles", title, ".1f", "Millions of cycles")
                for key, title in zip(keys, statistics, strict=True)
            ),
        ],
        [_statistics(own) for own in samples],
        ("The percentile is by nearest rank. No time is a worst case: the tail is long.", *notes),
        found.left_out,
    )


def _statistics(ordered: Sequence[Result]) -> list[Value]:
    cycles = [row.cycles / 1e6 for row in ordered]
    tail = cycles[ceil(0.95 * len(cycles)) - 1]
    usual = next((row.cycles / 1e6 for row in ordered if row.seed == 1), None)
    summary = (cycles[0], median(cycles), fmean(cycles), tail, cycles[-1], usual)
    return [ordered[0].workload, len(cycles), *summary]


def _draw(samples: Sequence[Sequence[Result]]) -> Figure:
    drawing = style.new_figure(style.COLUMN_WIDTH, 2.0)
    axes = drawing.subplots()
    for index, own in enumerate(samples):
        cycles = [row.cycles / 1e6 for row in own]
        shares = [100 * count / len(own) for count in range(len(own) + 1)]
        axes.plot(
            [cycles[0], *cycles],
            shares,
            drawstyle="steps-post",
            markevery=[ceil(len(own) / 2), len(own)],
            label=plot_label(f"{operations.scheme(own[0])} ({len(own)} seeds)"),
            clip_on=False,
            **style.line_style(index),
        )
    axes.set(xlim=(0, None), ylim=(0, 100))
    axes.set_xlabel("Millions of cycles")
    axes.set_ylabel("Signatures finished (%)")
    axes.grid()
    axes.legend(loc="lower right", frameon=True, framealpha=1, edgecolor="none")
    return drawing


def caches(rows: Sequence[Result]) -> Iterator[Table]:
    """Whether the caches that one seed needs hold for the others."""
    found = one_slice(
        _signing(rows),
        ("seed", *SIZE_KEYS),
        usable=lambda offered: bool(_needs_over_seeds(offered)),
        needs=f"{_NEEDS}, at {size_text(SMALL_BYTES)} and other cache sizes",
    )
    samples = _needs_over_seeds(found)
    found = found.only({own[0].small.workload for own in samples}, _TOO_FEW)
    ranges = (
        ("icache_kb", "I-cache (KB)", "g"),
        ("dcache_kb", "D-cache (KB)", "g"),
        ("loss_percent", f"Loss at {size_text(SMALL_BYTES)} (%)", ".1f"),
    )
    yield Table(
        "modern-signing-caches",
        f"Caches that keep ML-DSA signing within {MARGIN_PERCENT}% of ideal memory, over seeds",
        [
            Column("workload", "Workload"),
            Column("seeds", "Seeds", "d"),
            Column("seeds_within_margin", "Seeds that some pair suits", "d"),
            *(
                Column(f"{key}_{end}", title, number_style, group)
                for key, group, number_style in ranges
                for end, title in (("min", "Least"), ("max", "Most"))
            ),
        ],
        [_ranges(own) for own in samples],
        (*method([need for own in samples for need in own]), _SEEDS, *found.notes),
        found.left_out,
    )


def _needs_over_seeds(found: Slice) -> list[list[Need]]:
    samples = (
        [need for one_seed in partition(own, SIZE_KEYS) for need in needs_of(one_seed)]
        for own in operations.in_order(found)
    )
    return [own for own in samples if len(own) >= _LEAST_SEEDS]


def _ranges(needs: Sequence[Need]) -> list[Value]:
    designs = [need.design for need in needs if need.design]
    series = (
        [design.icache_bytes / 1024 for design in designs],
        [design.dcache_bytes / 1024 for design in designs],
        [need.small.slowdown_percent for need in needs],
    )
    ends = [end(values) if values else None for values in series for end in (min, max)]
    return [needs[0].small.workload, len(needs), len(designs), *ends]
