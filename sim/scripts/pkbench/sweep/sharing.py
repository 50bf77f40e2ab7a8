"""Which machines share one execution on the built-in engine: all that its memory allows.

The sizes here are upper bounds on the engine's tables, which are in sim/engine/timing/.
"""

from collections.abc import Sequence
from itertools import chain

from pkbench.job import Limits
from pkbench.machine import Machine
from pkbench.sweep.tasks import Subject

# Python and a shipped guest take about 50 MB of the 200 MB that a job may use.
TABLE_BUDGET_BYTES = 100 << 20

_CORE_BYTES = 4 << 20
_MACHINE_BYTES = 16 << 10
_BANK_BYTES = 512 << 10
_BANK_CACHES = 8
_CACHE_LINE_BYTES = {"fifo": 24, "random": 24, "lru": 44}


def guest_bytes(subject: Subject, limits: Limits) -> int:
    """The most memory that the guest can touch."""
    workload, sizes = subject.request.workload, subject.built.sizes
    if workload.elf:
        return limits.memory_bytes
    return sizes.data_bytes + workload.stack_bytes + workload.heap_bytes


def share_executions(machines: Sequence[Machine], guest: int) -> list[tuple[Machine, ...]]:
    """As few groups as fit the budget, for a guest that touches at most `guest` bytes."""
    groups: list[list[Machine]] = []
    tables = _Tables(guest)
    alike: dict[object, list[Machine]] = {}
    for machine in machines:
        alike.setdefault((_core(machine), _style(machine)), []).append(machine)
    for machine in chain.from_iterable(alike.values()):
        tables.add(machine)
        if not groups or tables.bytes > TABLE_BUDGET_BYTES:
            groups.append([])
            tables = _Tables(guest)
            tables.add(machine)
        groups[-1].append(machine)
    return [tuple(group) for group in groups]


class _Tables:
    """The memory that a growing set of machines needs. Equal cores and caches are held once."""

    def __init__(self, guest: int) -> None:
        self.bytes = 0
        self._guest = guest
        self._cores: set[object] = set()
        self._caches: dict[object, set[tuple[int, int]]] = {}

    def add(self, machine: Machine) -> None:
        self.bytes += _MACHINE_BYTES
        if (core := _core(machine)) not in self._cores:
            self._cores.add(core)
            predictor = machine.predictor
            self.bytes += _CORE_BYTES + 2 * predictor.counters + 8 * predictor.btb_entries
        l1 = machine.l1
        # A bank of caches marks each line of the guest, and for LRU also times it.
        marks = self._guest // l1.line_bytes * (6 if l1.replacement == "lru" else 2)
        for side, size in (("I", l1.icache_bytes), ("D", l1.dcache_bytes)):
            caches = self._caches.setdefault((core, _style(machine), side), set())
            if (cache := (size, machine.caches[f"{side.lower()}cache"].ways)) not in caches:
                if len(caches) % _BANK_CACHES == 0:
                    self.bytes += _BANK_BYTES + (marks if side == "D" else 0)
                caches.add(cache)
                self.bytes += size // l1.line_bytes * _CACHE_LINE_BYTES[l1.replacement]


def _core(machine: Machine) -> object:
    return machine.core, machine.pipeline, machine.predictor, machine.tlb


def _style(machine: Machine) -> object:
    return machine.l1.line_bytes, machine.l1.replacement, machine.l1.random_seed
