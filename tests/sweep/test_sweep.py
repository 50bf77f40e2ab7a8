import hashlib
import json
import os
import re
import subprocess

import pytest
from support.command import measured, pkbench, query, start

from pkbench import catalog
from pkbench.backends import fast
from pkbench.machine import load_machine
from pkbench.sweep.driver import Options, run_points
from pkbench.sweep.plan import Request

TWO_POINTS = ("--l1", "1KB,8KB", "--latency", "24")


def sweep(db, *flags, status=0):
    """How many points were simulated, reused and failed."""
    done = pkbench("sweep", "--db", db, *flags)
    assert done.status == status, done.err
    counts = re.search(r"(\d+) points? simulated, (\d+) reused, (\d+) failed", done.out)
    return tuple(map(int, counts.groups()))


def test_the_table_shows_exact_cycles(suite, db):
    done = pkbench("sweep", "--manifest", suite(a=900), "--l1", "1KB", "--db", db)
    assert [f" {row['cycles']:,} " in done.out for row in measured(db)] == [True, True]


def test_rows_carry_the_machine_and_the_provenance(db, walk, tmp_path):
    extra = tmp_path / "extra.cfg"
    extra.write_text("0")
    sweep(db, "--source", walk, "--args", "100", "--file", extra, "--cflags", "-DX=1", *TWO_POINTS)
    small, large = query(db, "SELECT * FROM results ORDER BY dcache_bytes")
    # Each round reads 4 KB, which is 128 lines: all miss in 1 KB, and only the first round's in 8.
    assert small["dcache_misses"] - large["dcache_misses"] == pytest.approx(99 * 128, abs=100)
    assert small["dcache_mpki"] == 1000 * small["dcache_misses"] / small["instructions"]
    assert small["cpi"] == small["cycles"] / small["instructions"]
    assert (small["dcache_ways"], small["miss_penalty_cycles"]) == (32, 38)
    assert json.loads(small["inputs"]) == {"extra.cfg": hashlib.sha256(b"0").hexdigest()}
    assert json.loads(small["argv"])[1:] == ["100"]
    assert json.loads(small["machine_json"])["l1"]["icache_bytes"] == 1024
    assert small["cflags"].endswith("-O2 -DX=1") and "arm-none-eabi-gcc" in small["compiler"]
    assert small["backend_version"] == fast.version()


def test_a_second_sweep_runs_only_the_new_points(db, walk):
    assert sweep(db, "--source", walk, *TWO_POINTS) == (2, 0, 0)
    assert sweep(db, "--source", walk, *TWO_POINTS) == (0, 2, 0)
    assert sweep(db, "--source", walk, "--l1", "1KB..8KB", "--latency", "24") == (2, 2, 0)
    assert len(measured(db, "all_results")) == 4


def test_whatever_changes_a_number_or_a_label_runs_again(db, walk, tmp_path, monkeypatch):
    extra, machine = tmp_path / "extra.cfg", tmp_path / "renamed.toml"
    extra.write_text("1")
    machine.write_text("l1.ways = 32")
    base = ("--source", walk, "--file", extra, *TWO_POINTS)
    sweep(db, *base)
    for flags in (
        ["--cflags", "-DUNUSED"],
        ["--args", "2"],
        ["--stdin", extra],
        ["--name", "other"],
        ["--seed", "2"],
        ["--build", "paper"],
        ["--build", "O0"],
        ["--set", "tlb.entries=16"],
        ["--machine", machine],
        ["--max-memory", "100MB"],
    ):
        assert sweep(db, *base, *flags) == (2, 0, 0), flags
    assert sweep(db, *base, "-j", "1", "--max-instructions", "1G") == (0, 2, 0)
    extra.write_text("2")
    assert sweep(db, *base) == (2, 0, 0)
    monkeypatch.setattr(fast, "version", lambda: "newer")
    assert sweep(db, *base) == (2, 0, 0)


