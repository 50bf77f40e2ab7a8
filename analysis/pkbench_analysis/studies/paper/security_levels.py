"""The cost of one operation against its security level, for classic schemes and curves."""

import math
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.layouts.whiskers import draw_whiskers
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import (
    PAGE_WIDTH,
    line_style,
    new_figure,
    plain_numbers,
    text_points,
)
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value, sampled, values_of
from pkbench_analysis.rows.seeds import SpreadColumns, spread_of
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import equal_caches, narrowed, of_programs
from pkbench_analysis.rows.wording import figures_text, size_text

_SCHEMES = ("DH or DSA", "RSA", "ECC, prime field", "ECC, binary field", "ECC, Koblitz")
# Operation -> the workload of each scheme, given the classic, prime-field and binary-field key
# bits. RSA's private operation signs; its public verifies.
_OPERATIONS = {
    "Key agreement": ("dh.{0}", "", "ec-dh.p{1}", "ec-dh.b{2}", "ec-dh.k{2}"),
    "Signing": ("dssign.{0}", "rsad.{0}", "ec-sign.p{1}", "ec-sign.b{2}", "ec-sign.k{2}"),
    "Verifying": ("dsverify.{0}", "rsae.{0}", "ec-verify.p{1}", "ec-verify.b{2}", "ec-verify.k{2}"),
}
# The paper's Table 1: security bits -> classic, prime-field and binary-field key bits.
_KEY_BITS = {
    80: (1024, 192, 163),
    112: (2048, 224, 233),
    128: (3072, 256, 283),
    192: (7680, 384, 409),
    256: (15360, 521, 571),
}
_COLUMNS = ("workload", "cycles", "instructions")
_RSA = "RSA signs with its private operation (rsad) and verifies with its public one (rsae)."


def _operations_by_workload(rows: Sequence[Result]) -> dict[str, tuple[str, str]]:
    """The operation and scheme of each workload that has the key size which its tick names."""
    present = {(row.workload, row.security_bits) for row in rows if row.suite == "public-key"}
    return {
        name: (operation, scheme)
        for level, bits in _KEY_BITS.items()
        for operation, templates in _OPERATIONS.items()
        for scheme, template in zip(_SCHEMES, templates, strict=True)
        if (name := template.format(*bits), level) in present
    }


def security_levels(rows: Sequence[Result]) -> Iterator[Plot | Finding]:
    places = _operations_by_workload(sampled(rows))
    whole = one_slice(
        equal_caches(of_programs(rows, lambda r: r.region == "kernel" and r.workload in places)),
        SIZE_KEYS,
        usable=lambda found: len({row.security_bits for row in found.rows}) > 1,
        needs="the kernel region at two security levels: `pkbench sweep security-levels`",
    )
    swept = {row.icache_bytes for row in whole.rows}
    sizes = sorted({32768 if 32768 in swept else max(swept), 1024 if 1024 in swept else min(swept)})
    found = narrowed(whole, lambda row: row.icache_bytes in sizes)
    points = {(*places[r.workload], r.icache_bytes, r.security_bits): r for r in found.rows}
    levels = sorted({row.security_bits or 0 for row in whole.rows})
    lines = {places[row.workload] for row in whole.rows}
    operations = [name for name in _OPERATIONS if any(line[0] == name for line in lines)]
    figure = new_figure(PAGE_WIDTH, 1.4 * len(sizes) + 0.95)
    panels = figure.subplots(len(sizes), len(operations), sharex=True, sharey=True, squeeze=False)
    table: list[list[Value]] = []
    spreads = SpreadColumns(found.rows, ["cycles"])
    for band, size in zip(panels, reversed(sizes), strict=True):
        band[0].set_ylabel(f"Cycles (millions),\n{size_text(size)} caches")
        for axes, operation in zip(band, operations, strict=True):
            for index, scheme in enumerate(_SCHEMES):
                if (operation, scheme) not in lines:
                    continue
                own = [points.get((operation, scheme, size, level)) for level in levels]
                heights = [row.cycles / 1e6 if row else math.nan for row in own]
                style = line_style(index, hollow=index > 1)
                axes.plot(range(len(levels)), heights, **style)
                ranges = enumerate(spread_of(row, "cycles") for row in own)
                draw_whiskers(axes, ranges, divisor=1e6, colour=style["color"])
                table += [
                    [operation, scheme, level, size, *values_of(row, _COLUMNS), *spreads.cells(row)]
                    for level, row in zip(levels, own, strict=True)
                ]
            _label_axes(axes, levels)
    for top, bottom, operation in zip(panels[0], panels[-1], operations, strict=True):
        top.set_title(operation, weight="bold")
        bottom.set_xlabel("Security and modulus (bits), and curves")
    drawn = [index for index, scheme in enumerate(_SCHEMES) if any(s == scheme for _, s in lines)]
    figure.legend(
        [Line2D([], [], **line_style(index, hollow=index > 1)) for index in drawn],
        [_SCHEMES[index] for index in drawn],
        loc="outside upper center",
        ncols=len(drawn),
    )
    has_gap = any(None in row[: 4 + len(_COLUMNS)] for row in table)
    gaps = ["A point that is not drawn is missing, not zero."] * has_gap
    yield Plot(
        "security-levels",
        "Cost of one operation against security level, without file reading or hashing",
        figure,
        ["operation", "scheme", "security_bits", "l1_bytes", *_COLUMNS, *spreads.header],
        table,
        (*found.notes, *spreads.notes, _RSA, *gaps),
        found.left_out,
    )
    yield from _finding(found, sizes[-1])


def _label_axes(axes: Axes, levels: Sequence[int]) -> None:
    labels = ["{}\n{}\nP-{}\nB-{}".format(level, *_KEY_BITS[level]) for level in levels]
    axes.set_xticks(range(len(levels)), labels, fontsize=text_points(7, "xtick.labelsize"))
    axes.set_xlim(-0.35, len(levels) - 0.65)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yscale("log")
    plain_numbers(axes.yaxis)
    axes.grid(axis="y")


def _finding(found: Slice, size: int) -> Iterator[Finding]:
    cycles = {row.workload: row.cycles for row in found.rows if row.icache_bytes == size}
    names = ("dh.1024", "ec-dh.p192", "ec-dh.b163", "dh.3072", "ec-dh.p256", "ec-dh.b283")
    if all(name in cycles for name in names):
        low, low_p, low_b, high, high_p, high_b = (cycles[name] for name in names)
        yield Finding(
            f"At 128-bit security, key agreement on P-256 takes {figures_text(high_p / high, 2)} "
            f"times the cycles of DH-3072, and on B-283 {figures_text(high_b / high, 2)} times.",
            f"At 80 bits the ratios to DH-1024 are {figures_text(low_p / low, 2)} for P-192 and "
            f"{figures_text(low_b / low, 2)} for B-163. Caches are {size_text(size)} each. "
            + " ".join(found.notes),
        ).resting_on(r for r in found.rows if r.workload in names and r.icache_bytes == size)
