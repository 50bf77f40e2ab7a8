"""`pkbench profile`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pkbench import userfile
from pkbench.api.options import flag
from pkbench.api.profiling import DEFAULT_SIZE, ProfileFlags, measured
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError
from pkbench.profile import tables
from pkbench.profile.callgrind import callgrind_bytes
from pkbench.profile.model import COUNTS, Profile, counts_on
from pkbench.program import Built
from pkbench_analysis.output import write_file
from pkbench_analysis.render.table import save_table

FOLDER = Path("results/profile")


def command(
    flags: ProfileFlags,
    sort: Annotated[
        str, flag("--sort", "COUNT", "Such as icache_misses or stall_dcache. Default: cycles.")
    ] = "cycles",
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Functions to print.")] = 15,
    out: Annotated[
        Path | None, flag("--out", "DIR", f"The folder. Default: {FOLDER}/WORKLOAD-BUILD.")
    ] = None,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Show where one workload misses and stalls on one machine: by function, by kind of miss, by
    area of memory and over time. The parts add up to a sweep's totals for that machine.
    """
    styling.check()
    if (key := userfile.fold(sort)) not in COUNTS:
        raise PkbenchError(f"--sort: unknown count {sort!r}; {userfile.suggestion(sort, COUNTS)}")
    if out and out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
    found = measured(flags)
    profile, built, notes = found.profile, found.built, found.notes
    if key not in counts_on(profile.machine):
        raise PkbenchError(f"--sort: a {profile.machine.core.model} has no {key}")
    folder = out or _folder(built)
    shown = (tables.top_functions(profile, key, top), *tables.breakdowns(profile))
    with styling.applied():
        _save_figure(profile, notes, folder)
    write_file(folder / "callgrind.out", callgrind_bytes(profile, built.workload.name, notes))
    for table in shown:
        save_table(replace(table, notes=[*notes, *table.notes]), folder)
    save_table(replace(tables.all_functions(profile, key), notes=notes), folder, ["csv"])
    print_notes(*notes)
    if found.defaulted:
        print(f"The default cache size is the paper's {DEFAULT_SIZE}; --l1 gives another.")
    for table in shown:
        print()
        print_table(table)
    print(f"\nEvery function, misses-over-time.pdf and callgrind.out are in {folder}")


def _folder(built: Built) -> Path:
    name = re.sub(r"[^\w.+-]", "_", built.workload.name).lstrip(".")
    return FOLDER / f"{name[:48]}-{built.build}"


def _save_figure(profile: Profile, notes: Sequence[str], folder: Path) -> None:
    # matplotlib takes most of a second to import, which `--help` and bad input should not pay.
    from pkbench.profile.figure import misses_over_time
    from pkbench_analysis.render.plot import save_plot

    save_plot(misses_over_time(profile, notes), folder)
