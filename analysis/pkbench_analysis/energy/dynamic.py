"""The energy that a run's accesses take on the chip."""

from pkbench_analysis.energy.parts import ABSENT, Part
from pkbench_analysis.energy.system import Row, System, has_l1s, l2_line_bytes

_COUNTERS = (
    *("loads", "stores", "icache_accesses", "dcache_accesses", "scratchpad_accesses"),
    *("icache_misses", "dcache_misses", "writebacks", "victim_hits"),
    *("prefetches", "icache_prefetches", "l2_accesses", "l2_misses", "l2_writes"),
    *("memory_read_bytes", "memory_write_bytes"),
)


def dynamic_pj(row: Row, system: System) -> float | None:
    """None if the row lacks a count."""
    caches = (_behind_l1s_pj if has_l1s(row) else _flash_caches_pj)(row, system)
    hits, fills = (
        row.value(f"plugin_counters.loop_buffer.{name}") or 0 for name in ("hits", "fills")
    )
    return None if caches is None else caches + _words_pj(system.loop_buffer, hits + fills, fills)


def _flash_caches_pj(row: Row, system: System) -> float | None:
    """Fills are not counted, so each read of the array is taken to bring its whole row in."""
    total = 0.0
    is_shared = row.value("flash.data_bus") == "shared"
    for side, cache in (
        ("icache", system.icache),
        ("dcache", system.icache if is_shared else system.dcache),
    ):
        if cache is ABSENT:
            continue
        if (accesses := row.value(f"{side}_accesses")) is None:
            return None
        lines = row.value("flash.width_bytes") // row.value("flash.cache_line_bytes")
        total += (
            _words_pj(cache, accesses, 0)
            + row.value(f"{side}_misses") * lines * cache.line_write_pj
        )
    return total


def _behind_l1s_pj(row: Row, system: System) -> float | None:
    n: dict[str, int] = {key: row.value(key) for key in _COUNTERS}
    if None in n.values():
        return None
    data_accesses = n["loads"] + n["stores"]
    # Stores are not counted by where they go, so the D-cache and the scratchpad share them evenly.
    cache_stores = n["stores"] * n["dcache_accesses"] / (data_accesses or 1)
    # Nor are victim hits counted by side, so two victim caches share them as they share misses.
    looks = [
        n[f"{side}_misses"] * bool(row.value(f"{side}.victim_lines"))
        for side in ("icache", "dcache")
    ]
    i_hits, d_hits = (n["victim_hits"] * each / (sum(looks) or 1) for each in looks)
    i_fills = n["icache_misses"] + n["icache_prefetches"]
    d_fills = _data_lines_read(row, n, i_fills - i_hits) + d_hits
    evicted_from_l2 = n["memory_write_bytes"] / l2_line_bytes(row)
    dirty_source = system.dcache if system.dcache_victims is ABSENT else system.dcache_victims
    return (
        _words_pj(system.icache, n["icache_accesses"], 0)
        + _words_pj(system.dcache, n["dcache_accesses"], cache_stores)
        + _words_pj(system.scratchpad, n["scratchpad_accesses"], n["stores"] - cache_stores)
        + _fills_pj(system.icache, system.icache_victims, i_fills, i_hits)
        + _fills_pj(system.dcache, system.dcache_victims, d_fills, d_hits)
        + n["writebacks"] * dirty_source.line_read_pj
        + (n["l2_accesses"] + evicted_from_l2) * system.l2.read_pj
        + (n["l2_writes"] + n["l2_misses"]) * system.l2.write_pj
    )


def _data_lines_read(row: Row, n: dict[str, int], instruction_lines: float) -> float:
    """From the next level. Misses would not tell, since a store that misses may not allocate."""
    if row.value("l2.bytes"):
        return n["l2_accesses"] - instruction_lines
    data_bytes = n["memory_read_bytes"] - instruction_lines * row.value("icache.line_bytes")
    return float(data_bytes / row.value("dcache.line_bytes"))


def _words_pj(part: Part, accesses: float, writes: float) -> float:
    return accesses * part.search_pj + (accesses - writes) * part.read_pj + writes * part.write_pj


def _fills_pj(cache: Part, victims: Part, fills: float, victim_hits: float) -> float:
    """Each fill searches any victim cache, and moves the line that it replaces there."""
    if victims is ABSENT:
        return fills * cache.line_write_pj
    each = victims.search_pj + cache.line_read_pj + victims.line_write_pj + cache.line_write_pj
    return fills * each + victim_hits * victims.line_read_pj
