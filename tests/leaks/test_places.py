"""Code is blamed on its own name and line, however it was written and linked."""

import pytest
from support.command import pkbench

from pkbench import api

# Each of the labels has no type, and follows a function that has nothing to do with it.
C = r"""#include "pkbench.h"
unsigned char key[4];
void in_c(void*), global_in_c(void*), outer(void*), global(void*);
__attribute__((noipa)) void bystander(void) { key[1]++; }
__asm__(".text; in_c: ldrb r1, [r0]; ldrb r1, [r0, r1]; bx lr");
__asm__(".global global_in_c; global_in_c: ldrb r1, [r0]; ldrb r1, [r0, r1]; bx lr");
int main(void) {
    bystander();
    pkbench_secret(key, 4);
    in_c(key), global_in_c(key), outer(key), global(key);
    return *(volatile unsigned char*)(key + key[2]);
}
"""
ASSEMBLY = """.global outer, global
.type outer, %function
outer: push {r4, lr}; bl called; bl sized; pop {r4, lr}; b jumped_to
called: ldrb r1, [r0]; ldrb r1, [r0, r1]; bx lr
jumped_to: ldrb r1, [r0]; ldrb r1, [r0, r1]; bx lr
global: ldrb r1, [r0]; ldrb r1, [r0, r1]; bx lr
.type sized, %function
sized: ldrb r1, [r0]
within: ldrb r1, [r0, r1]; bx lr
.size sized, . - sized
"""


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    """Only the objects are built with -g, as most Makefiles do."""
    folder = tmp_path_factory.mktemp("places")
    flags = ["-g", "-O1", "-fno-function-sections", "-fno-toplevel-reorder", "-c"]
    for name, text in {"main.c": C, "asm.S": ASSEMBLY}.items():
        (folder / name).write_text(text)
        assert pkbench("cc", *flags, folder / name, "-o", folder / f"{name}.o").status == 0
    assert pkbench("cc", *folder.glob("*.o"), "-o", folder / "program").status == 0
    return folder / "program"


def test_a_leak_under_an_untyped_label_is_that_labels(binary):
    found = api.leaks(elf=binary)
    assert {
        row.function: f"{row.file}:{row.line}" for row in found.dropna(subset="line").itertuples()
    } == {
        "called": "asm.S:4",
        "jumped_to": "asm.S:5",
        "global": "asm.S:6",
        "sized": "asm.S:9",
        "main": "main.c:11",
    }
    assert set(found[found.line.isna()].function) == {"in_c", "global_in_c"}


def test_so_are_its_instructions_in_a_profile(binary):
    functions = api.profile(elf=binary).functions
    counts = dict(zip(functions.function, functions.instructions, strict=True))
    names = ["in_c", "global_in_c", "called", "jumped_to", "global", "sized"]
    assert [counts[name] for name in names] == [3] * len(names)
    assert counts["outer"] == 5
