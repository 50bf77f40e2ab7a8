"""What `--region kernel` counts, and the peaks of stack and heap."""

import pytest
from support import engine, foreign, guest

from pkbench.errors import RunError

MARKERS = """
    b 9f
    .global pkbench_region_start, pkbench_region_stop
pkbench_region_start: bx lr
pkbench_region_stop: bx lr
9:  mov r0, #0
"""
START, STOP = "bl pkbench_region_start\n", "bl pkbench_region_stop\n"
MARKER_INSTRUCTIONS = 2  # the return from one, and the call of the other


def spin(iterations):
    return f"ldr r0, ={iterations}\n1: subs r0, r0, #1\nbne 1b\n"


def kernel(body, **options):
    return engine.count(guest.from_assembly(body + MARKERS), region="kernel", **options)


def test_a_million_instructions_of_set_up_are_left_out():
    body = spin(500_000) + START + "add r1, r1, #1\n" * 100 + STOP + spin(1000)
    counters = kernel(body)
    assert counters.instructions == 100 + MARKER_INSTRUCTIONS
    assert counters.cycles < 1000
    assert engine.count(guest.from_assembly(body + MARKERS)).instructions > 1_000_000


@pytest.mark.parametrize("profile", ["O2", "thumb"])
def test_doubling_the_iterations_doubles_the_counts(profile):
    source = """
        #include <stdlib.h>
        #include "pkbench.h"
        volatile unsigned state = 3;
        int main(int argc, char **argv) {
            const int iterations = atoi(argv[1]);
            pkbench_region_start();
            for (int i = 0; i < iterations; i++) state = state * state + 1;
            pkbench_region_stop();
            return 0;
        }
    """
    once, twice = (
        engine.count(guest.from_c(source, args=[count], profile=profile), region="kernel")
        for count in ("20000", "40000")
    )
    assert (once.stores, twice.stores) == (20_000, 40_000)
    assert twice.instructions == pytest.approx(2 * once.instructions, rel=0.001)
    assert twice.cycles == pytest.approx(2 * once.cycles, rel=0.01)


def test_several_regions_add_up():
    counters = kernel(f"mov r4, #5\n2: {START}{spin(10)}{STOP}{spin(999)}subs r4, r4, #1\nbne 2b\n")
    assert counters.instructions == 5 * (21 + MARKER_INSTRUCTIONS)


def test_the_caches_stay_as_the_set_up_left_them():
    touch = "mov r1, #0x100000\n.rept {}\nldr r2, [r1], #32\n.endr\n"
    counters = kernel(
        touch.format(10) + START + touch.format(13) + STOP + ".bss\n.space 512\n.text"
    )
    assert (counters.loads, counters.dcache_misses) == (13, 3)


def test_work_whose_condition_fails_is_an_instruction_and_nothing_else():
    skipped = "cmp r0, r0\npushne {r0-r3}\nldrne r0, [sp]\nmulne r0, r1, r2\n"
    counters = kernel(skipped + START + skipped + "pusheq {r0-r2}\nmuleq r0, r1, r2\n" + STOP)
    assert counters.instructions == 6 + MARKER_INSTRUCTIONS
    assert (counters.loads, counters.stores, counters.multiplies) == (0, 3, 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (START + MARKERS, "without calling pkbench_region_stop"),
        (STOP + MARKERS, "never called pkbench_region_start"),
        ("mov r0, #0", "marks no kernel"),
    ],
    ids=["no stop", "no start", "no markers"],
)
def test_a_missing_marker_fails_the_run(body, cause):
    with pytest.raises(RunError, match=cause):
        engine.run(guest.from_assembly(body), region="kernel")


def test_peak_stack_is_the_deepest_point_within_the_region():
    dive = "sub sp, sp, #{0}\nadd sp, sp, #{0}\n"
    inside = "push {r0-r3}\n" + dive.format(400) + "str r0, [sp, #-8]!\nadd sp, sp, #24\n"
    body = dive.format(4096) + "push {r0, r1}\n" + START + inside + STOP + dive.format(8192)
    assert kernel(body).peak_stack_bytes == 416


HUNGRY = r"""
#include <stdlib.h>
#include <string.h>
__attribute__((noipa)) int dive(int depth) {
    volatile char frame[1000];
    frame[depth] = 1;
    return depth > 1 ? dive(depth - 1) + frame[depth] : 0;
}
__attribute__((noipa)) void leaf(int size) { volatile char array[size]; array[0] = 1; }
int main(int argc, char **argv) {
    static void *volatile blocks[64];
    const int count = atoi(argv[1]);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < count; i++) blocks[i] = malloc(50000);
        for (int i = 0; i < count; i++) free(blocks[i]);
    }
    dive(count);
    leaf(atoi(argv[2]));
    return 0;
}
"""
BUILDS = {
    "O2": lambda *args: guest.from_c(HUNGRY, args=args, heap_bytes=4 << 20),
    "thumb": lambda *args: guest.from_c(HUNGRY, args=args, heap_bytes=4 << 20, profile="thumb"),
    "glibc": lambda *args: foreign.from_c(HUNGRY, foreign.GLIBC, args=args),
    "semihosting": lambda *args: foreign.from_c(HUNGRY, foreign.SEMIHOSTING, args=args),
}


@pytest.mark.parametrize("build", BUILDS)
def test_peaks_of_a_known_program(build):
    counters = engine.count(BUILDS[build]("40", "1"))
    assert 0 <= counters.peak_stack_bytes - 40 * 1000 < 2000
    # glibc asks the system for 128 KB more than it needs.
    assert 0 <= counters.peak_heap_bytes - 40 * 50_000 < (150_000 if build == "glibc" else 3000)


@pytest.mark.parametrize("build", BUILDS)
def test_peak_stack_includes_an_array_of_variable_length(build):
    assert 0 <= engine.count(BUILDS[build]("1", "30000")).peak_stack_bytes - 30_000 < 1000


def test_peak_heap_includes_a_block_that_holds_only_zeros():
    source = "#include <stdlib.h>\nint main(void) { void *volatile block = calloc(99000, 1); }"
    program = foreign.from_c(source, (*foreign.SEMIHOSTING, "--specs=nano.specs"))
    assert 0 <= engine.count(program).peak_heap_bytes - 99_000 < 6000


def test_of_nested_regions_the_outermost_is_measured():
    inner = START + "add r1, r1, #1\n" * 10 + STOP
    counters = kernel(START + inner + "add r1, r1, #1\n" * 100 + inner + STOP)
    # An inner region's markers are measured whole: two calls and two returns.
    assert counters.instructions == 100 + 2 * (10 + 4) + MARKER_INSTRUCTIONS


def test_a_million_short_regions_add_up():
    body = f"ldr r4, =1000000\n1: {START} add r1, r1, #1\n{STOP} subs r4, r4, #1\nbne 1b\n"
    assert kernel(body).instructions == 1_000_000 * (1 + MARKER_INSTRUCTIONS)


@pytest.mark.parametrize(
    ("body", "cause"),
    [(START + STOP + STOP, "unbalanced"), (START + START + STOP, "without calling")],
)
def test_unbalanced_markers_are_an_error(body, cause):
    with pytest.raises(RunError, match=cause):
        kernel(body)
