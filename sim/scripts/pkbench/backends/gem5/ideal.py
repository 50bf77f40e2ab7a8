"""The ideal-memory run, made once for each program and core and then kept in the user's cache."""

import hashlib
import json
from pathlib import Path

from filelock import FileLock, Timeout

from pkbench.backends.gem5 import installation
from pkbench.backends.gem5.counters import counters
from pkbench.backends.gem5.simulation import Simulation, simulate
from pkbench.errors import RunError
from pkbench.job import Job
from pkbench.machine import Machine, load_machine
from pkbench.paths import cache_dir


def run(job: Job, machine: Machine) -> Simulation:
    """Waits if another process is making the same run."""
    return _cached(job, machine, wait_seconds=-1)


def run_unless_busy(job: Job, machine: Machine) -> Simulation | None:
    try:
        return _cached(job, machine, wait_seconds=0)
    except Timeout:
        return None


def _cached(job: Job, machine: Machine, wait_seconds: float) -> Simulation:
    path = _path(job, machine)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), timeout=wait_seconds):
        try:
            return Simulation.read(json.loads(path.read_text(encoding="utf-8")))
        except (FileNotFoundError, ValueError, KeyError, RunError):
            _, simulation = simulate(job, machine, ideal_memory=True)
        # Statistics that give no counters must not be kept, or the failure would outlast its cause.
        counters(simulation, simulation, load_machine())
        path.write_text(json.dumps(dict(simulation.files)), encoding="utf-8")
        return simulation


def _path(job: Job, machine: Machine) -> Path:
    # The line size stays, because an access that spans two lines takes longer.
    sections = [machine.significant[name] for name in ("core", "pipeline", "predictor")]
    core = (sections, machine.longest_line_bytes)
    key = (installation.find().backend_version, job.program.sha256, job.region, core)
    return cache_dir() / "gem5-ideal" / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.json"
