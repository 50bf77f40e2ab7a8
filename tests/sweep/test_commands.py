import os
import subprocess
import sys

import pytest
from support.command import pkbench, start

from pkbench.cli import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name):
    done = pkbench(name, "--help")
    assert done.status == 0 and f"usage: pkbench {name}" in done.out.lower()
    assert f"  {name} " in pkbench("--help").out


def test_a_misspelt_command_or_flag_is_bad_input():
    command, flag = pkbench("swep"), pkbench("sweep", "--latancy", "3")
    assert (command.status, flag.status) == (2, 2)
    assert "did you mean sweep?" in command.err and "--latency" in flag.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"typer", "pydantic"}),
        (
            "list",
            {
                "typer",
                "pydantic",
                "rich",
                "matplotlib",
                "numpy",
                "elftools",
                "sqlite3",
                "distributed",
            },
        ),
    ],
)
def test_the_quick_commands_load_no_slow_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "pkbench", arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "pkbench.cli" in loaded and not loaded & unwanted


def test_list_takes_patterns():
    lines = pkbench("list", "EC-DH.B*").out.splitlines()[1:]
    assert [line.split()[0] for line in lines] == [f"ec-dh.b{n}" for n in (163, 233, 283, 409, 571)]


def test_build_wants_one_workload(tmp_path):
    done = pkbench("build", "dh.*", "--out", tmp_path / "out")
    assert done.status == 2 and "3 match" in done.err


def test_doctor_finds_the_tools():
    done = pkbench("doctor")
    assert done.status == 0 and "arm-none-eabi-gcc" in done.out and "Ready" in done.out


@pytest.mark.parametrize("arguments", [["doctor"], ["sweep", "-w", "dh.1024"]])
def test_a_missing_compiler_is_named_with_its_cure(tmp_path, arguments):
    process = start(*arguments, cwd=tmp_path, env=os.environ | {"PATH": str(tmp_path)})
    said = "".join(process.communicate())
    assert process.returncode == 2 and "apt-get install gcc-arm-none-eabi" in said
    assert not list(tmp_path.iterdir())
