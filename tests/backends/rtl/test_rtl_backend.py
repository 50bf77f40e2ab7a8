"""The RTL harness, against the cores' own counters and manuals, QEMU, and its documented rules."""

import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from support.command import pkbench, query

from pkbench.backends import rtl
from pkbench.backends.rtl import cores, harness, support
from pkbench.bench import qemu
from pkbench.errors import PkbenchError, RunError
from pkbench.job import Job, Limits
from pkbench.machine import load_machine
from pkbench.program import Program
from pkbench.targets.riscv import PICOLIBC
from pkbench.validate.rtl import comparing, points

CORES = cores.names()
EXIT = "li a0, 0; li a7, 93; ecall"
SLOW = {core: {"memory.wait_states": 3} for core in CORES} | {"vexriscv": {"memory.latency": 7}}
L1S = {"l1.icache_bytes": 256, "l1.dcache_bytes": 256, "memory.latency": 24}
LINE_CYCLES = 24 + 2 * 7


@pytest.fixture
def assemble(tmp_path):
    def assembled(text, march="rv32im", **fields):
        source = f".globl _start; .balign 32; _start: la s0, data; {text}; {EXIT}\n"
        source += ".data; .balign 4096; data: .space 8192\n"
        command = [PICOLIBC.cc, f"-march={march}", "-mabi=ilp32", "-misa-spec=2.2", "-nostdlib"]
        command += ["-mno-relax", "-xassembler", "-", "-o", tmp_path / "a.elf"]
        subprocess.run(command, input=source, text=True, check=True)
        return Program((tmp_path / "a.elf").read_bytes(), ("a.elf",), **fields)

    return assembled


def job(program, core, settings=None, region="whole"):
    return Job(program, (support.as_built(core).with_values(settings or {}),), region)


def events(job, *kinds):
    trace = np.frombuffer(rtl.trace(job, job.machines[0], kinds), harness.EVENT)
    return [(address, cycle) for _, address, cycle in trace.tolist()]


def costs(job):
    return np.diff([cycle for _, cycle in events(job, "retired")], prepend=0).tolist()


@pytest.mark.parametrize("core", CORES)
def test_a_random_program_prints_what_it_does_on_qemu(core):
    for seed in (1, 3, 5):
        trial = points.Trial(core, "random", False, seed)
        each = comparing.job_of(trial, trial.memories[-1])
        output = rtl.run(each).output
        assert output.stdout
        assert output == qemu.run(each.program, core=core)


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    "edge", ["nop", "lw t1, 64(s0)", "sw t1, 0(s0)", "div t1, s0, t0", "j 2f; 2:"]
)
def test_a_region_is_the_difference_of_the_cores_own_mcycle(assemble, core, edge):
    program = assemble(
        f"""li t0, 5; {edge}; csrr s1, mcycle
        1: lw t2, 512(s0); mulh t2, t2, t0; addi t0, t0, -1; bnez t0, 1b
        li t0, 3; {edge}; csrr s2, mcycle; sub s2, s2, s1; sw s2, 0(s0)
        li a0, 1; mv a1, s0; li a2, 4; li a7, 64; ecall"""
    )
    for settings in ({}, SLOW[core], *[L1S] * (core != "vexriscv")):
        outcome = rtl.run(job(program, core, settings, "kernel"))
        assert (outcome.counters[0].cycles,) == struct.unpack("<I", outcome.output.stdout)
        assert outcome.counters[0].instructions == 5 * 4 + 3


# The cycles of each instruction, from the pipeline chapter of the core's manual.
@pytest.mark.parametrize(
    ("core", "load", "multiply", "high_multiply", "taken_branch"),
    [("ibex", 2, 3, 4, 3), ("ibex-maxperf", 1, 1, 2, 2), ("cv32e40p", 1, 1, 5, 3)],
)
def test_a_loop_takes_what_the_manual_says(
    assemble, core, load, multiply, high_multiply, taken_branch
):
    def counted(times):
        loop = "1: lw t1, 0(s0); mul t2, t0, t0; mulh t3, t0, t0; addi t0, t0, -1; bnez t0, 1b"
        return rtl.run(job(assemble(f"li t0, {times}; {loop}"), core)).counters[0]

    few, many = counted(10), counted(110)
    assert many.cycles - few.cycles == 100 * (load + multiply + high_multiply + 1 + taken_branch)
    assert (many.loads, many.stores, many.multiplies, many.branches) == (110, 0, 220, 110)


