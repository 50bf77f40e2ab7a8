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
    """On a machine with no L1s, `icache` and `dcache` are the flash's caches."""

    icache: Part
    dcache: Part
    icache_victims: Part = ABSENT
    dcache_victims: Part = ABSENT
    l2: Part = ABSENT
    scratchpad: Part = ABSENT
    loop_buffer: Part = ABSENT


_FLASH_CACHES = ("flash.cache_bytes", "flash.data_cache_bytes")


def has_l1s(row: Row) -> bool:
    return bool(row.value("icache_bytes"))


def has_caches(row: Row) -> bool:
    """Whether there is anything to price. CACTI has no model of flash itself."""
    return has_l1s(row) or any(map(row.machine.get, (*_FLASH_CACHES, "loop_buffer.bytes")))


def l2_line_bytes(row: Row) -> int:
    return int(max(row.value("icache.line_bytes"), row.value("dcache.line_bytes")))


def system_of(row: Row, arrays: Arrays) -> System:
    """Raises Unpriced if the table lacks some part."""
    size = row.value("loop_buffer.bytes")
    system = (_with_l1s if has_l1s(row) else _with_flash)(row, arrays)
    return system._replace(loop_buffer=parts.scratchpad(arrays, size) if size else ABSENT)


def _with_flash(row: Row, arrays: Arrays) -> System:
    def priced(size: int) -> Part:
        line, ways = row.value("flash.cache_line_bytes"), row.value("flash.cache_ways")
        lines = size // line
        return parts.l1(arrays, size, lines if ways == "full" else min(ways, lines), line)

    code, data = (priced(size) if size else ABSENT for size in map(row.value, _FLASH_CACHES))
    return System(code, data)


def _with_l1s(row: Row, arrays: Arrays) -> System:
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
    scratchpad = parts.scratchpad(arrays, size) if size else ABSENT
    return System(caches[0], caches[1], victims[0], victims[1], l2, scratchpad)
