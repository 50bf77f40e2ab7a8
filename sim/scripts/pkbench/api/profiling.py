"""A profile's flags, and the run that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pkbench import checks
from pkbench.api import options
from pkbench.api.options import Texts, flag
from pkbench.api.point import NO_RUN, OneRun, only
from pkbench.build.plugins import load_plugins, plugin_path
from pkbench.checks import files
from pkbench.checks.notes import short_region
from pkbench.job import Output
from pkbench.machine import Machine, grid, load_machine, machine_path
from pkbench.machine.files import read_machine_file
from pkbench.machine.plugin import Plugin
from pkbench.profile.conditions import conditions
from pkbench.profile.measure import measure
from pkbench.profile.model import Profile
from pkbench.program import Built
from pkbench.sweep import unused

# The size at which the paper breaks down execution time.
DEFAULT_SIZE = "1 KB"


@dataclass(frozen=True)
class ProfileFlags:
    run: OneRun = NO_RUN
    l1: Annotated[Texts, flag("--l1", "SIZE", f"Both caches. Default: {DEFAULT_SIZE}.")] = None
    icache: Annotated[Texts, flag("--icache", "SIZE", "The I-cache's size.")] = None
    dcache: Annotated[Texts, flag("--dcache", "SIZE", "The D-cache's size.")] = None
    latency: Annotated[Texts, flag("--latency", "CYCLES", "Memory latency. Default: 24.")] = None
    settings: Annotated[
        Texts, flag("--set", "KEY=VALUE", "Set a machine key, as in l1.ways=2. Repeatable.")
    ] = None
    machine: options.Machines = None
    plugin: options.Plugins = None


@dataclass(frozen=True)
class Measured:
    """`warnings` are among the `notes`. `defaulted` is whether a cache took the default size."""

    profile: Profile
    built: Built
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    defaulted: bool


def measured(flags: ProfileFlags) -> Measured:
    plugins = load_plugins(map(plugin_path, flags.plugin or ()))
    axes = options.read_axes(
        flags.l1, flags.icache, flags.dcache, flags.latency, flags.settings, plugins
    )
    path = machine_path(only("--machine", flags.machine)) if flags.machine else None
    point, defaulted = _machine(path, axes, plugins)
    missed: list[str] = []
    with flags.run.built_for(point) as (workload, built, job):

        def check(output: Output) -> None:
            checks.check(workload, built.program, output)
            missed.extend(files.notes(workload, built.program, output))

        profile = measure(job, check)
    short = short_region(profile.total["instructions"]) if job.region == "kernel" else []
    warnings = (*unused.idle_values([point], list(axes)), *missed, *short)
    notes = (*conditions(built, job.region, profile), *warnings)
    return Measured(profile, built, notes, (*profile.notes, *warnings), defaulted)


def _machine(path: Path | None, axes: grid.Axes, plugins: Sequence[Plugin]) -> tuple[Machine, bool]:
    """The machine, and whether a cache took the default size for want of the user's own."""
    base = load_machine(path, {}, plugins)
    in_file = read_machine_file(path, plugins)[1] if path else {}
    unset = {grid.ICACHE, grid.DCACHE} - in_file.keys() - axes.keys()
    has_l1s = str(axes.get("core.model", [base.core.model])[0]).lower() == "xscale"
    defaults = {key: (DEFAULT_SIZE,) for key in unset if has_l1s and grid.SIZES not in axes}
    for key, values in axes.items():
        only("--l1" if key == grid.SIZES else key, values)
    return grid.cross(base, {**defaults, **axes})[0], bool(defaults)
