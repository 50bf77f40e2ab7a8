"""Dividing a program's points into jobs, and judging what a job gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkbench import checks
from pkbench.build.profiles import flags_for
from pkbench.errors import RunError
from pkbench.job import Job, Outcome
from pkbench.machine import Machine
from pkbench.plan import Request
from pkbench.program import Built
from pkbench.store.records import Columns

# Together these keep the engine's tables, and the counters that come back, far below 200 MB.
MAX_JOB_MACHINES = 2048
MAX_JOB_ENTRIES = 2 << 20

# Unoptimised builds of the shipped workloads run three to seven times the instructions.
_UNOPTIMISED_FACTOR = 4


@dataclass(frozen=True)
class Subject:
    """A request once it is built. `instructions` is an estimate, for ordering and waiting."""

    request: Request
    built: Built
    columns: Columns
    instructions: float


@dataclass(frozen=True)
class Task:
    subject: Subject
    job: Job

    @property
    def cost(self) -> float:
        return self.subject.instructions


def guess_instructions(request: Request) -> float:
    """From the manifest's rough `cost`, in millions of instructions at -O2."""
    workload = request.workload
    unoptimised = not workload.elf and "-O0" in flags_for(workload, request.build)
    return workload.cost * 1e6 * (_UNOPTIMISED_FACTOR if unoptimised else 1)


def share_executions(machines: Sequence[Machine]) -> Iterator[tuple[Machine, ...]]:
    """As few groups as memory allows. Machines with the same caches stay together."""
    group: list[Machine] = []
    held: dict[object, int] = {}
    for machine in sorted(machines, key=lambda machine: list(map(repr, _tables(machine)))):
        tables = _tables(machine)
        entries = sum(held.values()) + sum(n for key, n in tables.items() if key not in held)
        if group and (len(group) == MAX_JOB_MACHINES or entries > MAX_JOB_ENTRIES):
            yield tuple(group)
            group, held = [], {}
        group.append(machine)
        held |= tables
    if group:
        yield tuple(group)


def accept(task: Task, outcome: Outcome) -> Outcome:
    """The outcome, if the guest's output is right and the counters are whole. Else a RunError."""
    checks.check(task.subject.request.workload, task.job.program, outcome.output)
    if len(outcome.counters) != len(task.job.machines):
        raise RunError(f"{len(outcome.counters)} results for {len(task.job.machines)} machines")
    for counters in outcome.counters:
        stalls = [value for name, value in vars(counters).items() if name.startswith("stall_")]
        if counters.instructions <= 0:
            raise RunError("no instruction was measured")
        if counters.cycles != counters.instructions + sum(filter(None, stalls)):
            raise RunError(f"the cycles are not the instructions plus the stalls: {counters}")
    return outcome


def _tables(machine: Machine) -> dict[object, int]:
    """The entries of each table that timing this machine needs. Equal keys share one table."""
    l1, predictor = machine.l1, machine.predictor
    policy = (l1.line_bytes, l1.replacement, l1.random_seed)
    front_end = (predictor, machine.core, machine.pipeline, machine.tlb)
    icache = (front_end, policy, l1.ways_of(l1.icache_bytes), l1.icache_bytes)
    dcache = (front_end, policy, l1.ways_of(l1.dcache_bytes), l1.dcache_bytes)
    return {
        front_end: predictor.counters + predictor.btb_entries,
        ("I", icache): l1.icache_bytes // l1.line_bytes,
        ("D", dcache): l1.dcache_bytes // l1.line_bytes,
    }
