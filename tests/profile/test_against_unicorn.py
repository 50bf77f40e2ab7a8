"""Every function's counts, from Unicorn's trace, pyelftools' symbols and a textbook cache."""

import io
from collections import Counter, OrderedDict, defaultdict
from functools import cache, partial
from unittest import mock

import pytest
from elftools.elf.elffile import ELFFile
from support import unicorn_guest
from support.guest import from_c
from support.profiling import profile_of

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const unsigned char table[512] = {3, 1, 4, 1, 5, 9, 2, 6};
static int totals[128];
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
__attribute__((noinline)) static void mix(int *values) {
    int copy[200];
    memcpy(copy, values, sizeof copy);
    for (int i = 0; i < 200; i++) totals[copy[i] % 128] += table[copy[199 - i] % 512] + i;
}
int main(void) {
    int *values = malloc(200 * sizeof *values);
    for (int i = 0; i < 200; i++) values[i] = rand() % 10007;
    mix(values);
    qsort(values, 200, sizeof *values, compare);
    printf("%d %d\n", values[100], totals[5]);
}
"""
KEYS = [
    "instructions",
    "writebacks",
    *(f"{c}cache_{kind}" for c in "id" for kind in ("compulsory", "capacity", "conflict")),
    *(f"dcache_{area}" for area in ("stack", "heap", "static", "constants")),
]


class Textbook:
    def __init__(self, sets, ways, lru):
        self.sets, self.ways, self.lru = sets, ways, lru
        self.held = defaultdict(OrderedDict)

    def access(self, line, store):
        """Whether it missed, and whether it wrote a line back."""
        held = self.held[line % self.sets]
        missed = line not in held
        wrote_back = missed and len(held) == self.ways and held.popitem(last=False)[1]
        held[line] = held.get(line, False) or store
        if self.lru:
            held.move_to_end(line)
        return missed, wrote_back


@cache
def traced(build):
    """Each instruction, as (address, size), followed by its accesses, as (address, size, store)."""
    program, events = from_c(SOURCE, profile=build), []
    with mock.patch.object(unicorn_guest, "Run", partial(unicorn_guest.Run, b"", events, events)):
        unicorn_guest.run(program, trace=True)
    return program, events


def area_of(sections, address):
    name = next((name for name, span in sections if address in span), ".stack")
    areas = {".stack": "stack", ".heap": "heap", ".text": "constants", ".rodata": "constants"}
    return areas.get(name, "static")


def expected(file, events, size, ways, line_bytes, replacement):
    """The counts of each instruction, and the lines touched in each area."""
    sections = [
        (each.name, range(each["sh_addr"], each["sh_addr"] + each["sh_size"]))
        for each in file.iter_sections()
        if each["sh_addr"]
    ]
    lines = size // line_bytes
    real = {side: Textbook(lines // ways, ways, replacement == "lru") for side in "id"}
    ideal = {side: Textbook(1, lines, lru=True) for side in "id"}
    counts, footprint, seen = defaultdict(Counter), Counter(), set()
    for address, length, *store in events:
        side = "d" if store else "i"
        if not store:
            own = counts[address]
            own["instructions"] += 1
        for line in range(address // line_bytes, (address + length - 1) // line_bytes + 1):
            missed, wrote_back = real[side].access(line, any(store))
            kind = "capacity" if ideal[side].access(line, False)[0] else "conflict"
            if not missed:
                continue
            area = area_of(sections, address) if store else "code"
            if (side, line) not in seen:
                seen.add((side, line))
                kind = "compulsory"
                footprint[area] += 1
            own.update({f"{side}cache_{kind}": 1, f"dcache_{area}": 1, "writebacks": wrote_back})
    return counts, footprint


@pytest.mark.parametrize(
    ("build", "size", "ways", "line_bytes", "replacement"),
    [
        ("O2", 1024, 32, 32, "fifo"),
        ("O2", 512, 1, 16, "fifo"),
        ("O2", 1536, 3, 64, "lru"),
        ("thumb", 512, 2, 32, "lru"),
    ],
)
def test_every_instruction_and_function(build, size, ways, line_bytes, replacement):
    program, events = traced(build)
    file = ELFFile(io.BytesIO(program.elf))
    counts, footprint = expected(file, events, size, ways, line_bytes, replacement)
    settings = {"icache_bytes": size, "dcache_bytes": size, "ways": ways}
    settings |= {"line_bytes": line_bytes, "replacement": replacement}
    profile = profile_of(program, {f"l1.{key}": value for key, value in settings.items()})

    assert all(profile.total[key] > 0 for key in KEYS)
    sites = {site.address: site.cost for each in profile.functions for site in each.sites}
    assert sites.keys() == counts.keys()
    for address, cost in sites.items():
        assert [cost[key] for key in KEYS] == [counts[address][key] for key in KEYS], hex(address)
    assert {**profile.data_lines, "code": profile.code_lines} == footprint

    symbols = file.get_section_by_name(".symtab")
    functions = {each.name: each for each in profile.functions}
    for name in ("main", "mix", "compare", "qsort", "memcpy", "rand", "_vfprintf_r"):
        (symbol,) = symbols.get_symbol_by_name(name)
        span = range(start := symbol["st_value"] & ~1, start + symbol["st_size"])
        inside = sum((own for address, own in counts.items() if address in span), Counter())
        assert [functions[name].cost[key] for key in KEYS] == [inside[key] for key in KEYS]
        fetched = {event for event in events if len(event) == 2 and event[0] in span}
        assert functions[name].executed_bytes == sum(length for _, length in fetched)
