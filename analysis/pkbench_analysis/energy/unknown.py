"""Hardware whose cost no table gives. What depends on it is missing, and never free."""

from collections.abc import Collection

from pkbench_analysis.energy.plugins import undeclared
from pkbench_analysis.energy.system import Row

# These size hardware that every machine has, outside the arrays that are priced.
_UNPRICED_SECTIONS = ("core.", "pipeline.", "predictor.", "tlb.entries")
CORE_AREA, CORE_ENERGY = "core.area_um2", "core.energy_fj"
_DECLARED = ("core.instructions", "core.accelerators", CORE_AREA, CORE_ENERGY)


def plugins(row: Row, *, area: bool = False) -> list[str]:
    """Those that do not declare their energy, or else their area."""
    return [f"the plug-in {name}" for name in undeclared(row, area=area)]


def small_parts(row: Row) -> list[str]:
    """Built-in parts that are used too seldom to bear on energy, but that do take area."""
    prefetchers = {row.value(f"{side}.prefetch") for side in ("icache", "dcache")} - {"none", None}
    parts = [
        f"the {name} prefetcher" for name in sorted(prefetchers) if not row.value(f"{name}.source")
    ]
    return parts + ["the write buffer"] * ("dcache.write_buffer_entries" in row.machine)


def changes_unpriced_area(key: str) -> bool:
    """Whether machines that differ in this key would have one area only for want of a price."""
    is_unpriced = key.startswith(_UNPRICED_SECTIONS) or key.endswith(("replacement", "index"))
    return is_unpriced and key not in _DECLARED


def unpriced_changes(metrics: Collection[str], changed: Collection[str]) -> list[str]:
    """The keys that keep these metrics from being compared. A core's own area covers its parts."""
    is_covered = "area_mm2" not in metrics and (
        "total_area_mm2" not in metrics or CORE_AREA in changed
    )
    return [] if is_covered else list(filter(changes_unpriced_area, changed))
