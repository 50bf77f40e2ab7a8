"""`pkbench profile`, as a user runs it."""

import csv
import re
import subprocess
from dataclasses import replace

import pytest
from support import foreign
from support.command import pkbench, query
from support.guest import from_assembly
from support.profiling import costs, function, profile_of

from pkbench.profile.figure import misses_over_time
from pkbench_analysis.render.legibility import faults

TOTALS = (
    *("instructions", "cycles", "icache_misses", "dcache_misses", "writebacks", "tlb_misses"),
    *("mispredicts", "stall_icache", "stall_dcache", "stall_tlb", "stall_branch", "stall_core"),
)
AREAS_SOURCE = r"""
#include <stdlib.h>
#define WALK(name) __attribute__((noipa)) int name(volatile const char *p) \
    { int sum = 0; for (int i = 0; i < 8192; i += 32) sum += p[i]; return sum; }
WALK(on_stack) WALK(on_heap) WALK(on_mapped) WALK(on_static) WALK(on_constants)
static char data[8192];
static const char table[8192] = {1};
int main(void) {
    char local[16384];
    on_stack(local), on_heap(malloc(16384) + 4096), on_mapped(malloc(1 << 20) + 4096);
    on_static(data), on_constants(table);
}
"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def summed(table, key):
    return sum(int(row[key]) for row in table)


def annotated(path):
    """Each line of callgrind_annotate's as name -> (cycles, instructions, I-misses, D-misses)."""
    flags = ["--show=Cycles,Ir,I1m,D1m", "--threshold=100", "--show-percs=no"]
    run = subprocess.run(["callgrind_annotate", *flags, path], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    lines = re.findall(r"^((?: *[\d,]+ ){4}) *(?:\?\?\?:)?(.*)$", run.stdout, re.MULTILINE)
    return {name: tuple(map(int, counts.replace(",", "").split())) for counts, name in lines}


@pytest.mark.parametrize(
    "flags",
    [
        "--l1 1KB --latency 24",
        "--icache 512 --dcache 3KB --latency 96 --set l1.ways=full --set l1.replacement=random"
        " --set tlb.entries=2 --region kernel --seed 3",
    ],
)
def test_the_parts_add_up_to_the_sweep(flags, tmp_path):
    assert pkbench("sweep", "-w", "rsae.1024", "-j1", "--db", "a.db", *flags.split()).status == 0
    (swept,) = query("a.db", "SELECT * FROM results")
    finished = pkbench("profile", "rsae.1024", *flags.split())
    assert finished.status == 0, finished.err
    assert f"{swept['cycles']:,}" in finished.out
    assert "default cache size" not in finished.out

    folder = tmp_path / "results/profile/rsae.1024-O2"
    functions = rows(folder / "functions.csv")
    assert {key: summed(functions, key) for key in TOTALS} == {key: swept[key] for key in TOTALS}
    for key in ("instructions", "icache_misses", "dcache_misses"):
        assert summed(rows(folder / "misses-over-time.csv"), key) == swept[key]
    kinds = [
        sum(int(row[kind]) for kind in ("compulsory", "capacity", "conflict"))
        for row in rows(folder / "miss-kinds.csv")
    ]
    assert kinds == [swept["icache_misses"], swept["dcache_misses"]]
    assert summed(rows(folder / "areas.csv")[:4], "misses") == swept["dcache_misses"]

    events = ("cycles", "instructions", "icache_misses", "dcache_misses")
    assert annotated(folder / "callgrind.out") == {
        "PROGRAM TOTALS": tuple(swept[key] for key in events),
        **{row["function"]: tuple(int(row[key]) for key in events) for row in functions},
    }


def test_names_stay_text(tmp_path):
    names = ["(1)", "(1) main", "=cmd|x", "a$\\frac{a}$ [bold]", "a\nfn=b\n0x1 9", "twin", "twin"]
    calls = "".join(f"bl f{index}\n" for index in range(len(names)))
    bodies = "".join(function(f"f{index}", "nop\n" * index) for index in range(len(names)))
    padded = re.sub(r"\bf(\d)", r"placeholder_of_some_length_\1", f"{calls} b 1f\n{bodies}\n1:")
    elf = from_assembly(padded).elf
    for index, name in enumerate(names):
        old = f"placeholder_of_some_length_{index}".encode()
        elf = elf.replace(old, name.encode().ljust(len(old), b"\0"))
    (tmp_path / "a.elf").write_bytes(elf)
    workload = "../$x_{$ events: [red]%"
    finished = pkbench("profile", "--elf", "a.elf", "--name", workload)
    assert finished.status == 0, finished.err
    assert workload in finished.out
    assert "1 KB I-cache, 1 KB D-cache" in finished.out
    assert "default cache size" in finished.out

    (folder,) = (tmp_path / "results/profile").iterdir()
    counts = {name: line[1] for name, line in annotated(folder / "callgrind.out").items()}
    shown = [*names[:4], ascii(names[4])]
    assert [counts[name] for name in shown] == [1, 2, 3, 4, 5]
    assert sorted(count for name, count in counts.items() if name.startswith("twin@0x")) == [6, 7]
    assert "'=cmd|x" in [row["function"] for row in rows(folder / "functions.csv")]
    assert "\\frac" not in (folder / "top-functions.tex").read_text()


@pytest.mark.parametrize("toolchain", ["glibc", "glibc-thumb", "semihosting"])
def test_areas_of_programs_with_their_own_library(toolchain):
    found = costs(profile_of(foreign.from_c(AREAS_SOURCE, foreign.TOOLCHAINS[toolchain])))
    for name in ("stack", "heap", "mapped", "static", "constants"):
        area = "heap" if name == "mapped" else name
        assert found[f"on_{name}"][f"dcache_{area}"] == found[f"on_{name}"]["dcache_misses"] == 256


def test_a_stripped_program_is_cut_where_its_calls_land(tmp_path):
    program = foreign.from_c(AREAS_SOURCE, foreign.TOOLCHAINS["glibc-thumb"])
    (tmp_path / "a.elf").write_bytes(program.elf)
    subprocess.run(["arm-none-eabi-strip", "a.elf"], check=True)
    named = profile_of(program)
    stripped = profile_of(replace(program, elf=(tmp_path / "a.elf").read_bytes()))
    assert stripped.total == named.total
    assert stripped.unnamed > 10
    wanted = [each for each in named.functions if each.name.startswith(("on_", "main"))]
    assert len(wanted) == 6
    for each in wanted:
        assert costs(stripped)[f"0x{each.address:08x}"] == each.cost


def test_a_machine_file_keeps_the_size_that_it_gives(tmp_path):
    (tmp_path / "a.elf").write_bytes(from_assembly("mov r0, #0").elf)
    (tmp_path / "m.toml").write_text('name = "m"\n[l1]\nicache_bytes = "32KB"\nways = 4\n')
    finished = pkbench("profile", "--elf", "a.elf", "--machine", "m.toml", "--out", "here")
    assert "32 KB I-cache, 1 KB D-cache, FIFO, 24-cycle memory, l1.ways=4." in finished.out
    assert (tmp_path / "here/misses-over-time.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "none was given"),
        ("ec-dh.*", 2, "takes one workload"),
        ("rsae.1024 --l1 1KB..4KB", 2, "--l1 has 3 values"),
        ("rsae.1024 --latency 24,96", 2, "latency has 2 values"),
        ("rsae.1024 --build O2,O3", 2, "--build has 2 values"),
        ("rsae.1024 --l1 1KB --icache 2KB", 2, "--l1 sets both caches"),
        ("rsae.1024 --sort icache_miss", 2, "did you mean icache_misses"),
        ("rsae.1024 --out a.elf", 2, "not a folder"),
        ("rsae.1024 --max-instructions 1000", 1, "--max-instructions"),
        ("--elf a.elf", 1, "exited with status 3"),
        ("--elf a.elf --expect-exit 3 --region kernel", 1, "marks no kernel"),
    ],
)
def test_what_fails_is_explained_and_writes_nothing(arguments, status, message, tmp_path):
    (tmp_path / "a.elf").write_bytes(from_assembly("mov r0, #3").elf)
    finished = pkbench("profile", *arguments.split())
    assert (finished.status, finished.out) == (status, "")
    assert message in finished.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.elf"]


@pytest.mark.parametrize("turns", [1, 1 << 20])
def test_the_figure_is_legible_and_has_no_sliver_at_its_end(turns):
    profile = profile_of(from_assembly(f"mov r0, #{turns}\n 1: subs r0, #1\n bne 1b"))
    plot = misses_over_time(profile, ["A note."])
    assert faults(plot) == []
    lengths = [row[plot.header.index("instructions")] for row in plot.rows]
    assert sum(lengths) == 2 * turns + 3
    assert min(lengths) == lengths[0]


def test_a_cortex_m_profile_adds_up_to_the_sweep(tmp_path):
    flags = ("-w", "rsae.1024", "--machine", "cc2650")
    assert pkbench("profile", *flags, "--out", tmp_path).status == 0
    assert pkbench("sweep", *flags, "--db", tmp_path / "r.db").status == 0
    (swept,) = query(tmp_path / "r.db", "SELECT * FROM results")
    table = rows(tmp_path / "functions.csv")
    for key in ("instructions", "cycles", "stall_icache", "stall_core"):
        assert summed(table, key) == swept[key]
