"""`--region kernel` holds the public-key operation, and none of the reading or hashing."""

import pytest
from support import kernels

from pkbench import catalog
from pkbench.backends import fast
from pkbench.job import Job
from pkbench.machine import load_machine

EVERY_KERNEL = [
    workload.info.name
    for workload in catalog.select(["public-key", "protocols"])
    if workload.info.name.endswith((".1024", ".k163"))
]


def instructions(program, region):
    return fast.run(Job(program, (load_machine(),), region)).counters[0].instructions


@pytest.mark.parametrize("name", EVERY_KERNEL)
def test_the_region_is_most_of_a_kernel_with_no_file_to_hash(name):
    program = kernels.run(name)[1]
    if "input.asc" in program.files:
        program = kernels.with_files(program, {"input.asc": b"short"})
    whole = instructions(program, "whole")
    assert 0.6 * whole < instructions(program, "kernel") < whole - 10_000


@pytest.mark.parametrize("name", ["dssign.1024", "ec-sign.k163"])
def test_the_region_does_not_grow_with_the_file(name):
    program = kernels.run(name)[1]
    short = kernels.with_files(program, {"input.asc": b"short"})
    assert instructions(program, "kernel") == pytest.approx(instructions(short, "kernel"), rel=1e-3)
