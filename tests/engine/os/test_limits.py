"""Endless loops and floods end at a limit, whose message names the flag that sets it."""

from dataclasses import replace

import pytest
from support import engine, foreign, guest
from support.foreign import GLIBC, SEMIHOSTING

from pkbench.api.options import LimitOptions
from pkbench.api.reading import limits_of
from pkbench.errors import RunError

MEGABYTE = 1 << 20

GREEDY = r"""
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static char buffer[1 << 20];
static volatile unsigned counter;
#define WHEN(name) if (strcmp(argv[1], name) == 0)
int main(int argc, char **argv) {
    const int amount = argc > 2 ? atoi(argv[2]) : 0;
    const int fd = open("file", O_RDWR | O_CREAT, 0644);
    WHEN("count") for (;;) counter++;
    WHEN("wait") while (counter == 0) {}
    WHEN("print") for (int i = 0; i < amount; i++) write(1 + i % 2, "x", 1);
    WHEN("overwrite") for (;;) { lseek(fd, 0, SEEK_SET); write(fd, buffer, 1000); }
    WHEN("hole") { lseek(fd, 2000000000, SEEK_SET); write(fd, "x", 1); }
    WHEN("create") for (;;) { sprintf(buffer, "%u", counter++); close(open(buffer, O_CREAT, 0)); }
    WHEN("open") for (;;) open("file", O_RDONLY);
    WHEN("read") for (int in = open("/dev/zero", O_RDONLY);;) read(in, buffer, sizeof buffer);
    WHEN("allocate") for (int i = 0; i < amount; i++) {
        volatile char *block = malloc(1 << 20);
        for (int at = 0; at < 1 << 20; at += 4096) block[at] = 1;
    }
    WHEN("reserve") { void *volatile block = malloc(amount << 20); return block == NULL; }
    WHEN("recycle") for (int i = 0; i < amount; i++) {
        volatile char *block = malloc(40 << 20);
        for (int at = 0; at < 1 << 20; at += 4096) block[at] = 1;
        free((void *)block);
    }
    return 0;
}
"""
BUILDS = {
    "ours": lambda *args: guest.from_c(GREEDY, args=args, heap_bytes=32 * MEGABYTE),
    "glibc": lambda *args: foreign.from_c(GREEDY, GLIBC, args=args),
    "semihosting": lambda *args: foreign.from_c(GREEDY, SEMIHOSTING, args=args),
}


@pytest.fixture(params=BUILDS)
def greedy(request):
    return BUILDS[request.param]


def test_the_instruction_limit_is_exact():
    program = guest.from_assembly("mov r0, #1000\n1: subs r0, r0, #1\nbne 1b")
    assert engine.count(program, instructions=2003).instructions == 2003
    with pytest.raises(RunError, match=r"limit of 2002 instructions, which --max-instructions"):
        engine.run(program, instructions=2002)


def test_only_the_default_limit_grows_for_a_long_workload():
    default, given = limits_of(LimitOptions()), limits_of(LimitOptions(max_instructions="5G"))
    assert default.for_cost(10).instructions == given.for_cost(920).instructions == 5 * 10**9
    assert default.for_cost(920).instructions == 40 * 920 * 10**6


def test_a_loop_that_keeps_changing_memory_runs_to_the_limit(greedy):
    with pytest.raises(RunError, match=r"ran past the limit of 1000000 instructions.* in main$"):
        engine.run(greedy("count"), instructions=1_000_000)


def test_a_loop_that_changes_nothing_ends_long_before_the_limit(greedy):
    with pytest.raises(RunError, match=r"endless loop.* in main$"):
        engine.run(greedy("wait"), instructions=100_000_000)


@pytest.mark.parametrize(
    "progress",
    ["ldr r0, [r1]\nsubs r0, r0, #1\nstr r0, [r1]", "mov r2, #1\nmov r7, #3\nsvc 0\ncmp r0, #0"],
    ids=["memory", "input"],
)
def test_a_loop_whose_registers_repeat_may_still_end(progress):
    source = f"""
        ldr r1, =left
    1:  {progress}
        mov r0, #0
        bne 1b
        .data
    left: .word 3000000
    """
    program = guest.from_assembly(source)
    assert engine.run(replace(program, stdin=bytes(20_000))).output.exit_status == 0


def test_the_output_limit_is_exact_and_covers_both_streams(greedy):
    output = engine.run(greedy("print", "1024"), output_bytes=1024).output
    assert len(output.stdout) == len(output.stderr) == 512
    with pytest.raises(RunError, match=r"limit of 1KB of output, which --max-output sets"):
        engine.run(greedy("print", "1025"), output_bytes=1024)


@pytest.mark.parametrize("flood", ["overwrite", "hole"])
def test_a_flood_into_a_file_ends_at_the_default_limit(greedy, flood):
    with pytest.raises(RunError, match="limit of 16MB of output"):
        engine.run(greedy(flood), instructions=50_000_000)


@pytest.mark.parametrize(
    ("flood", "cause"),
    [("create", "created more than 10000 files"), ("open", "more than 1024 files at once")],
)
def test_a_flood_of_files_ends(flood, cause):
    with pytest.raises(RunError, match=cause):
        engine.run(BUILDS["glibc"](flood))


def test_the_memory_limit_counts_what_is_written(greedy):
    assert engine.run(greedy("allocate", "6"), memory_bytes=8 * MEGABYTE).output.exit_status == 0
    assert engine.run(greedy("reserve", "30"), memory_bytes=8 * MEGABYTE).output.exit_status == 0
    with pytest.raises(RunError, match=r"limit of 8MB of memory, which --max-memory sets"):
        engine.run(greedy("allocate", "9"), memory_bytes=8 * MEGABYTE)


def test_memory_that_is_given_back_stops_counting():
    recycle = BUILDS["glibc"]("recycle", "20")
    assert engine.run(recycle, memory_bytes=2 * MEGABYTE).output.exit_status == 0


def test_a_request_far_past_the_limit_fails_the_run_and_not_malloc():
    reserve = BUILDS["glibc"]("reserve", "1000")
    with pytest.raises(RunError, match="--max-memory"):
        engine.run(reserve)
    assert engine.run(reserve, memory_bytes=1 << 30).output.exit_status == 0


def test_an_image_far_past_the_limit_does_not_start():
    with pytest.raises(RunError, match="--max-memory"):
        engine.run(guest.from_assembly(".bss\n.space 1 << 30"))


MARKERS = """
    .global pkbench_region_start, pkbench_region_stop
1:  add r4, r4, #1
pkbench_region_start: nop
pkbench_region_stop: b 1b
"""
REWRITING = """
    ldr pc, =1f
    .data
1:  ldr r0, 1b
    str r0, 1b
    b 1b
"""


@pytest.mark.parametrize(
    ("make", "region"),
    [
        (lambda: guest.from_assembly("mov r7, #20\n1: svc 0\nb 1b"), "whole"),
        (lambda: BUILDS["glibc"]("read"), "whole"),
        (lambda: BUILDS["glibc"]("recycle", "1000000000"), "whole"),
        (lambda: guest.from_assembly(REWRITING), "whole"),
        (lambda: guest.from_assembly(MARKERS), "kernel"),
    ],
    ids=["calls", "reads", "mappings", "rewriting", "markers"],
)
def test_a_loop_of_costly_steps_ends_before_its_instructions_run_out(make, region):
    with pytest.raises(RunError, match=r"took more work than the limit.*--max-instructions"):
        engine.run(make(), region=region, instructions=20_000_000)
