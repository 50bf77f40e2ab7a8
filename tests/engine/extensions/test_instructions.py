"""Custom instructions: their results, their timing rules, and what they leak."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from support import engine, flash_image, guest, riscv
from support.extensions import CORES, machine, plugin
from support.timing_rules import LOOP_CYCLES, Rule

from pkbench.backends import fast
from pkbench.backends.rtl.support import refusals
from pkbench.build.plugins import EXAMPLES
from pkbench.catalog.workload import Workload, WorkloadInfo
from pkbench.errors import PkbenchError, RunError
from pkbench.job import GuestFault, Job
from pkbench.leaks.check import check
from pkbench.sweep.sharing import share_executions
from pkbench.sweep.unused import idle_values

SUMS = """
    Own() : Instruction(5) {}
    std::uint64_t total = 0;
    std::uint64_t execute(std::uint32_t a, std::uint32_t b, std::uint32_t c) override {
        return total += std::uint64_t{a} * b + c;
    }
"""
EACH_FORM = """
#include <pkbench.h>
#include <stdio.h>
int main(void) {
    uint32_t x = 0x9e3779b9, all = 0, i;
    for (i = 0; i < 3000; i++) {
        uint64_t product = pkbench_instruction(0, x, ~i);
        all = all * 3 + (uint32_t)product + (uint32_t)(product >> 32) * 5;
        if (x & 16) all ^= pkbench_instruction32(0, all, x);
        all += (uint32_t)(pkbench_ternary(5, x, i, all) >> 32);
        x = pkbench_ternary32(5, x, x, 7);
    }
    printf("%lu", (unsigned long)all);
    return 0;
}
"""
WORD = 2**32 - 1


def carryless(a, b):
    product = 0
    for place in range(32):
        product ^= (a << place) * (b >> place & 1)
    return product


def what_each_form_prints():
    x, mixed, total = 0x9E3779B9, 0, 0
    for i in range(3000):
        product = carryless(x, ~i & WORD)
        mixed = (mixed * 3 + product + (product >> 32) * 5) & WORD
        mixed ^= carryless(mixed, x) & WORD if x & 16 else 0
        total += x * i + mixed
        mixed = (mixed + (total >> 32)) & WORD
        total += x * x + 7
        x = total & WORD
    return str(mixed).encode()


def both():
    return plugin("clmul"), plugin("sums", SUMS)


def test_the_shipped_multiplier_is_under_20_lines():
    assert len((EXAMPLES / "clmul.cpp").read_text().splitlines()) < 20


@pytest.mark.parametrize(
    ("core", "flags"), [*((core, ()) for core in CORES), ("xscale", ("-mthumb",))]
)
def test_each_form_gives_its_result_and_latencies_share_an_execution(core, flags):
    machines = [machine(core, *both(), clmul__cycles=cycles) for cycles in (1, 4, 9)]
    program = guest.from_c(EACH_FORM, core=core, cflags=flags)
    assert len(share_executions(machines, 1 << 20)) == 1
    outcome = engine.run(program, machines)
    assert outcome.output.stdout == what_each_form_prints()
    assert json.loads(outcome.counters[0].plugin_counters)["core.sums.uses"] == 6000
    assert outcome.counters[0].cycles < outcome.counters[1].cycles < outcome.counters[2].cycles
    alone = Job(program, (machines[1],))
    plain = fast.outcome_of(alone, fast.execute(fast.image_of(alone), alone, plain=True))
    assert plain.counters[0] == outcome.counters[1]


def clmul(d, n, m, high=None):
    return f"cdp p0, {high or 0}, c{d}, c{n}, c{m}, {2 if high else 0}"


SIX = {"clmul.cycles": 6}
# `@n` is the cycle in which an instruction issues.
ON_XSCALE = (
    Rule("one-cycle-is-an-alu's", f"{clmul(1, 2, 3)}; add r4, r1, #1", 2),
    # @0, add @6.
    Rule("use", f"{clmul(1, 2, 3)}; add r4, r1, #1", 7, SIX),
    Rule("use-of-the-high-word", f"{clmul(1, 2, 3, 5)}; add r4, r5, #1", 7, SIX),
    Rule("others-run-meanwhile", f"{clmul(1, 2, 3)}; mov r2, #0; mov r3, #0; mov r4, r1", 7, SIX),
    # ldr @0, the instruction @3.
    Rule("waits-for-a-load", f"ldr r2, [r0]; {clmul(1, 2, 3)}", 4),
    # @0, @6.
    Rule("unit-is-busy", f"{clmul(1, 2, 3)}; {clmul(4, 2, 3)}", 7, SIX),
    # @0, @2, @4.
    Rule(
        "pipelined",
        f"{clmul(1, 2, 3)}; {clmul(4, 2, 3)}; {clmul(5, 2, 3)}",
        5,
        SIX | {"clmul.interval": 2},
    ),
    # It retires at 6, so ldr @1 reads the cache at 6; add @7.
    Rule("retires-in-order", f"{clmul(1, 2, 3)}; ldr r4, [r0]; add r5, r4, #1", 8, SIX),
)


@pytest.mark.parametrize("rule", ON_XSCALE, ids=lambda rule: rule.name)
def test_on_xscale_it_is_a_unit_beside_the_multiplier(rule):
    on = [machine("xscale", plugin("clmul"), **rule.settings)]
    short, long = (engine.count(rule.program(turns), machines=on).cycles for turns in (20, 30))
    assert (long - short) / 10 == rule.cycles + LOOP_CYCLES


@pytest.mark.parametrize("core", ["cortex-m3", "cortex-m4"])
def test_a_cortex_m_executes_it_for_its_latency_unless_it_is_skipped(core):
    def cycles(body):
        image = flash_image.assemble(f"cmp r5, #0; {body}")
        job = Job(guest.Program(b"", ("image",)), (on,), "kernel")
        raw = flash_image.raw_image(0, image, core, stop=flash_image.STOP)
        return fast.outcome_of(job, fast.execute(raw, job)).counters[0].cycles

    on = machine(core, plugin("clmul"), clmul__cycles=6)
    word = ".inst.w 0xee021003"
    assert cycles(f"{word}; {word}") == cycles("add.w r1, r2, r3; add.w r1, r2, r3") + 2 * 5
    assert cycles(f"it ne; {word}") == cycles("it ne; addne.w r1, r2, r3")


@pytest.mark.parametrize("core", CORES[3:])
def test_a_risc_v_core_executes_it_for_its_latency(core):
    def cycles(body):
        text = f"li s0, 50; .balign 32; 0: nop; nop; {body}; .rept 4; nop; .endr\n"
        program = riscv.assembled(f"{text} addi s0, s0, -1; bnez s0, 0b; li a0, 0\n{riscv.EXIT}")
        return engine.count(program, machines=[on]).cycles

    on = machine(core, plugin("clmul"), clmul__cycles=6)
    custom = ".insn r CUSTOM_0, 0, 0, a1, a1, a2"
    # VexRiscv forwards the answer from its memory stage, a cycle later than an ALU's result.
    longer = 2 * 5 + (core == "vexriscv")
    assert cycles(f"{custom}; {custom}") == cycles("add a1, a1, a2; add a1, a1, a2") + 50 * longer


def test_what_follows_it_in_a_block_becomes_host_code():
    program = Rule("", f"{clmul(1, 2, 3)}; add r4, r1, #1", 0).program(100_000)
    job = Job(program, (machine("xscale", plugin("clmul")),))
    assert fast.execute(fast.image_of(job), job)["compiled_blocks"] == fast._engine.HAS_HOST_CODE


def test_a_missing_plugin_or_operand_is_a_fault_that_says_so():
    with pytest.raises(GuestFault, match=r"no plug-in of core\.instructions has its number, 0"):
        engine.run(guest.from_assembly(clmul(1, 2, 3)))
    with pytest.raises(GuestFault, match="gives the instruction sums 2 operands, and it takes 3"):
        engine.run(guest.from_assembly("cdp p5, 0, c1, c2, c3, 0"), [machine("xscale", *both())])


def test_machines_that_differ_in_their_instructions_do_not_share_an_execution():
    machines = [machine("xscale"), machine("xscale", plugin("clmul")), machine("xscale", *both())]
    assert len(share_executions(machines, 1 << 20)) == len({each.id for each in machines}) == 3
    with pytest.raises(RunError, match="need a run each"):
        engine.run(guest.from_assembly("nop"), machines)


def test_a_machine_that_cannot_be_built_is_refused():
    with pytest.raises(PkbenchError, match="clmul and other have the same number"):
        machine("xscale", plugin("clmul"), replace(plugin("clmul"), name="other"))
    with pytest.raises(PkbenchError, match=r"clmul\.interval cannot be longer"):
        machine("xscale", plugin("clmul"), clmul__interval=2)


@pytest.mark.parametrize(("name", "key"), [("clmul", "clmul.interval"), ("keccak", "keccak.bus")])
@pytest.mark.parametrize("core", ["xscale", "cortex-m4", "ibex"])
def test_a_key_that_does_nothing_on_a_core_is_said_to_and_makes_no_other_machine(core, name, key):
    machines = [machine(core, plugin(name), **{key: value}) for value in (0, 1)]
    said = list(idle_values(machines, [key]))
    assert (len({each.id for each in machines}), len(said)) == (
        (2, 0) if core == "xscale" else (1, 1)
    )
    assert all(note.startswith(f"{key} has no effect") for note in said)


def test_the_rtl_refuses_a_plugin_by_name():
    (refusal,) = refusals(machine("ibex", plugin("clmul")))
    assert refusal.endswith("cannot run the plug-in clmul")


LEAKS = """
#include <pkbench.h>
volatile char table[256];
uint32_t key = 77;
__attribute__((noipa)) void by_result(void) { table[pkbench_instruction(0, key, 3) >> 32 & 255]; }
__attribute__((noipa)) void by_nothing(void) { table[pkbench_instruction(0, 5, 3) & 255]; }
__attribute__((noipa)) void by_state(void) { table[pkbench_ternary32(5, 1, 2, 3) & 255]; }
int main(void) {
    pkbench_secret(&key, sizeof key);
    by_result();
    by_nothing();
    pkbench_ternary32(5, 1, 2, key);
    by_state();
    return 0;
}
"""


@pytest.mark.parametrize("core", ["xscale", "ibex"])
def test_a_secret_reaches_its_result_and_its_state(core):
    job = Job(guest.from_c(LEAKS, core=core), (machine(core, *both()),))
    workload = Workload(WorkloadInfo("victim", "test"), Path(), elf=Path("victim"))
    found = check(workload, job, lines=False).findings
    assert {each.function for each in found} == {"by_result", "by_state"}
