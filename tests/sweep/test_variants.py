"""Variants of programs, and other compilers."""

import csv
import os
import shutil

import pytest
from support.command import pkbench, query
from support.results import result

from pkbench import elf
from pkbench.paths import BENCHMARKS
from pkbench_analysis import exhibits
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.slices import one_slice

POINT = ("--l1", "1KB", "--latency", "24", "--db", "r.db", "-j", "1")
PIN = """
version = "1"
licence = "MIT"
sources = ["*.c"]
download = { registry = "none", env = "TOY_DIR" }
"""
MANIFEST = """
suite = "toys"
[[workload]]
name = "toy"
sources = ["main.c"]
libraries = ["toy"]
expect_stdout = "expected"
"""
FILES = {
    "suite/manifest.toml": MANIFEST,
    "suite/libraries/toy.toml": PIN,
    "suite/expected": "7\n",
    "suite/own.h": "#define OWN 0\n",
    "suite/main.c": '#include <stdio.h>\n#include "own.h"\nint spin(int), idle(int);\n'
    'int main(void) { printf("%d\\n", spin(OWN) + idle(0)); }\n',
    "toy/config.h": "#ifndef TURNS\n#define TURNS 100\n#endif\n",
    # A turn is three instructions, whatever the compiler.
    "toy/spin.c": '#include "config.h"\nint idle(int n) { return n; }\n'
    "int spin(int n) { static volatile int turns = TURNS; n += turns;\n"
    '__asm__ volatile("1: nop; subs %0, %0, #1; bne 1b" : "+r"(n) : : "cc"); return 7; }\n',
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOY_DIR", str(tmp_path / "toy"))
    for name, text in FILES.items():
        write(tmp_path / name, text)
    return tmp_path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def toy(*flags):
    return pkbench("sweep", "--manifest", "suite/manifest.toml", *POINT, *flags)


def column(name, table="results"):
    return {row["variant"]: row[name] for row in query("r.db", f"SELECT * FROM {table}")}


def more_turns():
    counts = column("instructions")
    return {name: (count - counts["plain"]) / 3 for name, count in counts.items()}


def test_each_kind_of_change_reaches_the_program_and_is_a_design(project):
    write(project / "new/config.h", '#include "near.h"\n')
    write(project / "new/near.h", "#define TURNS 130\n")
    write(project / "new/mine.h", "#define OWN 40\n")
    write(project / "hook.h", "#define TURNS 150\n")
    for flags in (
        [],
        ["--variant", "defined", "--define", "TURNS=110"],
        ["--variant", "library", "--replace-source", "new/config.h"],
        ["--variant", "own", "--replace-source", "own.h=new/mine.h"],
        ["--variant", "hook", "--cflags", "-include hook.h"],
    ):
        assert (done := toy(*flags)).status == 0, done.err
    assert more_turns() == {"plain": 0, "defined": 10, "library": 30, "own": 40, "hook": 50}

    # No cached library may outlive an edit of a header that a flag or a replacement brought in.
    write(project / "hook.h", "#define TURNS 160\n")
    write(project / "new/near.h", "#define TURNS 170\n")
    toy("--variant", "hook", "--cflags", "-include hook.h")
    toy("--variant", "library", "--replace-source", "new/config.h")
    assert more_turns() == {"plain": 0, "defined": 10, "library": 70, "own": 40, "hook": 60}

    done = pkbench("compare", "--db", "r.db", "--baseline", "variant=plain", "--out", "c")
    assert done.status == 0, done.err
    cycles = column("cycles")
    rows = csv.DictReader((project / "c/compare.csv").read_text().splitlines())
    assert {r["design"]: float(r["ratio"]) for r in rows if r["workload"] == "toy"} == {
        f"variant={name}": pytest.approx(count / cycles["plain"], rel=1e-3)
        for name, count in cycles.items()
        if name != "plain"
    }


def test_a_wrong_variant_fails_its_check_and_leaves_the_plain_rows(project):
    write(project / "spin.c", FILES["toy/spin.c"].replace("return 7", "return 8"))
    toy()
    done = toy("--variant", "wrong", "--replace-source", "spin.c")
    assert done.status == 1
    assert "toy (O2, variant wrong)" in done.err
    assert list(column("cycles")) == ["plain"]
    assert list(column("reason", "failures")) == ["wrong"]


def test_an_experiment_lists_variants_and_a_name_chooses_one(project):
    write(
        project / "study/e.toml",
        'manifests = ["../suite/manifest.toml"]\n[[variant]]\nname = "plain"\n'
        '[[variant]]\nname = "more"\ndefines = ["TURNS=105"]\n',
    )
    assert pkbench("sweep", "study/e.toml", *POINT, "--variant", "more").status == 0
    assert list(column("cycles")) == ["more"]
    assert "1 point simulated, 1 reused" in pkbench("sweep", "study/e.toml", *POINT).out
    assert more_turns() == {"plain": 0, "more": 5}


def test_an_ordering_file_places_functions(project):
    write(project / "order.txt", "\ufeffspin  # hot\r\nmain\r\nabsent\r\nidle\r\n")
    flags = ("--variant", "ordered", "--function-order", "order.txt", "--out", "built")
    done = pkbench("build", "toy", "--manifest", "suite/manifest.toml", *flags)
    assert done.status == 0, done.err
    functions = elf.load((project / "built/program.elf").read_bytes()).functions
    assert [each.name for each in functions[:4]] == ["_start", "spin", "main", "idle"]


def test_a_changed_shipped_workload_never_passes_for_the_shipped_one(project):
    shutil.copy(BENCHMARKS / "public-key/rsae.c", project)
    changed = ("-w", "rsae.1024", *POINT, "--variant", "mine", "--replace-source", "rsae.c")
    assert (done := pkbench("sweep", *changed)).status == 0, done.err
    assert "variant mine" in pkbench("show", "--db", "r.db").out
    assert "1 point simulated, 0 reused" in pkbench("sweep", "-w", "rsae.1024", *POINT).out
    assert column("cycles")["mine"] == column("cycles")["plain"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cflags", "-O3"], "name the result with --variant"),
        (["--define", "A", "--variant", "Plain"], "name the result with --variant"),
        (["--variant", "a b"], "cannot name a variant"),
        (["--variant", "a", "--replace-source", "spun.c=toy/spin.c"], "spin.c"),
        (["--variant", "a", "--replace-source", "spin.c=gone.c"], "cannot read"),
        (["--variant", "a", "--function-order", "suite/own.h"], "names no function"),
        (["--compiler", "no-such-cc"], "there is no compiler"),
        (["--compiler", "cc"], "it is for other cores"),
        (["--compiler", "clang", "--variant", "a", "--cflags", "-flto"], "drop -flto"),
    ],
)
def test_refusals(flags, message):
    done = toy(*flags)
    assert done.status == 2
    assert message in done.err


