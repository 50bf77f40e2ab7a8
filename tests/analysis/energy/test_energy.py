"""Energy and area, from a table of round numbers whose sums are worked out here."""

import csv

import pytest
from support.results import SIZES, policy, result, write_database

from pkbench.api.technology import energy as priced
from pkbench.api.technology import load_technology
from pkbench.errors import PkbenchError
from pkbench.machine import load_machine
from pkbench.store.records import machine_columns
from pkbench_analysis.energy import metrics, technology
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.selection import Condition
from pkbench_analysis.studies.compare.comparison import compare

TABLE = """
description = "Round numbers"
clock_mhz = 100
memory_read_pj_per_byte = 100
memory_write_pj_per_byte = 200
l1 = [
  { bytes = "1KB", ways = 4, line_bytes = 32, read_pj = 10, write_pj = 20, leakage_mw = 1, area_mm2 = 1 },
  { bytes = "2KB", ways = 4, line_bytes = 32, read_pj = 11, write_pj = 21, leakage_mw = 2, area_mm2 = 2 },
  { bytes = "4KB", ways = 4, line_bytes = 32, read_pj = 90, write_pj = 90, leakage_mw = 4, area_mm2 = 4 },
  { bytes = "1KB", ways = 2, line_bytes = 32, refused = true },
]
l2 = [{ bytes = "8KB", ways = 8, line_bytes = 32, read_pj = 50, write_pj = 70, leakage_mw = 8, area_mm2 = 8 }]
ram = [
  { bytes = 128, read_pj = 1, write_pj = 2, leakage_mw = 0.1, area_mm2 = 0.1 },
  { bytes = "1KB", read_pj = 3, write_pj = 4, leakage_mw = 0.5, area_mm2 = 0.5 },
  { bytes = "2KB", read_pj = 5, write_pj = 6, leakage_mw = 0.9, area_mm2 = 0.9 },
]
cam = [
  { entries = 16, read_pj = 7, write_pj = 1, leakage_mw = 0.2, area_mm2 = 0.2 },
  { entries = 32, read_pj = 9, write_pj = 1, leakage_mw = 0.3, area_mm2 = 0.3 },
]
"""  # noqa: E501
COUNTS = {
    **{"instructions": 1000, "icache_accesses": 1000, "icache_misses": 10},
    **{"loads": 300, "stores": 100, "dcache_accesses": 400, "dcache_misses": 5, "writebacks": 2},
    **{"memory_read_bytes": 15 * 32, "memory_write_bytes": 2 * 32},
    **dict.fromkeys(("victim_hits", "prefetches", "icache_prefetches", "scratchpad_accesses"), 0),
    **dict.fromkeys(("l2_accesses", "l2_misses", "l2_writes"), 0),
}
# Words read and written, then the eight words of each line that is filled or written back.
PLAIN_PJ = 1300 * 10 + 100 * 20 + 15 * 8 * 20 + 2 * 8 * 10


def row(machine=None, **columns):
    return result(machine={"l1.ways": 4} | (machine or {}), **COUNTS | columns)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "round.toml"
    path.write_text(TABLE)
    with priced(path):
        yield path


def test_energy_is_dynamic_leakage_and_off_chip(table):
    plain = row()
    # Two caches leak 2 mW for cycles / 100 microseconds, which gives nanojoules.
    parts = [PLAIN_PJ / 1e6, 2 * plain.cycles / 100 / 1e3, (480 * 100 + 64 * 200) / 1e6]
    assert [plain.value(key) for key in metrics.ENERGY_PARTS] == pytest.approx(parts)
    assert plain.value("energy_uj") == pytest.approx(sum(parts))
    assert plain.value("area_mm2") == 2


