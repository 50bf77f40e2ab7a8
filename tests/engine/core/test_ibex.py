"""Ibex against the stall cycles in the "Pipeline Details" of its manual, and rules of its RTL."""

import random

import pytest
from support import riscv
from support.riscv_loops import stalls_of

from pkbench.backends import fast, rtl
from pkbench.job import Job

ODD = "c.nop\n"  # What follows it starts in the middle of a word.


# Each pair is the stalls of the core and of the branch. The manual leaves the writeback stage out.
@pytest.mark.parametrize(
    ("body", "small", "maxperf"),
    [
        ("add a0, a1, a2\nadd a0, a0, a0", (0, 0), (0, 0)),
        ("mul a0, a1, a2\nadd a0, a0, a0", (2, 0), (0, 0)),
        ("mulhsu a0, a1, a2", (3, 0), (1, 0)),
        # The manual has 37 stalls, but the divider's states take 37 cycles in all.
        ("li a2, 3\nrem a0, a1, a2", (36, 0), (36, 0)),
        ("div a0, a1, zero", (1, 0), (1, 0)),
        ("lw a0, 0(sp)\nsw a1, 4(sp)", (2, 0), (0, 0)),
        ("lw a0, 0(sp)\nadd a1, a0, a0", (1, 0), (1, 0)),
        ("lw a0, 2(sp)", (2, 0), (1, 0)),
        ("sh a0, 1(sp)", (1, 0), (0, 0)),
        ("sh a0, 3(sp)", (2, 0), (1, 0)),
        ("j 1f\nnop\n1:", (0, 1), (0, 1)),
        (f"j 1f\n{ODD}1: add a0, a1, a2\n{ODD}", (0, 2), (0, 2)),
        (f"j 1f\n{ODD}1:\n{ODD}", (0, 1), (0, 1)),
        ("bne a0, a0, 1f\n1:", (0, 0), (0, 0)),
        ("beq a0, a0, 1f\nnop\n1:", (0, 2), (0, 1)),
        ("fence.i", (0, 1), (0, 1)),
        ("csrw mscratch, a0\ncsrr a0, mstatus\ncsrci mstatus, 8", (0, 0), (0, 0)),
        ("csrw mie, zero", (2, 0), (2, 0)),
    ],
)
def test_an_instruction_takes_its_cycles(body, small, maxperf):
    for name, (core, branch) in (("ibex", small), ("ibex-maxperf", maxperf)):
        assert stalls_of(body, name) == {"core": core, "branch": branch, "icache": 0, "dcache": 0}


def test_wait_states_delay_each_word_that_is_fetched():
    wide, narrow = (
        stalls_of(instruction * 8, "ibex", **{"memory.wait_states": 3})
        for instruction in ("nop\n", ODD)
    )
    assert (wide["icache"], narrow["icache"]) == (8 * 3, 4 * 2)


def test_a_load_waits_for_its_answer_while_fetching_gets_ahead():
    found = stalls_of("lw a0, 0(sp)", "ibex", **{"memory.wait_states": 3})
    # It takes 5 cycles, and a word 4, so the next instruction is there 3 cycles sooner than it
    # would be, and the one after it 1.
    assert found == {"core": 1, "branch": 0, "icache": -1, "dcache": 3}


def test_an_extension_takes_the_cycles_of_its_key():
    keys = {"core.extensions": "zbc", "zbc.cycles": 7}
    assert stalls_of("clmul a0, a1, a2", "ibex", **keys)["core"] == 6


RARE = [
    *("csrw mie, zero", "csrsi mstatus, 2", "csrci mstatus, 2", "fence.i"),
    *("fence", "lw a0, 0(sp)", "sw a1, -261(sp)", "lh a1, -513(sp)", "csrw mscratch, a0", ODD),
    *("div a2, a0, a1", "bne a0, a1, 1f\nnop\n1:", "beq a3, a3, 1f\n.space 22\n1:"),
]


@pytest.mark.parametrize("name", ["ibex", "ibex-maxperf"])
def test_rare_instructions_and_other_caches_take_the_rtls_cycles(name):
    body = "\n".join(random.Random(1).choices(RARE, k=300))
    program = riscv.assembled(
        f"li s0, 2\n0: {body}\naddi s0, s0, -1\nbnez s0, 0b\nli a0, 0{riscv.EXIT}"
    )
    small = {"l1.icache_bytes": 256, "l1.dcache_bytes": 256, "l1.ways": 2}
    quick = {"l1.replacement": "lru", "l1.line_bytes": 16, "memory.latency": 1}
    for keys in ({}, {"memory.wait_states": 2}, small, small | quick):
        job = Job(program, (riscv.machine(name, **keys),), "whole")
        rtl.prepare(job.machines)
        assert fast.run(job).counters[0].cycles == rtl.run(job).counters[0].cycles, keys
