"""Which machines share one execution on the built-in engine: all that its memory allows."""

from collections.abc import Iterator, Sequence

from pkbench import _engine
from pkbench.backends.settings import settings_of
from pkbench.job import Limits
from pkbench.machine import Machine
from pkbench.sweep.tasks import Subject

# Python and a shipped guest take about 50 MB of the 200 MB that a job may use.
TABLE_BUDGET_BYTES = 100 << 20

# What Python keeps for each machine of a job.
_MACHINE_BYTES = 16 << 10
_TIMING_SECTIONS = ("memory", "tlb")


def guest_bytes(subject: Subject, limits: Limits) -> int:
    """The most memory that the guest can touch."""
    workload, sizes = subject.request.workload, subject.built.sizes
    if workload.elf:
        return limits.memory_bytes
    return sizes.data_bytes + workload.stack_bytes + workload.heap_bytes


def share_executions(machines: Sequence[Machine], guest: int) -> list[tuple[Machine, ...]]:
    """As few groups as fit the budget, for a guest that touches at most `guest` bytes."""
    failing_alike: dict[object, list[Machine]] = {}
    for machine in machines:
        failing_alike.setdefault((machine.behaviour, _ways_to_fail(machine)), []).append(machine)
    return [group for alike in failing_alike.values() for group in _within_budget(alike, guest)]


def _within_budget(machines: Sequence[Machine], guest: int) -> Iterator[tuple[Machine, ...]]:
    claims = [(machine, _host_memory(machine, guest)) for machine in machines]
    group: list[Machine] = []
    stages: set[str] = set()
    total = 0
    # Sorting brings together the machines that have the most stages in common.
    for machine, claim in sorted(claims, key=lambda each: sorted(each[1], reverse=True)):
        total += sum(size for stage, size in claim.items() if stage not in stages)
        if group and total > TABLE_BUDGET_BYTES:
            yield tuple(group)
            group, stages, total = [], set(), sum(claim.values())
        group.append(machine)
        stages |= claim.keys()
    yield tuple(group)


def _host_memory(machine: Machine, guest: int) -> dict[str, int]:
    """The bytes that each stage needs, by a name that equal stages share."""
    if not machine.scratchpad.bytes:
        claim = _engine.host_memory(settings_of(machine), guest)
    else:
        # What a scratchpad will hold, and so what each cache will see, can depend on both L1s.
        contents = repr((machine.scratchpad, machine.caches))
        stages = _engine.host_memory(settings_of(machine, [range(0)]), guest)
        claim = {stage + contents: size for stage, size in stages.items()}
    return claim | {f"all else of {machine.id}": _MACHINE_BYTES}


def _ways_to_fail(machine: Machine) -> object:
    """A machine that can fail by itself runs only with those that would fail in the same way."""
    if machine.plugins_in_use != machine.extensions:
        return repr(
            [each for each in machine.significant.items() if each[0] not in _TIMING_SECTIONS]
        )
    if not machine.scratchpad.bytes:
        return None
    is_auto = machine.scratchpad.holds == "auto"
    return "auto" if is_auto else (machine.scratchpad, machine.longest_line_bytes)