@pytest.mark.parametrize("core", CORES)
def test_a_call_is_a_nop_and_then_a_fresh_start(assemble, core):
    before, after = "li a7, 172; lw t1, 0(s0)", "nop; nop"
    slow = SLOW[core]
    called = costs(job(assemble(f"{before}; ecall; {after}"), core, slow))
    assert called[:5] == costs(job(assemble(f"{before}; nop; {after}"), core, slow))[:5]
    # VexRiscv's I-cache is cold at the start, and a hit takes five cycles to reach execute.
    assert called[5:7] == ([5, 1] if core == "vexriscv" else called[:2])


@pytest.mark.parametrize("core", CORES)
def test_a_program_that_sets_mtvec_gets_its_own_traps(assemble, core):
    handler = ".balign 256; handler: sw t0, 0(s0); 1: j 1b"
    outcome = rtl.run(job(assemble(f"la t0, handler; csrw mtvec, t0; ecall; {handler}"), core))
    assert outcome.counters[0].stores == 1
    assert any("came to rest" in note for note in outcome.notes)


@pytest.mark.parametrize("waits", [0, 1, 5])
def test_wait_states_delay_each_answer_and_the_next_grant(assemble, waits):
    each = job(assemble("lw t1, 0(s0); sw t1, 4(s0)"), "cv32e40p", {"memory.wait_states": waits})
    fetches = events(each, "fetch")
    assert [cycle for _, cycle in fetches[:3]] == [1, 2 + waits, 3 + 2 * waits]
    for asked, kind in (
        (fetches[:3], "fetch-answer"),
        (events(each, "load", "store"), "data-answer"),
    ):
        expected = [(address, cycle + 1 + waits) for address, cycle in asked]
        assert events(each, kind)[: len(asked)] == expected


@pytest.mark.parametrize(("policy", "misses"), [("fifo", 4), ("lru", 3)])
def test_the_cache_evicts_by_its_policy_and_writes_back_behind_the_fill(assemble, policy, misses):
    # The pause lets the code's own misses pass.
    pause = "li t0, 40; 1: addi t0, t0, -1; bnez t0, 1b"
    uses = "sw t1, 0(s0); lw t1, 32(s0); lw t1, 0(s0); lw t1, 64(s0); lw t1, 0(s0)"
    program = assemble(f"j 2f; .balign 32; 2: {pause}; {uses}", "rv32imc")
    each = job(program, "ibex", L1S | {"l1.dcache_bytes": 64, "l1.replacement": policy})
    counts = rtl.run(each).counters[0]
    assert (counts.dcache_misses, counts.writebacks) == (misses, int(policy == "fifo"))
    asked = [cycle for _, cycle in events(each, "load", "store")]
    answered = [cycle for _, cycle in events(each, "data-answer")]
    assert [answered[1] - asked[1], answered[2] - asked[2]] == [LINE_CYCLES + 1, 1]
    if policy == "fifo":
        assert answered[4] - answered[3] >= 2 * LINE_CYCLES


def test_wishbone_gives_a_line_after_the_latency_and_a_word_each_beat(assemble):
    each = job(assemble("nop"), "vexriscv", {"memory.latency": 9, "memory.beat_cycles": 3})
    line, asked = events(each, "fetch")[0]
    expected = [(line + 4 * word, asked + 9 + 3 * word) for word in range(8)]
    assert events(each, "fetch-answer")[:8] == expected


def test_a_cache_inside_the_core_sees_what_a_call_has_read(assemble):
    call = "mv a1, s0; li a2, 4; ecall"
    text = f"""lw t1, 0(s0); li a0, 0; li a7, 63; {call}
        lw t1, 0(s0); addi t1, t1, 1; sw t1, 0(s0); li a0, 1; li a7, 64; {call}"""
    outcome = rtl.run(job(assemble(text, stdin=b"abcd"), "vexriscv"))
    assert (outcome.output.stdout, outcome.counters[0].dcache_misses) == (b"bbcd", 1)


