"""The machine chooses the compiler's target, and programs built for it pass their checks."""

from dataclasses import replace

import pytest
from support import cortex_m, guest
from support.command import pkbench, query, start
from support.cortex_m import CORES

from pkbench import build, catalog, checks
from pkbench.backends import fast
from pkbench.checks import chip
from pkbench.errors import RunError
from pkbench.job import Job
from pkbench.machine import load_machine, machine_path

HAND_TUNED = [workload.info.name for workload in catalog.select(["hand-tuned"])]
WHICH = """
#include <stdio.h>
int main(void) {
#if defined __ARM_FEATURE_SIMD32 && defined __ARM_FP
    puts("cortex-m4");
#elif __ARM_ARCH_PROFILE == 'M'
    puts("cortex-m3");
#else
    puts("xscale");
#endif
}
"""


def run_workload(name, core):
    workload = catalog.select([name])[0].for_core(core)
    build.prepare([workload])
    program = build.build(workload, "O2", 1).program
    return workload, program, cortex_m.run(program, core).output


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("name", ["sha", "ml-kem-512.decaps"])
def test_a_shipped_workload_passes_its_check(name, core):
    checks.check(*run_workload(name, core))


@pytest.mark.parametrize("name", HAND_TUNED)
def test_the_hand_tuned_library_passes_its_checks_and_a_wrong_answer_fails(name):
    workload, program, output = run_workload(name, "cortex-m4")
    checks.check(workload, program, output)
    answer = output.files["output.bin"]
    wrong = replace(output, files={"output.bin": answer[:-1] + bytes([answer[-1] ^ 1])})
    with pytest.raises(RunError):
        checks.check(workload, program, wrong)


def test_a_sweep_builds_a_source_for_each_core(tmp_path):
    (tmp_path / "which.c").write_text(WHICH)
    machines = [word for core in ("xscale", *CORES) for word in ("--machine", core)]
    done = pkbench(
        "sweep", "--source", tmp_path / "which.c", *machines, "--db", tmp_path / "db", "-j1"
    )
    assert done.status == 0, done.err
    rows = query(tmp_path / "db", "SELECT DISTINCT machine_name, cflags, elf_sha256 FROM results")
    assert len({row["elf_sha256"] for row in rows}) == len(rows) == 3
    assert all(f"-mcpu={row['machine_name']} " in row["cflags"] for row in rows)
    assert "another binary" not in done.out + done.err


@pytest.mark.parametrize("core", CORES)
def test_run_builds_for_the_machine(tmp_path, core):
    (tmp_path / "which.c").write_text(WHICH)
    running = start("run", "--source", tmp_path / "which.c", "--machine", core)
    assert running.communicate()[0] == f"{core}\n"


@pytest.mark.parametrize("flags", [["--machine", "cc2652"], ["-mcpu=cortex-m4", "-mthumb"]])
def test_cc_builds_for_the_core_that_it_is_given(tmp_path, flags):
    (tmp_path / "which.c").write_text(WHICH)
    assert start("cc", *flags, tmp_path / "which.c", "-o", tmp_path / "which").wait() == 0
    running = start("run", "--elf", tmp_path / "which", "--machine", "cortex-m4")
    assert running.communicate()[0] == "cortex-m4\n"


def test_a_library_for_another_core_is_left_out_and_named(tmp_path):
    sweep = ("sweep", "-w", "p256-m4.keygen", "--db", tmp_path / "db", "-j1", "--machine")
    alone = pkbench(*sweep, "cortex-m3")
    assert alone.status != 0
    assert "the library p256-m4 is for cortex-m4, not cortex-m3" in " ".join(alone.err.split())
    both = pkbench(*sweep, "cortex-m3", "--machine", "cortex-m4")
    assert both.status == 0
    assert "left out p256-m4.keygen" in both.out + both.err
    assert query(tmp_path / "db", "SELECT machine_name FROM results") == [
        {"machine_name": "cortex-m4"}
    ]


@pytest.mark.parametrize(
    ("declaration", "lacking"),
    [
        ("", None),
        ("static volatile char big[8 << 10]; big[0] = 0;", "RAM"),
        ("volatile char big[8 << 10]; big[0] = 0;", "RAM"),
        ("*(volatile char*)__builtin_malloc(8 << 10) = 0;", "RAM"),
        ("static const char big[128 << 10] = {1}; const char* volatile kept = big;", "flash"),
    ],
)
def test_a_program_that_would_not_fit_is_found_out(declaration, lacking):
    program = guest.from_c(f"int main(void) {{ {declaration} }}", core="cortex-m3")
    for name, expected in (("stm32f100", [True] * bool(lacking)), ("cortex-m3", [])):
        job = Job(program, (load_machine(machine_path(name)),))
        found = chip.shortfalls(job, fast.run(job))
        assert [f"bytes of {lacking}" in each.cause for each in found] == expected
