"""Holds the engine to gem5's committed measurements, with no gem5 present."""

import pytest
from support import gem5_rules
from support.timing_rules import RULES

from pkbench.backends import fast
from pkbench.build import toolchain
from pkbench.job import Job
from pkbench.sweep import plan
from pkbench.sweep.experiment import load_experiment
from pkbench.validate import reference
from pkbench_analysis.studies.agreement.errors import Pair, cycles_without_tlb, verdicts

EXPERIMENTS = ("validation", "validation-held-out")
REMEASURE = "measure it again on gem5, as docs/gem5.md says"


def points_of(experiment):
    return {
        (request.workload.info.name, request.build, machine.id)
        for request in plan.plan(load_experiment(experiment))
        for machine in request.machines
    }


def point(measurement):
    return measurement.workload, measurement.build, measurement.machine_id


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_each_rule_costs_what_it_costs_on_gem5(rule):
    gem5 = gem5_rules.recorded()[rule.name]
    program = rule.program(gem5_rules.ITERATIONS)
    today = (gem5_rules.code_sha256(program), rule.machine.id)
    assert today == (gem5["code_sha256"], gem5["machine_id"]), REMEASURE
    (engine,) = fast.run(Job(program, (rule.machine,))).counters
    assert engine.instructions == int(gem5["instructions"])
    # The cold start may differ a little. One cycle in every tenth iteration may not.
    excess = (cycles_without_tlb(engine) - int(gem5["cycles"])) / gem5_rules.ITERATIONS
    assert excess == pytest.approx(rule.overlap, abs=0.1)
    for name in ("icache_misses", "dcache_misses", "writebacks"):
        assert abs(getattr(engine, name) - int(gem5[name])) <= 2


def test_every_validation_point_is_measured_and_no_other():
    measured = [point(each) for each in reference.read(reference.SHIPPED)]
    assert sorted(measured) == sorted(set().union(*map(points_of, EXPERIMENTS)))
    calibration, held_out = ({name for name, _, _ in points_of(each)} for each in EXPERIMENTS)
    assert not calibration & held_out
    assert 2 * len(held_out) >= len(calibration)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_whole_workloads_meet_the_targets(experiment):
    wanted = points_of(experiment)
    measurements = [each for each in reference.read(reference.SHIPPED) if point(each) in wanted]
    replays = reference.replay(measurements)
    stale = sorted({each.measurement.workload for each in replays if each.counters is None})
    if stale and toolchain.compiler() != measurements[0].compiler:
        pytest.skip(f"the measurements are of binaries from {measurements[0].compiler}")
    assert not stale, f"the binary or the inputs have changed: {REMEASURE}"
    pairs = [Pair("", "", "", 1, "", each.counters, each.measurement) for each in replays]
    found = verdicts(pairs)
    assert len(found) == 5
    assert [verdict for verdict in found if not verdict.met] == []
