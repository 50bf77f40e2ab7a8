"""From an author's sweeps to a reviewer's verdict."""

import csv
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest
from support.command import measured, pkbench, query

from pkbench import api
from pkbench.build.plugins import EXAMPLES
from pkbench.targets.arm import NEWLIB

POINT = ("--l1", "1KB", "--latency", "24", "--db", "r.db", "-j", "1")
PROGRAM = """#include <stdio.h>
#include "turns.h"
int main(int argc, char **argv) {
    FILE *file = fopen(argv[1], "r");
    volatile int sum = 0;
    for (int c; (c = fgetc(file)) != EOF;) for (int i = 0; i < TURNS; i++) sum += c;
    return 0;
}
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_anonymous(file, *secrets):
    for name, content in members(file).items():
        for secret in ("zaphod", *map(str, secrets)):
            assert secret.encode() not in name.encode() + content, name


def succeeds(*arguments):
    done = pkbench(*arguments)
    assert done.status == 0, done.out + done.err
    return done


def test_a_bundle_has_the_files_as_they_were_and_gives_the_same_rows(project, tmp_path):
    elsewhere = tmp_path / "else where"
    write(project / "src/sum.c", PROGRAM)
    write(elsewhere / "include/turns.h", "#define TURNS 9\n")
    write(elsewhere / "in.txt", "some text")
    write(elsewhere / "wide.toml", "[l1]\nline_bytes = 64\n")
    write(project / "look.toml", 'style = "paper.mplstyle"\n')
    write(project / "paper.mplstyle", "font.size: 7\n")
    (project / "mine.cpp").write_bytes((EXAMPLES / "srrip.cpp").read_bytes())
    write(
        project / "study/e.toml",
        f'machine = "{elsewhere}/wide.toml"\nplugins = ["../mine.cpp"]\n'
        '[sweep]\nl1.replacement = ["lru", "mine"]\n',
    )
    own = ("--source", project / "src/sum.c", "--args", f"'{elsewhere}/in.txt'")
    own += ("--cflags", f"-g '-I{elsewhere}/include'")
    succeeds("sweep", "study/e.toml", *own, *POINT)
    succeeds("compare", "--db", "r.db", "--baseline", "replacement=lru", "--look", "look.toml")
    write(project / "src/sum.c", "edited since")
    (elsewhere / "in.txt").unlink()

    said = succeeds("bundle", "--db", "r.db", "--out", "a.zip").out
    assert_anonymous("a.zip", tmp_path)
    taken = {name.rpartition("/")[2]: content for name, content in members("a.zip").items()}
    assert taken["sum.c"] == PROGRAM.encode()
    for name in ("turns.h", "in.txt", "wide.toml", "mine.cpp", "e.toml", "paper.mplstyle"):
        assert name in taken
        assert name in said

    again = tmp_path / "it's again"
    refused = pkbench("reproduce", "a.zip", "--out", again)
    assert refused.status == 2
    assert "the plug-in ../mine.cpp" in refused.err
    assert not again.exists()

    before = sorted(tmp_path.rglob("*"))
    done = succeeds("reproduce", "a.zip", "--out", again, "--trust")
    assert "Every number of 2 points is the same" in done.out
    assert [p for p in sorted(tmp_path.rglob("*")) if not p.is_relative_to(again)] == before
    assert [r["cycles"] for r in measured(again / "results.db")] == [
        r["cycles"] for r in measured("r.db")
    ]
    remade = again / "figures/2-compare/compare.csv"
    assert remade.read_text() == (project / "compare/compare.csv").read_text()


def test_a_binary_loses_its_paths_and_a_differing_number_gets_its_cause(project, tmp_path):
    write(project / "a.c", "#include <stdio.h>\nint main(void) { return puts(__FILE__) < 0; }\n")
    flags = ["-g", "-mcpu=xscale", "--specs=rdimon.specs", project / "a.c", "-o", "a.elf"]
    subprocess.run([NEWLIB.cc, *flags], check=True)
    api.sweep(elf="a.elf", l1=["1KB", 2048], set={"memory.latency": 24}, db="r.db", quiet=True)
    with closing(sqlite3.connect("r.db")) as database, database:
        database.execute("UPDATE runs SET loads = 5, backend_version = 'old' WHERE run_id = 2")
    with pytest.warns(api.PkbenchWarning, match="taken out of a.elf"):
        assert api.bundle("r.db", out="a.zip").points == 2
    assert_anonymous("a.zip", tmp_path)

    done = pkbench("reproduce", "a.zip", "--out", "again")
    assert done.status == 1
    assert "another version of the fast backend (old is now" in done.out
    (row,) = csv.DictReader((project / "again/differences.csv").read_text().splitlines())
    assert (row["workload"], row["column"], row["bundled"]) == ("a", "loads", "5")
    assert list((project / "again/figures").rglob("*.pdf"))


def test_only_the_sweeps_of_present_rows_are_bundled(project):
    for turns in (500, 600):
        write(project / "a.c", f"int main(void) {{ for (volatile int i = {turns}; i--;); }}\n")
        succeeds("sweep", "--source", "a.c", *POINT)
    assert api.bundle("r.db", out="a.zip").files == ("files/1/1/a.c",)
    assert b"600" in members("a.zip")["files/1/1/a.c"]

    with closing(sqlite3.connect("r.db")) as database, database:
        database.execute("UPDATE latest SET sweep_id = NULL")
    assert "run them again" in pkbench("bundle", "--db", "r.db", "--out", "b.zip").err
    assert "1 reused" in succeeds("sweep", "--source", "a.c", *POINT).out
    succeeds("bundle", "--db", "r.db", "--out", "b.zip")
    assert members("a.zip") == members("b.zip")

    (project / "r.db").chmod(0o444)
    before = (project / "r.db").read_bytes()
    succeeds("figures", "--db", "r.db", "--only", "fig3", "--format", "csv")
    assert (project / "r.db").read_bytes() == before


def test_a_file_that_is_edited_during_its_sweep_is_not_bundled(project, monkeypatch):
    from pkbench.sweep import driver

    write(project / "a.c", "int main(void) { for (volatile int i = 500; i--;); }\n")
    build = driver._Sweep._build

    def build_then_edit(sweep, requests):
        subjects = build(sweep, requests)
        write(project / "a.c", "int main(void) {}\n")
        return subjects

    monkeypatch.setattr(driver._Sweep, "_build", build_then_edit)
    succeeds("sweep", "--source", "a.c", *POINT)
    assert query("r.db", "SELECT * FROM recorded_files") == []
    assert "a.c changed while it ran" in pkbench("bundle", "--db", "r.db", "--out", "a.zip").err
