"""The backend on a real gem5."""

import json
import os
import subprocess
from dataclasses import replace

import pytest
from support import gem5_rules
from support.guest import from_assembly, from_c
from support.timing_rules import RULES

from pkbench.backends import fast, gem5
from pkbench.backends.gem5 import installation
from pkbench.errors import RunError
from pkbench.job import Job, Limits
from pkbench.machine import load_machine
from pkbench.paths import CONFIGS
from pkbench.program import Redirect

pytestmark = pytest.mark.skipif(not os.environ.get("GEM5"), reason="GEM5 names no gem5 binary")

SMALL = load_machine(None, {"l1.icache_bytes": 512, "l1.dcache_bytes": 512})
COPY = r"""
#include <stdio.h>
#include "pkbench.h"
static volatile int table[2048];
int main(int argc, char **argv) {
    FILE *in = fopen("in.txt", "r"), *out = fopen("out.txt", "w");
    for (int c; (c = fgetc(in)) != EOF;) fputc(c ^ 32, out);
    fseek(in, 1, SEEK_SET);
    fputc(fgetc(in), out);
    pkbench_region_start();
    for (int i = 0; i < 2048; i++) table[i] += i;
    pkbench_region_stop();
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    fputc(getchar(), stderr);
    return 3;
}
"""


@pytest.mark.parametrize("region", ["whole", "kernel"])
def test_both_backends_run_the_same_instructions_to_the_same_output(region):
    program = from_c(COPY, args=["a b", "--", "--set", ""], files={"in.txt": b"abc"}, stdin=b"z")
    job = Job(program, (SMALL,), region)
    engine, reference = fast.run(job), gem5.run(job)
    assert reference.output == engine.output
    assert reference.output.files == {"out.txt": b"ABCb"}
    assert not any("engine" in note for note in reference.notes)
    ours, theirs = engine.counters[0], reference.counters[0]
    assert theirs.instructions == ours.instructions
    assert theirs.dcache_misses == pytest.approx(ours.dcache_misses, abs=3)
    assert theirs.cycles == pytest.approx(ours.cycles - ours.stall_tlb, rel=0.08)


@pytest.mark.parametrize("name", ["load-use", "multiply-use", "mispredict", "chase-misses"])
def test_this_gem5_repeats_the_committed_measurements(name):
    measured = gem5_rules.measure(next(rule for rule in RULES if rule.name == name))
    recorded = gem5_rules.recorded()[name]
    for count in gem5_rules.COUNTS:
        assert int(measured[count]) == pytest.approx(int(recorded[count]), rel=0.002, abs=2)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1: b 1b", "past the limit of 5,000 instructions"),
        ("mov r1, #0x40000000; ldr r0, [r1]", "panic: .*0x40000000"),
    ],
)
def test_a_guest_that_misbehaves_fails_with_the_cause(body, cause):
    with pytest.raises(RunError, match=cause):
        gem5.run(Job(from_assembly(body), (SMALL,), limits=Limits(instructions=5000)))


def test_the_script_runs_by_hand_from_the_machine_file(tmp_path):
    (tmp_path / "guest.elf").write_bytes(from_assembly("mov r0, #7").elf)
    command = [installation.find().path, installation.SCRIPT, "--machine", CONFIGS / "xscale.toml"]
    command += ["--set", "l1.icache_bytes=2KB", "--", "guest.elf"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "cannot honour tlb.entries = 32" in done.stderr
    assert json.loads((tmp_path / "m5out" / "run.json").read_text())["exit_status"] == 7
    assert "\nsize=2048\n" in (tmp_path / "m5out" / "config.ini").read_text()


def test_folders_the_environment_and_redirects_are_as_on_the_engine():
    source = r"""
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
        fputc(fgetc(fopen("../data/in", "r")), fopen("/guest/data/out", "w"));
        puts(getenv("WORD"));
        fflush(NULL);
        return fputs("error", stderr) < 0;
    }
    """
    program = replace(
        from_c(source, files={"data/in": b"x"}),
        cwd="run",
        env={"WORD": "a=b c"},
        redirects=(Redirect(1, "log"), Redirect(2, 1)),
    )
    job = Job(program, (SMALL,))
    engine, reference = fast.run(job), gem5.run(job)
    assert reference.output.files == {"data/out": b"x", "run/log": b"a=b c\nerror"}
    assert reference.output.files == engine.output.files
    assert reference.counters[0].instructions == engine.counters[0].instructions


def test_a_region_that_begins_twice_is_not_measured_in_part():
    twice = "for (int i = 0; i < 2; i++) { pkbench_region_start(); pkbench_region_stop(); }"
    program = from_c(f'#include "pkbench.h"\nint main(void) {{ {twice} }}')
    with pytest.raises(RunError, match="began a second time"):
        gem5.run(Job(program, (SMALL,), "kernel"))


def test_the_memory_systems_counters_are_the_engines_on_a_walk_through_one_page():
    walk = "ldr r1, =page; mov r2, #100; 1: ldr r3, [r1], #32; subs r2, r2, #1; bne 1b; mov r0, #0"
    program = from_assembly(f"{walk}; .data; .balign 4096; page: .space 4096; .text")
    machine = SMALL.with_values({"dcache.prefetch": "stride", "l2.bytes": "4KB"})
    ours, theirs = (each.run(Job(program, (machine,))).counters[0] for each in (fast, gem5))
    # Three misses show the stride twice, and each later line but the last is used.
    assert (theirs.prefetches, theirs.useful_prefetches) == (98, 97)
    for name in ("dcache_misses", "prefetches", "l2_accesses", "l2_misses", "memory_read_bytes"):
        assert getattr(theirs, name) == getattr(ours, name)
