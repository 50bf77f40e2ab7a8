"""`pkbench figures`."""

from pkbench.api.options import FigureOptions
from pkbench.api.publishing import write_figures
from pkbench.cli.pricing import Energy, priced
from pkbench.cli.terminal import print_notes
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.rows.wording import listing

EPILOG = f"The short names are {', '.join(MAKERS)}."


def command(asked: FigureOptions, energy: Energy = None) -> None:
    """Draw every figure and table that the stored results support, and say what was skipped."""
    # Every file is written before any output, as a closed pipe ends the command.
    with priced(energy):
        written = write_figures(asked)
    print_notes(f"Wrote {', '.join(each.name for each in written.saved)}.")
    choices: dict[str, list[str]] = {}
    for each in written.saved:
        for note in each.left_out:
            choices.setdefault(note, []).append(each.name)
    if choices:
        print("No figure mixes conditions; choose others with -w, --build, --backend and --where:")
    for note, names in choices.items():
        print_notes(f"{note} ({listing(names, 2)})", bullet=True)
    if written.skipped and not asked.brief:
        print("Skipped:")
        print_notes(*written.skipped, bullet=True)
    print(f"Figures and tables are in {written.folder}")
    if written.unmatched:
        names_text = listing(written.unmatched, 12, "or")
        print_notes(f"In {asked.look}, nothing that was drawn matches {names_text}.")
    if written.report:
        print(f"Report: {written.report.resolve()}")
