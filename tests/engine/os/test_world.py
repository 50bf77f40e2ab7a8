"""The guest's clock, environment and redirects, and gem5's m5ops."""

from dataclasses import replace

import pytest
from support import engine, foreign, guest, qemu

from pkbench.catalog import shell
from pkbench.errors import RunError
from pkbench.machine import load_machine

CLOCK_LOOP = r"""
#include <signal.h>
#include <time.h>
#include <unistd.h>
static volatile sig_atomic_t done;
static void stop(int signal) { done = signal; }
int main(int argc, char **argv) {
    if (argc > 1) {
        signal(SIGALRM, stop);
        alarm(1);
        while (!done) {}
        return 0;
    }
    volatile unsigned sum = 0;
    for (unsigned rounds = 1000;; rounds += rounds / 8) {
        const clock_t start = clock();
        for (unsigned i = 0; i < rounds; i++) sum += i;
        if (clock() - start >= CLOCKS_PER_SEC / 50) return 0;
    }
}
"""


@pytest.mark.parametrize("build", [foreign.from_c, guest.from_c], ids=["glibc", "ours"])
def test_a_calibration_loop_ends_after_the_same_instructions_on_any_machine(build):
    program = build(CLOCK_LOOP)
    count = engine.count(program).instructions
    # The last batch is of 1 to 2.25 M instructions, and all of them come to nine times that.
    assert 9e6 <= count <= 21e6
    slow = load_machine(settings={"memory.latency": 999, "l1.dcache_bytes": 256})
    assert engine.count(program, machines=[slow]).instructions == count


def test_an_alarm_of_one_second_comes_after_100_million_instructions():
    count = engine.count(foreign.from_c(CLOCK_LOOP, args=["alarm"])).instructions
    assert 100_000_000 < count < 100_100_000


STREAMS = r"""
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    setbuf(stdout, NULL);
    printf("out %s,", getenv("WHO"));
    fputs("err,", stderr);
    printf("seeks %d", fseek(stdout, 0, SEEK_END) == 0);
    return !fopen("../up.txt", "r");
}
"""


@pytest.mark.parametrize(
    "redirects", ["", ">a 2>sub/b", ">>log 2>&1", "2>&1 >a", "&>log", ">a >../b 2>/dev/null"]
)
def test_redirects_and_the_environment_are_as_a_shell_gives_them(redirects):
    program = replace(
        foreign.from_c(STREAMS, files={"up.txt": b"", "in/log": b"old,", "in/sub/": b""}),
        cwd="in",
        env={"WHO": "a b=c"},
        redirects=shell.read_arguments(redirects).redirects,
    )
    output = engine.run(program).output
    assert output == qemu.run(program)
    assert output.exit_status == 0
    assert b"out a b=c," in output.stream(1, program)


M5 = {"reset": 0x40, "dump": 0x41, "both": 0x42, "begin": 0x5A, "end": 0x5B, "exit": 0x21}
M5 |= {"checkpoint": 0x43, "panic": 0x54}


def marked(steps):
    """A number is that many instructions, and a name an m5op."""
    lines = [
        f".rept {step}\nmov r0, #0\n.endr"
        if step.isdigit()
        else f".inst {0xEE000110 | M5[step] << 16}"
        for step in steps.split()
    ]
    return guest.from_assembly("\n".join(lines))


@pytest.mark.parametrize(
    ("steps", "instructions", "note"),
    [
        ("9 reset 100 dump 7", 101, None),
        ("reset 100 dump 9 reset 200 dump", 302, None),
        ("reset 50 reset 9 reset 100 dump reset 5 reset 200 dump", 302, None),
        ("9 both 100 checkpoint both 7", 102, None),
        ("begin 100 begin 10 end end 9", 113, None),
        ("9 reset 100 exit 50", 101, "m5_exit"),
        ("9 reset 100", 102, "runs to the program's end"),
        ("both 100 both 9 both 200 both", 302, "every second interval"),
    ],
)
def test_m5ops_mark_the_region(steps, instructions, note):
    outcome = engine.run(marked(steps), region="kernel")
    assert outcome.counters[0].instructions == instructions
    assert [note in each for each in outcome.notes] == [True] * bool(note)


def test_m5ops_mark_nothing_when_the_whole_program_is_measured():
    assert engine.count(marked("dump 9 reset 100 end")).instructions == 114


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("reset 5 dump dump", "unbalanced"),
        ("both 5 both 5 both 5", "called 3 times"),
        ("begin end end", "unbalanced"),
        ("begin 5", "ended without"),
        ("5 dump", "marks no kernel"),
        ("reset panic", "unsupported m5op"),
    ],
)
def test_m5ops_that_mark_no_clear_region_fail_the_run(steps, cause):
    with pytest.raises(RunError, match=cause):
        engine.run(marked(steps), region="kernel")
