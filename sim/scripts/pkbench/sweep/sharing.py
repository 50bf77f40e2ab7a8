"""Which machines share one execution on the built-in engine: all that its memory allows.

The sizes here are upper bounds on the engine's tables, which are in sim/engine/core and memory.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from pkbench.job import Limits
from pkbench.machine import Machine
from pkbench.machine.model import SIDES
from pkbench.sweep.tasks import Subject

# Python and a shipped guest take about 50 MB of the 200 MB that a job may use.
TABLE_BUDGET_BYTES = 100 << 20

_CORE_BYTES = 4 << 20
_MACHINE_BYTES = 16 << 10
_BANK_BYTES = 512 << 10
_BANK_CACHES = 8
_BANKED_LINE_BYTES = {"fifo": 24, "random": 24, "lru": 44}
_PLAIN_LINE_BYTES = 24
_PLAIN_STAGE_BYTES = 1 << 20
# They share one memo of a fixed size, which more would keep filling.
_CORTEX_M_MACHINES = 64
_TIMING_SECTIONS = ("memory", "tlb")


def guest_bytes(subject: Subject, limits: Limits) -> int:
    """The most memory that the guest can touch."""
    workload, sizes = subject.request.workload, subject.built.sizes
    if workload.elf:
        return limits.memory_bytes
    return sizes.data_bytes + workload.stack_bytes + workload.heap_bytes


def share_executions(machines: Sequence[Machine], guest: int) -> list[tuple[Machine, ...]]:
    """As few groups as fit the budget, for a guest that touches at most `guest` bytes."""
    if machines and machines[0].has("flash"):
        return list(_cortex_m_groups(machines))
    fates: dict[object, dict[object, list[Machine]]] = {}
    for machine in machines:
        alike = (_core(machine), *(_style(machine, side) for side in SIDES))
        fates.setdefault(_fate(machine), {}).setdefault(alike, []).append(machine)
    return [
        tuple(group)
        for alike in fates.values()
        for group in _within_budget(list(chain.from_iterable(alike.values())), guest)
    ]


def _cortex_m_groups(machines: Sequence[Machine]) -> Iterator[tuple[Machine, ...]]:
    """A warning that the program would not fit goes on all of an execution's rows."""
    chips: dict[object, list[Machine]] = {}
    for machine in sorted(machines, key=lambda machine: repr(machine.caches)):
        chips.setdefault((machine.flash.bytes, machine.ram.bytes), []).append(machine)
    for alike in chips.values():
        for start in range(0, len(alike), _CORTEX_M_MACHINES):
            yield tuple(alike[start : start + _CORTEX_M_MACHINES])


def _within_budget(machines: Sequence[Machine], guest: int) -> list[list[Machine]]:
    groups: list[list[Machine]] = []
    tables = _Tables(guest)
    for machine in machines:
        tables.add(machine)
        if not groups or tables.bytes > TABLE_BUDGET_BYTES:
            groups.append([])
            tables = _Tables(guest)
            tables.add(machine)
        groups[-1].append(machine)
    return groups


def _fate(machine: Machine) -> object:
    """A machine that can fail by itself runs only with those that would fail in the same way."""
    if machine.plugins_in_use:
        return repr(
            [each for each in machine.significant.items() if each[0] not in _TIMING_SECTIONS]
        )
    if not machine.scratchpad.bytes:
        return None
    is_auto = machine.scratchpad.holds == "auto"
    return "auto" if is_auto else (machine.scratchpad, machine.longest_line_bytes)


class _Tables:
    """The memory that a growing set of machines needs. Equal stages are held once."""

    def __init__(self, guest: int) -> None:
        self.bytes = 0
        self._guest = guest
        self._stages: set[object] = set()
        self._banks: dict[object, int] = {}

    def add(self, machine: Machine) -> None:
        self.bytes += _MACHINE_BYTES
        predictor = machine.predictor
        if self._is_new(_core(machine)):
            self.bytes += _CORE_BYTES + 2 * predictor.counters + 8 * predictor.btb_entries
        if self._is_new((_core(machine), machine.tlb.entries, machine.tlb.page_bytes)):
            self.bytes += 2 * ((self._guest + (32 << 20)) // machine.tlb.page_bytes)
        self.bytes += sum(self._banked(machine) if _is_bare(machine) else self._plain(machine))

    def _is_new(self, stage: object) -> bool:
        is_new = stage not in self._stages
        self._stages.add(stage)
        return is_new

    def _banked(self, machine: Machine) -> Iterator[int]:
        for side in SIDES:
            cache = machine.caches[side]
            style = (side, side == "icache" and _core(machine), _style(machine, side))
            if self._is_new((style, cache)):
                self._banks[style] = self._banks.get(style, 0) + 1
                if self._banks[style] % _BANK_CACHES == 1:
                    # A bank of caches marks each line of the guest, and for LRU also times it.
                    marks = (
                        self._guest // cache.line_bytes * (6 if cache.replacement == "lru" else 2)
                    )
                    yield _BANK_BYTES + (marks if side == "dcache" else 0)
                yield cache.bytes // cache.line_bytes * _BANKED_LINE_BYTES[cache.replacement]

    def _plain(self, machine: Machine) -> Iterator[int]:
        """A cache has a word for each line of the guest, and a machine a time for each slot."""
        # What a scratchpad holds, and so what a cache sees, can depend on both L1s.
        held = machine.scratchpad.bytes and (machine.scratchpad, *machine.caches.values())
        keys = {
            side: (_core(machine), side, machine.caches[side], getattr(machine, side), held)
            for side in SIDES
        }
        for name, cache in machine.caches.items():
            lines = cache.bytes // cache.line_bytes
            yield 8 * lines
            if self._is_new((keys.get(name) or (*keys.values(), cache), machine.l1.random_seed)):
                index = 0 if name == "icache" else 5 * self._guest // cache.line_bytes
                yield _PLAIN_STAGE_BYTES + index + lines * _PLAIN_LINE_BYTES
        if self._is_new((*keys.values(), machine.l1.random_seed)):
            yield _PLAIN_STAGE_BYTES


def _is_bare(machine: Machine) -> bool:
    """Whether it needs the engine's L1 banks and nothing more."""
    shape = {"ways", "line_bytes", "replacement"}
    keys = machine.significant
    return (
        not keys.keys() & {"l2", "scratchpad"}
        and machine.core.fetch_ahead <= 4
        and machine.pipeline.mispredict_cycles <= 5
        and all(keys.get(side, {}).keys() <= shape for side in SIDES)
        and all(cache.replacement in _BANKED_LINE_BYTES for cache in machine.caches.values())
    )


def _core(machine: Machine) -> object:
    return machine.core, machine.pipeline, machine.predictor


def _style(machine: Machine, side: str) -> object:
    cache = machine.caches[side]
    return cache.line_bytes, cache.replacement, machine.l1.random_seed
