"""The study of cures for instruction stalls, on made-up rows."""

import pytest
from support.results import policy, result

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.studies.designs.cures import study
from pkbench_analysis.studies.designs.exhibits import designs

UNUSED = ("victim_hits", "prefetches", "icache_prefetches", "scratchpad_accesses")
COUNTS = {
    **dict.fromkeys((*UNUSED, "l2_accesses", "l2_misses", "l2_writes", "memory_write_bytes"), 0),
    **dict.fromkeys(("stall_dcache", "stall_core", "stall_tlb", "stall_branch"), 0),
    **{"instructions": 100, "icache_accesses": 100, "icache_misses": 0, "dcache_misses": 0},
    **{"loads": 0, "stores": 0, "dcache_accesses": 0, "memory_read_bytes": 0},
}
# Each machine's cycles on two workloads.
CYCLES = [
    ({}, 1000, 1000),
    ({"l1.icache_bytes": 8192}, 200, 800),
    ({"icache.prefetch": "next-line"}, 900, 900),
    ({"icache.victim_lines": 16}, 700, 700),
    ({"icache.victim_lines": 64}, 600, 600),
    ({"scratchpad.bytes": 4096}, 100, 900),
    # It is the fastest, but larger than the 8 KB I-cache.
    ({"scratchpad.bytes": 32768}, 100, 100),
    # Two cures at once are not the study's question.
    ({"scratchpad.bytes": 4096, "icache.prefetch": "next-line"}, 100, 100),
]
ROWS = [
    result(name, l1=2048, machine=machine, stall_icache=cycles - 100, **COUNTS)
    for machine, *both in CYCLES
    for name, cycles in zip("ab", both, strict=True)
]


def test_the_fastest_of_each_kind_within_a_larger_caches_area_is_ranked():
    found = study([*ROWS, *(row._replace(workload="c") for row in ROWS[:6:2])])
    (budget,) = found.budgets
    ranked = {c.title: c.gains["Classic"].time for c in found.within(budget, "Classic")}
    assert list(ranked) == ["4 KB scratchpad", "8 KB I-cache", "64-line I-victim cache"]
    assert list(ranked.values()) == pytest.approx([0.3, 0.4, 0.6])
    assert [cure.title for cure in found.unpriced] == ["next-line I-prefetch"]
    assert "(next-line I-prefetch, 4 KB scratchpad)" in " ".join(found.left_out)
    assert "Left out of every mean, for lack of a point: c." in found.notes


def test_a_users_policy_is_a_cure_at_each_value_of_its_parameter():
    plugged = [
        result(name, l1=2048, machine=machine, stall_icache=100 * bits, **COUNTS)
        for name in "ab"
        for bits in (1, 2)
        for machine in [
            {"plugins": (policy("mine"),), "icache.replacement": "mine", "mine.bits": bits}
        ]
    ]
    own = [cure for cure in study([*ROWS, *plugged]).unpriced if cure.kind == "mine"]
    assert {cure.title: cure.gains["Classic"].time for cure in own} == pytest.approx(
        {"mine I-cache, mine.bits = 1": 0.2, "mine I-cache": 0.3}
    )
    assert [cure.gains["Classic"].energy for cure in own] == [None, None]
    assert faults(next(designs([*ROWS, *plugged]))) == []


def test_the_table_has_a_cell_for_each_column():
    _, table, _ = designs(ROWS)
    assert ["4 KB scratchpad", "0.300"] in [[row[2], row[4]] for row in table.cells()]


def test_the_finding_names_the_winner():
    *_, finding = designs(ROWS)
    assert "is the 4 KB scratchpad in 0.15 mm²" in finding.headline


def test_rows_without_the_designs_or_their_energy_give_no_study():
    with pytest.raises(Unsupported, match="pkbench sweep designs"):
        study(ROWS[:6])
    with pytest.raises(Unsupported, match="lack counts"):
        study([row._replace(icache_accesses=None) for row in ROWS])
