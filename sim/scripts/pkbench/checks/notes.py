"""What the user must be told of a run that passed its checks."""

from pkbench.catalog.workload import Workload
from pkbench.checks import files
from pkbench.job import Job, Outcome

# A region is implausibly short with fewer instructions than these: in all, and each time.
_LEAST_MEASURED = 50
_LEAST_IN_A_REGION = 4


def notes_on(workload: Workload, job: Job, outcome: Outcome) -> list[str]:
    """The backend's own notes, the files that the guest missed, and too short a region."""
    notes = [*outcome.notes, *files.notes(workload, job.program, outcome.output)]
    if job.region == "kernel":
        notes += short_region(outcome.counters[0].instructions, outcome.regions or 1)
    return notes


def short_region(instructions: int, regions: int = 1) -> list[str]:
    if instructions >= max(_LEAST_MEASURED, _LEAST_IN_A_REGION * regions):
        return []
    each = f" each of {regions:,} times" if regions > 1 else ""
    return [
        f"warning: the region is implausibly short, at {instructions / regions:.0f} instructions"
        f"{each}; the compiler may have moved the work out of it, so put PKBENCH_KEEP(variable) "
        "on its input and on its result, inside the region"
    ]
