"""Loss against each cache's size at equal security, to show how sharp the needed sizes are."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from matplotlib.figure import Figure

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.modern import operations
from pkbench_analysis.studies.modern.needs import Need, at_equal_security
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT

_CACHES = {"icache": "I-cache", "dcache": "D-cache"}
_LOWEST_PERCENT = 0.1

# For one cache: each scheme's loss in percent, by size.
Curves = Mapping[str, Mapping[int, float]]


def figure(rows: Sequence[Result]) -> Iterator[Plot]:
    found, needs = at_equal_security(rows)
    bits = needs[0].small.security_bits
    curves = {cache: _curves(needs, cache) for cache in _CACHES}
    yield Plot(
        "modern-cache-curves",
        f"Loss against each cache's size at {bits}-bit security",
        _draw(curves),
        ("scheme", "cache", "size_bytes", "loss_percent"),
        [
            (scheme, cache, size, loss)
            for cache, schemes in curves.items()
            for scheme, losses in schemes.items()
            for size, loss in losses.items()
        ],
        (
            f"{bits}-bit security.",
            "Each point is one cache's stalls in the scheme's worst operation.",
            f"The two caches share the {MARGIN_PERCENT}% margin (grey line).",
            f"Losses under {_LOWEST_PERCENT}% are drawn at {_LOWEST_PERCENT}%.",
            *found.notes,
        ),
        found.left_out,
    )


def _curves(needs: Sequence[Need], cache: str) -> Curves:
    size_of, stalls_of = attrgetter(f"{cache}_bytes"), attrgetter(f"stall_{cache}")
    operations_of: dict[str, list[dict[int, float]]] = {}
    for need in needs:
        # Of the points at one size, that with the largest other cache comes last and stays.
        rows = sorted(need.rows, key=lambda row: row.icache_bytes + row.dcache_bytes)
        losses = {size_of(row): 100 * stalls_of(row) / row.ideal_cycles for row in rows}
        operations_of.setdefault(operations.scheme(need.small), []).append(losses)
    return {
        scheme: {
            size: max(losses[size] for losses in each)
            for size in sorted(set.intersection(*map(set, each)))
        }
        for scheme, each in operations_of.items()
    }


def _draw(curves: Mapping[str, Curves]) -> Figure:
    drawing = style.new_figure(style.PAGE_WIDTH, 2.2)
    panels = drawing.subplots(1, 2, sharey=True)
    for axes, (cache, schemes) in zip(panels, curves.items(), strict=True):
        axes.axhline(MARGIN_PERCENT, color="#888888", linewidth=1.2)
        for index, (scheme, losses) in enumerate(schemes.items()):
            shown = [max(loss, _LOWEST_PERCENT) for loss in losses.values()]
            axes.plot(list(losses), shown, label=plot_label(scheme), **style.line_style(index))
        style.size_axis(axes.xaxis, [size for losses in schemes.values() for size in losses], 10)
        axes.set_yscale("log")
        style.plain_numbers(axes.yaxis)
        axes.set_xlabel(f"{_CACHES[cache]} size (bytes)")
        axes.grid(axis="y")
    panels[0].set_ylabel("Extra time over ideal memory (%)")
    drawing.legend(handles=panels[0].get_lines()[1:], loc="outside right center")
    return drawing
