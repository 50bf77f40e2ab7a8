"""Split blocking L1 caches that share one bus to a memory of fixed latency."""

from __future__ import annotations

from typing import Any

import machine_file
from m5 import objects
from m5.params import NULL

# A tick is a picosecond. This period is near XScale's 400 MHz and a multiple of every line size,
# so that the bus's ticks per byte are whole.
CYCLE_TICKS = 2560
# The caches and the crossbar are clocked so fast that all their delays fit in one core cycle.
# A hit then takes that one cycle, and a miss exactly the machine's penalty more.
_FABRIC_TICKS = 8
_TICKS_PER_SECOND = 10**12
_IDEAL_CACHE_BYTES = 256 << 10
_POLICIES = {"fifo": "FIFORP", "lru": "LRURP", "random": "RandomRP"}


def attach(system: Any, machine: dict[str, Any], ideal: bool) -> None:
    """Connects `system.cpu` to memory. With `ideal`, every access takes the time of a hit."""
    if ideal:
        machine = {
            **machine,
            "l1.icache_bytes": _IDEAL_CACHE_BYTES,
            "l1.dcache_bytes": _IDEAL_CACHE_BYTES,
            "l1.ways": 2,
            "l1.replacement": "fifo",
            "memory.latency": 0,
            "memory.beat_cycles": 0,
        }
    system.cache_line_size = machine["l1.line_bytes"]
    system.fabric_clock = objects.SrcClockDomain(
        clock=f"{_FABRIC_TICKS}ps", voltage_domain=system.voltage
    )
    system.bus = objects.CoherentXBar(
        clk_domain=system.fabric_clock,
        width=machine["l1.line_bytes"],
        frontend_latency=0,
        forward_latency=0,
        response_latency=0,
        snoop_response_latency=0,
        snoop_filter=NULL,
        point_of_coherency=True,
        point_of_unification=True,
    )
    system.icache = _cache(system, machine, machine["l1.icache_bytes"], is_read_only=True)
    system.dcache = _cache(system, machine, machine["l1.dcache_bytes"], write_buffers=1)
    system.cpu.icache_port = system.icache.cpu_side
    system.cpu.dcache_port = system.dcache.cpu_side

    # Memory is busy for the whole penalty with each line, read or written: that is the bus.
    penalty_ticks = machine_file.miss_penalty_cycles(machine) * CYCLE_TICKS
    ticks_per_byte = penalty_ticks // machine["l1.line_bytes"]
    bytes_per_second = _TICKS_PER_SECOND // ticks_per_byte if ticks_per_byte else 0
    system.memory = objects.SimpleMemory(
        range=system.mem_ranges[0], latency=f"{penalty_ticks}ps", bandwidth=f"{bytes_per_second}B/s"
    )
    system.memory.port = system.bus.mem_side_ports
    system.system_port = system.bus.cpu_side_ports


def _cache(system: Any, machine: dict[str, Any], size_bytes: int, **values: Any) -> Any:
    cache = objects.Cache(
        clk_domain=system.fabric_clock,
        size=f"{size_bytes}B",
        assoc=machine_file.ways(machine, size_bytes),
        replacement_policy=getattr(objects, _POLICIES[machine["l1.replacement"]])(),
        tag_latency=1,
        data_latency=1,
        response_latency=1,
        mshrs=1,
        tgts_per_mshr=4,
        **values,
    )
    cache.mem_side = system.bus.cpu_side_ports
    return cache
