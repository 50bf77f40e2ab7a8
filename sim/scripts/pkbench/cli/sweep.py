"""`pkbench sweep`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pkbench import build, catalog
from pkbench.backends import backend_name, gem5
from pkbench.build.plugins import load_plugins, plugin_path
from pkbench.catalog import Workload
from pkbench.cli import EXIT_RUN_FAILED, options
from pkbench.cli.options import Texts, flag
from pkbench.cli.selecting import DEFAULT_DATABASE, Database, Patterns
from pkbench.cli.terminal import print_table
from pkbench.errors import PkbenchError
from pkbench.machine import grid, machine_path
from pkbench.store import read_measures
from pkbench.store.database import refuse_unless_ours
from pkbench.sweep import gem5_jobs, host, plan, summary, unused
from pkbench.sweep.driver import Options, Report, run_points
from pkbench.sweep.experiment import (
    Experiment,
    Part,
    load_experiment,
    read_regions,
    read_seeds,
    read_words,
)
from pkbench.sweep.progress import duration, say
from pkbench.sweep.tasks import guess_instructions
from pkbench_analysis.rows.wording import counted

MAX_WORKERS = 1024


def command(
    experiment: Annotated[
        str | None,
        typer.Argument(metavar="[EXPERIMENT]", help="A file, or a name from `list --experiments`."),
    ] = None,
    patterns: Patterns = None,
    l1: Annotated[Texts, flag("--l1", "SIZES", "Both caches' size. Default: 256B..32KB.")] = None,
    icache: Annotated[Texts, flag("--icache", "SIZES", "I-cache sizes, apart from D.")] = None,
    dcache: Annotated[Texts, flag("--dcache", "SIZES", "D-cache sizes, apart from I.")] = None,
    latency: Annotated[
        Texts, flag("--latency", "CYCLES", "Memory latency. Default: 24,96.")
    ] = None,
    settings: Annotated[
        Texts, flag("--set", "KEY=VALUES", "Set or sweep a machine key, as in l1.ways=1,2,full.")
    ] = None,
    machine: options.Machines = None,
    plugin: options.Plugins = None,
    builds: Annotated[Texts, flag("--build", "NAMES", "Build profiles. Default: O2.")] = None,
    regions: Annotated[Texts, flag("--region", "NAMES", "whole (the default) or kernel.")] = None,
    seeds: Annotated[Texts, flag("--seed", "SEEDS", "Such as 7 or 1..5. Default: 1.")] = None,
    backend: Annotated[str | None, flag("--backend", "NAME", "fast (the default) or gem5.")] = None,
    workers: Annotated[
        int | None, flag("--jobs", "N", "Local processes. Default: one a core.", "-j")
    ] = None,
    scheduler: Annotated[
        str | None, flag("--scheduler", "ADDRESS", "Simulate on this Dask scheduler's workers.")
    ] = None,
    db: Database = DEFAULT_DATABASE,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and stop.")] = False,
    manifest: options.Manifests = None,
    curve: options.Curve = None,
    own: options.OwnProgram = options.NO_PROGRAM,
    max_instructions: options.MaxInstructions = None,
    max_memory: options.MaxMemory = None,
    max_output: options.MaxOutput = None,
    timeout: Annotated[
        str | None, flag("--timeout", "TIME", "For one gem5 process, as in 90m. Default: 24h.")
    ] = None,
) -> None:
    """Time workloads on many machines and store the results. Stored points are not run again.

    Values are lists and ranges: 1KB,4KB is a list, 1KB..8KB doubles, and 20..100:20 steps.
    Flags override the experiment. With no experiment or workload, it sweeps the paper's workloads.
    """
    started = time.monotonic()
    limits = options.read_limits(max_instructions, max_memory, max_output, timeout)
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise PkbenchError(f"-j must be from 1 to {MAX_WORKERS}, not {workers}")
    plugins = [plugin_path(name) for name in plugin or ()]
    asked = (
        _papers_workloads(plugins) if experiment is None else load_experiment(experiment, plugins)
    )
    axes = options.read_axes(l1, icache, dcache, latency, settings, asked.plugins)
    asked = replace(
        asked,
        parts=tuple(
            _overridden(part, axes, machine, builds, regions, seeds) for part in asked.parts
        ),
        manifests=(*asked.manifests, *(manifest or ())),
        backend=backend_name(asked.backend if backend is None else backend),
    )
    chosen = options.named_workloads(patterns or (), asked.manifests, curve) + own.workloads()
    if not patterns:
        chosen += _from_manifests(asked, manifest or (), has_others=bool(chosen))
    requests = plan.plan(asked, chosen)
    refuse_unless_ours(db)
    print("\n".join(summary.describe(requests)), flush=True)
    console = Console(stderr=True)
    notes = [*unused.machine_values(requests, asked), *unused.manifests(requests, manifest)]
    if timeout is not None and asked.backend != "gem5":
        notes.append("--timeout bounds only gem5; on this backend, use --max-instructions")
    for note in notes:
        say(console, f"note: {note}", "yellow")
    if dry_run:
        _preview(requests, asked.backend, workers or host.cores())
        return
    how = Options(workers, scheduler, limits, asked.name)
    try:
        report = run_points(requests, db, backend=asked.backend, options=how, console=console)
    except KeyboardInterrupt:
        say(console, "Interrupted. Finished runs are stored; the same command finishes the rest.")
        raise
    _conclude(report, requests, db, console, time.monotonic() - started)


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


def _preview(requests: Sequence[plan.Request], backend: str, workers: int) -> None:
    workloads = plan.distinct_workloads(requests)
    build.check(workloads)
    print("  " + " ".join(workload.info.name for workload in workloads))
    if backend == "gem5":
        for note in gem5.notes(plan.distinct_machines(requests)):
            print(f"note: {note}")
        lengths = [(guess_instructions(request), len(request.machines)) for request in requests]
        seconds = gem5_jobs.expected_seconds(lengths, workers)
        print(
            f"On gem5, {workers} at a time, roughly {duration(seconds)} if nothing is stored yet."
        )
    print("Dry run: nothing was built, run or stored.")


def _conclude(
    report: Report, requests: Sequence[plan.Request], db: Path, console: Console, seconds: float
) -> None:
    if report.run_ids:
        print_table(summary.results_table(read_measures(db, report.run_ids), requests))
    failed = sum(len(failure.machines) for failure in report.failures)
    print(
        f"\n{counted(report.ran, 'point')} simulated, {report.reused:,} reused, {failed:,} failed, "
        f"in {duration(seconds)}. Database: {db}",
        flush=True,
    )
    summary.show_failures(report.failures, console)
    if report.failures:
        raise typer.Exit(EXIT_RUN_FAILED)
