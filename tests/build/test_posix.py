"""What users' programs get beyond the shipped workloads, on the engine and on qemu-arm."""

import signal
from dataclasses import replace
from pathlib import Path

import pytest
from support import engine, guest, qemu

from pkbench import build
from pkbench.catalog import own

HEADERS = "assert dirent errno fcntl setjmp signal stdio stdlib string sys/stat time unistd utime"
INCLUDES = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())


def on_engine(program):
    return engine.run(program).output


@pytest.fixture(params=[qemu.run, on_engine], ids=["qemu", "engine"])
def run(request):
    return request.param


def succeeds(run, source, **settings):
    output = run(guest.from_c(INCLUDES + source, **settings))
    assert output.exit_status == 0, output.stderr
    return output


def test_folders_are_made_entered_listed_and_removed(run):
    source = r"""int main(void) {
        struct stat status;
        assert(!mkdir("a", 0777) && mkdir("a", 0777) && errno == EEXIST);
        assert(!chdir("a") && !strcmp(strrchr(getcwd(NULL, 0), '/'), "/a"));
        for (int i = 0; i < 99; i++) {
            char name[40];
            sprintf(name, "a name that is long enough %d", i);
            assert(!close(creat(name, 0666)));
        }
        assert(!chdir("..") && !stat("a", &status) && S_ISDIR(status.st_mode));
        assert(rmdir("a") && errno == ENOTEMPTY && !opendir("in") && errno == ENOTDIR);
        assert(!rename("in", "a/in") && access("in", F_OK) && !utime("a/in", NULL));
        assert(!lstat("a/in", &status) && status.st_size == 4 && !chdir("a"));
        DIR *folder = opendir(".");
        int files = 0;
        for (struct dirent *entry; (entry = readdir(folder));) files += entry->d_name[0] != '.';
        assert(files == 100);
        rewinddir(folder);
        for (struct dirent *entry; (entry = readdir(folder));)
            if (entry->d_name[0] != '.') assert(!remove(entry->d_name));
        return closedir(folder) || chdir("..") || remove("a");
    }"""
    assert succeeds(run, source, files={"in": b"four"}).files == {}


def test_handlers_run_for_raise_a_fault_and_an_alarm(run):
    source = r"""
    static volatile int last;
    static sigjmp_buf back;
    static void note(int number) { last = number; }
    static void leave(int number) { siglongjmp(back, number); }
    int main(void) {
        sigset_t held = 1 << SIGUSR1;
        signal(SIGUSR1, note);
        sigprocmask(SIG_BLOCK, &held, NULL);
        assert(!raise(SIGUSR1) && !last);
        assert(!sigprocmask(SIG_UNBLOCK, &held, NULL) && last == SIGUSR1);
        signal(SIGILL, leave);
        for (volatile int i = 0; i < 2; i++)
            if (!sigsetjmp(back, 1)) { asm volatile(".inst 0xe7f000f0"); return 1; }
        signal(SIGALRM, note);
        alarm(1);
        assert(pause() && errno == EINTR && last == SIGALRM);
        return 0;
    }"""
    succeeds(run, source)


def test_a_failed_assertion_ends_the_program_with_or_without_a_handler(run):
    source = "int main(int argc, char **argv) { HANDLER; assert(argc == 2); }"
    for handler in ("", "signal(SIGABRT, SIG_IGN)"):
        program = guest.from_c(INCLUDES + source.replace("HANDLER", handler))
        assert run(program).exit_status == 128 + signal.SIGABRT


def test_the_clock_starts_at_zero_and_advances(run):
    source = """int main(void) {
        struct timespec now;
        assert(time(NULL) == 0);
        while (clock() < CLOCKS_PER_SEC / 50) {}
        usleep(30000);
        clock_gettime(CLOCK_MONOTONIC, &now);
        return !(now.tv_sec || now.tv_nsec >= 50000000);
    }"""
    succeeds(run, source)


def test_the_environment_is_the_loaders(run):
    source = r"""int main(int argc, char **argv, char **envp) {
        return !envp[0] || printf("%s %d", getenv("NAME"), !getenv("ABSENT")) < 0;
    }"""
    program = guest.from_c(INCLUDES + source)
    assert run(replace(program, env={"NAME": "a b"})).stdout == b"a b 1"


def test_a_programs_own_version_of_a_function_wins(run):
    source = (
        "unsigned sleep(unsigned n) { return 7; } int main(void) { return time(0) + sleep(9) - 7; }"
    )
    succeeds(run, source, profile="O0")


def test_a_nested_function_runs_from_the_stack(run):
    source = """__attribute__((noipa)) static int apply(int (*f)(int)) { return f(2); }
    int main(int n, char **argv) { int add(int x) { return x + n; } return apply(add) - 3; }"""
    succeeds(run, source)


CXX = r"""
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <vector>
#include "pkbench.h"
extern "C" int from_c(void);
struct Voice {
    const char* name;
    Voice(const char* name) : name(name) { std::printf("+%s ", name); }
    ~Voice() { std::printf("-%s ", name); }
} global("global");
thread_local long long set = 5, clear;
std::atomic<int> count{1};
int main() {
    static std::vector<int> one(1);
    pkbench_seed(1);
    try { Voice local("local"); one.at(from_c()); } catch (const std::out_of_range&) { count += 2; }
    int expected = 3;
    count.compare_exchange_strong(expected, 4);
    std::printf("%d %d ", count.load(), int(set++ + ++clear));
}"""


def test_cxx_has_constructors_exceptions_and_its_library(tmp_path):
    sources = {"main.cpp": CXX, "c.c": "int from_c(void) { return 1; }"}
    for name, text in sources.items():
        Path(tmp_path, name).write_text(text)
    workload = own.from_sources([tmp_path / name for name in sources])
    built = build.build(workload, "O2", 1)
    for run in (qemu.run, on_engine):
        assert run(built.program).stdout == b"+global +local -local 4 6 -global "
    assert built.sizes.app_source_lines == len(CXX.splitlines()) + 1
