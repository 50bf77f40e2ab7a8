"""A guest that goes wrong fails its run with the cause, the address and the function."""

import re

import pytest
from support import engine, foreign, guest

from pkbench import elf
from pkbench.errors import RunError

SOURCE = r"""
#include <stdlib.h>
#define APART __attribute__((noipa))
APART void undefined(void) { __asm__ volatile("udf #0"); }
APART int read_null(volatile int *p) { return p[1]; }
APART void write_wild(volatile int *p) { *p = 1; }
APART void write_constant(volatile char *p) { *p = 1; }
APART int jump_wild(int (*f)(void)) { return f() + 1; }
APART int recurse(volatile int *p) { volatile int local = *p; return recurse(&local) + local; }
APART int huge_frame(int i) { volatile char a[50 << 20]; a[i] = 1; return a[0]; }
APART int huge_array(int size) { volatile char a[size]; a[0] = 1; return read_null((int *)a); }
int main(int argc, char **argv) {
    switch (atoi(argv[1])) {
    case 0: undefined(); break;
    case 1: return read_null(0);
    case 2: write_wild((int *)0xdeadbee0); break;
    case 3: write_constant("constant"); break;
    case 4: return jump_wild((int (*)(void))0x70000000);
    case 5: return recurse(&argc);
    case 6: return huge_frame(argc);
    case 7: return huge_array(argc * 5000000);
    }
    return 0;
}
"""

FAULTS = [
    ("undefined", "undefined instruction 0x(e7f000f0|0000de00)"),
    ("read_null", "read from unmapped address 0x00000004"),
    ("write_wild", "write to unmapped address 0xdeadbee0"),
    ("write_constant", "write to read-only address 0x[0-9a-f]{8}"),
    ("jump_wild", "jump to 0x70000000, where there is no code"),
    ("recurse", "stack overflow"),
    ("huge_frame", "stack overflow"),
    ("huge_array", "stack overflow"),
]
BUILDS = {
    "O2": lambda args: guest.from_c(SOURCE, args=args),
    "thumb": lambda args: guest.from_c(SOURCE, args=args, profile="thumb"),
    "glibc": lambda args: foreign.from_c(SOURCE, args=args),
    "semihosting": lambda args: foreign.from_c(SOURCE, foreign.SEMIHOSTING, args=args),
}


def failure(program, **options):
    with pytest.raises(RunError) as error:
        engine.run(program, **options)
    return str(error.value)


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("case", range(len(FAULTS)), ids=[name for name, _ in FAULTS])
def test_a_fault_names_its_function(build, case):
    function, cause = FAULTS[case]
    program = BUILDS[build]([str(case)])
    message = failure(program)
    found = re.fullmatch(f"{cause}.*, at 0x(?P<at>[0-9a-f]{{8}}) in {function}", message)
    assert found, message
    assert 0 <= int(found["at"], 16) - (elf.load(program.elf).symbols[function] & ~1) < 64


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        ("bkpt 0", "undefined instruction 0xe1200070"),
        ("mrc p15, 0, r0, c0, c0, 0", "undefined instruction 0xee100f10"),
        ("ldm r1, {r2-r9}", "read from unmapped address"),
        ("swp r0, r2, [r1]", "write to unmapped address 0x00000000"),
        ("bx r1", "jump to 0x00000000, where there is no code"),
        ("svc 0x900004", "unsupported call svc 0x00900004"),
    ],
)
def test_the_address_is_that_of_the_instruction(instruction, cause):
    message = failure(guest.from_assembly(f"mov r1, #0\nnop\n{instruction}\nnop"))
    assert message.startswith(cause)
    assert message.endswith("at 0x00010008 in _start")


def test_an_access_that_runs_off_the_end_of_memory_is_a_fault():
    source = "ldr r1, =last\nldm r1, {r2, r3}\n.data\n.space 4092\nlast: .word 0"
    assert "read from unmapped address" in failure(guest.from_assembly(source))


def test_a_fault_whose_condition_fails_is_none():
    source = "movs r0, #0\nldrne r1, [r0]\nmrcne p15, 0, r0, c0, c0, 0\nbxne r0\nsvcne 5\npld [r0]"
    assert engine.run(guest.from_assembly(source)).output.exit_status == 0


def test_a_wild_pointer_in_a_system_call_is_a_fault():
    source = "mov r0, #1\nmov r1, #0x40000000\nmov r2, #9\nmov r7, #4\nsvc 0"
    assert failure(guest.from_assembly(source)) == (
        "a system call cannot read 9 bytes at 0x40000000, at 0x00010010 in _start"
    )


def test_an_address_outside_every_function_is_given_no_name():
    source = "ldr pc, =data\n.data\ndata: .word 0xe7f000f0"
    assert failure(guest.from_assembly(source)).endswith("at 0x00100000")
