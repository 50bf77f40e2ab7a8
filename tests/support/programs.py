"""Programs that several tests of the engine share."""

from support import guest

from pkbench import build, catalog
from pkbench.program import Program

# Sorting, formatting, allocation, indirect calls and block copies: little time, but much code.
MIXED = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct item { unsigned key; char text[28]; };
static int by_text(const void *a, const void *b) {
    return strcmp(((const struct item *)a)->text, ((const struct item *)b)->text);
}
int main(void) {
    enum { COUNT = 40 };
    struct item *items = malloc(COUNT * sizeof *items);
    unsigned long long state = 1;
    for (int i = 0; i < COUNT; i++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        items[i].key = state >> 40;
        snprintf(items[i].text, sizeof items[i].text, "%x %d", items[i].key, i);
    }
    qsort(items, COUNT, sizeof *items, by_text);
    for (int i = 0; i < COUNT; i += 13) printf("%s %.3f\n", items[i].text, items[i].key / 7.0);
    return 0;
}
"""


def mixed(profile: str) -> Program:
    return guest.from_c(MIXED, profile=profile)


def workload(name: str, profile="O2") -> Program:
    (found,) = catalog.select([name])
    build.prepare([found], [profile])
    return build.build(found, profile, seed=1).program


def random_accesses(rounds: int) -> Program:
    """Twelve words a round, over spans of 256 bytes to 256 KB, from code that jumps about 8 KB.

    The transfers of five and of two words straddle lines.
    """
    return guest.from_assembly(f"""
        ldr r8, ={rounds}
        ldr r9, =1664525
        ldr r10, =1013904223
        ldr r11, =area
        mov r0, #1
        .macro pick
        mla r0, r9, r0, r10
        mov r1, r0, lsr #29
        add r1, r1, r1, lsr #1
        add r1, r1, #16
        mov r2, r0, lsl #3
        mov r2, r2, lsr r1
        add r2, r11, r2, lsl #2
        .endm
    round:
        pick
        ldmia r2, {{r3-r7}}
        strb r3, [r2, #1]
        pick
        stmia r2, {{r3, r4}}
        ldrh r3, [r2, #66]
        pick
        ldr r3, [r2]
        tst r0, #1 << 20
        strne r3, [r2, #128]
        ldreq r3, [r2, #128]
        ldr r3, [r11]
        adr r1, pads
        and r2, r0, #127 << 16
        add pc, r1, r2, lsr #10
    back:
        subs r8, r8, #1
        bne round
        mov r0, #0
        b done
        .ltorg
    pads:
        .rept 128
        b back
        .space 60
        .endr
    done:
        .bss
    area: .space 0x41000
    """)
