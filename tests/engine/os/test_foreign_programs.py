"""Binaries from other toolchains run as they do on qemu-arm, and the same way every time."""

from dataclasses import replace
from pathlib import Path

import pytest
from support import engine, foreign, programs, qemu
from support.foreign import GLIBC, SEMIHOSTING, TOOLCHAINS

from pkbench.errors import RunError
from pkbench.machine import load_machine

SOURCES = Path(__file__).parent / "programs"
FILES = {"input.txt": b"first line\nsecond line\n", "log.txt": b"old\n", "unused.txt": b"-"}


def program(name, toolchain, **options):
    source = (SOURCES / name).read_text()
    return foreign.from_c(source, toolchain, files=FILES, stdin=b"HAL\t", **options)


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_an_ordinary_program_gives_qemus_output(toolchain):
    portable = program("portable.c", TOOLCHAINS[toolchain], args=["one", "zwölf"])
    output = engine.run(portable).output
    assert output == qemu.run(portable)
    assert (output.exit_status, output.stderr) == (7, b"goodbye\n")
    assert set(output.files) == {"output.txt", "log.txt", "empty.txt"}


@pytest.mark.parametrize("toolchain", ["glibc", "glibc-thumb"])
@pytest.mark.parametrize("source", ["linux_calls.c", "folders.c", "signals.c"])
def test_linux_calls_answer_as_qemus_do(source, toolchain):
    calls = program(source, TOOLCHAINS[toolchain])
    ours, theirs = engine.run(calls).output, qemu.run(calls)
    assert ours.stdout.splitlines() == theirs.stdout.splitlines()
    assert ours == theirs
    assert ours.exit_status == 0


@pytest.mark.parametrize("toolchain", [GLIBC, SEMIHOSTING], ids=["glibc", "semihosting"])
def test_arguments_arrive_whole(toolchain):
    args = ["two words", "", 'say "hi"', "it's", "'", "\udcff"]
    stdout = engine.run(program("portable.c", toolchain, args=args)).output.stdout
    assert stdout.startswith(b"[two words]\n[]\n[say \"hi\"]\n[it's]\n[']\n[\xff]\n")


@pytest.mark.parametrize(
    ("argument", "cause"), [("x" * 300, "has room for 255"), ("\"a' b", "both kinds of quote")]
)
def test_arguments_that_semihosting_cannot_pass_fail_the_run(argument, cause):
    with pytest.raises(RunError, match=cause):
        engine.run(program("portable.c", SEMIHOSTING, args=[argument]))


CHANCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
int main(void) {
    unsigned words[2], polls = 0;
    fread(words, 4, 2, fopen("/dev/urandom", "rb"));
    for (time_t start = time(NULL); time(NULL) == start;) polls++;
    printf("%d %u %u %u %ld %d\n", words[0] != words[1], polls, words[0], words[1], (long)clock(),
           getpid());
    return getenv("PATH") != NULL;
}
"""


@pytest.mark.parametrize("toolchain", [GLIBC, SEMIHOSTING], ids=["glibc", "semihosting"])
def test_time_passes_and_randomness_varies_but_every_run_is_the_same(toolchain):
    chance = foreign.from_c(CHANCE, toolchain)
    first = engine.run(chance)
    assert first.output.exit_status == 0
    assert first.output.stdout.startswith(b"1 998 ")  # a millisecond a reading
    assert engine.run(chance) == first
    slow = load_machine(settings={"memory.latency": 999})
    assert engine.run(chance, [slow]).output == first.output


@pytest.mark.parametrize("toolchain", [GLIBC, SEMIHOSTING], ids=["glibc", "semihosting"])
def test_the_memory_limit_changes_no_count(toolchain):
    portable = program("portable.c", toolchain)
    machines = [
        load_machine(settings={"l1.dcache_bytes": size, "l1.ways": 1, "tlb.page_bytes": size})
        for size in ("1KB", "16MB")
    ]
    small = engine.run(portable, machines, memory_bytes=9_999_999)
    assert engine.run(portable, machines, memory_bytes=2 << 30) == small


def test_a_failed_assertion_keeps_its_message_and_gives_a_shells_status():
    source = "#include <assert.h>\nint main(int argc, char **argv) { assert(argc == 9); }"
    output = engine.run(foreign.from_c(source)).output
    assert output.exit_status == 128 + 6
    assert b"argc == 9" in output.stderr


@pytest.mark.parametrize(
    ("toolchain", "statement", "cause"),
    [
        (GLIBC, "fork()", r"unsupported system call 120 \(clone\), at 0x\w{8} in _Fork"),
        (GLIBC, "pipe((int[2]){0})", r"unsupported system call 359 \(pipe2\)"),
        (GLIBC, "syscall(9999)", "unsupported system call 9999, at"),
        (GLIBC, "pause()", "waited for a signal or an event that can never come"),
        (SEMIHOSTING, 'int _system(char *); _system("ls")', "semihosting call SYS_SYSTEM"),
    ],
    ids=["fork", "pipe", "unknown", "pause", "system"],
)
def test_an_unsupported_call_fails_by_name(toolchain, statement, cause):
    headers = ["stdlib", "signal", "unistd"]
    source = "".join(f"#include <{name}.h>\n" for name in headers)
    with pytest.raises(RunError, match=cause):
        engine.run(foreign.from_c(f"{source}int main(void) {{ {statement}; }}", toolchain))


def test_a_stripped_program_of_ours_runs_but_has_no_peaks():
    whole = programs.mixed("O0")
    without_sections = whole.elf[:48] + bytes(4) + whole.elf[52:]
    outcome = engine.run(replace(whole, elf=without_sections))
    counters = outcome.counters[0]
    assert outcome.output == engine.run(whole).output
    assert (counters.peak_stack_bytes, counters.peak_heap_bytes) == (None, None)
