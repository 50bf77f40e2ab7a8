"""The engine's one pass over many caches, against a plain model of one, fed by Unicorn."""

from functools import cache

import pytest
from support import engine, guest, programs, unicorn_guest
from support.plain_cache import lines_touched, misses_and_writebacks

from pkbench.machine import load_machine

PROGRAMS = {
    "O0": lambda: programs.mixed("O0"),
    "thumb": lambda: programs.mixed("thumb"),
    "random": lambda: programs.random_accesses(27_000),
}

# (bytes, ways, line bytes). Twelve have one line size, since the engine takes them eight at a time.
SHAPES = [
    *((size, 32, 32) for size in (32, 256, 1024, 4096, 32768)),
    *((512, 1, 32), (8192, 1, 32), (2048, 2, 32), (768, 3, 32), (6144, 3, 32)),
    *((4096, "full", 32), (1 << 17, 4, 32)),
    *((256, 1, 16), (1536, 3, 16), (1024, "full", 16)),
    *((2048, 4, 64), (128, 1, 128), (4096, 8, 128)),
]


@cache
def traced(name):
    program = PROGRAMS[name]()
    return program, unicorn_guest.run(program, trace=True)


@cache
def touched(name, side, line_bytes):
    if line_bytes > 16:
        narrow = touched(name, side, 16)
        return lines_touched(((16 * line, 16, store) for line, store in narrow), line_bytes)
    run = traced(name)[1]
    accesses = run.accesses if side == "data" else ((*each, False) for each in run.fetches)
    return lines_touched(accesses, line_bytes)


@pytest.fixture(scope="module", autouse=True)
def _free_the_traces():
    yield
    traced.cache_clear()
    touched.cache_clear()


def machine(size, ways, line_bytes, replacement, **more):
    settings = {"icache_bytes": size, "dcache_bytes": size, "ways": ways, "line_bytes": line_bytes}
    l1 = {**settings, "replacement": replacement, **more}
    return load_machine(settings={"core.fetch_ahead": 0, "l1": l1})


@pytest.mark.parametrize("name", PROGRAMS)
def test_instructions_loads_and_stores_equal_unicorns(name):
    program, run = traced(name)
    outcome = engine.run(program)
    registers = {False: 0, True: 0}
    for _, size, store in run.accesses:
        registers[store] += (size + 3) // 4
    counters = outcome.counters[0]
    assert outcome.output.stdout == run.stdout
    assert counters.instructions == len(run.fetches)
    assert (counters.loads, counters.stores) == (registers[False], registers[True])


def test_the_random_program_is_long():
    assert len(traced("random")[1].accesses) > 300_000


@pytest.mark.parametrize("replacement", ["fifo", "lru"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_misses_and_writebacks_equal_the_plain_models(name, replacement):
    machines = [machine(*shape, replacement) for shape in SHAPES]
    counters = engine.run(traced(name)[0], machines).counters
    expected, found = {}, {}
    for shape, each in zip(SHAPES, counters, strict=True):
        size, ways, line_bytes = shape
        lines = size // line_bytes
        ways = lines if ways == "full" else min(ways, lines)
        code, data = (
            misses_and_writebacks(touched(name, side, line_bytes), lines // ways, ways, replacement)
            for side in ("code", "data")
        )
        expected[shape] = (code[0], *data)
        found[shape] = (each.icache_misses, each.dcache_misses, each.writebacks)
    assert found == expected


@pytest.mark.parametrize(
    ("entries", "page_bytes"), [(32, 4096), (1, 4096), (3, 1024), (2, 1 << 16), (1, 1 << 18)]
)
@pytest.mark.parametrize("name", ["thumb", "random"])
def test_tlb_misses_equal_those_of_two_fifo_caches_of_pages(name, entries, page_bytes):
    tlb = {"entries": entries, "page_bytes": page_bytes, "miss_cycles": 7}
    settings = {"core.fetch_ahead": 0, "tlb": tlb}
    counters = engine.count(traced(name)[0], machines=[load_machine(settings=settings)])
    expected = 0
    for side in ("code", "data"):
        pages = [(line * 128 // page_bytes, False) for line, _ in touched(name, side, 128)]
        expected += misses_and_writebacks(pages, 1, entries, "fifo")[0]
    assert (counters.tlb_misses, counters.stall_tlb) == (expected, 7 * expected)


def cycle_through(lines, rounds):
    return guest.from_assembly(f"""
        mov r3, #{rounds}
    1:  mov r1, #0x100000
        mov r2, #{lines}
    2:  ldr r0, [r1], #32
        subs r2, r2, #1
        bne 2b
        subs r3, r3, #1
        bne 1b
        .bss
        .space {32 * lines}
    """)


def random_misses(program, seed):
    cache = machine(512, "full", 32, "random", random_seed=seed)
    return engine.count(program, machines=[cache]).dcache_misses


def test_random_replacement_follows_its_seed():
    program = cycle_through(24, 1024)
    assert random_misses(program, 1) == random_misses(program, 1)
    assert len({random_misses(program, seed) for seed in range(5)}) >= 4


def test_random_replacement_misses_as_often_as_chance_says():
    # With 17 lines in 16 ways one is absent. A miss evicts one of the other 16 at random, so the
    # next miss is 1 to 16 accesses later, 8.5 on average. FIFO and LRU would always miss.
    misses = random_misses(cycle_through(17, 8192), 1)
    assert misses == pytest.approx(17 * 8192 / 8.5, rel=0.02)


def test_random_replacement_fills_empty_ways_first():
    assert random_misses(cycle_through(16, 64), 1) == 16
