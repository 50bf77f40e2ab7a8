"""`pkbench build`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.options import BuildOptions
from pkbench.api.point import machine_file, write_program
from pkbench.catalog import shell
from pkbench.cli.flags import flag
from pkbench.machine import load_machine


def command(
    workload: Annotated[str, typer.Argument(metavar="WORKLOAD", help="Such as ec-dh.b163.")],
    out: Annotated[Path, flag("--out", "DIR", "The folder to write.")],
    asked: BuildOptions,
) -> None:
    """Write one workload's ELF, its inputs and argv.json to a folder, to run it elsewhere."""
    built, stdin = write_program(workload, asked, out)
    program = built.program
    qemu = load_machine(machine_file(asked)).target.qemu
    env = [word for pair in program.env.items() for word in ("-E", "=".join(pair))]
    redirects = [*([f"< {stdin}"] if stdin else []), *map(shell.spell, program.redirects)]
    line = " ".join([shlex.join([*qemu, *env, *program.argv]), *redirects])
    start = shlex.quote(str(out / program.cwd))
    print(f"Built {built.workload.name}. To run it: cd {start} && {line}")
