"""The parts of one machine's memory system."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from pkbench_analysis.energy import parts
from pkbench_analysis.energy.parts import ABSENT, Part
from pkbench_analysis.energy.technology import Arrays


class Row(Protocol):
    """A stored result. `value` gives a column or a machine key."""

    @property
    def machine_json(self) -> str: ...

    @property
    def machine(self) -> Mapping[str, Any]: ...

    def value(self, key: str) -> Any: ...


class System(NamedTuple):
    icache: Part
    dcache: Part
    icache_victims: Part
    dcache_victims: Part
    l2: Part
    scratchpad: Part


def has_caches(row: Row) -> bool:
    """A Cortex-M runs from flash, of which CACTI has no model."""
    return bool(row.value("icache_bytes"))


def l2_line_bytes(row: Row) -> int:
    return int(max(row.value("icache.line_bytes"), row.value("dcache.line_bytes")))


def system_of(row: Row, arrays: Arrays) -> System:
    """Raises Unpriced if the table lacks some part."""
    caches, victims = [], []
    for side in ("icache", "dcache"):
        line, lines = row.value(f"{side}.line_bytes"), row.value(f"{side}.victim_lines")
        caches.append(parts.l1(arrays, row.value(f"{side}_bytes"), row.value(f"{side}_ways"), line))
        victims.append(parts.l1(arrays, lines * line, lines, line) if lines else ABSENT)
    l2 = ABSENT
    if size := row.value("l2.bytes"):
        line, ways = l2_line_bytes(row), row.value("l2.ways")
        lines = size // line
        l2 = parts.l2(arrays, size, lines if ways == "full" else min(ways, lines), line)
    size = row.value("scratchpad.bytes")
    return System._make([*caches, *victims, l2, parts.scratchpad(arrays, size) if size else ABSENT])
