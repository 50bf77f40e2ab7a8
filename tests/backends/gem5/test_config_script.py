"""The parts of the config script that can be tested with no gem5."""

import json
import runpy
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pkbench.backends import fast
from pkbench.backends.gem5 import support
from pkbench.backends.gem5.config_script import CONFIG
from pkbench.job import Job
from pkbench.machine import load_machine, machine_path
from pkbench.program import Program

limits, probe = (
    SimpleNamespace(**runpy.run_path(str(CONFIG / f"{name}.py"))) for name in ("limits", "probe")
)


def by_hand(*arguments):
    command = [sys.executable, "-m", "pkbench.backends.gem5.keys", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_by_hand_the_script_gets_a_machine_file_and_its_settings(tmp_path):
    (tmp_path / "mine.toml").write_text('[l1]\ndcache_bytes = "48KB"\nways = "Full"\n')
    read = json.loads(by_hand(tmp_path / "mine.toml", "memory.beat_cycles=3").stdout)
    assert (read["memory.beat_cycles"], read["memory.latency"]) == (3, 24)
    assert limits.size_and_ways(read, "dcache") == (48 << 10, 1536)
    assert limits.refusals(read) == []


def test_by_hand_the_script_gets_a_stored_machine(tmp_path):
    machine = load_machine(None, {"l1.replacement": "plru", "icache.ways": 2, "l2.bytes": "8KB"})
    (tmp_path / "row.json").write_text(machine.to_json())
    read = json.loads(by_hand(tmp_path / "row.json").stdout)
    assert read == {key: machine.value(key) for key in limits.KNOWN}


def test_by_hand_a_bad_setting_is_named():
    done = by_hand("", "l1.wais=2")
    assert (done.returncode, "did you mean l1.ways?" in done.stderr) == (1, True)


def test_a_key_that_the_script_does_not_know_is_refused_only_if_it_changes_the_machine():
    with_l2 = load_machine(None, {"l2.bytes": "8KB"})
    assert support.refusals(with_l2) == []
    (refusal,) = support.refusals(with_l2.with_values({"l2.replacement": "fifo"}))
    assert "l2.replacement = fifo" in refusal


def test_a_cortex_m_is_refused_for_its_core_alone():
    (refusal,) = support.refusals(load_machine(machine_path("cc2650")))
    assert "core.model = cortex-m3" in refusal


def test_the_probes_guest_has_the_length_and_the_time_that_it_assumes():
    job = Job(Program(probe.elf(), ("probe.elf",)), (load_machine(),))
    (engine,) = fast.run(job).counters
    cycles = engine.instructions + engine.stall_core + engine.stall_branch
    assert probe.findings(engine.instructions, cycles) == {"counts_svc": True, "btb_learns": True}
    # A mispredict in each of its 64 rounds costs 4 cycles more than the bubble of a jump.
    assert not any(probe.findings(engine.instructions - 1, cycles + 60 * 4).values())


def sim_object(*parameters):
    """Like gem5's own, it refuses a parameter that it does not have."""

    class SimObject:
        _params = parameters

        def __init__(self, **given):
            for name, value in given.items():
                setattr(self, name, value)

        def __setattr__(self, name, value):
            assert name in parameters
            super().__setattr__(name, value)

    return SimObject


@pytest.mark.parametrize(
    ("ways", "child"),
    [((), ()), (("associativity",), ()), (("associativity",), ("conditionalBranchPred",))],
    ids=["24.0", "24.1", "25.1"],
)
def test_the_predictor_is_built_for_each_version_of_the_api(monkeypatch, ways, child):
    unit = ("btb", "ras", "indirectBranchPred")
    objects = SimpleNamespace(
        SimpleBTB=sim_object("numEntries", "instShiftAmt", *ways),
        BranchPredictor=sim_object("instShiftAmt", *unit, *child),
        LocalBP=sim_object(
            "localPredictorSize", "localCtrBits", "instShiftAmt", *(() if child else unit)
        ),
    )
    monkeypatch.setitem(sys.modules, "m5", SimpleNamespace(objects=objects))
    monkeypatch.setitem(sys.modules, "m5.params", SimpleNamespace(NULL=None))
    monkeypatch.setitem(sys.modules, "limits", limits)
    core = runpy.run_path(str(CONFIG / "minor_core.py"))
    predictor = core["_predictor"](load_machine().values, core["BTB_HAS_WAYS"])
    bimodal = predictor.conditionalBranchPred if child else predictor
    assert bimodal.localPredictorSize == 8192 * 2
    assert vars(predictor.btb).get("associativity") == (4 if ways else None)
    assert predictor.ras is None
