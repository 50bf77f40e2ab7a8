"""Giving a job the run by which a scratchpad's `auto` contents are chosen.

Contents chosen from the very run that is timed flatter the scratchpad, as testing on the training
set does. The other seed is fixed, so a point's result does not depend on the seeds swept with it.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from pkbench.catalog import Workload
from pkbench.errors import PkbenchError
from pkbench.job import Job
from pkbench.program import Built, Program
from pkbench.sweep import chain, pool
from pkbench.sweep.tasks import Task


def trained(workload: Workload, built: Built, job: Job) -> Job:
    return replace(job, training=_other_run(workload, built, job)) if _needs_one(job) else job


def trained_tasks(tasks: Sequence[Task], workers: int) -> list[Task]:
    """As `trained`, with one other run for all of a subject's tasks."""

    def other_run(task: Task) -> Program | None:
        return _other_run(task.subject.request.workload, task.subject.built, task.job)

    one_each = list({id(task.subject): task for task in tasks if _needs_one(task.job)}.values())
    if not one_each:
        return list(tasks)
    with closing(pool.run(other_run, one_each, workers)) as events:
        found = {id(t.subject): run for t, run in filter(None, events) if isinstance(run, Program)}
    return [
        replace(task, job=replace(task.job, training=found.get(id(task.subject))))
        if _needs_one(task.job)
        else task
        for task in tasks
    ]


def _needs_one(job: Job) -> bool:
    return any(machine.scratchpad.is_auto for machine in job.machines)


def _other_run(workload: Workload, built: Built, job: Job) -> Program | None:
    """None if the seed changes no input, or if the other run would be refused."""
    seed = 2 if built.seed == 1 else 1
    try:
        other = chain.build_with_inputs(workload, built.build, seed, job.limits).program
        if other == built.program:
            return None
        chain.judged_run(workload, other, job.limits, job.region)
    except PkbenchError:
        return None
    return other
