"""Hardware whose cost no table gives. What depends on it is missing, and never free."""

from pkbench_analysis.energy.system import Row

# These size hardware that every machine has, outside the arrays that are priced.
_UNPRICED_SECTIONS = ("core.", "pipeline.", "predictor.", "tlb.entries")


def plugins(row: Row) -> list[str]:
    """A plug-in may keep a table of any size, so neither its area nor its energy is known."""
    names = (key.removesuffix(".source") for key in row.machine if key.endswith(".source"))
    return [f"the plug-in {name}" for name in names]


def small_parts(row: Row) -> list[str]:
    """Built-in parts that are used too seldom to bear on energy, but that do take area."""
    prefetchers = {row.value(f"{side}.prefetch") for side in ("icache", "dcache")} - {"none", None}
    parts = [
        f"the {name} prefetcher" for name in sorted(prefetchers) if not row.value(f"{name}.source")
    ]
    return parts + ["the write buffer"] * ("dcache.write_buffer_entries" in row.machine)


def changes_unpriced_area(key: str) -> bool:
    """Whether machines that differ in this key would have one area only for want of a price."""
    return key.startswith(_UNPRICED_SECTIONS) or key.endswith(("replacement", "index"))
