"""Driving sim/rtl/harness.cpp: one program on one core's RTL."""

import ctypes
import functools
from collections.abc import Collection
from ctypes import POINTER, c_bool, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from pkbench.backends.rtl import cores

# A trace is an array of these, in NumPy's notation. `kind` is a place in EVENT_KINDS.
EVENT = [("kind", "<u4"), ("address", "<u4"), ("cycle", "<u8")]
EVENT_KINDS = ("retired", "fetch", "load", "store", "fetch-answer", "data-answer")
_EVENT_BYTES = 16
_COUNTS: tuple[str, ...] = (
    "cycles",
    "instructions",
    "icache_misses",
    "dcache_misses",
    "writebacks",
)
_COUNTS += ("loads", "stores", "multiplies", "branches")
_STUB = 0xFFFF_F000
_NO_MARKERS = (1, 1)
_A0 = 10
_MACHINE_CALL = 11
_CAUSES = {
    0: "a jump to a misaligned address",
    2: "an instruction that it lacks",
    3: "a breakpoint",
    4: "a misaligned load",
    6: "a misaligned store",
}


class CacheSettings(ctypes.Structure):
    _fields_ = [(n, c_uint32) for n in ("bytes", "ways", "line_bytes", "is_lru", "line_cycles")]


class Settings(ctypes.Structure):
    """As in sim/rtl/exchange.hpp. The caller gives those of the memory, and `run` the rest."""

    _fields_ = (
        *[(n, c_uint32) for n in ("is_wishbone", "inhibits_counters", "own_data_cache_bytes")],
        *[(name, c_uint32) for name in ("wait_states", "latency", "beat_cycles")],
        ("icache", CacheSettings),
        ("dcache", CacheSettings),
        ("markers", c_uint32 * 2),
        ("traces", c_uint32),
    )


class _State(ctypes.Structure):
    _fields_ = (
        *[(name, c_uint64) for name in _COUNTS],
        ("registers", c_uint32 * 32),
        *[(name, c_uint32) for name in ("pc", "cause", "address", "last_pc")],
    )


_Pause = IntEnum(
    "_Pause",
    "POLL NEEDS_PAGE NEEDS_TO_WRITE TRAP MARKER COUNTER_READ BAD_ACCESS AT_REST STUCK",
    start=0,
)


class Process(Protocol):
    """A loaded program and its operating system."""

    def start(self) -> tuple[int, list[int]]:
        """The entry point, and the registers."""

    def page(self, address: int, writes: bool) -> int:
        """The host's address of the page that holds `address`, or 0 if the use is forbidden."""

    def call(self, pc: int, registers: list[int], instructions: int) -> int | None:
        """Serves the ecall at `pc`. It gives a0, or None if the program has exited."""


@dataclass
class Run:
    """Each dictionary holds the counts since the program's start."""

    total: dict[str, int] = field(default_factory=dict)
    first_and_last_read: list[dict[str, int]] = field(default_factory=list)
    cycle_counter_reads: int = 0
    markers: list[tuple[int, dict[str, int]]] = field(default_factory=list)
    halted_at: int | None = None
    trace: bytearray = field(default_factory=bytearray)


class CoreFaultError(Exception):
    """Its arguments are the cause, and the address at fault."""


@functools.cache
def _harness() -> ctypes.CDLL:
    library = ctypes.CDLL(str(cores.harness_library()))
    library.pkbench_make.restype = c_void_p
    library.pkbench_make.argtypes = [c_void_p, POINTER(Settings), POINTER(_State)]
    library.pkbench_destroy.argtypes = library.pkbench_run.argtypes = [c_void_p]
    library.pkbench_map.argtypes = [c_void_p, c_uint32, c_bool, c_void_p]
    library.pkbench_events.restype = c_size_t
    library.pkbench_events.argtypes = [c_void_p, POINTER(c_void_p)]
    return library


@functools.cache
def _model(core: str) -> int:
    library = ctypes.CDLL(str(cores.model_library(core)))
    return ctypes.addressof(c_void_p.in_dll(library, "pkbench_model"))


def run(
    core: str,
    memory: Settings,
    process: Process,
    *,
    max_instructions: int,
    markers: tuple[int, int] | None = None,
    traces: Collection[str] = (),
) -> Run:
    """Runs the process to its end. `traces` are kinds of event. Raises CoreFaultError."""
    described, settings = cores.described(core), Settings.from_buffer_copy(memory)
    settings.is_wishbone = described.bus == "wishbone"
    settings.inhibits_counters = described.inhibits_counters
    settings.own_data_cache_bytes = described.own_data_cache_bytes
    settings.markers[:] = markers or _NO_MARKERS
    settings.traces = sum(1 << EVENT_KINDS.index(kind) for kind in traces)
    state, result, library = _State(), Run(), _harness()
    entry, registers = process.start()
    state.registers[:] = registers
    harness = library.pkbench_make(_model(core), settings, state)

    def counts() -> dict[str, int]:
        return {name: getattr(state, name) for name in _COUNTS}

    def fault(what: str, pc: int) -> CoreFaultError:
        return CoreFaultError(f"{what}, on the RTL of {core}", pc)

    try:
        while result.halted_at is None:
            pause = library.pkbench_run(harness)
            first = c_void_p()
            if count := library.pkbench_events(harness, first):
                result.trace += ctypes.string_at(first, count * _EVENT_BYTES)
            if state.instructions > max_instructions:
                raise fault(f"ran past --max-instructions ({max_instructions:,})", state.last_pc)
            if pause in (_Pause.NEEDS_PAGE, _Pause.NEEDS_TO_WRITE):
                writes = pause == _Pause.NEEDS_TO_WRITE
                page = process.page(state.address, writes)
                library.pkbench_map(harness, state.address, writes, page)
            elif pause == _Pause.TRAP and state.instructions == 0 and state.pc > _STUB:
                state.pc = entry
            elif pause == _Pause.TRAP:
                if state.cause != _MACHINE_CALL:
                    cause = _CAUSES.get(state.cause, f"exception {state.cause}")
                    raise fault(f"the core trapped on {cause}", state.pc)
                answer = process.call(state.pc, state.registers[:], state.instructions)
                if answer is None:
                    break
                state.registers[_A0], state.pc = answer, state.pc + 4
            elif pause == _Pause.MARKER:
                result.markers.append((state.address, counts()))
            elif pause == _Pause.COUNTER_READ:
                result.first_and_last_read[1:] = [counts()]
                result.cycle_counter_reads += 1
            elif pause == _Pause.AT_REST:
                result.halted_at = state.last_pc
            elif pause == _Pause.BAD_ACCESS:
                raise fault(f"may not access {state.address:#010x}", state.last_pc)
            elif pause == _Pause.STUCK:
                raise fault("waits for an interrupt that never comes", state.last_pc)
    finally:
        library.pkbench_destroy(harness)
    result.total = counts()
    return result
