"""What some RISC-V instructions cost in a warm loop, for tests of a core's rules."""

from dataclasses import replace
from functools import cache

from support import riscv

from pkbench.backends import fast
from pkbench.job import Job

CAUSES = ("core", "branch", "icache", "dcache")
# The loop's own instructions are kept apart from the body, so that neither stalls the other. The
# passes are counted from argc, and the load keeps the top of the stack in a D-cache.
LOOP = """
lw s0, 0(sp)
slli s0, s0, 3
andi sp, sp, -64
addi sp, sp, -64
lw a0, 0(sp)
.balign 32
0: nop; nop; nop; nop
{body}
nop; nop; nop; nop
addi s0, s0, -1
bnez s0, 0b
li a0, 0
"""
PASSES_FOR_AN_ARGUMENT = 8


@cache
def _program(body):
    return riscv.assembled(LOOP.format(body=body) + riscv.EXIT)


def stalls_of(body, name, **keys):
    """By cause, the stalls that the body adds to one pass. A long run less a short one is warm."""
    machines = (riscv.machine(name, **keys),)

    def in_a_pass(program):
        short, long = (
            fast.run(Job(replace(program, argv=("x",) * count), machines)).counters[0]
            for count in (1, 2)
        )
        return [getattr(long, f"stall_{c}") - getattr(short, f"stall_{c}") for c in CAUSES]

    totals = zip(CAUSES, in_a_pass(_program(body)), in_a_pass(_program("")), strict=True)
    return {cause: (whole - empty) / PASSES_FOR_AN_ARGUMENT for cause, whole, empty in totals}
