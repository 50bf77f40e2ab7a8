"""Wherever two secrets take different cycles in a core's timing model, there is a finding.

One program holds hundreds of short random functions. Those with no finding then run together
under many secrets, and must take the same cycles each time.
"""

import random
import struct
from dataclasses import replace

import pytest
from support import cortex_m, guest
from support.leaking import report, require_constant_cycles

FUNCTIONS = 1500

# On entry r0 and r1 hold secrets, r2 to r4 public numbers, and r5 zero. Both r6 and r7 point to
# the stack, and r8 is a copy of lr. An instruction's condition goes at `?`.
HARNESS = r"""
#include <unistd.h>
#include "pkbench.h"
struct { unsigned words[4]; char runs[%(count)d]; } in;
extern void* const functions[];
void enter(const unsigned* words, void* function);
int main(void) {
    read(0, &in, sizeof in);
    pkbench_secret(in.words, 8);
    for (int i = 0; i < %(count)d; i++) if (in.runs[i]) enter(in.words, functions[i]);
}
"""
ENTER = """
push {r4-r10, lr}; mov r9, sp; mov r12, r1; ldm r0, {r0-r3}; mov r4, #3; mov r5, #0
push {r2-r5}; mov r6, sp; mov r7, sp; cmp r2, r3; FLOATS
blx r12; mov sp, r9; pop {r4-r10, pc}
"""
FLOATS = "vmov s0, r0; vmov s1, r2; vmov s2, r3; vmov s3, r4; vmsr fpscr, r5"

# D stands for any of r0 to r4, P for a pointer, and S for one of the FPU's registers.
EVERY_CORE = """
    mov? D, D; mov? D, #7; add? D, D, D; subs? D, D, D; eor? D, D, D, ror #7; adc? D, D, D
    and? D, D, #0xff; and? D, D, #0xff00; orr? D, D, #1 << 30; lsr? D, D, #16; asr? D, D, #16
    lsl? D, D, #16; lsl? D, D, D; rrx? D, D; clz? D, D; cmp? D, D; tst? D, #1; nop?
    mov? P, P; add? P, P, #0; mov? r5, #0; mov? lr, r8; mov? sp, r6; add? sp, sp, #0
    mul? r2, r0, r1; mul? r4, r3, D; mla? r4, r3, D, D; umull? r3, r4, r0, D; smull? r3, r4, r2, D
    umlal? r3, r4, r1, D; smlal? r3, r4, r0, D
    ldr? D, [P]; ldrb? D, [P, #1]; ldr? D, [P, r5]; ldr? D, [sp, #4]; ldr? D, [P], #0
    str? D, [P, #4]; str? D, [P, r5]; ldm? P, {r2, r3}; stm? P, {r0, r4}; ldrd? r2, r3, [P]; pld [P]
    b? 9f; bx? lr
"""
CORTEX_M = """
    udiv? D, D, D; sdiv? D, D, D; mls? D, D, D, D; rbit? D, D; ubfx? D, D, #3, #9; usat? D, #8, D
    movs? D, #1; ldr? D, [P, #1]; mrs? D, apsr; dmb?
"""
CORTEX_M4 = """
    umaal? r3, r4, D, D; smlad? D, D, D, D; uadd8? D, D, D; sel? D, D, D; vmov? S, D; vmov? D, S
    vmov?.f32 S, S; vadd?.f32 S, S, S; vmla?.f32 S, S, S; vdiv?.f32 s3, s1, s2; vsqrt?.f32 s3, S
    vldr? S, [P]; vstr? S, [P]; vcmp?.f32 S, S; vmrs? APSR_nzcv, fpscr; vmov? r2, r3, d0
"""
FORMS = {
    "xscale": EVERY_CORE + "smulbb? D, D, D; qadd? D, D, D; swp? r2, r3, [P]",
    "cortex-m3": EVERY_CORE + CORTEX_M,
    "cortex-m4": EVERY_CORE + CORTEX_M + CORTEX_M4,
}
CHOICES = {"D": ["r0", "r1", "r2", "r3", "r4"], "P": ["r6", "r7"], "S": ["s0", "s1", "s2", "s3"]}
TESTS = ["", "tst r0, #1", "cmp r0, r1", "cmp r1, #0"]
CONDITIONS = ["", "", "", "eq", "ne", "mi", "cs"]


def function(rng, core):
    forms = [form.strip() for form in FORMS[core].replace("\n", ";").split(";") if form.strip()]
    lines = ["mov r8, lr", rng.choice(TESTS)]
    for form in rng.choices(forms, k=rng.randint(1, 5)):
        operands = "".join(rng.choice(CHOICES.get(letter, [letter])) for letter in form)
        lines.append((form if "APSR" in form else operands).replace("?", rng.choice(CONDITIONS)))
    return "; ".join([*lines, "9: bx lr"])


def program_of(bodies, core):
    enter = ENTER.replace("FLOATS", FLOATS if core == "cortex-m4" else "")
    named = {"enter": enter, **{f"f{index}": body for index, body in enumerate(bodies)}}
    lines = [".syntax unified; .text", ".fpu fpv4-sp-d16" * (core == "cortex-m4")]
    for name, body in named.items():
        lines += [f".type {name}, %function; {name}:", *body.split("\n"), f".size {name}, .-{name}"]
    lines += [".align 2; functions:", *(f".word {name}" for name in named if name != "enter")]
    text = "".join(f'"{line}\\n"\n' for line in lines)
    source = HARNESS % {"count": len(bodies)} + f"__asm__({text});"
    return guest.from_c(source, core=core, cflags=("-Wa,-mimplicit-it=always,-W",))


def secrets(rng):
    edges = [0, 1, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFF0000, 0xFFFFFFFF]
    values = [*edges, rng.getrandbits(32), rng.getrandbits(20)]
    return [(0, 0), (0xFFFFFFFF, 0xFFFFFFFF), *((each, rng.choice(values)) for each in values)]


@pytest.mark.parametrize(
    ("core", "machine"),
    [
        ("xscale", "xscale"),
        ("cortex-m3", "cortex-m3"),
        ("cortex-m3", "cc2650"),
        ("cortex-m4", "cortex-m4"),
        ("cortex-m4", "stm32f407-168mhz"),
    ],
)
def test_code_with_no_finding_takes_the_same_cycles_with_any_secret(core, machine, seed=1):
    rng = random.Random(f"{core} {seed}")
    bodies = [function(rng, core) for _ in range(FUNCTIONS)]
    program, trials = program_of(bodies, core), secrets(rng)

    def running(chosen, secret=(5, 6)):
        runs = bytes(index in chosen for index in range(FUNCTIONS))
        return replace(program, stdin=struct.pack("<4I", *secret, 0x12345678, 0x9ABC) + runs)

    def varies(chosen):
        runs = [cortex_m.run(running(set(chosen), secret), machine) for secret in trials]
        return len({run.counters[0].cycles for run in runs}) > 1

    every = range(FUNCTIONS)
    leaking = {each.function for each in report(running(every), core).findings}
    passing = [index for index in every if f"f{index}" not in leaking]
    assert varies(every)
    assert len(passing) > FUNCTIONS / 2
    require_constant_cycles(passing, varies, bodies)
