"""Real sweeps, whose figures must show what was swept last and how a scratchpad was filled."""

import csv

import pytest

from pkbench_analysis.rows.database import read_results
from pkbench_analysis.rows.mechanisms import FILLED_BY_ANOTHER_SEED, FILLED_BY_ITSELF
from pkbench_analysis.rows.slices import one_slice

LOOP = "volatile int a[2048]; int main(void) { for (int i = 0; i < %d; i += 8) a[i]++; }"
AHEAD = """#include <pkbench/plugin.hpp>
struct Ahead : pkbench::Prefetcher {
    void on_miss(pkbench::Address address) override { prefetch(address + %d * line_bytes); }
};
PKBENCH_PLUGIN(Ahead);
"""
# Seed 1 reads one table and every other seed another, and the scratchpad has room for only one.
TWO_TABLES = """#include <stdlib.h>
volatile int one[512], other[512];
int main(int argc, char** argv) {
    volatile int* table = argc < 2 || atoi(argv[1]) == 1 ? one : other;
    for (int i = 0; i < 50 * 512; i += 8) table[i % 512];
}
"""


def sweeper(pkbench, folder):
    def sweep(*words):
        usual = ("--source", folder / "k.c", "--latency", 24, "-j", 1, "--db", folder / "r.db")
        status, out, errors = pkbench("sweep", *usual, *words)
        assert status == 0, out + errors
        return read_results(folder / "r.db")

    return sweep


def drawn(pkbench, folder):
    words = ("--db", folder / "r.db", "--only", "fig5", "--format", "csv", "--out", folder)
    assert pkbench("figures", *words)[0] == 0
    with (folder / "fig5-misses.csv").open() as file:
        return [(line["l1_bytes"], line["dcache_mpki"]) for line in csv.DictReader(file)]


def test_the_program_that_was_swept_last_is_drawn_after_an_undone_edit(pkbench, tmp_path):
    sweep, figures = sweeper(pkbench, tmp_path), []
    for count, sizes in ((2048, "1KB,2KB"), (512, "4KB..16KB"), (2048, "1KB,2KB")):
        (tmp_path / "k.c").write_text(LOOP % count)
        sweep("--l1", sizes)
        figures.append(drawn(pkbench, tmp_path))
    assert [size for size, _ in figures[1]] == ["4096", "8192", "16384"]
    assert figures[2] == figures[0]


def test_the_plug_in_that_was_swept_last_is_drawn_after_an_undone_edit(pkbench, tmp_path):
    sweep, figures = sweeper(pkbench, tmp_path), []
    (tmp_path / "k.c").write_text(LOOP % 2048)
    for distance, sizes in ((1, "1KB..4KB"), (300, "1KB,2KB"), (1, "1KB..4KB")):
        (tmp_path / "ahead.cpp").write_text(AHEAD % distance)
        sweep("--l1", sizes, "--plugin", tmp_path / "ahead.cpp", "--set", "dcache.prefetch=ahead")
        figures.append(drawn(pkbench, tmp_path))
    assert len(figures[1]) == 2 and float(figures[1][0][1]) > float(figures[0][0][1])
    assert figures[2] == figures[0]


def test_a_scratchpad_is_filled_from_another_seed_where_there_is_one(pkbench, tmp_path):
    sweep = sweeper(pkbench, tmp_path)
    (tmp_path / "k.c").write_text(TWO_TABLES)
    machine = ("--l1", "1KB", "--set", "scratchpad.bytes=3KB")
    (alone,) = sweep(*machine)
    assert alone.dcache_misses < 100 and FILLED_BY_ITSELF in one_slice([alone]).notes
    rows = sweep(*machine, "--args", "{seed}", "--seed", "1..3")
    # Each of 50 passes misses on all 64 lines of the table that the other seed did not read.
    assert [row.dcache_misses for row in rows] == pytest.approx([50 * 64] * 3, rel=0.03)
    assert FILLED_BY_ANOTHER_SEED in one_slice(rows).notes
