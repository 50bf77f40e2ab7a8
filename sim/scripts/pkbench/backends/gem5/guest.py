"""The guest's side of a gem5 run: its folder, its streams and its region, going in and out."""

import os
from contextlib import suppress
from pathlib import Path

from pkbench import elf
from pkbench.errors import RunError
from pkbench.job import REGION_START, REGION_STOP, Job, Output
from pkbench.program import HOME, Program, read_tree, write_tree

_STREAMS = {1: "guest.out", 2: "guest.err"}


def prepare(program: Program, folder: Path) -> Path:
    """Lays the program and its inputs out in gem5's output folder. Returns where it starts."""
    start = folder / "guest" / program.cwd
    start.mkdir(parents=True)
    write_tree(program.files, folder / "guest")
    (folder / "program.elf").write_bytes(program.elf)
    (folder / "stdin").write_bytes(program.stdin)
    for name in _STREAMS.values():
        (folder / name).touch()
    return start


def options(job: Job, folder: Path, start: Path) -> list[str]:
    """For the config script. Paths are relative, so that config.ini is the same in every run."""
    up = os.path.relpath(folder, start)
    stdout, stderr = _streams(job.program, folder, start)
    return [
        f"--executable={up}/program.elf",
        f"--stdin={up}/stdin",
        f"--stdout={stdout}",
        f"--stderr={stderr}",
        *("--mount", HOME, f"{up}/guest"),
        *(f"--env={name}={value}" for name, value in job.program.env.items()),
        *(["--region", *map(hex, _markers(job))] if job.region == "kernel" else []),
        "--",
        *job.program.argv,
    ]


def _streams(program: Program, folder: Path, start: Path) -> tuple[str, str]:
    """Where standard output and error end up, from gem5's output folder."""
    streams = dict(_STREAMS)
    for redirect in program.redirects:
        target = redirect.target
        if isinstance(target, int):
            target = streams[target]
        elif target != os.devnull:
            path = (start / target).resolve()
            if not path.parent.is_dir() or not path.is_relative_to((folder / "guest").resolve()):
                raise RunError(f"cannot redirect the guest's output to {target}")
            if redirect.append and path.is_file() and path.stat().st_size:
                raise RunError(f"gem5 cannot append to {target}, which is an input; it empties it")
            path.write_bytes(b"")
            target = str(path.relative_to(folder.resolve()))
        streams[redirect.descriptor] = target
    return streams[1], streams[2]


def _markers(job: Job) -> list[int]:
    machine = job.machines[0]
    symbols = elf.load(job.program.elf, machine.core_name).symbols
    for name in (REGION_START, REGION_STOP):
        if name not in symbols:
            raise RunError(
                f"on gem5, --region kernel needs the program to have a function {name}; "
                "m5ops mark a region on the fast backend only"
            )
    return [machine.target.code_address(symbols[name]) for name in (REGION_START, REGION_STOP)]


def check_output_size(job: Job, folder: Path) -> None:
    home = folder / "guest"
    given = {home / name: len(content) for name, content in job.program.files.items()}
    written = 0
    for path in (*(folder / name for name in _STREAMS.values()), *home.rglob("*")):
        with suppress(FileNotFoundError):
            written += max(0, path.stat().st_size - given.get(path, 0)) if path.is_file() else 0
    if written > job.limits.output_bytes:
        raise RunError(f"the guest wrote more than the limit of {job.limits.output_bytes:,} bytes")


def output(program: Program, folder: Path, exit_status: int) -> Output:
    left = read_tree(folder / "guest")
    changed = {
        name: content
        for name, content in left.items()
        if program.files.get(name) != content and name != f"{program.cwd}/"
    }
    stdout, stderr = ((folder / name).read_bytes() for name in _STREAMS.values())
    return Output(exit_status, stdout, stderr, changed)
