"""Times a job on the user's gem5, one process for each machine."""

import runpy
from collections.abc import Iterable

from pkbench.backends.gem5 import ideal, installation
from pkbench.backends.gem5.counters import counters
from pkbench.backends.gem5.simulation import simulate
from pkbench.errors import RunError
from pkbench.job import Job, Outcome
from pkbench.machine import Machine, machine_keys
from pkbench.program import Program

PROCESS_BYTES = 450 << 20
_INSTRUCTIONS_PER_SECOND = 200_000
_START_SECONDS = 2.0


def version() -> str:
    """Changes with the gem5 build, the config script, and the rules that read its statistics."""
    return installation.find().backend_version


def notes(machines: Iterable[Machine]) -> list[str]:
    """A sentence for each machine value that this gem5 cannot honour."""
    notes_on = runpy.run_path(str(installation.CONFIG / "machine_file.py"))["notes"]
    btb_has_ways = installation.find().btb_has_ways
    found: list[str] = []
    for machine in machines:
        found += notes_on({key: machine.value(key) for key in machine_keys()}, btb_has_ways)
    return list(dict.fromkeys(found))


def refusal(program: Program) -> str | None:
    """Why gem5 cannot run a program that the built-in engine can, if that is known beforehand."""
    # Both marks are data of the C library, so they survive stripping.
    if b"\0:tt\0" in program.elf or b"\0initialise_monitor_handles\0" in program.elf:
        return "it uses semihosting, which gem5's syscall emulation lacks; use --backend fast"
    if b"glibc.pthread.rseq" in program.elf and installation.find().release < (24, 1):
        return "its glibc calls rseq, which gem5 lacks before 24.1; use --backend fast"
    return None


def estimate_seconds(instructions: float, points: int) -> float:
    """One core's time for a program on `points` machines. Its ideal-memory run is one more."""
    return points * (_START_SECONDS + instructions / _INSTRUCTIONS_PER_SECOND)


def run(job: Job) -> Outcome:
    if reason := refusal(job.program):
        raise RunError(f"gem5 cannot run this program: {reason}")
    measured = []
    artifacts: dict[str, bytes] = {}
    for index, machine in enumerate(job.machines):
        # While another worker makes the ideal-memory run, this one gets on with its own.
        baseline = ideal.run_unless_busy(job, machine)
        output, actual = simulate(job, machine, ideal_memory=False)
        baseline = baseline or ideal.run(job, machine)
        measured.append(counters(actual, baseline, machine))
        prefix = f"{index}-" if len(job.machines) > 1 else ""
        artifacts |= {prefix + name: text.encode() for name, text in actual.files.items()}
        artifacts |= {
            f"{prefix}ideal-{name}": text.encode() for name, text in baseline.files.items()
        }
    return Outcome(output, tuple(measured), artifacts)
