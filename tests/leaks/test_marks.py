"""A pass means that every marked secret was checked, however the program was built."""

from dataclasses import replace
from functools import cache

import pytest
from support import guest
from support.leaking import report

from pkbench.build import runtime, toolchain
from pkbench.errors import PkbenchError
from pkbench.program import Program

# `other` is always marked and read, so that it could hide a mark that is not.
CASES = r"""
#include <string.h>
#include <unistd.h>
#include "pkbench.h"
#define CASE(name) if (strcmp(argv[1], #name) == 0)
volatile unsigned char key[8], other[8], rows[4][8], table[256], sink;
const unsigned char fixed[8] = {1};
__attribute__((noipa)) void mark(volatile void* at, size_t n) { pkbench_secret((void*)at, n); }
__attribute__((noipa)) void work(void) { for (int i = 0; i < 50; i++) table[i]++; }
__attribute__((noipa)) void leak(void) { table[other[0]]; }
__attribute__((noipa)) void kernel(void (*f)(void)) {
    pkbench_region_start(); work(); f(); pkbench_region_stop();
}
#define SECRET(at, size) pkbench_secret((void*)(at), size)
int main(int argc, char** argv) {
    SECRET(other, 8); sink = other[1];
    CASE(read) { SECRET(key, 8); sink = key[7]; }
    CASE(marked_twice) { SECRET(key, 4); SECRET(key + 2, 6); sink = key[3]; }
    CASE(partly_overwritten) { SECRET(key, 8); key[3] = 0; sink = key[4]; }
    CASE(looked_up) { SECRET(table, 256); pkbench_public((void*)other, 1); leak(); }
    CASE(sometimes_empty) { for (volatile int n = 0; n < 2; n++) { mark(key, n); sink = key[0]; } }
    CASE(unread) { sink = key[0]; SECRET(key, 8); }
    CASE(read_beside) { SECRET(key + 1, 6); sink = key[0] + key[7]; }
    CASE(empty) { SECRET(key, 0); sink = key[0]; }
    CASE(overwritten) { SECRET(key, 2); key[0] = key[1] = other[0]; sink = key[0]; }
    CASE(read_over) { SECRET(key, 2); read(0, (void*)key, 2); sink = key[0]; }
    CASE(declassified) { SECRET(key, 8); pkbench_public((void*)key, 8); sink = key[0]; }
    CASE(all_declassified) { SECRET(key, 8); pkbench_public(0, -1); sink = key[0]; }
    CASE(within_another) { SECRET(key, 2); SECRET(key, 8); sink = key[5]; }
    CASE(constant) { SECRET(fixed, 8); sink = *(volatile const char*)fixed; }
    CASE(one_caller) { mark(rows[0], 8); mark(rows[1], 8); sink = rows[0][0]; }
    CASE(one_turn) { for (volatile int i = 0; i < 4; i++) SECRET(rows[i], 8); sink = rows[2][0]; }
    CASE(one_caller_leaks) { mark(rows[0], 8); mark(rows[1], 8); sink = rows[0][0]; leak(); }
    CASE(unread_leaks) { SECRET(key, 8); leak(); }
    CASE(before) { leak(); kernel(work); }
    CASE(between) { kernel(work); leak(); kernel(work); }
    CASE(after) { kernel(work); leak(); }
    CASE(before_and_in) { table[other[2]]; kernel(leak); }
    CASE(marked_after) { kernel(work); SECRET(key, 8); sink = key[0]; }
    CASE(read_after) { SECRET(key, 8); kernel(work); sink = key[0]; }
    return 0;
}
"""


@cache
def built(core):
    return guest.from_c(CASES, core=core, stdin=b"ab")


def case(name, core="xscale", region="whole"):
    return report(replace(built(core), argv=("cases", name)), core, region=region)


