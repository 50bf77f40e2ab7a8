"""What goes to a backend and what comes back. All of it pickles, so a job can change host."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from pkbench.machine import Machine
from pkbench.machine.counters import Counters
from pkbench.program import Program

Region = Literal["whole", "kernel"]

REGION_START = "pkbench_region_start"
REGION_STOP = "pkbench_region_stop"

# A manifest's cost is rough, and is for -O2.
COST_MARGIN = 40


@dataclass(frozen=True)
class Limits:
    """Bounds on a guest. `seconds` bounds one gem5 process."""

    instructions: int = 5_000_000_000
    memory_bytes: int = 128 << 20
    output_bytes: int = 16 << 20
    seconds: float = 24 * 3600.0
    grows_with_cost: bool = False

    def for_cost(self, millions: float) -> Self:
        """The default ends an endless loop soon, but must not end a workload known to be long."""
        expected = int(min(millions * 1e6 * COST_MARGIN, 1e14)) if self.grows_with_cost else 0
        return replace(self, instructions=max(self.instructions, expected))


@dataclass(frozen=True)
class Job:
    """One program and the machines to time it on."""

    program: Program
    machines: tuple[Machine, ...]
    region: Region = "whole"
    limits: Limits = Limits()


@dataclass(frozen=True)
class Output:
    """What a guest left behind. `files` holds those it created or changed."""

    exit_status: int
    stdout: bytes
    stderr: bytes
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Outcome:
    """A finished job, not yet checked. `counters` is in the order of the job's machines.

    `artifacts` are the simulator's own files, by name, to be kept with the run. `notes` are
    sentences that the user must see, and that each row keeps.
    """

    output: Output
    counters: tuple[Counters, ...]
    artifacts: Mapping[str, bytes]
    notes: tuple[str, ...] = ()
