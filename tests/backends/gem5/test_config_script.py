"""The parts of the config script that can be tested with no gem5."""

import runpy
import sys
from types import SimpleNamespace

import pytest

from pkbench.backends.gem5.installation import CONFIG
from pkbench.machine import load_machine, machine_keys

machine_file = SimpleNamespace(**runpy.run_path(str(CONFIG / "machine_file.py")))


def values(machine):
    return {key: machine.value(key) for key in machine_keys()}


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
    assert read == values(machine)
    assert machine_file.miss_penalty_cycles(read) == machine.miss_penalty_cycles
    size = machine.l1.dcache_bytes
    assert machine_file.ways(read, size) == machine.l1.ways_of(size)


@pytest.mark.parametrize(
    "setting", ["l1.wais=2", "l1.ways=-1", "l1.hit_cycles=2", "l1.replacement=3"]
)
def test_by_hand_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=setting.partition("=")[0]):
        machine_file.load(None, [setting])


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
    monkeypatch.setitem(sys.modules, "machine_file", machine_file)
    predictor = runpy.run_path(str(CONFIG / "minor_core.py"))["_predictor"](values(load_machine()))
    bimodal = predictor.conditionalBranchPred if child else predictor
    assert bimodal.localPredictorSize == 8192 * 2
    assert vars(predictor.btb).get("associativity") == (4 if ways else None)
    assert predictor.ras is None
