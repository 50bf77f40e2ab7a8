"""`pkbench cc`, as Make and CMake call it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import qemu

from pkbench import elf
from pkbench.program import Program

OLD_C = {
    "main.c": """#include <stdio.h>
        #include <math.h>
        int shared;
        getline(text, size, file) char *text; FILE *file; { return fgets(text, size, file) != 0; }
        main(argc, argv) char **argv; {
            char line[9];
            getline(line, sizeof line, stdin);
            count();
            printf("%s %s %d %.2f", argv[0], line, shared, cbrt(argc + 7.0));
            return 0;
        }""",
    "count.c": "int shared; count() { shared = 5; }",
}
MAKEFILE = """\
program: main.o libcount.a
\t{link} -static -pthread -s -o $@ main.o -L. -lcount -lm -lrt
\t{strip}
libcount.a: count.o
\tar cr $@ $^
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "my project").mkdir()
    monkeypatch.chdir(tmp_path / "my project")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def shell(command, **files):
    for name, text in files.items():
        Path(name).write_text(text)
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=False)


def made(command, path, **files):
    done = shell(command, **files)
    assert done.returncode == 0, done.stdout + done.stderr
    return Program(Path(path).read_bytes(), ("name",), stdin=b"typed")


@pytest.mark.parametrize(
    ("command", "link", "strip"),
    [
        ('make CC="pkbench cc"', "$(CC)", "true"),
        ("pkbench cc --glibc --exec make", "gcc", "strip $@"),
    ],
)
def test_make_builds_old_c_with_an_archive(command, link, strip):
    makefile = MAKEFILE.format(link=link, strip=strip)
    program = made(command, "program", Makefile=makefile, **OLD_C)
    assert qemu.run(program).stdout.endswith(b"name typed 5 2.00")
    symbols = elf.load(program.elf).symbols
    assert ("__libc_start_main" in symbols, "main" in symbols) == ("glibc" in command, True)


def test_cmake_finds_what_the_runtime_has_and_builds_a_library():
    files = {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
            project(example C)
            include(CheckFunctionExists)
            check_function_exists(fork FORK)
            check_function_exists(mkdir MKDIR)
            add_library(answer STATIC answer.c)
            target_compile_definitions(answer PRIVATE "ANSWER=4${FORK}${MKDIR}")
            add_executable(program main.c)
            target_link_libraries(program answer m)""",
        "answer.c": "int answer(void) { return ANSWER; }",
        "main.c": "int answer(void); int main(void) { return answer(); }",
    }
    program = made('CC="pkbench cc" cmake -B out && cmake --build out', "out/program", **files)
    assert qemu.run(program).exit_status == 41


def test_a_call_that_the_runtime_lacks_points_to_glibc_which_has_the_markers():
    source = """#include <poll.h>
        #include <pkbench.h>
        int main(void) { pkbench_region_start(); pkbench_region_stop(); return poll(0, 0, 0); }"""
    refused = shell("pkbench cc main.c", **{"main.c": source})
    assert refused.returncode == 1
    assert "poll.h" in refused.stderr and "pkbench cc --glibc" in refused.stderr
    program = made("pkbench cc --glibc main.c", "a.out")
    assert qemu.run(program).exit_status == 0
    assert "pkbench_region_stop" in elf.load(program.elf).symbols


def test_the_heap_can_be_raised_and_no_stray_file_is_left():
    source = (
        "#include <stdlib.h>\nvoid *volatile p; int main(void) { return !(p = malloc(1 << 26)); }"
    )
    command = (
        "pkbench cc --specs=rdimon.specs -MMD main.c -Wl,--defsym=__heap_bytes=128M -o program"
    )
    assert qemu.run(made(command, "program", **{"main.c": source})).exit_status == 0
    assert {path.suffix for path in Path().iterdir()} == {".c", ".d", ""}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-shared a.o", "static library"), ("--exec", "--exec make"), ("--exec absent", "cannot run")],
)
def test_what_cannot_work_is_refused_with_the_cause(arguments, message):
    done = shell(f"pkbench cc {arguments}")
    assert (done.returncode, message in done.stderr) == (2, True)
