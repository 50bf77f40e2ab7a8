"""`pkbench cc`, as Make and CMake call it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import qemu

from pkbench import elf
from pkbench.backends import fast
from pkbench.build import driver
from pkbench.errors import PkbenchError
from pkbench.job import Job
from pkbench.machine import load_machine, machine_path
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


HELLO = '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }'
USES_THE_FPU = """\
.syntax unified
.global main
.type main, %function
main: movs r1, #7
    vmov s3, r1
    vmov r0, s3
    bx lr
"""


def output_on(core, program):
    return fast.run(Job(program, (load_machine(machine_path(core)),))).output


@pytest.mark.parametrize(
    ("flags", "core"),
    [
        ("@outer", "cortex-m4"),
        ("-march=armv7e-m+fp -mthumb", "cortex-m4"),
        ("-march=armv7-m", "cortex-m3"),
        ("-mcpu=cortex-m4+nofp", "cortex-m4"),
        ("-mcpu=cortex-m4 -mfloat-abi=soft", "cortex-m4"),
        ("-march=armv7e-m -mfloat-abi=softfp", "cortex-m4"),
        ("-mcpu=strongarm -Wl,-O1,--strip-all", "xscale"),
    ],
)
def test_the_core_is_the_one_that_the_flags_ask_for(flags, core):
    files = {"hello.c": HELLO, "outer": "-O2 @inner", "inner": "'-mcpu=cortex-m4'\r\n-s"}
    program = made(f"pkbench cc {flags} hello.c -o hello", "hello", **files)
    assert output_on(core, program).stdout == b"hello\n"
    assert "main" in elf.load(program.elf, core).symbols


def test_assembly_for_the_m4_may_use_its_fpu():
    program = made("pkbench cc --machine cortex-m4 fpu.S", "a.out", **{"fpu.S": USES_THE_FPU})
    assert output_on("cortex-m4", program).exit_status == 7


@pytest.mark.parametrize(
    ("flags", "machine", "cause"),
    [
        ("-mcpu=cortex-m0", None, "a core that pkbench lacks"),
        ("-march=armv7-a", "cortex-m4", "a core that pkbench lacks"),
        ("-mcpu=xscale", "cortex-m4", "machine asks for the cortex-m4, and -mcpu=xscale for the x"),
        ("-mcpu=cortex-m3 -march=armv7e-m", None, "asks for the cortex-m3, and -march=armv7e-m"),
        ("-marm", "cortex-m3", "only Thumb code; drop -marm"),
        ("-mfpu=fpv5-d16", "cortex-m4", "drop -mfpu=fpv5-d16"),
        ("-mfloat-abi=hard", None, "no floating-point unit"),
        ("-T chip.ld", "cortex-m4", "own memory layout, so drop -T;"),
        ("-Wl,--gc-sections,--script=chip.ld", None, "drop --script=chip.ld"),
        ("-Xlinker -Ttext=0", None, "drop -Ttext=0"),
        ("@loop", None, "names itself"),
    ],
)
def test_flags_that_cannot_be_honoured_are_refused(flags, machine, cause):
    Path("loop").write_text("@loop")
    with pytest.raises(PkbenchError, match=cause):
        driver.compile_and_link([*flags.split(), "hello.c"], machine_core=machine, glibc=False)
