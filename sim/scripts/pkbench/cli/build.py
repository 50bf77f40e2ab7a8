"""`pkbench build`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from pkbench import build
from pkbench.api import options
from pkbench.api.options import flag
from pkbench.catalog import shell
from pkbench.errors import PkbenchError
from pkbench.inputs.program import tree_name
from pkbench.job import Limits
from pkbench.machine.files import load_machine, machine_path
from pkbench.program import write_tree
from pkbench.sweep import chain
from pkbench.sweep.experiment import MAX_SEED

_STDIN_NAME = "stdin"


def command(
    workload: Annotated[str, typer.Argument(metavar="WORKLOAD", help="Such as ec-dh.b163.")],
    out: Annotated[Path, flag("--out", "DIR", "The folder to write.")],
    profile: Annotated[str, flag("--build", "NAME", "The build profile. Default: O2.")] = "O2",
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=MAX_SEED, help="The guest's seed.")
    ] = 1,
    machine: options.MachineFile = None,
    manifest: options.Manifests = None,
    curve: options.Curve = None,
) -> None:
    """Write one workload's ELF, its inputs and argv.json to a folder, to run it elsewhere."""
    chosen = options.only_workload(options.named_workloads([workload], manifest or (), curve))
    if machine:
        chosen = chosen.for_core(load_machine(machine_path(machine)).core.model)
    if out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
    build.prepare([chosen], [profile])
    program = chain.build_with_inputs(chosen, profile, seed, Limits()).program
    here = {program.argv[0]: program.elf, "argv.json": f"{json.dumps(program.argv)}\n".encode()}
    words = [word for pair in program.env.items() for word in ("-E", "=".join(pair))]
    line = f"qemu-arm {shlex.join([*words, *program.argv])}"
    if program.stdin:
        name = _STDIN_NAME
        while tree_name(program.cwd, name) in program.files:
            name += "_"
        here[name] = program.stdin
        line += f" < {name}"
    start = out / program.cwd
    write_tree(program.files, out)
    write_tree(here, start)
    (start / program.argv[0]).chmod(0o755)
    line = " ".join([line, *map(shell.spell, program.redirects)])
    print(f"Built {chosen.info.name}. To run it: cd {shlex.quote(str(start))} && {line}")
