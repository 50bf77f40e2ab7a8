"""Small programs with secrets, and the leak check on them."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from support import guest

from pkbench.catalog import Workload
from pkbench.job import Job
from pkbench.leaks.check import check
from pkbench.leaks.model import Report
from pkbench.machine import load_machine, machine_path
from pkbench.program import Program, WorkloadInfo

# `program NAME` runs that function on 16 secret bytes, which it reads from its standard input.
VICTIMS = r"""
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "pkbench.h"

#define VICTIM(name) __attribute__((noipa)) void name(void)
union { uint8_t b[16]; uint32_t w[4]; int16_t h[8]; uint64_t d[2]; } key;
_Alignas(256) volatile uint8_t table[1024];
volatile uint32_t sink, known = 0x12345678;
volatile uint64_t wide_sink;
VICTIM(rare) { sink++; }
VICTIM(other) { sink += 2; }

VICTIM(branches) { if (key.b[0] & 1) rare(); sink = 0; }
VICTIM(seldom_branches) { if (key.w[0] == known) rare(); sink = 0; }
VICTIM(loops) { for (int i = key.b[0] & 7; i > 0; i--) sink++; }
VICTIM(compares) { sink = memcmp(key.b, "0123456789abcdef", known & 15); }
VICTIM(calls_through) { void (*const to[])(void) = {rare, other}; to[key.b[0] & 1](); sink = 0; }
VICTIM(switches) {
    switch (key.b[0] & 7) {
    case 0: rare(); break; case 1: other(); break; case 2: sink = 5; break; case 3: sink <<= 1;
    case 4: known++; break; case 5: wide_sink = 1; break; case 6: table[0] = 1;
    }
}
VICTIM(stores_or_not) { if (key.b[0] & 1) sink = 1; known = 1; }
VICTIM(looks_up) { for (int i = 0; i < 16; i++) sink = table[key.b[i]]; }
VICTIM(looks_up_nearby) { sink = table[key.b[0] & 31]; }
VICTIM(scatters) { table[key.b[1] * 4] = 1; }
VICTIM(looks_up_twice) { sink = table[table[key.b[0]]]; }
VICTIM(carries) { sink = table[(key.d[0] & 0xffffffff) + 0x80000000 >> 32]; }
VICTIM(copies) {
    uint8_t* copy = realloc(memcpy(malloc(16), key.b, known & 15), 4096);
    sink = table[copy[5]];
}
VICTIM(jumps_back) {
    static jmp_buf place;
    const int value = setjmp(place);
    if (!value) longjmp(place, key.b[0] | 256);
    sink = table[value];
}
VICTIM(divides) { sink = key.w[0] / (known >> 20); }
VICTIM(adds_floats) { volatile float x = key.w[0]; x += 1.5f; }
VICTIM(multiplies) { sink = key.w[0] * key.w[1]; }
VICTIM(multiplies_long) { wide_sink = (uint64_t)key.w[0] * key.w[1]; }
VICTIM(writes_a_file) {
    uint8_t back[16];
    FILE* file = fopen("spilled", "w+b");
    fwrite(key.b, 1, 16, file);
    fclose(file);
    read(fileno(fopen("spilled", "rb")), back, 16);
    sink = table[back[3]];
}

VICTIM(selects) {
    const uint32_t mask = 0 - (key.w[0] & 1);
    sink = (key.w[1] & mask) | (known & ~mask);
}
VICTIM(scans) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < 256; i++) found |= table[i] & ((i ^ key.b[0]) - 1) >> 8;
    sink = found;
}
VICTIM(overwrites) { memset(key.b, 1, known & 15); branches(); }
VICTIM(reads_over) { read(0, key.b, 4); branches(); }
VICTIM(declassifies) {
    uint8_t differ = 0;
    for (int i = 0; i < 16; i++) differ |= key.b[i] ^ table[i];
    pkbench_public(&differ, 1);
    if (differ) rare();
}
VICTIM(ends_every_secret) { pkbench_public(NULL, SIZE_MAX); looks_up(); }
VICTIM(masks_off) {
    volatile uint32_t word = key.w[0] << 8 | 3;
    sink = table[word & 0xff];
    if (word == 0) rare();
}
VICTIM(multiplies_bytes) { sink = key.b[0] * key.b[1]; }

int main(int argc, char** argv) {
#define IF(name) if (strcmp(argv[1], #name) == 0) name();
    read(0, key.b, 16);
    pkbench_secret(&key, sizeof key);
    sink = key.b[15]; // some victims overwrite the rest unread
    IF(branches) IF(seldom_branches) IF(loops) IF(compares) IF(calls_through) IF(switches)
    IF(stores_or_not) IF(looks_up) IF(looks_up_nearby) IF(scatters) IF(looks_up_twice) IF(carries)
    IF(copies) IF(jumps_back) IF(divides) IF(adds_floats) IF(multiplies) IF(multiplies_long)
    IF(writes_a_file) IF(selects) IF(scans) IF(overwrites) IF(reads_over) IF(declassifies)
    IF(ends_every_secret) IF(masks_off) IF(multiplies_bytes)
    return 0;
}
"""
SECRET = b"0123 is a secret, and more"


@cache
def _built(build: str, core: str) -> Program:
    return guest.from_c(VICTIMS, profile=build, core=core, cflags=("-w",))


def victim(name: str, build="O2", core="xscale", secret=SECRET) -> Program:
    return replace(_built(build, core), argv=("victims", name), stdin=secret)


def report(program: Program, machine="xscale", region="whole", **settings) -> Report:
    job = Job(program, (load_machine(machine_path(machine), settings),), region)
    workload = Workload(WorkloadInfo("victims", "test"), Path(), elf=Path("victims"))
    return check(workload, job, lines=False)


def require_constant_cycles(functions, varies, bodies):
    """Fails if their cycles vary with the secret, and halves the list to name one that does."""
    if varies(functions):
        while len(functions) > 1:
            half = functions[: len(functions) // 2]
            functions = half if varies(half) else functions[len(half) :]
        raise AssertionError(f"no finding, though its cycles vary: {bodies[functions[0]]}")
