"""Accelerators: their time, the check of their results, their faults, and what they leak."""

import gzip
import json
from pathlib import Path

import pytest
from support import engine, guest
from support.command import pkbench
from support.extensions import CORES, machine, plugin
from support.timing_rules import LOOP_CYCLES, Rule

from pkbench import api
from pkbench.backends import fast
from pkbench.catalog.workload import Workload, WorkloadInfo
from pkbench.errors import PkbenchError, RunError
from pkbench.job import GuestFault, Job
from pkbench.leaks.check import check
from pkbench.profile.measure import measure
from pkbench.profile.trace import write_trace
from pkbench.sweep.sharing import share_executions

# Each word becomes the sum of those so far, and the last is returned.
RUNNING_SUM = """
    Own() : Accelerator("sum_words") {}
    const unsigned flaw = parameter("flaw", 0, 0, 9);
    void run() override {
        std::uint32_t sum = 0;
        for (unsigned i = 0; i < argument(1); i++) {
            sum += load(argument(0) + 4 * i + (flaw == 4 ? 0x70000000 : 0));
            if (flaw != 2 || i != 6) store(argument(0) + 4 * i, sum);
            if (flaw == 6) load(argument(0) + (sum & 4));
        }
        add_cycles(flaw == 5 ? sum % 4 : 3 * argument(1));
        if (flaw != 3) result(sum + (flaw == 1 && argument(1) == 5));
    }
"""
SUMMING = """
#include <pkbench.h>
#include <stdio.h>
unsigned words[600];
volatile char table[256];
__attribute__((noipa)) unsigned sum_words(unsigned* at, unsigned count) {
    volatile unsigned sum = 0;
    while (count--) *at = sum += *at, at++;
    return sum;
}
int main(void) {
    unsigned all = 0, i;
    for (i = 0; i < 600; i++) words[i] = i * i + 1;
    pkbench_secret(words + 2, 4);
    for (i = 1; i <= 10; i++) all = all * 3 + sum_words(words, i);
    all += sum_words(words, 600);
    table[words[4] & 255];
    pkbench_public(&all, sizeof all);
    printf("%u %u", all, words[599]);
    return 0;
}
"""
CALLS, WORDS = 11, 55 + 600
SMALL = {"l1.icache_bytes": 1024, "l1.dcache_bytes": 1024}


def summing(name="xscale", **keys):
    return machine(name, plugin("sum", RUNNING_SUM, "Accelerator"), **keys)


@pytest.mark.parametrize(
    ("name", "keys"),
    [*((core, {}) for core in CORES), ("stm32f407-168mhz", {}), ("ibex", SMALL), ("xscale", SMALL)],
)
def test_its_time_is_a_column_of_its_own_on_every_core(name, keys):
    machines = [summing(name, sum__cycles=cycles, **keys) for cycles in (0, 100)]
    program = guest.from_c(SUMMING, core=machines[0].core_name)
    assert len(share_executions(machines, 1 << 20)) == 1
    software, accelerated = (
        engine.run(program, [machine(name, **keys)]),
        engine.run(program, machines),
    )
    assert accelerated.output == software.output
    assert software.counters[0].stall_accelerator == 0
    free, slow = accelerated.counters
    # Three cycles for each word are its own, and one each are the load's and the store's.
    assert free.stall_accelerator == 5 * WORDS
    assert slow.stall_accelerator == 5 * WORDS + 100 * CALLS
    assert free.instructions == slow.instructions < software.counters[0].instructions - 5 * WORDS
    assert json.loads(slow.plugin_counters)["core.sum.uses"] == CALLS

    job = Job(program, (machines[1],))
    plain = fast.outcome_of(job, fast.execute(fast.image_of(job), job, plain=True))
    assert plain.counters[0] == slow
    cost = next(f.cost for f in measure(job, lambda same: same).functions if f.name == "sum_words")
    assert (cost["stall_accelerator"], cost["instructions"]) == (slow.stall_accelerator, CALLS)


def test_the_fast_path_waits_for_a_bus_that_the_core_still_holds():
    keys = {"l1.icache_bytes": 32, "l1.dcache_bytes": 256, "memory.latency": 40, "sum.cycles": 0}
    program = guest.from_c(SUMMING, core="vexriscv", profile="O0")
    job = Job(program, (summing("vexriscv", **keys),))
    plain = fast.outcome_of(job, fast.execute(fast.image_of(job), job, plain=True))
    assert fast.run(job).counters == plain.counters


