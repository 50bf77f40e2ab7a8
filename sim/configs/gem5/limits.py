"""What gem5 can build of a machine: the values that it refuses, and those it approximates.

pkbench reads this file too, before it starts a sweep, so it imports nothing of gem5's.
"""

from __future__ import annotations

from typing import Any

_PAGE_BYTES = 4096
SIDES = ("icache", "dcache")

# MinorCPU's stages are each at least one cycle long, which puts a floor under these keys.
FLOORS = {"core.fetch_ahead": 4, "pipeline.load_use_cycles": 2, "pipeline.mispredict_cycles": 5}

_POLICIES = ("fifo", "lru", "plru", "random")
_PLUGIN = "it has no such mechanism, and runs no plug-in"
_ONE_WIDE = ((1,), "the core is single-issue, and a hit takes one cycle")
_WRITE_BACK = "its classic caches always write back, and allocate on a store"

# For each key, the only values that can be built, and why no other can.
_CHOICES: dict[str, tuple[tuple[int | str, ...], str]] = {
    "core.model": (("xscale",), "the config script has no such core"),
    "core.fetch_width": _ONE_WIDE,
    "core.issue_width": _ONE_WIDE,
    "core.int_alus": _ONE_WIDE,
    "core.int_multipliers": _ONE_WIDE,
    "l1.hit_cycles": _ONE_WIDE,
    "icache.replacement": (_POLICIES, _PLUGIN),
    "dcache.replacement": (_POLICIES, _PLUGIN),
    "icache.prefetch": (("none", "next-line"), _PLUGIN),
    "dcache.prefetch": (("none", "next-line", "stride"), _PLUGIN),
    "icache.victim_lines": ((0,), "it has no victim cache beside an L1"),
    "dcache.victim_lines": ((0,), "it has no victim cache beside an L1"),
    "dcache.write": (("back",), _WRITE_BACK),
    "dcache.allocate": (("write",), _WRITE_BACK),
    "scratchpad.bytes": ((0,), "its loader cannot place functions in a scratchpad"),
}
# The keys that the config script builds at any value, or that act only through a key above.
_FREE = (
    *FLOORS,
    *("pipeline.multiply_cycles", "predictor.counters"),
    *("predictor.btb_entries", "predictor.btb_ways"),
    *("tlb.entries", "tlb.page_bytes", "tlb.miss_cycles"),
    *("l1.icache_bytes", "l1.dcache_bytes", "l1.ways", "l1.line_bytes", "l1.random_seed"),
    *(f"{side}.{key}" for side in SIDES for key in ("ways", "line_bytes", "prefetch_degree")),
    *("l2.bytes", "l2.ways", "l2.hit_cycles"),
    *("memory.latency", "memory.bus_bytes", "memory.beat_cycles"),
    *("l1.replacement", "dcache.write_buffer_entries", "scratchpad.holds"),
    *("core.area_um2", "core.energy_fj"),
)
KNOWN = frozenset((*_CHOICES, *_FREE))


def refusals(machine: dict[str, Any]) -> list[str]:
    """One sentence for each value without which gem5 would measure some other machine."""
    # The other keys of a core that gem5 lacks are beside the point.
    keys = ["core.model"] if _reason("core.model", machine["core.model"]) else machine
    found = [
        f"gem5 cannot build {key} = {machine[key]}: {reason}"
        for key in keys
        if (reason := _reason(key, machine[key]))
    ]
    lines = [machine[f"{side}.line_bytes"] for side in SIDES]
    if lines[0] != lines[1]:
        found.append(
            f"gem5 cannot build icache.line_bytes = {lines[0]} with dcache.line_bytes = "
            f"{lines[1]}: all its caches have one line size"
        )
    return found


def _reason(key: str, value: int | str) -> str | None:
    if key in _CHOICES:
        possible, reason = _CHOICES[key]
        return None if value in possible else reason
    return None if key in KNOWN else "the config script does not know this key"


def realised(machine: dict[str, Any], key: str) -> int:
    """The value nearest to the machine's that MinorCPU can take."""
    return int(max(machine[key], FLOORS[key]))


def size_and_ways(machine: dict[str, Any], cache: str) -> tuple[int, int]:
    """Of `icache`, `dcache` or `l2`. One with fewer lines than ways is fully associative."""
    size = machine["l2.bytes" if cache == "l2" else f"l1.{cache}_bytes"]
    lines, ways = size // machine["icache.line_bytes"], machine[f"{cache}.ways"]
    return size, lines if ways == "full" else min(ways, lines)


def notes(machine: dict[str, Any], btb_ways_work: bool, strides_by_line: bool) -> list[str]:
    """One sentence for each value that this gem5 can only approximate."""
    tlb = ", ".join(f"{key} = {value}" for key, value in machine.items() if key.startswith("tlb."))
    found = [f"gem5 cannot honour {tlb}: its syscall-emulation mode has no TLB"]
    found += [
        f"gem5 cannot honour {key} = {machine[key]}: MinorCPU's least is {floor}, which it uses"
        for key, floor in FLOORS.items()
        if machine[key] < floor
    ]
    if machine["predictor.btb_ways"] > 1 and not btb_ways_work:
        found.append(
            f"gem5 cannot honour predictor.btb_ways = {machine['predictor.btb_ways']}: this "
            "version's BTB has no ways, or fills them with duplicates, so it is direct-mapped"
        )
    policies = [machine[f"{side}.replacement"] for side in SIDES]
    if "random" in policies:
        found.append(
            f"gem5 cannot honour l1.random_seed = {machine['l1.random_seed']}: "
            "it picks victims with its own generator and seed"
        )
    if machine["dcache.prefetch"] == "stride" and not strides_by_line:
        found.append(
            "gem5 cannot honour dcache.prefetch = stride in full: before 24.1 it finds strides "
            "in bytes, not in lines, and so prefetches other lines than the built-in engine"
        )
    shapes = [size_and_ways(machine, cache) for cache in (*SIDES, "l2")]
    if any(size > ways * _PAGE_BYTES for size, ways in shapes):
        found.append(
            "gem5's caches see physical addresses, so where a way is larger than a 4 KB page "
            "its conflict misses may differ from the built-in engine's"
        )
    return found