@pytest.mark.parametrize(
    ("machine", "counts", "more_pj", "area"),
    [
        # Three more lines come in.
        (
            {"icache.prefetch": "next-line"},
            {"prefetches": 3, "icache_prefetches": 3, "memory_read_bytes": 18 * 32},
            3 * 8 * 20,
            None,
        ),
        # Two of the five D-misses are stores that bring no line in.
        ({"dcache.allocate": "read"}, {"memory_read_bytes": 13 * 32}, -2 * 8 * 20, 2),
        # The L2 is read 15 times and for one eviction, and written by 6 fills and 2 write-backs.
        (
            {"l2.bytes": 8192},
            {"l2_accesses": 15, "l2_misses": 6, "l2_writes": 2}
            | {"memory_read_bytes": 6 * 32, "memory_write_bytes": 32},
            16 * 50 + 8 * 70,
            10,
        ),
        # Each of 10 I-misses searches the CAM and moves a line there; 4 of them read one back.
        (
            {"icache.victim_lines": 4},
            {"victim_hits": 4, "memory_read_bytes": 11 * 32},
            10 * (7 + 8 * 10 + 8 * 2 + 1) + 4 * 8 * 1,
            2.3,
        ),
        # 500 fetches, 75 loads and 25 stores go to the scratchpad instead.
        (
            {"scratchpad.bytes": 1024},
            {"scratchpad_accesses": 600, "icache_accesses": 500, "dcache_accesses": 300},
            575 * (3 - 10) + 25 * (4 - 20),
            2.5,
        ),
        # Two sets, each with a CAM.
        (
            {"icache.ways": 32, "l1.icache_bytes": 2048},
            {},
            1000 * (9 + 5 - 10) + 10 * (8 * 6 + 1 - 8 * 20),
            1 + 0.9 + 2 * 0.3,
        ),
        # CACTI refused it: both ways' tags are read from a RAM of 32 words.
        ({"icache.ways": 2}, {}, 1000 * (2 + 3 - 10) + 10 * (8 * 4 + 2 - 8 * 20), 1.6),
    ],
)
def test_each_mechanism_costs_what_its_counts_say(table, machine, counts, more_pj, area):
    changed = row(machine, **counts)
    assert changed.value("dynamic_energy_uj") * 1e6 == pytest.approx(PLAIN_PJ + more_pj)
    assert changed.value("area_mm2") == pytest.approx(area)


def test_what_cannot_be_priced_is_missing_and_says_why(table):
    for lacking, area, reason in (
        (result(machine={"l1.ways": 4}), 2, "lack counts that energy needs"),
        (row({"l1.ways": 1}), None, "lacks l1 (bytes = 1024, ways = 1, line_bytes = 32)"),
        (row()._replace(icache_bytes=0), None, "flash"),
    ):
        assert (lacking.value("energy_uj"), lacking.value("area_mm2")) == (None, area)
        assert reason in " ".join(metrics.assumptions([lacking], ["energy_uj"]))


def test_a_flash_cache_is_priced_but_the_flash_behind_it_is_not(table):
    flash = {"core.model": "cortex-m4", "flash.cache_bytes": 1024, "flash.cache_ways": 4}
    cached = row()._replace(
        **machine_columns(load_machine(None, flash | {"flash.width_bytes": 32}))
    )
    assert cached.value("area_mm2") == 1
    assert cached.value("dynamic_energy_uj") == pytest.approx((1000 * 10 + 10 * 8 * 20) / 1e6)
    assert cached.value("energy_uj") is None
    assert (
        "no model of a microcontroller's flash" in metrics.why_missing([cached], ["energy_uj"])[0]
    )


def test_a_loop_buffer_is_a_small_ram(table):
    counted = '{"loop_buffer.hits": 500, "loop_buffer.fills": 20}'
    buffered = row({"loop_buffer.bytes": 128}, plugin_counters=counted)
    assert buffered.value("area_mm2") == pytest.approx(2.1)
    assert buffered.value("dynamic_energy_uj") == pytest.approx((PLAIN_PJ + 500 + 20 * 2) / 1e6)


def test_a_part_of_unknown_size_is_not_free(table):
    plugged = row({"plugins": (policy("mine"),), "icache.replacement": "mine"})
    known = [metric for metric in metrics.TITLES if plugged.value(metric) is not None]
    assert known == ["offchip_energy_uj"]
    assert metrics.why_missing([plugged], ["energy_uj"]) == [
        "The cost of the plug-in mine is not known."
    ]
    for machine, part in (
        ({"dcache.prefetch": "stride"}, "the stride prefetcher"),
        ({"dcache.write": "through", "dcache.write_buffer_entries": 8}, "the write buffer"),
    ):
        assert row(machine).value("area_mm2") is None
        assert part in metrics.why_missing([row(machine)], ["area_mm2"])[0]


