"""A job with what the sweep knows of it, and judging what a job gives back."""

from dataclasses import dataclass, replace

from pkbench import checks
from pkbench.build.profiles import flags_for
from pkbench.checks.notes import notes_on
from pkbench.errors import RunError
from pkbench.job import Job, Outcome
from pkbench.program import Built
from pkbench.store.records import Columns
from pkbench.sweep.plan import Request

# Unoptimised builds of the shipped workloads run three to seven times the instructions.
_UNOPTIMISED_FACTOR = 4
# What a job takes whatever its size: loading, the check, storing, and a guest's own reading of its
# input. Without it the many short jobs at a sweep's end weigh too little in the time left.
_FIXED_INSTRUCTIONS = 20e6


@dataclass(frozen=True)
class Subject:
    """A request once it is built. `instructions` is an estimate, for ordering and waiting."""

    request: Request
    built: Built
    columns: Columns
    instructions: float


@dataclass(frozen=True)
class Task:
    """`notes` are those for its rows that are known before it runs."""

    subject: Subject
    job: Job
    notes: tuple[str, ...] = ()

    @property
    def cost(self) -> float:
        return self.subject.instructions

    @property
    def weight(self) -> float:
        """Its share of the progress bar."""
        return self.cost + _FIXED_INSTRUCTIONS


def guess_instructions(request: Request) -> float:
    """From the manifest's rough `cost`, in millions of instructions at -O2."""
    workload = request.workload
    unoptimised = not workload.elf and "-O0" in flags_for(workload, request.build)
    return workload.cost * 1e6 * (_UNOPTIMISED_FACTOR if unoptimised else 1)


def accept(task: Task, outcome: Outcome) -> Outcome:
    """The outcome with its notes, if the guest's output is right and the counters are whole.

    Otherwise it raises RunError.
    """
    workload, program = task.subject.request.workload, task.job.program
    checks.check(workload, program, outcome.output)
    if len(outcome.counters) != len(task.job.machines):
        raise RunError(f"{len(outcome.counters)} results for {len(task.job.machines)} machines")
    for counters in outcome.counters:
        stalls = [value for name, value in vars(counters).items() if name.startswith("stall_")]
        if counters.instructions <= 0:
            raise RunError("no instruction was measured")
        if counters.cycles != counters.instructions + sum(filter(None, stalls)):
            raise RunError(f"the cycles are not the instructions plus the stalls: {counters}")
    notes = [*task.notes, *notes_on(workload, task.job, outcome)]
    return replace(outcome, notes=tuple(dict.fromkeys(notes)))
