"""The area and energy of a machine's plug-ins, from what they declare."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pkbench_analysis.energy import parts
from pkbench_analysis.energy.parts import ABSENT, Part
from pkbench_analysis.energy.system import Row
from pkbench_analysis.energy.technology import Arrays

# The columns whose sum is the most uses that a plug-in of each owner can have.
_USES = {
    "icache": ("icache_accesses",),
    "dcache": ("dcache_accesses",),
    "flash.cache": ("icache_accesses", "dcache_accesses"),
    "flash.data_cache": ("dcache_accesses",),
    "l2": ("l2_accesses", "l2_writes"),
    "predictor": ("branches",),
}


@dataclass(frozen=True)
class Declared:
    """One object of a plug-in. Its `owner` is a cache, `predictor` or `core`."""

    plugin: str
    owner: str
    storage_bytes: float | None = None
    area_mm2: float | None = None
    energy_pj: float | None = None

    def is_known(self, *, area: bool) -> bool:
        """No cache's control logic is priced either, so its storage is enough for a part of one.

        An instruction or an accelerator is mostly logic, and must give that figure itself.
        """
        own = self.area_mm2 if area else self.energy_pj
        return own is not None or (self.storage_bytes is not None and self.owner != "core")

    def priced(self, arrays: Arrays) -> Part:
        """A use is one access, which reads a word of its storage and writes one."""
        ram = parts.storage(arrays, self.storage_bytes) if self.storage_bytes else ABSENT
        use_pj = (self.energy_pj or 0) + ram.read_pj + ram.write_pj
        return Part(use_pj, 0, ram.leakage_mw, ram.area_mm2 + (self.area_mm2 or 0))

    def uses(self, row: Row) -> float | None:
        """Its own count of them, if it keeps one."""
        own = row.value(f"plugin_counters.{self.owner}.{self.plugin}.uses")
        counts = [own] if own is not None else [*map(row.value, _USES.get(self.owner, ()))]
        return None if None in counts or not counts else float(sum(counts))


@lru_cache(maxsize=1 << 15)
def declared(machine_json: str) -> tuple[Declared, ...]:
    if '"costs":' not in machine_json:
        return ()
    return tuple(Declared(**each) for each in json.loads(machine_json).get("costs", ()))


def names(row: Row) -> list[str]:
    return [key.removesuffix(".source") for key in row.machine if key.endswith(".source")]


def undeclared(row: Row, *, area: bool) -> list[str]:
    """The plug-ins whose area, or else whose energy, is not known."""
    said = declared(row.machine_json)
    lacking = {each.plugin for each in said if not each.is_known(area=area)}
    known = {each.plugin for each in said} - lacking
    return [name for name in names(row) if name not in known]


def notes(rows: Iterable[Row]) -> list[str]:
    said = [each for row in rows for each in declared(row.machine_json)]
    if not said:
        return []
    every = ", ".join(sorted({each.plugin for each in said}))
    is_whole = all(each.area_mm2 is not None and each.energy_pj is not None for each in said)
    but = "" if is_whole else "; logic that is not declared is left out of a cache's parts"
    return [f"They include what is declared by {every}{but}."]
