"""Finding out before a long simulation that its row would be worthless."""

from collections.abc import Callable, Sequence
from contextlib import closing

from pkbench import elf
from pkbench.backends import load_backend
from pkbench.catalog import markers
from pkbench.checks import judging
from pkbench.errors import PkbenchError, RunError
from pkbench.job import Job, Limits
from pkbench.machine import load_machine
from pkbench.sweep import pool
from pkbench.sweep.tasks import Subject
from pkbench_analysis.rows.wording import listing

Refuse = Callable[[Subject, str], None]


def with_markers(
    subjects: Sequence[Subject], refuse: Refuse, note: Callable[[str], None]
) -> list[Subject]:
    """The subjects that have the region that is asked of them. If none has, that is bad input."""
    kernels = {
        (subject.built.program.elf, subject.request.workload.core)
        for subject in subjects
        if subject.request.region == "kernel"
    }
    unmarked = {each[0] for each in kernels if not markers.marks_region(elf.load(*each))}
    lacking = {
        id(subject): subject
        for subject in subjects
        if subject.request.region == "kernel" and subject.built.program.elf in unmarked
    }
    names = listing(list({subject.built.workload.name: None for subject in lacking.values()}))
    if lacking and len(lacking) == len(subjects):
        raise PkbenchError(f"{names}: {markers.UNMARKED}")
    if lacking:
        note(f"no kernel is marked in {names}, so only the rest will run")
    for subject in lacking.values():
        refuse(subject, markers.UNMARKED)
    return [subject for subject in subjects if id(subject) not in lacking]


def doing_their_work(
    subjects: Sequence[Subject], limits: Limits, workers: int, refuse: Refuse
) -> list[Subject]:
    """The subjects that a run on the engine does not refuse. It spares hours on gem5."""
    fast = load_backend("fast")

    def rehearse(subject: Subject) -> None:
        request = subject.request
        workload = request.workload
        machines = (load_machine(),)
        job = Job(subject.built.program, machines, request.region, limits.for_cost(workload.cost))
        try:
            outcome = fast.run(job)
        except RunError:
            # gem5 gives its own cause, or else is found to differ from the engine.
            return
        judging.refuse(workload, judging.shortfalls(workload, job, outcome))

    refused: set[int] = set()
    with closing(pool.run(rehearse, subjects, workers)) as events:
        for subject, found in filter(None, events):
            if isinstance(found, RunError):
                refuse(subject, str(found))
                refused.add(id(subject))
    return [subject for subject in subjects if id(subject) not in refused]
