"""Notes on what the user gave a sweep that will have no effect on it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pkbench import catalog
from pkbench.machine import grid, load_machine, machine_keys
from pkbench.program import Program
from pkbench.sweep import plan
from pkbench.sweep.tasks import Subject
from pkbench_analysis.rows.wording import listing


def machine_values(requests: Sequence[plan.Request], path: Path | None) -> Iterator[str]:
    """Each value that a machine file changes and that no point has."""
    if path is None:
        return
    written, usual = load_machine(path), load_machine()
    machines = plan.distinct_machines(requests)
    for key in machine_keys():
        value = written.value(key)
        is_changed = written.is_significant(key) and value != usual.value(key)
        if is_changed and all(m.value(key) != value for m in machines):
            yield f"the sweep overrides {key} = {grid.spell(key, value)} of {path}"


def manifests(requests: Sequence[plan.Request], paths: Sequence[Path] | None) -> Iterator[str]:
    running = {request.workload.info.name for request in requests}
    for path in paths or ():
        workloads = catalog.load_manifest(path)
        if not any(workload.info.name in running for workload in workloads):
            yield f"no workload of {path} is selected; -w {workloads[0].info.suite} adds them"


def seeds(subjects: Sequence[Subject]) -> Iterator[str]:
    """Equal rows under several seeds would pass for a program with no spread."""
    by_seed: dict[tuple[str, str], dict[int, Program]] = {}
    for built in (subject.built for subject in subjects):
        by_seed.setdefault((built.workload.name, built.build), {})[built.seed] = built.program
    deaf = set()
    for (name, _), programs in by_seed.items():
        first, *others = programs.values()
        if others and all(other == first for other in others):
            deaf.add(name)
    if deaf:
        yield (
            f"the seed does not reach {listing(sorted(deaf), 3)}, so every seed gives the same "
            "run; a program gets it through {seed} in its arguments"
        )
