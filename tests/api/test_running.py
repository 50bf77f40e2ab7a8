"""api.sweep and api.profile, against the commands."""

import subprocess
import sys

import pytest
from support.command import measured, pkbench, query

from pkbench import api

LOOP = "volatile int n; int main(int argc, char** argv) { while (n < %d) n++; return argc - 2; }"


@pytest.fixture
def loop(tmp_path):
    (source := tmp_path / "loop.c").write_text(LOOP % 1000)
    return {"source": source, "args": ["one word"], "l1": "1KB", "latency": 24}


def test_keywords_store_what_the_flags_do_and_only_those_rows_come_back(tmp_path, capsys):
    ours, theirs = tmp_path / "ours.db", tmp_path / "theirs.db"
    flags = ("--l1", "1KB,4KB", "--latency", "24", "--set", "l1.ways=2,full", "--seed", "1..2")
    assert pkbench("sweep", "-w", "rsae.1024", *flags, "--db", theirs).status == 0
    asked = {"workloads": ["rsae.1024"], "latency": 24, "set": {"l1.ways": [2, "full"]}, "db": ours}
    rows = api.sweep(l1=[1024, "4KB"], seed=range(1, 3), **asked)
    assert measured(ours) == measured(theirs)
    assert sorted(rows.cycles) == sorted(row["cycles"] for row in measured(theirs))
    capsys.readouterr()
    again = api.sweep(l1="4KB", quiet=True, **asked)
    assert list(again["l1.ways"]) == ["2", "full"] and set(again.run_id) < set(rows.run_id)
    assert capsys.readouterr() == ("", "")
    assert query(ours, "SELECT command FROM sweeps")[0]["command"].startswith("api.sweep(l1=[1024")


def test_an_edit_between_two_calls_is_seen_and_a_profile_adds_up_to_the_sweep(loop, tmp_path):
    before = api.profile(**loop)
    api.sweep(db=tmp_path / "a.db", **loop)
    loop["source"].write_text(LOOP % 2000)
    after, rows = api.profile(**loop), api.sweep(db=tmp_path / "a.db", **loop)
    assert after.total["instructions"] > before.total["instructions"] + 3000
    assert after.functions.cycles.sum() == after.total["cycles"] == rows.cycles.item()
    assert (
        after.over_time.icache_misses.sum() == after.miss_kinds.misses[0] == rows.icache_misses[0]
    )
    assert after.functions.function[0] == "main"
    assert after.figure(notes=False).caption.startswith("Misses over time. loop, O2 build")


def test_a_profile_without_its_input_is_refused_or_else_warns(tmp_path):
    (source := tmp_path / "k.c").write_text('#include <stdio.h>\nint main() { fopen("in", "r"); }')
    with pytest.raises(api.RunError, match="could not open in"):
        api.profile(source=source)
    with pytest.warns(api.PkbenchWarning, match="open.*in") as raised:
        notes = api.profile(source=source, allow="missing-input").notes
    assert str(raised[-1].message) in notes


def test_a_cortex_m_profile_adds_up_to_its_sweep(tmp_path):
    (source := tmp_path / "k.c").write_text("int main(void) { return 0; }")
    chosen = {"source": source, "machine": "cortex-m4"}
    found, rows = api.profile(**chosen), api.sweep(db=tmp_path / "a.db", **chosen)
    assert [found.functions["cycles"].sum()] == list(rows["cycles"])
    assert found.miss_kinds.empty and found.areas.empty
    assert found.figure().axes


def test_a_failed_run_raises_and_the_others_are_stored(loop, tmp_path):
    with pytest.raises(api.RunError, match=r"(?s)FAILED loop .* has the other 1 point"):
        api.sweep(workloads="rsae.1024", expect_exit=3, db=tmp_path / "a.db", **loop)
    with pytest.warns(api.PkbenchWarning, match="1 failed run, of loop"):
        assert list(api.results(tmp_path / "a.db").workload) == ["rsae.1024"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"latncy": 24}, "did you mean latency"),
        ({"workloads": []}, "workloads is empty"),
        ({"workloads": "rsae.1042"}, "rsae.1024"),
        ({"l1": 1.5}, "l1"),
        ({"jobs": "many"}, "jobs cannot be 'many'"),
        ({"source": 7}, "source cannot be 7"),
        ({"db": "."}, "is not a file"),
    ],
)
def test_bad_input_is_our_error_before_any_work(tmp_path, monkeypatch, keywords, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.PkbenchError, match=message):
        api.sweep(**keywords)
    assert not list(tmp_path.iterdir())


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from pkbench import api\n"
        "print('started')\n"
        "print(len(api.sweep(workloads='rsae.1024', l1='1KB', seed='1,2', jobs=2)))\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "started\n4\n"), done.stderr


def test_a_run_gives_its_output_files_and_status(tmp_path):
    (source := tmp_path / "k.c").write_text(
        "#include <stdio.h>\nint main(int argc, char** argv) {"
        'fputs(argv[1], stdout); fputs("kept", fopen("a.txt", "w")); return 3; }'
    )
    done = api.run(source=source, args=["< not a redirect"])
    assert (done.exit_status, done.stdout, done.stderr) == (3, b"< not a redirect", b"")
    assert done.files == {"a.txt": b"kept"}
    done.save(tmp_path / "out")
    assert (tmp_path / "out" / "a.txt").read_text() == "kept"
    with pytest.raises(api.RunError, match="instructions"):
        api.run(source=source, args="a", max_instructions=10)


def test_the_sweep_command_loads_neither_pandas_nor_matplotlib(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pkbench", "sweep", "-w", "rsae.1024"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "pkbench.api.sweeping" in loaded and not loaded & {"pandas", "matplotlib"}