def test_a_tables_own_arrays_are_not_mixed_with_another_technologys(tmp_path):
    path = tmp_path / "mine.toml"
    own = "l1 = [{ bytes = 1024, ways = 4, line_bytes = 32, read_pj = 1, write_pj = 1, "
    own += 'leakage_mw = 1, area_mm2 = 0.001 }]\nbase = "90nm-lstp"\n'
    rows, usual = [row(), row(l1=2048), row(dcache=2048)], row(l1=2048).value("area_mm2")
    path.write_text(own)
    with priced(path):
        assert [each.value("area_mm2") for each in rows] == [0.002, None, None]
        with pytest.raises(AnalysisError, match="another technology"):
            compare(rows, [Condition("l1", ("1024",))], "area")
    path.write_text(f"{own}same_technology = true")
    with priced(path):
        assert [each.value("area_mm2") for each in rows[:2]] == [0.002, usual]


def test_compare_figures_and_advise_take_the_metric_and_state_the_assumptions(table, pkbench):
    misses = {1024: 10, 2048: 1, 4096: 0}
    rows = [
        row(l1=size, icache_misses=n, dcache_misses=0, writebacks=0)._replace(
            memory_read_bytes=32 * n, memory_write_bytes=0
        )
        for size, n in misses.items()
    ]
    folder = table.parent
    flags = ("--db", write_database(folder / "r.db", rows), "--energy", table, "--out", folder)
    assert pkbench("compare", "--baseline", "l1=1KB", "--metric", "area", *flags)[0] == 0
    assert "dh.1024,l1=4KB,4.0\n" in (folder / "compare.csv").read_text()
    assert "Costs: Round numbers." in (folder / "compare.tex").read_text()

    assert pkbench("figures", "--metric", "offchip_energy", "--format", "csv", *flags)[0] == 0
    with (folder / "sweep-l1-offchip-energy-uj.csv").open() as file:
        lines = list(csv.DictReader(file))
    assert [float(line["offchip_energy_uj"]) for line in lines] == [0.032, 0.0032, 0]
    assert "100 pJ a byte read" in lines[0]["notes"]

    _, out, _ = pkbench("advise", "--within", "100%", "--metric", "dynamic_energy", *flags)
    # 16,600 pJ at 1 KB, 16,568 at 2 KB and 126,000 at 4 KB.
    assert "least dynamic_energy_uj are 2 KB of I-cache and 2 KB of D-cache" in out


def test_a_comparison_keeps_the_table_that_it_was_made_with(table):
    found = compare([row(), row(l1=2048)], [Condition("l1", ("1024",))], "area")
    with technology.applied(None):
        assert found.value(found.lineup.baseline, "dh.1024") == 2
        assert "Round numbers" in " ".join(found.notes())


@pytest.mark.parametrize("name", technology.shipped_names())
def test_a_shipped_table_prices_the_papers_machines_and_larger_costs_more(name):
    with priced(name):
        for ways in (1, 4, 32):
            rows = [row({"l1.ways": ways}, l1=size) for size in SIZES]
            areas = [each.value("area_mm2") for each in rows]
            assert areas == sorted(set(areas))
            assert 0 < rows[0].value("dynamic_energy_uj") < rows[-1].value("dynamic_energy_uj")
    # The reader of users' files accepts it too.
    assert (
        load_technology(technology.TABLES / f"{name}.toml").arrays
        == technology.shipped(name).arrays
    )


def test_a_table_may_change_one_value_of_a_shipped_one(tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text('Base = "90NM-LSTP"\nclock-mhz = 100\n')
    usual = row().value("leakage_energy_uj")
    with priced(path):
        assert row().value("leakage_energy_uj") == pytest.approx(4 * usual)
        assert "the table slow.toml, over CACTI" in metrics.assumptions([row()], ["area_mm2"])[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("clock_mhz = 100", "", "clock_mhz is missing"),
        ("clock_mhz = 100", "clock_mhz = 0", "clock_mhz = 0: should be greater than 0"),
        ("clock_mhz = 100", "clock_mhz = true", "clock_mhz cannot be true"),
        ("clock_mhz = 100", 'base = "7nm"', "not a shipped table"),
        ("read_pj = 7,", "", r"cam\.1: read_pj is missing"),
        ("read_pj = 7,", "read_pj = nan,", "finite"),
        ("read_pj = 7,", "read_nj = 7,", "did you mean read_pj"),
        ("entries = 32", "entries = 16", "cam with entries = 16 is given twice"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, old, new, message):
    path = tmp_path / "bad.toml"
    path.write_text(TABLE.replace(old, new))
    with pytest.raises(PkbenchError, match=message):
        load_technology(path)
