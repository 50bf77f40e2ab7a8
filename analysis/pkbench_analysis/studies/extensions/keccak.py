"""What a Keccak accelerator buys the post-quantum schemes on XScale, and how slow it may be."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import plain_numbers
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import SIZE_KEYS, Result
from pkbench_analysis.studies.extensions import before_after, latency
from pkbench_analysis.studies.extensions.before_after import BEFORE, span

_KEY, _AFTER = "keccak.cycles", "Accelerator"
_TITLE = "A Keccak accelerator for the post-quantum schemes on XScale"
# One for each round.
_FASTEST_CYCLES = 24
_MARGIN_PERCENT = 10
_DESIGNS: before_after.Designs = {
    BEFORE: lambda row: _KEY not in row.machine,
    _AFTER: lambda row: row.value(_KEY) == _FASTEST_CYCLES,
}
_METHOD = "At each call the accelerator also loads and stores the 200 bytes of the state."


def exhibits(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    before_after.refuse_without(rows, _KEY)
    found = before_after.slice_of(
        filter(_is_studied, rows), (*SIZE_KEYS, "core.accelerators", _KEY), _DESIGNS
    )
    usual = before_after.usual(found)
    outcomes = before_after.outcomes(usual.rows, found.rows, _DESIGNS)
    curves = latency.curves(usual, _KEY)

    figure, axes = latency.drawn(curves, "The accelerator's time for a permutation (cycles)")
    axes.axhline(1, color="#888888", linestyle=":")
    axes.set(xscale="log", yscale="log")
    axes.set_yticks([0.03, 0.1, 0.3, 1, 3])
    plain_numbers(axes.xaxis)
    plain_numbers(axes.yaxis)
    header, notes = ["workload", _KEY, "time"], (_METHOD, *usual.notes)
    yield Plot(
        "extensions-keccak", _TITLE, figure, header, latency.points(curves), notes, found.left_out
    )

    fastest = f"It takes {_FASTEST_CYCLES} cycles here."
    yield before_after.table(
        "extensions-keccak-table",
        _TITLE,
        outcomes,
        (_METHOD, fastest, *usual.notes),
        found.left_out,
    )

    after = {each.timed.workload: each.time for each in outcomes if each.design == _AFTER}
    limits = {
        name: [latency_at(curves[name], goal) for goal in (time * (1 + _MARGIN_PERCENT / 100), 1)]
        for name, time in after.items()
    }
    yield Table(
        "extensions-keccak-limits",
        "How many cycles a Keccak accelerator may take for a permutation",
        [
            Column("workload", "Workload"),
            Column("within_margin_cycles", f"Within {_MARGIN_PERCENT}% of its best", ",.0f"),
            Column("break_even_cycles", "No slower than software", ",.0f"),
        ],
        [[name, *own] for name, own in limits.items()],
        (f"Its best is {_FASTEST_CYCLES} cycles. These are interpolated.", *notes),
        found.left_out,
    )

    details = [before_after.icache_sentence(outcomes, _AFTER)]
    sentences = (
        f"At {{}} cycles, a workload takes {_MARGIN_PERCENT}% longer than that.",
        "At {} it is no faster than software.",
    )
    for sentence, own in zip(sentences, zip(*limits.values(), strict=True), strict=True):
        if None not in own:
            details.append(sentence.format(span(own, ",.0f")))
    yield Finding(
        f"A Keccak accelerator of {_FASTEST_CYCLES} cycles cuts the post-quantum schemes to "
        f"{span(after.values(), '.2f')} of their time on XScale.",
        " ".join(details),
    )


def latency_at(times: Mapping[int, float], goal: float) -> float | None:
    """The core waits out every call, so time is a straight line in latency. None if not reached."""
    for (fast, less), (slow, more) in pairwise(times.items()):
        if less <= goal < more:
            return fast + (slow - fast) * (goal - less) / (more - less)
    return None


def _is_studied(row: Result) -> bool:
    is_alone = row.value("core.accelerators") in ("none", "keccak")
    return row.family == "post-quantum" and is_alone and row.value("core.model") == "xscale"