@pytest.mark.parametrize(
    "name", ["read", "marked_twice", "partly_overwritten", "looked_up", "sometimes_empty"]
)
def test_a_mark_that_is_read_passes(name):
    assert (case(name).findings, case(name).warnings) == ((), ())


@pytest.mark.parametrize("core", ["xscale", "cortex-m4"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *(
            (name, "in main is never loaded")
            for name in (
                *("unread", "read_beside", "overwritten", "read_over", "declassified"),
                *("all_declassified", "within_another", "unread_leaks"),
            )
        ),
        ("empty", "has no bytes"),
        ("constant", "drop the const"),
        ("one_caller", r"in mark, called at \w+ in main is never loaded"),
        ("one_turn", r"for 3 of its 4 buffers\) is never loaded"),
    ],
)
def test_a_mark_that_checked_nothing_is_refused(name, cause, core):
    with pytest.raises(PkbenchError, match=cause):
        case(name, core)


def test_a_leak_is_a_verdict_though_a_line_that_marks_was_of_use_only_once():
    found = case("one_caller_leaks")
    assert [each.function for each in found.findings] == ["leak"]
    assert "never loaded" in found.warnings[0]


@pytest.mark.parametrize(
    ("name", "functions"),
    [("before", ["leak"]), ("between", ["leak"]), ("after", []), ("before_and_in", ["leak"])],
)
def test_a_kernel_never_passes_after_a_leak(name, functions):
    assert [each.function for each in case(name, region="kernel").findings] == functions


@pytest.mark.parametrize("name", ["marked_after", "read_after"])
def test_a_secret_that_is_first_read_after_the_kernel_is_refused(name):
    assert case(name).findings == ()
    with pytest.raises(PkbenchError, match="never loaded before the kernel ends"):
        case(name, region="kernel")


# Two files that each mark a secret and leak it, and start with no runtime.
FIRST = r"""
#include "marks.h"
volatile unsigned char table[256]; unsigned char a[4], shown[4];
#ifdef __cplusplus
extern "C" {
#endif
void second(void);
__attribute__((used)) void _start(void) {
    pkbench_secret(a, 4); pkbench_secret(shown, 4);
    table[1] = *(volatile unsigned char*)shown;
    pkbench_public(shown, 4);
    table[shown[1]] = 1;
    table[a[0] * LEAKS] = *(volatile unsigned char*)a;
    second();
    __asm__ volatile("movs r0, #0; movs r7, #1; svc 0");
}
#ifdef __cplusplus
}
#endif
"""
SECOND = r"""
#include "marks.h"
extern volatile unsigned char table[256]; unsigned char b[4];
#ifdef __cplusplus
extern "C"
#endif
void second(void) { pkbench_secret(b, 4); table[b[0] * LEAKS] = *(volatile unsigned char*)b; }
"""


def functions(attributes):
    return "#include <stddef.h>\n" + "".join(
        f"{attributes} void pkbench_{name}(const void* bytes, size_t count) {{}}\n"
        for name in ("secret", "public")
    )


HEADER = '#include "pkbench_marks.h"\n#include "pkbench.h"'
STATIC = functions("static __attribute__((noipa))")
# Valgrind's header makes no request unless the target is Linux.
VALGRIND = """#define __linux__ 1
#include <valgrind/memcheck.h>
#define pkbench_secret(at, n) if (RUNNING_ON_VALGRIND) VALGRIND_MAKE_MEM_UNDEFINED(at, n)
#define pkbench_public VALGRIND_MAKE_MEM_DEFINED
"""
GCC = "arm-none-eabi-gcc"
CLANG = "clang --target=arm-linux-gnueabi -static -fuse-ld=lld"