def test_results_follows_the_latest_sweep_and_all_results_keeps_everything(db, walk):
    original = walk.read_text()
    sweep(db, "--source", walk, *TWO_POINTS)
    first = query(db, "SELECT * FROM results")
    walk.write_text(original.replace("i += 4", "i += 2"))
    assert sweep(db, "--source", walk, *TWO_POINTS) == (2, 0, 0)
    changed = query(db, "SELECT * FROM results")
    assert len(changed) == 2 and changed[0]["instructions"] > first[0]["instructions"]
    walk.write_text(original + "#error broken\n")
    assert sweep(db, "--source", walk, *TWO_POINTS, status=1) == (0, 0, 2)
    assert query(db, "SELECT * FROM results") == []
    walk.write_text(original)
    assert sweep(db, "--source", walk, *TWO_POINTS) == (0, 2, 0)
    assert query(db, "SELECT * FROM results") == first
    assert query(db, "SELECT * FROM all_results ORDER BY run_id") == first + changed


def test_a_changed_check_is_applied_to_a_stored_run(db, suite, tmp_path):
    manifest, expected = suite(quiet=1), tmp_path / "expected.txt"
    manifest.write_text(manifest.read_text() + 'expect_stdout = "expected.txt"\n')
    expected.write_text("")
    assert sweep(db, "--manifest", manifest, *TWO_POINTS) == (2, 0, 0)
    expected.write_text("something")
    assert sweep(db, "--manifest", manifest, *TWO_POINTS, status=1) == (0, 0, 2)


def test_a_failed_run_is_recorded_and_stops_no_other(db, suite):
    manifest = suite(short=1, endless=10**9, other=2)
    done = pkbench("sweep", "--manifest", manifest, "--db", db, "--max-instructions", "1M")
    assert done.status == 1
    assert {row["workload"] for row in measured(db, "all_results")} == {"short", "other"}
    (failure,) = query(db, "SELECT * FROM failures")
    assert failure["workload"] == "endless" and "instructions" in failure["reason"]
    assert len(json.loads(failure["machine_ids"])) == 16
    assert f"FAILED endless (O2): {failure['reason']}" in done.err


def test_an_unexpected_exit_status_is_a_failure(db, walk):
    assert sweep(db, "--source", walk, "--expect-exit", "1", *TWO_POINTS, status=1) == (0, 0, 2)


def test_the_longest_job_starts_first(db, suite):
    sweep(db, "--manifest", suite(a=2, b=30, c=10), "-j", "1", *TWO_POINTS)
    rows = query(db, "SELECT workload FROM results GROUP BY workload ORDER BY min(run_id)")
    assert [row["workload"] for row in rows] == ["b", "c", "a"]


def test_the_same_sweep_from_another_folder_and_environment_gives_the_same_rows(db, tmp_path):
    flags = ("sweep", "-w", "rsae.1024", *TWO_POINTS)
    assert pkbench(*flags, "--db", db).status == 0
    folder = tmp_path / "un dossier très long"
    folder.mkdir()
    kept = {name: os.environ[name] for name in os.environ if not name.startswith(("LC_", "PYTEST"))}
    changed = {"LANG": "C", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "PADDING": "x" * 9999}
    process = start(*flags, cwd=folder, env=kept | changed)
    assert "2 points simulated" in process.communicate()[0]
    assert measured(folder / "results" / "pkbench.db") == measured(db)


def test_a_name_that_looks_like_code_stays_text(db, walk):
    name = "[red]a_b&c$%<i>'); DROP TABLE runs; --[/x]"
    done = pkbench("sweep", "--source", walk, "--name", name, "--db", db, *TWO_POINTS)
    assert name in done.out
    assert {row["workload"] for row in measured(db)} == {name}
    done = pkbench("sweep", "--source", walk, "--name", name, "--db", db, "--expect-exit", "3")
    assert f"FAILED {name}" in done.err


def test_several_sources_follow_one_flag(db, tmp_path):
    (tmp_path / "a.c").write_text("int seven(void);\nint main(void) { return seven(); }\n")
    (tmp_path / "b é.c").write_text("int seven(void) { return 7; }\n")
    sources = (tmp_path / "a.c", tmp_path / "b é.c")
    assert sweep(db, "--source", *sources, "--expect-exit", "7", *TWO_POINTS) == (2, 0, 0)


