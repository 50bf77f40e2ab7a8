"""gem5's own prefetchers, set to the rules of docs/timing.md."""

from __future__ import annotations

from typing import Any

from m5 import objects

# Before gem5 24.1 a stride is a number of bytes.
STRIDES_BY_LINE = "use_cache_line_address" in objects.StridePrefetcher._params
_STRIDE_ENTRIES = 64
# gem5 24.1 gave the indexing of its tables a class of its own.
_Indexing = getattr(objects, "TaggedSetAssociative", objects.SetAssociative)


def build(machine: dict[str, Any], side: str) -> Any:
    """Each sees the misses, and the first use of each prefetched line."""
    common = {
        "degree": machine[f"{side}.prefetch_degree"],
        "prefetch_on_pf_hit": True,
        "use_virtual_addresses": True,
    }
    if machine[f"{side}.prefetch"] == "next-line":
        return objects.TaggedPrefetcher(**common)
    return objects.StridePrefetcher(
        # One bit of confidence: whether this stride is the same as the last.
        confidence_counter_bits=1,
        initial_confidence=0,
        confidence_threshold=100,
        # Direct-mapped, by the instruction's word address.
        table_entries=str(_STRIDE_ENTRIES),
        table_assoc=1,
        table_indexing_policy=_Indexing(entry_size=4, assoc=1, size=f"{4 * _STRIDE_ENTRIES}B"),
        table_replacement_policy=objects.LRURP(),
        **common,
    )
