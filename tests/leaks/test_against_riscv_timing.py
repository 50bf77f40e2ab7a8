"""On the RISC-V cores too, code with no finding takes the same cycles under any secret.

The method is that of test_against_timing.py.
"""

import random
import struct
from dataclasses import replace

import pytest
from support import guest, riscv
from support.leaking import report, require_constant_cycles

from pkbench.backends import fast
from pkbench.job import Job

FUNCTIONS = 600
# On entry a0 and a1 hold secrets, a2 and a3 public numbers, a4 zero, and a5 a public pointer.
HARNESS = r"""
#include <unistd.h>
#include "pkbench.h"
struct { unsigned words[4]; char runs[%(count)d]; } in;
extern void (*const functions[])(unsigned, unsigned, unsigned, unsigned, unsigned, unsigned*);
int main(void) {
    read(0, &in, sizeof in);
    pkbench_secret(in.words, 8);
    for (int i = 0; i < %(count)d; i++) {
        unsigned area[4] = {1, 2, 3, 4}, *w = in.words;
        if (in.runs[i]) functions[i](w[0], w[1], w[2], w[3], 0, area);
    }
}
"""
# D stands for any of a0 to a4.
FORMS = """
    mv D, D; li D, 7; add D, D, D; xor D, D, D; sltu D, D, D; sll D, D, D; srli D, D, 16
    srai D, D, 31; slli D, D, 16; andi D, D, 255; ori D, D, 1; ori D, D, -2048
    mul D, D, D; mulh D, D, D; div D, D, D; divu D, D, D; rem D, D, D; remu D, D, D
    lw D, 0(a5); lb D, 1(a5); sw D, 0(a5); sh D, 4(a5); beq D, D, 9f; bltz D, 9f
"""
# A secret may move an access within a line, which can still make it misaligned.
MISALIGNED = "andi t0, D, 3\nadd t0, t0, a5\nlw D, 0(t0)"
EDGES = (0, 1, 2, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFF0000, 0xFFFFFFFF)


def function(rng, forms):
    text = "\n".join(rng.choices(forms, k=rng.randint(1, 5)))
    return "".join(f"a{rng.randrange(5)}" if each == "D" else each for each in text) + "\n9: ret"


def program_of(bodies, core):
    lines = [".text"]
    for index, body in enumerate(bodies):
        name = f"f{index}"
        lines += [f".type {name}, @function; {name}:", *body.split("\n"), f".size {name}, .-{name}"]
    lines += [".balign 4; functions:", *(f".word f{index}" for index in range(len(bodies)))]
    text = "".join(f'"{line}\\n"\n' for line in lines)
    return guest.from_c(HARNESS % {"count": len(bodies)} + f"__asm__({text});", core=core)


@pytest.mark.parametrize("core", ["ibex", "ibex-maxperf", "cv32e40p", "vexriscv"])
def test_code_with_no_finding_takes_the_same_cycles_with_any_secret(core):
    rng = random.Random(core)
    forms = [form.strip() for form in FORMS.replace("\n", ";").split(";") if form.strip()]
    forms += [MISALIGNED] * (core != "vexriscv")
    bodies = [function(rng, forms) for _ in range(FUNCTIONS)]
    program, machines = program_of(bodies, core), (riscv.machine(core),)
    secrets = [(0, 0), *((each, rng.choice(EDGES)) for each in EDGES), (rng.getrandbits(32), 0)]

    def running(chosen, secret=(5, 6)):
        runs = bytes(index in chosen for index in range(FUNCTIONS))
        return replace(program, stdin=struct.pack("<4I", *secret, 0x12345678, 0x9ABC) + runs)

    def varies(chosen):
        jobs = (Job(running(set(chosen), secret), machines) for secret in secrets)
        return len({fast.run(job).counters[0].cycles for job in jobs}) > 1

    every = range(FUNCTIONS)
    leaking = {each.function for each in report(running(every), core).findings}
    passing = [index for index in every if f"f{index}" not in leaking]
    assert varies(every)
    assert len(passing) > FUNCTIONS / 3
    require_constant_cycles(passing, varies, bodies)


@pytest.mark.parametrize(
    ("body", "leaks"),
    [
        ("divu a0, a2, a1", True),
        ("divu a0, a1, a2", False),
        ("ori a1, a1, 1\nrem a0, a0, a1", False),
    ],
)
def test_a_division_on_ibex_leaks_only_whether_its_divisor_is_zero(body, leaks):
    stdin = struct.pack("<4I", 5, 6, 7, 8) + b"\1"
    found = report(replace(program_of([f"{body}\nret"], "ibex"), stdin=stdin), "ibex").findings
    assert bool(found) == leaks
