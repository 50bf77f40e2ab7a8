"""Programs and grids far from the usual, on which a design can have a cliff."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pkbench import build
from pkbench.backends import fast
from pkbench.bench import qemu
from pkbench.bench.engine import checked, machines
from pkbench.bench.measure import Measurement, least_cpu_seconds
from pkbench.catalog import own
from pkbench.job import Job
from pkbench.program import Program

# 2 MB of short blocks, each with a branch that no predictor can learn.
_LARGE_CODE = """
    .global main
    .type main, %function
main:
    mov r12, #400
    mov r0, #0
    ldr r3, =0x9e3779b1
    mov r1, #1
    b 2f
    .ltorg
2:
    .rept 131072
    mla r2, r1, r3, r3
    adds r1, r2, #2
    bpl 1f
    eor r0, r0, r0
1:
    .endr
    subs r12, r12, #1
    bne 2b
    bx lr
"""
# Each access is to a line, and nearly always a page, that no cache or TLB holds.
_LARGE_DATA = """
static unsigned words[4 << 20];
int main(void) {
    for (unsigned x = 1, left = 4000000; left > 0; left--) {
        x = x * 69069 + 1;
        words[x >> 10] ^= x;
    }
    return words[0] == 1;
}
"""
# An interpreter's dispatch: one indirect call, to any of 1,000 targets.
_INDIRECT = """
#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) \\
    TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
#define ALL(F) HUNDRED(F, 10) HUNDRED(F, 11) HUNDRED(F, 12) HUNDRED(F, 13) HUNDRED(F, 14) \\
    HUNDRED(F, 15) HUNDRED(F, 16) HUNDRED(F, 17) HUNDRED(F, 18) HUNDRED(F, 19)
#define DEFINE(n) static unsigned f##n(unsigned x) { return x * 69069 + 2 * n + 1; }
#define LIST(n) f##n,
ALL(DEFINE)
unsigned (*steps[])(unsigned) = {ALL(LIST)};
int main(void) {
    unsigned x = 1;
    for (unsigned left = 2000000; left > 0; left--) x = steps[(x >> 16) * 1000 >> 16](x) + left;
    return x == 0;
}
"""


def program_from(name: str, text: str) -> Program:
    with tempfile.TemporaryDirectory() as scratch:
        (source := Path(scratch) / name).write_text(text, encoding="utf-8")
        return build.build(own.from_sources([source]), "O2", seed=1).program


def large_programs() -> Iterator[Measurement]:
    for what, program, at_most in (
        ("2 MB of hot code", program_from("code.S", _LARGE_CODE), 8),
        ("an indirect call with 1,000 targets", program_from("calls.c", _INDIRECT), None),
        ("Thumb code", checked("ec-dh.b283", "thumb")[0], None),
    ):
        ours, theirs = least_cpu_seconds(
            partial(fast.run, Job(program, machines())), partial(qemu.run, program)
        )
        yield Measurement(f"{what}, against qemu-arm", ours / theirs, "×", at_most)
    program = program_from("data.c", _LARGE_DATA)
    fifo, lru, theirs = least_cpu_seconds(
        *(partial(fast.run, Job(program, machines(policy))) for policy in ("fifo", "lru")),
        partial(qemu.run, program),
    )
    yield Measurement("16 MB of data, against qemu-arm", fifo / theirs, "×")
    yield Measurement("16 MB of data: LRU against FIFO", lru / fifo, "×", 2)


def large_grids() -> Iterator[Measurement]:
    program, _ = checked("ec-dh.b571", "O2")
    tlbs = tuple(m.with_values({"tlb.miss_cycles": 10 * n}) for n in range(8) for m in machines())
    grid = machines(latencies=range(12, 204, 12), crossed=True)
    usual, with_tlbs, on_grid = least_cpu_seconds(
        *(partial(fast.run, Job(program, points)) for points in (machines(), tlbs, grid))
    )
    yield Measurement("eight values of tlb.miss_cycles against one", with_tlbs / usual, "×", 1.2)
    yield Measurement(f"{len(grid):,} points against 16", on_grid / usual, "×", 2)