@pytest.mark.parametrize(
    ("core", "text", "said"),
    [
        ("ibex", ".word 0x0000202f", "an instruction that it lacks, on the RTL of ibex, at 0x"),
        ("cv32e40p", "lw t1, 16(zero)", "may not access 0x00000010"),
        ("ibex", "la t0, _start; jr t0", "--max-instructions"),
        ("ibex-maxperf", "wfi", "interrupt that never comes"),
        ("ibex", "slli x0, x0, 31; ebreak; srai x0, x0, 7", "semihosting"),
        ("vexriscv", "lw t1, 1(s0)", "a misaligned load"),
    ],
)
def test_a_fault_is_named(assemble, core, text, said):
    with pytest.raises(RunError, match=said):
        rtl.run(replace(job(assemble(text), core), limits=Limits(instructions=1000)))


@pytest.mark.parametrize(
    ("core", "key", "value"),
    [
        ("ibex", "core.extensions", "zbb"),
        ("ibex", "loop_buffer.bytes", 64),
        ("ibex", "l1.replacement", "random"),
        ("cv32e40p", "l2.bytes", 16384),
        ("cv32e40p", "icache.prefetch", "next-line"),
        ("cv32e40p", "dcache.write", "through"),
        ("vexriscv", "l1.icache_bytes", 8192),
        ("vexriscv", "dcache.write", "back"),
        ("vexriscv", "memory.bus_bytes", 8),
        ("vexriscv", "memory.beat_cycles", 0),
    ],
)
def test_a_key_that_the_rtl_cannot_honour_is_refused_by_name(core, key, value):
    base = support.as_built(core).with_values({"l1.dcache_bytes": 4096})
    rtl.refuse_unsupported([base])
    assert (base.reference, base.caveats) == ("rtl", ())
    with pytest.raises(PkbenchError, match=f"cannot honour {key} = {value}"):
        rtl.refuse_unsupported([base.with_values({key: value})])


def test_a_core_with_no_rtl_is_refused():
    with pytest.raises(PkbenchError, match=r"no RTL for core\.model = xscale"):
        rtl.refuse_unsupported([load_machine()])


SOURCE = """
#include <stdio.h>
#include <pkbench.h>
int main(int count, char** words) {
    char text[32];
    unsigned sum = 0;
    fgets(text, sizeof text, fopen(words[1], "r"));
    for (int round = 0; round < 2; round++) {
        pkbench_region_start();
        for (int i = 0; i < 100; i++) { sum += text[i % 4]; PKBENCH_KEEP(sum); }
        pkbench_region_stop();
    }
    return sum != 50 * ('a' + 'b' + 'c' + 'd');
}
"""


def test_a_sweep_stores_the_rtls_rows_with_their_stalls_unsplit(tmp_path):
    (source := tmp_path / "sum.c").write_text(SOURCE)
    (text := tmp_path / "in.txt").write_text("abcd")
    db = tmp_path / "rtl.db"
    sweep = ["sweep", "--source", source, "--args", "in.txt", "--file", text, "--db", db]
    sweep += ["--machine", "ibex", "--set", "memory.wait_states=0,2", "--region", "whole,kernel"]
    for backend in ("rtl", "fast"):
        done = pkbench(*sweep, "--backend", backend)
        assert done.status == 0, done.err
    same = "SELECT region, machine_id, cycles, instructions, mix_alu, loads, branches FROM results"
    theirs, ours = (
        query(db, f"{same} WHERE backend = ? ORDER BY 1, 2", b) for b in ("rtl", "fast")
    )
    assert len(theirs) == 4
    assert theirs == ours
    for row in query(db, "SELECT * FROM results WHERE backend = 'rtl'"):
        assert row["stall_unsplit"] == row["cycles"] - row["instructions"]
        assert row["stall_core"] is row["stall_icache"] is row["stall_dcache"] is None
    for command in (["show"], ["report", "--out", tmp_path / "report.html"]):
        done = pkbench(*command, "--db", db, "--backend", "rtl")
        assert done.status == 0, done.err
