"""The engine's RISC-V cores against their real RTL, on a short share of the calibration seeds."""

import csv
from dataclasses import replace

import pytest
from support.command import pkbench

from pkbench import api
from pkbench.backends.rtl import cores
from pkbench.validate.rtl import comparing, points, tables

MODELLED = ["ibex", "ibex-maxperf", "cv32e40p", "vexriscv"]


@pytest.mark.parametrize("core", MODELLED)
def test_a_core_meets_its_targets(core, tmp_path):
    chosen = ["--machine", core, "-w", "random.?", "-w", "random.1?", "-w", "sha.short"]
    done = pkbench("validate", "--rtl", *chosen, "--out", tmp_path)
    assert done.status == 0, done.out + done.err
    rows = list(csv.DictReader((tmp_path / "rtl-points.csv").read_text().splitlines()))
    assert list(rows[0])[:4] == ["machine", "workload", "cycles", "rtl_cycles"]
    assert len({row["workload"] for row in rows}) == 21
    assert {(row["machine"], row["set"]) for row in rows} == {(core, "calibration")}
    for row in rows:
        margin = 0 if "wait_states" in row["settings"] else 0.015
        assert int(row["cycles"]) == pytest.approx(int(row["rtl_cycles"]), rel=margin, abs=0)


def test_a_wrong_model_fails_at_the_first_instruction_that_it_gets_wrong(monkeypatch, tmp_path):
    """The RTL is given a wait state that the engine is not, so the very first fetch is later."""
    slow = comparing.rtl.support.Settings(wait_states=1)
    monkeypatch.setattr(comparing.rtl.support, "memory_of", lambda machine: slow)
    done = pkbench("validate", "--rtl", "--machine", "ibex", "-w", "random.1", "--out", tmp_path)
    assert done.status == 1
    rows = csv.DictReader((tmp_path / "rtl-differences.csv").read_text().splitlines())
    (row,) = (row for row in rows if row["settings"] == "memory.wait_states=0")
    assert (row["instruction"], row["difference"]) == ("1", "takes 3 cycles, and 4 on the RTL")


def test_python_gives_the_verdict():
    assert api.validate(rtl=True, machine="ibex", workloads=["random.500", "rj.enc.short"]).passed


@pytest.mark.parametrize("core", cores.names())
def test_the_held_out_points_are_many_and_apart(core):
    trials = points.chosen([core], [], calibration=False, all_runs=False)
    held_out = [each for each in trials if each.held_out]
    assert sum(each.workload is None for each in held_out) >= 1000
    assert sum(each.workload is not None for each in held_out) >= 40
    calibration = points.chosen([core], [], calibration=True, all_runs=False)
    assert len(calibration) == len(trials) - len(held_out) > 0
    assert not {each.name for each in calibration} & {each.name for each in held_out}


@pytest.mark.parametrize(
    ("kind", "cycles", "passes"),
    [
        (points.NO_CACHES, [100_000] * 9 + [100_001], False),
        (points.L1S, [100_000] * 9 + [100_999], True),
        (points.L1S, [100_000] * 9 + [98_990], False),
        (points.L1S, [100_210, 99_790], False),
        (points.OWN_CACHES, [100_000] * 9 + [101_400], True),
    ],
)
def test_each_kind_of_memory_has_its_target(kind, cycles, passes):
    trial, theirs = points.Trial("ibex", "random.0", False, 0), comparing.Measured(100_000, 1, "")
    found = [
        comparing.Point(trial, points.Memory(kind, ()), "whole", replace(theirs, cycles=n), theirs)
        for n in cycles
    ]
    assert tables.passes(found) == passes
    assert not tables.passes([replace(found[0], failure="it faulted")])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--rtl", "--machine", "ibx"], "no RTL for 'ibx'"),
        (["--rtl", "-w", "nothing"], "matches 'nothing'"),
        (["--rtl", "--calibration", "-w", "rsae.1024"], "matches 'rsae.1024'"),
        (["--rtl", "--build", "O3"], "--rtl goes only with"),
        (["--calibration"], "need --rtl"),
    ],
)
def test_bad_input_is_refused(flags, said, tmp_path):
    done = pkbench("validate", *flags, "--out", tmp_path)
    assert (done.status, said in done.err) == (2, True), done.err
