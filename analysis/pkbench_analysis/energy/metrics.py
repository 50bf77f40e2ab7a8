"""Energy and area as values of a row, and the assumptions that must be shown with them."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from weakref import WeakKeyDictionary

from pkbench_analysis.energy import unknown
from pkbench_analysis.energy.dynamic import dynamic_pj
from pkbench_analysis.energy.parts import CAM_TAGS, RAM_TAGS, Unpriced
from pkbench_analysis.energy.system import Row, System, has_caches, has_l1s, system_of
from pkbench_analysis.energy.technology import KINDS, Technology, current

AREA = "area_mm2"
TITLES = {
    "energy_uj": "Memory energy (µJ)",
    "dynamic_energy_uj": "Dynamic energy (µJ)",
    "leakage_energy_uj": "Leakage energy (µJ)",
    "offchip_energy_uj": "Off-chip energy (µJ)",
    AREA: "Memory area (mm²)",
    "edp": "Memory energy × time (µJ·ms)",
}
# Each may be typed without its unit.
ALIASES = {key.rpartition("_")[0]: key for key in TITLES if "_" in key}
ENERGY_PARTS = ("dynamic_energy_uj", "leakage_energy_uj", "offchip_energy_uj")

_MOST_SHAPES_NAMED = 3
_systems: WeakKeyDictionary[Technology, dict[str, System | Unpriced]] = WeakKeyDictionary()


def value(row: Row, metric: str) -> float | None:
    """None if the row lacks a count, or if the cost of some part of its machine is not known."""
    return _value(row, metric, partial(value, row))


def values(row: Row, metrics: Iterable[str]) -> list[float | None]:
    """Several metrics of one row. A part that their totals share is worked out once."""
    known: dict[str, float | None] = {}

    def once(metric: str) -> float | None:
        if metric not in known:
            known[metric] = _value(row, metric, once)
        return known[metric]

    return list(map(once, metrics))


def _value(row: Row, metric: str, other: Callable[[str], float | None]) -> float | None:
    if _needs_flash(row, metric):
        return None
    if metric == "edp":
        energy = other("energy_uj")
        return None if energy is None else energy * row.value("cycles") / current().clock_mhz / 1e3
    if metric == "energy_uj":
        known = [each for key in ENERGY_PARTS if (each := other(key)) is not None]
        return sum(known) if len(known) == len(ENERGY_PARTS) else None
    if metric == "offchip_energy_uj":
        return _offchip_uj(row)
    system = _system(row)
    if isinstance(system, Unpriced) or _unknown_parts(row, metric):
        return None
    if metric == AREA:
        return sum(part.area_mm2 for part in system)
    if metric == "leakage_energy_uj":
        microseconds = int(row.value("cycles")) / current().clock_mhz
        return sum(part.leakage_mw for part in system) * microseconds / 1e3
    picojoules = dynamic_pj(row, system)
    return None if picojoules is None else picojoules / 1e6


def _needs_flash(row: Row, metric: str) -> bool:
    """A total that left out the flash's own reads would favour the smallest cache."""
    is_total = metric in ("energy_uj", "offchip_energy_uj", "edp")
    return not has_caches(row) or (is_total and not has_l1s(row))


def _unknown_parts(row: Row, metric: str) -> list[str]:
    return unknown.plugins(row) + (unknown.small_parts(row) if metric == AREA else [])


def _offchip_uj(row: Row) -> float | None:
    read, written = row.value("memory_read_bytes"), row.value("memory_write_bytes")
    if read is None or written is None:
        return None
    table = current()
    pj = read * table.memory_read_pj_per_byte + written * table.memory_write_pj_per_byte
    return float(pj / 1e6)


def _system(row: Row) -> System | Unpriced:
    known = _systems.setdefault(current(), {})
    if row.machine_json not in known:
        try:
            known[row.machine_json] = system_of(row, current().arrays)
        except Unpriced as lack:
            known[row.machine_json] = lack.with_traceback(None)
    return known[row.machine_json]


def assumptions(rows: Iterable[Row], metrics: Collection[str]) -> list[str]:
    """The notes that go with these metrics of these rows: none, unless one is energy or area."""
    priced = [metric for metric in metrics if metric in TITLES]
    if not priced:
        return []
    rows, table = list(rows), current()
    systems = [_system(row) for row in rows if has_caches(row)]
    notes = [
        f"Costs: {table.description.rstrip('.')}. They cover caches, victim caches, scratchpad "
        "and loop buffer, but not the core or the TLBs."
    ]
    if priced != [AREA]:
        notes.append(
            f"The clock is {table.clock_mhz:g} MHz, and off-chip memory takes "
            f"{table.memory_read_pj_per_byte:g} pJ a byte read and "
            f"{table.memory_write_pj_per_byte:g} a byte written, with no idle power."
        )
        if small := sorted({part for row in rows for part in unknown.small_parts(row)}):
            notes.append(f"The energy that {' or '.join(small)} itself takes is left out.")
    if any(has_caches(row) and not has_l1s(row) for row in rows):
        notes.append("A microcontroller's flash and RAM themselves are left out.")
    composed = {part.composed for each in systems if isinstance(each, System) for part in each}
    if CAM_TAGS in composed:
        notes.append(f"An L1 of over 8 ways, or a fully associative cache, is {CAM_TAGS}.")
    if RAM_TAGS in composed:
        notes.append(f"An L1 that CACTI refuses is {RAM_TAGS}.")
    return [*notes, *why_missing(rows, priced)]


def why_missing(rows: Iterable[Row], metrics: Collection[str]) -> list[str]:
    """A sentence for each reason that some of these rows lack a metric of energy or area."""
    gaps = [(row, m) for row in rows for m in metrics if m in TITLES and value(row, m) is None]
    lacking = [(row, metric) for row, metric in gaps if not _unknown_parts(row, metric)]
    systems = [_system(row) for row, metric in lacking if not _needs_flash(row, metric)]
    notes = ["CACTI has no model of a microcontroller's flash."] * (len(systems) < len(lacking))
    if parts := sorted({part for gap in gaps for part in _unknown_parts(*gap)}):
        notes.append(f"The cost of {' and of '.join(parts)} is not known.")
    if any(isinstance(each, System) for each in systems):
        notes.append("Rows from gem5 or an older pkbench lack counts that energy needs.")
    for refused, words in (
        (True, "CACTI has no answer for {}."),
        (False, f"The table lacks {{}}; {current().cure_for_gaps}."),
    ):
        shapes = sorted(
            {e.shape for e in systems if isinstance(e, Unpriced) and e.refused == refused}
        )
        named = [
            f"{kind} ({', '.join(map('{} = {}'.format, KINDS[kind], sizes))})"
            for kind, sizes in shapes[:_MOST_SHAPES_NAMED]
        ]
        if named:
            notes.append(
                words.format(", ".join(named) + " and others" * (len(shapes) > len(named)))
            )
    return notes
