"""The backend's handling of processes and files, with a stand-in for gem5."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace

import psutil
import pytest
from support import fake_gem5
from support.guest import from_assembly

from pkbench.backends import fast, gem5
from pkbench.backends.gem5 import cross_check, installation
from pkbench.errors import PkbenchError, RunError
from pkbench.job import Job, Limits
from pkbench.machine import load_machine
from pkbench.program import Redirect

MARKED = from_assembly(
    """
    .global pkbench_region_start, pkbench_region_stop
    .type pkbench_region_start, %function
    .type pkbench_region_stop, %function
    pkbench_region_start: nop
    pkbench_region_stop: mov r0, #0
    """
)


def job(settings=None, program=MARKED, **fields):
    return Job(program, (load_machine(None, settings or {}),), **fields)


def test_without_gem5_the_error_links_its_documentation(monkeypatch, tmp_path):
    monkeypatch.delenv("GEM5", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PkbenchError, match=r"no gem5 was found.*https://www\.gem5\.org/doc"):
        gem5.version()
    found = fake_gem5.install(tmp_path, "gem5.fast")
    assert installation.find().path == found
    monkeypatch.setenv("GEM5", str(tmp_path / "typo"))
    with pytest.raises(PkbenchError, match=r"GEM5 is .*typo', which is not an executable"):
        gem5.version()


def test_a_program_that_is_not_an_arm_gem5_is_refused(fake, monkeypatch):
    monkeypatch.setenv("FAKE_GEM5", "x86")
    with pytest.raises(PkbenchError, match="build gem5 for ARM"):
        gem5.version()
    monkeypatch.setenv("GEM5", "true")
    with pytest.raises(PkbenchError, match="is not gem5"):
        gem5.version()


def test_the_version_changes_with_the_config_script(fake, monkeypatch, tmp_path):
    config = shutil.copytree(installation.CONFIG, tmp_path / "config")
    before = gem5.version()
    monkeypatch.setattr(installation, "CONFIG", config)
    monkeypatch.setenv("GEM5", str(fake_gem5.install(tmp_path, "copy")))
    assert gem5.version() == before
    (config / "minor_core.py").write_text("changed")
    monkeypatch.setenv("GEM5", str(fake_gem5.install(tmp_path, "changed")))
    assert gem5.version() != before
    assert gem5.version().startswith("24.0.0.1+")


def test_the_guest_gets_its_inputs_and_leaves_its_outputs(fake):
    argv = ("program.elf", "two words", "$(x)", "--ideal-memory-not")
    program = replace(MARKED, argv=argv, files={"a.in": b"text"}, stdin=b"\xff typed")
    outcome = gem5.run(job(program=program))
    assert outcome.output.files == {"a.out": b"TEXT"}
    assert outcome.output.stdout == b"\xff typed"
    assert outcome.output.stderr.decode() == " ".join(argv)
    assert {"stats.txt", "config.ini", "ideal-stats.txt"} <= outcome.artifacts.keys()


@pytest.mark.parametrize("region", ["whole", "kernel"])
def test_the_stall_is_what_the_ideal_run_saves(fake, region):
    (counters,) = gem5.run(job({"l1.icache_bytes": 1024}, region=region)).counters
    assert (counters.icache_misses, counters.dcache_misses) == (1024, 8)
    assert (counters.stall_icache, counters.stall_dcache) == (10240, 80)
    assert counters.cycles == fake_gem5.IDEAL_CYCLES + 10320


def test_the_ideal_run_is_made_once_for_a_program_and_core(fake, tmp_path):
    for settings in ({}, {"l1.icache_bytes": 256}, {"memory.latency": 96, "l1.ways": 1}):
        gem5.run(job(settings))
    assert fake().count("ideal") == 1
    gem5.run(job({"pipeline.multiply_cycles": 9}))
    gem5.run(job(program=replace(MARKED, stdin=b"other")))
    gem5.run(job(region="kernel"))
    gem5.run(job(program=replace(MARKED, env={"A": "1"})))
    gem5.run(job({"icache.line_bytes": 64, "dcache.line_bytes": 64}))
    assert fake().count("ideal") == 6
    for kept in (tmp_path / "cache").rglob("*.json"):
        kept.write_text(kept.read_text()[:100])
    gem5.run(job())
    assert fake().count("ideal") == 7


def test_a_bad_ideal_run_is_not_kept(fake, monkeypatch):
    monkeypatch.setenv("FAKE_GEM5_STATS", json.dumps({"system.cpu.commitStats0.numInsts": "nan"}))
    with pytest.raises(RunError, match="numInsts as 'nan'"):
        gem5.run(job())
    monkeypatch.delenv("FAKE_GEM5_STATS")
    assert gem5.run(job()).counters[0].instructions == fake_gem5.INSTRUCTIONS


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("fatal", "exited with status 1: fatal: Syscall 398 out of range$"),
        ("killed", "was killed"),
        ("empty", "stats.txt is empty"),
        ("cut", "stats.txt is cut short"),
        ("no-stats", "without writing stats.txt"),
        ("endless", "past the limit of 1,000 instructions"),
        ("stopped", "stopped before the guest ended"),
        ("no-stop", "never called pkbench_region_stop"),
        ("flood", "more than the limit of 4,096 bytes"),
    ],
)
def test_a_failed_run_names_its_cause(fake, monkeypatch, fault, cause):
    monkeypatch.setenv("FAKE_GEM5", fault)
    with pytest.raises(RunError, match=cause):
        gem5.run(job(region="kernel", limits=Limits(instructions=1000, output_bytes=4096)))


def test_a_time_out_leaves_no_process(fake, monkeypatch, tmp_path):
    monkeypatch.setenv("FAKE_GEM5", "hang")
    monkeypatch.setenv("FAKE_GEM5_PIDS", str(tmp_path / "pids"))
    with pytest.raises(RunError, match="time-out of 3 s"):
        gem5.run(job(limits=Limits(seconds=3)))
    left = []
    for pid in (tmp_path / "pids").read_text().split():
        with suppress(psutil.NoSuchProcess):
            left.append(psutil.Process(int(pid)))
    _, alive = psutil.wait_procs(left, timeout=2)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def test_values_that_gem5_cannot_honour_are_reported_once(fake, monkeypatch, tmp_path):
    settings = {"core.fetch_ahead": 0, "pipeline.mispredict_cycles": 4, "l1.ways": 1}
    machines = [load_machine(), load_machine(None, settings | {"l1.replacement": "random"})]
    text = "\n".join(gem5.notes(machines))
    for value in ("tlb.entries = 32", "btb_ways = 4", "fetch_ahead = 0", "mispredict_cycles = 4"):
        assert text.count(value) == 1
    assert "random_seed = 1" in text
    assert "physical addresses" in text
    monkeypatch.setenv("GEM5", str(fake_gem5.install(tmp_path, "newer")))
    monkeypatch.setenv("FAKE_GEM5_VERSION", "26.0.0.0")
    (note,) = gem5.notes([load_machine()])
    assert "no TLB" in note


def test_the_row_keeps_what_gem5_could_not_honour(fake):
    assert any("fetch_ahead = 2" in note for note in gem5.run(job({"core.fetch_ahead": 2})).notes)
    assert "strides in bytes" in gem5.notes([load_machine(None, {"dcache.prefetch": "stride"})])[-1]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("icache.victim_lines", 4),
        ("dcache.victim_lines", 4),
        ("dcache.write", "through"),
        ("dcache.allocate", "read"),
        ("dcache.line_bytes", 64),
        ("scratchpad.bytes", 1024),
    ],
)
def test_a_machine_that_gem5_cannot_build_is_refused_before_it_runs(fake, key, value):
    cause = f"cannot build .*{key} = {value}"
    with pytest.raises(PkbenchError, match=cause):
        gem5.notes([load_machine(), load_machine(None, {key: value})])
    with pytest.raises(RunError, match=cause):
        gem5.run(job({key: value}))
    assert fake() == []


def test_system_calls_are_counted_where_gem5_leaves_them_out(fake, monkeypatch):
    monkeypatch.setenv("FAKE_GEM5_VERSION", "25.0.0.0")
    (counters,) = gem5.run(job()).counters
    assert counters.instructions == fake_gem5.INSTRUCTIONS + fake_gem5.SYSTEM_CALLS
    assert counters.instructions + counters.stall_core == fake_gem5.IDEAL_CYCLES


def test_a_guest_that_runs_otherwise_than_on_the_engine_gets_a_note(fake):
    assert "gem5 ran 50,000 instructions, and the engine" in gem5.run(job()).disagreement
    engine = fast.run(job())
    assert cross_check.compared(job(), engine).disagreement is None
    for change in ({"stdout": b"other"}, {"exit_status": 9}, {"files": {"more": b""}}):
        other = replace(engine, output=replace(engine.output, **change))
        assert "not its output on the engine" in cross_check.compared(job(), other).disagreement
    cut_short = replace(job(), limits=replace(job().limits, instructions=1))
    assert "fails on the engine" in cross_check.compared(cut_short, engine).disagreement


def test_redirected_output_goes_to_the_guests_file(fake):
    program = replace(MARKED, stdin=b"typed", cwd="run", files={"out/old": b"x"})
    output = gem5.run(job(program=replace(program, redirects=(Redirect(1, "../out/new"),)))).output
    assert (output.stdout, output.files) == (b"", {"out/new": b"typed"})
    with pytest.raises(RunError, match="cannot append"):
        gem5.run(job(program=replace(program, redirects=(Redirect(1, "../out/old", True),))))


def test_programs_that_gem5_cannot_run_are_known_beforehand(fake, monkeypatch, tmp_path):
    glibc = replace(MARKED, elf=MARKED.elf + b"\0glibc.pthread.rseq\0")
    assert gem5.refusal(MARKED) is None
    assert "semihosting" in gem5.refusal(replace(MARKED, elf=MARKED.elf + b"\0:tt\0"))
    assert "rseq" in gem5.refusal(glibc)
    monkeypatch.setenv("GEM5", str(fake_gem5.install(tmp_path, "newer")))
    monkeypatch.setenv("FAKE_GEM5_VERSION", "25.1.0.0")
    assert gem5.refusal(glibc) is None


def test_nine_points_on_two_workers_give_nine_rows_and_are_not_run_again(fake, tmp_path):
    (tmp_path / "guest.elf").write_bytes(MARKED.elf)
    command = [sys.executable, "-m", "pkbench", "sweep", "--elf", "guest.elf", "--db", "r.db"]
    command += ["--allow", "gem5-differs", "--backend", "gem5", "-j", "2", "--latency", "24"]
    command += ["--icache", "1KB..4KB", "--dcache", "1KB..4KB"]
    for _ in range(2):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert sorted(fake()) == ["actual"] * 9 + ["ideal"]
    with closing(sqlite3.connect(tmp_path / "r.db")) as database:
        rows = database.execute(
            "SELECT icache_bytes, dcache_bytes, icache_misses, dcache_misses, artifacts"
            " FROM results"
        ).fetchall()
    assert len(set(rows)) == 9
    for icache, dcache, icache_misses, dcache_misses, artifacts in rows:
        assert (icache_misses, dcache_misses) == ((1 << 20) // icache, (1 << 18) // dcache)
        assert f"size={icache}\n" in (tmp_path / artifacts / "config.ini").read_text()
