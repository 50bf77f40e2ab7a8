"""The parts of the config script that can be tested with no gem5."""

import runpy
import sys
from types import SimpleNamespace

import pytest

from pkbench.backends import fast
from pkbench.backends.gem5.installation import CONFIG
from pkbench.job import Job
from pkbench.machine import load_machine, machine_keys
from pkbench.program import Program

machine_file, limits, probe = (
    SimpleNamespace(**runpy.run_path(str(CONFIG / f"{name}.py")))
    for name in ("machine_file", "limits", "probe")
)


@pytest.mark.parametrize(
    "content",
    [
        b'[l1]\nicache_bytes = "48KB"\nways = 3\ndcache_bytes = 96\n',
        b'\xef\xbb\xbfformat = 1\r\n\r\n[L1]\r\nICache_Bytes = " 2 KiB"\r\nreplacement = "LRU"\r\n',
        'l1.ways = "Full"\nmemory.latency = 96\n'.encode("utf-16"),
    ],
)
def test_by_hand_a_machine_file_means_what_it_means_to_pkbench(tmp_path, content):
    path = tmp_path / "mine.toml"
    path.write_bytes(content)
    machine = load_machine(path, {"memory.beat_cycles": 3})
    read = machine_file.load(path, ["memory.beat_cycles=3"])
    assert read == {key: machine.value(key) for key in read}
    assert limits.refusals(read) == []
    dcache = machine.caches["dcache"]
    assert limits.size_and_ways(read, "dcache") == (dcache.bytes, dcache.ways)


def test_a_stored_machine_means_what_it_means_to_pkbench(tmp_path):
    settings = {"l1.replacement": "plru", "icache.ways": 2, "l2.bytes": "8KB"}
    machine = load_machine(None, settings | {"dcache.prefetch": "stride"})
    (tmp_path / "row.json").write_text(machine.to_json())
    read = machine_file.load(tmp_path / "row.json", [])
    assert read == {key: machine.value(key) for key in read}
    assert set(machine_file.OPTIONAL) <= set(machine_keys())


@pytest.mark.parametrize(
    "setting",
    ["l1.wais=2", "l3.bytes=1MB", "l1.ways=-1", "l1.hit_cycles=2", "dcache.replacement=srrip"],
)
def test_by_hand_a_bad_setting_is_named(setting):
    refusals = limits.refusals(machine_file.load(None, [setting]))
    assert setting.partition("=")[0] in "".join(refusals)


def test_a_cortex_m_is_refused_for_what_it_is():
    (refusal,) = limits.refusals(machine_file.complete({"core.model": "cortex-m4"}))
    assert "no M-profile core" in refusal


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
