"""The files of `pkbench compare`."""

from pathlib import Path

from pkbench_analysis.output import write_file
from pkbench_analysis.render.look import current
from pkbench_analysis.render.style import applied
from pkbench_analysis.render.table import csv_bytes, save_table
from pkbench_analysis.studies.compare.comparison import COLUMNS, Comparison
from pkbench_analysis.studies.compare.plots import ratio_plots, stall_plots
from pkbench_analysis.studies.compare.tables import ratio_tables, value_table

_PICTURES = ("pdf", "svg", "png")


def save(found: Comparison, folder: Path) -> list[str]:
    """Returns what the figures left out. compare.csv is whole, however many parts they take."""
    write_file(folder / "compare.csv", csv_bytes(COLUMNS, found.records()))
    save_table(value_table(found), folder, ["csv"])
    for table in ratio_tables(found):
        save_table(table, folder, ["tex", "md"])
    left_out: list[str] = []
    for name, plots, formats in (
        ("compare", ratio_plots, _PICTURES),
        ("compare-stalls", stall_plots, (*_PICTURES, "csv")),
    ):
        with applied(current().of(name)):
            for plot in plots(found):
                plot.drawn(formats).save(folder)
                left_out += plot.left_out
    return list(dict.fromkeys(left_out))
