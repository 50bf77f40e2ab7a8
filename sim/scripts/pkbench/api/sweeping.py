"""A sweep's flags, and the plan that they ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pkbench import catalog
from pkbench.api import options
from pkbench.api.options import Texts, flag
from pkbench.api.selecting import DEFAULT_DATABASE, Database, Patterns
from pkbench.backends import backend_name
from pkbench.build.plugins import load_plugins, plugin_path
from pkbench.catalog import Workload
from pkbench.errors import PkbenchError
from pkbench.machine import grid, machine_path
from pkbench.store.database import refuse_unless_ours
from pkbench.sweep import plan, unused
from pkbench.sweep.driver import Options, Report, run_points
from pkbench.sweep.experiment import (
    Experiment,
    Part,
    load_experiment,
    read_regions,
    read_seeds,
    read_words,
)

MAX_WORKERS = 1024


@dataclass(frozen=True)
class SweepFlags:
    experiment: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT]", help="A file, or a name from `list --experiments`."),
    ] = None
    patterns: Patterns = None
    l1: Annotated[Texts, flag("--l1", "SIZES", "Both caches' size. Default: 256B..32KB.")] = None
    icache: Annotated[Texts, flag("--icache", "SIZES", "I-cache sizes, apart from D.")] = None
    dcache: Annotated[Texts, flag("--dcache", "SIZES", "D-cache sizes, apart from I.")] = None
    latency: Annotated[Texts, flag("--latency", "CYCLES", "Memory latency. Default: 24,96.")] = None
    settings: Annotated[
        Texts, flag("--set", "KEY=VALUES", "Set or sweep a machine key, as in l1.ways=1,2,full.")
    ] = None
    machine: options.Machines = None
    plugin: options.Plugins = None
    builds: Annotated[Texts, flag("--build", "NAMES", "Build profiles. Default: O2.")] = None
    regions: Annotated[Texts, flag("--region", "NAMES", "whole (the default) or kernel.")] = None
    seeds: Annotated[Texts, flag("--seed", "SEEDS", "Such as 7 or 1..5. Default: 1.")] = None
    backend: Annotated[str | None, flag("--backend", "NAME", "fast (the default) or gem5.")] = None
    workers: Annotated[
        int | None, flag("--jobs", "N", "Local processes. Default: one a core.", "-j")
    ] = None
    scheduler: Annotated[
        str | None, flag("--scheduler", "ADDRESS", "Simulate on this Dask scheduler's workers.")
    ] = None
    db: Database = DEFAULT_DATABASE
    manifest: options.Manifests = None
    curve: options.Curve = None
    own: options.OwnProgram = options.NO_PROGRAM
    max_instructions: options.MaxInstructions = None
    max_memory: options.MaxMemory = None
    max_output: options.MaxOutput = None
    timeout: Annotated[
        str | None, flag("--timeout", "TIME", "For one gem5 process, as in 90m. Default: 24h.")
    ] = None


@dataclass(frozen=True)
class Plan:
    """`notes` say which of the flags will have no effect."""

    requests: Sequence[plan.Request]
    db: Path
    backend: str
    options: Options
    notes: Sequence[str]

    def run(self, console: Console, command: str | None = None) -> Report:
        """`command` is recorded in place of this process's command line."""
        how = replace(self.options, command=command)
        return run_points(
            self.requests, self.db, backend=self.backend, options=how, console=console
        )


def planned(flags: SweepFlags) -> Plan:
    """Bad input is refused here, before any work."""
    limits = options.read_limits(
        flags.max_instructions, flags.max_memory, flags.max_output, flags.timeout
    )
    if flags.workers is not None and not 1 <= flags.workers <= MAX_WORKERS:
        raise PkbenchError(f"-j must be from 1 to {MAX_WORKERS}, not {flags.workers}")
    plugins = [plugin_path(name) for name in flags.plugin or ()]
    asked = (
        _papers_workloads(plugins)
        if flags.experiment is None
        else load_experiment(flags.experiment, plugins)
    )
    axes = options.read_axes(
        flags.l1, flags.icache, flags.dcache, flags.latency, flags.settings, asked.plugins
    )
    asked = replace(
        asked,
        parts=tuple(
            _overridden(part, axes, flags.machine, flags.builds, flags.regions, flags.seeds)
            for part in asked.parts
        ),
        manifests=(*asked.manifests, *(flags.manifest or ())),
        backend=backend_name(asked.backend if flags.backend is None else flags.backend),
    )
    chosen = (
        options.named_workloads(flags.patterns or (), asked.manifests, flags.curve)
        + flags.own.workloads()
    )
    if not flags.patterns:
        chosen += _from_manifests(asked, flags.manifest or (), has_others=bool(chosen))
    requests = plan.plan(asked, chosen)
    refuse_unless_ours(flags.db)
    notes = [*unused.machine_values(requests, asked), *unused.manifests(requests, flags.manifest)]
    if flags.timeout is not None and asked.backend != "gem5":
        notes.append("--timeout bounds only gem5; this backend has a limit on instructions")
    how = Options(flags.workers, flags.scheduler, limits, asked.name)
    return Plan(requests, flags.db, asked.backend, how, notes)


def _papers_workloads(plugins: Sequence[Path]) -> Experiment:
    patterns = [pattern for part in load_experiment("paper").parts for pattern in part.workloads]
    return Experiment(None, (Part(tuple(patterns)),), plugins=load_plugins(plugins))


def _from_manifests(asked: Experiment, flagged: Sequence[Path], has_others: bool) -> list[Workload]:
    """With no -w, a --manifest runs whole, unless the experiment chooses from it."""
    if asked.manifests and not has_others and not asked.parts[0].workloads:
        return catalog.select((), asked.manifests)
    if not flagged:
        return []
    offered = catalog.select((), flagged)
    patterns = [pattern for part in asked.parts for pattern in part.workloads]
    if asked.name and patterns and not has_others:
        named = {workload.info.name for workload in catalog.select(patterns, asked.manifests)}
        if any(workload.info.name in named for workload in offered):
            return []
    return offered


def _overridden(
    part: Part, axes: grid.Axes, machines: Texts, builds: Texts, regions: Texts, seeds: Texts
) -> Part:
    for name, texts in (("--build", builds), ("--region", regions)):
        if texts and not read_words(texts):
            raise PkbenchError(f"{name} has no value")
    return replace(
        part,
        axes=grid.overlay(part.axes, axes),
        machines=tuple(map(machine_path, machines)) if machines else part.machines,
        builds=tuple(read_words(builds)) if builds else part.builds,
        regions=read_regions(regions) if regions else part.regions,
        seeds=read_seeds(seeds) if seeds else part.seeds,
    )
