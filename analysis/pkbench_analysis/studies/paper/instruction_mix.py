"""The paper's Figure 3: the share of each class of instruction."""

from collections.abc import Iterator, Sequence
from functools import partial

from pkbench_analysis.render.layouts.bars import BARS_PER_PAGE, WorkloadBars, fill_legend
from pkbench_analysis.render.layouts.pages import pages
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.seeds import mean_of
from pkbench_analysis.rows.views import any_machine, page_notes

_CLASSES = {
    "load": "Load",
    "store": "Store",
    "branch": "Branch",
    "multiply": "Multiply",
    "alu": "ALU and other",
}
_ONCE = "A load or store of several registers counts once here."


def _percent(name: str, row: Result) -> float:
    counts: dict[str, int] = {each: getattr(row, f"mix_{each}") for each in _CLASSES}
    return 100 * counts[name] / (sum(counts.values()) or 1)


def instruction_mix(rows: Sequence[Result]) -> Iterator[Plot]:
    found = any_machine(rows)
    unit = [_ONCE] if found.rows[0].mix_unit == "instructions" else []
    for page in pages(found.rows, BARS_PER_PAGE, one_scale=True):
        bars = WorkloadBars(page.items, panels=1, panel_inches=1.55)
        (axes,) = bars.axes
        layers = {fill: partial(_percent, name) for fill, name in enumerate(_CLASSES)}
        bars.stack(axes, {row.workload: row for row in page.items}, layers)
        axes.set_ylim(0, 100.5)
        axes.set_ylabel(f"Executed {page.items[0].mix_unit} (%)")
        fill_legend(bars.figure, dict(enumerate(_CLASSES.values())))
        yield Plot(
            f"fig3-instruction-mix{page.suffix}",
            "Dynamic instruction class profile",
            bars.figure,
            ["workload", "suite", "mix_unit", *(f"{name}_percent" for name in _CLASSES)],
            [
                [
                    row.workload,
                    row.suite,
                    row.mix_unit,
                    *(mean_of(row, share) for share in layers.values()),
                ]
                for row in page.items
            ],
            (*page_notes(found, page.items), *unit, *page.notes),
            (*found.left_out, *page.left_out),
        )
