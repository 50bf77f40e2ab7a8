"""What a polynomial multiplier buys binary-field ECC on XScale."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import PLAIN, SIZE_KEYS, Result
from pkbench_analysis.studies.extensions import before_after, latency
from pkbench_analysis.studies.extensions.before_after import BEFORE, span

# Bartolini, Branovic, Giorgi and Martinelli, IEEE Transactions on Computers 57(5), 2008: abstract.
PUBLISHED_SAVING_PERCENT = 41
_KEY, _AFTER = "clmul.cycles", "Multiplier"
_TITLE = "A polynomial multiplier for binary-field ECC on XScale"
_DESIGNS: before_after.Designs = {
    BEFORE: lambda row: row.variant == PLAIN and _KEY not in row.machine,
    _AFTER: lambda row: row.variant == "clmul" and row.value(_KEY) == 1,
}
_METHOD = "The multiplier replaces MIRACL's product of two words, and nothing else."


def exhibits(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    before_after.refuse_without(rows, _KEY)
    found = before_after.slice_of(
        filter(_is_studied, rows), (*SIZE_KEYS, "variant", "core.instructions", _KEY), _DESIGNS
    )
    usual = before_after.usual(found)
    outcomes = before_after.outcomes(usual.rows, found.rows, _DESIGNS)
    curves = latency.curves(usual, _KEY)

    figure, axes = latency.drawn(curves, "The multiplier's latency (cycles)")
    axes.axhline(1 - PUBLISHED_SAVING_PERCENT / 100, color="#888888", linestyle=":")
    axes.set_xticks(sorted({cycles for times in curves.values() for cycles in times}))
    axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    published = (
        f"The dotted line is the {PUBLISHED_SAVING_PERCENT}% that Bartolini and others saved."
    )
    header = ["workload", _KEY, "time"]
    notes = (_METHOD, published, *usual.notes)
    yield Plot(
        "extensions-multiplier",
        _TITLE,
        figure,
        header,
        latency.points(curves),
        notes,
        found.left_out,
    )

    notes = (_METHOD, "It takes one cycle here.", *usual.notes)
    yield before_after.table("extensions-multiplier-table", _TITLE, outcomes, notes, found.left_out)

    saved = [100 * (1 - each.time) for each in outcomes if each.design == _AFTER]
    slowest = min(max(times) for times in curves.values())
    still = [100 * (1 - times[slowest]) for times in curves.values() if slowest in times]
    yield Finding(
        f"A one-cycle polynomial multiplier saves binary-field ECC {span(saved, '.0f')}% of its "
        "time on XScale.",
        f"That differs from the published {PUBLISHED_SAVING_PERCENT}% by "
        f"{span((each - PUBLISHED_SAVING_PERCENT for each in saved), '+.0f')} points. "
        f"At a latency of {slowest} it saves {span(still, '.0f')}%. "
        + before_after.icache_sentence(outcomes, _AFTER),
    )


def _is_studied(row: Result) -> bool:
    variant = "clmul" if _KEY in row.machine else PLAIN
    is_alone = row.value("core.instructions") == ("clmul" if _KEY in row.machine else "none")
    is_on_xscale = row.value("core.model") == "xscale"
    return row.family == "binary-field" and row.variant == variant and is_alone and is_on_xscale
