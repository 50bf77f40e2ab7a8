"""`pkbench cacti`: with a stand-in for CACTI and, if CACTI_DIR names a build, with the real one."""

import os

import pytest
from support.results import result, write_database

from pkbench.api.technology import load_technology
from pkbench.cacti.asking import Process, array_cost, memory_pj_per_byte
from pkbench_analysis.energy.technology import Cost, shipped, shipped_names

# As CACTI does, it refuses three ways with exit status 0.
STAND_IN = """#!/bin/sh
grep -q '^-associativity 3$' "$2" && exit 0
echo "Total dynamic read energy per access (nJ): 0.002"
echo "Total dynamic write energy per access (nJ): 3e-03"
echo "Total leakage power of a bank (mW): 0.5"
echo "Total gate leakage power of a bank (mW): 0.25"
echo "Cache height x width (mm): 2 x 0.25"
echo "  Data array: Area (mm2): 0.1875"
echo "  Tag array: Area (mm2): 6.25e-02"
"""


def test_only_the_shapes_that_a_database_lacks_are_asked_for(pkbench, tmp_path, monkeypatch):
    program = tmp_path / "cacti"
    program.write_text(STAND_IN)
    program.chmod(0o755)
    monkeypatch.setenv("CACTI_DIR", str(tmp_path))
    machines = ({"scratchpad.bytes": 5000 * 32}, {"l2.bytes": 48 << 10, "l2.ways": 3})
    db = write_database(tmp_path / "r.db", [result(machine=each) for each in machines])
    status, out, _ = pkbench("cacti", "--db", db, "--out", tmp_path / "mine.toml")
    assert (status, out.splitlines()[0]) == (
        0,
        "Asked CACTI about 2 arrays, of which it refused 1.",
    )
    assert load_technology(tmp_path / "mine.toml").arrays == {
        **shipped("90nm-lstp").arrays,
        ("ram", (160000,)): Cost(2, 3, 0.75, 0.25),
        ("l2", (48 << 10, 3, 32)): None,
    }


def test_the_shipped_areas_are_of_32_bit_cams_and_of_sums_of_arrays():
    """The figures are from CACTI run by hand, with `-tag size (b) 32`, and adding its arrays."""
    areas = {
        ("cam", (16,)): 0.00780,
        ("cam", (32,)): 0.01066,
        ("cam", (256,)): 0.04989,
        ("l1", (2048, 1, 32)): 0.0294,
        ("l1", (2048, 4, 32)): 0.0293,
        ("l1", (8192, 4, 32)): 0.1045,
    }
    arrays = shipped("90nm-lstp").arrays
    assert {shape: arrays[shape].area_mm2 for shape in areas} == pytest.approx(areas, 2e-3)


def test_a_technology_that_cacti_lacks_is_refused(pkbench, tmp_path):
    status, _, errors = pkbench("cacti", "--technology", "180nm", "--out", tmp_path / "t.toml")
    assert status == 2
    assert "22nm to 90nm" in errors


@pytest.mark.skipif(not os.environ.get("CACTI_DIR"), reason="CACTI_DIR is not set")
@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_table_is_what_cacti_gives(name):
    table = shipped(name)
    for shape in list(table.arrays)[::40]:
        cost = table.arrays[shape]
        assert array_cost(Process.named(name), shape) == (cost and pytest.approx(cost, 1e-3))
    assert memory_pj_per_byte(writing=False) == pytest.approx(table.memory_read_pj_per_byte, 1e-3)
