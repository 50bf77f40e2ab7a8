"""`pkbench import`, judged by a real shell that runs the same script on qemu-arm."""

import shutil
import subprocess

import pytest
from support.command import pkbench, query

from pkbench import catalog
from pkbench.program import read_tree

SCRIPT = r"""#!/bin/sh
set -eu
KEY="a  b"; MORE='-i in.bin'
echo "Starting with $KEY"
./tool $MORE "$KEY" ${KEY}c '{x}' "\$\"" \
    name config > one.txt   # a comment
export WHO=me
X=1 ./tool cat env X env WHO < one.txt >> data/two.txt 2>&1
./tool mkdir made cp data/two.txt made/three.txt rm in.bin
cd data && ../tool -i ../made/three.txt -i ../../beside/c.txt -i ../in.bin -i deep/b.txt >four.txt
"""


def imported(project, script, *flags):
    (project / "runme_small.sh").write_bytes(script.encode())
    return pkbench("import", "runme_small.sh", "--out", "manifest.toml", *flags)


@pytest.fixture
def settings(project):
    (project / "etc").mkdir()
    (project / "etc/settings.ini").write_text("S")
    (project / "etc/unused.ini").write_text("U")


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_line_does_what_it_does_in_a_shell(project, settings, tmp_path_factory, saved):
    (project / "one.txt").write_text("left by an earlier run")
    copy = shutil.copytree(project.parent, tmp_path_factory.mktemp("shell") / "copy") / "project"
    (copy / "tool").chmod(0o755)
    script = SCRIPT.replace("../tool", "qemu-arm -0 tool ../tool")
    script = script.replace("\n./tool", "\nqemu-arm -0 tool tool").replace(" ./t", " qemu-arm t")
    subprocess.run(["sh", "-c", script], cwd=copy, check=True, capture_output=True)

    before = read_tree(project)
    assert imported(project, saved(SCRIPT)).status == 0
    assert read_tree(project).keys() - before.keys() == {"runme_small.sh", "manifest.toml"}
    first, *_, last = catalog.select([], [project])
    assert [file.name for file in first.files] == ["etc/settings.ini", "in.bin"]
    assert pkbench("run", "--manifest", ".", last.info.name, "--out", "out").status == 0
    assert read_tree(project / "out") == {"four.txt": (copy / "data/four.txt").read_bytes()}
    assert b"[tool]S[1][me]CB" in (project / "out/four.txt").read_bytes()


def test_a_later_line_follows_a_change_to_an_earlier_lines_input(project):
    imported(project, "tool cp in.bin mid\ntool -i mid\n", "--replaces", "-,rj.dec")
    sweep = ["sweep", "--manifest", ".", "-w", "tool.small.2", "--l1", "1KB", "--latency", "24"]
    counts = []
    for text in ("short", "long" * 1000):
        (project / "in.bin").write_text(text)
        assert pkbench("run", "--manifest", ".", "tool.small.2").out == text
        assert pkbench(*sweep, "-j", "1", "--db", "r.db").status == 0
        counts += query("r.db", "SELECT instructions, replaces FROM results")
    assert counts[1]["instructions"] > counts[0]["instructions"] + 4000
    assert counts[1]["replaces"] == "rj.dec"


def test_a_program_gets_nothing_outside_the_scripts_folder_that_its_line_does_not_name(project):
    done = imported(project, "tool ls data --odd../beside/c.txt")
    assert done.status == 1
    (workload,) = catalog.select([], [project])
    assert [file.name for file in workload.files] == ["data/a.txt", "data/deep/"]


def test_a_failing_status_is_never_taken_for_success(project):
    done = imported(project, "tool done exit 1")
    assert done.status == 1 and "status 1" in done.err
    assert catalog.select([], [project])[0].expect_exit == 0


@pytest.mark.parametrize(
    ("typed", "status"), [("1,3", 0), ("1", 1), ("3,1", 1), ("1,3,0", 2), ("256", 2), ("x", 2)]
)
def test_the_user_says_which_statuses_are_good(project, typed, status):
    assert imported(project, "tool exit 1\ntool exit 3", "--expect-exit", typed).status == status
    assert status or [each.expect_exit for each in catalog.select([], [project])] == [1, 3]


@pytest.mark.parametrize(
    "line",
    [
        "tool | tool",
        "for i in 1 2; do tool $i; done",
        "if true; then tool; fi",
        "tool $(touch ran)",
        'tool "$(touch ran)"',
        "tool `touch ran`",
        "touch ran",
        "/usr/bin/touch ran",
        "echo text > ran",
        "tool $1",
        "tool $UNSET",
        'tool "${A:-b}"',
        "tool *.bin",
        "tool {a,b}",
        "tool ~/x",
        "tool &",
        "tool || tool",
        "(tool)",
        "f() { tool; }",
        "tool 'open",
        "tool <<END",
        "tool < absent",
        "cd nowhere",
        "in.bin",
        "> ran",
    ],
)
def test_shell_that_is_not_understood_is_refused_by_line_and_never_run(project, line):
    done = imported(project, f"#!/bin/sh\n\necho 'two\nlines'\n{line}\n")
    assert done.status == 2
    assert "line 5:" in done.err
    assert not {"ran", "manifest.toml"} & read_tree(project).keys()


def test_an_edited_manifest_is_not_lost(project):
    (project / "manifest.toml").write_text("# mine")
    assert imported(project, "tool").status == 0
    assert (project / "manifest.toml~").read_text() == "# mine"
