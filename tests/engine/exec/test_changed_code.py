"""Code that is changed after it has run is decoded again."""

from dataclasses import replace

import pytest
from support import engine, foreign, guest, qemu
from support.raw_elf import words

WRITABLE_CODE = 'ldr pc, =start\n.ltorg\n.section .rewritten, "awx"\nstart:\n'
EXIT = "mov r7, #1\nsvc 0\n"


def rewriting(body):
    return guest.from_assembly(WRITABLE_CODE + body)


@pytest.mark.parametrize(
    "store",
    ["str r2, [r1]", "strb r2, [r1]", "strh r2, [r1]", "stm r1, {r2}", "swp r3, r2, [r1]"],
)
def test_a_function_rewritten_between_calls(store):
    program = rewriting(f"""
        mov r0, #0
        mov r4, #10
        adr r1, patched
    1:  bl patched
        ldr r2, [r1]
        add r2, r2, #1
        {store}
        subs r4, r4, #1
        bne 1b
        {EXIT}
    patched:
        add r0, r0, #1
        bx lr
    """)
    outcome = engine.run(program)
    assert outcome.output.exit_status == sum(range(1, 11))
    assert outcome.counters[0].instructions == 4 + 10 * 8 + 2


def test_thumb_code_reached_through_a_register():
    program = rewriting(f"""
        mov r0, #0
        adr r1, patched
        add r5, r1, #1
        .rept 3
        blx r5
        .endr
        mov r2, #50
        strb r2, [r1, #2]
        blx r5
        {EXIT}
        .thumb
    patched:
        nop
        adds r0, #1
        bx lr
        .arm
    """)
    assert engine.run(program).output.exit_status == 53


def test_code_read_from_a_file():
    program = rewriting(f"""
        bl patched
        mov r0, #0
        adr r1, patched
        mov r2, #4
        mov r7, #3
        svc 0
        bl patched
        {EXIT}
    patched:
        mov r0, #1
        bx lr
    """)
    mov_r0_42 = words(0xE3A0002A)
    assert engine.run(replace(program, stdin=mov_r0_42)).output.exit_status == 42


def test_decoding_again_changes_no_count():
    loop = """
        mov r4, #200
        adr r1, {}
        .balign 32
    code:
        ldr r2, [r1]
        mul r3, r2, r2
        str r2, [r1]
        subs r4, r4, #1
        bne code
        b 2f
    data: .word 0
    2:  mov r0, #0
    """
    counts = [engine.count(rewriting(loop.format(target) + EXIT)) for target in ("code", "data")]
    assert counts[0] == counts[1]


GENERATOR = r"""
#include <stdio.h>
#include <sys/mman.h>
int main(void) {
    for (unsigned round = 0; round < 4; round++) {
        unsigned *code = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        code[0] = 0xe3a00000 + round; // mov r0, #round
        code[1] = 0xe12fff1e;         // bx lr
        mprotect(code, 4096, PROT_READ | PROT_EXEC);
        __builtin___clear_cache((char *)code, (char *)(code + 2));
        printf("%d", ((int (*)(void))code)());
        munmap(code, 4096);
    }
}
"""


def test_code_made_in_mappings_that_come_and_go():
    program = foreign.from_c(GENERATOR)
    assert engine.run(program).output.stdout == qemu.run(program).stdout == b"0123"
