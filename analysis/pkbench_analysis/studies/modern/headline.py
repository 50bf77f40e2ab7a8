"""RSA, ECC and the post-quantum schemes at equal security: caches needed, and the loss at 1 KB."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from pkbench_analysis.render import style
from pkbench_analysis.render.escaping import plot_label
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.layouts.pages import own_group
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.look import current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.result import Result, Value
from pkbench_analysis.rows.seeds import WHISKERS, has_spread, spread_of
from pkbench_analysis.rows.wording import listing, size_text
from pkbench_analysis.studies.modern import operations
from pkbench_analysis.studies.modern.needs import (
    SMALL_BYTES,
    Need,
    at_equal_security,
    findings,
    method,
)
from pkbench_analysis.studies.sizing.designs import MARGIN_PERCENT

_FAMILY_GAP = 0.3
_BAR = 0.68
_I_STYLE, _D_STYLE = 0, 1
_HEADER = (
    "workload",
    "family",
    "security_bits",
    "icache_bytes_needed",
    "dcache_bytes_needed",
    "slowdown_percent_at_needed",
    "icache_loss_percent_at_1kb",
    "dcache_loss_percent_at_1kb",
    "ideal_cycles",
    "cycles_at_1kb",
)


def figure(rows: Sequence[Result]) -> Iterator[Plot | Finding]:
    found, needs = at_equal_security(rows)
    bits = needs[0].small.security_bits
    conditions = (*operations.one_seed_caveat(need.small for need in needs), *found.notes)
    yield from findings(needs, " ".join(conditions))
    yield Plot(
        "modern-cache-needs",
        f"Caches needed at {bits}-bit security, and the loss at {size_text(SMALL_BYTES)}",
        _draw(needs),
        _HEADER,
        [_numbers(need) for need in needs],
        (
            f"{bits}-bit security, in these libraries: {_libraries(needs)}.",
            *method(needs),
            *conditions,
            *[WHISKERS] * any(has_spread(need.small) for need in needs),
        ),
        found.left_out,
    )


def _libraries(needs: Sequence[Need]) -> str:
    """Names the libraries, since another implementation may need other cache sizes."""
    pins = {pin for need in needs for pin in json.loads(need.small.libraries).items()}
    names = {name for name, _ in pins}
    # A scheme's own files have a pin of their own, whose version starts with their library's name.
    schemes = {name for name, version in pins if version.lower().startswith((*names - {name},))}
    return listing(sorted(names - schemes or names)) or "none recorded"


def _losses(row: Result) -> tuple[float, float]:
    fetches, data = row.memory_stalls
    return 100 * fetches / row.ideal_cycles, 100 * data / row.ideal_cycles


def _numbers(need: Need) -> list[Value]:
    row, design = need.small, need.design
    needed: Sequence[Value] = (
        (design.icache_bytes, design.dcache_bytes, design.slowdown_percent)
        if design
        else (None, None, None)
    )
    identity = (row.workload, row.family, row.security_bits)
    return [*identity, *needed, *_losses(row), row.ideal_cycles, row.cycles]


def _group_title(need: Need) -> str:
    return own_group(need.small) or operations.family_title(need.small)


def _label(row: Result) -> str:
    return operations.label(row) if current().label(row.workload) is None else row.workload


def _draw(needs: Sequence[Need]) -> Figure:
    needs = sorted(needs, key=lambda need: current().rank(need.small.workload, need.small.suite))
    families = [(title, list(members)) for title, members in groupby(needs, key=_group_title)]
    # Each family starts with a row for its title.
    places: list[float] = []
    titles: list[tuple[float, str]] = []
    for title, members in families:
        top = places[-1] + 1 + _FAMILY_GAP if places else 0
        titles.append((top, title))
        places += [top + 1 + index for index in range(len(members))]

    drawing = style.new_figure(style.PAGE_WIDTH, 0.8 + 0.135 * (places[-1] + 1))
    panels = drawing.subplots(1, 4, sharey=True, width_ratios=(1, 1, 1.25, 1.15))
    icache, dcache, loss, time = panels
    sizes = _axis_sizes(needs)
    _draw_sizes(icache, places, needs, sizes, "icache_bytes", _I_STYLE)
    _draw_sizes(dcache, places, needs, sizes, "dcache_bytes", _D_STYLE)
    icache.set_title(f"(a) I-cache for ≤ {MARGIN_PERCENT}% loss")
    dcache.set_title(f"(b) D-cache for ≤ {MARGIN_PERCENT}% loss")
    _draw_losses(loss, places, needs)
    _draw_times(time, places, needs)

    names = [_label(need.small) for need in needs] + [title for _, title in titles]
    icache.set_yticks([*places, *(place for place, _ in titles)], map(plot_label, names))
    for text in icache.get_yticklabels()[len(needs) :]:
        text.set_fontweight("bold")
    icache.set_ylim(places[-1] + 0.7, -0.6)
    for axes in panels:
        axes.tick_params(axis="y", length=0)
    time.grid(axis="x")
    return drawing


def _axis_sizes(needs: Sequence[Need]) -> list[int]:
    """The swept sizes, up to the largest that is needed."""
    rows = [row for need in needs for row in need.rows]
    swept = {size for row in rows for size in (row.icache_bytes, row.dcache_bytes)}
    designs = [need.design for need in needs if need.design]
    most = max((max(d.icache_bytes, d.dcache_bytes) for d in designs), default=max(swept))
    return sorted(size for size in swept if size <= max(most, SMALL_BYTES))


def _draw_sizes(
    axes: Axes,
    places: Sequence[float],
    needs: Sequence[Need],
    sizes: Sequence[int],
    key: str,
    look: int,
) -> None:
    base = sizes[0] / 2
    style.size_axis(axes.xaxis, sizes, most_labels=4)
    axes.set_xlim(base, sizes[-1] * 3)
    axes.set_xlabel("Bytes")
    for place, need in zip(places, needs, strict=True):
        if need.design is None:
            _label_bar(axes, "no swept size", base, place)
            continue
        size = getattr(need.design, key)
        axes.barh(place, size - base, _BAR, left=base, **style.bar_style(look))
        _label_bar(axes, style.short_size(size), size, place)


def _draw_losses(axes: Axes, places: Sequence[float], needs: Sequence[Need]) -> None:
    by_icache, by_dcache = zip(*(_losses(need.small) for need in needs), strict=True)
    axes.barh(places, by_icache, _BAR, label="I stalls", **style.bar_style(_I_STYLE))
    axes.barh(places, by_dcache, _BAR, by_icache, label="D stalls", **style.bar_style(_D_STYLE))
    totals = [need.small.slowdown_percent for need in needs]
    spreads = [spread_of(need.small, "slowdown_percent") for need in needs]
    draw_whiskers(axes, zip(places, spreads, strict=True), upright=False)
    ends = [own.most if own else total for own, total in zip(spreads, totals, strict=True)]
    for place, total, end in zip(places, totals, ends, strict=True):
        _label_bar(axes, f"{total:.0f}%", end, place)
    axes.set_xlim(0, 1.25 * max(*ends, 1))
    axes.set_title(f"(c) Loss with {size_text(SMALL_BYTES)} caches")
    axes.set_xlabel("Extra time over ideal memory (%)")
    _legend(axes)


def _draw_times(axes: Axes, places: Sequence[float], needs: Sequence[Need]) -> None:
    ideal = [need.small.ideal_cycles / 1e6 for need in needs]
    small = [need.small.cycles / 1e6 for need in needs]
    axes.hlines(places, ideal, small, color="black", linewidth=0.6)
    axes.plot(ideal, places, "o", color="black", markerfacecolor="white", label="ideal")
    axes.plot(small, places, "o", color="black", label=size_text(SMALL_BYTES))
    axes.set_xscale("log")
    # The axis spans at least a factor of ten, so that it always has a tick.
    axes.set_xlim(min(ideal) / 2, max(2.5 * max(small), 5 * min(ideal)))
    axes.xaxis.set_major_locator(LogLocator(numticks=99))
    style.plain_numbers(axes.xaxis)
    axes.set_title("(d) Time of one operation")
    axes.set_xlabel("Millions of cycles")
    _legend(axes)


def _label_bar(axes: Axes, text: str, end: float, place: float) -> None:
    axes.annotate(
        text,
        (end, place),
        xytext=(2, -0.4),
        textcoords="offset points",
        va="center",
        fontsize=style.text_points(style.SMALLEST_POINTS),
    )


def _legend(axes: Axes) -> None:
    """The legend goes in the first family's title row, which holds no bar."""
    backing: dict[str, Any] = {"frameon": True, "framealpha": 1, "edgecolor": "none"}
    axes.legend(loc="upper center", ncols=2, borderaxespad=0.1, handlelength=1, **backing)