def linked(folder, marks, command, core="cortex-m4", leaks=1, more="") -> Program:
    for name, text in {"marks.h": marks, "a.c": FIRST, "b.c": SECOND, "c.c": more}.items():
        (folder / name).write_text(text)
    flags = [f"-mcpu={core}", "-mfloat-abi=soft", "-w", "-ffreestanding", "-nostdlib"]
    flags += [f"-DLEAKS={leaks}", f"-I{runtime.RUNTIME}", "-idirafter", "/usr/include"]
    toolchain.run([*command.split(), *flags, "a.c", "b.c", "c.c", "-o", "out"], folder)
    return Program((folder / "out").read_bytes(), ("out",))


@pytest.mark.parametrize(
    ("marks", "command", "core"),
    [
        (HEADER, f"{GCC} -O0 -std=c89 -pedantic", "xscale"),
        (HEADER, f"{GCC} -Os -mthumb", "xscale"),
        (HEADER, f"{GCC} -O2 -flto -s", "cortex-m4"),
        (HEADER, f"{GCC} -O2 -xc++ -fno-exceptions", "cortex-m3"),
        (HEADER, f"{CLANG} -O2", "cortex-m4"),
        (HEADER, f"{CLANG} -O3 -flto -ffunction-sections -Wl,--icf=all", "cortex-m4"),
        (STATIC, f"{GCC} -O2", "xscale"),
        (STATIC, f"{GCC} -O2 -flto", "cortex-m4"),
        (STATIC, f"{GCC} -O2 -xc++ -fno-exceptions", "cortex-m4"),
        (VALGRIND, f"{GCC} -O2", "xscale"),
        (VALGRIND, f"{GCC} -O2", "cortex-m4"),
    ],
    ids=lambda value: {HEADER: "header", STATIC: "static", VALGRIND: "valgrind"}.get(value),
)
def test_marks_survive_the_build(tmp_path, marks, command, core):
    found = report(linked(tmp_path, marks, command, core), core)
    assert (found.marked_bytes, found.places()) == (12, {"address": 2})
    assert report(linked(tmp_path, marks, command, core, leaks=0), core).findings == ()


def test_valgrind_can_mark_single_bits(tmp_path):
    marks = VALGRIND + "#undef pkbench_secret\n"
    marks += r'#define pkbench_secret(at, n) VALGRIND_SET_VBITS(at, "\1\1\1\1", n)'
    found = report(linked(tmp_path, marks, f"{GCC} -O2", "xscale"))
    assert [each.crosses_line for each in found.findings] == [False, False]


def test_empty_functions_pass_under_clang_only_where_it_cannot_see_their_bodies(tmp_path):
    declared = '#include "pkbench.h"'
    apart = linked(tmp_path, declared, f"{CLANG} -O2 -g", leaks=0, more=functions(""))
    assert report(apart, "cortex-m4").findings == ()
    marking = "char c; void third(void) { pkbench_secret(&c, 1); }"
    beside = linked(tmp_path, declared, f"{CLANG} -O2 -g", leaks=0, more=functions("") + marking)
    with pytest.raises(PkbenchError, match="Clang may have dropped"):
        report(beside, "cortex-m4")


@pytest.mark.parametrize(
    ("marks", "command", "cause"),
    [
        (STATIC, f"{GCC} -O2 -s", "is stripped"),
        (STATIC, f"{CLANG} -O0 -ffunction-sections -Wl,--icf=all", "without --icf"),
        (
            functions("static __attribute__((noinline))").replace(
                "{}", '{ __asm__ volatile(""); }'
            ),
            f"{GCC} -O2",
            "arguments the compiler has changed",
        ),
        (
            f"#include <stddef.h>\nnamespace ct {{\n{STATIC}}}\nusing namespace ct;",
            f"{GCC} -O2 -xc++ -fno-exceptions",
            "in a class or a namespace",
        ),
    ],
    ids=["stripped", "folded", "cloned", "namespace"],
)
def test_marks_that_the_build_has_spoilt_are_refused(tmp_path, marks, command, cause):
    with pytest.raises(PkbenchError, match=cause):
        report(linked(tmp_path, marks, command), "cortex-m4")
