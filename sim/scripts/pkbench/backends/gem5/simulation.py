"""One run of the config script: the guest's folder going in, and the files coming out."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pkbench import elf
from pkbench.backends.gem5 import installation
from pkbench.backends.gem5.process import run_process
from pkbench.backends.gem5.statistics import Block, block_between
from pkbench.errors import RunError
from pkbench.job import REGION_START, REGION_STOP, Job, Output
from pkbench.machine import Machine

_KEPT = ("run.json", "stats.txt", "config.ini")
_LOADER_MIB = 16


@dataclass(frozen=True)
class Simulation:
    """`files` are gem5's own by name, `block` the statistics of the measured region."""

    files: Mapping[str, str]
    block: Block
    cycles: int

    @classmethod
    def read(cls, files: Mapping[str, str]) -> "Simulation":
        ending = json.loads(files["run.json"])
        start, stop = ending["measured_ticks"]
        block = block_between(files["stats.txt"], start, stop)
        return cls(files, block, (stop - start) // ending["cycle_ticks"])


def simulate(job: Job, machine: Machine, *, ideal_memory: bool) -> tuple[Output, Simulation]:
    program = job.program
    with tempfile.TemporaryDirectory(prefix="pkbench-gem5-") as scratch:
        folder = Path(scratch)
        guest = folder / "guest"
        guest.mkdir()
        for name, content in program.files.items():
            (guest / name).write_bytes(content)
        (folder / "program.elf").write_bytes(program.elf)
        (folder / "stdin").write_bytes(program.stdin)
        (folder / "machine.json").write_text(machine.to_json(), encoding="utf-8")

        def watch() -> None:
            _check_output_size(job, folder)

        command = _command(job, folder, ideal_memory)
        run_process(command, guest, folder / "gem5.log", job.limits.seconds, watch)
        watch()
        files = {name: _read(folder, name).decode(errors="replace") for name in _KEPT}
        status = _exit_status(job, files["run.json"])
        left = {path.name: path.read_bytes() for path in sorted(guest.iterdir()) if path.is_file()}
        changed = {name: data for name, data in left.items() if program.files.get(name) != data}
        output = Output(status, _read(folder, "guest.out"), _read(folder, "guest.err"), changed)
    return output, Simulation.read(files)


def _command(job: Job, folder: Path, ideal_memory: bool) -> list[str]:
    return [
        str(installation.find().path),
        f"--outdir={folder}",
        "--listener-mode=off",
        "--json-config=",
        "--dot-config=",
        str(installation.SCRIPT),
        # Relative to the guest's folder, so that config.ini is the same from run to run.
        "--machine=../machine.json",
        "--executable=../program.elf",
        "--stdin=../stdin",
        "--stdout=guest.out",
        "--stderr=guest.err",
        f"--max-instructions={job.limits.instructions + 1}",
        f"--memory-mib={(job.limits.memory_bytes >> 20) + _LOADER_MIB}",
        "--stop-if-orphaned",
        *(["--ideal-memory"] if ideal_memory else []),
        *(["--region", *map(hex, _markers(job))] if job.region == "kernel" else []),
        "--",
        *job.program.argv,
    ]


def _markers(job: Job) -> list[int]:
    symbols = elf.load(job.program.elf).symbols
    for name in (REGION_START, REGION_STOP):
        if name not in symbols:
            raise RunError(f"--region kernel needs the program to have a function {name}")
    # A Thumb function's symbol has its low bit set.
    return [symbols[name] & ~1 for name in (REGION_START, REGION_STOP)]


def _check_output_size(job: Job, folder: Path) -> None:
    written = 0
    for path in (folder / "guest.out", folder / "guest.err", *(folder / "guest").iterdir()):
        given = job.program.files.get(path.name, b"") if path.parent != folder else b""
        with suppress(FileNotFoundError):
            written += max(0, path.stat().st_size - len(given))
    if written > job.limits.output_bytes:
        raise RunError(f"the guest wrote more than the limit of {job.limits.output_bytes:,} bytes")


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except FileNotFoundError:
        raise RunError(f"gem5 ended without writing {name}") from None


def _exit_status(job: Job, run_json: str) -> int:
    try:
        ending = json.loads(run_json)
    except ValueError:
        raise RunError("gem5's run.json is cut short") from None
    if "max instruction count" in ending["cause"]:
        raise RunError(f"the guest ran past the limit of {job.limits.instructions:,} instructions")
    if ending["exit_status"] is None:
        raise RunError(f"gem5 stopped before the guest ended: {ending['cause']}")
    if len(ending["measured_ticks"]) < 2:
        marker = REGION_STOP if ending["measured_ticks"] else REGION_START
        raise RunError(
            f"the guest exited with status {ending['exit_status']} and never called {marker}"
        )
    return int(ending["exit_status"])
