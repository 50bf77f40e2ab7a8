"""`pkbench build`."""

import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

from pkbench import build
from pkbench.cli import options
from pkbench.cli.options import flag
from pkbench.errors import PkbenchError
from pkbench.sweep.experiment import MAX_SEED

_STDIN_NAME = "stdin"


def command(
    workload: Annotated[str, typer.Argument(metavar="WORKLOAD", help="Such as ec-dh.b163.")],
    out: Annotated[Path, flag("--out", "DIR", "The folder to write.")],
    profile: Annotated[str, flag("--build", "NAME", "The build profile. Default: O2.")] = "O2",
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=MAX_SEED, help="The guest's seed.")
    ] = 1,
    manifest: options.Manifests = None,
    curve: options.Curve = None,
) -> None:
    """Write one workload's ELF, its inputs and argv.json to a folder, to run it elsewhere."""
    chosen = options.only_workload(options.named_workloads([workload], manifest or (), curve))
    if out.exists() and not out.is_dir():
        raise PkbenchError(f"{out} is not a folder")
    build.prepare([chosen], [profile])
    program = build.build(chosen, profile, seed).program
    files = {
        **program.files,
        program.argv[0]: program.elf,
        "argv.json": f"{json.dumps(program.argv)}\n".encode(),
    }
    line = f"cd {shlex.quote(str(out))} && qemu-arm {shlex.join(program.argv)}"
    if program.stdin:
        name = _STDIN_NAME
        while name in files:
            name += "_"
        files[name] = program.stdin
        line += f" < {name}"
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    (out / program.argv[0]).chmod(0o755)
    print(f"Built {chosen.info.name}. To run it: {line}")
