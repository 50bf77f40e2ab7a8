"""The time of each step against the class number, beside the paper's."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from matplotlib.axes import Axes

from pkbench_analysis.render import style
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Value
from pkbench_analysis.studies.cm_curves import published
from pkbench_analysis.studies.cm_curves.times import KINDS, Measured, Times

_SEARCH = "Search for p and the order"
_STEPS = ("Polynomial", "All other steps", _SEARCH, "Roots and twist")
# Millions of cycles at each class number, by step and kind of polynomial. The search has no kind.
_Series = dict[tuple[str, str], dict[int, float]]


def figure(measured: Measured) -> Plot:
    fields = {bits: list(own) for bits, own in groupby(measured.times, lambda each: each.bits)}
    drawn = style.new_figure(style.PAGE_WIDTH, 2.7)
    *panels, last = drawn.subplots(1, len(fields) + 1, sharey=True)
    plotted: list[list[Value]] = []
    for axes, (bits, own) in zip(panels, fields.items(), strict=True):
        names = {each.class_number: each.discriminant for each in own}
        plotted += [["ours", bits, *point] for point in _draw(axes, _our_times(own), names)]
        for each in own:
            beside = [each.class_number + 0.15] * len(each.searches)
            look = style.line_style(_STEPS.index(_SEARCH))
            axes.plot(beside, each.searches, "_", color=look["color"], alpha=0.7)
        axes.set_title(f"Ours, {bits} bits")
    names = {each.class_number: d for d, each in published.BY_DISCRIMINANT.items()}
    plotted += [
        ["paper", published.BITS, *point] for point in _draw(last, _published_times(), names)
    ]
    last.set_title(f"The paper, {published.BITS} bits")

    panels[0].set_ylabel("Millions of cycles")
    panels[0].set_yscale("log")
    style.plain_numbers(panels[0].yaxis)
    lines = [line for axes in (panels[0], last) for line in axes.get_lines()]
    labelled = {name: line for line in lines if not (name := str(line.get_label())).startswith("_")}
    order = sorted(labelled, key=lambda name: (name == _SEARCH, name.split(",")[0]))
    drawn.legend([labelled[name] for name in order], order, loc="outside upper center", ncols=4)
    return Plot(
        "cm-curves-steps",
        "The steps of generating a curve by complex multiplication",
        drawn,
        ("source", "bits", "step", "polynomial", "class_number", "mcycles"),
        plotted,
        (
            "Lines are means over seeds, and each short dash is one seed's search.",
            published.SOURCE,
            "Our runs:",
            *measured.source.notes,
        ),
        measured.source.left_out,
    )


def _our_times(times: Sequence[Times]) -> _Series:
    series = {(_SEARCH, ""): {each.class_number: each.search.mean for each in times}}
    for kind in KINDS:
        series["Polynomial", kind] = {t.class_number: t.polynomial[kind].mean for t in times}
        series["Roots and twist", kind] = {t.class_number: t.equation[kind].mean for t in times}
    return series


def _published_times() -> _Series:
    times, series = published.BY_DISCRIMINANT.values(), {}
    for kind in KINDS:
        series["Polynomial", kind] = {t.class_number: t.polynomial[kind] for t in times}
        series["All other steps", kind] = {t.class_number: t.others[kind] for t in times}
    return series


def _draw(axes: Axes, series: _Series, discriminants: Mapping[int, int]) -> list[list[Value]]:
    """Draws one panel, and gives its points."""
    for (step, kind), points in series.items():
        look = style.line_style(_STEPS.index(step), hollow=kind == "weber")
        label = f"{step}, {kind.title()}" if kind else step
        axes.plot(list(points), list(points.values()), label=label, **look)
    axes.set_xticks(list(discriminants), [f"{h} ({d})" for h, d in discriminants.items()])
    axes.set_xlabel("Class number (D)")
    axes.margins(x=0.12)
    axes.grid(axis="y")
    return [[*key, *point] for key, points in series.items() for point in points.items()]


def table(measured: Measured) -> Table:
    return Table(
        "cm-curves-times",
        "Millions of cycles to generate a curve, beside the ECC-lib paper's",
        [
            Column("bits", "Bits", "d"),
            Column("discriminant", "D", "d"),
            Column("class_number", "Class number", "d"),
            Column("polynomial", "Polynomial"),
            Column("polynomial_mcycles", "Ours", ",.2f", "Constructing it"),
            Column("paper_polynomial_mcycles", "Paper", ",.0f", "Constructing it"),
            Column("search_mcycles", "Search", ",.0f", "Other steps"),
            Column("equation_mcycles", "Roots and twist", ",.0f", "Other steps"),
            Column("others_mcycles", "Sum", ",.0f", "Other steps"),
            Column("others_standard_error", "±", ",.0f", "Other steps"),
            Column("paper_others_mcycles", "Paper", ",.0f", "Other steps"),
        ],
        [line for each in measured.times for line in _lines(each)],
        (
            "Times are means over seeds, and ± is the standard error. Each step is timed alone.",
            published.SOURCE,
            "Our runs:",
            *measured.source.notes,
        ),
        measured.source.left_out,
    )


def _lines(times: Times) -> Iterator[list[Value]]:
    same_field = times.bits == published.BITS
    paper = published.BY_DISCRIMINANT.get(times.discriminant) if same_field else None
    for kind in KINDS:
        others = times.others[kind]
        yield [
            *(times.bits, times.discriminant, times.class_number, kind.title()),
            *(times.polynomial[kind].mean, paper.polynomial[kind] if paper else None),
            *(times.search.mean, times.equation[kind].mean, others.mean, others.error),
            paper.others[kind] if paper else None,
        ]