def test_a_trace_has_its_loads_and_stores_and_no_fetch_of_its_own(tmp_path):
    text = f"ldr r4, =1f; {_call(3)}; mov r0, #0; b 2f; {_LEAF}; .data; 1: .space 12; .text; 2:"
    job = Job(guest.from_assembly(text), (summing(sum__check=0),))
    counters = write_trace(job, tmp_path / "t.din.gz", lambda same: same).counters[0]
    labels = [
        line[0]
        for line in gzip.decompress((tmp_path / "t.din.gz").read_bytes()).decode().splitlines()
    ]
    assert [labels.count(label) for label in "012"] == [1 + 3, 3, counters.instructions]


_LEAF = ".type sum_words, %function; sum_words: bx lr"
_TINY = {"l1.dcache_bytes": 256}
_CALL_AND_RETURN = 2 + 2 + 6  # two moves, bl and its bubble, and a return that is mispredicted
_PENALTY = 24 + 2 * 7


def _call(words):
    return f"mov r0, r4; mov r1, #{words}; bl sum_words"


ON_XSCALE = (
    Rule("own-time", _call(0), 50, {"sum.cycles": 50}),
    Rule("work-and-hits", _call(8), 1 + 8 * (3 + 2)),
    # 16 lines miss in a cache of 8. Each miss but the first waits for the last one's write-back,
    # all but the 16 cycles that the words of a line took. The call's own time hides the first's.
    Rule("misses", _call(128), 1 + 128 * (3 + 2) + 16 * _PENALTY + 15 * (_PENALTY - 16), _TINY),
    # Loads and stores take turns, so each word is a burst of its own.
    Rule("over-the-bus", _call(8), 1 + 8 * 3 + 16 * 24, {"sum.bus": 1}),
)


@pytest.mark.parametrize("rule", ON_XSCALE, ids=lambda rule: rule.name)
def test_a_worked_loop(rule):
    on = [summing(sum__check=0, **rule.settings)]
    loop = Rule("", rule.body, 0, before="mov r4, r0", after=_LEAF)
    short, long = (engine.count(loop.program(turns), machines=on).cycles for turns in (20, 30))
    assert (long - short) / 10 == rule.cycles + _CALL_AND_RETURN + LOOP_CYCLES


@pytest.mark.parametrize("core", ["xscale", "cortex-m4", "ibex"])
@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        (1, r"call 5, sum_words\(0x\w+, 0x00000005\): it returns 0x\w+, and the function"),
        (2, r"call 7, sum_words\(0x\w+, 0x00000007\): it leaves 0x25 in the byte at"),
        (3, "call 1, .* it returns nothing, and the function 0x00000001"),
        (4, "the accelerator sum reads from unmapped address"),
    ],
)
def test_a_wrong_one_fails_at_its_first_wrong_call(core, flaw, message):
    with pytest.raises(GuestFault, match=message):
        fast.run(Job(guest.from_c(SUMMING, core=core), (summing(core, sum__flaw=flaw),)))


WIDE = """
    Own() : Accelerator("wide") { ignore("calls"); }
    void run() override {
        store(argument(0), load(argument(0) + 1, 2), 1);
        result64(std::uint64_t{argument(8)} << 32 | argument(3));
    }
"""
CALLS_WIDE = """
#include <stdio.h>
unsigned calls;
__attribute__((noipa)) unsigned long long wide(char* text, int b, int c, unsigned low, int e, int f,
                                               int g, int h, unsigned high) {
    calls++;
    text[0] = text[1];
    return (unsigned long long)high << 32 | low;
}
int main(void) {
    char text[] = "abc";
    unsigned long long both = wide(text, 1, 2, 3, 4, 5, 6, 7, 8);
    printf("%s %u %u", text, (unsigned)both, (unsigned)(both >> 32));
    return 0;
}
"""


@pytest.mark.parametrize("core", ["xscale", "ibex"])
def test_arguments_on_the_stack_bytes_two_words_of_result_and_an_ignored_variable(core):
    program, wide = guest.from_c(CALLS_WIDE, core=core), plugin("wide", WIDE, "Accelerator")
    assert engine.run(program, [machine(core, wide)]).output.stdout == b"bbc 3 8"
    heeding = plugin("wide", WIDE.replace('ignore("calls");', ""), "Accelerator")
    with pytest.raises(GuestFault, match="it leaves 0x00 in the byte at"):
        engine.run(program, [machine(core, heeding)])


def test_the_check_can_be_turned_off():
    program = guest.from_c(SUMMING)
    wrong = engine.run(program, [summing(sum__flaw=1, sum__check=0)])
    assert wrong.output.stdout != engine.run(program).output.stdout