def test_compilers_are_variants(project):
    write(project / "my-gcc", '#!/bin/sh\nexec arm-none-eabi-gcc -DTURNS=120 "$@"\n')
    (project / "my-gcc").chmod(0o755)
    assert (done := toy("--compiler", "gcc,clang,./my-gcc")).status == 0, done.err
    compilers = column("compiler")
    (mine,) = compilers.keys() - {"plain", "clang"}
    assert mine.startswith("gcc-")
    assert more_turns()[mine] == 20
    assert compilers["clang"].startswith("clang ")
    assert os.sep not in compilers[mine]
    assert "versions of" not in pkbench("show", "--db", "r.db").err


@pytest.mark.parametrize("machine", ["xscale", "cortex-m4", "ibex"])
def test_clang_builds_for_every_target(project, machine):
    flags = ("ml-kem-512.keygen", "--machine", machine, "--compiler", "clang")
    assert (done := pkbench("sweep", "-w", *flags, "--db", "r.db")).status == 0, done.err
    pkbench("build", *flags, "--out", "built")
    assert b"clang version" in (project / "built/program.elf").read_bytes()


def test_a_finding_says_so_if_its_figures_are_of_a_variant():
    def study(rows):
        yield Finding("It is quick.")
        yield Table("t", "T", [], [], one_slice(rows).notes)

    for variant, said in (("plain", ""), ("hw", "Rows of the variant hw are of changed programs.")):
        made = exhibits.make([result(variant=variant)], {"study": study})
        assert [each.detail for each in made if isinstance(each, Finding)] == [said]


def test_a_variant_that_changes_nothing_gives_the_shipped_binary(project):
    shutil.copy(BENCHMARKS / "public-key/support/record.h", project)
    idle = ("--variant", "idle", "--replace-source", "record.h", "--cflags", "-Wl,--gc-sections")
    for flags in ((), idle):
        pkbench("sweep", "-w", "ec-verify.p192", *POINT, *flags)
    for name in ("elf_sha256", "app_source_lines"):
        assert column(name)["idle"] == column(name)["plain"]
