"""What Zbkb and Zbkc buy binary-field ECC and the post-quantum schemes on Ibex."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from matplotlib.figure import Figure

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.escaping import plot_label, plot_labels
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import PAGE_WIDTH, bar_style, new_figure
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import PLAIN, SIZE_KEYS, Result
from pkbench_analysis.rows.slices import Slice
from pkbench_analysis.studies.extensions import before_after
from pkbench_analysis.studies.extensions.before_after import BEFORE, Outcome, span

_TITLE = "Zbkb and Zbkc on Ibex"
_BOTH = "zbkb+zbkc"
_VARIED = ("variant", "core.extensions", "zbkb.cycles")
_COMPILER, _ZBKC, _ZBKB = "Compiler alone", "Zbkc", "Zbkb"
_REWRITTEN, _SLOW_ZBKB = "Interleaved, no Zbkb", "Zbkb at 2 cycles"


def _design(variant: str, extensions: str, cycles: int = 1) -> Callable[[Result], bool]:
    return lambda row: tuple(map(row.value, _VARIED)) == (variant, extensions, cycles)


_DESIGNS: before_after.Designs = {
    BEFORE: _design(PLAIN, "none"),
    _COMPILER: _design(PLAIN, _BOTH),
    _ZBKC: _design("clmul", _BOTH),
    _REWRITTEN: _design("interleaved", "none"),
    _SLOW_ZBKB: _design("interleaved", _BOTH, 2),
    _ZBKB: _design("interleaved", _BOTH),
}
_METHOD = (
    "Zbkc replaces MIRACL's product of two words, and Zbkb is used in a bit-interleaved Keccak. "
    "Ibex's own unit takes two cycles to rotate and one for the rest."
)


def exhibits(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    before_after.refuse_without(rows, "core.extensions")
    own = [row for row in rows if row.value("core.model") == "ibex"]
    found = before_after.slice_of((row for row in own if not row.icache_bytes), _VARIED, _DESIGNS)
    cached = Slice((), {})
    with suppress(Unsupported):
        behind_l1s = (row for row in own if row.icache_bytes)
        cached = before_after.slice_of(behind_l1s, (*_VARIED, *SIZE_KEYS), _DESIGNS)
    outcomes = before_after.outcomes(found.rows, cached.rows, _DESIGNS)
    after = [each for each in outcomes if each.design != BEFORE]
    notes = (_METHOD, *found.notes)
    yield Plot(
        "extensions-risc-v",
        _TITLE,
        _bars(after),
        ["workload", "design", "time"],
        [(each.timed.workload, each.design, each.time) for each in after],
        notes,
        found.left_out,
    )
    if cached.rows:
        notes += (f"Stalls and needs are with L1s: {cached.notes[0]}",)
    left_out = list(dict.fromkeys([*found.left_out, *cached.left_out]))
    yield before_after.table("extensions-risc-v-table", _TITLE, outcomes, notes, left_out)

    times = {
        design: span(ratios, ".2f")
        for design in _DESIGNS
        if (ratios := [each.time for each in after if each.design == design])
    }
    for design, what, who, others in (
        (_ZBKC, _ZBKC, "binary-field ECC", [_COMPILER]),
        (
            _ZBKB,
            "an interleaved Keccak with Zbkb",
            "the post-quantum schemes",
            [_SLOW_ZBKB, _REWRITTEN],
        ),
    ):
        if design in times:
            details = [f"{other}: {times[other]}." for other in others if other in times]
            yield Finding(
                f"On Ibex, {what} takes {who} to {times[design]} of the time.",
                " ".join([*details, before_after.icache_sentence(outcomes, design)]),
            )


def _bars(after: Sequence[Outcome]) -> Figure:
    figure = new_figure(PAGE_WIDTH, 2.8)
    axes = figure.subplots()
    names = list(dict.fromkeys(each.timed.workload for each in after))
    groups = {name: [e.design for e in after if e.timed.workload == name] for name in names}
    width = 0.85 / max(map(len, groups.values()))

    def place(each: Outcome) -> float:
        group = groups[each.timed.workload]
        return names.index(each.timed.workload) + width * (
            group.index(each.design) - (len(group) - 1) / 2
        )

    for index, design in enumerate(list(_DESIGNS)[1:]):
        if own := [each for each in after if each.design == design]:
            heights, label = [each.time for each in own], plot_label(design)
            axes.bar([*map(place, own)], heights, width, label=label, **bar_style(index))
    axes.set_xticks(range(len(names)), plot_labels(names), rotation=40, ha="right")
    axes.set_ylabel("Time, relative to plain Ibex")
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=len(_DESIGNS))
    return figure
