"""Whether a program fits the flash and the RAM of the chips that it was timed on."""

from collections.abc import Iterator

from pkbench import elf
from pkbench.checks.shortfall import Shortfall
from pkbench.job import Job, Outcome
from pkbench.machine import Machine
from pkbench.sizes import format_size


def shortfalls(job: Job, outcome: Outcome) -> list[Shortfall]:
    return list(dict.fromkeys(each for own in _by_machine(job, outcome) for each in own))


def fitting_alike(job: Job, outcome: Outcome) -> list[list[int]]:
    """The indexes of the job's machines, in groups. A small chip must not fail a large one."""
    groups: dict[tuple[Shortfall, ...], list[int]] = {}
    for index, own in enumerate(_by_machine(job, outcome)):
        groups.setdefault(own, []).append(index)
    return list(groups.values())


def _by_machine(job: Job, outcome: Outcome) -> list[tuple[Shortfall, ...]]:
    sizes = [_sizes(machine) for machine in job.machines]
    if not any(map(any, sizes)):
        return [()] * len(sizes)
    image = elf.load(job.program.elf, job.machines[0].core_name)
    ram, counters = image.ram_bytes, outcome.counters[0]
    # Firmware lays out its own RAM. Other programs need what their stack and heap reached.
    if image.firmware_sp is None:
        ram += (counters.peak_stack_bytes or 0) + (counters.peak_heap_bytes or 0)
    return [
        (*_excess("flash", image.flash_bytes, flash_bytes), *_excess("RAM", ram, ram_bytes))
        for flash_bytes, ram_bytes in sizes
    ]


def _sizes(machine: Machine) -> tuple[int, int]:
    """A size of 0 is no limit."""
    return machine.flash.bytes if machine.has("flash") else 0, machine.ram.bytes


def _excess(memory: str, needed: int, size: int) -> Iterator[Shortfall]:
    if 0 < size < needed:
        key = f"{memory.lower()}.bytes"
        yield Shortfall(
            "does-not-fit",
            f"the program does not fit the chip: it needs at least {needed:,} bytes of {memory}, "
            f"and {key} is {format_size(size)}",
            f"choose a larger chip, or raise {key} with --set",
        )
