"""What plug-ins and cores declare, priced with the shipped table."""

import json

import pytest
from support.extensions import machine, plugin
from support.results import result

from pkbench.store.records import machine_columns
from pkbench_analysis.energy import metrics, parts, technology, unknown

RAMS = technology.shipped(technology.USUAL).arrays
COUNTS = {
    **{"instructions": 1000, "icache_accesses": 1000, "loads": 300, "dcache_accesses": 400},
    **{"stores": 100, "icache_misses": 10, "dcache_misses": 5, "writebacks": 0},
    **{"memory_read_bytes": 480, "memory_write_bytes": 0},
    **dict.fromkeys(("victim_hits", "prefetches", "icache_prefetches", "scratchpad_accesses"), 0),
    **dict.fromkeys(("l2_accesses", "l2_misses", "l2_writes"), 0),
}
UNIT = """
    Own() : Instruction(0) { storage(200); area_mm2(0.25); energy_pj(40); }
    std::uint64_t execute(std::uint32_t a, std::uint32_t) override { return a; }
"""


def row(on, **counters):
    stored = machine_columns(on)
    return result(**COUNTS)._replace(**stored, plugin_counters=json.dumps(counters))


def added(extended, plain, metric):
    return extended.value(metric) - plain.value(metric)


def ram(size):
    return RAMS["ram", (size,)]


def test_each_cache_pays_for_its_own_storage():
    sizes = {"l1__icache_bytes": "32KB", "l1__dcache_bytes": "16KB"}
    plain = row(machine("xscale", **sizes))
    keys = {"srrip__bits": 8, "l1__replacement": "srrip"}
    plugged = row(machine("xscale", plugin("srrip"), **sizes, **keys))
    # A byte for each line of 32 bytes.
    code, data = ram(1024), ram(512)
    assert added(plugged, plain, "area_mm2") == pytest.approx(code.area_mm2 + data.area_mm2)
    picojoules = 1000 * (code.read_pj + code.write_pj) + 400 * (data.read_pj + data.write_pj)
    assert added(plugged, plain, "dynamic_energy_uj") == pytest.approx(picojoules / 1e6)
    nanojoules = (code.leakage_mw + data.leakage_mw) * plain.cycles / 400
    assert added(plugged, plain, "leakage_energy_uj") == pytest.approx(nanojoules / 1e3)
    assert "costs" not in plugged.machine


def test_a_prefetcher_is_priced_at_its_degree_and_by_its_own_count_of_uses():
    members = "Own() { storage(256 * degree); }"
    keys = {"icache__prefetch": "deep", "icache__prefetch_degree": 4}
    on = machine("xscale", plugin("deep", members, "Prefetcher"), **keys)
    plugged, plain = row(on, **{"icache.deep.uses": 7}), row(machine("xscale"))
    assert added(plugged, plain, "area_mm2") == pytest.approx(ram(1024).area_mm2)
    each_pj = ram(1024).read_pj + ram(1024).write_pj
    assert added(plugged, plain, "dynamic_energy_uj") == pytest.approx(7 * each_pj / 1e6)


def test_an_instruction_adds_its_logic_and_each_use():
    plain = row(machine("xscale"))
    plugged = row(machine("xscale", plugin("unit", UNIT)), **{"core.unit.uses": 50})
    assert added(plugged, plain, "area_mm2") == pytest.approx(0.25 + ram(256).area_mm2)
    each_pj = 40 + ram(256).read_pj + ram(256).write_pj
    assert added(plugged, plain, "dynamic_energy_uj") == pytest.approx(50 * each_pj / 1e6)
    assert not unknown.unpriced_changes(["area_mm2"], ["core.instructions"])


def test_logic_that_is_not_declared_is_not_free():
    plugged = row(machine("xscale", plugin("clmul")), **{"core.clmul.uses": 50})
    assert [key for key in metrics.TITLES if plugged.value(key)] == ["offchip_energy_uj"]
    assert metrics.why_missing([plugged], ["area_mm2"]) == [
        "The cost of the plug-in clmul is not known."
    ]


@pytest.mark.parametrize(
    ("size", "priced"), [(0.5, 128), (128, 128), (129, 192), (192, 192), (193, 256), (1025, 1536)]
)
def test_storage_is_rounded_up(size, priced):
    assert parts.storage(RAMS, size).area_mm2 == ram(priced).area_mm2


def test_a_total_needs_the_core():
    costs = {"core__area_um2": 500_000, "core__energy_fj": 3000}
    plain, given = row(machine("xscale")), row(machine("xscale", **costs))
    assert plain.value("total_area_mm2") is plain.value("total_energy_uj") is None
    assert "core.area_um2" in metrics.why_missing([plain], ["total_area_mm2"])[0]
    assert "area_um2" not in plain.machine_json
    assert given.value("total_area_mm2") == pytest.approx(plain.value("area_mm2") + 0.5)
    core_uj = 3 * given.cycles / 1e6
    assert given.value("total_energy_uj") == pytest.approx(plain.value("energy_uj") + core_uj)

    ibex = machine("ibex", **costs)
    assert ibex.reference == "rtl"
    assert row(ibex).value("total_area_mm2") == 0.5
    assert row(ibex).value("core_energy_uj") == pytest.approx(core_uj)
    assert row(ibex).value("total_energy_uj") is None


def test_an_extension_of_the_core_is_not_free_either():
    assert unknown.unpriced_changes(["total_area_mm2"], ["core.extensions"])
    assert not unknown.unpriced_changes(["total_area_mm2"], ["core.extensions", "core.area_um2"])
