"""`pkbench run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pkbench import build, catalog
from pkbench.api import options
from pkbench.api.options import Texts, flag
from pkbench.checks import files
from pkbench.errors import PkbenchError, RunError
from pkbench.job import GuestFault, Output
from pkbench.machine import load_machine
from pkbench.machine.files import machine_path
from pkbench.program import Program, write_tree
from pkbench.sweep import chain
from pkbench.sweep.experiment import MAX_SEED, read_words
from pkbench_analysis.rows.wording import counted


def command(
    workload: Annotated[
        str | None, typer.Argument(metavar="[WORKLOAD]", help="Such as ec-dh.b163.")
    ] = None,
    patterns: Annotated[Texts, flag("--workload", "NAME", "The same as WORKLOAD.", "-w")] = None,
    out: Annotated[
        Path | None, flag("--out", "DIR", "Where to put the files that it creates or changes.")
    ] = None,
    profile: Annotated[str, flag("--build", "NAME", "The build profile. Default: O2.")] = "O2",
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=MAX_SEED, help="The guest's seed.")
    ] = 1,
    machine: options.MachineFile = None,
    manifest: options.Manifests = None,
    curve: options.Curve = None,
    own: options.OwnProgram = options.NO_PROGRAM,
    max_instructions: options.MaxInstructions = None,
    max_memory: options.MaxMemory = None,
    max_output: options.MaxOutput = None,
) -> None:
    """Run one program once on the built-in engine, and store nothing. Its standard output,
    standard error and exit status are this command's.
    """
    limits = options.read_limits(max_instructions, max_memory, max_output)
    if out and out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
    named = read_words([workload or "", *(patterns or ())])
    found = options.named_workloads(named, manifest or (), curve) + own.workloads()
    chosen = options.only_workload(found or (catalog.select((), manifest) if manifest else []))
    point = load_machine(machine_path(machine) if machine else None)
    chosen = chosen.for_core(point.core.model)

    build.prepare([chosen], [profile])
    program = chain.build_with_inputs(chosen, profile, seed, limits).program
    fault, notes = None, []
    try:
        outcome = chain.run_once(program, limits.for_cost(chosen.cost), point)
        output, notes = outcome.output, list(outcome.notes)
    except GuestFault as error:
        output, fault = error.output, error.cause
    typer.echo(output.stdout, nl=False)
    typer.echo(output.stderr, nl=False, err=True)
    notes += files.notes(chosen, program, output)
    if out:
        _save(output, program, out)
    elif output.files:
        notes.append(f"the program wrote {counted(len(output.files), 'file')}, which --out keeps")
    for note in notes:
        typer.echo(f"pkbench: note: {note}", err=True)
    if fault:
        raise RunError(fault)
    sys.exit(output.exit_status)


def _save(output: Output, program: Program, folder: Path) -> None:
    """The folder stands for the guest's working folder, or for its home if it wrote above that."""
    start = f"{program.cwd}/".lstrip("/")
    at_home = {name: data for name, data in output.files.items() if not name.startswith("/")}
    if all(name.startswith(start) for name in at_home):
        at_home = {name.removeprefix(start): data for name, data in at_home.items()}
    temporary = "tmp"
    while any(name.partition("/")[0] == temporary for name in at_home):
        temporary += "_"
    in_tmp = [name for name in output.files if name.startswith("/")]
    tree = at_home | {temporary + name.removeprefix("/tmp"): output.files[name] for name in in_tmp}
    for name in tree:
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise PkbenchError(f"{folder / name} leads out of {folder} by a link; remove the link")
    folder.mkdir(parents=True, exist_ok=True)
    write_tree(tree, folder)
