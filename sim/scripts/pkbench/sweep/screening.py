"""Finding out before a long simulation that its row would be worthless."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from pkbench import elf
from pkbench.backends import load_backend
from pkbench.catalog import markers
from pkbench.checks import files
from pkbench.errors import PkbenchError, RunError
from pkbench.sweep import pool
from pkbench.sweep.tasks import Subject, Task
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


def with_files(tasks: Sequence[Task], workers: int, refuse: Refuse) -> list[Task]:
    """The tasks whose guests get their files. gem5 cannot tell, so the engine runs each first."""
    try:
        fast = load_backend("fast")
    except PkbenchError:
        return list(tasks)

    def rehearse(task: Task) -> tuple[str, ...]:
        workload, program = task.subject.request.workload, task.job.program
        try:
            output = fast.run(replace(task.job, region="whole")).output
        except RunError:
            # gem5 may run what the engine cannot, and otherwise gives its own cause.
            return ()
        files.refuse_withheld(workload, program, output)
        return tuple(files.notes(workload, program, output))

    notes: dict[int, tuple[str, ...]] = {}
    one_each = list({id(task.subject): task for task in tasks}.values())
    with closing(pool.run(rehearse, one_each, workers)) as events:
        for task, found in filter(None, events):
            if isinstance(found, RunError):
                refuse(task.subject, str(found))
            else:
                notes[id(task.subject)] = found
    return [replace(t, notes=notes[id(t.subject)]) for t in tasks if id(t.subject) in notes]