def test_the_summary_shrinks_to_fit_a_screen(db, suite):
    def lines(*flags):
        out = pkbench("sweep", "--db", db, *flags).out
        return out.split("---\n")[1].split("\nMPKI")[0].splitlines()

    assert len(lines("--manifest", suite(a=1, b=2))) == 32
    assert len(lines("--manifest", suite(a=1, b=2), "--seed", "1..3")) == 2
    many = ("--manifest", suite(**{f"w{n}": 1 for n in range(70)}), *TWO_POINTS)
    assert len(lines(*many)) == 1
    assert "Each line has 140 points." in pkbench("sweep", "--db", db, *many).out


@pytest.mark.parametrize(
    ("flags", "headings"),
    [
        (("--l1", "1KB,2KB"), "workload L1s instr."),
        (("--icache", "1KB,2KB", "--dcache", "1KB,2KB"), "workload icache dcache instr."),
        (("--l1", "1KB", "--build", "O2,Os"), "workload build instr."),
    ],
)
def test_the_summary_has_a_column_only_for_what_tells_its_lines_apart(db, suite, flags, headings):
    done = pkbench("sweep", "--db", db, "--manifest", suite(a=1), "--latency", "24", *flags)
    assert headings in " ".join(done.out.split())


def test_explicit_points_come_back_in_order(db, suite):
    (workload,) = catalog.select([], [suite(a=5)])
    machines = [load_machine(None, {"memory.latency": latency}) for latency in (96, 10, 50)]
    requests = [Request(workload, "O2", 1, (machine,)) for machine in machines]
    report = run_points(requests, db, options=Options(workers=1))
    latencies = {row["run_id"]: row["mem_latency"] for row in query(db, "SELECT * FROM results")}
    assert [latencies[run] for run in report.run_ids] == [96, 10, 50]
    assert (report.ran, report.reused, report.failures) == (3, 0, ())


def test_a_built_folder_runs_on_qemu_and_is_what_the_sweep_measured(db, tmp_path):
    out = tmp_path / "out dir"
    assert pkbench("build", "RSAE.1024", "--out", out).status == 0
    argv = json.loads((out / "argv.json").read_text())
    assert subprocess.run(["qemu-arm", *argv], cwd=out, capture_output=True).returncode == 0
    sweep(db, "-w", "rsae.1024", *TWO_POINTS)
    elf_sha256 = hashlib.sha256((out / argv[0]).read_bytes()).hexdigest()
    assert {row["elf_sha256"] for row in measured(db)} == {elf_sha256}


def test_a_finished_binary_and_sources_share_a_sweep_each_under_its_true_build(tmp_path, suite, db):
    path = suite(plain=1)
    with path.open("a") as file:
        file.write('[[workload]]\nname = "tuned"\nsources = "walk.c"\ncflags = "-O1"\n')
    assert pkbench("build", "plain", "--manifest", path, "--out", tmp_path / "out").status == 0
    binary = ("--elf", tmp_path / "out/program.elf")
    done = pkbench("sweep", *binary, "--manifest", path, "--l1", "1k", "--db", db)
    assert done.status == 0, done.err
    builds = {row["workload"]: row["build"] for row in measured(db)}
    assert builds == {"program": "prebuilt", "plain": "O2", "tuned": "O2+O1"}


def test_points_left_from_an_older_program_are_pointed_out(walk, db):
    def notes(rounds, sizes):
        return pkbench("sweep", "--source", walk, "--args", rounds, "--l1", sizes, "--db", db).err

    assert "also holds" not in notes(1, "1k..4k") + notes(1, "1k")
    assert "also holds 4 points of walk from another" in notes(2, "1k")
    assert "also holds" not in notes(2, "1k..4k")


def test_seeds_that_never_reach_the_program_are_pointed_out(walk, db):
    sweep = ("sweep", "--source", walk, "--seed", "1,2", "--l1", "1k", "--db", db)
    assert "the seed does not reach walk" in pkbench(*sweep).err
    assert "does not reach" not in pkbench(*sweep, "--args", "{seed}").err
