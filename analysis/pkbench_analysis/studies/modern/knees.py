"""Loss against each cache's size at equal security, to show how sharp the needed sizes are."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from matplotlib.axes import Axes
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
        _draw(curves, _rows_of_panels(needs)),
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
        # Where several points share a size, the one with the largest other cache is kept.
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


def _rows_of_panels(needs: Sequence[Need]) -> list[list[str]]:
    """The post-quantum schemes have a row of their own, since one panel cannot show all."""
    rows: dict[bool, dict[str, None]] = {}
    for need in needs:
        is_post_quantum = need.small.family == "post-quantum"
        rows.setdefault(is_post_quantum, {})[operations.scheme(need.small)] = None
    return [list(schemes) for schemes in rows.values()]


def _draw(curves: Mapping[str, Curves], rows: Sequence[Sequence[str]]) -> Figure:
    drawing = style.new_figure(style.PAGE_WIDTH, 0.4 + 1.8 * len(rows))
    grid = drawing.subplots(len(rows), 2, sharex="col", sharey=True, squeeze=False)
    for panels, schemes in zip(grid, rows, strict=True):
        for axes, cache in zip(panels, curves, strict=True):
            _draw_panel(axes, curves[cache], schemes)
        panels[0].set_ylabel("Extra time over ideal memory (%)")
        panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
    for axes, cache in zip(grid[-1], curves, strict=True):
        axes.set_xlabel(f"{_CACHES[cache]} size (bytes)")
    return drawing


def _draw_panel(axes: Axes, curves: Curves, schemes: Sequence[str]) -> None:
    axes.axhline(MARGIN_PERCENT, color="#888888", linewidth=1.2)
    for index, scheme in enumerate(schemes):
        shown = [max(loss, _LOWEST_PERCENT) for loss in curves[scheme].values()]
        axes.plot(list(curves[scheme]), shown, label=plot_label(scheme), **style.line_style(index))
    style.size_axis(axes.xaxis, [size for losses in curves.values() for size in losses], 10)
    axes.set_yscale("log")
    style.plain_numbers(axes.yaxis)
    axes.grid(axis="y")
