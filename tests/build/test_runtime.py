"""The guest runtime, run on qemu-arm."""

import os
import signal
from dataclasses import replace

import pytest
from support import guest, qemu

from pkbench import elf
from pkbench.inputs.stream import RandomStream

ECHO = r"""
#include <stdio.h>
#include <time.h>
int main(int argc, char **argv) {
    for (int i = 0; i < argc; i++) printf("[%s]", argv[i]);
    for (int c; (c = getchar()) != EOF;) putchar(c);
    printf("%p %d", (void *)&argc, (int)time(NULL));
    return argv[argc] == NULL ? 40 + argc : 0;
}
"""


@pytest.mark.parametrize("profile", ["O0", "thumb"])
def test_main_gets_its_arguments_and_input_and_sets_the_exit_status(profile):
    program = guest.from_c(ECHO, args=["a b", "", "é" * 300], stdin=b"typed", profile=profile)
    output = qemu.run(program)
    assert output.stdout.decode().startswith(f"[guest][a b][][{'é' * 300}]typed0x")
    assert output.exit_status == 44


def test_the_executed_path_does_not_depend_on_the_environment_or_the_file_name(tmp_path):
    program = guest.from_c(ECHO, args=["12345", "input.txt"], stdin=b"typed")
    runs = []
    for length in (1, 2, 3, 4000):
        log = tmp_path / f"{length}.log"
        output = qemu.run(
            replace(program, argv=("p" * (length % 200 + 1), *program.argv[1:])),
            options=["-d", "exec,nochain", "-D", log],
            env={"PATH": os.environ["PATH"], "PADDING": "x" * length},
        )
        blocks = [line.split("/")[1] for line in log.read_text().splitlines() if "/" in line]
        runs.append((output, blocks))
    assert len(runs[0][1]) > 500
    assert all(run == runs[0] for run in runs)


def test_files_are_created_truncated_appended_sought_and_measured():
    source = r"""
    #include <errno.h>
    #include <stdio.h>
    #include <sys/stat.h>
    static void put(const char *name, const char *mode) {
        FILE *f = fopen(name, mode); fputs("new", f); fclose(f);
    }
    int main(void) {
        put("created", "w"); put("truncated", "w"); put("appended", "a");
        FILE *f = fopen("appended", "r");
        fseek(f, -2, SEEK_END);
        long at = ftell(f);
        struct stat status;
        stat("appended", &status);
        printf("%ld %c %ld ", at, getc(f), status.st_size);
        printf("%d ", !fopen("absent", "r") && errno == ENOENT);
        printf("%d", !fopen("created", "wx") && errno == EEXIST);
        return 0;
    }"""
    old = {"truncated": b"old text", "appended": b"old "}
    output = qemu.run(guest.from_c(source, files=old))
    assert output.files == {"created": b"new", "truncated": b"new", "appended": b"old new"}
    assert output.stdout == b"5 e 7 1 1"


def test_constructors_and_destructors_run_and_abort_is_a_failure():
    source = r"""
    #include <stdio.h>
    #include <stdlib.h>
    __attribute__((constructor)) static void before(void) { puts("before"); }
    __attribute__((destructor)) static void after(void) { puts("after"); }
    int main(int argc, char **argv) { if (argc > 1) abort(); puts("main"); }"""
    assert qemu.run(guest.from_c(source)).stdout == b"before\nmain\nafter\n"
    assert qemu.run(guest.from_c(source, args=["abort"])).exit_status == 128 + signal.SIGABRT


@pytest.mark.parametrize(
    ("frame_bytes", "stack_bytes", "status"),
    [
        (60_000, 65_536, 0),
        (70_000, 65_536, -signal.SIGSEGV),
        (900_000, 65_536, -signal.SIGSEGV),
        (900_000, 1 << 20, 0),
    ],
)
def test_a_frame_larger_than_the_stack_faults(frame_bytes, stack_bytes, status):
    source = """
    #include <stdlib.h>
    int main(int argc, char **argv) { volatile char a[atoi(argv[1])]; a[0] = 0; return a[0]; }"""
    program = guest.from_c(source, args=[str(frame_bytes)], stack_bytes=stack_bytes)
    assert qemu.run(program).exit_status == status


def test_a_full_heap_fails_malloc_and_names_the_setting():
    source = (
        "#include <stdlib.h>\nvoid *volatile p;\nint main(void) { return !(p = malloc(300000)); }"
    )
    output = qemu.run(guest.from_c(source))
    assert output.exit_status == 1
    assert b"heap_bytes" in output.stderr
    assert qemu.run(guest.from_c(source, heap_bytes=400_000)).exit_status == 0


def test_the_host_predicts_the_random_bytes_however_the_reads_are_split():
    source = r"""
    #include <stdio.h>
    #include "pkbench.h"
    int main(void) {
        char bytes[4096];
        pkbench_seed(4000000007u);
        pkbench_region_start();
        pkbench_random_bytes(bytes, 3);
        pkbench_random_bytes(bytes + 3, sizeof bytes - 3);
        pkbench_region_stop();
        fwrite(bytes, 1, sizeof bytes, stdout);
    }"""
    program = guest.from_c(source, profile="O3", cflags=("-flto",))
    stream = qemu.run(program).stdout
    assert stream == RandomStream(4000000007).take(4096)
    assert len(set(stream)) == 256
    symbols = elf.load(program.elf).symbols
    assert symbols["pkbench_region_start"] != symbols["pkbench_region_stop"]
