"""`pkbench profile`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pkbench import checks, userfile
from pkbench.build.plugins import load_plugins, plugin_path
from pkbench.cli import options
from pkbench.cli.options import Texts, flag
from pkbench.cli.point import NO_RUN, OneRun, only
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_notes, print_table
from pkbench.errors import PkbenchError
from pkbench.machine import Machine, grid, load_machine, machine_path
from pkbench.machine.files import read_machine_file
from pkbench.machine.plugin import Plugin
from pkbench.profile import tables
from pkbench.profile.callgrind import callgrind_bytes
from pkbench.profile.conditions import conditions
from pkbench.profile.measure import measure
from pkbench.profile.model import COUNTS, Profile
from pkbench.program import Built
from pkbench.sweep import unused
from pkbench_analysis.output import write_file
from pkbench_analysis.render.table import save_table

# The size at which the paper breaks down execution time.
DEFAULT_SIZE = "1 KB"
FOLDER = Path("results/profile")


def command(
    run: OneRun = NO_RUN,
    l1: Annotated[Texts, flag("--l1", "SIZE", f"Both caches. Default: {DEFAULT_SIZE}.")] = None,
    icache: Annotated[Texts, flag("--icache", "SIZE", "The I-cache's size.")] = None,
    dcache: Annotated[Texts, flag("--dcache", "SIZE", "The D-cache's size.")] = None,
    latency: Annotated[Texts, flag("--latency", "CYCLES", "Memory latency. Default: 24.")] = None,
    settings: Annotated[
        Texts, flag("--set", "KEY=VALUE", "Set a machine key, as in l1.ways=2. Repeatable.")
    ] = None,
    machine: options.Machines = None,
    plugin: options.Plugins = None,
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
    plugins = load_plugins(map(plugin_path, plugin or ()))
    axes = options.read_axes(l1, icache, dcache, latency, settings, plugins)
    path = machine_path(only("--machine", machine)) if machine else None
    point, defaulted = _machine(path, axes, plugins)
    if (key := userfile.fold(sort)) not in COUNTS:
        raise PkbenchError(f"--sort: unknown count {sort!r}; {userfile.suggestion(sort, COUNTS)}")
    if out and out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
    with run.built_for(point) as (workload, built, job):
        profile = measure(job, partial(checks.check, workload, built.program))
    notes = [*conditions(built, job.region, profile), *unused.idle_values([point], list(axes))]
    folder = out or _folder(built)
    shown = (tables.top_functions(profile, key, top), *tables.breakdowns(profile))
    with styling.applied():
        _save_figure(profile, notes, folder)
    write_file(folder / "callgrind.out", callgrind_bytes(profile, built.workload.name, notes))
    for table in shown:
        save_table(replace(table, notes=[*notes, *table.notes]), folder)
    save_table(replace(tables.all_functions(profile, key), notes=notes), folder, ["csv"])
    print_notes(*notes)
    if defaulted:
        print(f"The default cache size is the paper's {DEFAULT_SIZE}; --l1 gives another.")
    for table in shown:
        print()
        print_table(table)
    print(f"\nEvery function, misses-over-time.pdf and callgrind.out are in {folder}")


def _machine(path: Path | None, axes: grid.Axes, plugins: Sequence[Plugin]) -> tuple[Machine, bool]:
    """The machine, and whether a cache took the default size for want of the user's own."""
    base = load_machine(path, {}, plugins)
    in_file = read_machine_file(path, plugins)[1] if path else {}
    unset = {grid.ICACHE, grid.DCACHE} - in_file.keys() - axes.keys()
    defaults = {key: (DEFAULT_SIZE,) for key in unset if grid.SIZES not in axes}
    for key, values in axes.items():
        only("--l1" if key == grid.SIZES else key, values)
    return grid.cross(base, {**defaults, **axes})[0], bool(defaults)


def _folder(built: Built) -> Path:
    name = re.sub(r"[^\w.+-]", "_", built.workload.name).lstrip(".")
    return FOLDER / f"{name[:48]}-{built.build}"


def _save_figure(profile: Profile, notes: Sequence[str], folder: Path) -> None:
    # matplotlib takes most of a second to import, which `--help` and bad input should not pay.
    from pkbench.profile.figure import misses_over_time
    from pkbench_analysis.render.plot import save_plot

    save_plot(misses_over_time(profile, notes), folder)