def test_a_program_that_lacks_the_function_or_never_calls_it_is_refused():
    with pytest.raises(RunError, match="has no such function"):
        engine.run(guest.from_assembly("nop"), [summing()])
    with pytest.raises(RunError, match="never calls sum_words"):
        engine.run(guest.from_assembly(f"mov r0, #0; b 1f; {_LEAF}; 1:"), [summing()])


def test_a_function_that_was_inlined_at_one_call_is_refused(tmp_path):
    (tmp_path / "k.c").write_text("""
        unsigned sum_words(unsigned* at, unsigned count) { return *at += count; }
        unsigned (*volatile not_inlined)(unsigned*, unsigned) = sum_words;
        unsigned word;
        int main(int n, char** given) { return sum_words(&word, n) - not_inlined(&word, 0); }
        """)
    (tmp_path / "sum.cpp").write_text(summing().plugins[0].source)
    asked = {"plugin": tmp_path / "sum.cpp", "set": "core.accelerators=sum"}
    with pytest.raises(RunError, match="inlined it in main"):
        api.profile(source=tmp_path / "k.c", **asked)
    with pytest.raises(PkbenchError, match="inlined it in main"):
        api.sweep(source=tmp_path / "k.c", db=tmp_path / "a.db", **asked)
    with pytest.raises(RunError, match="inlined it in main"):
        api.run(source=tmp_path / "k.c", **asked)


ROUND_A_REGION = """
#include <pkbench.h>
unsigned words[40];
%s unsigned sum_words(unsigned* at, unsigned count) { return *at; }
unsigned (*volatile kept)(unsigned*, unsigned) = sum_words;
int main(int n, char** given) {
    pkbench_region_start();
    for (volatile int i = 0; i < 40; i++) words[i] = 0;
    pkbench_region_stop();
    return sum_words(words, n) + !kept;
}
"""


def test_a_region_that_does_not_need_the_function_is_told_from_one_that_has_it_inlined():
    def run(attribute):
        return fast.run(Job(guest.from_c(ROUND_A_REGION % attribute), (summing(),), "kernel"))

    assert any("never used" in note for note in run("__attribute__((noipa))").notes)
    with pytest.raises(RunError, match="never calls sum_words"):
        run("")


@pytest.mark.parametrize(("flag", "notes"), [("-g0", 1), ("-g", 0)])
def test_another_files_debugging_information_does_not_vouch_for_it(tmp_path, flag, notes):
    (tmp_path / "k.c").write_text(SUMMING)
    (tmp_path / "other.c").write_text("void _other(void) {}")
    assert pkbench("cc", "-g", "-c", tmp_path / "other.c", "-o", tmp_path / "other.o").status == 0
    assert (
        pkbench(
            "cc",
            flag,
            tmp_path / "k.c",
            tmp_path / "other.o",
            "-Wl,-u,_other",
            "-o",
            tmp_path / "k",
        ).status
        == 0
    )
    (tmp_path / "sum.cpp").write_text(summing().plugins[0].source)
    asked = ("--plugin", tmp_path / "sum.cpp", "--set", "core.accelerators=sum")
    done = pkbench("run", "--elf", tmp_path / "k", *asked)
    assert (done.status, done.err.count("no debugging information for sum_words")) == (0, notes)


@pytest.mark.parametrize(
    ("flaw", "causes"), [(0, set()), (5, {"accelerator"}), (6, {"load"})], ids=str
)
def test_it_passes_secrets_on_and_leaks_by_its_time_or_its_addresses(flaw, causes):
    job = Job(guest.from_c(SUMMING), (summing(sum__flaw=flaw),))
    workload = Workload(WorkloadInfo("victim", "test"), Path(), elf=Path("victim"))
    found = check(workload, job, lines=False).findings
    assert {each.cause for each in found if each.function == "sum_words"} == causes
    assert "load" in {each.cause for each in found if each.function == "main"}


def test_keccak_passes_its_check_and_the_workloads_own(tmp_path):
    database = tmp_path / "a.db"
    settings = {"core.accelerators": ["none", "keccak"], "keccak.bus": [0, 1]}
    point = {"workloads": "ml-kem-512.encaps", "l1": "4KB", "latency": 24}
    api.sweep(plugin="keccak", set=settings, db=database, **point)
    rows = api.results(db=database).sort_values("stall_accelerator")
    calls = json.loads(rows.plugin_counters.iloc[1])["core.keccak.uses"]
    # Over the bus, the 50 words go each way in three bursts of 16 and one of 2.
    bursts = 2 * (4 * 24 + 2 * (50 - 4))
    assert list(rows.stall_accelerator) == [0, calls * (24 + 100), calls * (24 + bursts)]
