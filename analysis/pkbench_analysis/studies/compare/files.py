"""The files of `pkbench compare`."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path

from pkbench_analysis.output import write_file
from pkbench_analysis.parallel import run_all
from pkbench_analysis.render.look import current
from pkbench_analysis.render.page_files import remove_stale
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import applied
from pkbench_analysis.render.table import csv_bytes, save_table
from pkbench_analysis.studies.compare.comparison import Comparison
from pkbench_analysis.studies.compare.front_plot import front_plot
from pkbench_analysis.studies.compare.pareto import Tradeoff, pareto_table
from pkbench_analysis.studies.compare.plots import ratio_plots, stall_plots
from pkbench_analysis.studies.compare.sensitivity import mean_lines, workload_lines
from pkbench_analysis.studies.compare.tables import ratio_tables, seed_table, value_table

_PICTURES = ("pdf", "svg", "png")
_TYPESET = ("tex", "md")
PARETO = "pareto"

Pages = Callable[[], Iterable[Plot]]


def figures_of(found: Comparison | None, front: Tradeoff | None) -> Mapping[str, Pages]:
    """What makes each figure's pages, by the name of its first."""
    figures: dict[str, Pages] = {}
    if front:
        figures[PARETO] = lambda: [front_plot(front, PARETO)]
    if found and found.lineup.against.key:
        figures["compare"] = partial(mean_lines, found)
        figures["compare-workloads"] = partial(workload_lines, found)
    elif found:
        figures["compare"] = partial(ratio_plots, found)
        figures["compare-stalls"] = partial(stall_plots, found)
    return figures


def save(found: Comparison | None, front: Tradeoff | None, folder: Path) -> list[str]:
    """Returns what the figures left out. compare.csv is whole, however many parts they take."""
    tasks = []
    for name, pages in figures_of(found, front).items():
        formats = (*_PICTURES, "csv") if name == "compare-stalls" else _PICTURES
        with applied(current().of(name)):
            tasks += [partial(plot.drawn, formats) for plot in pages()]
    # Once here, or else once in every worker.
    import_module("matplotlib.backends.backend_pdf")
    drawings = run_all(tasks)
    written: dict[str, list[str]] = {}
    if found:
        written["compare"] = _save_comparison(found, folder)
    if front:
        write_file(folder / "pareto.csv", csv_bytes(front.columns, front.records()))
        written[PARETO] = [
            "pareto.csv",
            *save_table(pareto_table(front, PARETO, in_words=True), folder, _TYPESET),
            *save_table(pareto_table(front, "pareto-values", in_words=False), folder, ["csv"]),
        ]
    for drawing in drawings:
        written[drawing.name.partition("-")[0]] += drawing.save(folder)
    remove_stale(folder, written)
    return list(dict.fromkeys(note for drawing in drawings for note in drawing.left_out))


def _save_comparison(found: Comparison, folder: Path) -> list[str]:
    write_file(folder / "compare.csv", csv_bytes(found.columns, found.records()))
    files = ["compare.csv", *save_table(value_table(found), folder, ["csv"])]
    for table in ratio_tables(found):
        files += save_table(table, folder, _TYPESET)
    if found.has_spread:
        files += save_table(seed_table(found), folder, ["csv"])
        files += save_table(seed_table(found, in_words=True), folder, _TYPESET)
    return files
