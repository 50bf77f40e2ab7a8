"""A job with what the sweep knows of it, and judging what a job gives back."""

from dataclasses import dataclass

from pkbench import checks
from pkbench.build.profiles import flags_for
from pkbench.errors import RunError
from pkbench.job import Job, Outcome
from pkbench.program import Built
from pkbench.store.records import Columns
from pkbench.sweep.plan import Request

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
