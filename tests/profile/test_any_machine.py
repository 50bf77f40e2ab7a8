"""The profiler's statement of the timing rules against the sweep's, on machines drawn at random."""

import random

import pytest
from support import engine
from support.guest import from_c
from support.profiling import profile_of

SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
#include "pkbench.h"
static int values[3000];
int main(void) {
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < 200; i++) values[rand() % 3000] += i;
        pkbench_region_start();
        for (int i = 0; i < 200; i++) values[i * 13] += values[rand() % 3000];
        printf("%d %f\n", values[13], values[26] / 7.0);
        pkbench_region_stop();
    }
}
"""
CHOICES = {
    "l1.icache_bytes": [256, 1024, 65536],
    "l1.dcache_bytes": [256, 1024, 8192],
    "l1.ways": [1, 2, 32, "full"],
    "l1.line_bytes": [16, 32, 128],
    "l1.replacement": ["fifo", "lru", "random"],
    "memory.latency": [0, 24, 96, 5000],
    "core.fetch_ahead": [0, 4, 16],
    "tlb.entries": [1, 4, 32],
    "predictor.counters": [2, 8192],
}


@pytest.mark.parametrize("seed", range(24))
def test_the_totals_are_the_sweeps(seed):
    draw = random.Random(seed)
    settings = {key: draw.choice(values) for key, values in CHOICES.items()}
    program = from_c(SOURCE, profile=draw.choice(["O2", "thumb"]))
    region = draw.choice(["whole", "kernel"])
    profile = profile_of(program, settings, region)
    swept = vars(engine.count(program, machines=[profile.machine], region=region))
    shared = swept.keys() & profile.total.keys()
    assert len(shared) == 12
    assert {key: profile.total[key] for key in shared} == {key: swept[key] for key in shared}
